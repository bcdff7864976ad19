// Chooses gemm-tensor's tile and its split of k, by estimating the cycles that the busiest compute unit takes.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <mutex>

#include "kgen/blas/gemm_split.hpp"
#include "kgen/kernels/gemm_tensor.hpp"

namespace kgen::detail::blas {

using TensorParameters = families::GemmTensorParameters;

/// Doubles take two registers a sum, and so do floats in two parts.
inline Index sum_registers(const TensorParameters& p, Type type) {
  return Index{p.bm} * p.bn / (Index{32} * p.warps) * (type == f64 || p.two_parts ? 2 : 1);
}

inline Index steps_of(const GemmProblem& gemm) { return ceil_div(gemm.k * bytes_of(gemm.type), 128); }

inline Index tiles_of(const GemmProblem& gemm, const TensorParameters& p) {
  return ceil_div(gemm.m, p.bm) * ceil_div(gemm.n, p.bn) * gemm.batch;
}

/// 128, 32 or 16: the boundary in bytes that all of a factor's columns start on.
inline Index column_boundary(Type type, const MatrixOperand& matrix) {
  return matrix.aligned_to(128 / bytes_of(type)) ? 128 : matrix.aligned_to(32 / bytes_of(type)) ? 32 : 16;
}

/// The constants are cycles, fitted to an H200.
class HopperModel {
 public:
  HopperModel(const GemmProblem& gemm, Index units) : gemm_(gemm), units_(units) {}

  /// `p` holds the parameters that describe the problem.
  [[nodiscard]] TensorParameters best(TensorParameters p, Index most_splits) const {
    TensorParameters chosen = p;
    double fewest = std::numeric_limits<double>::max();
    // The warps of a product in double share out its columns too, so it has fewer widths.
    const int width_step = gemm_.type == f64 ? 64 : 16;
    for (p.bn = 128; p.bn >= 64; p.bn -= 64) {
      p.warps = p.bn / 16;
      for (p.bm = 256; p.bm >= 32; p.bm -= width_step) {
        if (sum_registers(p, gemm_.type) > 128) continue;
        for (p.splits = 1; p.splits == 1 || (p.splits <= most_splits && tiles_of(gemm_, p) * p.splits <= units_);
             p.splits += std::max(1, p.splits / 2)) {
          const double estimate = cycles(p);
          if (estimate >= fewest) continue;
          fewest = estimate;
          chosen = p;
        }
      }
    }
    // An epilogue may give any type, so there is always room for the narrowest.
    chosen.stages = std::min(8, chosen.room_for_stages(f16) / chosen.stage_bytes());
    return chosen;
  }

 private:
  [[nodiscard]] double cycles(const TensorParameters& p) const {
    const Index jobs = tiles_of(gemm_, p) * p.splits;
    const double busy_share = std::min(1.0, static_cast<double>(jobs) / static_cast<double>(units_));
    // A line of a tile that straddles two of the cache's costs more to copy, and more still if it splits sectors.
    const auto line = [&](const MatrixOperand& matrix) {
      const Index boundary = column_boundary(gemm_.type, matrix);
      return boundary == 128 ? 1.75 : boundary == 32 ? 2.75 : std::max(3.1, 4.2 * busy_share);
    };
    const int a_lines = p.stage_bytes() / 128 - p.bn;
    const double copying = a_lines * line(gemm_.a) + p.bn * line(gemm_.b);
    const double area = p.bm * p.bn;
    // In two parts, the tensor cores rest while a warpgroup adds, unless there is a second one.
    const double sums_a_cycle = gemm_.type == f64 ? 8 : !p.two_parts ? 32 : p.warps == 8 ? 21 : 15;
    const double multiplying = area / sums_a_cycle;
    const double step =
        std::max({multiplying, copying, p.warps == 8 ? 400.0 : 300.0}) + 0.3 * copying;  // copies also cost power
    const double storing = 500 + area / 10;
    const double product = static_cast<double>(ceil_div(jobs, units_)) *
                           (static_cast<double>(ceil_div(steps_of(gemm_), p.splits)) * step + storing);
    if (p.splits == 1) return product;
    const auto part_bytes = static_cast<double>(gemm_.m * gemm_.n * gemm_.batch * bytes_of(gemm_.type.arithmetic()));
    return product + 7000 + part_bytes * p.splits / 1200;
  }

  const GemmProblem& gemm_;
  Index units_;
};

/// The search takes longer than a launch, so a Blas remembers its answers.
class HopperChoices {
 public:
  TensorParameters find(const GemmProblem& gemm, const TensorParameters& p, Index units, Index most_splits) {
    constexpr std::size_t most_remembered = 4096;
    const Key key{gemm.m,
                  gemm.n,
                  gemm.k,
                  gemm.batch,
                  bytes_of(gemm.type),
                  flag(p.transpose_a),
                  column_boundary(gemm.type, gemm.a),
                  column_boundary(gemm.type, gemm.b),
                  most_splits};
    const std::lock_guard lock(mutex_);
    if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
    if (choices_.size() == most_remembered) choices_.clear();
    return choices_[key] = HopperModel(gemm, units).best(p, most_splits);
  }

 private:
  using Key = std::array<Index, 9>;

  std::mutex mutex_;
  std::map<Key, TensorParameters> choices_;
};

/// `p` holds the instruction set, and the parameters that describe the problem.
inline TensorParameters model_tensor_gemm(const Plan& plan, const GemmProblem& gemm, TensorParameters p) {
  const Index units = plan.device().compute_units;
  const Index splits = std::min({most_splits(plan, gemm), steps_of(gemm) / 4, Index{64}});
  if (p.instructions == Instructions::wgmma) return plan.engine().state<HopperChoices>().find(gemm, p, units, splits);
  // Two stages of the larger tile fill the 48 KiB that the driver reports.
  if (tiles_of(gemm, p) >= 4 * units && !p.two_parts) p.bm = 128;
  while (Index{2} * p.splits <= splits && tiles_of(gemm, p) * p.splits < units) p.splits *= 2;
  return p;
}

}  // namespace kgen::detail::blas
