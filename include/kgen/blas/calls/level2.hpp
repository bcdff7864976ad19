// The calls of level 2.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "kgen/blas/call_steps.hpp"
#include "kgen/blas/routines/band_product.hpp"
#include "kgen/blas/routines/band_solve.hpp"
#include "kgen/blas/routines/gemv.hpp"
#include "kgen/blas/routines/rank_update.hpp"

namespace kgen::detail::blas {

inline constexpr const char* no_update_in_place = "an update cannot change its own vectors";

KGEN_DETAIL_BODY RawHandle Call::gemv(Layout layout, Op op, Index m, Index n, Scalar alpha, RawOperand a, RawOperand x,
                                      Scalar beta, RawOperand y) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.general(layout, op, m, n);
  const bool straight = op == Op::none;
  const bool mirrored = layout == Layout::row_major;
  const MatrixOperand matrix = checks.matrix("a", a, m, n, Use::read);
  const VectorOperand from = checks.vector("x", x, straight ? n : m, Use::read);
  const VectorOperand to = checks.vector("y", y, straight ? m : n, Use::written);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  if (mirrored) std::swap(m, n);
  return submit(
      *this, plan_gemv,
      GemvProblem{type, straight == mirrored, op == Op::conjugate_transpose, m, n, alpha, matrix, from, beta, to});
}

KGEN_DETAIL_BODY RawHandle Call::ger(Layout layout, Index m, Index n, Scalar alpha, RawOperand x, RawOperand y,
                                     RawOperand a, bool conjugate) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.general(layout, Op::none, m, n);
  const VectorOperand first = checks.vector("x", x, m, Use::read);
  const VectorOperand second = checks.vector("y", y, n, Use::read);
  const MatrixOperand matrix = checks.matrix("a", a, m, n, Use::written);
  if (alpha != 0.0) checks.apart(no_update_in_place);
  return submit(*this, plan_update, layout, UpdateProblem{type, 1, m, n, alpha, first, second, matrix, conjugate});
}

KGEN_DETAIL_BODY RawHandle Call::update_triangle(Update form, Layout layout, Triangle triangle, Index n, Scalar alpha,
                                                 RawOperand x, std::optional<RawOperand> y, RawOperand a) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.layout(layout);
  checks.enumerator("triangle", triangle, Triangle::lower);
  checks.size("n", n);
  const bool packed = form == Update::spr || form == Update::hpr;
  const VectorOperand first = checks.vector("x", x, n, Use::read);
  const VectorOperand second = y ? checks.vector("y", *y, n, Use::read) : first;
  const MatrixOperand matrix =
      packed ? checks.packed("ap", a, n, Use::written) : checks.triangle("a", a, n, Use::written, triangle);
  if (alpha != 0.0) checks.apart(no_update_in_place);
  const bool hermitian = form == Update::her || form == Update::hpr;
  return submit(*this, plan_update, layout,
                UpdateProblem{type, y ? 2 : 1, n, n, alpha, first, second, matrix, hermitian, triangle, packed});
}

/// Checks A, which is m x n and has so many diagonals below and above the main one. A row-major A gives its transpose.
inline BandMatrix checked_band(ArgumentChecks& checks, Layout layout, const RawOperand& a, Index m, Index n,
                               Index below, Index above) {
  const bool mirrored = layout == Layout::row_major;
  if (mirrored) {
    std::swap(m, n);
    std::swap(below, above);
  }
  const Index diagonals = std::min(below, Band::unbounded) + std::min(above, Band::unbounded) + 1;
  const Index lines = m == 0 ? 0 : n;
  const MatrixOperand stored =
      checks.matrix("a", a, mirrored ? lines : diagonals, mirrored ? diagonals : lines, Use::read);
  return lines == 0 ? BandMatrix{stored, m, n} : BandMatrix::banded(stored, m, n, below, above);
}

/// The stored triangle, column-major and without its diagonal.
inline BandMatrix checked_triangle(ArgumentChecks& checks, const StoredTriangle& given, Diagonal diagonal) {
  const auto& [packing, layout, triangle, n, k, a] = given;
  checks.size("n", n);
  checks.size("k", k);
  const Triangle part = layout == Layout::row_major ? opposite(triangle) : triangle;
  const bool lower = triangle == Triangle::lower;
  if (packing == Packing::banded)
    return checked_band(checks, layout, a, n, n, lower ? k : 0, lower ? 0 : k).strictly(part);
  if (packing == Packing::packed)
    return BandMatrix::packed(checks.packed("ap", a, n, Use::read), n, part).strictly(part);
  return BandMatrix{checks.triangle("a", a, n, Use::read, triangle, diagonal), n, n}.strictly(part);
}

/// op(A), where a row-major A has been checked as its transpose.
inline BandOperator operator_of(Type type, Layout layout, Op op, const BandMatrix& a) {
  const Pass pass = op == Op::conjugate_transpose ? Pass::conjugated : Pass::plain;
  const bool straight = (op == Op::none) == (layout == Layout::col_major);
  return {type, a, straight ? pass : Pass::none, straight ? Pass::none : pass};
}

KGEN_DETAIL_BODY RawHandle Call::gbmv(Layout layout, Op op, Index m, Index n, Index kl, Index ku, Scalar alpha,
                                      RawOperand a, RawOperand x, Scalar beta, RawOperand y) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.general(layout, op, m, n);
  checks.size("kl", kl);
  checks.size("ku", ku);
  const BandMatrix matrix = checked_band(checks, layout, a, m, n, kl, ku);
  const VectorOperand from = checks.vector("x", x, op == Op::none ? n : m, Use::read);
  const VectorOperand to = checks.vector("y", y, op == Op::none ? m : n, Use::written);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  return submit(*this, plan_band_product,
                BandProduct{operator_of(type, layout, op, matrix), type, alpha, from, beta, to});
}

KGEN_DETAIL_BODY RawHandle Call::symmetric_product(Symmetry symmetry, const StoredTriangle& a, Scalar alpha,
                                                   RawOperand x, Scalar beta, RawOperand y) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.layout(a.layout);
  checks.enumerator("triangle", a.triangle, Triangle::lower);
  BandOperator by{type, checked_triangle(checks, a, Diagonal::non_unit), Pass::plain, Pass::plain, OwnDiagonal::stored};
  const VectorOperand from = checks.vector("x", x, a.n, Use::read);
  const VectorOperand to = checks.vector("y", y, a.n, Use::written);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  if (symmetry == Symmetry::hermitian) {
    (a.layout == Layout::row_major ? by.straight : by.transposed) = Pass::conjugated;
    by.diagonal = OwnDiagonal::real;
  }
  return submit(*this, plan_band_product, BandProduct{by, type, alpha, from, beta, to});
}

KGEN_DETAIL_BODY RawHandle Call::triangular_vector(Triangular action, const StoredTriangle& a, Op op, Diagonal diagonal,
                                                   RawOperand x) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.layout(a.layout);
  checks.enumerator("triangle", a.triangle, Triangle::lower);
  checks.enumerator("op", op, Op::conjugate_transpose);
  checks.enumerator("diagonal", diagonal, Diagonal::unit);
  BandOperator by = operator_of(type, a.layout, op, checked_triangle(checks, a, diagonal));
  const VectorOperand vector = checks.vector("x", x, a.n, Use::written);
  checks.apart(no_result_in_coefficients);
  by.diagonal = diagonal == Diagonal::unit ? OwnDiagonal::unit : OwnDiagonal::stored;
  if (action == Triangular::solve) return submit(*this, plan_band_solve, by, vector);
  if (diagonal == Diagonal::non_unit) {
    // As part of the band, it is conjugated with the rest.
    (by.a.band.least > 0 ? by.a.band.least : by.a.band.most) = 0;
    by.diagonal = OwnDiagonal::none;
  }
  return submit(*this, plan_band_product_in_place, by, vector);
}

}  // namespace kgen::detail::blas
