// Picks the one tuning entry that a command line means.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "kgen/dump/options.hpp"
#include "kgen/tune/file.hpp"

namespace kgen::detail {

inline std::string entries_text(const std::vector<TuningEntry>& entries) {
  std::string text;
  for (const TuningEntry& entry : entries)
    text += "\n  " + entry.choice.family + " for " + workload_text(entry.workload);
  return text;
}

inline bool is_wanted(const Workload& tuned, const DumpOptions& options, const std::optional<Type>& precision) {
  return (!precision || tuned.precision == precision->name()) &&
         folded(tuned.device).find(folded(options.device)) != std::string::npos &&
         (options.shape.empty() || shape_class(tuned.shape) == shape_class(parse_shape(options.shape))) &&
         (options.variant.empty() || tuned.variant.empty() || folded(tuned.variant) == folded(options.variant));
}

/// The entry for the family of this name or, if there is none, the winner for the routine of this name.
inline TuningEntry tuned_entry(const DumpOptions& options, const std::string& name,
                               const std::optional<Type>& precision) {
  Tuning tuning;
  for (const std::string& path : options.tuning_files) tuning.merge(read_tuning(path));
  std::vector<TuningEntry> of_family;
  std::vector<TuningEntry> winners;
  for (const TuningEntry& entry : tuning.entries()) {
    if (!is_wanted(entry.workload, options, precision)) continue;
    if (entry.choice.family == name) of_family.push_back(entry);
    if (entry.workload.routine == name && tuning.find(entry.workload).front().choice == entry.choice) {
      winners.push_back(entry);
    }
  }
  const std::vector<TuningEntry>& found = of_family.empty() ? winners : of_family;
  const std::string files = joined(options.tuning_files);
  if (found.empty()) {
    throw FileError(files + ": no entry matches " + name + " with these options" +
                    (tuning.entries().empty() ? "" : "; there are:" + entries_text(tuning.entries())));
  }
  const auto differs = [&](const TuningEntry& entry) {
    return entry.choice != found[0].choice || entry.workload.precision != found[0].workload.precision;
  };
  if (std::any_of(found.begin(), found.end(), differs)) {
    throw FileError(files + ": several entries match; choose one with --device, --precision, --shape or --variant:" +
                    entries_text(found));
  }
  return found[0];
}

}  // namespace kgen::detail
