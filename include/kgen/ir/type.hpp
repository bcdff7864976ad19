// Device types. They are run-time values, since precision and vector width are tuning parameters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kgen/support/error.hpp"

namespace kgen {

class Type;

namespace detail {

enum class Kind : std::uint8_t {
  none,
  mask,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f8_e4m3,
  f8_e5m2,
  f16,
  bf16,
  f16_native,
  f32,
  f64,
  complex_f32,
  complex_f64,
  record,
  image2d,
  image3d,
  sampler
};

struct KindFacts {
  const char* name;
  int bytes;
  int exact_bits;  // integers of up to this many bits of magnitude are held exactly
};

/// In the order of `Kind`.
inline constexpr std::array<KindFacts, static_cast<std::size_t>(Kind::sampler) + 1> kind_facts = {{
    {"void", 0, 0},      {"bool", 1, 0},      {"char", 1, 7},      {"uchar", 1, 8},     {"short", 2, 15},
    {"ushort", 2, 16},   {"int", 4, 31},      {"uint", 4, 32},     {"long", 8, 63},     {"ulong", 8, 64},
    {"e4m3", 1, 4},      {"e5m2", 1, 3},      {"half", 2, 11},     {"bfloat", 2, 8},    {"half", 2, 11},
    {"float", 4, 24},    {"double", 8, 53},   {"cfloat", 8, 24},   {"cdouble", 16, 53}, {"struct", 0, 0},
    {"image2d_t", 0, 0}, {"image3d_t", 0, 0}, {"sampler_t", 0, 0},
}};

constexpr const KindFacts& facts_of(Kind kind) { return kind_facts[static_cast<std::size_t>(kind)]; }

struct Record;

struct TypeData {
  Kind kind = Kind::none;
  std::uint8_t lanes = 1;
  std::uint8_t mask_bytes = 0;  // a vector mask has the lane size of what was compared
  const Record* record = nullptr;
};

constexpr const TypeData& data_of(const Type& type);

}  // namespace detail

class Type {
 public:
  /// `void`: the result of a helper that returns nothing.
  constexpr Type() = default;
  constexpr explicit Type(detail::TypeData data) : data_(data) {}

  /// The same element with 1, 2, 3, 4, 8 or 16 lanes.
  [[nodiscard]] Type vector(int lanes, Location where = Location::here()) const;
  /// One lane of a vector.
  [[nodiscard]] constexpr Type element() const { return Type({data_.kind, 1, 0, data_.record}); }
  /// The type that values are computed in: float for the 8- and 16-bit floats, which are storage formats.
  [[nodiscard]] constexpr Type arithmetic() const { return is_storage_only() ? with(detail::Kind::f32) : *this; }
  /// The type of a complex number's parts; any other type is its own.
  [[nodiscard]] constexpr Type real() const {
    if (!is_complex()) return *this;
    return with(data_.kind == detail::Kind::complex_f32 ? detail::Kind::f32 : detail::Kind::f64);
  }

  [[nodiscard]] constexpr int lanes() const { return data_.lanes; }
  /// Size in memory. Three lanes take the room of four.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::size_t alignment() const;
  /// As in messages: `float4`, `cdouble`, or a struct's name.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] constexpr bool is_mask() const { return data_.kind == detail::Kind::mask; }
  [[nodiscard]] constexpr bool is_integer() const { return within(detail::Kind::i8, detail::Kind::u64); }
  [[nodiscard]] constexpr bool is_unsigned() const {
    using detail::Kind;
    return data_.kind == Kind::u8 || data_.kind == Kind::u16 || data_.kind == Kind::u32 || data_.kind == Kind::u64;
  }
  /// Real floating point, the storage formats included.
  [[nodiscard]] constexpr bool is_floating() const { return within(detail::Kind::f8_e4m3, detail::Kind::f64); }
  [[nodiscard]] constexpr bool is_complex() const {
    return within(detail::Kind::complex_f32, detail::Kind::complex_f64);
  }
  [[nodiscard]] constexpr bool is_number() const { return within(detail::Kind::i8, detail::Kind::complex_f64); }
  [[nodiscard]] constexpr bool is_storage_only() const { return within(detail::Kind::f8_e4m3, detail::Kind::bf16); }

  friend constexpr bool operator==(const Type& a, const Type& b) {
    return a.data_.kind == b.data_.kind && a.data_.lanes == b.data_.lanes && a.data_.mask_bytes == b.data_.mask_bytes &&
           a.data_.record == b.data_.record;
  }
  friend constexpr bool operator!=(const Type& a, const Type& b) { return !(a == b); }

 private:
  friend constexpr const detail::TypeData& detail::data_of(const Type& type);

  [[nodiscard]] constexpr Type with(detail::Kind kind) const { return Type({kind, data_.lanes, 0, nullptr}); }
  [[nodiscard]] constexpr bool within(detail::Kind first, detail::Kind last) const {
    return first <= data_.kind && data_.kind <= last;
  }

  detail::TypeData data_;
};

namespace detail {

/// The vector of reals that has the parts of a complex number, or of a vector of up to eight, in their order.
inline Type as_reals(Type complex) { return complex.element().real().vector(2 * complex.lanes()); }

struct RecordField {
  std::string name;
  Type type;
  int count = 0;  // elements of an array field; 0 for a plain one
  std::size_t offset = 0;
};

struct Record {
  std::string name;
  std::vector<RecordField> fields;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  const Record* older = nullptr;  // records outlive their programs, so that a Type never dangles
};

constexpr const TypeData& data_of(const Type& type) { return type.data_; }
constexpr Kind kind_of(const Type& type) { return data_of(type).kind; }
constexpr Type type_from(Kind kind, int lanes = 1) {
  return Type({kind, static_cast<std::uint8_t>(lanes), 0, nullptr});
}

constexpr int lane_bytes(const Type& type) {
  return type.is_mask() && type.lanes() > 1 ? data_of(type).mask_bytes : facts_of(kind_of(type)).bytes;
}
constexpr int lane_bits(const Type& type) { return 8 * lane_bytes(type); }
inline std::int64_t bytes_of(Type type) { return static_cast<std::int64_t>(type.bytes()); }

constexpr Type integer_type(int bytes, bool is_unsigned, int lanes = 1) {
  const int step = (bytes >= 2 ? 2 : 0) + (bytes >= 4 ? 2 : 0) + (bytes >= 8 ? 2 : 0) + (is_unsigned ? 1 : 0);
  return type_from(static_cast<Kind>(static_cast<int>(Kind::i8) + step), lanes);
}

constexpr bool is_narrow(const Type& type) { return type.is_integer() && lane_bits(type) < 32; }
constexpr Type signed_twin(const Type& type) { return integer_type(lane_bytes(type), false, type.lanes()); }
constexpr Type unsigned_twin(const Type& type) { return integer_type(lane_bytes(type), true, type.lanes()); }

/// What comparing two values of this type gives.
constexpr Type mask_for(const Type& type) {
  const int bytes = type.lanes() == 1 ? 0 : lane_bytes(type.real());
  return Type({Kind::mask, data_of(type).lanes, static_cast<std::uint8_t>(bytes), nullptr});
}

}  // namespace detail

inline Type Type::vector(int lanes, Location where) const {
  if (lanes != 1 && lanes != 2 && lanes != 3 && lanes != 4 && lanes != 8 && lanes != 16) {
    throw DslError(where, "a vector has 1, 2, 3, 4, 8 or 16 lanes, not " + std::to_string(lanes));
  }
  if (lanes == 1) return element();
  if (is_mask()) return detail::mask_for(detail::integer_type(data_.lanes > 1 ? data_.mask_bytes : 4, false, lanes));
  if (!is_number()) throw DslError(where, "there are no vectors of " + name());
  return detail::type_from(data_.kind, lanes);
}

inline std::size_t Type::bytes() const {
  if (data_.record != nullptr) return data_.record->bytes;
  return static_cast<std::size_t>(detail::lane_bytes(*this)) * (lanes() == 3 ? 4U : data_.lanes);
}

inline std::size_t Type::alignment() const {
  if (data_.record != nullptr) return data_.record->alignment;
  constexpr std::size_t widest_builtin = 128;  // buffers are aligned no further than this
  return bytes() < widest_builtin ? bytes() : widest_builtin;
}

inline std::string Type::name() const {
  if (data_.record != nullptr) return data_.record->name;
  return detail::facts_of(data_.kind).name + (lanes() > 1 ? std::to_string(lanes()) : "");
}

inline constexpr Type boolean = detail::type_from(detail::Kind::mask);
inline constexpr Type i8 = detail::type_from(detail::Kind::i8);
inline constexpr Type u8 = detail::type_from(detail::Kind::u8);
inline constexpr Type i16 = detail::type_from(detail::Kind::i16);
inline constexpr Type u16 = detail::type_from(detail::Kind::u16);
inline constexpr Type i32 = detail::type_from(detail::Kind::i32);
inline constexpr Type u32 = detail::type_from(detail::Kind::u32);
inline constexpr Type i64 = detail::type_from(detail::Kind::i64);
inline constexpr Type u64 = detail::type_from(detail::Kind::u64);
inline constexpr Type f8_e4m3 = detail::type_from(detail::Kind::f8_e4m3);
inline constexpr Type f8_e5m2 = detail::type_from(detail::Kind::f8_e5m2);
inline constexpr Type f16 = detail::type_from(detail::Kind::f16);
inline constexpr Type bf16 = detail::type_from(detail::Kind::bf16);
/// A half that is computed in half, on OpenCL devices with cl_khr_fp16. In memory it is the same as `f16`.
inline constexpr Type f16_native = detail::type_from(detail::Kind::f16_native);
inline constexpr Type f32 = detail::type_from(detail::Kind::f32);
inline constexpr Type f64 = detail::type_from(detail::Kind::f64);
inline constexpr Type complex_f32 = detail::type_from(detail::Kind::complex_f32);
inline constexpr Type complex_f64 = detail::type_from(detail::Kind::complex_f64);

}  // namespace kgen
