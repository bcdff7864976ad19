// GEMM on any row of the table of matrix instructions, for any size, transposition and strided batch.
//
// The groups take tiles of C in turn, in bands, so that those running together share their operands in the cache. An
// accumulator's neighbours lie along a row and C's along a column, so the kernel computes the transpose:
//
//      B ──► operand A ─┐                          ┌─► alpha, beta, epilogue ─► C
//                       ├─► accumulator (BN x BM) ─┤
//      A ──► operand B ─┘                          └─► or a part, under split-K
//
// A line of a tile costs up to twice as much to copy if it straddles lines of the cache. With INTERLEAVE, the columns
// of B fall into sets that are equally far off a boundary. A tile keeps to one set, and starts that much before k = 0.
#pragma once

#include <algorithm>
#include <numeric>

#include "kgen/blocks/divisor.hpp"
#include "kgen/blocks/gemm_epilogue.hpp"
#include "kgen/kernels/blas/gemm_tensor_parameters.hpp"

namespace kgen::blas_kernels {

/// Tensor cores round a sum towards zero, and keep fewer bits than a float of an fp8 one. Where that would show, each
/// stage's sum joins the rest outside them.
inline bool adds_stages_apart(Type operands, bool two_parts) {
  return two_parts || (operands.is_floating() && operands.bytes() == 1);
}

/// Adds left right to the rows of `sum` from `top` on, by way of an accumulator that starts at zero.
inline void add_apart(Builder& k, const TiledMma& mma, const Tile& sum, int top, const LocalTile& left,
                      const LocalTile& right, bool two_parts) {
  const int rows = left.shape().rows;
  const int columns = right.shape().columns;
  const int depth = left.shape().columns / (two_parts ? 2 : 1);
  const Tile latest(k, "latest", sum.type(), mma.c(rows, columns), 0);
  const auto multiply = [&](int of_left, int of_right) {
    mma(k, latest, left.tile({0, of_left * depth}, {rows, depth}), right.tile({of_right * depth, 0}, {depth, columns}));
  };
  // High times high comes first: if it overflows, its infinity stands. Low times low is too small to matter.
  multiply(0, 0);
  if (two_parts) {
    multiply(0, 1);
    multiply(1, 0);
  }
  for_each(k, latest, [&](At e) { sum[e.shifted(top, 0)] += latest[e]; });
}

/// With `char` operands the sums, alpha, beta and C are `int`s. With fp8 they are floats.
inline Program gemm_on_row(const MmaInstruction& row, Type real, const GemmTensorParameters& p,
                           const Epilogue& epilogue) {
  if (row.is_asynchronous && real.bytes() != 2 && (!p.transpose_a || p.transpose_b))
    throw ParameterError("wgmma needs TRANSPOSE_A=1 and TRANSPOSE_B=0 in " + real.name());
  if (real != f32 && p.two_parts) throw ParameterError("TWO_PARTS=1 is for float, not " + real.name());
  Program program;
  const auto c = p.define(program);
  const TiledMma mma = p.tiled(row);
  const int bk = p.k_bytes / static_cast<int>(real.bytes());
  const bool adds_apart = adds_stages_apart(row.operand_type, p.two_parts);
  // wgmma reads A afresh for each block of B anyway, so the second accumulator need hold only one such block.
  const int strip = adds_apart && row.is_asynchronous ? mma.least_shape().rows : p.bn;

  Builder& k = program.kernel("GemmTensor", WorkGroup{Pipeline::work_items(mma, p.ping_pong())});
  k.describe(
      "C = alpha * op(A) * op(B) + beta * C, for the m x n elements from (first_row, first_column) on.\n"
      "With TMA, each group needs 1024 bytes of `workspace`, aligned to 128.\n"
      "Part s of matrix `item` goes to matrix item * splits + s of C. If SPLITS or INTERLEAVE is above 1, an argument\n"
      "gives its value.");
  const Value m = k.scalar("m", i32);
  const Value n = k.scalar("n", i32);
  const Value size_k = k.scalar("k", i32);
  const Value batch = k.scalar("batch", i32);
  const MatrixArgument a(k, "a", real, i64, Access::read_only, Aliasing::possible);
  const MatrixArgument b(k, "b", real, i64, Access::read_only, Aliasing::possible);
  const Pointer workspace = k.output("workspace", u8);
  Pipeline pipe(k, mma, p.stages, workspace + k.scalar("workspace_offset", i64), p.ping_pong());
  const Value first_row = k.scalar("first_row", i32);
  const Value first_column = k.scalar("first_column", i32);
  const bool interleaved = p.interleave > 1;
  const Value splits = p.splits > 1 ? k.scalar("splits", i32) : k.literal(i32, 1);
  const Value interleave = interleaved ? k.scalar("interleave", i32) : k.literal(i32, 1);
  if (p.splits > 1 || interleaved) k.require(splits >= 1 && interleave >= 1);
  const GemmResult result(program, k, real.bytes() == 1 ? row.accumulator_type : real, i64, epilogue);

  // Interleaved sets of columns are taken for a batch.
  const Value matrices = interleaved ? interleave : batch;
  const Value set_columns = interleaved ? k.let("set_columns", n / interleave) : n;
  const Value down = k.let("down", ceil_div(m, c.bm));
  const Value across = k.let("across", ceil_div(set_columns, c.bn));
  const auto operand = [&](const MatrixArgument& of, const Value& side, const Value& stride, const Value& ld,
                           bool along_k, const Value& readers) {
    const Tensor all(k, of.buffer + of.offset, {matrices, side, size_k},
                     {stride, along_k ? Operand(ld) : 1, along_k ? 1 : Operand(ld)},
                     Align{static_cast<std::size_t>(p.alignment)});
    return all.read_once(readers == 1 && (matrices == 1 || stride != 0));
  };
  const Tensor all_a = operand(a, m, interleaved ? k.literal(i64, 0) : a.stride, a.ld, p.transpose_a, across);
  const Tensor all_b = operand(b, set_columns, interleaved ? b.ld : b.stride, b.ld * interleave, !p.transpose_b, down);

  // Lines past m or n reach only sums that are never stored. An epilogue still sees those.
  const auto spare = [&](bool along_k) { return along_k && !epilogue.body ? SpareLines::unused : SpareLines::zeros; };

  // The tensor cores rest while the next tile is located.
  const Divisor tiles(k, "tiles", down * across);
  const Divisor band_tiles(k, "band_tiles", c.band * down);
  const Divisor last_width(k, "last_width", across % c.band);
  const Divisor parts(k, "parts", splits);
  pipe.run_as_grid(tiles.value() * splits * matrices, 1, [&](Value job) {
    const Value part = k.let("part", tiles.quotient(job));
    const Value tile = k.let("tile", job - part * tiles.value());
    const Value band_start = k.let("band_start", band_tiles.quotient(tile) * c.band);
    const Value band_width = k.let("band_width", min(c.band, across - band_start));
    const Value in_band = k.let("in_band", tile - band_start * down);
    const Value tile_i = k.let("tile_i", select(band_width == c.band, in_band / c.band, last_width.quotient(in_band)));
    const Value own_i = k.let("own_i", tile_i * c.bm);
    const Value own_j = k.let("own_j", (band_start + in_band - tile_i * band_width) * c.bn);
    // TMA is slow on lines past an edge, so a last tile moves back over its neighbour, and stores only its own part.
    const auto moved_back = [&](bool along_k, const Value& own, const Value& last) {
      return row.isa.has_tma && along_k && !result.has_effects() ? min(own, max(last, 0)) : own;
    };
    const Value i = k.let("i", moved_back(p.transpose_a, own_i, m - c.bm));
    const Value j = k.let("j", moved_back(!p.transpose_b, own_j, set_columns - c.bn));
    const Value index = k.let("index", parts.quotient(part));

    // How far a set's columns start after the widest boundary that is common to them.
    const Value apart = b.ld * interleave | bk;
    const Value lead = interleaved ? k.let("lead", convert((b.offset + index * b.ld) & ((apart & -apart) - 1), i32))
                                   : k.literal(i32, 0);
    const Value steps = k.let("steps", ceil_div(lead + size_k, bk));
    const Value split = p.splits == 1 ? k.literal(i32, 0) : k.let("split", part - index * splits);
    const auto start_of = [&](const Value& number) { return parts.quotient(number * steps) * bk - lead; };
    const Value start = start_of(split);  // apart, since C++ leaves the order of arguments open

    const Tile sum(k, "sum", row.accumulator_type, mma.c(p.bn, p.bm), 0);
    pipe.for_("p", start, start_of(split + 1), bk, [&](Value at) {
      const LocalTile a_tile =
          pipe.load("a_tiles", all_a[index].tile({i, at}, {p.loaded_rows(real), bk}), spare(p.transpose_a));
      const LocalTile from_a = a_tile.tile({0, 0}, {p.bm, bk}).transposed();
      for (int top = 0; top < p.bn; top += strip) {
        const LocalTile from_b =
            pipe.load("b_tiles", all_b[index].tile({j + top, at}, {strip, bk}), spare(!p.transpose_b));
        adds_apart ? add_apart(k, mma, sum, top, from_b, from_a, p.two_parts) : mma(k, sum, from_b, from_a);
      }
    });

    const MatrixArgument& out = result.c;
    const Value item = k.let("item", convert(interleaved ? split : part, i64));
    const Value left = k.let("left", convert(interleaved ? first_column + index : first_column, i64));
    const std::size_t bytes = out.buffer.type().bytes();
    const Value corner = out.offset + item * out.stride + (left + own_j * interleave) * out.ld + (first_row + own_i);
    const Tensor own_c(k, out.buffer + corner, {set_columns - own_j, m - own_i}, {out.ld * interleave, 1},
                       Align{bytes * (p.aligned ? GemmTensorParameters::aligned_lanes(out.buffer.type()) : 1)});
    const Value top = k.let("top", convert(first_row + i, i64));
    const auto finish = [&](const Value& x, At e, bool is_whole) {
      // Past an edge, the epilogue is given a place on the edge again, so that no branch comes between its loads.
      const Value down_c = is_whole ? e.column : min(e.column, m - 1 - i);
      const Value across_c = is_whole ? e.row : min(e.row, set_columns - 1 - j);
      const auto finished = [&] {
        return result.finished({x, top + down_c, left + (j + across_c) * interleave, item});
      };
      if (is_whole || !result.has_effects()) return finished();
      const Var once = k.var("once", own_c.type().arithmetic(), 0);
      k.if_(down_c == e.column && across_c == e.row, [&] { once = finished(); });
      return Value(once);
    };
    // A large accumulator goes a strip at a time, or compilers would start all its loads at once, and run out of
    // registers.
    const int height = p.bn / (p.bn % (2 * mma.least_shape().rows) == 0 ? 2 : 1);
    const int width = row.isa.has_tma ? std::lcm(64, mma.least_shape().columns) : p.bm;
    const Value reads_c = p.reads_c && result.beta != 0;
    const auto store = [&](bool is_plain) {
      for (int x = 0; x < p.bm; x += width) {
        for (int y = 0; y < p.bn; y += height) {
          const Tile scaled(k, "scaled", sum.type(), mma.c(height, std::min(width, p.bm - x)));
          const TensorTile to = own_c.trimmed().tile({j - own_j + y, i - own_i + x}, scaled.shape());
          for_each(k, scaled, [&](At e) { scaled[e] = result.alpha * sum[e.shifted(y, x)]; });
          k.if_(!is_plain && reads_c, [&] {
            copy(k, scaled, to,
                 [&](Value old, At e) { return multiply_add(result.beta, convert(old, sum.type()), scaled[e]); });
          });
          copy(k, to, scaled, [&](Value value, At e) { return finish(value, e.shifted(y, x), is_plain); });
        }
      }
    };
    // The usual tile has an arm of its own. Only an epilogue cares whether the tile is whole.
    const Value is_whole = !epilogue.body || (i <= m - c.bm && j <= set_columns - c.bn);
    k.if_(!reads_c && is_whole, [&] { store(true); }).else_([&] { store(false); });
  });
  return program;
}

inline Program gemm_tensor_with(Type real, const GemmTensorParameters& p, const Epilogue& epilogue) {
  return gemm_on_row(p.instruction(real), real, p, epilogue);
}

inline Program gemm_tensor(Type real, const GemmTensorParameters& p) { return gemm_tensor_with(real, p, {}); }

}  // namespace kgen::blas_kernels
