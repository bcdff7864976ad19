// A declaration of parameters with its C++ type erased: values by name, and the valid combinations of candidates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kgen/family/parameters.hpp"
#include "kgen/support/spelling.hpp"

namespace kgen {
namespace detail {

/// SplitMix64, so that a seed picks the same sets with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::size_t below(std::size_t count) {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return static_cast<std::size_t>((bits ^ (bits >> 31U)) % count);
  }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

/// The position of a parameter named in any letter case. Throws ParameterError with the nearest name.
inline std::size_t position_of(const std::vector<Parameter>& parameters, const std::string& name) {
  return find_name<ParameterError>("parameter", name, texts_of(parameters, &Parameter::name));
}

/// Every parameter's value in the order of declaration: its default, unless the settings name it.
inline std::vector<int> values_from(const std::vector<Parameter>& parameters, const Settings& settings) {
  std::vector<int> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) values.push_back(parameter.default_value);
  std::vector<bool> given(parameters.size());
  for (const auto& [name, value] : settings) {
    const std::size_t i = position_of(parameters, name);
    if (given[i] && values[i] != value) throw ParameterError(parameters[i].name + " is given two different values");
    given[i] = true;
    values[i] = value;
  }
  return values;
}

inline Settings settings_from(const std::vector<Parameter>& parameters, const std::vector<int>& values) {
  Settings settings;
  for (std::size_t i = 0; i < parameters.size(); ++i) settings[parameters[i].name] = values[i];
  return settings;
}

}  // namespace detail

/// The struct with these settings over its defaults. Names match in any letter case; rules are not yet checked.
template <class Parameters>
Parameters from_settings(const Settings& settings) {
  const std::vector<Parameter>& declared = Parameters::kgen_declared();
  const std::vector<int> values = detail::values_from(declared, settings);
  const std::string fault = detail::range_fault(declared, values);  // before a bool or an enum loses what was wrong
  if (!fault.empty()) throw ParameterError(fault);
  Parameters parameters;
  parameters.kgen_assign(values.data());
  return parameters;
}

template <class Parameters>
Settings to_settings(const Parameters& parameters) {
  return detail::settings_from(Parameters::kgen_declared(), parameters.kgen_values());
}

class ParameterSpace {
 public:
  template <class Parameters>
  static ParameterSpace of() {
    return {Parameters::kgen_declared(), &detail::fault_in<Parameters>};
  }

  /// For parameters that are known only at run time, and have no rules. They must outlive the space.
  static ParameterSpace of(const std::vector<Parameter>& parameters) { return {parameters, nullptr}; }

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return *parameters_; }

  /// These settings under their declared names, with defaults for the rest. Throws ParameterError if they are invalid.
  [[nodiscard]] Settings complete(const Settings& settings) const {
    const std::vector<int> values = detail::values_from(parameters(), settings);
    const std::string fault = first_fault(values, true);
    if (!fault.empty()) throw ParameterError(fault);
    return detail::settings_from(parameters(), values);
  }

  /// Whether `complete` would accept their values.
  [[nodiscard]] bool allows(const Settings& settings) const {
    return valid(detail::values_from(parameters(), settings));
  }

  /// Calls `visit(settings)` for every valid combination of candidates. Parameters in `fixed` keep that value.
  template <class Visit>
  void for_each(const Visit& visit, const Settings& fixed = {}) const {
    walk(choices(fixed), [&](const std::vector<int>& values) { visit(detail::settings_from(parameters(), values)); });
  }

  /// Distinct valid combinations, the same for a seed. Fewer than `count` if there are few, or they are very rare.
  [[nodiscard]] std::vector<Settings> sample(std::size_t count, std::uint64_t seed, const Settings& fixed = {}) const {
    constexpr double small_space = 20000;
    const Choices all = choices(fixed);
    double combinations = 1;
    for (const std::vector<int>& choice : all) combinations *= static_cast<double>(choice.size());
    detail::Dice dice(seed);
    std::vector<Settings> sets;
    for (const auto& values : combinations <= small_space ? deal(all, count, dice) : draw(all, count, dice)) {
      sets.push_back(detail::settings_from(parameters(), values));
    }
    return sets;
  }

 private:
  using Choices = std::vector<std::vector<int>>;
  using FaultIn = std::string (*)(const std::vector<int>&, bool);

  ParameterSpace(const std::vector<Parameter>& parameters, FaultIn fault_in)
      : parameters_(&parameters), fault_in_(fault_in) {}

  [[nodiscard]] std::string first_fault(const std::vector<int>& values, bool explain) const {
    return fault_in_ != nullptr ? fault_in_(values, explain) : detail::range_fault(parameters(), values);
  }

  [[nodiscard]] bool valid(const std::vector<int>& values) const { return first_fault(values, false).empty(); }

  [[nodiscard]] Choices choices(const Settings& fixed) const {
    Choices all;
    for (const Parameter& parameter : parameters()) all.push_back(parameter.candidates);
    for (const auto& [name, value] : fixed) all[detail::position_of(parameters(), name)] = {value};
    return all;
  }

  template <class Visit>
  void walk(const Choices& all, const Visit& visit) const {
    std::vector<std::size_t> odometer(all.size());
    std::vector<int> values(all.size());
    for (std::size_t wheel = 0; wheel < all.size();) {
      for (std::size_t i = 0; i < all.size(); ++i) values[i] = all[i][odometer[i]];
      if (valid(values)) visit(values);
      for (wheel = 0; wheel < all.size() && ++odometer[wheel] == all[wheel].size(); ++wheel) odometer[wheel] = 0;
    }
  }

  /// From the whole list of valid combinations, shuffled.
  [[nodiscard]] Choices deal(const Choices& all, std::size_t count, detail::Dice& dice) const {
    Choices deck;
    walk(all, [&](const std::vector<int>& values) { deck.push_back(values); });
    dice.shuffle(deck);
    if (deck.size() > count) deck.resize(count);
    return deck;
  }

  /// At random, until there are enough or a long run of draws finds nothing new.
  [[nodiscard]] Choices draw(const Choices& all, std::size_t count, detail::Dice& dice) const {
    constexpr int patience = 200000;
    Choices drawn;
    std::set<std::vector<int>> seen;
    std::vector<int> values(all.size());
    for (int misses = 0; drawn.size() < count && misses < patience; ++misses) {
      for (std::size_t i = 0; i < all.size(); ++i) values[i] = all[i][dice.below(all[i].size())];
      if (!valid(values) || !seen.insert(values).second) continue;
      drawn.push_back(values);
      misses = 0;
    }
    return drawn;
  }

  const std::vector<Parameter>* parameters_;
  FaultIn fault_in_;
};

}  // namespace kgen
