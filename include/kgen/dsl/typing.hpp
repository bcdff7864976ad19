// The implicit conversions: those that lose nothing.
#pragma once

#include <cfloat>
#include <cstdint>
#include <string>

#include "kgen/dsl/value.hpp"

namespace kgen::detail {

inline const Expr* owned_by(Storage& storage, const Expr* expr, Location where) {
  if (expr->owner != &storage) refuse(where, {"this value belongs to another Program"});
  return expr;
}

inline Type owned_by(const Storage& storage, Type type, Location where) {
  const Record* record = data_of(type).record;
  if (record != nullptr && record->owner != &storage)
    refuse(where, {"the struct '", record->name, "' belongs to another Program"});
  return type;
}

inline Storage& storage_of(Operands operands) {
  for (const Operand& operand : operands) {
    if (const Expr* expr = data_of(operand).expr) return *expr->owner;
  }
  refuse(operands[0].where(), {"every operand here is a C++ number: compute it in C++, or make one a k.literal()"});
}

/// Whether every value of the scalar type `from` is a value of `to`.
inline bool widens(Type from, Type to) {
  if (from == to) return true;
  if (!from.is_number() || !to.is_number() || (from.is_complex() && !to.is_complex())) return false;
  if (to.is_integer() && (!from.is_integer() || (to.is_unsigned() && !from.is_unsigned()))) return false;
  return facts_of(kind_of(from)).exact_bits <= facts_of(kind_of(to)).exact_bits;
}

/// Whether this one integer, of type `from`, is a value of the scalar type `to`.
inline bool fits(std::int64_t number, Type from, Type to) {
  if (!from.is_integer() || !to.is_number()) return false;
  const bool negative = number < 0 && !from.is_unsigned();
  const auto bits = static_cast<std::uint64_t>(number);
  if (to.is_integer()) return wrapped(bits, to) == number && negative == (number < 0 && !to.is_unsigned());
  std::uint64_t digits = negative ? 0 - bits : bits;
  while (digits != 0 && digits % 2 == 0) digits /= 2;
  return digits >> facts_of(kind_of(to)).exact_bits == 0;
}

inline std::string integer_text(std::int64_t number, Type type) {
  return type.is_unsigned() ? std::to_string(static_cast<std::uint64_t>(number)) : std::to_string(number);
}

inline const Expr* real_literal(Storage& storage, Type type, double real, Location where) {
  const double magnitude = real < 0 ? -real : real;
  constexpr double rounds_to_infinity = 0x1.ffffffp127;
  if (type == f32 && magnitude >= rounds_to_infinity && magnitude <= DBL_MAX) {
    refuse(where, {"this literal is too large for a float"});
  }
  Expr& literal = storage.start(Opcode::literal, type, where);
  literal.real = type == f32 ? static_cast<double>(static_cast<float>(real)) : real;
  return storage.finish(literal);
}

/// A C++ number as a literal of the scalar type `type`.
inline const Expr* adopt_literal(Storage& storage, const OperandData& host, Type type) {
  if (host.natural.is_mask() && (type.is_mask() || type.is_integer()))
    return storage.literal(type, host.number, host.where);
  if (host.natural.is_floating() && !type.real().is_floating()) {
    refuse(host.where, {"a floating literal cannot become ", type.name(), ": convert() the other side"});
  }
  if (!host.natural.is_floating() && !fits(host.number, host.natural, type)) {
    refuse(host.where, {integer_text(host.number, host.natural), " does not fit in ", type.name()});
  }
  if (type.is_integer()) return storage.literal(type, host.number, host.where);
  const Expr* real = real_literal(storage, type.real(), host.real, host.where);
  return type.is_complex() ? storage.node(Opcode::convert, type, host.where, {real}) : real;
}

/// An operand that must be a value, in its own type.
inline const Expr* value_of(Storage& storage, const Operand& operand) {
  const OperandData& data = data_of(operand);
  if (data.expr == nullptr) return adopt_literal(storage, data, data.natural);
  if (data.expr->is_pointer) refuse(data.where, {"a pointer is not a value: index it, as in p[0]"});
  return owned_by(storage, data.expr, data.where);
}

inline const Expr* value_of(const Operand& operand) { return value_of(storage_of({operand}), operand); }

inline bool converts_silently(const Expr& expr, Type element) {
  return widens(expr.type.element(), element) || (expr.known && fits(expr.number, expr.type, element));
}

inline const Expr* converted(Storage& storage, const Expr* expr, Type type, Location where) {
  if (expr->type == type) return expr;
  if (expr->op == Opcode::literal && expr->known && type.is_integer()) {
    return storage.literal(type, wrapped(static_cast<std::uint64_t>(expr->number), type), where);
  }
  return storage.node(Opcode::convert, type, where, {expr});
}

/// Gives an operand the element type of `type`. A scalar stays a scalar.
inline const Expr* with_element(Storage& storage, const Operand& operand, Type type) {
  if (data_of(operand).expr == nullptr) return adopt_literal(storage, data_of(operand), type.element());
  const Expr* expr = value_of(storage, operand);
  const int lanes = expr->type.lanes();
  if (lanes != 1 && lanes != type.lanes()) {
    refuse(operand.where(), {expr->type.name(), " does not match ", type.name(), ": their lanes differ"});
  }
  if (!converts_silently(*expr, type.element())) {
    const bool numbers = expr->type.is_number() && type.is_number();
    refuse(operand.where(), {expr->type.name(), " does not convert to ", type.name(),
                             numbers ? " without losing information: use convert()" : ""});
  }
  return converted(storage, expr, lanes == 1 ? type.element() : type, operand.where());
}

/// Gives an operand exactly this type, repeating a scalar across the lanes.
inline const Expr* coerce(Storage& storage, const Operand& operand, Type type) {
  const Expr* expr = with_element(storage, operand, type);
  return expr->type == type ? expr : storage.node(Opcode::broadcast, type, operand.where(), {expr});
}

/// Whether all device operands become `element`: by type alone or, if `by_value`, by their known values too.
inline bool all_convert(Operands operands, Type element, bool by_value) {
  for (const Operand& operand : operands) {
    const Expr* expr = data_of(operand).expr;
    if (expr == nullptr) continue;
    if (!(by_value ? converts_silently(*expr, element) : widens(expr->type.element(), element))) return false;
  }
  return true;
}

inline Type common_element(Operands operands) {
  const Operand* device = nullptr;
  for (const bool by_value : {false, true}) {
    for (const Operand& candidate : operands) {
      if (data_of(candidate).expr == nullptr) continue;
      if (all_convert(operands, candidate.type().element(), by_value)) return candidate.type().element();
      device = &candidate;
    }
  }
  if (device != nullptr) {
    const Operand& other = operands[operands[0].type().element() == device->type().element() ? 1 : 0];
    refuse(device->where(), {other.type().name(), " and ", device->type().name(),
                             " do not mix, since neither holds every value of the other: use convert()"});
  }
  Type widest = operands[0].type();
  for (const Operand& literal : operands) {
    if (widens(widest, literal.type()) || (literal.type().is_floating() && !widest.is_floating()))
      widest = literal.type();
  }
  return widest;
}

/// The type in which an operation on these operands takes place.
inline Type common_type(Operands operands) {
  const Type element = common_element(operands);
  for (const Operand& operand : operands) {
    if (operand.type().lanes() > 1) return element.is_mask() ? operand.type() : element.vector(operand.type().lanes());
  }
  return element;
}

/// A mask. An integer counts as true where it is not zero.
inline const Expr* mask_of(Storage& storage, const Operand& operand) {
  const Expr* expr = value_of(storage, operand);
  if (expr->type.is_mask()) return expr;
  if (!expr->type.is_integer()) refuse(operand.where(), {expr->type.name(), " is not a condition: compare it"});
  const Expr* zero = storage.literal(expr->type.element(), 0, operand.where());
  return storage.node(Opcode::not_equal, mask_for(expr->type), operand.where(), {expr, zero});
}

inline const Expr* condition_of(Storage& storage, const Operand& operand) {
  const Expr* mask = mask_of(storage, operand);
  if (mask->type.lanes() > 1) refuse(operand.where(), {"a condition has one lane: use any(), all() or select()"});
  return mask;
}

/// A scalar integer. A C++ number becomes an `int` if it fits, whatever its own type.
inline const Expr* integer_of(Storage& storage, const Operand& operand, std::string_view what) {
  const OperandData& data = data_of(operand);
  if (!operand.type().is_integer() || operand.type().lanes() != 1) {
    refuse(data.where, {what, " must be a scalar integer, not ", operand.type().name()});
  }
  if (data.expr == nullptr && fits(data.number, data.natural, i32)) return adopt_literal(storage, data, i32);
  return value_of(storage, operand);
}

inline const Expr* constant_of(Storage& storage, const Operand& operand, std::string_view what, std::int64_t least) {
  const Expr* expr = integer_of(storage, operand, what);
  if (!expr->known) refuse(operand.where(), {what, " must be a constant"});
  if (expr->number < least) {
    refuse(operand.where(),
           {what, " must be at least ", std::to_string(least), ", not ", std::to_string(expr->number)});
  }
  return expr;
}

}  // namespace kgen::detail
