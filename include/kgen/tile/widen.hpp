// Lengthens the runs that work-items hold, by trading registers between lanes. An accumulator's own runs make only 4
// bytes of a 16-bit matrix, and stores of those would fill half a sector of the cache each.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/tile/exchange.hpp"
#include "kgen/tile/instructions/stmatrix.hpp"
#include "kgen/tile/tile.hpp"

namespace kgen::detail::tiles {

/// How many neighbours along `dim` a work-item's first registers hold.
inline int run_in_registers(const TileLayout& layout, Dim dim) {
  const Digits digits = joined_up(layout.registers);
  return !digits.empty() && digits[0].dim == dim && digits[0].step == 1 ? digits[0].size : 1;
}

/// The lowest bit of a digit that `matches`, taken out of a list.
struct TakenBit {
  Digit bit;
  /// Its value in the number that the digits make up.
  int weight;
  Digits below;
  Digits above;

  static std::optional<TakenBit> from(const Digits& digits, Callback<bool(const Digit&)> matches) {
    const auto found = std::find_if(digits.begin(), digits.end(),
                                    [&](const Digit& digit) { return digit.size % 2 == 0 && matches(digit); });
    if (found == digits.end()) return std::nullopt;
    const Digits below(digits.begin(), found);
    Digits above(found, digits.end());
    above[0] = {found->size / 2, found->dim, 2 * found->step};
    return TakenBit{{2, found->dim, found->step}, count_of(below), below, above};
  }

  [[nodiscard]] Digits replaced_by(const Digit& other) const {
    Digits digits = below;
    digits.push_back(other);
    digits.insert(digits.end(), above.begin(), above.end());
    return digits;
  }
};

/// At each step two lanes swap half of their registers: first to double the length of their runs, and then that of the
/// span that a warp's runs cover.
inline Tile regrouped_by_shuffles(Builder& k, const Tile& from, Dim dim, int longest, Location where) {
  const TileLayout& layout = from.layout();
  const Isa& isa = layout.isa;
  const int bytes = static_cast<int>(from.type().bytes());
  const int each = packing(from.type());
  const int length = run_in_registers(layout, dim);
  if (bytes > 4 || length < 2 || length % each != 0 || !isa.has_ldmatrix || layout.item_count() % isa.lanes != 0)
    return from;
  const bool lengthens = length < longest;
  const auto next = TakenBit::from(joined_up(layout.registers),
                                   [&](const Digit& digit) { return digit.dim == dim && digit.step > 1; });
  const auto lane = TakenBit::from(layout.items, [&](const Digit& digit) {
    return lengthens ? digit.dim == dim && digit.step == length : digit.dim == other(dim);
  });
  if (!lane || !next || !is_power_of_two(lane->weight) || lane->weight >= isa.lanes) return from;
  if (!lengthens && (each == 1 || length * bytes < 16 || next->bit.step * bytes >= 128)) return from;

  TileLayout turned{lane->replaced_by(next->bit), next->replaced_by(lengthens ? Digit{} : lane->bit), isa};
  if (lengthens) turned.registers[0].size *= 2;
  const Tile to(k, {"traded", where}, from.type(), turned);
  const int pairs = layout.register_count() / each / 2;
  const auto word = [&](const Tile& tile, int weight, const Value& pair, int which) {
    const int apart = weight / each;
    return tile.registers()[pair / apart * 2 * apart + pair % apart + which * apart];
  };
  const auto own = [&](const Value& pair, int which) { return word(from, next->weight, pair, which); };
  const Value is_second = k.let("is_second", (k.local_id(0) & lane->weight) != 0);
  const Pointer sent = k.registers({"sent", where}, from.registers().type(), pairs);
  k.unroll("_p", pairs, [&](Value pair) { sent[pair] = select(is_second, own(pair, 0), own(pair, 1)); });
  shuffle_xor(k, layout, sent, lane->weight, [&](Value pair, Value got) {
    word(to, lengthens ? length : next->weight, pair, 0) = select(is_second, got, own(pair, 0));
    word(to, lengthens ? length : next->weight, pair, 1) = select(is_second, own(pair, 1), got);
  });
  return regrouped_by_shuffles(k, to, dim, longest, where);
}

/// A tile's elements, arranged to be stored along `dim` in runs of up to `longest`.
inline Tile arranged_for_stores(Builder& k, const Tile& from, Dim dim, int longest, Location where) {
  const std::optional<Tile> staged = longest >= 8 ? regrouped_by_stmatrix(k, from, dim, where) : std::nullopt;
  return staged ? *staged : regrouped_by_shuffles(k, from, dim, longest, where);
}

}  // namespace kgen::detail::tiles
