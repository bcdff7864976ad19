// A generator with its parameters' C++ type erased, for tools that choose a kernel by name.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kgen/family/parameter_space.hpp"
#include "kgen/kgen.hpp"

namespace kgen {

class Family {
 public:
  /// `Parameters` is a struct declared with KGEN_PARAMETERS. The first precision is the default.
  template <class Parameters>
  Family(std::string name, std::string summary, std::vector<Type> precisions,
         Program (*generator)(Type, const Parameters&))
      : Family(std::move(name), std::move(summary), std::move(precisions), ParameterSpace::of<Parameters>(),
               [generator](Type precision, const Settings& settings) {
                 return generator(precision, from_settings<Parameters>(settings));
               }) {}

  /// For parameters that are known only at run time. `describe` is given a value for each.
  Family(std::string name, std::string summary, std::vector<Type> precisions, const ParameterSpace& space,
         std::function<Program(Type, const Settings&)> describe)
      : name_(std::move(name)),
        summary_(std::move(summary)),
        precisions_(std::move(precisions)),
        space_(space),
        describe_(std::move(describe)) {
    if (precisions_.empty()) throw ArgumentError("the family " + name_ + " needs at least one precision");
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& summary() const { return summary_; }
  [[nodiscard]] const std::vector<Type>& precisions() const { return precisions_; }
  [[nodiscard]] const ParameterSpace& space() const { return space_; }

  /// Parameters that the settings leave out keep their defaults. Throws ParameterError.
  [[nodiscard]] Program program(Type precision, const Settings& settings = {}) const {
    if (std::find(precisions_.begin(), precisions_.end(), precision) == precisions_.end()) {
      throw ParameterError(name_ + " has no " + precision.name() + " version; it has " +
                           detail::joined(detail::texts_of(precisions_, &Type::name)));
    }
    return describe_(precision, space_.complete(settings));
  }

  [[nodiscard]] Source generate(Type precision, const Settings& settings = {}, const Target& target = {}) const {
    return kgen::generate(program(precision, settings), target);
  }

 private:
  std::string name_;
  std::string summary_;
  std::vector<Type> precisions_;
  ParameterSpace space_;
  std::function<Program(Type, const Settings&)> describe_;
};

/// Names match in any letter case. Throws ParameterError with the nearest name.
inline const Family& find_family(const std::vector<Family>& families, std::string_view name) {
  return families[detail::find_name<ParameterError>("kernel", std::string(name),
                                                    detail::texts_of(families, &Family::name))];
}

}  // namespace kgen
