// Chooses gemm-tensor's tile and its split-K, by estimating the cycles that the busiest compute unit takes.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "kgen/blas/gemm/split_k.hpp"
#include "kgen/blas/gemm/tile_room.hpp"
#include "kgen/blas/search_cache.hpp"
#include "kgen/kernels/blas/gemm_tensor.hpp"

namespace kgen::detail::blas {

using TensorParameters = blas_kernels::GemmTensorParameters;

inline TensorParameters parameters_for(const MmaInstruction& row) {
  TensorParameters p;
  p.instructions = row.isa.permission();
  if (p.instructions == Instructions::mma) p.architecture = row.isa.architecture;
  return p;
}

/// Whether wgmma's accumulators fit. Doubles take two registers each, and a second accumulator takes a block of rows.
inline bool fits_hoppers_registers(const TensorParameters& p, Type type) {
  const int own = p.bm * p.bn / (32 * p.warps) * (type == f64 ? 2 : 1);
  if (!blas_kernels::adds_stages_apart(type, p.two_parts))
    return own <= TensorParameters::most_accumulator_registers(p.teams);
  return own + p.bm / 2 <= 192;
}

inline int stage_bytes(const TensorParameters& p, Type type, const MmaInstruction& row) {
  const int bk = p.k_bytes / static_cast<int>(type.bytes());
  const auto bytes = [&](int side, bool along_k) {
    return local_bytes(type, along_k ? TileShape{side, bk} : TileShape{bk, side}, row);
  };
  return bytes(p.loaded_rows(type), p.transpose_a) + bytes(p.bn, !p.transpose_b);
}

inline Index steps_of(const GemmProblem& gemm) { return ceil_div(gemm.k * bytes_of(gemm.type), 128); }

inline Index tiles_of(const GemmProblem& gemm, const TensorParameters& p) {
  return ceil_div(gemm.m, p.bm) * ceil_div(gemm.n / p.interleave, p.bn) * p.interleave * gemm.batch;
}

inline bool can_interleave(const GemmProblem& gemm, const TensorParameters& p) {
  return p.interleave == 1 || (gemm.batch == 1 && !p.transpose_b && gemm.n % p.interleave == 0);
}

/// 128, 64, 32 or 16: the boundary in bytes that all of an operand's columns start on.
inline Index column_boundary(Type type, const MatrixOperand& matrix) {
  return std::clamp<Index>(matrix.alignment() * bytes_of(type), 16, 128);
}

/// The constants are cycles, fitted to an H100 on 112 shapes in half.
class HopperModel {
 public:
  HopperModel(const GemmProblem& gemm, Index units)
      : gemm_(gemm),
        units_(units),
        a_boundary_(column_boundary(gemm.type, gemm.a)),
        b_boundary_(column_boundary(gemm.type, gemm.b)) {}

  /// `p` holds the parameters that describe the problem.
  [[nodiscard]] TensorParameters best(TensorParameters p, Index most_splits) const {
    TensorParameters chosen = p;
    double fewest = std::numeric_limits<double>::max();
    const auto consider = [&](const TensorParameters& candidate) {
      const double estimate = cycles(candidate);
      if (estimate >= fewest) return;
      fewest = estimate;
      chosen = candidate;
    };
    const Index most_sets = bytes_of(gemm_.type) <= 2 ? 128 / b_boundary_ : 1;
    for_each_tile(p, [&](TensorParameters q) {
      for (; q.interleave <= most_sets && can_interleave(gemm_, q); q.interleave *= 2) {
        const Index most = std::clamp<Index>(units_ / tiles_of(gemm_, q), 1, std::max<Index>(1, most_splits));
        for (q.splits = 1; q.splits <= most; q.splits += std::max(1, q.splits / 2)) consider(q);
      }
    });
    chosen.stages = std::min(8, 224 * 1024 / 128 / (chosen.loaded_rows(gemm_.type) + chosen.bn));
    return chosen;
  }

 private:
  template <class Visit>
  void for_each_tile(TensorParameters p, const Visit& visit) const {
    const auto each_height = [&](int bn, int warps, int teams) {
      p.bn = bn;
      p.warps = warps;
      p.teams = teams;
      // The warps of a product in double share out its columns too, so it has fewer widths.
      for (p.bm = 256; p.bm >= 32; p.bm -= gemm_.type == f64 ? 64 : 16) {
        if (fits_hoppers_registers(p, gemm_.type) && (!p.two_parts || p.bm <= 128)) visit(p);
      }
    };
    each_height(128, 8, 1);
    each_height(64, 4, 1);
    if (bytes_of(gemm_.type) > 2) return;
    each_height(256, 8, 1);
    if (bytes_of(gemm_.type) == 2 && bytes_of(gemm_.result_type()) <= 2) each_height(128, 4, 2);
  }

  /// A line of a tile that straddles two of the cache's costs more to copy, and more still if it splits sectors.
  static double line_cycles(Index boundary) {
    return boundary >= 128 ? 2.3 : boundary == 64 ? 2.7 : boundary == 32 ? 3.0 : 4.6;
  }

  [[nodiscard]] double step_cycles(const TensorParameters& p, Index jobs) const {
    const double busy_share = std::min(1.0, static_cast<double>(jobs) / static_cast<double>(units_));
    const int a_lines = p.loaded_rows(gemm_.type);
    const double copying = (a_lines * line_cycles(a_boundary_) + p.bn * line_cycles(b_boundary_ * p.interleave)) *
                           (0.25 + 0.75 * busy_share);
    // In two parts, the tensor cores rest while a warpgroup adds, unless there is a second one.
    const double elements_a_cycle = gemm_.type == f64 ? 8 : !p.two_parts ? 32 : p.warps == 8 ? 21 : 15;
    const double multiplying = p.bm * p.bn / elements_a_cycle;
    const double waiting = p.warps == 8 ? 400 : 220;
    // The three overlap, though not wholly.
    const auto cube = [](double x) { return x * x * x; };
    return std::cbrt(cube(multiplying) + cube(copying) + cube(waiting));
  }

  [[nodiscard]] double cycles(const TensorParameters& p) const {
    const Index jobs = tiles_of(gemm_, p) * p.splits;
    if (p.teams > 1 && jobs <= units_) return std::numeric_limits<double>::max();  // the second would have no job
    const auto rounds = static_cast<double>(ceil_div(jobs, units_));
    const Index steps = ceil_div(gemm_.k * bytes_of(gemm_.type) + b_boundary_ * (p.interleave - 1), 128);
    const double multiplying = static_cast<double>(ceil_div(steps, p.splits)) * step_cycles(p, jobs);
    // A second team hides half of each store but the last.
    const double stores = p.teams == 2 ? (rounds + 1) / 2 : rounds;
    const double product = rounds * multiplying + stores * p.bm * p.bn / 8;
    if (p.splits == 1) return product;
    const auto partial_bytes = static_cast<double>(gemm_.m * gemm_.n * gemm_.batch * bytes_of(gemm_.type.arithmetic()));
    return product + 5000 + partial_bytes * p.splits / 1000;
  }

  const GemmProblem& gemm_;
  Index units_;
  Index a_boundary_;
  Index b_boundary_;
};

inline TensorParameters choose_for_hopper(const Plan& plan, const GemmProblem& gemm, const TensorParameters& p,
                                          Index most_splits) {
  return plan.engine().state<ModelCache<TensorParameters, 11>>().find(
      {gemm.m, gemm.n, gemm.k, gemm.batch, static_cast<Index>(kind_of(gemm.type)), bytes_of(gemm.result_type()),
       flag(p.transpose_a), flag(p.transpose_b), column_boundary(gemm.type, gemm.a), column_boundary(gemm.type, gemm.b),
       most_splits},
      [&] { return HopperModel(gemm, plan.device().compute_units).best(p, most_splits); });
}

/// Without TMA: the largest tile that fits a work-item's registers and leaves every compute unit some, and then the
/// longest stages that fit in local memory. Throws ParameterError if none does.
inline TensorParameters fitted_tile(const DeviceInfo& device, const MmaInstruction& row, const GemmProblem& gemm,
                                    TensorParameters p) {
  p.warps = row.isa.is_ptx ? 4 : 8;
  while (p.warps > 1 && 32 * static_cast<std::size_t>(p.warps) > device.max_work_group_size) p.warps /= 2;
  p.bm = power_of_two_covering(gemm.m, 64, 128);
  p.bn = power_of_two_covering(gemm.n, 32, 128);
  // Without cp.async and ldmatrix, operands take more of the registers.
  const bool loads_matrices = row.isa.has_ldmatrix && (bytes_of(gemm.type) > 1 || (p.transpose_a && !p.transpose_b));
  const bool is_doubled =
      gemm.type == f64 || blas_kernels::adds_stages_apart(row.operand_type, p.two_parts) || !loads_matrices;
  const int room = accumulator_room(device, row) * 32 * p.warps / (is_doubled ? 2 : 1);
  const auto halve = [&] { (p.bn >= p.bm ? p.bn : p.bm) /= 2; };
  while (p.bm * p.bn > room || (p.bm * p.bn > 64 * 64 && tiles_of(gemm, p) < 2 * Index{device.compute_units}) ||
         (p.two_parts && p.bm * p.bn > 64 * 64))
    halve();
  const int wanted = local_wanted(device, row, 32 * p.warps);
  const auto two_stages = [&] { return 2 * stage_bytes(p, gemm.type, row); };
  while (p.k_bytes > 32 && !p.two_parts && two_stages() > wanted) p.k_bytes /= 2;
  while (two_stages() > local_room(device, row) && p.bm * p.bn > 32 * 32) halve();
  require_local_room(device, row, two_stages());
  if (row.isa.has_ldmatrix) p.stages = std::min(4, wanted / stage_bytes(p, gemm.type, row));
  return p;
}

/// `p` holds the row's parameters, and those that describe the problem.
inline TensorParameters model_tensor_gemm(const Plan& plan, const GemmProblem& gemm, const MmaInstruction& row,
                                          TensorParameters p) {
  const Index splits =
      bytes_of(gemm.type) == 1 ? 1 : std::min({most_splits(plan, gemm), steps_of(gemm) / 4, Index{64}});
  if (row.isa.has_tma) return choose_for_hopper(plan, gemm, p, splits);
  p = fitted_tile(plan.device(), row, gemm, p);
  while (Index{2} * p.splits <= splits && tiles_of(gemm, p) * p.splits < plan.device().compute_units) p.splits *= 2;
  return p;
}

}  // namespace kgen::detail::blas
