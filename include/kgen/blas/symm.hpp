// Plans symm: panels of A are written out in full in scratch memory, and GEMM multiplies them.
#pragma once

#include <algorithm>

#include "kgen/blas/copy.hpp"
#include "kgen/blas/gemm.hpp"

namespace kgen::detail::blas {

/// C = alpha * A * B + beta * C, or with A on the right. Column-major; B and C are m x n.
struct SymmProblem {
  Type type;
  Side side = Side::left;
  Triangle triangle = Triangle::upper;
  Index m = 0;
  Index n = 0;
  Scalar alpha = 1;
  MatrixOperand a;
  MatrixOperand b;
  Scalar beta = 0;
  MatrixOperand c;
};

/// Writes the block of the full A that starts at (row, column): the stored triangle as it is, the rest transposed.
inline void plan_mirroring(Plan& plan, const SymmProblem& symm, Index row, Index column, Index rows, Index columns,
                           const MatrixOperand& block) {
  const Index diagonal = column - row;
  const bool lower = symm.triangle == Triangle::lower;
  const Band stored = lower ? Band{diagonal, Band::unbounded} : Band{-Band::unbounded, diagonal};
  const Band mirrored = lower ? Band{-Band::unbounded, diagonal - 1} : Band{diagonal + 1, Band::unbounded};
  plan_copy(plan, {symm.type, false, false, rows, columns, 1, symm.a.from(row, column), block, 1, stored});
  // NOLINTNEXTLINE(readability-suspicious-call-argument): this is the mirror image
  plan_copy(plan, {symm.type, true, false, rows, columns, 1, symm.a.from(column, row), block, 1, mirrored});
}

inline void plan_symm(Plan& plan, const SymmProblem& symm) {
  const Type type = symm.type;
  if (symm.m == 0 || symm.n == 0) return;
  if (symm.alpha == 0.0) return plan_scale(plan, type, symm.m, symm.n, symm.beta, symm.c);

  constexpr Index alignment = 16;
  const bool left = symm.side == Side::left;
  const Index order = left ? symm.m : symm.n;
  const Index padded = round_up(order, alignment);
  // GEMM keeps half of the scratch memory. Each panel spans all of k, so C is written once.
  const Index widest = std::max<Index>(1, plan.scratch_left(type) / 2 / padded / alignment) * alignment;
  const Index width = round_up(ceil_div(order, ceil_div(order, widest)), alignment);
  const MatrixOperand panel = left ? plan.scratch(type, width, order) : plan.scratch(type, padded, width);
  for (Index first = 0; first < order; first += width) {
    const Index count = std::min(width, order - first);
    if (left) {
      plan_mirroring(plan, symm, first, 0, count, order, panel);
      plan_gemm(plan, {type, Op::none, Op::none, count, symm.n, order, symm.alpha, panel, symm.b, symm.beta,
                       symm.c.from(first, 0)});
    } else {
      plan_mirroring(plan, symm, 0, first, order, count, panel);
      plan_gemm(plan, {type, Op::none, Op::none, symm.m, count, order, symm.alpha, symm.b, panel, symm.beta,
                       symm.c.from(0, first)});
    }
  }
}

}  // namespace kgen::detail::blas
