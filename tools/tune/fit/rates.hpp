// Fits a device's rates to its times, and judges the choices that follow from them.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/gemm/estimate.hpp"

namespace kgen::tools::fit {

using detail::blas::KernelKind;
using detail::blas::Rates;
using detail::blas::Work;

struct Timed {
  Work work;
  double nanoseconds = 0;
};

/// The ways of one product.
struct Race {
  Type precision;
  std::vector<Timed> ways;
  bool is_held_out = false;
};

/// By the precision's name. What it lacks is built in.
using RateTable = std::map<std::pair<std::string, KernelKind>, Rates>;

/// From the races that are not held out.
RateTable fitted_rates(const std::vector<Race>& races);

struct Verdict {
  /// The speed of the chosen way over that of the fastest that was timed: the geometric mean, and the least.
  double mean = 1;
  double least = 1;
  /// The median factor between an estimate and its time.
  double error = 1;
};

Verdict judge(const std::vector<Race>& races, const RateTable& table);

}  // namespace kgen::tools::fit
