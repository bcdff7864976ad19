// Plans trsv, tbsv and tpsv. A wide triangle is halved as in trsm, and what lies between the halves is a band product.
#pragma once

#include <algorithm>

#include "kgen/blas/routines/band_product.hpp"
#include "kgen/kernels/blas/band_solve.hpp"

namespace kgen::detail::blas {

inline void launch_band_solve(Plan& plan, const BandOperator& by, const VectorOperand& x) {
  plan.fitted([&] {
    blas_kernels::BandSolveParameters p;
    const int items = plan.on_cpu() ? 1 : group_size(plan, 256);
    p.block = std::min(items, by.type == complex_f64 ? 16 : 32);
    p.ways = std::min(8, items / p.block);
    HostArguments arguments;
    by.append_to(arguments, x);
    arguments.emplace_back(flag(by.diagonal == OwnDiagonal::unit));
    plan.launch(plan.kernels("band-solve", blas_kernels::band_solve, by.type, p)[0], {1}, std::move(arguments));
  });
}

/// x holds the type in which A is computed.
inline void plan_substitution(Plan& plan, const BandOperator& by,
                              const VectorOperand& x) {  // NOLINT(misc-no-recursion)
  const BandMatrix& a = by.a;
  // One group takes a long time over more, during which a driver may give up on it.
  constexpr Index widest = 256;
  const Index longest = plan.engine().cuts_loops_short ? widest : 1 << 16;
  if (a.width() <= widest && a.n <= longest) return launch_band_solve(plan, by, x);

  const Index half = std::min(round_up(a.n / 2, 32), a.n - 1);
  const bool lower = a.band.least > 0;
  const bool forwards = lower == (by.straight != Pass::none);
  const auto solve = [&](bool low) {
    const Index first = low ? 0 : half;
    const Index count = low ? half : a.n - half;
    BandOperator part = by;
    part.a = a.block(first, first, count, count);
    plan_substitution(plan, part, x.from(first));
  };
  solve(forwards);
  // The band couples only the unknowns that are near the cut.
  const Index before = std::min(half, a.width());
  const Index after = std::min(a.n - half, a.width());
  const BandMatrix corner =
      lower ? a.block(half, half - before, after, before) : a.block(half - before, half, before, after);
  const VectorOperand low = x.from(half - before);
  const VectorOperand high = x.from(half);
  plan_band_product(plan, {{by.type, corner, by.straight, by.transposed},
                           by.type.arithmetic(),
                           -1,
                           forwards ? low : high,
                           1,
                           forwards ? high : low});
  solve(!forwards);
}

/// Replaces x by the solution. The band of `by` omits the diagonal.
inline void plan_band_solve(Plan& plan, const BandOperator& by, const VectorOperand& x) {
  const Index n = by.a.n;
  if (n == 0) return;
  if (!by.type.is_storage_only()) return plan_substitution(plan, by, x);
  // Partial results need float's range and precision.
  const VectorOperand wide{{}, plan.scratch(f32, n).offset};
  plan_vector_copy(plan, n, by.type, x, f32, wide);
  plan_substitution(plan, by, wide);
  plan_vector_copy(plan, n, f32, wide, by.type, x);
}

}  // namespace kgen::detail::blas
