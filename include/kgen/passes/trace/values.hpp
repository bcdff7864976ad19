// The expression half of a trace: computes what it can, and judges each access to a variable, an array or a tile.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/passes/trace/items.hpp"
#include "kgen/passes/trace/unset.hpp"

namespace kgen::detail {

[[noreturn]] inline void refuse_index(Location where, std::int64_t index, std::string_view name, std::int64_t extent,
                                      std::string_view who = "") {
  throw CheckError(Check::bounds, where,
                   cat({"index ", std::to_string(index), " is outside '", name, "', whose extent is ",
                        std::to_string(extent), who.empty() ? "" : ", for ", who}));
}

namespace trace {

class Values {
 public:
  Values(const Module& module, std::size_t symbols, Doubts doubts)
      : symbols_(symbols), unset_(module, symbols), doubts_(doubts) {}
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

  void store(const Expr& place) {
    const Facts address = locate(place, true);
    check_range(place, address);
    if (place.memory.space == Space::private_) unset_.store(address, bytes_touched(place), flow_);
  }

  /// Text or a function that kgen cannot see into may store through the pointer.
  void hand_over(const Expr& operand, const Facts& facts) {
    if (operand.is_pointer && operand.memory.space == Space::private_) unset_.store_unseen(facts.object);
  }

  [[nodiscard]] bool checks(Check check) const { return (unchecked_ & bit_of(check)) == 0; }

  List<Facts> symbols_;  // by id
  Items items_;
  Unset unset_;
  Doubts doubts_;
  Flow flow_;
  int doubtful_in_loop_ = 0;  // unknown conditions around here, that may not hold until a later trip of a loop
  int loops_ = 0;
  bool indexed_by_item_ = false;
  unsigned unchecked_ = 0;
  std::size_t steps_ = 0;

 private:
  Facts unsettled(const Expr& expr) {
    const Exprs& operands = expr.operands;
    switch (expr.op) {
      case Opcode::literal: return {0};
      case Opcode::symbol: return named(*expr.symbol);
      case Opcode::work_item: return items_.query(expr);
      case Opcode::read: return expr.is_pointer ? value(*operands[0]) : load(expr);
      case Opcode::swizzle:
        if (operands[0]->op != Opcode::read) break;
        // Only these lanes are used.
        for (int i = 0; i < expr.type.lanes(); i++) lanes_used_ |= 1U << swizzled_lane(expr, i);
        break;
      case Opcode::intrinsic:
        for (const Expr* operand : operands) hand_over(*operand, value(*operand));
        return {};
      case Opcode::sub_group: {
        // What one work-item passes to a shuffle, the others need not have set.
        const unsigned outer = unchecked_;
        if (operands.size() > 1) unchecked_ |= bit_of(Check::uninitialised);
        for (const Expr* operand : operands) value(*operand);
        unchecked_ = outer;
        return {};
      }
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
    if (expr.op == Opcode::atomic) check_range(expr, a);
    Facts result = operands.size() == 1 ? computed(expr, a, a, items_.fixed())
                                        : computed(expr, a, value(*operands[1]), items_.fixed());
    for (std::size_t i = 2; i < operands.size(); i++) {
      const Facts next = value(*operands[i]);
      const bool adds = expr.op == Opcode::builtin && expr.builtin == Builtin::mad24;
      const Multiple total = adds ? sum(Opcode::add, result.multiple, next.shape()) : Multiple();
      (result = unknown_from(result, next)).multiple = total;
    }
    const bool picks_a_part = expr.op == Opcode::swizzle || expr.op == Opcode::field;
    return picks_a_part || expr.op >= Opcode::intrinsic ? Facts() : result;
  }

  Facts named(const Symbol& symbol) {
    if (!symbol.shape.empty()) return {0, false, {0}, false, &symbol};
    return symbol.has_address ? Facts() : symbols_[symbol.id];
  }

  Facts load(const Expr& read) {
    const Expr& place = *read.operands[0];
    const unsigned lanes = lanes_used_;
    lanes_used_ = 0;
    if (place.op == Opcode::symbol && !unset_.watches(place.symbol)) return named(*place.symbol);
    const Facts address = locate(place, true);
    check_range(place, address);
    if (place.memory.space == Space::private_) {
      check_set(place, address, lanes, read.where);
      return place.op == Opcode::symbol ? named(*place.symbol) : Facts();
    }
    return {place.memory.space == Space::local ? from_anything : address.sources | from_argument | not_linear,
            address.varies};
  }

  /// An operand that is evaluated only where the first operand of `whole` is `truth`.
  Facts guarded(const Expr& whole, const Facts& test, std::int64_t truth, const Expr& operand) {
    if (operand.known) return value(operand);
    const Flow outer = flow_;
    flow_ = outer.where(*whole.operands[0], test, truth);
    const int doubt = loops_ > 0 && !test.exact() ? 1 : 0;
    doubtful_in_loop_ += doubt;
    Facts result = flow_.reached() ? value(operand) : Facts{0};
    doubtful_in_loop_ -= doubt;
    flow_ = outer;
    return result;
  }

  Facts choice(const Expr& select) {
    const Facts test = value(*select.operands[0]);
    const Facts a = guarded(select, test, 1, *select.operands[1]);
    const Facts b = guarded(select, test, 0, *select.operands[2]);
    Facts result = test.exact() ? merged(test.numbers, a, b) : Facts{a.sources | b.sources | not_linear};
    result.sources |= test.sources;
    if (items_.fixed() && !test.exact() && !test.varies && select.type.is_integer()) {
      result.multiple = either(a.shape(), b.shape());
      result.multiple.presumed = result.multiple.presumed || test.shape().presumed;
    }
    return result;
  }

  static Facts indexed(Facts address, const Facts& index, Type element) {
    advance(address, index, bytes_of(element));
    return address;
  }

  /// Where a place is. An address that is only taken may lie outside its array.
  Facts locate(const Expr& place, bool accessed) {
    if (place.op == Opcode::vector_at) return value(*place.operands[0]);
    if (place.op == Opcode::element) return element(place, accessed);
    if (!place.is_place) return {value(place).sources};
    if (place.op == Opcode::symbol) return {0, false, {0}, false, place.symbol};
    Facts whole = locate(*place.operands[0], accessed);
    if (place.op == Opcode::swizzle) return indexed(whole, {0, false, {swizzled_lane(place, 0)}}, place.type);
    const RecordField& field = field_picked(place);
    advance(whole, {0, false, {static_cast<std::int64_t>(field.offset)}}, 1);
    if (field.count == 0) return whole;
    const Facts index = value(*place.operands[1]);
    if (accessed && judges(place, index, field.name)) check_index(place, index, field.name, field.count);
    return indexed(whole, index, field.type);
  }

  Facts element(const Expr& place, bool accessed) {
    Facts address = value(*place.operands[0]);
    if (!is_array(*place.operands[0])) return indexed(address, value(*place.operands[1]), place.type);
    const Symbol& array = *place.operands[0]->symbol;
    const bool promoted = array.role == Role::registers;  // the expanded style could not even print a wrong index
    for (std::size_t d = 0; d < array.shape.size(); d++) {
      const Facts index = value(*place.operands[d + 1]);
      if (promoted ? index.exact() : accessed && judges(place, index, array.name))
        check_index(place, index, array.name, array.shape[d]);
      advance(address, index, stride_of(array, d) * bytes_of(array.type));
    }
    return address;
  }

  bool judges(const Expr& place, const Facts& index, std::string_view name) {
    const bool known = index.exact() && (index.sources & flow_.confined) == 0;
    const bool by_item = (index.sources & from_item) != 0;
    indexed_by_item_ = indexed_by_item_ || (by_item && !items_.fixed());
    const char* doubt = !checks(Check::bounds)       ? "' is unchecked"
                        : !index.exact()             ? "' depends on the launch or on data"
                        : !known                     ? "' is under a condition that depends on the launch or on data"
                        : by_item && !items_.fixed() ? "' depends on the size of the work-group"
                                                     : nullptr;
    if (doubt != nullptr) doubts_.note(Check::bounds, place.where, {"this index of '", name, doubt});
    return checks(Check::bounds) && known;
  }

  /// `lanes` has a bit for each lane that is used, or is 0 for all.
  void check_set(const Expr& place, const Facts& address, unsigned lanes, Location where) const {
    if (!unset_.watches(address.object) || !checks(Check::uninitialised)) return;
    const Symbol& object = *address.object;
    const std::int64_t bytes = bytes_of(place.type.element());
    const bool sure = doubtful_in_loop_ == 0 && (flow_.confined & (address.sources | from_item)) == 0;
    for (int lane = 0; lane < place.type.lanes(); lane++) {
      if (lanes != 0 && (lanes >> lane & 1U) == 0) continue;
      const Unset::State state =
          unset_.state(indexed(address, {0, false, {lane}}, place.type.element()), bytes,
                       items_.fixed() ? flow_.active : Numbers(), kind_of(place.type) == Kind::record);
      if (state == Unset::State::set) continue;
      if (state == Unset::State::unset && (sure || !unset_.is_ever_set(object))) {
        const bool in_part = place.op != Opcode::symbol || place.type.lanes() > 1;
        throw CheckError(Check::uninitialised, where,
                         cat({in_part ? "this part of '" : "'", object.name,
                              "' is read before it is set: give it a value where it is declared, at ",
                              line_text(object.where, where), ", or use unchecked(Check::uninitialised, ...)"}));
      }
      doubts_.note(Check::uninitialised, where,
                   {"'", object.name, "' may not have been set, depending on the launch or on data"});
    }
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

  void check_range(const Expr& place, const Facts& address) {
    if (address.object == nullptr || address.object->role == Role::argument) {
      const Symbol* object = address.object != nullptr ? address.object : place.object;
      if (object != nullptr && object->is_pointer)
        doubts_.note(Check::bounds, place.where, {"the size of '", object->name, "' is not known until the launch"});
      return;
    }
    const Symbol& array = *address.object;
    const bool judged = place.op == Opcode::element && is_array(*place.operands[0]);
    if (array.shape.empty() || judged || !judges(place, address, array.name)) return;
    const std::int64_t size = bytes_of(array);
    const std::int64_t width = bytes_touched(place);
    const std::size_t item = first_outside(address.numbers, size - width);
    if (item == items_.count()) return;
    const std::int64_t first = at(address.numbers, item);
    throw CheckError(Check::bounds, place.where,
                     cat({"bytes ", std::to_string(first), " to ", std::to_string(first + width - 1),
                          " reach outside '", array.name, "', which has ", std::to_string(size),
                          address.varies ? ", for " : "", address.varies ? items_.name(item) : ""}));
  }

  unsigned lanes_used_ = 0;  // by a swizzle, of the read that is its operand
};

}  // namespace trace
}  // namespace kgen::detail
