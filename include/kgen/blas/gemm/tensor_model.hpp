// The tiles and splits of gemm-tensor that are worth trying, and the work that it does with each.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "kgen/blas/gemm/split_k.hpp"
#include "kgen/blas/gemm/tile_room.hpp"
#include "kgen/blas/gemm/way.hpp"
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

inline bool has_aligned_result(const GemmProblem& gemm) {
  const Index lanes = TensorParameters::aligned_lanes(gemm.result_type());
  return gemm.m % lanes == 0 && gemm.c.aligned_to(lanes);
}

/// 128, 64, 32 or 16: the boundary in bytes that all of an operand's columns start on.
inline Index column_boundary(Type type, const MatrixOperand& matrix) {
  return std::clamp<Index>(matrix.alignment() * bytes_of(type), 16, 128);
}

/// As many as fit. Where there are plenty, the last gives way to the staging buffers of 16-bit results.
inline int hopper_stages(Type type, const TensorParameters& p) {
  constexpr int plenty = 6;
  const auto in = [&](int bytes) { return std::min(16, bytes / 128 / (p.loaded_rows(type) + p.bn)); };
  const int most = in(224 * 1024);
  return bytes_of(type) == 2 && most > plenty ? in(224 * 1024 - p.warps * p.teams * tiles::staging_bytes) : most;
}

/// `p` holds the parameters that describe the problem.
inline void for_each_hopper_tile(const GemmProblem& gemm, TensorParameters p,
                                 Callback<void(const TensorParameters&)> visit) {
  const Index most_sets = bytes_of(gemm.type) <= 2 ? 128 / column_boundary(gemm.type, gemm.b) : 1;
  const auto each_height = [&](int bn, int warps, int teams) {
    p.bn = bn;
    p.warps = warps;
    p.teams = teams;
    // The warps of a product in double share out its columns too, so it has fewer widths.
    for (p.bm = 256; p.bm >= 32; p.bm -= gemm.type == f64 ? 32 : 16) {
      if (!fits_hoppers_registers(p, gemm.type) || (p.two_parts && p.bm > 128)) continue;
      if (gemm.fusion.has_body() && p.bm * p.bn > 160 * 32 * p.warps) continue;  // the user's code needs registers too
      p.stages = hopper_stages(gemm.type, p);
      for (p.interleave = 1; p.interleave <= most_sets && can_interleave(gemm, p); p.interleave *= 2) visit(p);
    }
  };
  each_height(128, 8, 1);
  each_height(64, 4, 1);
  if (bytes_of(gemm.type) > 2) return;
  each_height(256, 8, 1);
  if (bytes_of(gemm.type) == 2 && bytes_of(gemm.result_type()) <= 2) each_height(128, 4, 2);
}

/// Whether it is one of the few tiles of 16-bit numbers that together come nearest to the best of all, by the estimate.
inline bool is_usual_hopper_tile(const GemmProblem& gemm, const TensorParameters& p) {
  constexpr std::array<std::pair<int, int>, 6> usual = {
      {{64, 64}, {128, 64}, {128, 128}, {256, 128}, {112, 256}, {128, 256}}};
  if (p.teams > 1) return p.bm == (gemm.fusion.has_body() ? 160 : 192);
  return std::find(usual.begin(), usual.end(), std::pair(p.bm, p.bn)) != usual.end();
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
  // The last stage may take the spare bytes. Where a driver refuses that, the way has a stage fewer.
  if (row.isa.has_ldmatrix) p.stages = std::min(4, (wanted + spare_local_bytes) / stage_bytes(p, gemm.type, row));
  return p;
}

/// A line of a tile that straddles two of the cache's costs more to copy, and more still if it splits sectors.
inline double line_weight(Index boundary) {
  return boundary >= 128 ? 1 : boundary == 64 ? 1.17 : boundary == 32 ? 1.3 : 2;
}

/// Calls `visit(parameters, work)` for each split of this tile that is worth trying. `gemm` is one of `panels`.
inline void for_each_split(const Plan& plan, const GemmProblem& gemm, const MmaInstruction& row, TensorParameters p,
                           Index panels, Callback<void(const TensorParameters&, const Work&)> visit) {
  const bool has_tma = row.isa.has_tma;
  const Index b_boundary = column_boundary(gemm.type, gemm.b);
  Work work = work_of(plan, gemm, has_tma ? KernelKind::wgmma : KernelKind::mma);
  work.matrix_bytes *= static_cast<double>(panels);
  work.resident = has_tma ? 1 : 2;
  // The tensor cores rest while a warpgroup loads doubles, or adds two parts, unless there is a second one.
  const bool rests = has_tma && p.warps < 8;
  const double weight = gemm.type == f64 ? (rests ? 5.2 : 4) : !p.two_parts ? 1 : p.warps == 8 ? 1.5 : 2.1;
  work.multiply_adds = p.bm * p.bn * (p.k_bytes / 2.0) * weight;
  // TMA leaves out the lines along k that a short matrix lacks.
  const auto lines = [&](bool along_k, Index side, Index all) {
    return static_cast<double>(has_tma && along_k ? std::min(side, all) : side);
  };
  work.loaded_bytes =
      p.k_bytes *
      (lines(p.transpose_a, p.loaded_rows(gemm.type), gemm.m) * line_weight(column_boundary(gemm.type, gemm.a)) +
       lines(!p.transpose_b, p.bn, gemm.n / p.interleave) * line_weight(b_boundary * p.interleave));
  work.waits = has_tma && p.warps == 8 ? 1.8 : 1;
  work.waits_in_turn = !row.isa.has_ldmatrix;

  const Index tiles = tiles_of(gemm, p) * panels;
  const Index steps = ceil_div(gemm.k * bytes_of(gemm.type) + b_boundary * (p.interleave - 1), p.k_bytes);
  const Index to_fill = has_tma ? work.cores / tiles : 2 * work.cores / tiles;
  const Index most =
      bytes_of(gemm.type) == 1 || panels > 1 || p.teams > 1
          ? 1
          : std::max<Index>(1, std::min({to_fill, most_splits(plan, gemm), steps_of(gemm) / 4, Index{64}}));
  for (p.splits = 1; p.splits <= most; p.splits += has_tma ? std::max(1, p.splits / 2) : p.splits) {
    const auto rounds = static_cast<double>(ceil_div(tiles * p.splits, work.cores));
    work.steps = ceil_div(steps, p.splits);
    const Type stored = p.splits > 1 ? gemm.type.arithmetic() : gemm.result_type();
    // A second team hides half of each store but the last. Unaligned halves go singly, each to a part of a sector.
    const double exposed = p.teams > 1 ? (rounds + 1) / (2 * rounds) : 1;
    const double singly = bytes_of(stored) == 2 && !has_aligned_result(gemm) ? 9 : 0;
    work.stored_bytes = static_cast<double>(bytes_of(stored)) * p.bm * p.bn * (exposed + singly);
    if (gemm.fusion.has_body() && p.splits == 1) work.stored_bytes *= 2;
    visit(p, with_split_k(work, gemm, tiles, p.splits));
  }
}

}  // namespace kgen::detail::blas
