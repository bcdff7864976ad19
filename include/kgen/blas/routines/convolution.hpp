// Plans convgemm: as an implicit GEMM on matrix instructions, or as im2col and a product.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "kgen/blas/routines/gemm.hpp"
#include "kgen/blas/routines/implicit_convolution.hpp"

namespace kgen::detail::blas {

/// Patches go to scratch memory, as many at a time as fit: those of several images, or of a rectangle of one.
inline void convolve_by_patches(Plan& plan, const PatchProblem& whole, Index filter_count, const VectorOperand& filters,
                                const VectorOperand& results) {
  const Type type = whole.type;
  const Index k = whole.patch_size();
  constexpr Index alignment = 8;
  // GEMM keeps half of the scratch memory. A CPU should still have the patches in its cache when it multiplies them.
  constexpr Index cache_bytes = 1 << 20;
  const Index all_room = plan.scratch_left(type) / 2;
  const Index room =
      plan.on_cpu() ? std::min(all_room, std::max(256 * k, cache_bytes * plan.device().compute_units / bytes_of(type)))
                    : all_room;
  const Index most_patches = std::max(alignment, room / std::max<Index>(1, k) / alignment * alignment);
  const Index width = std::min(whole.x.outputs, most_patches);
  const Index lines = ceil_div(whole.y.outputs, ceil_div(whole.y.outputs, most_patches / width));
  const Index ld = round_up(lines * width, alignment);
  const Index images = std::min(whole.batch, most_patches / ld);
  const MatrixOperand columns = plan.scratch_batch(type, ld, std::max<Index>(1, k), images);

  for (Index image = 0; image < whole.batch; image += images) {
    for (Index line = 0; line < whole.y.outputs; line += lines) {
      for (Index first = 0; first < whole.x.outputs; first += width) {
        PatchProblem part = whole;
        part.batch = std::min(images, whole.batch - image);
        part.images = whole.images.from(image * whole.channels * whole.y.pixels * whole.x.pixels);
        part.y = whole.y.from(line, lines);
        part.x = whole.x.from(first, width);
        plan_im2col(plan, part, columns);
        const Index stride = filter_count * whole.patches();
        const MatrixOperand c{results.memory, results.offset + image * stride + line * whole.x.outputs + first,
                              whole.patches(), stride};
        plan_gemm(plan, {type,
                         Op::none,
                         Op::none,
                         part.patches(),
                         filter_count,
                         k,
                         1,
                         columns,
                         {filters.memory, filters.offset, k},
                         0,
                         c,
                         part.batch});
      }
    }
  }
}

/// On a device whose best row that works is this one.
inline double cost_by_patches(Plan& plan, const PatchProblem& whole, Index filter_count, const VectorOperand& filters,
                              const MmaInstruction& row) {
  const Index k = whole.patch_size();
  const Index ld = round_up(whole.patches(), 8);
  const GemmProblem gemm{whole.type,
                         Op::none,
                         Op::none,
                         whole.patches(),
                         filter_count,
                         k,
                         1,
                         {{}, 0, ld, ld * k},
                         {filters.memory, filters.offset, k},
                         0,
                         {{}, 0, whole.patches(), whole.patches() * filter_count},
                         whole.batch};
  const auto rows = rows_of(plan.engine(), whole.type);
  const auto better_rows = static_cast<int>(std::find(rows->begin(), rows->end(), &row) - rows->begin());
  Work work = fastest(plan, gemm, offer_all, better_rows).work;
  const double elements = static_cast<double>(ld) * static_cast<double>(k) +
                          static_cast<double>(whole.channels * whole.y.pixels * whole.x.pixels);
  work.add_pass(elements * static_cast<double>(whole.batch * bytes_of(whole.type)));
  return cost_of(work, rates_of(plan.engine(), work.type, work.kind));
}

/// The tile of an implicit GEMM on this row, if that is faster than writing out the patches.
inline std::optional<TensorParameters> implicit_tile(Plan& plan, const ImplicitConvolution& implicit,
                                                     const MmaInstruction& row) {
  const PatchProblem& p = implicit.problem;
  const Index alignment = MatrixOperand{implicit.filters.memory, implicit.filters.offset}.alignment();
  return plan.engine().state<ModelCache<std::optional<TensorParameters>, 18>>().find(
      {row.isa.architecture, static_cast<Index>(kind_of(p.type)), p.batch, p.channels, implicit.filter_count, alignment,
       p.y.pixels, p.y.outputs, p.y.taps, p.y.stride, p.y.first_shift, p.y.dilation, p.x.pixels, p.x.outputs, p.x.taps,
       p.x.stride, p.x.first_shift, p.x.dilation},
      [&] {
        double least = cost_by_patches(plan, p, implicit.filter_count, implicit.filters, row);
        std::optional<TensorParameters> best;
        implicit.for_each_way(plan, row, [&](const TensorParameters& tile, const Work& work) {
          const double cost = cost_of(work, rates_of(plan.engine(), work.type, work.kind));
          if (cost < std::exchange(least, std::min(least, cost))) best = tile;
        });
        return best;
      });
}

inline void plan_convgemm(Plan& plan, const PatchProblem& whole, Index filter_count, const VectorOperand& filters,
                          const VectorOperand& results) {
  if (filter_count == 0 || whole.batch == 0) return;
  const ImplicitConvolution implicit(plan, whole, filter_count, filters, results);
  std::optional<TensorParameters> tile;
  const auto is_faster = [&](const MmaInstruction& row) {
    return (tile = implicit_tile(plan, implicit, row)).has_value();
  };
  const auto add_launches = [&](const MmaInstruction& row) {
    return fits_with_tiles(plan, [&] { implicit.add_launches(plan, row, tile.value()); });
  };
  if (implicit.is_possible() && try_rows(plan.engine(), whole.type, gemm_trial, is_faster, add_launches)) return;
  convolve_by_patches(plan, whole, filter_count, filters, results);
}

}  // namespace kgen::detail::blas
