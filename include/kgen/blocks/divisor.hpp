// Division by a number that is known only at run time, but serves many times.
#pragma once

#include <string>

#include "kgen/kgen.hpp"

namespace kgen {

/// A GPU has no instruction that divides integers, so `/` takes some forty. With this, only the first does.
class Divisor {
 public:
  /// `by` is an `int`. If it is less than 1, the results mean nothing.
  Divisor(Builder& k, const std::string& name, const Operand& by)
      : k_(k),
        by_(by.known() ? k.literal(i32, by) : k.let(name, k.literal(i32, by))),
        inverse_(by.known() ? k.literal(u32, 0)
                            : k.let("over_" + name, k.literal(u32, 0xffffffffU) / convert(max(by_, 1), u32))) {}

  [[nodiscard]] const Value& value() const { return by_; }

  /// `number` is an `int` that is not negative. The inverse is too small by at most 1, and so is the first guess.
  [[nodiscard]] Value quotient(const Value& number) const {
    if (by_.known()) return number / by_;
    const Value guess = k_.let("guess", convert(mul_hi(convert(number, u32), inverse_), i32));
    return guess + select(number - guess * by_ >= by_, 1, 0);
  }

 private:
  Builder& k_;
  Value by_;
  Value inverse_;
};

}  // namespace kgen
