// Plans the products of level 2 whose matrix is banded, packed, symmetric or triangular.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/blas/band_matrix.hpp"
#include "kgen/blas/gemm/gpu_facts.hpp"
#include "kgen/blas/routines/vector_map.hpp"
#include "kgen/kernels/blas/band_product.hpp"
#include "kgen/kernels/blas/band_sweep.hpp"

namespace kgen::detail::blas {

using blas_kernels::OwnDiagonal;
using blas_kernels::Pass;

/// A + A^T + D, each of which may be absent.
struct BandOperator {
  Type type;
  BandMatrix a;
  Pass straight = Pass::none;
  Pass transposed = Pass::none;
  OwnDiagonal diagonal = OwnDiagonal::none;

  [[nodiscard]] Index outputs() const { return transposed != Pass::none ? a.n : a.m; }

  /// A kernel's BandArgument, and the vector that follows it.
  void append_to(HostArguments& arguments, const VectorOperand& x) const {
    arguments.insert(arguments.end(), {a.m, a.n, a.stored.memory, a.stored.offset, a.stored.ld, a.growth, a.least(),
                                       a.most(), static_cast<int>(straight), static_cast<int>(transposed)});
    append(arguments, {x});
  }
};

/// y = alpha * by * x + beta * y.
struct BandProduct {
  BandOperator by;
  /// The type of x and y.
  Type vector;
  Scalar alpha = 1;
  VectorOperand x;
  Scalar beta = 0;
  VectorOperand y;
};

/// What band-sweep leaves in scratch memory. By default, nothing.
struct Swept {
  int panel_shift = -1;
  int layer_shift = 0;
  MatrixOperand row_sums = {};
  MatrixOperand column_sums = {};

  [[nodiscard]] Index panel() const { return Index{1} << panel_shift; }
  [[nodiscard]] Index layer() const { return Index{1} << layer_shift; }

  /// A kernel's SweptArgument.
  void append_to(HostArguments& arguments) const {
    arguments.insert(arguments.end(), {panel_shift, layer_shift, Memory{}, row_sums.offset, row_sums.ld, Memory{},
                                       column_sums.offset, column_sums.ld});
  }
};

inline blas_kernels::BandSweepParameters model_sweep(const Plan& plan, const BandOperator& by) {
  blas_kernels::BandSweepParameters p;
  p.straight = by.straight != Pass::none;
  p.transposed = by.transposed != Pass::none;
  const GpuFacts& facts = gpu_facts_of(plan.device());
  // AMD's GPUs keep each column's address, and each lane's mask, in a few scalar registers.
  const int most = facts.vendor == Vendor::amd ? 4 : 16;
  p.vw = std::min(most, widest_load(plan, by.type));
  fit_width(plan, p, [&](int lanes) { return by.a.growth == 0 && by.a.stored.aligned_to(lanes); });
  if (plan.on_cpu()) {
    p.columns = by.type.is_complex() || by.a.width() < 256 ? 4 : 8;
    p.wgs = 1;
    return p;
  }
  // Each column takes an address, an element of x, a sum and a run, and together half of the registers.
  const Index bytes = bytes_of(by.type.arithmetic());
  p.columns = power_of_two_covering(facts.registers / 4 / (2 + (2 + p.vw) * bytes / 4) + 1, 2, most);
  p.wgs = group_size(plan, by.a.width() > 256 * p.vw ? 64 : 32);
  while (p.wgs > 1 && p.wgs * (p.columns + 1) * bytes > static_cast<Index>(local_budget(plan.device(), p.wgs)))
    p.wgs /= 2;
  return p;
}

/// Adds nothing if A is too small or narrow to repay a second launch, if its columns lie too far apart for the kernel,
/// or if its sums do not fit in scratch memory.
inline Swept plan_sweep(Plan& plan, const BandProduct& product) {
  const BandOperator& by = product.by;
  const BandMatrix& a = by.a;
  const Index least_width = !plan.on_cpu() ? 96 : by.straight != Pass::none ? 8 : 32;
  const Index least_elements = plan.on_cpu() ? 1 << 15 : 1 << 18;
  if (a.width() < least_width || a.width() * std::min(a.m, a.n) < least_elements || plan.engine().cuts_loops_short)
    return {};

  const auto p = model_sweep(plan, by);
  if (a.stored.ld + std::abs(a.growth) * a.n >= (1 << 30) / p.columns) return {};
  const Type number = by.type.arithmetic();
  Swept swept{0};
  // The sums of panels, and those of layers, may interleave as the columns of a band do, so long as they stay apart.
  const Index all_rows = round_up(a.m, p.vw);
  const Index diagonals = a.most() - a.least();
  const Index rows_ld = std::min(all_rows, round_up(diagonals + 2 * Index{p.vw}, p.vw));
  const auto columns_ld = [&] { return std::min(a.n, diagonals + 2 * swept.panel()); };
  const auto row_sums = [&] { return p.straight ? (ceil_div(a.n, swept.panel()) - 1) * rows_ld + all_rows : 0; };
  const auto column_sums = [&] {
    return p.transposed ? round_up((ceil_div(a.m, swept.layer()) - 1) * columns_ld() + a.n, 256) : 0;
  };
  const auto fits = [&] { return row_sums() + column_sums() <= plan.scratch_left(number); };
  const auto layers = [&] {
    return std::min(ceil_div(a.m, swept.layer()), ceil_div(diagonals + swept.panel(), swept.layer()) + 1);
  };
  // A CPU takes whole panels. A GPU needs many short jobs, or the longest panel of a triangle would run alone.
  const Index least_layer = plan.on_cpu() ? a.m : 512;
  const Index enough_groups = (plan.on_cpu() ? 16 : 48) * Index{plan.device().compute_units};
  while (swept.layer() < least_layer) ++swept.layer_shift;
  while (swept.panel() < p.columns ||
         (swept.panel() < a.n && (a.n / swept.panel() * layers() > enough_groups || !fits()))) {
    // A group goes through all of its panel's strips, so most of them should meet its layer.
    swept.layer_shift = std::max(swept.layer_shift, ++swept.panel_shift + 3);
  }
  while (layers() > plan.most_groups(1) || (swept.layer() < a.m && !fits())) ++swept.layer_shift;
  if (!fits()) return {};

  swept.column_sums = plan.scratch(number, column_sums());
  swept.column_sums.ld = columns_ld();
  swept.row_sums = plan.scratch(number, row_sums());
  swept.row_sums.ld = rows_ld;
  HostArguments arguments;
  by.append_to(arguments, product.x);
  arguments.insert(arguments.end(), {a.lowest(), a.highest()});
  swept.append_to(arguments);
  plan.launch(plan.kernels("band-sweep", blas_kernels::band_sweep_on, by.type, p, variant_of(product.vector),
                           product.vector)[0],
              {ceil_div(a.n, swept.panel()), layers()}, std::move(arguments));
  return swept;
}

/// y receives `count` elements of the result, from `first` on.
inline void launch_band_product(Plan& plan, const BandProduct& product, const Swept& swept, Index first, Index count) {
  const BandOperator& by = product.by;
  blas_kernels::BandProductParameters p;
  p.wgs = plan.on_cpu() ? 1 : group_size(plan, 256);
  p.ways = by.a.width() >= 32 ? std::min(8, p.wgs) : 1;
  p.outputs = plan.on_cpu() ? 256 : p.wgs / p.ways;
  HostArguments arguments{first, count};
  by.append_to(arguments, product.x);
  arguments.insert(arguments.end(), {static_cast<int>(by.diagonal), scalar_argument(by.type, product.alpha),
                                     scalar_argument(by.type, product.beta)});
  append(arguments, {product.y});
  swept.append_to(arguments);
  plan.launch(plan.kernels("band-product", blas_kernels::band_product_on, by.type, p, variant_of(product.vector),
                           product.vector)[0],
              {ceil_div(count, p.outputs)}, std::move(arguments));
}

inline void plan_band_product(Plan& plan, BandProduct product) {
  BandOperator& by = product.by;
  if (by.a.m == 0 || by.a.n == 0 || (product.alpha == 0.0 && product.beta == 1.0)) return;
  const Index outputs = by.outputs();
  if (product.alpha == 0.0) by = {by.type, {by.a.stored}};
  plan.require_short_k(by.a.width());
  plan.fitted([&] { launch_band_product(plan, product, plan_sweep(plan, product), 0, outputs); });
}

/// x = by * x, where `by` is triangular.
inline void plan_band_product_in_place(Plan& plan, const BandOperator& by, const VectorOperand& x) {
  const Index n = by.a.n;
  if (n == 0) return;
  plan.require_short_k(by.a.width());
  plan.fitted([&] {
    BandProduct product{by, by.type, 1, x, 0, x};
    if (const Swept swept = plan_sweep(plan, product); swept.panel_shift >= 0)
      return launch_band_product(plan, product, swept, 0, n);
    // The result passes through scratch memory. If it takes several turns, the first elements to be replaced are
    // those that no other needs.
    const Index room = std::clamp<Index>(plan.scratch_left(by.type), 1, n);
    product.y = {{}, plan.scratch(by.type, room).offset};
    const bool last_first = (by.straight != Pass::none) == (by.a.band.least >= 0);
    for (Index done = 0; done < n; done += room) {
      const Index count = std::min(room, n - done);
      const Index first = last_first ? n - done - count : done;
      launch_band_product(plan, product, {}, first, count);
      plan_vector_copy(plan, count, by.type, product.y, by.type, x.from(first));
    }
  });
}

}  // namespace kgen::detail::blas
