// Split-K: each work-group writes a partial result to scratch memory, and a second kernel adds them up.
#pragma once

#include "kgen/blas/gemm/estimate.hpp"
#include "kgen/blas/gemm/problem.hpp"
#include "kgen/blas/routines/tiling.hpp"
#include "kgen/blocks/vectors.hpp"
#include "kgen/kernels/blas/gemm_split_sum.hpp"

namespace kgen::detail::blas {

/// The most partial results that fit in what is left of the scratch memory.
inline Index most_splits(const Plan& plan, const GemmProblem& gemm) {
  return plan.scratch_left(gemm.type.arithmetic()) / round_up(gemm.m, 8) / gemm.n / gemm.batch;
}

/// The work with a job for each part of each tile, and a launch that adds the parts.
inline Work with_split_k(Work work, const GemmProblem& gemm, Index tiles, Index splits) {
  work.jobs = tiles * splits;
  if (splits == 1) return work;
  work.parts = splits;
  work.add_pass(static_cast<double>(gemm.m * gemm.n * gemm.batch * bytes_of(gemm.type.arithmetic()) * (splits + 1)));
  return work;
}

/// The product that writes partial results, unscaled and unrounded. Split s of `item` is matrix `item * splits + s`.
inline GemmProblem into_partials(Plan& plan, GemmProblem gemm, Index splits) {
  static const Epilogue& as_float = *new Epilogue{{}, f32};
  gemm.c = plan.scratch_batch(gemm.type.arithmetic(), round_up(gemm.m, 8), gemm.n, gemm.batch * splits);
  gemm.alpha = 1;
  gemm.beta = 0;
  gemm.fusion = gemm.type.is_storage_only() ? Fusion{&as_float, 1} : Fusion{};
  return gemm;
}

/// Finishes `gemm` from its partial results. With none the sum is zero, and nothing is read.
inline void plan_split_k_reduction(Plan& plan, const GemmProblem& gemm, const MatrixOperand& partials, Index splits) {
  blas_kernels::GemmSplitSumParameters p;
  p.vw = run_length(gemm.type);
  while (p.vw > 1 && (gemm.m % p.vw != 0 || !gemm.c.aligned_to(p.vw) || !partials.aligned_to(p.vw))) p.vw /= 2;
  // Many splits of a small matrix: what counts is loads in flight, so take narrow ones, and many at once.
  constexpr Index few_splits = 4;
  constexpr Index elements_per_unit = 1024;
  p.batch = splits <= few_splits ? 4 : 16;
  if (splits > few_splits && gemm.m * gemm.n * gemm.batch < elements_per_unit * plan.device().compute_units) p.vw = 1;
  plan.fitted([&] {
    p.group = group_size(plan, p.group);
    plan.launch(plan.kernels("gemm-split-sum", blas_kernels::gemm_split_sum_with, gemm.type, p, gemm.fusion.variant,
                             gemm.fusion.epilogue())[0],
                {ceil_div(gemm.m / p.vw * gemm.n * gemm.batch, p.group)},
                gemm.with_result({gemm.m, gemm.n, gemm.batch, splits, partials.memory, partials.offset, partials.ld,
                                  partials.stride}));
  });
}

}  // namespace kgen::detail::blas
