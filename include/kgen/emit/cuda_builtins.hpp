// OpenCL's scalar built-ins and conversions, as CUDA formulas of `a`, `b` and `c`.
#pragma once

#include <string>
#include <string_view>

#include "kgen/ir/expr.hpp"
#include "kgen/ir/text.hpp"

namespace kgen::detail {

/// In a formula, $T is the type, $U its unsigned twin, $W a 64-bit type of its sign, $B its bits, $MIN and $MAX its
/// range, and $f the suffix of a float function. Null where CUDA has the function under OpenCL's name.
inline const char* cuda_formula(std::string_view name, Type type) {
  struct Row {
    const char* name;
    const char* formula;
  };
  static constexpr Row rows[] = {
      {"acospi", "acos$f(a) * ($T)0.318309886183790672"},
      {"asinpi", "asin$f(a) * ($T)0.318309886183790672"},
      {"atanpi", "atan$f(a) * ($T)0.318309886183790672"},
      {"atan2pi", "atan2$f(a, b) * ($T)0.318309886183790672"},
      {"tanpi", "sinpi$f(a) / cospi$f(a)"},
      {"degrees", "a * ($T)57.2957795130823209"},
      {"radians", "a * ($T)0.0174532925199432958"},
      {"sign", "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0"},
      {"maxmag", "fabs$f(a) > fabs$f(b) ? a : fabs$f(b) > fabs$f(a) ? b : fmax$f(a, b)"},
      {"minmag", "fabs$f(a) < fabs$f(b) ? a : fabs$f(b) < fabs$f(a) ? b : fmin$f(a, b)"},
      {"powr", "a < 0 ? sqrt$f(a) : pow$f(a, b)"},
      {"pown", "pow$f(a, ($T)b)"},
      {"rootn", "(b & 1) != 0 ? copysign$f(pow$f(fabs$f(a), 1 / ($T)b), a) : pow$f(a, 1 / ($T)b)"},
      {"step", "b < a ? 0 : 1"},
      {"mix", "a + (b - a) * c"},
      {"smoothstep", "[](const $T t) { return t * t * (3 - 2 * t); }(fmin$f(fmax$f((c - a) / (b - a), ($T)0), ($T)1))"},
      {"native_cos", "__cosf(a)"},
      {"native_sin", "__sinf(a)"},
      {"native_tan", "__tanf(a)"},
      {"native_exp", "__expf(a)"},
      {"native_exp2", "exp2f(a)"},
      {"native_exp10", "__exp10f(a)"},
      {"native_log", "__logf(a)"},
      {"native_log2", "__log2f(a)"},
      {"native_log10", "__log10f(a)"},
      {"native_recip", "__fdividef(1.0f, a)"},
      {"native_rsqrt", "rsqrtf(a)"},
      {"native_sqrt", "sqrtf(a)"},
      {"native_divide", "__fdividef(a, b)"},
      {"native_powr", "__powf(a, b)"},
      {"isfinite", "isfinite(a)"},
      {"isinf", "isinf(a)"},
      {"isnan", "a != a"},
      {"isnormal", "isfinite(a) && fabs$f(a) >= ($B == 32 ? 1.17549435082228751e-38 : 2.2250738585072014e-308)"},
      {"signbit", "signbit(a)"},
      {"abs", "a > 0 ? ($U)a : 0 - ($U)a"},
      {"abs_diff", "a > b ? ($U)a - ($U)b : ($U)b - ($U)a"},
      {"clz", "__clzll(($U)a) - (64 - $B)"},
      {"popcount", "__popcll(($U)a)"},
      {"add_sat", "b > 0 ? (a > $MAX - b ? $MAX : a + b) : (a < $MIN - b ? $MIN : a + b)"},
      {"sub_sat", "b > 0 ? (a < $MIN + b ? $MIN : a - b) : (a > $MAX + b ? $MAX : a - b)"},
      {"hadd", "(a >> 1) + (b >> 1) + (a & b & 1)"},
      {"rhadd", "(a >> 1) + (b >> 1) + ((a | b) & 1)"},
      {"rotate", "(($U)a << (b & ($B - 1))) | (($U)a >> ((0 - ($U)b) & ($B - 1)))"},
      {"mul24", "a * b"},
      {"mad24", "a * b + c"},
      {"bitselect", "(a & ~c) | (b & c)"},
  };
  if (name == "clamp") return type.is_floating() ? "fmin$f(fmax$f(a, b), c)" : "min(max(a, b), c)";
  if (name == "mul_hi")
    return lane_bits(type) < 64 ? "($W)a * b >> $B" : type.is_unsigned() ? "__umul64hi(a, b)" : "__mul64hi(a, b)";
  for (const Row& row : rows) {
    if (name == row.name) return row.formula;
  }
  return nullptr;
}

/// A formula for converting `a`, whose $ words describe `to`.
inline std::string cuda_conversion(Type from, Type to, bool saturates, Rounding rounding) {
  const auto mode = static_cast<std::size_t>(rounding);
  if (to.is_floating()) {
    static constexpr const char* modes[] = {"_rn(a)", "_rn(a)", "_rz(a)", "_ru(a)", "_rd(a)"};
    if (from.is_floating() && from.bytes() <= to.bytes()) return "a";
    return cat({from.is_floating() ? "__double2" : from.is_unsigned() ? "__ull2" : "__ll2", to.name(), modes[mode]});
  }
  if (from.is_unsigned()) return "(ulong)a > (ulong)$MAX ? $MAX : ($T)a";
  if (from.is_integer())
    return "a < 0 ? ((long long)a < (long long)$MIN ? $MIN : ($T)a) : (ulong)a > (ulong)$MAX ? $MAX : ($T)a";
  static constexpr const char* functions[] = {"trunc", "rint", "trunc", "ceil", "floor"};
  const std::string rounded = cat({"($T)", functions[mode], from == f32 ? "f(a)" : "(a)"});
  return saturates ? "a != a ? ($T)0 : a <= $MIN ? $MIN : a >= $MAX ? $MAX : " + rounded : rounded;
}

}  // namespace kgen::detail
