// The calls of level 3.
#pragma once

#include <optional>
#include <utility>

#include "kgen/blas/call_steps.hpp"
#include "kgen/blas/epilogue/prepared.hpp"
#include "kgen/blas/routines/gemm.hpp"
#include "kgen/blas/routines/rank_k_update.hpp"
#include "kgen/blas/routines/symm.hpp"
#include "kgen/blas/routines/trsm.hpp"

namespace kgen::detail::blas {

template <class SidedProblem>
SidedProblem column_major(Layout layout, SidedProblem problem) {
  if (layout == Layout::col_major) return problem;
  problem.side = problem.side == Side::left ? Side::right : Side::left;
  problem.triangle = opposite(problem.triangle);
  std::swap(problem.m, problem.n);
  return problem;
}

KGEN_DETAIL_BODY RawHandle Call::gemm(const GemmArguments& given) const {
  ArgumentChecks checks = begin_checks(*this);
  return submit(*this, plan_gemm, column_major(checked_gemm(checks, type, given, type)));
}

KGEN_DETAIL_BODY RawHandle Call::fused_gemm(const GemmArguments& given, const PreparedEpilogue& epilogue,
                                            HostArguments arguments) const {
  ArgumentChecks checks = begin_checks(*this);
  GemmProblem problem = checked_gemm(checks, type, given, epilogue.result());
  problem.fusion = epilogue.with(engine.info, checks, problem, arguments);
  return submit(*this, plan_gemm, column_major(problem));
}

KGEN_DETAIL_BODY RawHandle Call::symm(Symmetry symmetry, Layout layout, Side side, Triangle triangle, Index m, Index n,
                                      Scalar alpha, RawOperand a, RawOperand b, Scalar beta, RawOperand c) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.sided(layout, side, triangle);
  checks.sizes(m, n);
  const MatrixOperand square = checks.triangle("a", a, side == Side::left ? m : n, Use::read, triangle);
  const MatrixOperand input = checks.matrix("b", b, m, n, Use::read);
  const MatrixOperand output = checks.matrix("c", c, m, n, Use::written);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  return submit(*this, plan_symm,
                column_major(layout, SymmProblem{type, side, triangle, m, n, alpha, square, input, beta, output,
                                                 symmetry == Symmetry::hermitian}));
}

KGEN_DETAIL_BODY RawHandle Call::triangular_matrix(Triangular action, Layout layout, Side side, Triangle triangle,
                                                   Op op, Diagonal diagonal, Index m, Index n, Scalar alpha,
                                                   RawOperand a, RawOperand b) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.sided(layout, side, triangle);
  checks.enumerator("op", op, Op::conjugate_transpose);
  checks.enumerator("diagonal", diagonal, Diagonal::unit);
  checks.sizes(m, n);
  const MatrixOperand square = checks.triangle("a", a, side == Side::left ? m : n, Use::read, triangle, diagonal);
  const MatrixOperand output = checks.matrix("b", b, m, n, Use::written);
  if (alpha != 0.0) checks.apart(no_result_in_coefficients);
  return submit(*this, plan_trsm,
                column_major(layout, TrsmProblem{type, side, triangle, op, diagonal, m, n, alpha, square, output,
                                                 action == Triangular::multiply}));
}

KGEN_DETAIL_BODY RawHandle Call::rank_k_update(Symmetry symmetry, Layout layout, Triangle triangle, Op op, Index n,
                                               Index k, Scalar alpha, RawOperand a, std::optional<RawOperand> b,
                                               Scalar beta, RawOperand c) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.layout(layout);
  checks.enumerator("triangle", triangle, Triangle::lower);
  checks.enumerator("op", op, Op::conjugate_transpose);
  const bool hermitian = symmetry == Symmetry::hermitian;
  if (type.is_complex() && op == (hermitian ? Op::transpose : Op::conjugate_transpose))
    checks.refuse("op", Cause::enumerator,
                  hermitian ? "must be none or conjugate_transpose" : "must be none or transpose");
  checks.size("n", n);
  checks.size("k", k);
  const auto factor = [&](const char* name, const RawOperand& given) {
    return checks.matrix(name, given, op == Op::none ? n : k, op == Op::none ? k : n, Use::read);
  };
  RankKProblem update{type, hermitian, triangle, op != Op::none, n, k, alpha, factor("a", a), {}, beta, {}};
  if (b) update.b = factor("b", *b);
  update.c = checks.triangle("c", c, n, Use::written, triangle);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  if (layout == Layout::row_major) {
    update.triangle = opposite(triangle);
    update.transposed = !update.transposed;
    if (hermitian) update.alpha = std::conj(alpha);
  }
  return submit(*this, plan_rank_k_update, update);
}

}  // namespace kgen::detail::blas
