// Fills a square matrix from one triangle of a symmetric one. Nothing is conjugated.
//
//    src      SymmLowerToSquared
//   a . .         a b d 0
//   b c .         b c e 0         . is not read
//   d e f         d e f 0
//                 0 0 0 0
#pragma once

#include <string>

#include "kgen/kernels/copy_pad.hpp"
#include "kgen/kgen.hpp"

namespace kgen::kernels {

inline Program symm_to_square(Type real, const CopyPadParameters& p) {
  using namespace detail::padding;
  Program program;
  program.comment("dest is one triangle of src, mirrored, with zero beyond src_dim. (i, j) is at offset + j*ld + i.");
  const auto c = p.define(program);
  for (const bool lower : {true, false}) {
    auto& k = program.kernel(lower ? "SymmLowerToSquared" : "SymmUpperToSquared", WorkGroup{c.dimx, c.dimy});
    k.describe(lower ? "Reads only i >= j." : "Reads only i <= j.");
    const auto square = [&](const std::string& name, Access access, Aliasing aliasing) {
      const auto size = k.scalar(name + "_dim", i32);
      return GuardedMatrix{size, size, k.scalar(name + "_ld", i32), k.scalar(name + "_offset", i32),
                           k.pointer(name, real, Space::global, access, aliasing)};
    };
    const auto src = square("src", Access::read_only, Aliasing::none);
    const auto dest = square("dest", Access::read_write, Aliasing::possible);
    Tile tile = Tile::of_group(k, c.wptx, c.wpty);
    if (tile.is_single()) tile.index = i32;
    tile.launch_over(dest);
    k.comment("A tile that is clear of the diagonal and of the edges is one strided copy, straight or mirrored.");
    const auto below = k.let("below", tile.first[0] >= tile.last(1));
    const auto above = k.let("above", tile.first[1] >= tile.last(0));
    const auto i_step = k.let("i_step", select(lower ? below : above, 1, src.ld));
    const auto j_step = k.let("j_step", select(lower ? below : above, src.ld, 1));
    const auto inside = max(tile.last(0), tile.last(1)) < min(src.one, dest.one);
    tile.for_each(inside && (below || above), [&](const Place& at) {
      if (at.whole) {
        dest(at.i, at.j) = src.data[src.offset + at.i * i_step + at.j * j_step];
        return;
      }
      const auto row = k.let("row", lower ? max(at.i, at.j) : min(at.i, at.j));
      const auto column = k.let("column", lower ? min(at.i, at.j) : max(at.i, at.j));
      k.if_(at.within(dest), [&] { dest(at.i, at.j) = select(at.within(src), src(row, column), 0); });
    });
  }
  return program;
}

}  // namespace kgen::kernels
