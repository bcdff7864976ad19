// The numbers in the bytes of an argument whose type is known only at run time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "kgen/ir/half.hpp"
#include "kgen/ir/type.hpp"

namespace kgen::detail::comparing {

using Bytes = std::vector<unsigned char>;

template <class T>
T load(const unsigned char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store(unsigned char* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

inline std::string number_text(long double value, int digits = 20) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(digits);
  text << value;
  return text.str();
}

/// One number in an element: a lane of a vector, or a field of a struct. Hosts and devices are little-endian.
struct Field {
  Field(Type scalar, std::size_t at)
      : type(scalar), kind(kind_of(scalar)), is_floating(scalar.is_floating()), bytes(scalar.bytes()), offset(at) {}

  Type type;
  Kind kind;
  bool is_floating;
  std::size_t bytes;
  std::size_t offset;
  /// A driver does not tell whether the integer behind a typedef has a sign.
  bool knows_sign = true;

  [[nodiscard]] std::uint64_t bits(const unsigned char* element) const {
    std::uint64_t value = 0;
    std::memcpy(&value, element + offset, bytes);
    return value;
  }
  [[nodiscard]] std::uint64_t sign_bit() const { return std::uint64_t{1} << (8 * bytes - 1); }

  [[nodiscard]] long double read(const unsigned char* element) const {
    const unsigned char* const at = element + offset;
    switch (kind) {
      case Kind::f16: return float{Half::from_bits(load<std::uint16_t>(at))};
      case Kind::bf16: return float{BFloat16::from_bits(load<std::uint16_t>(at))};
      case Kind::f32: return load<float>(at);
      case Kind::f64: return load<double>(at);
      default: break;
    }
    const std::uint64_t value = bits(element);
    if (type.is_unsigned()) return static_cast<long double>(value);
    return static_cast<long double>(static_cast<std::int64_t>((value ^ sign_bit()) - sign_bit()));
  }

  /// An integer keeps its low bits.
  void write(unsigned char* element, long double value) const {
    unsigned char* const at = element + offset;
    switch (kind) {
      case Kind::f16: return store(at, Half(static_cast<double>(value)).bits());
      case Kind::bf16: return store(at, BFloat16(static_cast<double>(value)).bits());
      case Kind::f32: return store(at, static_cast<float>(value));
      case Kind::f64: return store(at, static_cast<double>(value));
      default: break;
    }
    const std::uint64_t whole =
        value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) : static_cast<std::uint64_t>(value);
    std::memcpy(at, &whole, bytes);
  }

  [[nodiscard]] bool holds(long double value) const {
    if (is_floating) return true;
    if (kind == Kind::mask) return value == 0 || value == 1;
    const auto half = static_cast<long double>(sign_bit());
    return value == std::floor(value) && value >= (type.is_unsigned() ? 0 : -half) &&
           value < (type.is_unsigned() || !knows_sign ? 2 * half : half);
  }

  /// With the digits that tell it from its neighbours.
  [[nodiscard]] std::string text(const unsigned char* element) const {
    return number_text(read(element), !is_floating ? 20 : bytes == 8 ? 17 : bytes == 4 ? 9 : 5);
  }
};

/// An element of a buffer. Bytes that no field covers are padding.
struct Element {
  std::string name;
  std::size_t bytes = 0;
  std::vector<Field> fields;
};

inline Element element_of(Type type) {
  const Type scalar = type.element().real();
  if (!scalar.is_number() || (scalar.is_floating() && scalar.bytes() == 1))
    throw ArgumentError("memory cannot be compared as " + type.name());
  Element element{type.name(), type.bytes(), {}};
  for (int lane = 0; lane < type.lanes() * (type.is_complex() ? 2 : 1); ++lane)
    element.fields.emplace_back(scalar, element.fields.size() * scalar.bytes());
  return element;
}

inline std::vector<Type> builtin_types() {
  std::vector<Type> types;
  for (const int lanes : {1, 2, 3, 4, 8, 16}) {
    for (const Type scalar : {i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64})
      types.push_back(scalar.vector(lanes));
  }
  return types;
}

inline std::optional<Type> builtin_type(const std::string& name) {
  for (const Type type : builtin_types()) {
    if (type.name() == name) return type;
  }
  return std::nullopt;
}

/// Finds a type's fields from the bytes of two values of it, one with 1 in every field and one with -1. A byte that
/// neither sets is padding, unless `has_unions`: only the first member of a union takes a value.
inline Element element_from_samples(const std::string& name, const Bytes& ones, const Bytes& minus_ones,
                                    bool has_unions) {
  Element element{name, ones.size(), {}};
  const auto fits = [&](const Field& field) {
    return field.offset + field.bytes <= ones.size() && field.read(ones.data()) == 1 &&
           field.read(minus_ones.data()) == (field.kind == Kind::mask ? 1 : -1);
  };
  for (std::size_t at = 0; at < ones.size();) {
    std::optional<Field> found;
    for (const Type type : {f64, f32, f16, i64, i32, i16, i8, boolean}) {
      if (!found && fits({type, at})) found = Field(type, at);
    }
    if (found) found->knows_sign = false;
    if (!found && has_unions) found = Field(u8, at);
    if (found) element.fields.push_back(*found);
    at += found ? found->bytes : 1;
  }
  return element;
}

}  // namespace kgen::detail::comparing
