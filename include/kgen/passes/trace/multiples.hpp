// Integers that are unknown only by a multiple that the whole group shares. `group_id * 32 + local_id` and
// `n / 32 * 32` are two such, and their shapes show that a group of 32 agrees on which is less.
#pragma once

#include <cstdint>
#include <numeric>

#include "kgen/ir/evaluate.hpp"

namespace kgen::detail::trace {

/// `step * u + offsets[item]`, for an unknown `u`. Arithmetic of 32 bits or more is taken not to wrap around.
struct Multiple {
  std::int64_t step = 0;
  List<std::int64_t> offsets = {};  // as Numbers; none if the value has no such shape
  bool presumed = false;            // that the group shares `u`, or that the shape holds in every trip of a loop

  [[nodiscard]] bool shared() const { return offsets.size() == 1; }
  [[nodiscard]] bool constant() const { return shared() && step == 0; }
};

/// Applies `op` to each work-item's offsets. The result has no shape if a number overflows.
inline Multiple combined(Opcode op, std::int64_t step, const Multiple& a, const Multiple& b) {
  Multiple result{step, a.shared() ? b.offsets : a.offsets, a.presumed || b.presumed};
  bool agree = true;
  for (std::size_t i = 0; i < result.offsets.size(); i++) {
    std::int64_t& offset = result.offsets[i];
    if (!evaluate(op, i64, a.offsets[a.shared() ? 0 : i], b.offsets[b.shared() ? 0 : i], offset)) return {};
    agree = agree && offset == result.offsets[0];
  }
  if (agree) result.offsets.resize(1);
  return result;
}

/// The greatest number that divides a shared value, whatever `u` is.
inline std::int64_t factor_of(const Multiple& a) {
  return a.offsets[0] == INT64_MIN ? 1 : std::gcd(a.step, a.offsets[0]);
}

inline Multiple product(const Multiple& a, const Multiple& b) {
  if (a.constant() && !b.constant()) return product(b, a);
  if (!b.shared() || !(a.shared() || b.constant())) return {};
  std::int64_t step = 0;
  if (__builtin_mul_overflow(b.constant() ? a.step : factor_of(a), factor_of(b), &step)) return {};
  return b.constant() ? combined(Opcode::multiply, step, a, b) : Multiple{step, {0}, a.presumed || b.presumed};
}

/// One of two values, by a choice that the group shares.
inline Multiple either(const Multiple& a, const Multiple& b) {
  if (!a.shared() || !b.shared()) return {};
  return {std::gcd(factor_of(a), factor_of(b)), {0}, a.presumed || b.presumed};
}

/// `a < b + margin`. The group agrees on it if no multiple of the step parts the work-items' differences.
inline Multiple compared(const Multiple& a, const Multiple& b, std::int64_t margin) {
  const std::int64_t step = std::gcd(a.step, b.step);
  const Multiple gap = combined(Opcode::subtract, step, a, b);
  if (step == 0 || gap.offsets.empty()) return {};
  const auto floor = [&](std::int64_t offset) { return offset / step - (offset % step < margin ? 1 : 0); };
  for (const std::int64_t offset : gap.offsets) {
    if (offset == INT64_MIN || floor(offset) != floor(gap.offsets[0])) return {};
  }
  return {1, {0}, gap.presumed};
}

/// Whether `a | b` is `a + b`, since `b` lies in low bits that are clear in `a`.
inline bool fills_low_bits(const Multiple& a, const Multiple& b) {
  if (!a.shared() || b.step != 0) return false;
  const std::int64_t factor = factor_of(a);
  for (const std::int64_t offset : b.offsets) {
    if (offset < 0 || offset >= (factor & -factor)) return false;
  }
  return true;
}

/// Whether `b` is `a % something`.
inline bool is_remainder_of(const Expr& a, const Expr& b) {
  if (b.op != Opcode::remainder) return false;
  const Expr& dividend = *b.operands[0];
  const auto named = [](const Expr& expr) {
    const Expr& place = expr.op == Opcode::read ? *expr.operands[0] : expr;
    return place.op == Opcode::symbol ? place.symbol : nullptr;
  };
  return &a == &dividend || (named(a) != nullptr && named(a) == named(dividend));
}

inline Multiple sum(Opcode op, const Multiple& a, const Multiple& b) {
  return a.offsets.empty() || b.offsets.empty() ? Multiple() : combined(op, std::gcd(a.step, b.step), a, b);
}

/// A loop that has moved a value on from `before` may do so any number of times.
inline void repeat_stride(Multiple& now, const Multiple& before) {
  const Multiple stride = sum(Opcode::subtract, now, before);
  if (stride.shared()) now.step = factor_of(stride);
}

/// The shape of an operation on two operands, or on one that is given twice. Of `mad24`, that of its product.
inline Multiple multiple_of(const Expr& expr, const Multiple& a, const Multiple& b) {
  const Type type = expr.operands[0]->type;
  if (a.offsets.empty() || b.offsets.empty() || !type.is_integer()) return {};
  if (!is_foldable(expr) && expr.op != Opcode::builtin) return {};
  if (expr.type.lanes() != 1 || (expr.type.is_integer() && lane_bits(expr.type) < 32)) return {};
  const bool presumed = a.presumed || b.presumed;
  switch (expr.op) {
    case Opcode::convert: return a;
    case Opcode::negate: return product(a, {0, {-1}});
    case Opcode::multiply: return product(a, b);
    case Opcode::builtin:
      return expr.builtin == Builtin::mul24 || expr.builtin == Builtin::mad24 ? product(a, b) : Multiple();
    case Opcode::subtract:
      if (a.shared() && is_remainder_of(*expr.operands[0], *expr.operands[1]) && expr.operands[1]->operands[1]->known)
        return product({1, {0}, presumed}, {0, {expr.operands[1]->operands[1]->number}});
      [[fallthrough]];
    case Opcode::add: return sum(expr.op, a, b);
    case Opcode::shift_left:
      if (!b.constant() || b.offsets[0] < 0 || b.offsets[0] >= lane_bits(type) - 1) return {};
      return product(a, {0, {std::int64_t{1} << b.offsets[0]}, b.presumed});
    case Opcode::bit_and: {
      if (!a.shared() || !b.shared()) return {};
      const std::int64_t x = factor_of(a), y = factor_of(b);
      return {(x & -x) > (y & -y) ? x & -x : y & -y, {0}, presumed};
    }
    case Opcode::bit_or: return fills_low_bits(a, b) || fills_low_bits(b, a) ? sum(Opcode::add, a, b) : Multiple();
    case Opcode::min:
    case Opcode::max: return either(a, b);
    case Opcode::less:
    case Opcode::greater_equal: return compared(a, b, 0);
    case Opcode::less_equal:
    case Opcode::greater: return compared(a, b, 1);
    default: return {};
  }
}

}  // namespace kgen::detail::trace
