// The rates that a tuning gives for a device.
#pragma once

#include <string>
#include <vector>

#include "kgen/blas/gemm/estimate.hpp"
#include "kgen/family/parameter_space.hpp"
#include "kgen/tune/tuning.hpp"

namespace kgen::detail::blas {

/// A user's own rates are the tuning entries of this routine: one for each precision, with a kind as its family.
inline constexpr const char* rates_routine = "gemm-rates";

/// Those that the tuning lacks are the built-in ones.
inline Rates tuned_rates(const Tuning& tuning, const std::string& device, Type type, KernelKind kind) {
  const KindFacts& facts = facts_of(kind);
  const std::vector<Parameter>& declared = Rates::kgen_declared();
  Settings settings = to_settings(facts.rates);
  try {
    for (const TuningEntry& entry : tuning.find({device, rates_routine, type.name(), {1}, ""})) {
      if (folded(entry.choice.family) != folded(facts.name)) continue;
      for (const auto& [name, value] : entry.choice.settings)
        settings[declared[position_of(declared, name)].name] = value;
    }
    return from_settings<Rates>(settings);
  } catch (const ParameterError& error) {
    throw ArgumentError(cat({"the tuning's ", rates_routine, " for ", facts.name, ": ", error.what()}));
  }
}

}  // namespace kgen::detail::blas
