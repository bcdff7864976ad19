// NVIDIA's cp.async: each work-item starts copies to local memory, and waits for them later.
#pragma once

#include <string>

#include "kgen/tile/instructions/ptx.hpp"
#include "kgen/tile/runs.hpp"

namespace kgen::detail::tiles {

/// Reads `present` elements, and fills the rest of the run with zeros. If there are none, `from` may point anywhere.
inline void cp_async(Builder& k, const Isa& isa, const Pointer& to, const Pointer& from, int length,
                     const Value& present) {
  const int bytes = static_cast<int>(to.type().bytes());
  if (isa.is_emulated) {
    const Type bits = unsigned_twin(to.type());
    return void(k.for_("e", 0, length, [&](Value e) { to.as(bits)[e] = select(e < present, from.as(bits)[e], 0); }));
  }
  // Through L1, since the form that passes it by is slower.
  k.assembly("cp.async.ca.shared.global [$0], [$1], $2, $3;",
             {Bind::out(to), Bind::in(from), Bind::immediate(length * bytes), Bind::in(present * bytes)});
}

/// Fills the tile with zeros unless it `is_wanted`. There is no branch, so the assembler can spread the copies among a
/// product's instructions. False if the tile's runs are too short for the instruction.
inline bool copy_by_cp_async(Builder& k, const LocalTile& to, const TensorTile& from, const Value& is_wanted) {
  const int bytes = static_cast<int>(to.type().bytes());
  const Dim along = to.contiguous();
  const int line = to.shape().along(along);
  const int lines = to.shape().along(other(along));
  const int length = run_dividing(line, std::min(to.kgen_granule(), from.tensor().alignment() / bytes));
  if (length * bytes < 4) return false;
  k.comment("By cp.async");
  const Runs target(k, to, to.type());
  const Runs source(k, from, to.type());
  const LocalStore& store = to.kgen_store();
  // The swizzle repeats every 8 lines. If a pass covers a multiple of that, its addresses follow from the last one's.
  const bool repeats = store.items * length % (8 * line) == 0 && lines * line % (store.items * length) == 0;
  const int apart = repeats ? store.items * length / line : lines;
  const TileShape first_pass = along == Dim::column ? TileShape{apart, line} : TileShape{line, apart};
  share_runs(k, first_pass, along, length, store.items, 4, [&](At at) {
    const Pointer place = k.let("to", target.at(at, length).first);
    const PointerVar first = k.var("from", source.at(at, length).first);
    const Value position = from.origin(along) + (along == Dim::column ? at.column : at.row);
    const Value number = k.let("line", from.origin(other(along)) + (along == Dim::column ? at.row : at.column));
    const Value room =
        k.let("room", select(is_wanted && position >= 0, clamp(from.size(along) - position, 0, length), 0));
    k.unroll("_below", 0, lines, apart, [&](Value below) {
      const Value is_inside = convert(number + below, u32) < convert(max(from.size(other(along)), 0), u32);
      cp_async(k, store.isa, place + below * store.arrangement.line, first, length,
               k.let("present", select(is_inside, room, 0)));
      first += from.stride(other(along)) * apart;
    });
  });
  return true;
}

}  // namespace kgen::detail::tiles
