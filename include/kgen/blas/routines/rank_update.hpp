// Plans the updates of rank 1 and 2: ger, syr, her, spr, hpr and their kin.
#pragma once

#include <optional>
#include <tuple>
#include <utility>

#include "kgen/blas/band_matrix.hpp"
#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/rank_update.hpp"
#include "kgen/kernels/ger.hpp"

namespace kgen::detail::blas {

/// A(i, j) += alpha * x[i] * y[j], and at rank 2 also the term that keeps A symmetric or Hermitian.
struct UpdateProblem {
  Type type;
  int rank = 1;
  Index m = 0;
  Index n = 0;
  Scalar alpha = 1;
  VectorOperand x;
  VectorOperand y;
  MatrixOperand a;
  /// Conjugate the vector that goes with j. On a triangle, that makes the update Hermitian.
  bool conjugate = false;
  std::optional<Triangle> triangle = {};
  bool packed = false;
};

inline blas_kernels::RankUpdateParameters model_update(const Plan& plan, const UpdateProblem& update, int width) {
  const int widest = widest_load(plan, update.type);
  blas_kernels::RankUpdateParameters p;
  p.vw = width;
  p.wgs = group_size(plan, plan.on_cpu() ? 32 : 256);
  // Four loads for each work-item. Narrow ones all go down one column, so that they share their address arithmetic.
  const int elements = p.wgs * std::max(4 * width, widest);
  int rows = p.wgs * widest;
  // A triangle takes one launch, so its tiles must be wide enough for the device's grid.
  while (update.triangle && rows > width && ceil_div(update.n, elements / rows) > plan.most_groups(1)) rows /= 2;
  shape_tile(plan, p, elements, rows, update.m, update.n);
  return p;
}

/// The classic family runs only where a tuning entry names it, as those from CLBlast's tuners do.
inline bool update_by_classic_ger(Plan& plan, const UpdateProblem& update, bool mirrored) {
  const auto fits = [](const VectorOperand& vector, Index length) {
    return vector.inc > 0 && MatrixOperand{vector.memory, vector.offset, vector.inc}.has_int_indices(length);
  };
  if (!plan.prefers("ger") || update.triangle) return false;
  if (update.type.is_complex() && update.alpha == 1.0) return false;  // it would multiply by it, and spoil an infinity
  if (!update.a.has_int_indices(update.n) || !fits(update.x, update.m) || !fits(update.y, update.n)) return false;
  auto p = plan.choose("ger", kernels::GerParameters{});
  p.conjugate = update.conjugate;
  const auto& kernel = plan.kernels("ger", kernels::ger, update.type, p)[0];
  const auto& [x, y] = mirrored ? std::tie(update.y, update.x) : std::tie(update.x, update.y);
  plan.launch(kernel, {ceil_div(update.m, Index{p.wpt} * p.wgs1), ceil_div(update.n, Index{p.wpt} * p.wgs2)},
              {update.m, update.n, scalar_argument(update.type, update.alpha), x.memory, x.offset, x.inc, y.memory,
               y.offset, y.inc, update.a.memory, update.a.offset, update.a.ld, flag(mirrored)});
  return true;
}

inline void plan_update(Plan& plan, Layout layout, UpdateProblem update) {
  if (update.m == 0 || update.n == 0 || update.alpha == 0.0) return;
  const bool mirrored = layout == Layout::row_major;
  if (mirrored) {
    std::swap(update.m, update.n);
    std::swap(update.x, update.y);
    if (update.triangle) update.triangle = opposite(*update.triangle);
  }
  const BandMatrix storage =
      update.packed ? BandMatrix::packed(update.a, update.n, *update.triangle) : BandMatrix{update.a};
  update.a = storage.stored;
  const Band band = update.triangle ? Band::of(*update.triangle) : Band{};

  plan.tuned({"ger", update.type, {update.m, update.n}}, [&] {
    if (update_by_classic_ger(plan, update, mirrored) || !plan.allows("rank-update")) return;
    const auto aligned_to = [&](int lanes) { return !update.packed && update.a.aligned_to(lanes); };
    const int widest = widest_load(plan, update.type);
    auto model = model_update(plan, update, fitted_width(plan, widest, aligned_to));
    const bool can_skew = !plan.on_cpu() && MatrixOperand{update.a.memory}.aligned_to(widest) &&
                          (!update.triangle || update.n <= plan.most_groups(1));
    // Long columns that are unaligned get wide loads by starting early. Wider elements gain nothing from that.
    const int wgs = group_size(plan, update.triangle ? 64 : 128);
    const int rows = 4 * wgs * widest;
    if (can_skew && update.type == f32 && model.vw < widest && update.m >= 2 * Index{rows})
      model = {rows, 1, wgs, widest};
    auto p = plan.choose("rank-update", model);
    p.rank = update.rank;
    p.triangle = update.triangle.has_value();
    p.skewed = can_skew && p.tile_n == 1 && p.vw > 1 && p.vw <= widest && !aligned_to(p.vw);
    p.aligned = false;
    if (!p.skewed) fit_width(plan, p, aligned_to);
    const VectorOperand& x = update.x;
    const auto& kernel = plan.kernels("rank-update", blas_kernels::rank_update, update.type, p)[0];
    const Index panel = update.triangle ? update.n : plan.most_groups(1) * p.tile_n;
    for (Index first = 0; first < update.n; first += panel) {
      const Index n = std::min(panel, update.n - first);
      const VectorOperand& y = update.y;
      const MatrixOperand a = update.a.from(0, first);
      plan.launch(kernel, {ceil_div(update.m + (p.skewed ? p.vw - 1 : 0), p.tile_m), ceil_div(n, p.tile_n)},
                  {update.m, n, scalar_argument(update.type, update.alpha), x.memory, x.offset, x.inc, y.memory,
                   y.offset + first * y.inc, y.inc, a.memory, a.offset, a.ld, storage.growth,
                   flag(update.conjugate && mirrored), flag(update.conjugate && !mirrored),
                   flag(update.conjugate && update.triangle), band.least, band.most});
    }
  });
}

}  // namespace kgen::detail::blas
