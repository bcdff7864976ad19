// Typed reads from JSON, with messages that name the field.
#pragma once

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "kgen/ir/error.hpp"

namespace kgen::detail {

using Json = nlohmann::ordered_json;

/// A driver's strings need not be valid UTF-8.
inline std::string json_text(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

[[noreturn]] inline void refuse_json(const std::string& name, const Json& value, const std::string& wanted) {
  const std::string found = value.is_structured() ? std::string("an ") + value.type_name() : json_text(value);
  throw FileError("\"" + name + "\" is " + found + ", not " + wanted);
}

inline const Json& json_field(const Json& object, std::string_view wanted) {
  const std::string name(wanted);
  if (!object.contains(name)) throw FileError("\"" + name + "\" is missing");
  return object[name];
}

inline std::string string_field(const Json& object, const std::string& name) {
  const Json& value = json_field(object, name);
  if (!value.is_string()) refuse_json(name, value, "a string");
  return value.get<std::string>();
}

/// Some JSON tools write 64 as 64.0.
inline int whole_number(const std::string& name, const Json& value) {
  if (value.is_number()) {
    const auto number = value.get<double>();
    const bool fits = number >= std::numeric_limits<int>::min() && number <= std::numeric_limits<int>::max();
    if (fits && static_cast<double>(static_cast<int>(number)) == number) return static_cast<int>(number);
  }
  refuse_json(name, value, "a whole number of 32 bits");
}

inline double duration_field(const Json& object, const std::string& name) {
  const Json& value = json_field(object, name);
  if (!value.is_number() || value.get<double>() < 0) refuse_json(name, value, "a time");
  return value.get<double>();
}

}  // namespace kgen::detail
