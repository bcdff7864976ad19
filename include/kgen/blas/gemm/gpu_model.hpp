// The work that gemm-pipelined does with each tile and split-K.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <tuple>
#include <utility>

#include "kgen/blas/gemm/gpu_tiles.hpp"
#include "kgen/blas/gemm/split_k.hpp"
#include "kgen/blas/gemm/way.hpp"

namespace kgen::detail::blas {

/// Whether every column of a matrix that stores this many rows is made of whole, aligned runs.
inline bool in_whole_runs(const GemmProblem& gemm, const MatrixOperand& matrix, Index rows) {
  const int run = run_length(gemm.type);
  return rows % run == 0 && matrix.aligned_to(run);
}

inline bool a_in_whole_runs(const GemmProblem& gemm) {
  return in_whole_runs(gemm, gemm.a, gemm.op_a == Op::none ? gemm.m : gemm.k);
}
inline bool b_in_whole_runs(const GemmProblem& gemm) {
  return in_whole_runs(gemm, gemm.b, gemm.op_b == Op::none ? gemm.k : gemm.n);
}

/// Visits the tiles for this precision that fit the device, and says whether there were any.
inline bool for_each_gpu_tile(const Plan& plan, Type type, Callback<void(const GpuTile&)> visit) {
  const DeviceInfo& device = plan.device();
  const GpuFacts& facts = plan.engine().gpu_facts;
  const auto visit_among = [&](const auto& tiles) {
    bool any = false;
    for (const GpuTile& tile : tiles) {
      const auto items = static_cast<std::size_t>(tile.shape.work_items());
      if (tile.element_bytes != bytes_of(type.arithmetic()) || tile.registers > facts.registers ||
          items > std::min(device.max_work_group_size, device.max_work_item_sizes[0]) ||
          tile.shape.most_local_bytes(type) > device.local_bytes)
        continue;
      any = true;
      visit(tile);
    }
    return any;
  };
  return (facts.has_measured_tiles && visit_among(gpu_tiles)) || visit_among(portable_tiles);
}

/// A tuned shape, with the facts of the tile of its sizes, or else middling ones.
inline GpuTile tile_like(const Plan& plan, Type type, const blas_kernels::GemmPipelinedParameters& p) {
  p.validate();
  const auto sizes = [](const auto& shape) {
    return std::tie(shape.bm, shape.bn, shape.bk, shape.tm, shape.tn, shape.slices);
  };
  GpuTile tile;
  for_each_gpu_tile(plan, type, [&](const GpuTile& known) {
    if (sizes(known.shape) == sizes(p)) tile = known;
  });
  tile.shape = p;
  return tile;
}

/// How a product is cut up. C's first `whole_rows` or `whole_columns`, if there are any, have a launch that leaves K
/// whole. Split-K then fills a last round of groups that would leave much of the device idle.
struct PipelinedSplit {
  Index k_each = 0;
  Index whole_rows = 0;
  Index whole_columns = 0;

  /// Whichever of the two is not 0.
  [[nodiscard]] Index whole() const { return whole_rows + whole_columns; }
  [[nodiscard]] GemmProblem first(GemmProblem gemm) const {
    (whole_rows > 0 ? gemm.m : gemm.n) = whole();
    return gemm;
  }
  [[nodiscard]] GemmProblem rest(GemmProblem gemm) const {
    gemm.m -= whole_rows;
    gemm.n -= whole_columns;
    gemm.a = gemm.a.op_from(gemm.op_a != Op::none, whole_rows, 0);
    gemm.b = gemm.b.op_from(gemm.op_b != Op::none, 0, whole_columns);
    gemm.c = gemm.c.from(whole_rows, whole_columns);
    return gemm;
  }
};

/// Visits the splits that are worth trying: those that just fill the device.
inline void for_each_split(const Plan& plan, const GemmProblem& gemm, const GpuTile& tile,
                           Callback<void(const PipelinedSplit&, const Work&)> visit) {
  const auto& p = tile.shape;
  const int unaligned_lines = (a_in_whole_runs(gemm) ? 0 : p.bm) + (b_in_whole_runs(gemm) ? 0 : p.bn);
  constexpr int unaligned_line = 30;    // as so many elements: a shorter step was not found to cost less
  constexpr double single_store = 2.1;  // as so many more bytes
  Work work = work_of(plan, gemm, KernelKind::pipelined);
  work.resident = tile.resident;
  work.multiply_adds = p.bm * p.bn * p.bk * tile.cost * multiply_add_weight(plan, gemm.type);
  work.handled = unaligned_lines * unaligned_line;
  work.loaded_bytes = static_cast<double>(Index{p.bm + p.bn} * p.bk * bytes_of(gemm.type));
  work.stored_bytes =
      p.bm * p.bn * (static_cast<double>(bytes_of(gemm.type.arithmetic())) + (unaligned_lines == 0 ? 0 : single_store));

  const Index down = ceil_div(gemm.m, p.bm);
  const Index across = ceil_div(gemm.n, p.bn);
  const Index steps = ceil_div(gemm.k, p.bk);
  const auto split_rest = [&](PipelinedSplit split, Index whole_tiles, std::initializer_list<Index> groups_per_core) {
    const GemmProblem rest = split.rest(gemm);
    const Index tiles = down * across * gemm.batch - whole_tiles;
    const Index most = std::min(steps / 2, most_splits(plan, rest));
    Index tried = whole_tiles > 0 ? steps : 0;
    for (const Index groups : groups_per_core) {
      work.steps = ceil_div(steps, std::max<Index>(1, std::min(groups * work.cores / tiles, most)));
      if (std::exchange(tried, work.steps) == work.steps) continue;
      split.k_each = work.steps * p.bk;
      Work all = with_split_k(work, rest, tiles, ceil_div(steps, work.steps));
      if (whole_tiles > 0) {
        all.tail_jobs = std::exchange(all.jobs, whole_tiles);
        all.tail_steps = std::exchange(all.steps, steps);
        ++all.launches;
      }
      visit(split, all);
    }
  };
  split_rest({}, 0, {0, 1, 2, 3, 4, 6, 8, 12});

  // An epilogue would get the wrong places in the second part.
  if (gemm.batch > 1 || gemm.fusion.has_body()) return;
  const Index at_once = work.cores * work.resident;
  const Index narrow = std::min(down, across);
  const Index strips = down * across / at_once * at_once / narrow;
  if (strips == 0 || strips * narrow == down * across) return;
  split_rest({0, down > across ? strips * p.bm : 0, down > across ? 0 : strips * p.bn}, strips * narrow,
             {work.resident, 2 * work.resident});
}

}  // namespace kgen::detail::blas
