// One call of a routine: checks the arguments in CBLAS's order, makes the problem column-major, plans it and submits.
#pragma once

#include <utility>
#include <vector>

#include "kgen/blas/axpy.hpp"
#include "kgen/blas/checks.hpp"
#include "kgen/blas/gemm.hpp"
#include "kgen/blas/gemv.hpp"
#include "kgen/blas/omatcopy.hpp"
#include "kgen/blas/rank_update.hpp"
#include "kgen/blas/symm.hpp"
#include "kgen/blas/trsm.hpp"

namespace kgen::detail::blas {

enum class Symmetry { symmetric, hermitian };

class Call {
 public:
  Call(Engine& engine, const char* routine, Type type, const std::vector<cl::Event>& wait_for)
      : plan_(engine), checks_(routine, engine.context(), type.bytes()), type_(type), wait_for_(wait_for) {
    if (type.real() == f64 && !engine.device.has_double) {
      throw DeviceError(std::string(routine) + ": " + engine.device.name + " has no double precision (cl_khr_fp64)");
    }
    for (const cl::Event& event : wait_for) {
      if (event() == nullptr) checks_.refuse("wait_for", "holds an empty event");
    }
  }

  cl::Event gemm(Layout layout, Op op_a, Op op_b, Index m, Index n, Index k, Scalar alpha, const BlasBatch& a,
                 const BlasBatch& b, Scalar beta, const BlasBatch& c, Index batch, const Fusion& fusion = {}) {
    checks_.layout(layout);
    checks_.enumerator("op_a", op_a, Op::conjugate_transpose);
    checks_.enumerator("op_b", op_b, Op::conjugate_transpose);
    checks_.size("m", m);
    checks_.size("n", n);
    checks_.size("k", k);
    checks_.size("batch_count", batch);
    const auto factor = [&](const char* name, const BlasBatch& given, Op op, Index rows, Index columns) {
      if (op != Op::none) std::swap(rows, columns);
      return checks_.batch(name, given, rows, columns, batch, Use::read);
    };
    GemmProblem problem{type_,
                        op_a,
                        op_b,
                        m,
                        n,
                        k,
                        alpha,
                        factor("a", a, op_a, m, k),
                        factor("b", b, op_b, k, n),
                        beta,
                        checks_.of_elements(fusion.result_type(type_).bytes()).batch("c", c, m, n, batch, Use::written),
                        batch,
                        layout == Layout::row_major,
                        fusion};
    if (alpha != 0.0 && k > 0 && batch > 0 && m > 0 && n > 0) {
      checks_.apart("c", problem.c, "a", problem.a);
      checks_.apart("c", problem.c, "b", problem.b);
    }
    if (problem.mirrored) {
      std::swap(problem.op_a, problem.op_b);
      std::swap(problem.m, problem.n);
      std::swap(problem.a, problem.b);
    }
    plan_gemm(plan_, problem);
    return submit();
  }

  cl::Event symm(Layout layout, Side side, Triangle triangle, Index m, Index n, Scalar alpha, const BlasMatrix& a,
                 const BlasMatrix& b, Scalar beta, const BlasMatrix& c) {
    check_sided(layout, side, triangle);
    SymmProblem problem{type_,
                        side,
                        triangle,
                        m,
                        n,
                        alpha,
                        square(a, side, m, n),
                        checks_.matrix("b", b, m, n, Use::read),
                        beta,
                        checks_.matrix("c", c, m, n, Use::written)};
    if (alpha != 0.0 && m > 0 && n > 0) {
      checks_.apart("c", problem.c, "a", problem.a);
      checks_.apart("c", problem.c, "b", problem.b);
    }
    plan_symm(plan_, column_major(layout, problem));
    return submit();
  }

  cl::Event trsm(Layout layout, Side side, Triangle triangle, Op op, Diagonal diagonal, Index m, Index n, Scalar alpha,
                 const BlasMatrix& a, const BlasMatrix& b) {
    check_sided(layout, side, triangle);
    checks_.enumerator("op", op, Op::conjugate_transpose);
    checks_.enumerator("diagonal", diagonal, Diagonal::unit);
    TrsmProblem problem{type_,
                        side,
                        triangle,
                        op,
                        diagonal,
                        m,
                        n,
                        alpha,
                        square(a, side, m, n),
                        checks_.matrix("b", b, m, n, Use::written)};
    plan_trsm(plan_, column_major(layout, problem));
    return submit();
  }

  cl::Event gemv(Layout layout, Op op, Index m, Index n, Scalar alpha, const BlasMatrix& a, const BlasVector& x,
                 Scalar beta, const BlasVector& y) {
    check_general(layout, op, m, n);
    const bool straight = op == Op::none;
    const bool mirrored = layout == Layout::row_major;
    const MatrixOperand matrix = checks_.matrix("a", a, m, n, Use::read);
    const VectorOperand from = checks_.vector("x", x, straight ? n : m, Use::read);
    const VectorOperand to = checks_.vector("y", y, straight ? m : n, Use::written);
    if (alpha != 0.0 && m > 0 && n > 0) checks_.apart("y", to, "x", from);
    plan_gemv(plan_, {type_, straight == mirrored, op == Op::conjugate_transpose, mirrored ? n : m, mirrored ? m : n,
                      alpha, matrix, from, beta, to});
    return submit();
  }

  cl::Event ger(Layout layout, Index m, Index n, Scalar alpha, const BlasVector& x, const BlasVector& y,
                const BlasMatrix& a, bool conjugate) {
    check_general(layout, Op::none, m, n);
    plan_update(plan_, layout,
                {type_, 1, m, n, alpha, checks_.vector("x", x, m, Use::read), checks_.vector("y", y, n, Use::read),
                 checks_.matrix("a", a, m, n, Use::written), conjugate});
    return submit();
  }

  /// Of rank 1 if `y` is null. `a` is a BlasMatrix or a BlasPacked.
  template <class Storage>
  cl::Event update_triangle(Symmetry symmetry, Layout layout, Triangle triangle, Index n, Scalar alpha,
                            const BlasVector& x, const BlasVector* y, const Storage& a) {
    checks_.layout(layout);
    checks_.enumerator("triangle", triangle, Triangle::lower);
    checks_.size("n", n);
    const VectorOperand first = checks_.vector("x", x, n, Use::read);
    const VectorOperand second = y != nullptr ? checks_.vector("y", *y, n, Use::read) : first;
    plan_update(plan_, layout,
                {type_, y != nullptr ? 2 : 1, n, n, alpha, first, second, stored_triangle(a, n),
                 symmetry == Symmetry::hermitian, triangle, std::is_same_v<Storage, BlasPacked>});
    return submit();
  }

  cl::Event axpy(Index n, Scalar alpha, const BlasVector& x, const BlasVector& y) {
    checks_.size("n", n);
    const VectorOperand from = checks_.vector("x", x, n, Use::read, true);
    plan_axpy(plan_, type_, n, alpha, from, checks_.vector("y", y, n, Use::written));
    return submit();
  }

  cl::Event omatcopy(Layout layout, Op op, Index m, Index n, Scalar alpha, const BlasMatrix& a, const BlasMatrix& b) {
    check_general(layout, op, m, n);
    const MatrixOperand src = checks_.matrix("a", a, m, n, Use::read);
    if (op != Op::none) std::swap(m, n);
    const MatrixOperand dest = checks_.matrix("b", b, m, n, Use::written);
    const bool same_start = src.memory.handle == dest.memory.handle && src.offset == dest.offset;
    if (same_start && m * n > 1 && (op != Op::none || src.ld != dest.ld)) {
      checks_.refuse("b", "starts where a does, but only a scaling with the same ld can work in place");
    }
    if (layout == Layout::row_major) std::swap(m, n);
    plan_omatcopy(plan_, {type_, op != Op::none, op == Op::conjugate_transpose, m, n, alpha, src, dest});
    return submit();
  }

 private:
  cl::Event submit() { return plan_.submit(wait_for_); }

  void check_general(Layout layout, Op op, Index m, Index n) {
    checks_.layout(layout);
    checks_.enumerator("op", op, Op::conjugate_transpose);
    checks_.size("m", m);
    checks_.size("n", n);
  }

  void check_sided(Layout layout, Side side, Triangle triangle) {
    checks_.layout(layout);
    checks_.enumerator("side", side, Side::right);
    checks_.enumerator("triangle", triangle, Triangle::lower);
  }

  [[nodiscard]] MatrixOperand square(const BlasMatrix& a, Side side, Index m, Index n) const {
    checks_.size("m", m);
    checks_.size("n", n);
    const Index order = side == Side::left ? m : n;
    return checks_.matrix("a", a, order, order, Use::read);
  }

  [[nodiscard]] MatrixOperand stored_triangle(const BlasMatrix& a, Index n) const {
    return checks_.matrix("a", a, n, n, Use::written);
  }
  [[nodiscard]] MatrixOperand stored_triangle(const BlasPacked& ap, Index n) const {
    return checks_.packed("ap", ap, n);
  }

  /// A row-major matrix is its transpose in column-major storage.
  template <class SidedProblem>
  static SidedProblem column_major(Layout layout, SidedProblem problem) {
    if (layout == Layout::col_major) return problem;
    problem.side = problem.side == Side::left ? Side::right : Side::left;
    problem.triangle = opposite(problem.triangle);
    std::swap(problem.m, problem.n);
    return problem;
  }

  Plan plan_;
  ArgumentChecks checks_;
  Type type_;
  const std::vector<cl::Event>& wait_for_;
};

}  // namespace kgen::detail::blas
