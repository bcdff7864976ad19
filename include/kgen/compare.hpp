// Whether two OpenCL C sources compute the same, and how fast: the golden test for kernels whose text differs.
#pragma once

#include "kgen/compare/comparer.hpp"
#include "kgen/opencl.hpp"

namespace kgen {

/// Runs both on the queue's device, in a context of their own. Throws BuildError if either does not build, and
/// ArgumentError if the plan does not suit them or shows nothing.
[[nodiscard]] inline CompareResult compare(detail::QueueView queue, const KernelText& original,
                                           const KernelText& candidate, const ComparePlan& plan) {
  detail::comparing::Comparer comparer(queue, original, candidate, plan);
  CompareResult result = comparer.check();
  comparer.time(result);
  return result;
}

}  // namespace kgen
