// The tuner, for any families. It needs nlohmann_json and a POSIX system.
#pragma once

#include <algorithm>
#include <cmath>

#include "kgen/runtime/device_info.hpp"
#include "kgen/tune/file.hpp"
#include "kgen/tune/job.hpp"
#include "kgen/tune/tournament.hpp"

namespace kgen {

/// Searches the job's families for the fastest right kernel. Ctrl-C ends the search and keeps what it has.
///
/// Candidates run in forked processes, and OpenCL drivers do not survive a fork: call this before this process makes
/// any OpenCL or CUDA call of its own.
inline TuningResult tune(const TuningJob& job, const TuningOptions& options = {}) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw ArgumentError(rule);
  };
  require(!detail::driver_started,
          "tune() must run before this process uses OpenCL, since drivers do not survive the fork of a worker: "
          "choose the device in the job's `open`");
  require(!job.families.empty(), "the job has no families");
  require(job.open != nullptr, "the job has no `open` function");
  require(!job.shape.empty() && *std::min_element(job.shape.begin(), job.shape.end()) > 0,
          "the job's shape needs sizes of at least 1");
  require(options.budget_seconds > 0 && std::isfinite(options.budget_seconds), "the budget must be above 0 seconds");
  require(options.timeout_seconds >= 0, "the timeout cannot be negative");
  require(options.workers >= 1 && options.workers <= 64, "there must be 1 to 64 workers");
  // A file that cannot be updated is refused before any time is spent.
  if (!options.file.empty()) detail::naming_file(options.file, [&] { detail::tuning_to_update(options.file); });
  const detail::Interruption interruption;
  return detail::Tournament(job, options).run();
}

}  // namespace kgen
