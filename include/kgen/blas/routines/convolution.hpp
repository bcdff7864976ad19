// Plans im2col, col2im and convgemm.
#pragma once

#include <algorithm>
#include <string_view>

#include "kgen/blas/routines/gemm.hpp"
#include "kgen/blas/routines/vector_map.hpp"
#include "kgen/kernels/blas/patches.hpp"

namespace kgen::detail::blas {

/// A kernel's ConvolutionAxis.
struct PatchAxis {
  Index pixels = 0;
  Index outputs = 0;
  Index taps = 0;
  Index stride = 1;
  Index first_shift = 0;
  Index dilation = 1;

  /// With only the outputs from `first` on, and at most `most` of them.
  [[nodiscard]] PatchAxis from(Index first, Index most) const {
    return {pixels, std::min(most, outputs - first), taps, stride, first_shift + first * stride, dilation};
  }
};

struct PatchProblem {
  Type type;
  Index channels = 0;
  PatchAxis y;
  PatchAxis x;
  VectorOperand images;
  Index batch = 1;

  [[nodiscard]] Index patch_size() const { return channels * y.taps * x.taps; }
  [[nodiscard]] Index patches() const { return y.outputs * x.outputs; }
};

/// `columns` has a column for each element of a patch, and `width` is the length of each of a plane's `lines`.
template <class Generate>
void launch_patches(Plan& plan, std::string_view family, const Generate& generate, const PatchProblem& problem,
                    const MatrixOperand& columns, Index lines, Index width) {
  const Index planes = problem.batch * problem.channels;
  if (planes == 0 || lines == 0 || width == 0) return;
  plan.fitted([&] {
    blas_kernels::PatchParameters p;
    p.wgs = plan.on_cpu() ? 1 : group_size(plan, 256);
    p.vw = plan.on_cpu() ? std::min(8, widest_load(plan, problem.type)) : 1;
    const int items_x = power_of_two_covering(width, 1, p.wgs);
    const Index group_lines = plan.on_cpu() ? ceil_div(2048, width) : p.wgs / items_x;
    HostArguments arguments{planes, lines, group_lines, items_x};
    for (const PatchAxis& axis : {problem.y, problem.x})
      arguments.insert(arguments.end(),
                       {axis.pixels, axis.outputs, axis.taps, axis.stride, axis.first_shift, axis.dilation});
    arguments.insert(arguments.end(),
                     {columns.ld, problem.images.memory, problem.images.offset, columns.memory, columns.offset});
    plan.launch(plan.kernels(family, generate, problem.type, p)[0], {ceil_div(planes * lines, group_lines)},
                std::move(arguments));
  });
}

inline void plan_im2col(Plan& plan, PatchProblem problem, const MatrixOperand& columns) {
  problem.type = bits_of(problem.type);
  launch_patches(plan, "im2col", blas_kernels::im2col, problem, columns, problem.y.outputs, problem.x.outputs);
}

inline void plan_col2im(Plan& plan, const PatchProblem& problem, const MatrixOperand& columns) {
  launch_patches(plan, "col2im", blas_kernels::col2im, problem, columns, problem.y.pixels, problem.x.pixels);
}

/// Patches go to scratch memory, as many at a time as fit: those of several images, or of a rectangle of one.
inline void plan_convgemm(Plan& plan, const PatchProblem& whole, Index filter_count, const VectorOperand& filters,
                          const VectorOperand& results) {
  if (filter_count == 0 || whole.batch == 0) return;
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
  MatrixOperand columns = plan.scratch(type, ld, std::max<Index>(1, k * images));
  columns.stride = ld * k;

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

}  // namespace kgen::detail::blas
