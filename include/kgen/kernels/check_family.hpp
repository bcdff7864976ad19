// Runs the checks of `generate` over a family's variants, with no device.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kgen/kernels/family.hpp"
#include "kgen/runtime/device_info.hpp"

namespace kgen {

struct FamilyCheckOptions {
  /// Parameters that keep one value.
  Settings fixed = {};
  /// For a space too large to walk: this many sets in each precision, drawn with a fixed seed. 0 takes every set.
  std::size_t sample = 0;
  Target target = {};
  /// Limits to hold each variant to. It is plain data, so it can describe a device that is not here.
  std::optional<DeviceInfo> device = {};
};

struct FamilyReport {
  struct Fault {
    Type precision;
    Settings settings;
    std::string message;
  };

  std::size_t variants = 0;
  /// Those whose description is wrong.
  std::vector<Fault> mistakes;
  /// Those past a limit of kgen or of the device, which a tuner would skip.
  std::vector<Fault> too_large;
};

/// Every valid combination of candidates, in every precision.
inline FamilyReport check_family(const Family& family, const FamilyCheckOptions& options = {}) {
  FamilyReport report;
  const auto check = [&](const Settings& settings) {
    for (const Type precision : family.precisions()) {
      report.variants++;
      try {
        const Source source = family.generate(precision, settings, options.target);
        if (options.device) check_limits(*options.device, source);
      } catch (const DslError& error) {
        report.mistakes.push_back({precision, settings, error.what()});
      } catch (const ParameterError& error) {
        report.too_large.push_back({precision, settings, error.what()});
      }
    }
  };
  if (options.sample == 0) {
    family.space().for_each(check, options.fixed);
  } else {
    for (const Settings& settings : family.space().sample(options.sample, 1, options.fixed)) check(settings);
  }
  if (report.variants == 0)
    throw ParameterError("no set of parameters of " + family.name() + " is valid with those that are fixed");
  return report;
}

}  // namespace kgen
