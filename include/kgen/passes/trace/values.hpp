// The expression half of a trace: computes what it can, and judges each access to an array or a tile.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/passes/trace/races.hpp"

namespace kgen::detail {

[[noreturn]] inline void refuse_index(Location where, std::int64_t index, std::string_view name, std::int64_t extent,
                                      std::string_view who = "") {
  throw DslError(where, cat({"index ", std::to_string(index), " is outside '", name, "', whose extent is ",
                             std::to_string(extent), who.empty() ? "" : ", for ", who}));
}

namespace trace {

class Values {
 public:
  explicit Values(std::size_t symbols) : symbols_(symbols) {}
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;
  virtual ~Values() = default;

 protected:
  virtual Facts call(const Expr& expr) = 0;

  Facts value(const Expr& expr) {
    if (expr.known) return {0, false, {expr.number}};
    Facts facts = unsettled(expr);
    steps_ += 4 + facts.numbers.size();
    items_.settle(facts);
    return facts;
  }

  Facts access(const Expr& place, bool writes) {
    Facts address = locate(place, true);
    if (judges_range(address)) check_range(place, address);
    if (!address.exact() || address.object == nullptr || place.memory.space != Space::local || place.memory.is_volatile)
      return address;
    if (!checks(Check::race) || ((address.sources | from_item) & flow_.confined) != 0) return address;
    const int lanes = place.type.lanes();
    for (std::size_t i = 0; i < items_.count(); i++) {
      for (int lane = 0; lane < lanes && at(flow_.active, i) != 0; lane++)
        races_.touch(items_, i, *address.object, at(address.numbers, i) + lane * lane_bytes(place.type), writes, place);
    }
    steps_ += items_.count() * lanes;
    return address;
  }

  [[nodiscard]] bool checks(Check check) const { return (unchecked_ & bit_of(check)) == 0; }

  List<Facts> symbols_;  // by id
  Items items_;
  Races races_;
  Flow flow_;
  unsigned unchecked_ = 0;
  std::size_t steps_ = 0;

 private:
  Facts unsettled(const Expr& expr) {
    const Exprs& operands = expr.operands;
    switch (expr.op) {
      case Opcode::literal: return {0};
      case Opcode::symbol: return named(*expr.symbol);
      case Opcode::work_item: return items_.query(expr);
      case Opcode::read:
        return expr.is_pointer || operands[0]->op == Opcode::symbol ? value(*operands[0]) : load(*operands[0]);
      case Opcode::address: return locate(*operands[0], false);
      case Opcode::pointer_cast: return value(*operands[0]);
      case Opcode::offset: return indexed(value(*operands[0]), value(*operands[1]), expr.type);
      case Opcode::call: return call(expr);
      default: break;
    }
    const bool scalar = expr.type.lanes() == 1;
    if (expr.op == Opcode::select && operands[0]->type.lanes() == 1) return choice(expr);
    if (operands.empty()) return {};
    const Facts a = value(*operands[0]);
    if (expr.op == Opcode::logical_not && scalar) return logic(expr.op, a, a);
    if ((expr.op == Opcode::logical_and || expr.op == Opcode::logical_or) && scalar)
      return logic(expr.op, a, guarded(expr, a, expr.op == Opcode::logical_and ? 1 : 0, *operands[1]));
    if (expr.op == Opcode::atomic && judges_range(a)) check_range(expr, a);
    Facts result = operands.size() == 1 ? computed(expr, a, a, items_.row())
                                        : computed(expr, a, value(*operands[1]), items_.row());
    for (std::size_t i = 2; i < operands.size(); i++) result = unknown_from(result, value(*operands[i]));
    const bool picks_a_part = expr.op == Opcode::swizzle || expr.op == Opcode::field;
    return picks_a_part || expr.op >= Opcode::intrinsic ? Facts() : result;
  }

  Facts named(const Symbol& symbol) {
    if (!symbol.shape.empty()) return {0, false, {0}, false, &symbol};
    return symbol.has_address ? Facts() : symbols_[symbol.id];
  }

  Facts load(const Expr& place) {
    const Facts address = access(place, false);
    if (place.memory.space == Space::private_) return {};
    return {place.memory.space == Space::local ? from_anything : address.sources | from_argument | not_linear,
            address.varies};
  }

  /// An operand that is evaluated only where the first operand of `whole` is `truth`.
  Facts guarded(const Expr& whole, const Facts& test, std::int64_t truth, const Expr& operand) {
    if (!operand.may_trap) return value(operand);
    const Flow outer = flow_;
    flow_ = outer.where(*whole.operands[0], test, truth);
    if (!test.exact()) races_.enter_region(test.inland == truth);
    Facts result = flow_.reached() ? value(operand) : Facts{0};
    if (!test.exact()) races_.leave_region();
    flow_ = outer;
    return result;
  }

  Facts choice(const Expr& select) {
    const Facts test = value(*select.operands[0]);
    const Facts a = guarded(select, test, 1, *select.operands[1]);
    const Facts b = guarded(select, test, 0, *select.operands[2]);
    Facts result = test.exact() ? merged(test.numbers, a, b) : Facts{a.sources | b.sources | not_linear};
    result.sources |= test.sources;
    return result;
  }

  static Facts indexed(Facts address, const Facts& index, Type element) {
    advance(address, index, static_cast<std::int64_t>(element.bytes()));
    return address;
  }

  /// Where a place is. An address that is only taken may lie outside its array.
  Facts locate(const Expr& place, bool accessed) {
    if (place.op == Opcode::vector_at) return value(*place.operands[0]);
    if (place.op == Opcode::element) return element(place, accessed);
    if (!place.is_place || place.op == Opcode::symbol) return {value(place).sources};
    Facts whole = locate(*place.operands[0], accessed);
    if (place.op == Opcode::swizzle) return indexed(whole, {0, false, {swizzled_lane(place, 0)}}, place.type);
    const RecordField& field = field_picked(place);
    advance(whole, {0, false, {static_cast<std::int64_t>(field.offset)}}, 1);
    if (field.count == 0) return whole;
    const Facts index = value(*place.operands[1]);
    if (accessed && judges(index)) check_index(place, index, field.name, field.count);
    return indexed(whole, index, field.type);
  }

  Facts element(const Expr& place, bool accessed) {
    Facts address = value(*place.operands[0]);
    if (!is_array(*place.operands[0])) return indexed(address, value(*place.operands[1]), place.type);
    const Symbol& array = *place.operands[0]->symbol;
    const bool promoted = array.role == Role::registers;  // the expanded style could not even print a wrong index
    for (std::size_t d = 0; d < array.shape.size(); d++) {
      const Facts index = value(*place.operands[d + 1]);
      if (promoted ? index.exact() : accessed && judges(index)) check_index(place, index, array.name, array.shape[d]);
      if (!promoted) advance(address, index, stride_of(array, d) * static_cast<std::int64_t>(array.type.bytes()));
    }
    return address;
  }

  [[nodiscard]] bool judges(const Facts& index) const {
    return checks(Check::bounds) && index.exact() && (index.sources & flow_.confined) == 0;
  }
  [[nodiscard]] bool judges_range(const Facts& address) const {
    return address.object != nullptr && !address.object->shape.empty() && judges(address);
  }

  /// The first work-item whose number is negative or above `last`; or their count.
  [[nodiscard]] std::size_t first_outside(const Numbers& numbers, std::int64_t last) const {
    if (numbers.size() == 1 && numbers[0] >= 0 && numbers[0] <= last) return items_.count();
    std::size_t i = 0;
    while (i < items_.count() && (at(flow_.active, i) == 0 || (at(numbers, i) >= 0 && at(numbers, i) <= last))) i++;
    return i;
  }

  void check_index(const Expr& place, const Facts& index, std::string_view name, std::int64_t extent) const {
    const std::size_t item = first_outside(index.numbers, extent - 1);
    if (item == items_.count()) return;
    refuse_index(place.where, at(index.numbers, item), name, extent, index.varies ? items_.name(item) : "");
  }

  void check_range(const Expr& place, const Facts& address) const {
    const Symbol& array = *address.object;
    const std::int64_t size = stored_elements(array) * static_cast<std::int64_t>(array.type.bytes());
    const std::int64_t width = bytes_touched(place);
    const std::size_t item = first_outside(address.numbers, size - width);
    if (item == items_.count()) return;
    const std::int64_t first = at(address.numbers, item);
    throw DslError(place.where, cat({"bytes ", std::to_string(first), " to ", std::to_string(first + width - 1),
                                     " reach outside '", array.name, "', which has ", std::to_string(size),
                                     address.varies ? ", for " : "", address.varies ? items_.name(item) : ""}));
  }
};

}  // namespace trace
}  // namespace kgen::detail
