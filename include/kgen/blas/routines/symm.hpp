// Plans symm and hemm: panels of A are written out in full in scratch memory, and GEMM multiplies them.
#pragma once

#include <algorithm>

#include "kgen/blas/routines/add.hpp"
#include "kgen/blas/routines/copy.hpp"
#include "kgen/blas/routines/gemm.hpp"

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
  bool hermitian = false;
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
  plan_copy(plan, {symm.type, true, symm.hermitian, rows, columns, 1, symm.a.from(column, row), block, 1, mirrored});
  if (!symm.hermitian) return;
  // The diagonal becomes real, as a batch of single elements.
  const Index first = std::max(row, column);
  const Placed element = Placed::of(block.from(first - row, first - column), 1, 1);
  const AddProblem::End place{symm.type, block.memory, block.ld + 1};
  plan_add(plan, {place, place, {}, true}, {0, element, 1, element}, std::min(row + rows, column + columns) - first);
}

inline void plan_symm(Plan& plan, const SymmProblem& symm) {
  const Type type = symm.type;
  if (symm.m == 0 || symm.n == 0) return;
  if (symm.alpha == 0.0) return plan_scale(plan, type, symm.m, symm.n, symm.beta, symm.c);

  constexpr Index alignment = 16;
  const bool left = symm.side == Side::left;
  const Index order = left ? symm.m : symm.n;
  const Index padded = round_up(order, alignment);
  // GEMM keeps half of the scratch memory. A panel spans all of k if it can, so that C is written once. A 16-bit C
  // would round what it held between panels, so there they always do, however narrow that makes them.
  const Index room = plan.scratch_left(type) / 2;
  const Index panel_k = type.is_storage_only() ? padded : std::min(padded, room / alignment / alignment * alignment);
  const Index unit = room / panel_k >= alignment ? alignment : 1;
  const Index widest = std::max<Index>(1, room / panel_k / unit) * unit;
  const Index width = round_up(ceil_div(order, ceil_div(order, widest)), unit);
  const MatrixOperand panel = left ? plan.scratch(type, width, panel_k) : plan.scratch(type, panel_k, width);
  for (Index first = 0; first < order; first += width) {
    const Index count = std::min(width, order - first);
    for (Index step = 0; step < order; step += panel_k) {
      const Index steps = std::min(panel_k, order - step);
      const Scalar beta = step == 0 ? symm.beta : 1;
      if (left) {
        plan_mirroring(plan, symm, first, step, count, steps, panel);
        plan_gemm(plan, {type, Op::none, Op::none, count, symm.n, steps, symm.alpha, panel, symm.b.from(step, 0), beta,
                         symm.c.from(first, 0)});
      } else {
        plan_mirroring(plan, symm, step, first, steps, count, panel);
        plan_gemm(plan, {type, Op::none, Op::none, symm.m, count, steps, symm.alpha, symm.b.from(0, step), panel, beta,
                         symm.c.from(0, first)});
      }
    }
  }
}

}  // namespace kgen::detail::blas
