// Loads and stores that are more than an assignment: storage formats, and vectors at any address.
#pragma once

#include <string>
#include <vector>

#include "kgen/emit/dialect.hpp"
#include "kgen/ir/half.hpp"

namespace kgen::detail {

/// A pointer to complex numbers, as one to their parts.
inline std::string to_parts(Dialect& dialect, const Code& pointer) {
  return dialect.cast_to_pointer(pointer.type.real(), pointer.source->memory, pointer).text;
}

/// `first` points to the first lane.
inline Code load_vector(Dialect& dialect, Type type, const Code& first) {
  if (dialect.is_held_as_reals(type))
    return {filled(dialect.syntax().load_vector, {std::to_string(2 * type.lanes()), to_parts(dialect, first)}), type};
  const std::string lanes = std::to_string(type.lanes());
  if (!dialect.is_struct_vector(type)) return {filled(dialect.syntax().load_vector, {lanes, first.text}), type};
  return dialect.support_call("vload" + lanes, Layer::function, type, {first}, [&](const Codes&) {
    Codes elements;
    for (int i = 0; i < type.lanes(); i++) elements.push_back({cat({"a[", std::to_string(i), "]"}), type.element()});
    return cat({"return ", dialect.construct(type, elements).text, ";"});
  });
}

inline Code store_vector(Dialect& dialect, const Code& value, const Code& first) {
  if (dialect.is_held_as_reals(value.type)) {
    const std::string parts = std::to_string(2 * value.type.lanes());
    return {filled(dialect.syntax().store_vector, {parts, to_parts(dialect, first), value.text}), Type()};
  }
  const std::string lanes = std::to_string(value.type.lanes());
  if (!dialect.is_struct_vector(value.type))
    return {filled(dialect.syntax().store_vector, {lanes, first.text, value.text}), Type()};
  return dialect.support_call("vstore" + lanes, Layer::function, Type(), {value, first}, [&](const Codes& parameters) {
    std::vector<std::string> lines;
    for (int i = 0; i < value.type.lanes(); i++) {
      lines.push_back(cat({"b[", std::to_string(i), "] = ", dialect.lane(parameters[0], i).text, ";"}));
    }
    return joined(lines, "\n");
  });
}

/// The lines that round the float `a` to an 8-bit float, as the host's type does.
template <int fraction_bits>
std::string to_float8(Dialect& dialect) {
  using Format = Float8<fraction_bits>;
  // Adding this leaves a subnormal's digits, rounded, in the lowest bits of a float.
  const int adder = 24 - Format::bias - fraction_bits;
  const std::string dropped = std::to_string(23 - fraction_bits);
  const Code size = dialect.bit_cast(f32, {"size", u32});
  const Code sum{cat({size.text, " + 0x1p", std::to_string(adder), "f"}), f32, Binding::sum};
  const std::string largest = std::to_string(Format::largest);
  return filled(
      "const uint bits = $0;\n"
      "const uint size = bits & 0x7fffffff;\n"
      "const uint code = size >> 23 <= $1 ? $2 & 0xff\n"
      "    : ((size + (1 << $3) / 2 - 1 + (size >> $3 & 1)) >> $3) - $4;\n"
      "return (uchar)((bits >> 24 & 0x80) | (size > 0x7f800000 ? 0x7f : code < $5 ? code : $5));",
      {dialect.bit_cast(u32, {"a", f32}).text, std::to_string(127 - Format::bias), dialect.bit_cast(u32, sum).text,
       dropped, std::to_string((127 - Format::bias) << fraction_bits), largest});
}

/// The lines that widen the 8-bit float `a`. They form no subnormal float, which a device may flush.
template <int fraction_bits>
std::string from_float8(Dialect& dialect) {
  using Format = Float8<fraction_bits>;
  const Code subnormal{cat({"(float)size * 0x1p", std::to_string(1 - Format::bias - fraction_bits), "f"}), f32,
                       Binding::product};
  return filled(
      "const uint size = a & 0x7f;\n"
      "const uint bits = size >> $0 == 0 ? $1\n"
      "    : size <= $2 ? (size + $3) << (23 - $0) : 0x7f800000 | size << 21;\n"
      "return $4;",
      {std::to_string(fraction_bits), dialect.bit_cast(u32, subnormal).text, std::to_string(Format::largest),
       std::to_string((127 - Format::bias) << fraction_bits),
       dialect.bit_cast(f32, {"(uint)(a & 0x80) << 24 | bits", u32, Binding::bit_or}).text});
}

/// Between floats and the bits of a storage format, in either direction.
inline Code recode(Dialect& dialect, Type result, const Code& value) {
  const std::string stem = cat({"to_", result.name(), "_from"});
  if (result.lanes() > 1) {
    return dialect.lanewise(stem, result, {value},
                            [&](const Codes& lanes) { return recode(dialect, result.element(), lanes[0]); });
  }
  return dialect.support_call(stem, Layer::scalar_function, result, {value}, [&](const Codes& parameters) {
    if (result == f16 || value.type == f16) return dialect.half_conversion(result == f16);
    if (result.bytes() == 1) return result == f8_e4m3 ? to_float8<3>(dialect) : to_float8<2>(dialect);
    if (value.type.bytes() == 1) return value.type == f8_e4m3 ? from_float8<3>(dialect) : from_float8<2>(dialect);
    if (result == f32) return cat({"return ", dialect.bit_cast(f32, {"(uint)a << 16", u32}).text, ";"});
    // Rounds to nearest even. A NaN is kept from rounding into an infinity.
    return cat({"const uint bits = ", dialect.bit_cast(u32, parameters[0]).text,
                ";\nreturn (ushort)(a != a ? (bits >> 16) | 0x40 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);"});
  });
}

}  // namespace kgen::detail
