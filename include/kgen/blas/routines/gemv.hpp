// Plans y = alpha * op(A) * x + beta * y.
#pragma once

#include "kgen/blas/gemm/narrow.hpp"

namespace kgen::detail::blas {

/// A is m x n and column-major. It may be conjugated without being transposed, as row-major calls need.
struct GemvProblem {
  Type type;
  bool transpose = false;
  bool conjugate = false;
  Index m = 0;
  Index n = 0;
  Scalar alpha = 1;
  MatrixOperand a;
  VectorOperand x;
  Scalar beta = 0;
  VectorOperand y;
};

inline void plan_gemv(Plan& plan, const GemvProblem& gemv) {
  if (gemv.m == 0 || gemv.n == 0 || (gemv.alpha == 0.0 && gemv.beta == 1.0)) return;
  const Index length = gemv.transpose ? gemv.n : gemv.m;
  const Index terms = gemv.transpose ? gemv.m : gemv.n;
  plan.require_short_k(terms);
  // A vector is a matrix of one row, with its increment for a leading dimension.
  const auto as_row = [](const VectorOperand& vector) {
    return MatrixOperand{vector.memory, vector.offset, vector.inc};
  };
  const Op op = gemv.transpose ? Op::none : Op::transpose;
  const Index k = gemv.alpha == 0.0 ? 0 : terms;
  const GemmProblem gemm{gemv.type,  Op::none,       op,     1,         length,        k,
                         gemv.alpha, as_row(gemv.x), gemv.a, gemv.beta, as_row(gemv.y)};
  NarrowProduct product(gemm, true);
  product.conjugate_a = gemv.conjugate;
  plan.tuned({"gemv", gemv.type, {gemv.m, gemv.n}, gemv.transpose ? "T" : "N"}, [&] {
    if (plan.allows("gemv")) launch_gemv(plan, product);
  });
}

}  // namespace kgen::detail::blas
