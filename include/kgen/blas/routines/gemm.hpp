// Plans a matrix product: settles the cases with nothing to multiply, and runs the rest in the fastest way.
#pragma once

#include <array>

#include "kgen/blas/gemm/as_reals.hpp"
#include "kgen/blas/gemm/chooser.hpp"
#include "kgen/blas/gemm/classic.hpp"
#include "kgen/blas/plan.hpp"
#include "kgen/blas/routines/copy.hpp"

namespace kgen::detail::blas {

inline void offer_all(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  offer_kernels(plan, gemm, offers);
  offer_as_reals(plan, gemm, offers);
}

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
    if (plan_fastest(plan, problem, offer_all) || gemm_by_classic_tiles(plan, problem)) return;
    gemm_by_classic_direct(plan, problem);
  });
}

}  // namespace kgen::detail::blas
