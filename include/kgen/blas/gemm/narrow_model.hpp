// A product as gemv sees it, gemv's parameters for it, and the work that it then does.
#pragma once

#include <algorithm>
#include <utility>

#include "kgen/blas/gemm/split_k.hpp"
#include "kgen/blas/gemm/way.hpp"
#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/gemv.hpp"

namespace kgen::detail::blas {

/// A matrix `a` times the vectors `x`. They give the columns of C, or if `mirrored` its rows: then the factors have
/// changed places, and both are transposed.
struct NarrowProduct {
  NarrowProduct(const GemmProblem& problem, bool by_rows)
      : gemm(problem),
        mirrored(by_rows),
        length(mirrored ? gemm.n : gemm.m),
        vectors(mirrored ? gemm.m : gemm.n),
        a(mirrored ? gemm.b : gemm.a),
        x(mirrored ? gemm.a : gemm.b) {
    const Op op_a = mirrored ? gemm.op_b : gemm.op_a;
    const Op op_x = mirrored ? gemm.op_a : gemm.op_b;
    transpose = (op_a != Op::none) != mirrored;
    conjugate_a = op_a == Op::conjugate_transpose;
    conjugate_x = op_x == Op::conjugate_transpose;
    if ((op_x != Op::none) != mirrored) std::swap(x_inc, x.ld);
    if (vectors == 1) x.ld = 0;
  }

  /// The kernel's VECTORS. Each value needs a build, so a GPU has only a few. A CPU has no arithmetic to spare.
  [[nodiscard]] int kernel_vectors(const Plan& plan) const {
    return plan.on_cpu() ? static_cast<int>(vectors)
                         : power_of_two_covering(vectors, 1, blas_kernels::GemvParameters::most_vectors);
  }
  [[nodiscard]] bool a_aligned_to(int lanes) const { return a.aligned_to(lanes) && (transpose || length % lanes == 0); }
  [[nodiscard]] bool x_aligned_to(int lanes) const { return x_inc == 1 && x.aligned_to(lanes); }

  const GemmProblem& gemm;
  bool mirrored;
  /// Of each result.
  Index length;
  Index vectors;
  MatrixOperand a;
  /// Its `ld` leads from one vector to the next.
  MatrixOperand x;
  Index x_inc = 1;
  bool transpose = false;
  bool conjugate_a = false;
  bool conjugate_x = false;
};

/// With several vectors, registers are scarce: a work-item gives an eighth of them to its elements of A, and up to a
/// quarter to its sums. The more outputs it has, the more use it makes of each element of x.
inline blas_kernels::GemvParameters model_several_vectors(const Plan& plan, const NarrowProduct& product) {
  const GemmProblem& gemm = product.gemm;
  const GpuFacts& facts = plan.engine().gpu_facts;
  const int vectors = product.kernel_vectors(plan);
  const Index register_bytes = 4 * Index{facts.registers};
  const Index sum_bytes = bytes_of(gemm.type.arithmetic());
  blas_kernels::GemvParameters p;
  p.wgs = group_size(plan, 128);
  p.fill = 4;
  // All the sums pass through local memory.
  const Index room = std::min(register_bytes / 4, static_cast<Index>(local_budget(plan.device(), p.wgs)) / p.wgs);
  int outputs = 8;
  while (outputs > 1 && Index{outputs} * vectors * sum_bytes > room) outputs /= 2;
  const int each = power_of_two_covering(register_bytes / 8 / sum_bytes, 1, 32);
  p.vw = std::min(widest_load(plan, gemm.type), product.transpose ? each : outputs);
  if (product.transpose) {
    outputs = std::min({outputs, each / p.vw, 2 * vectors});
    // With so much arithmetic for each load, a work-item should not stand idle while it waits.
    p.ahead = flag(facts.has_measured_tiles && vectors * p.vw >= 64);
    // The fewer work-items share a sum, the less it costs to finish, so long as there are enough to fill the device.
    const Index cores = ceil_div(plan.device().compute_units, facts.units_in_core);
    const bool plenty = product.length * gemm.batch / outputs * 32 >= p.fill * cores * p.wgs;
    const Index sharers = std::min<Index>(gemm.k / p.vw / 2, plenty && p.ahead > 0 ? 32 : 64);
    const int items_i = power_of_two_covering(sharers, std::min(16, p.wgs), p.wgs);
    p.tile_m = items_i * p.vw;
    p.tile_n = p.wgs / items_i * outputs;
  } else {
    // Otherwise NVIDIA's compiler saves registers by making the loads wait for one another.
    p.ahead = facts.vendor == Vendor::nvidia ? 2 : 0;
    p.tile_m = power_of_two_covering(product.length, p.vw, std::min(32, p.wgs * p.vw));
    p.tile_n = p.wgs * std::max(each, p.vw) / p.tile_m;
  }
  return p;
}

inline blas_kernels::GemvParameters model_gemv(const Plan& plan, const NarrowProduct& product) {
  const Index rows = product.transpose ? product.gemm.k : product.length;
  const Index columns = product.transpose ? product.length : product.gemm.k;
  blas_kernels::GemvParameters p;
  p.vw = widest_load(plan, product.gemm.type);
  if (plan.on_cpu()) {
    p.wgs = 1;
    // The sums of all the vectors stay in registers, beside a tile of A. But a strip of rows is at least four runs
    // wide even if its sums spill, since one of half a cache line is read at a third of the speed.
    const int fewest_runs = product.transpose ? 1 : 4;
    int runs = 8;
    while (runs > fewest_runs && runs * product.vectors > plan.device().float_lanes) runs /= 2;
    p.tile_m = p.vw * (product.transpose ? 1 : runs);
    p.tile_n = product.transpose ? runs : 2;
    p.fill = 1;
    return p;
  }
  if (product.vectors > 1) return model_several_vectors(plan, product);
  const Index units = plan.device().compute_units;
  // A strip of rows one cache line wide, for each large group, needs no second kernel. That pays when the strips just
  // fill the device, or are short. Other vendors' compilers may not fit groups of that size.
  const int strip = 8 * p.vw;
  const Index strips = ceil_div(rows, strip) * product.gemm.batch;
  const bool by_strips = plan.device().compute_capability > 0 && !product.transpose && columns >= 256 &&
                         (4 * strips >= 3 * units || columns <= 2048) && strips <= 2 * units;
  if (by_strips) {
    p.wgs = group_size(plan, power_of_two_covering(columns / 2 + 1, 256, strips > units ? 512 : 1024));
    p.tile_m = strip;
    p.tile_n = p.wgs * 4 / std::max(4, p.vw);
    p.fill = 1;
    return p;
  }
  p.wgs = group_size(plan, 256);
  p.fill = product.transpose ? 4 : 6;
  const int each = product.transpose ? 4 * p.vw : std::min(4 * p.vw, 16);
  shape_tile(plan, p, p.wgs * each, p.vw * (product.transpose ? p.wgs : std::min(p.wgs, 32)), rows, columns);
  return p;
}

/// Sets the parameters that describe the problem.
inline blas_kernels::GemvParameters fitted_gemv(const Plan& plan, const NarrowProduct& product,
                                                blas_kernels::GemvParameters p) {
  p.vectors = product.kernel_vectors(plan);
  p.transpose = product.transpose;
  fit_width(plan, p, [&](int lanes) { return product.a_aligned_to(lanes); });
  if (!p.transpose && product.length < p.vw) {
    p.tile_m = std::max(1, p.tile_m / p.vw);
    p.tile_n *= p.vw;
    p.vw = 1;
  }
  // Where a work-item's columns are apart, one vector's elements are as quick to read singly.
  p.aligned_x = p.aligned && product.x_aligned_to(p.vw) && (p.transpose || p.vectors > 1);
  return p;
}

/// When y alone gives too few groups to fill the device, k is split into slices, which a second kernel adds up.
struct GemvGrid {
  GemvGrid(const Plan& plan, const NarrowProduct& product, const blas_kernels::GemvParameters& p)
      : step(p.transpose ? p.tile_m : p.tile_n),
        groups(ceil_div(product.length, p.transpose ? p.tile_n : p.tile_m)),
        sums(product.length * product.vectors * product.gemm.batch) {
    const GemmProblem& gemm = product.gemm;
    constexpr Index least_slice = 16384;  // elements of A
    const Index most_slices = std::min({gemm.k * product.length / groups / least_slice,
                                        plan.scratch_left(gemm.type.arithmetic()) / sums, plan.most_groups(1)});
    const Index to_fill = p.fill * Index{plan.device().compute_units} / (groups * gemm.batch);
    // That kernel's launch takes as long as some steps along k.
    constexpr Index steps_for_a_launch = 16;
    const Index wanted = gemm.k <= steps_for_a_launch * step ? 1 : std::max<Index>(1, std::min(most_slices, to_fill));
    slice = std::max(step, round_up(ceil_div(gemm.k, wanted), step));
    slices = std::max<Index>(1, ceil_div(gemm.k, slice));
  }

  /// The terms of a tile.
  Index step;
  /// Of each slice of one product.
  Index groups;
  Index sums;
  Index slice = 0;
  Index slices = 0;
};

inline Work gemv_work(const Plan& plan, const NarrowProduct& product, const blas_kernels::GemvParameters& p) {
  const GemmProblem& gemm = product.gemm;
  const GemvGrid grid(plan, product, p);
  const Index outputs = p.transpose ? p.tile_n : p.tile_m;
  const Index items_down = std::min(p.wgs, p.tile_m / p.vw);
  const Index sharers = p.transpose ? items_down : p.wgs / items_down;
  const Index elements = grid.step * outputs;
  Work work = work_of(plan, gemm, plan.on_cpu() ? KernelKind::cpu_gemv : KernelKind::gemv);
  work.is_rare = p.vectors > 1;
  work.resident = p.fill;
  work.steps = grid.slice / grid.step;
  // A vector that is narrower than the device's takes as long as a whole one.
  const double spread = static_cast<double>(widest_load(plan, gemm.type)) / p.vw;
  work.multiply_adds =
      static_cast<double>(elements * p.vectors) * multiply_add_weight(plan, gemm.type) * (plan.on_cpu() ? spread : 1);
  const Index x_width = p.aligned_x || (plan.on_cpu() && p.transpose && product.x_inc == 1) ? p.vw : 1;
  const Index loads = elements / p.vw + grid.step / x_width * p.vectors * (p.wgs / sharers);
  // The terms past the last whole tile go one at a time.
  const Index single_terms = gemm.k % grid.step / sharers;
  work.handled = static_cast<double>(loads) +
                 static_cast<double>(single_terms * sharers * outputs * p.vectors) / static_cast<double>(work.steps);
  work.waits = 1 + static_cast<double>(single_terms) / static_cast<double>(work.steps);
  work.loaded_bytes = static_cast<double>(elements * bytes_of(gemm.type));
  const Index meeting = plan.on_cpu() && p.transpose ? p.vw : sharers;
  work.stored_bytes = static_cast<double>(meeting * outputs * p.vectors * bytes_of(gemm.type.arithmetic()));
  return with_split_k(work, gemm, grid.groups * gemm.batch, grid.slices);
}

}  // namespace kgen::detail::blas
