// A launch size as a formula of named integers, which outlives the Program that described it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kgen/ir/evaluate.hpp"
#include "kgen/ir/range.hpp"
#include "kgen/support/text.hpp"

namespace kgen {

/// A kernel's integer argument, or one of its `launch_size`s, and its value for one launch.
struct NamedSize {
  std::string name;
  std::int64_t value = 0;
};

namespace detail {

/// One step of a formula in postfix order: a `literal`, a `symbol`, an operator on the last two values, or a `convert`,
/// which refuses the last value unless `type` holds it.
struct SizeStep {
  Opcode op = Opcode::literal;
  std::int64_t number = 0;
  std::string name = {};
  Type type = {};
};

}  // namespace detail

class SizeFormula {
 public:
  SizeFormula(std::string text, detail::List<detail::SizeStep> steps, std::vector<SizeFormula> conditions = {})
      : text_(std::move(text)), steps_(std::move(steps)), conditions_(std::move(conditions)) {}

  /// The formula as a C expression, such as `(n + 63) / 64 * 64`.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// What must hold for its divisions to leave nothing out, such as `n % 4 == 0`.
  [[nodiscard]] const std::vector<SizeFormula>& conditions() const { return conditions_; }

  /// Whether it needs a value for this name, or one of its conditions does.
  [[nodiscard]] bool uses(const std::string& name) const {
    return std::any_of(steps_.begin(), steps_.end(), [&](const detail::SizeStep& step) { return step.name == name; }) ||
           std::any_of(conditions_.begin(), conditions_.end(),
                       [&](const SizeFormula& each) { return each.uses(name); });
  }

  /// Of a condition: its names and their values, such as `n is 34`, if it fails. Empty if it holds or a name is
  /// missing.
  [[nodiscard]] std::string breach(const std::vector<NamedSize>& sizes) const {
    for (const detail::SizeStep& step : steps_) {
      if (step.op == detail::Opcode::symbol && find(step.name, sizes) == nullptr) return "";
    }
    if (evaluate(sizes) != 0) return "";
    std::vector<std::string> values;
    for (const detail::SizeStep& step : steps_) {
      if (step.op == detail::Opcode::symbol)
        detail::add_once(values, step.name + " is " + std::to_string(look_up(step.name, sizes)));
    }
    return detail::joined(values, " and ");
  }

  /// Throws ArgumentError if a name is missing, a condition fails, a part would wrap on the device, or the result is no
  /// size.
  [[nodiscard]] std::size_t evaluate(const std::vector<NamedSize>& sizes) const {
    if (steps_.empty()) refuse("has been moved from");
    for (const SizeFormula& condition : conditions_) {
      if (const std::string values = condition.breach(sizes); !values.empty())
        refuse("would leave part of the problem out: it needs " + condition.text() + ", but " + values);
    }
    using detail::Opcode;
    std::vector<std::int64_t> stack;
    stack.reserve(steps_.size());
    for (const detail::SizeStep& step : steps_) {
      if (step.op == Opcode::literal || step.op == Opcode::symbol) {
        stack.push_back(step.op == Opcode::literal ? step.number : look_up(step.name, sizes));
        continue;
      }
      const std::int64_t last = stack.back();
      if (step.op == Opcode::convert) {
        if (detail::within({last, last}, detail::range_of(step.type))) continue;
        refuse("reaches " + std::to_string(last) + ", which does not fit in " + step.type.name());
      }
      stack.pop_back();
      if (detail::is_division(step.op) && last <= 0) refuse("divides by " + std::to_string(last));
      if (!detail::evaluate(step.op, i64, stack.back(), last, stack.back())) refuse("overflows");
    }
    if (stack.back() < 0) refuse("is negative");
    return static_cast<std::size_t>(stack.back());
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw ArgumentError("the global size " + text_ + " " + cause);
  }

  static const NamedSize* find(const std::string& name, const std::vector<NamedSize>& sizes) {
    for (const NamedSize& size : sizes) {
      if (size.name == name) return &size;
    }
    return nullptr;
  }

  [[nodiscard]] std::int64_t look_up(const std::string& name, const std::vector<NamedSize>& sizes) const {
    if (const NamedSize* size = find(name, sizes)) return size->value;
    refuse("needs a value for '" + name + "'");
  }

  std::string text_;
  detail::List<detail::SizeStep> steps_;
  std::vector<SizeFormula> conditions_;
};

}  // namespace kgen
