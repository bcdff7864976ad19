// The one spelling that each word of a tuning entry is compared in.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "kgen/family/precision_names.hpp"
#include "kgen/support/environment.hpp"
#include "kgen/tune/entry.hpp"

namespace kgen::detail {

/// Each size as its nearest power of two: 1024 stands for 768 to 1535, and 8192 for all from 6144 up.
inline std::vector<std::size_t> shape_class(std::vector<std::size_t> shape) {
  const std::size_t largest = shape.size() == 1 ? std::size_t{1} << 26U : 8192;
  for (std::size_t& size : shape) {
    std::size_t power = 1;
    while (power < largest && size >= power + (power + 1) / 2) power *= 2;
    size = power;
  }
  return shape;
}

/// A routine for which kgen::Blas reads tuning entries.
struct TunedRoutine {
  const char* name;
  const char* sizes;
  const char* variants;
  const char* families;
};

inline constexpr std::array<TunedRoutine, 5> tuned_routines{{
    {"gemm", "M N K", "NN NT TN TT", "gemm gemm-direct gemm-cpu gemm-pipelined gemm-tensor gemm-as-reals gemv"},
    {"gemv", "M N", "N T", "gemv"},
    {"ger", "M N", "", "ger rank-update"},
    {"omatcopy", "M N", "T N", "matrix-copy transpose transpose-pad copy-pad"},
    {"axpy", "N", "", "axpy"},
}};

inline const TunedRoutine* tuned_routine(const std::string& name) {
  const std::string wanted = in_lower_case(name);
  for (const TunedRoutine& routine : tuned_routines) {
    if (wanted == routine.name) return &routine;
  }
  return nullptr;
}

inline std::string single_spaced(const std::string& text) { return joined(words_of(text), " "); }

/// The one of `names` that differs from `typed` only in letter case or in `-` for `_`, or else `typed`.
inline std::string spelt_as(const char* names, const std::string& typed) {
  const std::string wanted = folded(typed);
  for (const std::string& name : words_of(names)) {
    if (folded(name) == wanted) return name;
  }
  return typed;
}

/// Gives kgen's own words their usual spelling. Those of a user's routine keep their letter case.
inline Workload in_usual_spelling(Workload workload) {
  workload.device = trimmed(workload.device);  // some drivers pad their device's name
  for (std::string* word : {&workload.routine, &workload.precision, &workload.variant}) *word = single_spaced(*word);
  if (const auto precision = precision_named(workload.precision)) workload.precision = precision->name();
  if (const TunedRoutine* routine = tuned_routine(workload.routine)) {
    workload.routine = routine->name;
    // A conjugate transpose runs the same kernel as a transpose.
    const std::string letters = replaced(in_lower_case(joined(words_of(workload.variant, " ,"), "")), "c", "t");
    const std::string variant = spelt_as(routine->variants, letters);
    if (variant != letters) workload.variant = variant;
  }
  return workload;
}

/// An entry that names one of kgen::Blas's routines and one of its families is meant for it. Throws ParameterError if
/// no call could match it.
inline void fit_to_routine(TuningEntry& entry, const TunedRoutine& routine) {
  Workload& workload = entry.workload;
  if (workload.device.empty()) throw ParameterError("it names no device");
  const Type precision = parse_precision(workload.precision);
  const std::vector<std::string> sizes = words_of(routine.sizes);
  if (workload.shape.size() == 1) workload.shape.assign(sizes.size(), std::size_t{workload.shape[0]});
  if (workload.shape.size() != sizes.size()) {
    throw ParameterError("the shape of " + workload.routine + " is " + joined(sizes, "x") + ", or one number for all");
  }
  if (!workload.variant.empty()) {
    const std::vector<std::string> variants = words_of(routine.variants);
    if (variants.empty()) throw ParameterError(workload.routine + " has no variants, but got " + workload.variant);
    find_name<ParameterError>("variant", workload.variant, variants);
  }
  Settings settings;
  for (const auto& [name, value] : entry.choice.settings) {
    if (folded(name) != "precision") {
      settings[single_spaced(name)] = value;
    } else if (parse_precision(std::to_string(value)) != precision) {  // as CLBlast's tuners list it
      throw ParameterError(name + "=" + std::to_string(value) + " is not the entry's precision, " + precision.name());
    }
  }
  entry.choice.settings = std::move(settings);
}

inline TuningEntry in_usual_spelling(TuningEntry entry) {
  entry.workload = in_usual_spelling(std::move(entry.workload));
  entry.choice.family = single_spaced(entry.choice.family);
  if (const TunedRoutine* routine = tuned_routine(entry.workload.routine)) {
    entry.choice.family = spelt_as(routine->families, entry.choice.family);
    if (lists(cat({" ", routine->families, " "}), entry.choice.family)) fit_to_routine(entry, *routine);
  }
  return entry;
}

}  // namespace kgen::detail
