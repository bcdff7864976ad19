// The implicit conversions: those that lose nothing.
#pragma once

#include <cfloat>
#include <cstdint>
#include <string>

#include "kgen/dsl/value.hpp"
#include "kgen/ir/half.hpp"
#include "kgen/ir/simplify.hpp"

namespace kgen::detail {

inline const Expr* owned_by(Storage& storage, const Expr* expr, Location where) {
  if (expr->owner != &storage) refuse(where, {"this value belongs to another Program"});
  return expr;
}

inline Type owned_by(const Storage& storage, Type type, Location where) {
  const Record* record = data_of(type).record;
  bool owned = record == nullptr;
  for (const Record* own : storage.module.records) owned = owned || own == record;
  if (!owned) refuse(where, {"the struct '", record->name, "' belongs to another Program"});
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

inline const Expr* real_literal(Storage& storage, Type type, long double real, Location where) {
  const long double magnitude = real < 0 ? -real : real;
  const double rounds_to_infinity = type == f32 ? 0x1.ffffffp127 : 0x1.ffep15;
  if (magnitude <= LDBL_MAX && (type != f64 ? magnitude >= rounds_to_infinity : magnitude > DBL_MAX))
    refuse(where, {"this literal is too large for a ", type.name()});
  Expr& literal = storage.start(Opcode::literal, type, where);
  literal.real = type == f32 ? static_cast<double>(static_cast<float>(real)) : static_cast<double>(real);
  if (type == f16_native) literal.real = Half(literal.real);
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
  if (type.is_integer()) return storage.literal(type, host.number, host.where, host.in_hex);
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

/// The element type that the author gave, where C computes in another: see promotion.hpp.
inline Type written_type(const Expr& expr) {
  return expr.written != Kind::none ? type_from(expr.written) : expr.type.element();
}

inline const Expr* labelled(const Expr* expr, Kind written, std::uint8_t sound_bits) {
  if (expr->written == written && expr->sound_bits == sound_bits) return expr;
  Expr& copy = copy_of(*expr);
  copy.written = written;
  copy.sound_bits = sound_bits;
  return &copy;
}

inline const Expr* labelled_as(const Expr* expr, const Expr& model) {
  return labelled(expr, model.written, model.sound_bits);
}

/// Refuses a value that has fewer sound bits than are used. By default all are, as when it is divided or widened.
inline const Expr* sound(const Expr* expr, Location where, int used_bits = 65) {
  if (expr->sound_bits == 0 || used_bits <= expr->sound_bits) return expr;
  const std::string bits = std::to_string(expr->sound_bits);
  if (expr->sound_bits < 32) {
    refuse(where,
           {"this may have wrapped in ", bits, " bits, as a narrow vector does and a scalar does not: convert() ",
            "the operands to a wider type first, or the result to ", bits, " bits to keep the wrap"});
  }
  refuse(where, {"this may be negative, but C makes it unsigned beside an unsigned number: give that number a signed ",
                 "type, or convert() this to the ", bits, "-bit type that you mean"});
}

/// The bits of an integer that a conversion to `type` keeps.
inline int bits_kept_by(Type type) { return type.is_integer() ? lane_bits(type) : 65; }

inline bool converts_silently(const Expr& expr, Type element) {
  if (widens(expr.type.element(), element) || widens(written_type(expr), element)) return true;
  if (expr.known) return fits(expr.number, expr.type, element);
  if (expr.written == Kind::none || !element.is_number()) return false;
  if (element.is_integer()) return holds(element, expr.range);
  const std::int64_t largest = std::int64_t{1} << facts_of(kind_of(element)).exact_bits;
  return expr.range.least >= -largest && expr.range.most <= largest;
}

inline void require_conversion(const Expr& expr, Type type, Location where) {
  if (expr.type.lanes() != 1 && expr.type.lanes() != type.lanes())
    refuse(where, {expr.type.name(), " does not match ", type.name(), ": their lanes differ"});
  if (converts_silently(expr, type.element())) return;
  const bool numbers = expr.type.is_number() && type.is_number();
  refuse(where, {expr.type.name(), " does not convert to ", type.name(),
                 numbers ? " without losing information: use convert()" : ""});
}

inline const Expr* converted(Storage& storage, const Expr* expr, Type type, Location where) {
  if (expr->type == type) return expr;
  if (expr->op == Opcode::literal && expr->known && type.is_integer()) {
    return storage.literal(type, wrapped(static_cast<std::uint64_t>(expr->number), type), where, expr->in_hex);
  }
  return storage.node(Opcode::convert, type, where, {expr});
}

/// Gives an operand the element type of `type`. A scalar stays a scalar.
inline const Expr* with_element(Storage& storage, const Operand& operand, Type type) {
  if (data_of(operand).expr == nullptr) return adopt_literal(storage, data_of(operand), type.element());
  const Expr* expr = value_of(storage, operand);
  const Location where = operand.where();
  require_conversion(*expr, type, where);
  sound(expr, where, bits_kept_by(type));
  return labelled(converted(storage, expr, expr->type.lanes() == 1 ? type.element() : type, where), Kind::none, 0);
}

/// Repeats a scalar across the lanes of `type`.
inline const Expr* spread(const Expr* expr, Type type, Location where) {
  return expr->type == type ? expr : labelled_as(expr->owner->node(Opcode::broadcast, type, where, {expr}), *expr);
}

/// Gives an operand exactly this type.
inline const Expr* coerce(Storage& storage, const Operand& operand, Type type) {
  return spread(with_element(storage, operand, type), type, operand.where());
}

/// Whether all device operands become `element`: by type alone or, if `by_value`, by their known values too.
inline bool all_convert(Operands operands, Type element, bool by_value) {
  for (const Operand& operand : operands) {
    const Expr* expr = data_of(operand).expr;
    if (expr == nullptr) continue;
    if (!(by_value ? converts_silently(*expr, element) : widens(written_type(*expr), element))) return false;
  }
  return true;
}

inline int widest_lanes(Operands operands) {
  for (const Operand& operand : operands) {
    if (operand.type().lanes() > 1) return operand.type().lanes();
  }
  return 1;
}

/// The written type of the operand that the others convert to.
inline Type common_element(Operands operands) {
  const Operand* device = nullptr;
  for (const bool by_value : {false, true}) {
    for (const Operand& candidate : operands) {
      const Expr* expr = data_of(candidate).expr;
      if (expr == nullptr) continue;
      if (all_convert(operands, written_type(*expr), by_value)) return written_type(*expr);
      device = &candidate;
    }
  }
  if (device != nullptr) {
    if (widest_lanes(operands) == 1 && all_convert(operands, i32, false)) return i32;  // as for a char and a uchar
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

/// The written type of an operation on these operands. An integer that is too large for the rest widens it.
inline Type common_type(Operands operands) {
  Type element = common_element(operands);
  const int lanes = widest_lanes(operands);
  for (const Operand& operand : operands) {
    const OperandData& data = data_of(operand);
    if (element.is_mask() && operand.type().lanes() > 1) return operand.type();
    if (data.expr != nullptr || !data.natural.is_integer() || !element.is_integer()) continue;
    const Type own = is_narrow(data.natural) ? i32 : data.natural;
    if (!fits(data.number, own, element) && widens(element, own) && (lanes == 1 || !is_narrow(element))) element = own;
  }
  return lanes == 1 ? element : element.vector(lanes, operands[0].where());
}

/// Refuses constant arithmetic that has no value, and simplifies the rest.
inline const Expr* checked(Storage& storage, const Expr* expr) {
  if (is_division(expr->op) && expr->operands[1]->known && expr->operands[1]->number == 0)
    refuse(expr->where, {"division by zero"});
  if (!expr->known && is_foldable(*expr) && expr->operands.front()->known && expr->operands.back()->known)
    refuse(expr->where, {"this constant arithmetic overflows ", expr->type.name()});
  return simplified(storage, expr);
}

/// For a test of equality, which sees no difference between a negative number and what it becomes as unsigned.
inline const Expr* sound_pattern(const Expr* expr, Location where) {
  return sound(expr, where, is_narrow(expr->type) ? 32 : lane_bits(expr->type));
}

/// A mask. An integer counts as true where it is not zero.
inline const Expr* mask_of(Storage& storage, const Operand& operand) {
  const Expr* expr = value_of(storage, operand);
  if (expr->type.is_mask()) return expr;
  if (!expr->type.is_integer()) refuse(operand.where(), {expr->type.name(), " is not a condition: compare it"});
  const Expr* zero = storage.literal(expr->type.element(), 0, operand.where());
  return storage.node(Opcode::not_equal, mask_for(expr->type), operand.where(),
                      {sound_pattern(expr, operand.where()), zero});
}

inline const Expr* condition_of(Storage& storage, const Operand& operand) {
  const Expr* mask = mask_of(storage, operand);
  if (mask->type.lanes() > 1) refuse(operand.where(), {"a condition has one lane: use any(), all() or select()"});
  return mask;
}

/// An index, a count or a size: a scalar integer. A C++ number becomes an `int` if it fits, whatever its own type.
inline const Expr* integer_of(Storage& storage, const Operand& operand, std::string_view what) {
  const OperandData& data = data_of(operand);
  if (!operand.type().is_integer() || operand.type().lanes() != 1) {
    refuse(data.where, {what, " must be a scalar integer, not ", operand.type().name()});
  }
  if (data.expr == nullptr && fits(data.number, data.natural, i32)) return adopt_literal(storage, data, i32);
  const Expr* expr = sound_pattern(value_of(storage, operand), data.where);
  if (expr->sound_bits == 0) return expr;
  return labelled(converted(storage, expr, signed_twin(expr->type), data.where), expr->written, 0);
}

/// Likewise, for one that further arithmetic is done on: a C++ number of 64 bits stays that wide.
inline const Expr* wide_integer_of(Storage& storage, const Operand& operand, std::string_view what) {
  const Expr* expr = integer_of(storage, operand, what);
  if (expr->type != i32 || lane_bits(operand.type()) < 64) return expr;
  return labelled(converted(storage, expr, i64, operand.where()), Kind::i32, 0);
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
