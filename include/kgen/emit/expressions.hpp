// Prints expressions, and the loads and stores of places.
#pragma once

#include <string>

#include "kgen/emit/names.hpp"
#include "kgen/emit/operations.hpp"
#include "kgen/emit/transfers.hpp"

namespace kgen::detail {

class ExpressionPrinter {
 public:
  ExpressionPrinter(Dialect& dialect, Names& names) : dialect_(dialect), names_(names), operations_(dialect) {}

  Code print(const Expr& expr) {
    dialect_.notice(expr.type);
    Code code = unlabelled(expr);
    code.type = expr.type;
    code.source = &expr;
    return code;
  }

  /// So that a dialect can take it as a PrintPart.
  Code operator()(const Expr& expr) { return print(expr); }

  Codes print_all(const Exprs& exprs) {
    Codes codes;
    codes.reserve(exprs.size());
    for (const Expr* expr : exprs) codes.push_back(print(*expr));
    return codes;
  }

  /// An assignment, without its semicolon. `compound` says that the value's first operand is the place.
  std::string store(const Expr& place, const Expr& value, bool compound) {
    const bool direct = place.is_pointer || (place.op != Opcode::vector_at && !place.type.is_storage_only());
    if (compound && direct && (place.is_pointer ? value.op == Opcode::offset : operations_.has_compound_form(value))) {
      return cat({print(place).text, " ", spelling(value.op == Opcode::offset ? Opcode::add : value.op), "= ",
                  print(*value.operands[1]).text});
    }
    if (direct && operations_.is_product_and_sum(value) && print(*value.operands[2]).text == print(place).text) {
      const Codes factors{print(*value.operands[0]), print(*value.operands[1])};
      return cat({print(place).text, " += ", infix(Opcode::multiply, value.type, factors[0], factors[1]).text});
    }
    Code stored = print(value);
    if (direct) return assignment(print(place), stored).text;
    if (place.type.is_storage_only()) {
      if (Code own = dialect_.own_store(place, stored, *this); !own.empty()) return own.text;
      stored = recode(dialect_, place.type, stored);
    }
    if (place.op == Opcode::vector_at) return store_vector(dialect_, stored, print(*place.operands[0])).text;
    return assignment(print(place), stored).text;
  }

 private:
  Code unlabelled(const Expr& expr) {
    switch (expr.op) {
      case Opcode::literal: return literal(dialect_, expr);
      case Opcode::symbol: return symbol(*expr.symbol);
      case Opcode::read: return expr.is_pointer ? print(*expr.operands[0]) : load(*expr.operands[0]);
      case Opcode::element: return element(expr);
      case Opcode::address: return address(*expr.operands[0]);
      case Opcode::pointer_cast: return pointer_cast(*expr.operands[0], expr.type, expr.memory);
      case Opcode::work_item: return work_item(expr);
      default: return with_operands(expr, operands_of(expr));
    }
  }

  /// C widens a narrow operand to int unasked, and an int beside a long, so those casts are left out.
  Codes operands_of(const Expr& expr) {
    if (expr.op >= Opcode::multiply && expr.op <= Opcode::bit_not && expr.operands[0]->type == i32) {
      Exprs operands = expr.operands;
      for (const Expr*& operand : operands) {
        if (operand->op == Opcode::convert && operand->type == i32 && is_narrow(operand->operands[0]->type))
          operand = operand->operands[0];
      }
      return print_all(operands);
    }
    if (expr.type != i64 || expr.op < Opcode::multiply || expr.op > Opcode::subtract) return print_all(expr.operands);
    for (const std::size_t side : {std::size_t{1}, std::size_t{0}}) {
      const Expr& widened = *expr.operands[side];
      if (widened.op != Opcode::convert || widened.option != 0 || widened.operands[0]->type != i32) continue;
      Exprs operands = expr.operands;
      operands[side] = widened.operands[0];
      return print_all(operands);
    }
    return print_all(expr.operands);
  }

  Code with_operands(const Expr& expr, const Codes& operands) {
    switch (expr.op) {
      case Opcode::offset: return infix(Opcode::add, expr.type, operands[0], operands[1]);
      case Opcode::field: return field(expr, operands);
      case Opcode::swizzle: return swizzle(expr, operands[0]);
      case Opcode::make_vector: return dialect_.construct(expr.type, operands);
      case Opcode::bit_cast: return bit_cast(expr, operands[0]);
      case Opcode::builtin: return dialect_.builtin(expr, expr.type, operands);
      case Opcode::atomic: return dialect_.atomic(expr, operands);
      case Opcode::sub_group:
        if (is_query(expr.sub_group) && sub_groups_of(dialect_.target()) == SubGroups::warps) return operands[0];
        return dialect_.sub_group(expr, operands);
      case Opcode::intrinsic: return call(expr.text, expr.type, operands);
      case Opcode::pointer_bits: return dialect_.cast(u64, operands[0]);
      case Opcode::call: return call(names_.use(expr.callee->id), expr.type, operands);
      case Opcode::print:
        return {cat({"printf(", string_literal(expr.text), operands.empty() ? "" : ", ", listed(operands), ")"}),
                Type()};
      default: break;
    }
    if (expr.is_pointer) return choice(operands[0], operands[1], operands[2]);
    const bool special = expr.op == Opcode::saturate || (expr.op == Opcode::convert && expr.option != 0);
    return special ? dialect_.special_conversion(expr, expr.type, operands[0])
                   : operations_.apply(expr.op, expr.type, operands);
  }

  Code bit_cast(const Expr& expr, const Code& value) {
    if (expr.option == 0) return dialect_.bit_cast(expr.type, value);
    const Type stored = type_from(static_cast<Kind>(expr.option), expr.type.lanes());
    return expr.type.is_integer() ? recode(dialect_, stored, value) : recode(dialect_, expr.type, value.as(stored));
  }

  Code work_item(const Expr& expr) {
    const char* pattern = dialect_.syntax().queries[static_cast<int>(expr.query)];
    const std::string_view axis = std::string_view("xyz").substr(expr.option, 1);
    return dialect_.cast(expr.type, {filled(pattern, {std::to_string(expr.option), axis}), u64});
  }

  Code symbol(const Symbol& named) {
    const Code name{names_.use(named.id), named.type};
    return named.is_scalar ? prefixed("&", named.type, name) : name;
  }

  Code element(const Expr& expr) {
    if (is_array(*expr.operands[0]) && expr.operands[0]->symbol->is_scalar)
      return {names_.use(expr.operands[0]->symbol->id), expr.type};
    const Code base = print(*expr.operands[0]);
    if (base.binding != Binding::postfix && is_literal(*expr.operands[1], 0)) return prefixed("*", expr.type, base);
    std::string text = base.within(Binding::postfix);
    for (std::size_t i = 1; i < expr.operands.size(); i++) text += cat({"[", index(print(*expr.operands[i])), "]"});
    return {text, expr.type};
  }

  /// clang warns of a subscript of type `char`.
  std::string index(const Code& code) { return code.type == i8 ? dialect_.cast(i32, code).text : code.text; }

  Code field(const Expr& expr, const Codes& operands) {
    Code code = member(operands[0], data_of(operands[0].type).record->fields[expr.option].name, expr.type);
    if (operands.size() > 1) code.text += cat({"[", index(operands[1]), "]"});
    return code;
  }

  Code swizzle(const Expr& expr, const Code& vector) {
    if (expr.type.lanes() == 1) return dialect_.lane(vector, swizzled_lane(expr, 0));
    const int width = vector.type.lanes();
    std::string lanes = lane_names(width, {});
    for (int i = 0; i < expr.type.lanes(); i++) lanes += lane_names(width, {swizzled_lane(expr, i)}).back();
    if (!dialect_.is_struct_vector(vector.type)) return member(vector, lanes, expr.type);
    return dialect_.support_call(lanes + "_of", Layer::function, expr.type, {vector}, [&](const Codes& parameters) {
      Codes picked;
      for (int i = 0; i < expr.type.lanes(); i++)
        picked.push_back(dialect_.lane(parameters[0], swizzled_lane(expr, i)));
      return cat({"return ", dialect_.construct(expr.type, picked).text, ";"});
    });
  }

  Code pointer_cast(const Expr& pointer, Type type, Memory memory) {
    const bool decays =
        is_array(pointer) && pointer.symbol->shape.size() == 1 && pointer.type == type && !memory.is_volatile;
    return decays && !dialect_.is_declared_as_bits(type) ? print(pointer)
                                                         : dialect_.cast_to_pointer(type, memory, print(pointer));
  }

  Code address(const Expr& place) {
    const Code pointer = prefixed("&", place.type, print(place));
    return dialect_.is_declared_as_bits(place.type) ? dialect_.cast_to_pointer(f16, place.memory, pointer) : pointer;
  }

  Code load(const Expr& place) {
    if (!place.type.is_storage_only()) return loaded_bits(place);
    if (Code own = dialect_.own_load(place, *this); !own.empty()) return own;
    return recode(dialect_, place.type.arithmetic(), loaded_bits(place));
  }

  Code loaded_bits(const Expr& place) {
    return place.op == Opcode::vector_at ? load_vector(dialect_, place.type, print(*place.operands[0])) : print(place);
  }

  Dialect& dialect_;
  Names& names_;
  Operations operations_;
};

}  // namespace kgen::detail
