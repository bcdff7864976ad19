// Plans trsm, in place: the triangle is halved until its blocks are small enough for substitution, and what lies
// between the blocks, which is nearly all of the work, goes to GEMM.
#pragma once

#include "kgen/blas/gemm.hpp"
#include "kgen/blas/tiling.hpp"
#include "kgen/kernels/triangular_solve.hpp"

namespace kgen::detail::blas {

/// Solves op(A) * X = alpha * B, or X * op(A) = alpha * B. Column-major; X replaces B, which is m x n.
struct TrsmProblem {
  Type type;
  Side side = Side::left;
  Triangle triangle = Triangle::upper;
  Op op = Op::none;
  Diagonal diagonal = Diagonal::non_unit;
  Index m = 0;
  Index n = 0;
  Scalar alpha = 1;
  MatrixOperand a;
  MatrixOperand b;
};

class TrsmPlanner {
 public:
  TrsmPlanner(Plan& plan, const TrsmProblem& trsm)
      : plan_(plan),
        trsm_(trsm),
        left_(trsm.side == Side::left),
        down_columns_(left_ == (trsm.op == Op::none)),
        forwards_(down_columns_ == (trsm.triangle == Triangle::lower)),
        parameters_(model(plan, trsm.type)),
        kernel_(plan.kernels("triangular-solve", families::triangular_solve, trsm.type, parameters_)[0]) {}

  void solve_all() { solve({0, left_ ? trsm_.m : trsm_.n}, trsm_.alpha); }

 private:
  /// Unknowns that are next to each other: rows of X when A is on the left, and columns when it is on the right.
  struct Span {
    Index first;
    Index count;
  };

  static families::TriangularSolveParameters model(const Plan& plan, Type type) {
    families::TriangularSolveParameters p;
    p.vw = plan.on_cpu() ? widest_load(plan, type) : 1;
    p.systems = plan.on_cpu() ? 64 : 16;
    p.wgs = plan.on_cpu() ? 1 : group_size(plan, 256);
    p.block = plan.on_cpu() ? 32 : 64;
    const auto local_bytes = [&] { return (p.block + 1) * (p.block + p.systems + 1) * bytes_of(type.arithmetic()); };
    while (p.block > 8 && local_bytes() > static_cast<Index>(plan.device().local_bytes)) p.block /= 2;
    return p;
  }

  void solve(Span span, Scalar alpha) {  // NOLINT(misc-no-recursion): each level halves the span
    if (span.count <= parameters_.block) return substitute(span, alpha);
    const Span low{span.first, round_up(ceil_div(span.count, 2), parameters_.block)};
    const Span high{low.first + low.count, span.count - low.count};
    const Span early = forwards_ ? low : high;
    const Span late = forwards_ ? high : low;
    solve(early, alpha);
    eliminate(early, late, alpha);
    solve(late, 1);
  }

  [[nodiscard]] MatrixOperand unknowns(Span span) const {
    return left_ ? trsm_.b.from(span.first, 0) : trsm_.b.from(0, span.first);
  }

  /// Scales the equations of `rest` by alpha, and takes the solved unknowns out of them.
  void eliminate(Span solved, Span rest, Scalar alpha) {
    const MatrixOperand a =
        down_columns_ ? trsm_.a.from(rest.first, solved.first) : trsm_.a.from(solved.first, rest.first);
    const MatrixOperand x = unknowns(solved);
    const MatrixOperand b = unknowns(rest);
    const Type type = trsm_.type;
    plan_gemm(plan_,
              left_ ? GemmProblem{type, trsm_.op, Op::none, rest.count, trsm_.n, solved.count, -1, a, x, alpha, b}
                    : GemmProblem{type, Op::none, trsm_.op, trsm_.m, rest.count, solved.count, -1, x, a, alpha, b});
  }

  /// The kernel knows only lower triangles on the left. Exchanged and negated steps give it every other case.
  void substitute(Span span, Scalar alpha) {
    const Index start = forwards_ ? span.first : span.first + span.count - 1;
    const Index direction = forwards_ ? 1 : -1;
    const MatrixOperand a = trsm_.a.from(start, start);
    const MatrixOperand b = unknowns({start, 1});
    const Index systems = left_ ? trsm_.n : trsm_.m;
    plan_.launch(kernel_, {ceil_div(systems, parameters_.systems)},
                 {span.count, systems, scalar_argument(trsm_.type, alpha), a.memory, a.offset,
                  direction * (down_columns_ ? 1 : a.ld), direction * (down_columns_ ? a.ld : 1),
                  flag(trsm_.op == Op::conjugate_transpose), flag(trsm_.diagonal == Diagonal::unit), b.memory, b.offset,
                  direction * (left_ ? 1 : b.ld), left_ ? b.ld : 1});
  }

  Plan& plan_;
  const TrsmProblem& trsm_;
  bool left_;
  /// One unknown's coefficients lie down a column of the stored A.
  bool down_columns_;
  /// The first unknown is solved first.
  bool forwards_;
  families::TriangularSolveParameters parameters_;
  const Launcher& kernel_;
};

inline void plan_trsm(Plan& plan, const TrsmProblem& trsm) {
  if (trsm.m == 0 || trsm.n == 0) return;
  if (trsm.alpha == 0.0) return plan_scale(plan, trsm.type, trsm.m, trsm.n, 0, trsm.b);
  TrsmPlanner(plan, trsm).solve_all();
}

}  // namespace kgen::detail::blas
