// One parameter of a family, as plain data.
#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kgen/support/text.hpp"

namespace kgen {

/// Values by parameter name. A bool is 0 or 1, and an enum is its number.
using Settings = std::map<std::string, int>;

struct Parameter {
  std::string name;
  std::string meaning;
  /// False when it describes the problem, so that a tuner must leave it alone.
  bool tuned = true;
  int default_value = 0;
  /// The values worth trying.
  std::vector<int> candidates;
  /// For an enum, the name of each candidate.
  std::vector<std::string> labels;
  /// Whether any value but a candidate is refused. Otherwise `lowest` to `highest` are accepted.
  bool only_candidates = false;
  int lowest = 1;
  int highest = 1;
};

namespace detail {

/// Far above any real tile or group, and small enough that a generator can multiply two as `int`.
inline constexpr int largest_tuned_value = 32768;

/// What `tuned(...)` or `problem(...)` in a declaration says.
struct ParameterRole {
  bool tuned = true;
  std::vector<int> candidates;
  bool only_candidates = false;

  [[nodiscard]] ParameterRole only() const { return {tuned, candidates, true}; }
};

template <class... Values>
ParameterRole tuned(Values... values) {
  return {true, {static_cast<int>(values)...}};
}

template <class... Values>
ParameterRole problem(Values... values) {
  return {false, {static_cast<int>(values)...}};
}

/// `{"a", "b"}` from the text `tuned(Order::a, Order::b)`.
inline std::vector<std::string> enumerators_in(const std::string& role) {
  std::vector<std::string> labels;
  for (std::size_t start = role.find('('); start != std::string::npos && role[start] != ')';) {
    const std::size_t end = role.find_first_of(",)", start + 1);
    const std::size_t last = role.find_last_not_of(' ', end - 1);
    const std::size_t first = role.find_last_of("(,: ", last) + 1;
    if (first <= last) labels.push_back(role.substr(first, last + 1 - first));
    start = end;
  }
  return labels;
}

inline Parameter describe_integer(const char* name, int default_value, ParameterRole role, const char* meaning) {
  Parameter parameter;
  parameter.name = name;
  parameter.meaning = meaning;
  parameter.tuned = role.tuned;
  parameter.default_value = default_value;
  parameter.only_candidates = role.only_candidates;
  parameter.candidates = std::move(role.candidates);
  std::vector<int>& candidates = parameter.candidates;
  if (std::find(candidates.begin(), candidates.end(), default_value) == candidates.end()) {
    candidates.push_back(default_value);
  }
  parameter.highest = role.tuned ? largest_tuned_value : std::numeric_limits<int>::max();
  for (const int candidate : candidates) {
    parameter.lowest = std::min(parameter.lowest, candidate);
    parameter.highest = std::max(parameter.highest, candidate);
  }
  return parameter;
}

template <class Field>
Parameter describe(const char* name, Field default_value, ParameterRole role, const char* role_text,
                   const char* meaning) {
  static_assert(std::is_same_v<Field, int> || std::is_same_v<Field, bool> || std::is_enum_v<Field>,
                "a parameter is an int, a bool or an enum");
  if (std::is_same_v<Field, bool> && role.candidates.empty()) role.candidates = {0, 1};
  if (!std::is_same_v<Field, int>) role.only_candidates = true;
  Parameter parameter = describe_integer(name, static_cast<int>(default_value), std::move(role), meaning);
  if (std::is_same_v<Field, bool>) {  // a flag can be set either way, whichever is worth trying
    parameter.only_candidates = parameter.candidates.size() == 2;
    parameter.lowest = 0;
    parameter.highest = 1;
  }
  if (std::is_enum_v<Field>) parameter.labels = enumerators_in(role_text);
  return parameter;
}

/// The value as a user would type it.
inline std::string value_text(const Parameter& parameter, int value) {
  for (std::size_t i = 0; i < parameter.labels.size(); ++i) {
    if (parameter.candidates[i] == value) return parameter.labels[i];
  }
  return std::to_string(value);
}

inline std::string candidates_text(const Parameter& parameter) {
  return joined(texts_of(parameter.candidates, [&](int candidate) { return value_text(parameter, candidate); }));
}

/// Why the parameter cannot take this value whatever the others are, or nothing if it can.
inline std::string range_fault(const Parameter& parameter, int value) {
  const auto fault = [&](const std::string& demand) { return parameter.name + "=" + std::to_string(value) + demand; };
  if (parameter.only_candidates) {
    const std::vector<int>& allowed = parameter.candidates;
    if (std::find(allowed.begin(), allowed.end(), value) != allowed.end()) return "";
    return fault(" is not one of " + candidates_text(parameter));
  }
  if (value < parameter.lowest) return fault(" must be at least " + std::to_string(parameter.lowest));
  if (value > parameter.highest) return fault(" must be at most " + std::to_string(parameter.highest));
  return "";
}

/// Likewise for the first of these values that is out of range.
inline std::string range_fault(const std::vector<Parameter>& parameters, const std::vector<int>& values) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (std::string fault = range_fault(parameters[i], values[i]); !fault.empty()) return fault;
  }
  return "";
}

/// `MWG=64 NWG=64 ...` in the order of declaration, as kgen-dump accepts it.
inline std::string settings_text(const std::vector<Parameter>& parameters, const std::vector<int>& values) {
  std::string text;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    text += (i == 0 ? "" : " ") + parameters[i].name + "=" + value_text(parameters[i], values[i]);
  }
  return text;
}

}  // namespace detail
}  // namespace kgen
