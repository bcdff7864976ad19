// OpenCL's built-ins and conversions, as CUDA formulas of `a`, `b` and `c`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kgen/emit/code.hpp"

namespace kgen::detail {

/// In a formula, $T is the type, $U its unsigned twin, $W a 64-bit type of its sign, $B its bits, $MIN and $MAX its
/// range, $PI and $NAN those numbers, and $f the suffix of a float function. One that ends in a semicolon is a whole
/// body. Null where CUDA has the function under OpenCL's name.
inline const char* cuda_formula(Builtin builtin, Type type) {
  struct Row {
    Builtin builtin;
    const char* formula;
  };
  static constexpr Row rows[] = {
      {Builtin::acospi, "acos$f(a) / $PI"},
      {Builtin::asinpi, "asin$f(a) / $PI"},
      {Builtin::atanpi, "atan$f(a) / $PI"},
      {Builtin::atan2pi, "isinf(a) && isinf(b) ? copysign$f(b < 0 ? ($T)0.75 : ($T)0.25, a) : atan2$f(a, b) / $PI"},
      // OpenCL prescribes the signs of these zeros.
      {Builtin::sinpi, "a == trunc$f(a) ? a * 0 : sinpi$f(a)"},
      {Builtin::cospi, "cospi$f(a) + 0"},
      {Builtin::tanpi, "(a == trunc$f(a) ? a * 0 : sinpi$f(a)) / (cospi$f(a) + 0)"},
      {Builtin::ilogb, "a != a ? 0x7fffffff : ilogb$f(a)"},
      {Builtin::degrees, "a * ($T)57.2957795130823209"},
      {Builtin::radians, "a * ($T)0.0174532925199432958"},
      {Builtin::sign, "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0"},
      {Builtin::maxmag, "fabs$f(a) > fabs$f(b) ? a : fabs$f(b) > fabs$f(a) ? b : fmax$f(a, b)"},
      {Builtin::minmag, "fabs$f(a) < fabs$f(b) ? a : fabs$f(b) < fabs$f(a) ? b : fmin$f(a, b)"},
      {Builtin::powr,
       "if (a < 0 || a != a || b != b || (b == 0 && (a == 0 || isinf(a))) || (a == 1 && isinf(b))) return $NAN;\n"
       "return pow$f(fabs$f(a), b);"},
      {Builtin::pown, "b >= -0x1000000 && b <= 0x1000000 ? pow$f(a, ($T)b) : ($T)pow((double)a, (double)b)"},
      // The second term makes up for the rounding of 1 / b.
      {Builtin::rootn,
       "if (b == 0 || (a < 0 && b % 2 == 0)) return $NAN;\n"
       "const $T n = b, q = 1 / n;\n$T r = pow$f(fabs$f(a), q);\n"
       "if (r > 0 && !isinf(r)) r += r * (log$f(fabs$f(a)) * fma$f(-q, n, ($T)1) * q);\n"
       "return b % 2 == 0 ? r : copysign$f(r, a);"},
      {Builtin::step, "b < a ? 0 : 1"},
      {Builtin::mad, "a * b + c"},
      {Builtin::mix, "a + (b - a) * c"},
      {Builtin::smoothstep,
       "const $T t = fmin$f(fmax$f((c - a) / (b - a), ($T)0), ($T)1);\nreturn t * t * (3 - 2 * t);"},
      {Builtin::native_cos, "__cosf(a)"},
      {Builtin::native_sin, "__sinf(a)"},
      {Builtin::native_tan, "__tanf(a)"},
      {Builtin::native_exp, "__expf(a)"},
      {Builtin::native_exp2, "exp2f(a)"},
      {Builtin::native_exp10, "__exp10f(a)"},
      {Builtin::native_log, "__logf(a)"},
      {Builtin::native_log2, "__log2f(a)"},
      {Builtin::native_log10, "__log10f(a)"},
      {Builtin::native_recip, "__fdividef(1.0f, a)"},
      {Builtin::native_rsqrt, "rsqrtf(a)"},
      {Builtin::native_sqrt, "sqrtf(a)"},
      {Builtin::native_divide, "__fdividef(a, b)"},
      {Builtin::native_powr, "__powf(a, b)"},
      {Builtin::isfinite, "isfinite(a)"},
      {Builtin::isinf, "isinf(a)"},
      {Builtin::isnan, "a != a"},
      {Builtin::isnormal, "isfinite(a) && fabs$f(a) >= ($B == 32 ? 1.17549435082228751e-38 : 2.2250738585072014e-308)"},
      {Builtin::signbit, "signbit(a)"},
      {Builtin::abs, "a > 0 ? ($U)a : 0 - ($U)a"},
      {Builtin::abs_diff, "a > b ? ($U)a - ($U)b : ($U)b - ($U)a"},
      {Builtin::clz, "__clzll(($U)a) - (64 - $B)"},
      {Builtin::popcount, "__popcll(($U)a)"},
      {Builtin::add_sat, "b > 0 ? (a > $MAX - b ? $MAX : a + b) : (a < $MIN - b ? $MIN : a + b)"},
      {Builtin::sub_sat, "b > 0 ? (a < $MIN + b ? $MIN : a - b) : (a > $MAX + b ? $MAX : a - b)"},
      {Builtin::hadd, "(a >> 1) + (b >> 1) + (a & b & 1)"},
      {Builtin::rhadd, "(a >> 1) + (b >> 1) + ((a | b) & 1)"},
      {Builtin::rotate, "(($U)a << (b & ($B - 1))) | (($U)a >> ((0 - ($U)b) & ($B - 1)))"},
      // These keep the low 32 bits, and C++ does not let a signed product overflow.
      {Builtin::mul24, "($U)a * ($U)b"},
      {Builtin::mad24, "($U)a * ($U)b + ($U)c"},
      {Builtin::bitselect, "(a & ~c) | (b & c)"},
  };
  if (builtin == Builtin::clamp) return type.is_floating() ? "fmin$f(fmax$f(a, b), c)" : "min(max(a, b), c)";
  if (builtin == Builtin::mul_hi)
    return lane_bits(type) < 64 ? "($W)a * b >> $B" : type.is_unsigned() ? "__umul64hi(a, b)" : "__mul64hi(a, b)";
  for (const Row& row : rows) {
    if (builtin == row.builtin) return row.formula;
  }
  return nullptr;
}

/// `pattern` once for each lane, with @ for the lane's member.
inline std::string for_lanes(Type type, const char* pattern, std::string_view separator) {
  std::vector<std::string> terms;
  for (int i = 0; i < type.lanes(); i++)
    terms.push_back(replaced(pattern, "@", type.lanes() > 1 ? "." + lane_names(type.lanes(), {i}) : ""));
  return joined(terms, separator);
}

/// The body of a function across the lanes of `type`. Its $ words describe one lane.
inline std::string cuda_across_lanes(Builtin builtin, Type type) {
  if (builtin == Builtin::any || builtin == Builtin::all)
    return for_lanes(type, "a@", builtin == Builtin::any ? " || " : " && ");
  if (builtin == Builtin::dot) return for_lanes(type, "a@ * b@", " + ");
  if (builtin == Builtin::cross) return "{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}";
  const auto each = [&](const char* pattern) { return for_lanes(type, pattern, "\n") + "\n"; };
  const bool normalises = builtin == Builtin::normalize || builtin == Builtin::fast_normalize;
  const std::string squares = for_lanes(type, "v@ * v@", " + ");
  std::string body = "auto v = a;\n";
  if (builtin == Builtin::distance || builtin == Builtin::fast_distance) body += each("v@ -= b@;");
  body += cat({"$T squares = ", squares, ", scale = 1;\n"});
  if (facts_of(builtin).domain == Domain::fast_geometric) {
    if (normalises) body += "if (squares == 0) return v;\n";
  } else {
    // Where the squares overflow or vanish, the largest lane is scaled to 1 first.
    const std::string rescue = cat(
        {"scale = 0;\n", each("scale = fmax$f(scale, fabs$f(v@));"), "if (scale == 0) return ", normalises ? "v" : "0",
         ";\n", each("v@ = isinf(v@) ? copysign$f(($T)1, v@) : v@ / scale;"), "squares = ", squares, ";"});
    body += cat({"if (squares < ", type.element() == f32 ? "1e-30f" : "1e-280", " || isinf(squares)) {\n  ",
                 replaced(rescue, "\n", "\n  "), "\n}\n"});
  }
  if (!normalises) return body + "return scale * sqrt$f(squares);";
  return cat({body, "scale = sqrt$f(squares);\n", each("v@ /= scale;"), "return v;"});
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
  std::string rounded = cat({"($T)", functions[mode], from == f32 ? "f(a)" : "(a)"});
  if (!saturates) return rounded;
  return cat({"a != a ? ($T)0 : a <= $MIN ? $MIN : a >= (", from.name(), ")$MAX ? $MAX : ", rounded});
}

}  // namespace kgen::detail
