// A choice among constants. It is recorded as a chain of branches, so the checks and the passes need no rule for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "kgen/dsl/control_flow.hpp"
#include "kgen/dsl/declarations.hpp"

namespace kgen {

/// What `switch_` returns. No case falls through to the next, and `break_` leaves the loop around the switch.
class Switch {
 public:
  Switch case_(const Operand& label, detail::Body body) && { return std::move(*this).with_case({label}, body); }
  Switch case_(detail::Operands labels, detail::Body body, Location where = Location::here()) && {
    if (labels.size() == 0) detail::refuse(where, {"a case needs a label"});
    return std::move(*this).with_case(labels, body);
  }
  void default_(detail::Body body, Location where = Location::here()) && { std::move(*rest_).else_(body, where); }

 private:
  friend class Builder;

  Switch(const Value& selector, const Branch& rest, std::uint64_t id) : selector_(selector), rest_(rest), id_(id) {}

  Switch with_case(detail::Operands labels, detail::Body body) && {
    using namespace detail;
    const Location where = labels[0].where();
    const Operand selector(selector_, where);
    Storage& storage = storage_of({selector});
    Operand matches(false, where);
    for (const Operand& label : labels) {
      const Expr* constant = without_lets(storage, constant_of(storage, label, "a case's label", INT64_MIN));
      constant = coerce(storage, {Value(constant), where}, selector.type());
      for (const std::int64_t earlier : labels_) {
        if (earlier == constant->number)
          refuse(label.where(), {"there is a case ", integer_text(earlier, constant->type), " already"});
      }
      labels_.push_back(constant->number);
      const Value equal(storage.node(Opcode::equal, boolean, where, {value_of(selector), constant}));
      matches = {matches || equal, where};
    }
    Block* const block = rest_->rest_;
    rest_.emplace(std::move(*rest_).else_if(matches, body));
    if (!matches.known() && block != nullptr) block->back()->switch_id = id_;
    return std::move(*this);
  }

  Value selector_;
  std::optional<Branch> rest_;
  std::uint64_t id_;
  detail::List<std::int64_t> labels_;
};

inline Switch Builder::switch_(const Operand& selector) {
  using namespace detail;
  const Location where = selector.where();
  const Expr* number = wide_integer_of(storage(), selector, "what a switch looks at");
  const Operand promoted(convert({Value(number), where}, is_narrow(number->type) ? i32 : number->type), where);
  // A case may change what the selector was made from.
  const bool lasts = number->known || value_of(promoted)->op == Opcode::symbol;
  const Value kept = lasts ? Value(value_of(promoted)) : let({"selector", where}, promoted);
  return {kept, if_({false, where}, [] {}), storage().tick()};
}

}  // namespace kgen
