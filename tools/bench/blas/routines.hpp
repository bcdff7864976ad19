// The routines that the suites `blas` and `first-call` measure.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "case.hpp"

namespace bench::blas {

struct Sizes {
  size_t small;
  size_t odd;
  size_t large_on_cpu;
  size_t large_on_gpu;
};

struct Routine {
  std::string name;
  Sizes sizes;
  Ceiling ceiling;
  std::function<Work(const Case&)> work;
  /// One for each precision.
  std::vector<Calls> calls;
};

const std::vector<Routine>& routines();

}  // namespace bench::blas
