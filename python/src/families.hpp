// Generated sources, described in the JSON that kgen-dump prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kgen/family/dump/report.hpp"
#include "kgen/kernels/catalogue.hpp"
#include "kgen/opencl.hpp"

namespace kgen::python {

inline std::string families_json() {
  detail::Json all = detail::Json::array();
  for (const Family& family : kernels::catalogue()) all.push_back(detail::family_json(family));
  return all.dump();
}

class Generated {
 public:
  /// `device` is a cl_device_id, or 0. `precisions` is empty, or has the one that is asked for.
  Generated(const std::string& name, const std::vector<std::string>& precisions,
            const std::map<std::string, std::string>& parameters, std::intptr_t device, const std::string& language) {
    const Family& family = find_family(kernels::catalogue(), name);
    std::vector<detail::Assignment> assignments;
    for (const auto& [key, value] : parameters) assignments.push_back({key, value});
    const Type precision =
        detail::take_precision(assignments, precisions, family.space().parameters(), family.precisions())
            .value_or(family.precisions().front());
    const Settings settings = detail::parse_settings(family.space().parameters(), assignments);
    Target target =
        device == 0 ? Target() : device_info(cl::Device(reinterpret_cast<cl_device_id>(device), true)).target();
    const std::vector<std::string> names = detail::texts_of(detail::languages, &detail::LanguageFacts::name);
    target.language = detail::languages[detail::find_name<ParameterError>("target", language, names)].language;
    source_ = family.generate(precision, settings, target);
    json = detail::json_text(detail::source_json(family, precision, settings, source_));
  }

  /// Refuses sizes that the kernel cannot serve.
  [[nodiscard]] std::vector<std::size_t> global_size(std::size_t kernel,
                                                     const std::map<std::string, std::int64_t>& given) const {
    const EntryPoint& entry = source_.entries.at(kernel);
    if (entry.global_size.empty()) throw ArgumentError(entry.name + " has no formula for its global size");
    std::vector<NamedSize> sizes;
    for (const auto& [name, value] : given) sizes.push_back({name, value});
    for (const SizeFormula& requirement : entry.requirements) {
      if (const std::string values = requirement.breach(sizes); !values.empty())
        throw ArgumentError(entry.name + " needs " + requirement.text() + ", but " + values);
    }
    std::vector<std::size_t> global;
    for (const SizeFormula& formula : entry.global_size) global.push_back(formula.evaluate(sizes));
    return global;
  }

  std::string json;

 private:
  Source source_;
};

}  // namespace kgen::python
