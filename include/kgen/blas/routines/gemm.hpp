// Plans a matrix product: settles the cases with nothing to multiply, and offers the rest to each path in turn.
#pragma once

#include <array>

#include "kgen/blas/gemm/as_reals.hpp"
#include "kgen/blas/gemm/classic.hpp"
#include "kgen/blas/gemm/cpu.hpp"
#include "kgen/blas/gemm/gpu.hpp"
#include "kgen/blas/gemm/narrow.hpp"
#include "kgen/blas/gemm/problem.hpp"
#include "kgen/blas/gemm/split_k.hpp"
#include "kgen/blas/gemm/tensor.hpp"
#include "kgen/blas/plan.hpp"
#include "kgen/blas/routines/copy.hpp"

namespace kgen::detail::blas {

/// Adds the launches for the whole product and returns true, or adds nothing and returns false.
using GemmPath = bool (*)(Plan&, const GemmProblem&);

inline void plan_gemm(Plan& plan, GemmProblem problem) {
  if (problem.m == 0 || problem.n == 0 || problem.batch == 0) return;
  if (problem.k == 0 || problem.alpha == 0.0) {
    problem.alpha = 0;
    if (problem.fusion.code != nullptr) return plan_split_k_reduction(plan, problem, {problem.c.memory}, 0);
    plan_scale(plan, problem.type, problem.m, problem.n, problem.beta, problem.c, problem.batch);
    return;
  }
  plan.require_short_k(problem.k);
  for (Op* op : {&problem.op_a, &problem.op_b}) {
    if (*op == Op::conjugate_transpose && !problem.type.is_complex()) *op = Op::transpose;
  }
  constexpr std::array<const char*, 4> variants = {"NN", "NT", "TN", "TT"};
  const char* variant = variants[2 * flag(problem.op_a != Op::none) + flag(problem.op_b != Op::none)];
  plan.tuned({"gemm", problem.type, {problem.m, problem.n, problem.k}, variant}, [&] {
    // The most particular path comes first.
    for (const GemmPath path : {gemm_on_tensor_cores, gemm_by_gemv, gemm_by_reals, gemm_on_gpu, gemm_on_cpu,
                                gemm_by_classic_tiles, gemm_by_classic_direct}) {
      if (path(plan, problem)) return;
    }
  });
}

}  // namespace kgen::detail::blas
