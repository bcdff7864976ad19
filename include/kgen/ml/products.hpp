// Plans the products of 8-bit operands, and those with quantised weights.
#pragma once

#include <algorithm>

#include "kgen/blas/gemm/chooser.hpp"
#include "kgen/ml/trial.hpp"

namespace kgen::detail::ml {

inline void plan_gemm_of_bytes(blas::Plan& plan, blas::GemmProblem gemm, Type result) {
  if (gemm.m == 0 || gemm.n == 0) return;
  plan.require_short_k(gemm.k);
  if (gemm.alpha == 0.0 || gemm.k == 0) gemm.alpha = 0, gemm.k = 0;
  const Epilogue rounding{{}, result};
  gemm.fusion = {&rounding, static_cast<std::uint64_t>(kind_of(result))};
  plan.fitted([&] {
    if (!plan_fastest(plan, gemm, blas::offer_kernels))
      throw ParameterError("this call needs more scratch memory than scratch_bytes");
  });
}

/// The matrices are row-major. W's offset and ld count `unit`s.
struct QuantisedCall {
  const WeightFormat& format;
  Type type;
  Type result;
  Type unit;
  Index tokens;
  Index n;
  Index k;
  blas::MatrixOperand x;
  blas::MatrixOperand w;
  blas::MatrixOperand y;
};

inline void plan_gemm_quantised(blas::Plan& plan, const QuantisedCall& call) {
  if (call.tokens == 0 || call.n == 0) return;
  plan.require_short_k(call.k);
  const WeightFormat& format = call.format;
  const int w_alignment = call.w.vector_bytes(call.unit);
  const int x_alignment = call.x.vector_bytes(call.type);
  // A stage of blocks must be one box.
  const Index stage_bytes = 256 % format.weights == 0 ? 256 / format.weights * format.bytes : 1;
  const bool suits_tma = std::min(w_alignment, x_alignment) == 16 && call.k > 0 && stage_bytes % 16 == 0 &&
                         stage_bytes <= 256 * bytes_of(call.unit);
  plan_with_best_row(plan, call.type, suits_tma, [&](const MmaInstruction& row) {
    const Tiling tiling = quantised_tiling(plan.device(), row, call.n, call.tokens, format.weights, format.bytes);
    auto p = ml_kernels::parameters_of<ml_kernels::GemmQuantisedParameters>(tiling);
    p.w_alignment = w_alignment;
    p.x_alignment = x_alignment;
    p.whole_stages = call.k % tiling.bk == 0;
    const std::uint64_t variant = format.identity << 8U | static_cast<std::uint64_t>(kind_of(call.result));
    launch_pipeline(
        plan,
        plan.kernels("gemm-quantised", ml_kernels::gemm_quantised_with, call.type, p, variant, format, call.result)[0],
        tiling, blas::ceil_div(call.n, tiling.bm) * blas::ceil_div(call.tokens, tiling.bn),
        {call.tokens, call.n, call.k, 0, call.w.memory, call.w.offset, call.w.ld, call.x.memory, call.x.offset,
         call.x.ld, call.y.memory, call.y.offset, call.y.ld});
  });
}

}  // namespace kgen::detail::ml
