// GEMM with a few columns or a few rows, as one pass of gemv over the other factor.
#pragma once

#include <algorithm>

#include "kgen/blas/gemm/narrow_model.hpp"
#include "kgen/blas/routines/copy.hpp"

namespace kgen::detail::blas {

inline void launch_gemv(Plan& plan, const NarrowProduct& product) {
  const GemmProblem& gemm = product.gemm;
  const Index length = product.length;
  auto p = plan.choose("gemv", model_gemv(plan, product));
  p.vectors = static_cast<int>(product.vectors);
  p.transpose = product.transpose;
  fit_width(plan, p, [&](int lanes) { return product.a_aligned_to(lanes); });
  if (!p.transpose && length < p.vw) {
    p.tile_m = std::max(1, p.tile_m / p.vw);
    p.tile_n *= p.vw;
    p.vw = 1;
  }
  // Where a work-item's columns are apart, one vector's elements are as quick to read singly.
  p.aligned_x = p.aligned && product.x_aligned_to(p.vw) && (p.transpose || p.vectors > 1);
  const auto& entries =
      plan.kernels("gemv", blas_kernels::gemv_with, gemm.type, p, gemm.fusion.variant, gemm.fusion.epilogue());

  const Index step = p.transpose ? p.tile_m : p.tile_n;
  const Index groups = ceil_div(length, p.transpose ? p.tile_n : p.tile_m);
  const Index sums = length * product.vectors * gemm.batch;
  // When y alone gives too few groups to fill the device, k is split into slices, which a second kernel adds up.
  constexpr Index least_slice = 16384;  // elements of A
  const Index most_slices = std::min(
      {gemm.k * length / groups / least_slice, plan.scratch_left(gemm.type.arithmetic()) / sums, plan.most_groups(1)});
  const Index to_fill = p.fill * Index{plan.device().compute_units} / (groups * gemm.batch);
  // That kernel's launch takes as long as some steps along k.
  constexpr Index steps_for_a_launch = 16;
  const Index wanted = gemm.k <= steps_for_a_launch * step ? 1 : std::max<Index>(1, std::min(most_slices, to_fill));
  const Index slice = std::max(step, round_up(ceil_div(gemm.k, wanted), step));
  const Index slices = std::max<Index>(1, ceil_div(gemm.k, slice));
  const MatrixOperand partials = slices > 1 ? plan.scratch(gemm.type.arithmetic(), sums, slices) : MatrixOperand{};

  const MatrixOperand& a = product.a;
  const MatrixOperand& x = product.x;
  plan.launch(entries[0], {groups, slices, gemm.batch},
              gemm.with_result({length, gemm.k, slice, a.memory, a.offset, a.ld, a.stride, flag(product.conjugate_a),
                                x.memory, x.offset, x.ld, x.stride, product.x_inc, flag(product.conjugate_x),
                                partials.memory, partials.offset, flag(product.mirrored)}));
  if (slices == 1) return;
  plan.launch(entries[1], {ceil_div(length, p.sum_outputs()), product.vectors, gemm.batch},
              gemm.with_result({length, slices, partials.memory, partials.offset, flag(product.mirrored)}));
}

/// Every group reads all of x. So if that would take narrow loads, the vectors are first copied to aligned columns.
inline void align_vectors(Plan& plan, NarrowProduct& product) {
  const GemmProblem& gemm = product.gemm;
  const int lanes = widest_load(plan, gemm.type);
  constexpr Index least_readers = 256;  // elements of y
  if (product.vectors == 1 || product.length < least_readers || product.x_aligned_to(lanes)) return;
  const Index ld = round_up(gemm.k, lanes);
  const Index matrices = product.x.stride == 0 ? 1 : gemm.batch;
  if (!product.a_aligned_to(lanes) || ld * product.vectors * matrices > plan.scratch_left(gemm.type) / 2) return;
  MatrixOperand columns = plan.scratch(gemm.type, ld, product.vectors * matrices);
  columns.stride = matrices == 1 ? 0 : ld * product.vectors;
  const bool across = product.x_inc != 1;
  if (across) product.x.ld = product.x_inc;
  plan_copy(plan, {gemm.type, across, false, gemm.k, product.vectors, 1, product.x, columns, matrices});
  product.x = columns;
  product.x_inc = 1;
}

inline bool gemm_by_gemv(Plan& plan, const GemmProblem& gemm) {
  NarrowProduct product(gemm, gemm.m < gemm.n);
  if (product.vectors > blas_kernels::GemvParameters::most_vectors) return false;
  if (product.vectors > plan.most_groups(1) || gemm.batch > plan.most_groups(2)) return false;
  if (!plan.prefers("gemv") && !(plan.allows("gemv") && gemv_beats_tiles(plan, product))) return false;
  align_vectors(plan, product);
  launch_gemv(plan, product);
  return true;
}

}  // namespace kgen::detail::blas
