// Values, and the argument types that capture the author's line.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kgen/dsl/workspace.hpp"
#include "kgen/ir/reserved.hpp"

namespace kgen {

class Operand;
class Pointer;
class Ref;
class Var;

inline Operand in_hex(Operand number);

namespace detail {

/// The text that a call is given. Unlike a string_view, it refuses a null pointer.
class Text : public std::string_view {
 public:
  Text(const char* text, Location where = Location::here())
      : std::string_view(text != nullptr ? text : throw DslError(where, "this text is a null pointer")) {}
  template <
      class String,
      std::enable_if_t<std::is_class_v<String> && std::is_convertible_v<const String&, std::string_view>, int> = 0>
  Text(const String& text) : std::string_view(text) {}
};

using ExprHandle = Handle<const Expr>;

inline ExprHandle handle_of(const Expr* expr) { return {expr, workspace_of(*expr).lifetime}; }

}  // namespace detail

/// A name in the generated source. It keeps a copy of its text.
class Name {
 public:
  Name(const char* text, Location where = Location::here()) : text_(detail::Text(text, where)), where_(where) {}
  Name(std::string text, Location where = Location::here()) : text_(std::move(text)), where_(where) {}

  /// Throws DslError unless it is a C identifier.
  [[nodiscard]] std::string_view text() const {
    if (detail::is_identifier(text_)) return text_;
    throw DslError(where_, detail::cat({"'", text_, "' is not a name: use ASCII letters, digits and underscores, ",
                                        "and do not start with a digit"}));
  }
  [[nodiscard]] Location where() const { return where_; }

 private:
  std::string text_;
  Location where_;
};

/// An expression. It can be copied but not assigned, since assignment in C++ would not reach the device.
/// Like every handle, it throws if it is used once its Program has gone.
class Value {
 public:
  explicit Value(const detail::Expr* expr) : expr_(detail::handle_of(expr)) {}
  explicit Value(std::nullptr_t) = delete;  // `Value(0)` is no number: write `k.literal(i32, 0)`
  Value(const Var& variable, Location where = Location::here());
  Value(Ref&& place, Location where = Location::here());
  Value(const Ref&) = delete;  // `auto x = p[i]` is no copy: keep the element with k.let
  Value(const Value&) = default;
  Value& operator=(const Value&) = delete;  // for a value that changes, declare a variable with k.var
  ~Value() = default;

  [[nodiscard]] Type type() const { return expr_->type; }
  /// The value of an integer or a condition that depends only on constants.
  [[nodiscard]] std::optional<std::int64_t> known() const {
    return expr_->known ? std::optional<std::int64_t>(expr_->number) : std::nullopt;
  }

  /// Lane 0 of a scalar is the scalar, so that one description serves every width.
  [[nodiscard]] Value lane(int index, Location where = Location::here()) const;
  [[nodiscard]] Value lanes(std::initializer_list<int> indices, Location where = Location::here()) const;
  [[nodiscard]] Value field(Name name) const;
  /// One element of a field that is an array.
  [[nodiscard]] Value field(Name name, const Operand& index) const;

 private:
  friend class Operand;

  detail::ExprHandle expr_;
};

namespace detail {

struct OperandData {
  const Expr* expr = nullptr;  // null for a C++ number
  Type natural;                // that number's own type
  std::int64_t number = 0;
  long double real = 0;
  Location where;
  Lease lease = {};
  bool in_hex = false;
};

const OperandData& data_of(const Operand& operand);

template <class Number>
constexpr Type natural_type() {
  static_assert(!std::is_integral_v<Number> || sizeof(Number) <= 8, "a device has no integer of over 64 bits");
  if constexpr (std::is_same_v<Number, bool>) return boolean;
  if constexpr (std::is_floating_point_v<Number>) return sizeof(Number) == sizeof(float) ? f32 : f64;
  return integer_type(sizeof(Number), std::is_unsigned_v<Number>);
}

}  // namespace detail

/// Whatever an operator or a statement accepts: a handle or a C++ number, with the line where it was written.
class Operand {
 public:
  Operand(const Value& value, Location where = Location::here()) : Operand(value.expr_.at(where), where, 0) {}
  Operand(const Var& variable, Location where = Location::here()) : Operand(Value(variable, where), where) {}
  Operand(Ref&& place, Location where = Location::here()) : Operand(Value(static_cast<Ref&&>(place), where), where) {}
  Operand(const Ref&) = delete;  // `auto x = p[i]` is no copy: keep the element with k.let
  Operand(const Pointer& pointer, Location where = Location::here());
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Operand(Number number, Location where = Location::here())
      : data_{nullptr, detail::natural_type<Number>(), 0, static_cast<long double>(number), where} {
    if constexpr (std::is_integral_v<Number>) data_.number = static_cast<std::int64_t>(+number);
  }

  /// A C++ number has its own type until it meets a device value.
  [[nodiscard]] Type type() const { return detail::data_of(*this).expr != nullptr ? data_.expr->type : data_.natural; }
  [[nodiscard]] std::optional<std::int64_t> known() const {
    if (detail::data_of(*this).expr != nullptr) return Value(data_.expr).known();
    return data_.natural.is_floating() ? std::nullopt : std::optional<std::int64_t>(data_.number);
  }
  [[nodiscard]] Location where() const { return data_.where; }

 private:
  friend const detail::OperandData& detail::data_of(const Operand& operand);
  friend Operand in_hex(Operand number);

  Operand(const detail::Expr* expr, Location where, int /*tag*/)
      : data_{expr, {}, 0, 0, where, detail::workspace_of(*expr).lifetime.lease()} {}

  detail::OperandData data_;
};

/// A C++ integer that the source shows in hexadecimal, as in `bits & in_hex(0xff)`.
inline Operand in_hex(Operand number) {
  if (number.data_.expr != nullptr || !number.type().is_integer())
    throw DslError(number.where(), "in_hex() takes a C++ integer");
  number.data_.in_hex = true;
  return number;
}

namespace detail {

inline const OperandData& data_of(const Operand& operand) {
  operand.data_.lease.check(operand.data_.where);
  return operand.data_;
}

/// The operands of one operation, however they were listed.
using Operands = ListView<Operand>;

[[noreturn]] inline void refuse(Location where, std::initializer_list<std::string_view> cause) {
  throw DslError(where, cat(cause));
}

}  // namespace detail
}  // namespace kgen
