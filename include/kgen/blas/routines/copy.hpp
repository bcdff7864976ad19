// Plans dest = alpha * op(src), for omatcopy and for the copies and scalings inside other routines.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/matrix_copy.hpp"

namespace kgen::detail::blas {

/// `m`, `n` and `band` describe dest. Untransposed, src may be dest, and is not read when alpha is 0.
struct CopyProblem {
  Type type;
  bool transpose = false;
  bool conjugate = false;
  Index m = 0;
  Index n = 0;
  Scalar alpha = 1;
  MatrixOperand src;
  MatrixOperand dest;
  Index batch = 1;
  Band band = {};
  /// The type of dest, where it is not that of src.
  std::optional<Type> result = {};
};

inline bool is_banded(const CopyProblem& copy) {
  return copy.band.least > -Band::unbounded || copy.band.most < Band::unbounded;
}

/// Whether a transpose's columns are long, and so far off the boundaries that they had better start early.
inline bool wants_skew(const Plan& plan, const CopyProblem& copy) {
  constexpr Index least_rows = 1024;
  return copy.transpose && !plan.on_cpu() && !is_banded(copy) && copy.m >= least_rows && bytes_of(copy.type) >= 4 &&
         !copy.dest.aligned_to(16 / bytes_of(copy.type));
}

inline blas_kernels::MatrixCopyParameters model_copy(const Plan& plan, const CopyProblem& copy, int width) {
  const int widest = widest_load(plan, copy.type);
  blas_kernels::MatrixCopyParameters p;
  p.vw = width;
  p.wgs = group_size(plan, plan.on_cpu() ? 32 : 256);
  if (!copy.transpose) {
    shape_tile(plan, p, p.wgs * widest * 4, p.wgs * widest, copy.m, copy.n);
    return p;
  }
  if (plan.on_cpu()) {
    p.tile_m = 64;
    p.tile_n = 128;
    p.wgs = 1;
    p.vw = std::min(width, 8);  // a larger square needs more registers than there are
    return p;
  }
  // The tile passes through local memory: 16 KiB of it, where the device has room. Unaligned columns waste part of a
  // sector at each end, which costs most when writing, so there a tile that is not skewed is taller.
  const Index bytes = std::min<Index>(16384, static_cast<Index>(plan.device().local_bytes / 2));
  const int least = std::max(p.wgs, width) * widest;
  const int elements =
      power_of_two_covering(bytes / bytes_of(copy.type.arithmetic()), least, std::min(4096, 128 * p.wgs));
  const bool skews = wants_skew(plan, copy);
  if (skews) p.vw = 1;
  if (width == widest || skews) p.wgs = group_size(plan, std::max(1, elements / widest / 2));
  const int rows = (elements > 1024 ? 64 : 32) * (width < widest && !skews ? 2 : 1);
  shape_tile(plan, p, elements, std::min(rows, elements / p.vw), copy.m, copy.n);
  return p;
}

inline void plan_copy(Plan& plan, const CopyProblem& copy) {
  if (copy.m == 0 || copy.n == 0 || copy.batch == 0) return;
  const MatrixOperand& src = copy.src;
  const MatrixOperand& dest = copy.dest;
  const auto aligned_to = [&](int lanes) { return src.aligned_to(lanes) && dest.aligned_to(lanes); };
  const Type result = copy.result.value_or(copy.type);
  plan.fitted([&] {
    const auto model = model_copy(plan, copy, fitted_width(plan, widest_load(plan, copy.type), aligned_to));
    auto p = copy.result ? model : plan.choose("matrix-copy", model);
    p.transpose = copy.transpose;
    p.banded = is_banded(copy);
    fit_width(plan, p, aligned_to);
    p.skewed = wants_skew(plan, copy) && p.vw == 1 && p.wgs > 1;
    const auto& kernel =
        plan.kernels("matrix-copy", blas_kernels::matrix_copy_to, copy.type, p, variant_of(result), result)[0];
    // More columns or matrices than the device's grid holds take several launches.
    const Index panel = plan.most_groups(1) * p.tile_n;
    for (Index item = 0; item < copy.batch; item += plan.most_groups(2)) {
      for (Index first = 0; first < copy.n; first += panel) {
        const Index n = std::min(panel, copy.n - first);
        const Index from = src.offset + item * src.stride + first * (copy.transpose ? 1 : src.ld);
        const Index to = dest.offset + item * dest.stride + first * dest.ld;
        plan.launch(
            kernel,
            {ceil_div(copy.m + p.most_early(result), p.tile_m), ceil_div(n, p.tile_n),
             std::min(plan.most_groups(2), copy.batch - item)},
            {copy.m, n, scalar_argument(copy.type, copy.alpha), src.memory, from, src.ld, src.stride, dest.memory, to,
             dest.ld, dest.stride, flag(copy.conjugate), copy.band.least + first, copy.band.most + first});
      }
    }
  });
}

/// matrix = alpha * matrix. An alpha of 0 clears it without reading it.
inline void plan_scale(Plan& plan, Type type, Index m, Index n, Scalar alpha, const MatrixOperand& matrix,
                       Index batch = 1) {
  if (alpha != 1.0) plan_copy(plan, {type, false, false, m, n, alpha, matrix, matrix, batch});
}

}  // namespace kgen::detail::blas
