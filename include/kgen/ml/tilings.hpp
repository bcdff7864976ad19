// Tiles that fit a device's registers and local memory, for any row of the table.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "kgen/blas/gemm/tile_room.hpp"
#include "kgen/blas/plan.hpp"
#include "kgen/kernels/ml/families.hpp"

namespace kgen::detail::ml {

using blas::accumulator_room;
using blas::Index;
using blas::local_bytes;
using ml_kernels::for_chaining;
using ml_kernels::rounded_up;
using ml_kernels::Tiling;

/// How many of an instruction's sets of work-items make up a group.
inline int sets_in_group(const DeviceInfo& device, const MmaInstruction& row) {
  int items = row.isa.lanes == 64 ? 256 : 128;
  while (items > row.items() && static_cast<std::size_t>(items) > device.max_work_group_size) items /= 2;
  return items / row.items();
}

/// Gives up stages, and halves a side, until `bytes(tiling)` leaves room for a second wave or can shrink no more.
/// Throws ParameterError if it does not fit at all.
inline Tiling shrunk_to_fit(const DeviceInfo& device, Tiling tiling, int Tiling::*side, int least,
                            Callback<int(const Tiling&)> bytes) {
  const MmaInstruction& row = tiling.mma.instruction();
  while (bytes(tiling) > blas::local_wanted(device, row, tiling.mma.work_items())) {
    const bool can_halve = tiling.*side % (2 * least) == 0;
    if (tiling.stages > (can_halve || row.isa.has_tma ? 2 : 1)) {
      --tiling.stages;
    } else if (can_halve) {
      tiling.*side /= 2;
    } else {
      break;
    }
  }
  blas::require_local_room(device, row, bytes(tiling));
  return tiling;
}

/// With a group that is smaller by `shrink`, as is the tile.
inline Tiling shrunk_attention_tiling(const DeviceInfo& device, const MmaInstruction& row, Index rows, int head_size,
                                      int shrink) {
  // Only NVIDIA's GPUs have the registers for all the columns of a large head.
  const int columns = head_size > 128 && !row.isa.is_ptx && !row.is_plain() ? (row.isa.lanes < 32 ? 64 : 128) : 0;
  int down = rows > row.m() ? 2 : 1;
  int across = 1;
  if (!row.is_asynchronous) {
    // Sets go across the tile where there are too few rows for them, or where it would be too large with them all down.
    const auto is_too_large = [&] {
      const int replicas = row.a.register_count() * row.items() / (row.m() * row.k());  // whose operands take more room
      const int accumulators = row.m() * (columns == 0 ? head_size : columns) / across / row.items() * replicas;
      return accumulators > accumulator_room(device, row) || row.m() * down * head_size > 8192 / shrink || down > 16;
    };
    for (down = std::max(sets_in_group(device, row) / shrink, 1); down > 1 && row.n() * across < 32 / shrink;
         down /= 2, across *= 2) {
      if (rows > row.m() * down / 2 && !is_too_large()) break;
    }
  }
  const TiledMma mma(row, down, across);
  const int least = std::lcm(mma.least_shape().columns, row.k());
  const int d = rounded_up(head_size, least);
  const int bm = mma.least_shape().rows;
  int most_keys = row.is_asynchronous ? 128 : row.isa.has_ldmatrix ? 64 : 32;
  if (d > 128) most_keys /= row.is_asynchronous && down == 1 ? 4 : 2;
  const Tiling widest{mma, bm, std::max(most_keys, least), columns, row.is_asynchronous && down == 1 ? 3 : 2};
  return shrunk_to_fit(device, widest, &Tiling::bn, least, [&](const Tiling& t) {
    const int for_p = mma.a(bm, t.bn) == mma.c(bm, t.bn) ? 0 : local_bytes(row.operand_type, {bm, t.bn}, row);
    const int for_reductions =
        across == 1 ? 0 : 4 * mma.work_items() * mma.c(bm, d).without(Dim::column).register_count();
    const int stage = local_bytes(f16, {t.bn, d}, row) + local_bytes(f16, {t.bn, columns == 0 ? d : columns}, row);
    return local_bytes(f16, {bm, d}, row) + t.stages * stage + for_p + for_reductions;
  });
}

inline Tiling attention_tiling(const DeviceInfo& device, const MmaInstruction& row, Index rows, int head_size) {
  for (int shrink = 1;; shrink *= 2) {
    try {
      return shrunk_attention_tiling(device, row, rows, head_size, shrink);
    } catch (const ParameterError&) {
      if (shrink == 8) throw;
    }
  }
}

/// How many of a row's blocks go down a tile of W.
inline int blocks_in_tile(const DeviceInfo& device, const MmaInstruction& row, Index n, Index tokens) {
  if (!row.isa.has_tma) return std::min(sets_in_group(device, row), std::max(64 / row.m(), 1));
  const Index blocks = blas::ceil_div(n, row.m());
  const Index units = device.compute_units;
  if (row.is_asynchronous) return tokens <= 32 ? 1 : blocks * blas::ceil_div(tokens, 128) >= 16 * units ? 4 : 2;
  constexpr Index most_warps = 16;
  return static_cast<int>(blas::ceil_div(blocks, blas::ceil_div(blocks, most_warps * units) * units));
}

inline Tiling quantised_tiling(const DeviceInfo& device, const MmaInstruction& best, Index n, Index tokens, int weights,
                               int bytes) {
  const MmaInstruction row = ml_kernels::for_tokens(best, tokens);
  const int blocks = blocks_in_tile(device, row, n, tokens);
  const TiledMma mma(row, row.is_asynchronous ? std::min(blocks, 2) : blocks);
  const int most_tokens = std::max(row.n(), std::min(128, accumulator_room(device, row) / 2 * row.items() / row.m()));
  // With 256 weights, a stage of any of GGUF's formats is a multiple of 16 bytes, as TMA needs.
  const int usual_bk = row.isa.has_ldmatrix ? 256 : 64;
  const int least = std::lcm(weights, std::max(row.k(), 16));
  const int bk = usual_bk % least == 0 ? usual_bk : least;
  Tiling tiling{mma, blocks * row.m(), blas::power_of_two_covering(tokens, row.n(), most_tokens), bk,
                row.isa.has_ldmatrix ? 4 : 2};
  const auto local = [&](const Tiling& t) {
    return (local_bytes(u8, {t.bm, bk / weights * bytes}, row) + local_bytes(f16, {t.bn, bk}, row)) * t.stages;
  };
  // Wider formats leave no room for two stages of the tallest tile.
  if (tiling.bm > mma.least_shape().rows && local(tiling) / tiling.stages * 2 > blas::local_room(device, row))
    tiling.bm /= 2;
  return shrunk_to_fit(device, tiling, &Tiling::bn, row.is_asynchronous ? 32 : row.n(), local);
}

/// Adds a kernel's launch to a plan. Its own arguments lie on either side of the pipeline's workspace.
inline void launch_pipeline(blas::Plan& plan, const std::shared_ptr<BuiltKernel>& kernel, const Tiling& tiling,
                            Index jobs, HostArguments arguments, ListView<HostArgument> last = {}) {
  const bool has_tma = tiling.mma.instruction().isa.has_tma;
  const Index resident = has_tma && tiling.mma.work_items() <= 128 && kernel->entry().local_bytes <= 110 << 10 ? 2 : 1;
  const Index groups = has_tma ? std::min(jobs, resident * plan.device().compute_units) : jobs;
  const blas::MatrixOperand workspace = plan.scratch(u8, (has_tma ? groups : 1) * Pipeline::workspace_bytes);
  arguments.insert(arguments.end(), {workspace.memory, workspace.offset});
  arguments.insert(arguments.end(), last.begin(), last.end());
  plan.launch(kernel, {groups}, std::move(arguments));
}

}  // namespace kgen::detail::ml
