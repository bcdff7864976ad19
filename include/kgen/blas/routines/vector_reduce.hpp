// Plans the routines that turn vectors into one number.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/vector_search.hpp"
#include "kgen/kernels/blas/vector_sums.hpp"

namespace kgen::detail::blas {

struct ReduceProblem {
  Type type;
  Index n = 0;
  Vectors vectors;
  VectorOperand result;
  /// What each slice leaves for the second kernel: arrays of these types, with so many elements for a slice.
  std::vector<std::pair<Type, Index>> parts;
  /// The first kernel's arguments between the vectors and the parts.
  HostArguments scalars = {};
};

inline Index slice_length(const Plan& plan, const ReduceProblem& reduce, Index tile) {
  // A slice must repay the second launch. Short ones keep rounding errors small, and loops within any driver's limit.
  const Index least = std::max<Index>(tile, (plan.on_cpu() ? 256 * 1024 : 32 * 1024) / bytes_of(reduce.type));
  const Index to_fill = ceil_div(reduce.n, 8 * Index{plan.device().compute_units});
  constexpr Index most_steps = 4096;
  constexpr Index most_slices = 16384;
  return round_up(std::max({least, std::min(to_fill, most_steps * tile), ceil_div(reduce.n, most_slices)}), tile);
}

template <class Generate>
void plan_reduction(Plan& plan, std::string_view family, const Generate& generate, const ReduceProblem& reduce) {
  plan.fitted([&] {
    blas_kernels::VectorReduceParameters p;
    p.vw = widest_load(plan, reduce.type);
    p.wgs = plan.on_cpu() ? 1 : group_size(plan, 256);
    // With gaps, a lone work-item would add one element at a time, which is slow and loses digits.
    if (plan.on_cpu() && !aligned_to(reduce.vectors, 1)) p.vw = 1, p.loads = 8;
    fit_width(plan, p, [&](int lanes) { return aligned_to(reduce.vectors, lanes); });
    const BuiltKernels& kernels = plan.kernels(family, generate, reduce.type, p);
    const Index slice = slice_length(plan, reduce, p.tile());
    const Index slices = std::max<Index>(1, ceil_div(reduce.n, slice));

    HostArguments outputs;
    for (const auto& [type, count] : reduce.parts) {
      const MatrixOperand part = slices > 1 ? plan.scratch(type, count, slices) : MatrixOperand{};
      outputs.insert(outputs.end(), {part.memory, part.offset});
    }
    outputs.insert(outputs.end(), {reduce.result.memory, reduce.result.offset});
    HostArguments arguments{reduce.n, slice};
    append(arguments, reduce.vectors);
    arguments.insert(arguments.end(), reduce.scalars.begin(), reduce.scalars.end());
    arguments.insert(arguments.end(), outputs.begin(), outputs.end());
    plan.launch(kernels[0], {slices}, std::move(arguments));
    outputs.insert(outputs.begin(), slices);
    if (slices > 1) plan.launch(kernels[1], {1}, std::move(outputs));
  });
}

}  // namespace kgen::detail::blas
