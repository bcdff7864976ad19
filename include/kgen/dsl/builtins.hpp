// OpenCL's math, integer, relational and geometric functions, under their own names.
#pragma once

#include "kgen/dsl/conversions.hpp"

namespace kgen {
namespace detail {

inline bool within(Domain domain, Type type) {
  switch (domain) {
    case Domain::single: return type.element() == f32;
    case Domain::integer:
    case Domain::any_width: return type.is_integer();
    case Domain::word: return type.is_integer() && lane_bits(type) == 32;
    case Domain::real_number: return type.is_integer() || type.is_floating();
    case Domain::geometric: return type.is_floating() && type.lanes() <= 4;
    case Domain::fast_geometric: return type.element() == f32 && type.lanes() <= 4;
    default: return type.is_floating();
  }
}

inline Type result_of(Gives gives, Type operand) {
  switch (gives) {
    case Gives::mask: return mask_for(operand);
    case Gives::unsigned_same: return unsigned_twin(operand);
    case Gives::scalar: return operand.element();
    case Gives::integer: return i32.vector(operand.lanes());
    default: return operand;
  }
}

/// The operands have their types already.
inline const Expr* call_of(Builtin builtin, const Exprs& operands, Location where) {
  Storage& storage = *operands[0]->owner;
  add_once(storage.module.called_names, facts_of(builtin).name);
  Expr& call = storage.start(Opcode::builtin, result_of(facts_of(builtin).gives, operands[0]->type), where);
  call.builtin = builtin;
  call.operands = operands;
  return storage.finish(call);
}

/// The type for a function such as `clz` or `add_sat`, whose result depends on the width. An operand that C has
/// widened leaves that open, unless it fits the type of another.
inline Type stated_width(const char* name, Operands arguments) {
  const Type type = common_element(arguments).vector(widest_lanes(arguments));
  const Operand* widened = nullptr;
  bool stated = false;
  bool all_fit = true;
  for (const Operand& argument : arguments) {
    const Expr* expr = data_of(argument).expr;
    if (expr == nullptr) continue;
    sound_pattern(expr, argument.where());
    stated = stated || expr->type.element() == type.element();
    if (widens(expr->type.element(), type.element()) || expr->written == Kind::none) continue;
    widened = &argument;
    all_fit = all_fit && holds(type, expr->range);
  }
  if (widened == nullptr || (stated && all_fit)) return type;
  refuse(widened->where(), {"'", name, "' depends on the width, and C computes this ", type.name(), " as ",
                            widened->type().name(), ": convert() it to the type that you mean"});
}

/// Of a function whose arguments all have one type.
inline const Expr* uniform_call(Builtin builtin, Operands arguments) {
  const auto [name, domain, gives] = facts_of(builtin);
  Storage& storage = storage_of(arguments);
  const Location where = arguments[0].where();
  Type type = common_type(arguments);
  const bool any_width = domain == Domain::any_width || domain == Domain::real_number ||
                         (builtin == Builtin::popcount && data_of(arguments[0]).expr->range.least >= 0);
  if (type.is_integer() && domain == Domain::integer && !any_width) type = stated_width(name, arguments);
  require_operands(within(domain, type), name, type, where);
  Exprs operands;
  Kind written = Kind::none;
  if (type.is_integer() && any_width) {
    const IntegerOperands all(storage, arguments, type, Promotion::numbers);
    for (std::size_t i = 0; i < arguments.size(); i++) operands.push_back(all.sound_operand(i, arguments[i].where()));
    if (all.written() != Kind::none) written = kind_of(result_of(gives, type));
  } else {
    for (const Operand& argument : arguments) operands.push_back(coerce(storage, argument, type));
  }
  return labelled(call_of(builtin, operands, where), written, 0);
}

inline const Expr* typed_call(Builtin builtin, Operands arguments) {
  const BuiltinFacts& row = facts_of(builtin);
  const Operand& first = arguments[0];
  const Location where = first.where();
  if (row.domain == Domain::mask) {
    const Expr* lanes = mask_of(storage_of(arguments), first);
    return lanes->type.lanes() == 1 ? lanes : call_of(builtin, {lanes}, where);
  }
  if (row.domain == Domain::float_and_int) {
    const Expr* x = value_of(first);
    require_operands(x->type.is_floating(), row.name, x->type, where);
    return call_of(builtin, {x, coerce(*x->owner, arguments[1], i32.vector(x->type.lanes()))}, where);
  }
  if (builtin == Builtin::cross) require_operands(first.type().lanes() >= 3, row.name, first.type(), where);
  return uniform_call(builtin == Builtin::abs && first.type().is_floating() ? Builtin::fabs : builtin, arguments);
}

}  // namespace detail

// A function for each row of the table in ir/builtins.hpp, such as `Value pow(const Operand& a, const Operand& b)`.
// `abs` takes floats too; of an integer, its result is unsigned.
#define KGEN_CALL(name, ...) return Value(detail::typed_call(detail::Builtin::name, {__VA_ARGS__}));
#define KGEN_TAKES_1(name) \
  inline Value name(const Operand& a) { KGEN_CALL(name, a) }
#define KGEN_TAKES_2(name) \
  inline Value name(const Operand& a, const Operand& b) { KGEN_CALL(name, a, b) }
#define KGEN_TAKES_3(name) \
  inline Value name(const Operand& a, const Operand& b, const Operand& c) { KGEN_CALL(name, a, b, c) }
#define KGEN_ROW(name, operands, ...) KGEN_TAKES_##operands(name)
KGEN_DETAIL_BUILTINS(KGEN_ROW)
#undef KGEN_ROW
#undef KGEN_TAKES_3
#undef KGEN_TAKES_2
#undef KGEN_TAKES_1
#undef KGEN_CALL

/// `x - floor(x)`, kept below 1. A zero or a NaN is its own, and an infinity gives the zero of its sign.
inline Value fract(const Operand& x) {
  detail::require_operands(x.type().is_floating(), "fract", x.type(), x.where());
  const std::int64_t steps = std::int64_t{1} << detail::facts_of(detail::kind_of(x.type())).exact_bits;
  const Value fraction = fmin(x - floor(x), {1 - 1 / static_cast<double>(steps), x.where()});
  return select(isinf(x), copysign(0, x), select(x == 0 || isnan(x), x, fraction));
}

// OpenCL returns a second result through a pointer. Here the two come as a pair.

struct SineAndCosine {
  Value sin;
  Value cos;
};
inline SineAndCosine sincos(const Operand& x) { return {sin(x), cos(x)}; }

/// Both have the sign of their sum.
struct FractionAndWhole {
  Value fraction;
  Value whole;
};
inline FractionAndWhole modf(const Operand& x) {
  detail::require_operands(x.type().is_floating(), "modf", x.type(), x.where());
  return {copysign(select(isinf(x), 0, x - trunc(x)), x), trunc(x)};
}

/// The mantissa's size is in [0.5, 1). Zero, an infinity or a NaN is its own mantissa, with an exponent of 0.
struct MantissaAndExponent {
  Value mantissa;
  Value exponent;
};
inline MantissaAndExponent frexp(const Operand& x) {
  detail::require_operands(x.type().is_floating(), "frexp", x.type(), x.where());
  const Value exponent = select(isfinite(x) && x != 0, ilogb(x), -1) + 1;
  return {ldexp(x, -exponent), exponent};
}

inline Value mad_hi(const Operand& a, const Operand& b, const Operand& c) {
  using namespace detail;
  const Type type = stated_width("mad_hi", {a, b, c});
  const auto typed = [&](const Operand& x) {
    return Operand(Value(coerce(storage_of({a, b, c}), x, type)), x.where());
  };
  return convert(mul_hi(typed(a), typed(b)) + typed(c), type);
}

/// An integer of twice the bits, with the sign of `high`.
inline Value upsample(const Operand& high, const Operand& low) {
  using namespace detail;
  const Type half = stated_width("upsample", {high});
  require_operands(half.is_integer() && lane_bits(half) < 64, "upsample", half, high.where());
  const Type whole = integer_type(2 * lane_bytes(half), half.is_unsigned());
  const Value low_bits(coerce(storage_of({high, low}), low, integer_type(lane_bytes(half), true, half.lanes())));
  return convert(convert(high, whole) << lane_bits(half) | convert(low_bits, whole), whole);
}

}  // namespace kgen
