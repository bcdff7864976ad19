// Plans trsm and trmm, in place: the triangle is halved until its blocks are small enough for one kernel, and what lies
// between the blocks, which is nearly all of the work, goes to GEMM.
//
// In half and bfloat16, partial results need float's range and precision. So panels of B are solved as floats in
// scratch memory, beside blocks of A that are widened there too, and are rounded once on their way back.
#pragma once

#include <algorithm>
#include <cmath>

#include "kgen/blas/gemm/gpu_facts.hpp"
#include "kgen/blas/routines/gemm.hpp"
#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/triangular_solve.hpp"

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
  /// For trmm: B becomes alpha * op(A) * B, or alpha * B * op(A).
  bool multiply = false;
};

/// The kernel that substitutes.
struct TrsmLeaf {
  static blas_kernels::TriangularSolveParameters model(const Plan& plan, Type type, bool multiply) {
    blas_kernels::TriangularSolveParameters p;
    p.multiply = multiply;
    p.vw = plan.on_cpu() ? widest_load(plan, type) : 1;
    p.systems = plan.on_cpu() ? 64 : 16;
    p.wgs = plan.on_cpu() ? 1 : group_size(plan, 256);
    p.block = plan.on_cpu() ? 32 : 64;
    const auto local_bytes = [&] { return (p.block + 1) * (p.block + p.systems + 1) * bytes_of(type.arithmetic()); };
    while (p.block > 8 && local_bytes() > static_cast<Index>(local_budget(plan.device(), p.wgs))) p.block /= 2;
    return p;
  }

  TrsmLeaf(Plan& plan, Type type, bool multiply) {
    plan.fitted([&] {
      parameters = model(plan, type, multiply);
      kernel = plan.kernels("triangular-solve", blas_kernels::triangular_solve, type, parameters)[0];
    });
  }

  blas_kernels::TriangularSolveParameters parameters;
  std::shared_ptr<BuiltKernel> kernel;
};

/// A square in scratch memory, for blocks of an A whose type is narrower than the problem's.
struct WideningRoom {
  Type stored;
  MatrixOperand square;
};

class TrsmPlanner {
 public:
  TrsmPlanner(Plan& plan, const TrsmProblem& trsm, const TrsmLeaf& leaf, const WideningRoom* room = nullptr)
      : plan_(plan),
        trsm_(trsm),
        leaf_(leaf),
        room_(room),
        left_(trsm.side == Side::left),
        down_columns_(left_ == (trsm.op == Op::none)),
        forwards_(down_columns_ == (trsm.triangle == Triangle::lower)) {}

  void solve_all() { solve({0, left_ ? trsm_.m : trsm_.n}, trsm_.alpha); }

 private:
  /// Unknowns that are next to each other: rows of X when A is on the left, and columns when it is on the right.
  struct Span {
    Index first;
    Index count;
  };

  void solve(Span span, Scalar alpha) {  // NOLINT(misc-no-recursion): each level halves the span
    if (room_ != nullptr && span.count <= room_->square.ld) return solve_widened(span, alpha);
    if (span.count <= leaf_.parameters.block) return substitute(span, alpha);
    const Span low{span.first, round_up(ceil_div(span.count, 2), leaf_.parameters.block)};
    const Span high{low.first + low.count, span.count - low.count};
    const Span early = forwards_ ? low : high;
    const Span late = forwards_ ? high : low;
    if (trsm_.multiply) {
      solve(late, alpha);
      add_product(early, late, alpha, 1);
      solve(early, alpha);
    } else {
      solve(early, alpha);
      add_product(early, late, -1, alpha);
      solve(late, 1);
    }
  }

  [[nodiscard]] MatrixOperand unknowns(Span span) const {
    return left_ ? trsm_.b.from(span.first, 0) : trsm_.b.from(0, span.first);
  }

  /// A block of A, in the problem's type.
  [[nodiscard]] MatrixOperand coefficients(Span rows, Span columns, Band band = {}) const {
    const MatrixOperand block = trsm_.a.from(rows.first, columns.first);
    if (room_ == nullptr) return block;
    plan_copy(plan_,
              {room_->stored, false, false, rows.count, columns.count, 1, block, room_->square, 1, band, trsm_.type});
    return room_->square;
  }

  void solve_widened(Span span, Scalar alpha) {
    TrsmProblem part = trsm_;
    (left_ ? part.m : part.n) = span.count;
    part.alpha = alpha;
    part.a = coefficients(span, span, Band::of(trsm_.triangle));
    part.b = unknowns(span);
    TrsmPlanner(plan_, part, leaf_).solve_all();
  }

  /// rest = alpha * (their coefficients) * solved + beta * rest.
  void add_product(Span solved, Span rest, Scalar alpha, Scalar beta) {
    const Index side = room_ != nullptr ? room_->square.ld : std::max(solved.count, rest.count);
    for (Index i = 0; i < rest.count; i += side) {
      for (Index j = 0; j < solved.count; j += side) {
        add_block({solved.first + j, std::min(side, solved.count - j)},
                  {rest.first + i, std::min(side, rest.count - i)}, alpha, j == 0 ? beta : 1);
      }
    }
  }

  void add_block(Span solved, Span rest, Scalar alpha, Scalar beta) {
    const MatrixOperand a = down_columns_ ? coefficients(rest, solved) : coefficients(solved, rest);
    const MatrixOperand x = unknowns(solved);
    const MatrixOperand b = unknowns(rest);
    const Type type = trsm_.type;
    plan_gemm(plan_,
              left_ ? GemmProblem{type, trsm_.op, Op::none, rest.count, trsm_.n, solved.count, alpha, a, x, beta, b}
                    : GemmProblem{type, Op::none, trsm_.op, trsm_.m, rest.count, solved.count, alpha, x, a, beta, b});
  }

  /// The kernel knows only lower triangles on the left. Exchanged and negated steps give it every other case.
  void substitute(Span span, Scalar alpha) {
    const Index start = forwards_ ? span.first : span.first + span.count - 1;
    const Index direction = forwards_ ? 1 : -1;
    const MatrixOperand a = trsm_.a.from(start, start);
    const MatrixOperand b = unknowns({start, 1});
    const Index systems = left_ ? trsm_.n : trsm_.m;
    plan_.launch(leaf_.kernel, {ceil_div(systems, leaf_.parameters.systems)},
                 {span.count, systems, scalar_argument(trsm_.type, alpha), a.memory, a.offset,
                  direction * (down_columns_ ? 1 : a.ld), direction * (down_columns_ ? a.ld : 1),
                  flag(trsm_.op == Op::conjugate_transpose), flag(trsm_.diagonal == Diagonal::unit), b.memory, b.offset,
                  direction * (left_ ? 1 : b.ld), left_ ? b.ld : 1});
  }

  Plan& plan_;
  const TrsmProblem& trsm_;
  const TrsmLeaf& leaf_;
  /// Null if A has the problem's type.
  const WideningRoom* room_;
  bool left_;
  /// One unknown's coefficients lie down a column of the stored A.
  bool down_columns_;
  /// The first unknown is solved first.
  bool forwards_;
};

inline void plan_trsm_in_float(Plan& plan, const TrsmProblem& trsm) {
  const bool left = trsm.side == Side::left;
  const Index order = left ? trsm.m : trsm.n;
  const Index systems = left ? trsm.n : trsm.m;
  const TrsmLeaf leaf(plan, f32, trsm.multiply);
  const Index block = leaf.parameters.block;

  // B gets three eighths of the scratch memory and A about a quarter, which leaves GEMM enough at the least limit.
  constexpr Index alignment = 8;
  const Index padded = round_up(order, alignment);
  const Index most_systems = std::max<Index>(1, plan.scratch_left(f32) * 3 / 8 / padded);
  const Index unit = most_systems >= alignment ? alignment : 1;
  const Index width = round_up(ceil_div(systems, ceil_div(systems, most_systems / unit * unit)), unit);
  const MatrixOperand panel = left ? plan.scratch(f32, padded, width) : plan.scratch(f32, width, order);
  const auto longest_side = static_cast<Index>(std::sqrt(0.4 * static_cast<double>(plan.scratch_left(f32))));
  const Index side = std::clamp(longest_side / block * block, block, round_up(order, block));
  const WideningRoom room{trsm.type, plan.scratch(f32, side, side)};

  TrsmProblem part = trsm;
  part.type = f32;
  part.b = panel;
  for (Index first = 0; first < systems; first += width) {
    (left ? part.n : part.m) = std::min(width, systems - first);
    const MatrixOperand b = left ? trsm.b.from(0, first) : trsm.b.from(first, 0);
    plan_copy(plan, {trsm.type, false, false, part.m, part.n, 1, b, panel, 1, {}, f32});
    TrsmPlanner(plan, part, leaf, &room).solve_all();
    plan_copy(plan, {f32, false, false, part.m, part.n, 1, panel, b, 1, {}, trsm.type});
  }
}

inline void plan_trsm(Plan& plan, const TrsmProblem& trsm) {
  if (trsm.m == 0 || trsm.n == 0) return;
  if (trsm.alpha == 0.0) return plan_scale(plan, trsm.type, trsm.m, trsm.n, 0, trsm.b);
  if (trsm.type.is_storage_only()) {
    // One block is solved in float within its kernel.
    const Index order = trsm.side == Side::left ? trsm.m : trsm.n;
    const bool one_block = order <= TrsmLeaf::model(plan, trsm.type, trsm.multiply).block &&
                           order <= TrsmLeaf(plan, trsm.type, trsm.multiply).parameters.block;
    if (!one_block) return plan_trsm_in_float(plan, trsm);
  }
  TrsmPlanner(plan, trsm, TrsmLeaf(plan, trsm.type, trsm.multiply)).solve_all();
}

}  // namespace kgen::detail::blas
