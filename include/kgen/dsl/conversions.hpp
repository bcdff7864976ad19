// Explicit conversions, and building vectors and complex numbers from their parts.
#pragma once

#include <vector>

#include "kgen/dsl/operators.hpp"

namespace kgen {
namespace detail {

inline Value conversion(Opcode op, const Operand& value, Type to, Rounding rounding) {
  Storage& storage = storage_of({value});
  const Expr* expr = value_of(storage, value);
  const Type from = expr->type;
  if (to.is_storage_only())
    refuse(value.where(), {to.name(), " is a storage format: store a float, and it is rounded"});
  const bool plain = op == Opcode::convert && rounding == Rounding::standard;
  const bool acceptable = plain ? (from.is_number() || from.is_mask()) && (to.is_complex() || !from.is_complex())
                                : from.is_number() && !from.is_complex() && !to.is_complex();
  if (!acceptable || !to.is_number() || (op == Opcode::saturate && !to.is_integer())) {
    refuse(value.where(), {"there is no such conversion from ", from.name(), " to ", to.name()});
  }
  const Type same_lanes = to.vector(from.lanes());
  if (plain || (op == Opcode::convert && from.is_integer() && to.is_integer())) {
    sound(expr, value.where(), bits_kept_by(to));
    expr = labelled(converted(storage, expr, same_lanes, value.where()), Kind::none, 0);
  } else {
    sound(expr, value.where());
    Expr& special = storage.start(op, same_lanes, value.where(), {expr});
    special.option = static_cast<std::uint64_t>(rounding);
    expr = storage.finish(special);
  }
  return Value(to.lanes() == 1 ? expr : coerce(storage, {Value(expr), value.where()}, to));
}

inline const Expr* picked_lanes(const Expr* vector, std::initializer_list<int> lanes, Location where) {
  std::uint64_t packed = 0;
  int count = 0;
  for (const int lane : lanes) {
    if (lane < 0 || lane >= vector->type.lanes())
      refuse(where, {vector->type.name(), " has no lane ", std::to_string(lane)});
    packed |= static_cast<std::uint64_t>(lane) << (4 * (count++ % 16));
  }
  const Type type = vector->type.vector(count, where);
  if (vector->type.lanes() == 1)
    return count == 1 ? vector : vector->owner->node(Opcode::broadcast, type, where, {vector});
  if (count == 1 && vector->op == Opcode::broadcast) return vector->operands[0];
  if (count == 1 && vector->op == Opcode::make_vector) return vector->operands[packed];
  Expr& picked = vector->owner->start(Opcode::swizzle, type, where, {vector});
  picked.option = packed;
  picked.is_place = vector->is_place;
  picked.object = vector->object;
  picked.memory = vector->memory;
  return vector->owner->finish(picked);
}

inline const Expr* swizzle(const Expr* vector, std::initializer_list<int> lanes, Location where) {
  return labelled_as(picked_lanes(vector, lanes, where), *vector);
}

inline Value complex_part(Opcode op, const Operand& z) {
  const Expr* expr = value_of(z);
  require_operands(expr->type.is_number(), "conj, real_part or imag_part", expr->type, z.where());
  if (!expr->type.is_complex()) return Value(op == Opcode::imag_part ? coerce(*expr->owner, 0, expr->type) : expr);
  return Value(expr->owner->node(op, op == Opcode::conjugate ? expr->type : expr->type.real(), z.where(), {expr}));
}

}  // namespace detail

inline Value Value::lane(int index, Location where) const { return lanes({index}, where); }
inline Value Value::lanes(std::initializer_list<int> indices, Location where) const {
  return Value(detail::swizzle(expr_, indices, where));
}

/// Converts lane by lane: a scalar `type` keeps the value's lanes. Floats become integers towards zero, integers
/// wrap, and a true mask becomes 1.
inline Value convert(const Operand& value, Type type, Rounding rounding = Rounding::standard) {
  return detail::conversion(detail::Opcode::convert, value, type, rounding);
}

/// Converts to an integer type, clamping to its range. NaN becomes 0.
inline Value saturate(const Operand& value, Type type, Rounding rounding = Rounding::standard) {
  return detail::conversion(detail::Opcode::saturate, value, type, rounding);
}

/// The same bits as another type of the same size.
inline Value bit_cast(const Operand& value, Type type) {
  const detail::Expr* expr = detail::value_of(value);
  const auto has_bits = [](Type t) {
    return t.is_number() && !t.is_storage_only() && !(t.is_complex() && t.lanes() > 1);
  };
  const Type written = detail::written_type(*expr).vector(expr->type.lanes());
  if (expr->type.bytes() != type.bytes() && written.bytes() == type.bytes())
    expr = detail::coerce(*expr->owner, value, written);
  const Type from = expr->type;
  expr = detail::labelled(detail::sound(expr, value.where(), detail::lane_bits(from)), detail::Kind::none, 0);
  if (!has_bits(from) || !has_bits(type) || from.bytes() != type.bytes() ||
      (from.lanes() == 3) != (type.lanes() == 3)) {
    detail::refuse(value.where(), {"the bits of ", from.name(), " cannot be read as ", type.name()});
  }
  return Value(from == type ? expr : expr->owner->node(detail::Opcode::bit_cast, type, value.where(), {expr}));
}

namespace detail {

inline Value recoded(const Operand& value, Type from, Type to, Type format) {
  if (!format.is_storage_only() || format.lanes() > 1)
    refuse(value.where(), {format.name(), " is not a storage format, such as half: use bit_cast()"});
  Storage& storage = storage_of({value});
  const int lanes = value.type().lanes();
  Expr& cast =
      storage.start(Opcode::bit_cast, to.vector(lanes), value.where(), {coerce(storage, value, from.vector(lanes))});
  cast.option = static_cast<std::uint64_t>(kind_of(format));
  return Value(storage.finish(cast));
}

}  // namespace detail

/// The bits that storing a float in this storage format would write, as unsigned integers of its size.
inline Value to_bits(const Operand& value, Type format) {
  return detail::recoded(value, f32, detail::unsigned_twin(format), format);
}

/// The float that such bits stand for.
inline Value from_bits(const Operand& bits, Type format) {
  return detail::recoded(bits, detail::unsigned_twin(format), f32, format);
}

inline Value broadcast(const Operand& scalar, int lanes) {
  using namespace detail;
  const Expr* expr = value_of(scalar);
  const Type type = expr->type.vector(lanes, scalar.where());
  require_conversion(*expr, type, scalar.where());
  return Value(spread(expr, type, scalar.where()));
}

/// The lanes of all the parts, in order. One scalar gives that scalar.
inline Value make_vector(const std::vector<Operand>& parts, Location where = Location::here()) {
  using namespace detail;
  if (parts.empty()) refuse(where, {"a vector needs at least one lane"});
  Storage& storage = storage_of(parts);
  const Type element = common_element(parts);
  require_operands(element.is_number(), "make_vector", element, where);
  if (parts.size() == 1) return Value(value_of(storage, parts[0]));
  std::optional<IntegerOperands> integers;
  if (element.is_integer()) integers.emplace(storage, parts, element.vector(2), Promotion::lanes);
  Expr& vector = storage.start(Opcode::make_vector, element, where);
  for (std::size_t i = 0; i < parts.size(); i++) {
    const Expr* expr = integers ? integers->operand(i, where)
                                : with_element(storage, parts[i], element.vector(parts[i].type().lanes()));
    for (int lane = 0; lane < expr->type.lanes(); lane++) vector.operands.push_back(swizzle(expr, {lane}, where));
  }
  vector.type = vector.operands[0]->type.vector(static_cast<int>(vector.operands.size()), where);
  storage.finish(vector);
  return Value(integers ? integers->result(vector, &vector) : &vector);
}

/// A vector whose lane i is `lane(i)`.
template <class Lane>
Value make_vector(int lanes, const Lane& lane, Location where = Location::here()) {
  std::vector<Operand> parts;
  parts.reserve(lanes > 0 ? lanes : 0);
  for (int i = 0; i < lanes; i++) parts.emplace_back(lane(i), where);
  return make_vector(parts, where);
}

inline Value make_complex(const Operand& real, const Operand& imaginary) {
  using namespace detail;
  Storage& storage = storage_of({real, imaginary});
  const Type part = common_type({real, imaginary});
  require_operands(part.is_floating() && part.element() != f16_native, "make_complex", part, real.where());
  const Type type = (part.element() == f32 ? complex_f32 : complex_f64).vector(part.lanes());
  return Value(storage.node(Opcode::make_complex, type, real.where(),
                            {coerce(storage, real, part), coerce(storage, imaginary, part)}));
}

// These three accept real numbers too, so that one description serves both.
inline Value conj(const Operand& z) { return detail::complex_part(detail::Opcode::conjugate, z); }
inline Value real_part(const Operand& z) { return detail::complex_part(detail::Opcode::real_part, z); }
inline Value imag_part(const Operand& z) { return detail::complex_part(detail::Opcode::imag_part, z); }

}  // namespace kgen
