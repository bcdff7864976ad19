// GEMM on a GPU's ordinary multiply-add units.
#pragma once

#include <string>

#include "kgen/blas/gemm/gpu_model.hpp"

namespace kgen::detail::blas {

inline void launch_pipelined(Plan& plan, const GemmProblem& gemm, blas_kernels::GemmPipelinedParameters p,
                             Index k_per_split) {
  p.op_a = static_cast<int>(gemm.op_a);
  p.op_b = static_cast<int>(gemm.op_b);
  p.aligned_a = a_in_whole_runs(gemm);
  p.aligned_b = b_in_whole_runs(gemm);
  p.aligned_c = in_whole_runs(gemm, gemm.c, gemm.m);
  const Index splits = ceil_div(gemm.k, k_per_split);
  GemmProblem reach = gemm;
  reach.batch *= splits;
  p.long_indices = reach.needs_long_indices();
  const auto& [a, b] = std::tie(gemm.a, gemm.b);
  plan.launch(plan.kernels("gemm-pipelined", blas_kernels::gemm_pipelined_with, gemm.type, p, gemm.fusion.variant,
                           gemm.fusion.epilogue())[0],
              {ceil_div(gemm.m, p.bm) * ceil_div(gemm.n, p.bn) * gemm.batch, splits},
              gemm.with_result({gemm.m, gemm.n, gemm.k, k_per_split, a.memory, a.offset, a.ld, a.stride, b.memory,
                                b.offset, b.ld, b.stride}));
}

struct PipelinedWay : GemmWay {
  PipelinedWay(const blas_kernels::GemmPipelinedParameters& tile, const PipelinedSplit& cut)
      : shape(tile), split(cut) {}

  [[nodiscard]] std::string name() const override {
    return shape_name({shape.bm, shape.bn, shape.bk}) + " in parts of " + std::to_string(split.k_each) +
           (split.whole() > 0 ? " after " + std::to_string(split.whole()) : "");
  }

  bool add_launches(Plan& plan, const GemmProblem& gemm) const override {
    const auto p = plan.choose("gemm-pipelined", shape);
    if (split.whole() > 0) launch_pipelined(plan, split.first(gemm), p, round_up(gemm.k, p.bk));
    const GemmProblem rest = split.rest(gemm);
    const Index splits = ceil_div(gemm.k, split.k_each);
    const GemmProblem product = splits == 1 ? rest : into_partials(plan, rest, splits);
    launch_pipelined(plan, product, p, split.k_each);
    if (splits > 1) plan_split_k_reduction(plan, rest, product.c, splits);
    return true;
  }

  blas_kernels::GemmPipelinedParameters shape;
  PipelinedSplit split;
};

/// False if it has nothing to offer.
inline bool offer_pipelined(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  const auto offer_tile = [&](const GpuTile& tile) {
    for_each_split(plan, gemm, tile, [&](const PipelinedSplit& split, const Work& work) {
      offers.add(PipelinedWay(tile.shape, split), work);
    });
  };
  if (!plan.prefers("gemm-pipelined"))
    return !plan.is_tuned() && !plan.on_cpu() && for_each_gpu_tile(plan, gemm.type, offer_tile);
  offer_tile(tile_like(plan, gemm.type, plan.tuned_or("gemm-pipelined", blas_kernels::GemmPipelinedParameters{})));
  return true;
}

}  // namespace kgen::detail::blas
