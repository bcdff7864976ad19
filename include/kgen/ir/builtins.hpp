// The functions that every target has, under OpenCL's names. The DSL types a call from its row, the checks know it by
// its enumerator, and a dialect spells it.
#pragma once

#include <cstdint>

namespace kgen::detail {

/// The types that a built-in takes. All its operands have one type, except with `float_and_int`.
enum class Domain : std::uint8_t {
  floating,
  single,
  float_and_int,
  integer,         // whose result depends on the width
  any_width,       // integers, where a wider type would give the same number
  word,            // integers of 32 bits
  real_number,     // floats, or integers of any width
  geometric,       // floats of up to four lanes
  fast_geometric,  // likewise, in single precision
  mask,
};

/// The type of a built-in's result, from that of its first operand.
enum class Gives : std::uint8_t { same, mask, unsigned_same, scalar, integer };

/// ROW(name, operands, Domain, Gives)
// clang-format off
#define KGEN_DETAIL_BUILTINS(ROW)                                                                                      \
  ROW(acos, 1, floating, same)          ROW(acosh, 1, floating, same)         ROW(acospi, 1, floating, same)           \
  ROW(asin, 1, floating, same)          ROW(asinh, 1, floating, same)         ROW(asinpi, 1, floating, same)           \
  ROW(atan, 1, floating, same)          ROW(atanh, 1, floating, same)         ROW(atanpi, 1, floating, same)           \
  ROW(cos, 1, floating, same)           ROW(cosh, 1, floating, same)          ROW(cospi, 1, floating, same)            \
  ROW(sin, 1, floating, same)           ROW(sinh, 1, floating, same)          ROW(sinpi, 1, floating, same)            \
  ROW(tan, 1, floating, same)           ROW(tanh, 1, floating, same)          ROW(tanpi, 1, floating, same)            \
  ROW(atan2, 2, floating, same)         ROW(atan2pi, 2, floating, same)       ROW(hypot, 2, floating, same)            \
  ROW(exp, 1, floating, same)           ROW(exp2, 1, floating, same)          ROW(exp10, 1, floating, same)            \
  ROW(log, 1, floating, same)           ROW(log2, 1, floating, same)          ROW(log10, 1, floating, same)            \
  ROW(expm1, 1, floating, same)         ROW(log1p, 1, floating, same)         ROW(logb, 1, floating, same)             \
  ROW(sqrt, 1, floating, same)          ROW(rsqrt, 1, floating, same)         ROW(cbrt, 1, floating, same)             \
  ROW(pow, 2, floating, same)           ROW(powr, 2, floating, same)          ROW(pown, 2, float_and_int, same)        \
  ROW(rootn, 2, float_and_int, same)    ROW(ldexp, 2, float_and_int, same)    ROW(ilogb, 1, floating, integer)         \
  ROW(erf, 1, floating, same)           ROW(erfc, 1, floating, same)          ROW(lgamma, 1, floating, same)           \
  ROW(tgamma, 1, floating, same)        ROW(degrees, 1, floating, same)       ROW(radians, 1, floating, same)          \
  ROW(ceil, 1, floating, same)          ROW(floor, 1, floating, same)         ROW(trunc, 1, floating, same)            \
  ROW(rint, 1, floating, same)          ROW(round, 1, floating, same)         ROW(nextafter, 2, floating, same)        \
  ROW(fabs, 1, floating, same)          ROW(sign, 1, floating, same)          ROW(copysign, 2, floating, same)         \
  ROW(fmod, 2, floating, same)          ROW(remainder, 2, floating, same)     ROW(fdim, 2, floating, same)             \
  ROW(fmax, 2, floating, same)          ROW(fmin, 2, floating, same)          ROW(clamp, 3, real_number, same)         \
  ROW(maxmag, 2, floating, same)        ROW(minmag, 2, floating, same)        ROW(fma, 3, floating, same)              \
  ROW(step, 2, floating, same)          ROW(smoothstep, 3, floating, same)    ROW(mix, 3, floating, same)              \
  ROW(mad, 3, floating, same)                                                                                          \
                                                                                                                       \
  ROW(native_cos, 1, single, same)      ROW(native_sin, 1, single, same)      ROW(native_tan, 1, single, same)         \
  ROW(native_exp, 1, single, same)      ROW(native_exp2, 1, single, same)     ROW(native_exp10, 1, single, same)       \
  ROW(native_log, 1, single, same)      ROW(native_log2, 1, single, same)     ROW(native_log10, 1, single, same)       \
  ROW(native_sqrt, 1, single, same)     ROW(native_rsqrt, 1, single, same)    ROW(native_recip, 1, single, same)       \
  ROW(native_divide, 2, single, same)   ROW(native_powr, 2, single, same)                                              \
                                                                                                                       \
  ROW(isfinite, 1, floating, mask)      ROW(isinf, 1, floating, mask)         ROW(isnan, 1, floating, mask)            \
  ROW(isnormal, 1, floating, mask)      ROW(signbit, 1, floating, mask)                                                \
  ROW(any, 1, mask, scalar)             ROW(all, 1, mask, scalar)                                                      \
                                                                                                                       \
  ROW(abs, 1, any_width, unsigned_same) ROW(abs_diff, 2, any_width, unsigned_same)                                     \
  ROW(hadd, 2, any_width, same)         ROW(rhadd, 2, any_width, same)        ROW(bitselect, 3, any_width, same)       \
  ROW(clz, 1, integer, same)            ROW(popcount, 1, integer, same)       ROW(rotate, 2, integer, same)            \
  ROW(add_sat, 2, integer, same)        ROW(sub_sat, 2, integer, same)        ROW(mul_hi, 2, integer, same)            \
  ROW(mul24, 2, word, same)             ROW(mad24, 3, word, same)                                                      \
                                                                                                                       \
  ROW(dot, 2, geometric, scalar)        ROW(cross, 2, geometric, same)                                                 \
  ROW(length, 1, geometric, scalar)     ROW(fast_length, 1, fast_geometric, scalar)                                    \
  ROW(distance, 2, geometric, scalar)   ROW(fast_distance, 2, fast_geometric, scalar)                                  \
  ROW(normalize, 1, geometric, same)    ROW(fast_normalize, 1, fast_geometric, same)
// clang-format on

#define KGEN_ROW(name, ...) name,
enum class Builtin : std::uint8_t { KGEN_DETAIL_BUILTINS(KGEN_ROW) };
#undef KGEN_ROW

struct BuiltinFacts {
  const char* name;
  Domain domain;
  Gives gives;

  /// Whether each lane of the result depends on that lane of the operands alone.
  [[nodiscard]] constexpr bool is_lanewise() const { return domain < Domain::geometric; }
};

#define KGEN_ROW(name, operands, domain, gives) {#name, Domain::domain, Gives::gives},
inline constexpr BuiltinFacts builtin_facts[] = {KGEN_DETAIL_BUILTINS(KGEN_ROW)};
#undef KGEN_ROW

constexpr const BuiltinFacts& facts_of(Builtin builtin) { return builtin_facts[static_cast<int>(builtin)]; }

/// What a work-item can ask about its place in the launch.
enum class Query : std::uint8_t { global_id, local_id, group_id, global_size, local_size, group_count };

/// It starts in the order of `kgen::Atomic`.
enum class AtomicOp : std::uint8_t { add, subtract, exchange, min, max, bit_and, bit_or, bit_xor, compare_exchange };

constexpr bool takes_floats(AtomicOp op) { return op <= AtomicOp::exchange; }

inline const char* name_of(AtomicOp op) {
  static constexpr const char* names[] = {"add", "sub", "xchg", "min", "max", "and", "or", "xor", "cmpxchg"};
  return names[static_cast<int>(op)];
}

enum class SubGroupOp : std::uint8_t {
  // Queries. Their operands are the work-item's number in its group, and that group's size. `specialise` replaces these
  // with one: what the query comes to if the sub-groups are warps.
  id,
  count,
  local_id,
  size,
  max_size,
  // Exchanges. Their operands are the value; the author's lane, mask or distance; and the lane that this leads to.
  broadcast,
  shuffle,
  shuffle_xor,
  shuffle_up,
  shuffle_down,
  // Reductions and exclusive scans of one operand, each in the order of `kgen::Combine`. Warps shuffle instead.
  reduce_add,
  reduce_min,
  reduce_max,
  scan_add,
  scan_min,
  scan_max,
};

constexpr bool is_query(SubGroupOp op) { return op < SubGroupOp::broadcast; }
constexpr bool is_exchange(SubGroupOp op) { return !is_query(op) && op < SubGroupOp::reduce_add; }

inline const char* name_of(SubGroupOp op) {
  // clang-format off
  static constexpr const char* names[] = {
      "get_sub_group_id", "get_num_sub_groups", "get_sub_group_local_id", "get_sub_group_size", "get_max_sub_group_size",
      "sub_group_broadcast", "sub_group_shuffle", "sub_group_shuffle_xor", "sub_group_shuffle_up", "sub_group_shuffle_down",
      "sub_group_reduce_add", "sub_group_reduce_min", "sub_group_reduce_max",
      "sub_group_scan_exclusive_add", "sub_group_scan_exclusive_min", "sub_group_scan_exclusive_max"};
  // clang-format on
  return names[static_cast<int>(op)];
}

}  // namespace kgen::detail
