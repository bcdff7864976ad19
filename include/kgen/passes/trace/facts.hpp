// What a trace knows of a value, for several work-items at once.
#pragma once

#include <cstdint>

#include "kgen/passes/trace/multiples.hpp"

namespace kgen::detail::trace {

/// One number for each traced work-item; one number if they agree; none if they are unknown.
using Numbers = List<std::int64_t>;

/// Beside 0 and 1, in a condition that constants settle for some work-items only.
inline constexpr std::int64_t maybe = 2;

inline std::int64_t at(const Numbers& numbers, std::size_t item) { return numbers[numbers.size() == 1 ? 0 : item]; }
inline std::int64_t truth_at(const Numbers& numbers, std::size_t item) {
  return numbers.empty() ? maybe : at(numbers, item);
}
inline std::size_t larger(std::size_t a, std::size_t b) { return a > b ? a : b; }

inline void compact(Numbers& numbers) {
  for (const std::int64_t number : numbers) {
    if (number != numbers[0]) return;
  }
  if (!numbers.empty()) numbers.resize(1);
}

/// What a value depends on, as bits. An unknown condition may confine all that it depends on, as `i < n` confines `i`.
using Sources = std::uint64_t;
inline constexpr Sources from_item = 1, from_group = 2, from_argument = 4, not_linear = 8, from_anything = ~Sources{0};
inline constexpr Sources presumed_shared = 16;  // the group agrees on it only if a presumed Multiple holds
inline Sources from_loop(int depth) { return Sources{32} << (depth < 58 ? depth : 58); }

struct Facts {
  Sources sources = from_anything;
  bool varies = false;   // it differs within a work-group; false where that is in doubt
  Numbers numbers = {};  // of a pointer or a place, bytes from the start of `object`
  bool has_maybe = false;
  const Symbol* object = nullptr;  // what it lies in, where that is known
  Multiple multiple = {};          // of an integer that is not exact, in a group of fixed size

  [[nodiscard]] bool exact() const { return !numbers.empty() && !has_maybe; }

  [[nodiscard]] Multiple shape() const {
    const bool by_trip = sources >= from_loop(0);  // the trace follows only some trips
    if (exact()) return {0, numbers, by_trip};
    if (!multiple.offsets.empty()) return {multiple.step, multiple.offsets, multiple.presumed || by_trip};
    if (varies) return {};
    return {1, {0}, by_trip || (sources & (from_item | presumed_shared)) != 0};
  }
};

inline Facts unknown_from(const Facts& a, const Facts& b) { return {a.sources | b.sources, a.varies || b.varies}; }

/// `a` where the mask is 1 and `b` where it is 0.
inline Facts merged(const Numbers& mask, const Facts& a, const Facts& b) {
  if (mask.size() == 1) return mask[0] != 0 ? a : b;
  Facts result{a.sources | b.sources | from_item};
  if (!a.exact() || !b.exact() || a.object != b.object) return result;
  result.object = a.object;
  result.numbers.resize(mask.size());
  for (std::size_t i = 0; i < mask.size(); i++) result.numbers[i] = at(mask[i] != 0 ? a.numbers : b.numbers, i);
  return result;
}

inline std::int64_t logic(Opcode op, std::int64_t a, std::int64_t b) {
  if (op == Opcode::logical_not) return a == maybe ? maybe : 1 - a;
  const std::int64_t decisive = op == Opcode::logical_or ? 1 : 0;
  return a == decisive || b == decisive ? decisive : a == maybe ? maybe : b;
}

inline Facts logic(Opcode op, const Facts& a, const Facts& b) {
  Facts result = unknown_from(a, b);
  result.numbers.resize(larger(larger(a.numbers.size(), b.numbers.size()), 1));
  for (std::size_t i = 0; i < result.numbers.size(); i++) {
    result.numbers[i] = logic(op, truth_at(a.numbers, i), truth_at(b.numbers, i));
    result.has_maybe = result.has_maybe || result.numbers[i] == maybe;
  }
  return result;
}

/// Any other operation on one or two operands. `fixed` says that the work-group's size is known.
inline Facts computed(const Expr& expr, const Facts& a, const Facts& b, bool fixed) {
  const Opcode op = expr.op;
  Facts result = unknown_from(a, b);
  const bool on_integers = expr.operands[0]->type.is_integer();
  // gid / 64, gid & ~63 and gid - lid may well be the same throughout a group.
  const bool coarsens =
      op == Opcode::divide || op == Opcode::ceil_divide || op == Opcode::shift_right || op == Opcode::bit_and;
  const bool cancels = expr.operands.size() > 1 && a.varies && b.varies && op != Opcode::multiply;
  if (on_integers && (coarsens || (cancels && op != Opcode::add))) result.varies = false;
  if (a.exact() && b.exact() && is_foldable(expr)) {
    result.numbers.resize(larger(a.numbers.size(), b.numbers.size()));
    for (std::size_t i = 0; i < result.numbers.size(); i++) {
      if (!evaluate(expr, at(a.numbers, i), at(b.numbers, i), result.numbers[i])) return {};
    }
    return result;
  }
  if (op >= Opcode::less && op <= Opcode::greater_equal && (result.sources & (from_group | not_linear)) == from_group) {
    // `gid < n` guards the edge of the problem, and confines nothing in the groups before that.
    if ((result.sources & from_argument) != 0) result.sources = from_argument;
  } else if (op != Opcode::add && op != Opcode::subtract && op != Opcode::multiply && op != Opcode::convert) {
    result.sources |= not_linear;
  }
  if (fixed && on_integers) result.multiple = multiple_of(expr, a.shape(), b.shape());
  if (result.multiple.shared() && (a.varies || b.varies)) {
    result.varies = false;
    result.sources = result.multiple.presumed ? result.sources | presumed_shared : result.sources & ~from_item;
  }
  return result;
}

/// Moves a pointer or a place by `index` steps of this many bytes.
inline void advance(Facts& address, const Facts& index, std::int64_t bytes) {
  constexpr std::int64_t most = std::int64_t{1} << 31;
  const auto within = [](std::int64_t number, std::int64_t bound) {
    return number > bound ? bound : number < -bound ? -bound : number;
  };
  address.sources |= index.sources;
  address.varies = address.varies || index.varies;
  const bool known = address.exact() && index.exact() && bytes < most;
  Numbers moved(known ? larger(address.numbers.size(), index.numbers.size()) : 0);
  for (std::size_t i = 0; i < moved.size(); i++)
    moved[i] = within(at(address.numbers, i) + within(at(index.numbers, i), most) * bytes, most * most / 2);
  address.numbers.swap(moved);
}

/// The work-items that reach a point of the kernel.
struct Flow {
  Numbers active = {};          // 1 for each that may; empty if none does
  Sources confined = 0;         // by unknown conditions on the way here
  const Expr* split = nullptr;  // a condition that has sent some of the group another way

  [[nodiscard]] bool reached() const { return !active.empty(); }

  /// Takes on the doubts of a flow that has left.
  void inherit(const Flow& other) {
    confined |= other.confined;
    if (split == nullptr) split = other.split;
  }

  void join(const Flow& other) {
    inherit(other);
    if (!other.reached()) return;
    Numbers either(larger(active.size(), other.active.size()));
    for (std::size_t i = 0; i < either.size(); i++) either[i] = at(other.active, i) | (reached() ? at(active, i) : 0);
    compact(either);
    active.swap(either);
  }

  /// Those for which `test`, the value of `condition`, may be `truth`.
  [[nodiscard]] Flow where(const Expr& condition, const Facts& test, std::int64_t truth) const {
    Flow part{Numbers(reached() ? larger(active.size(), test.numbers.size()) : 0), confined, split};
    for (std::size_t i = 0; i < part.active.size(); i++)
      part.active[i] = truth_at(test.numbers, i) != 1 - truth ? at(active, i) : 0;
    compact(part.active);
    if (part.active.size() == 1 && part.active[0] == 0) part.active.clear();
    // Under `i < n`, what is known of i may never come about. So `j < i` leaves the same doubt about j.
    if (!test.exact() || (test.sources & confined) != 0) part.confined |= test.sources;
    if (split == nullptr && test.varies) part.split = &condition;
    return part;
  }
};

}  // namespace kgen::detail::trace
