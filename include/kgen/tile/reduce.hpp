// Folds the rows or the columns of a tile: within each work-item, then by shuffles, then through local memory.
#pragma once

#include "kgen/dsl/combiner.hpp"
#include "kgen/tile/exchange.hpp"
#include "kgen/tile/statements.hpp"
#include "kgen/tile/tile.hpp"

namespace kgen {
namespace detail::tiles {

/// Digits that count through those along `dim`, or through all the others, and give the number that they make up.
inline Digits picked(const Digits& digits, Dim dim, bool along) {
  Digits result;
  int below = 1;
  for (const Digit& digit : digits) {
    if ((digit.dim == dim) == along) result.push_back({digit.size, Dim::row, below});
    below *= digit.size;
  }
  return joined_up(result);
}

/// Combines `partial` among the work-items whose numbers differ by these digits. They all get the same result.
inline void combine_in_local_memory(Builder& k, const TileLayout& layout, const Digits& partners,
                                    const Pointer& partial, const Combiner& combine, Location where) {
  const int count = layout.register_count();
  const int items = layout.item_count();
  const Pointer posted = exchange_buffer(k, partial.type(), count * items).view({items, 1});
  k.unroll("_r", count, [&](Value r) { posted(r, k.local_id(0)) = partial[r]; });
  k.barrier(Fence::local, where);
  const Var first = k.var("first", k.local_id(0));
  for (const Digit& digit : partners) first -= k.local_id(0) / digit.step % digit.size * digit.step;
  k.unroll("_r", count, [&](Value r) { partial[r] = posted(r, first); });
  k.for_("partner", 1, count_of(partners), [&](Value partner) {
    const Value item = k.let("item", first + offset_of(k, partners, Dim::row, partner, count_of(partners)));
    k.unroll("_r", count, [&](Value r) { partial[r] = combine(partial[r], posted(r, item), where); });
  });
  k.barrier(Fence::local, where);
}

}  // namespace detail::tiles

/// Combines each element of `to` with a whole row of `from`, if `to` is `from.per_row()`, or likewise with a column.
/// With `from.per_part_of_row()`, each work-item combines only its own elements, which needs no exchange.
/// A lambda must commute, as well as being associative.
inline void reduce(Builder& k, const Tile& to, const Tile& from, const Combiner& combine,
                   Location where = Location::here()) {
  using namespace detail::tiles;
  require_whole_group(k, where);
  const TileLayout& layout = to.layout();
  const bool in_parts = layout == from.per_part_of_row();
  const Dim dim = in_parts || layout == from.per_row() ? Dim::column : Dim::row;
  if ((!in_parts && layout != from.layout().without(dim)) || to.is_packed() || from.is_packed()) {
    detail::refuse(
        where, {"reduce() needs unpacked tiles, the first with the per_row() or per_column() layout of the second: ",
                "they have ", layout.text(), " and ", from.layout().text()});
  }
  const Digits kept = picked(from.layout().registers, dim, false);
  const Digits folded = picked(from.layout().registers, dim, true);
  const auto element = [&](const Value& r, const Value& i) {
    return from.registers()[offset_of(k, kept, Dim::row, r, count_of(kept)) +
                            offset_of(k, folded, Dim::row, i, count_of(folded))];
  };
  const int count = layout.register_count();
  const Pointer partial = k.registers({"partial", where}, to.type(), count);
  k.unroll("_r", count, [&](Value r) {
    partial[r] = element(r, k.literal(i32, 0));
    k.unroll("_i", 1, count_of(folded), 1, [&](Value i) { partial[r] = combine(partial[r], element(r, i), where); });
  });

  const Isa& isa = layout.isa;
  const bool shuffles = isa.shuffle_xor != nullptr && to.type().bytes() == 4 && layout.item_count() % isa.lanes == 0;
  Digits distant;
  for (Digit digit : in_parts ? Digits{} : picked(from.layout().items, dim, true)) {
    for (; shuffles && is_power_of_two(digit.step) && digit.step < isa.lanes && digit.size % 2 == 0;
         digit = {digit.size / 2, Dim::row, digit.step * 2}) {
      shuffle_xor(k, layout, partial, digit.step,
                  [&](Value r, Value other) { partial[r] = combine(partial[r], other, where); });
    }
    if (digit.size > 1) distant.push_back(digit);
  }
  if (!distant.empty()) combine_in_local_memory(k, layout, distant, partial, combine, where);
  k.unroll("_r", count, [&](Value r) { to.registers()[r] = combine(to.registers()[r], partial[r], where); });
}

}  // namespace kgen
