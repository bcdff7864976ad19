// Plans im2col and col2im.
#pragma once

#include <algorithm>
#include <string_view>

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

  /// As a kernel's arguments.
  void append_to(HostArguments& arguments) const {
    arguments.insert(arguments.end(), {pixels, outputs, taps, stride, first_shift, dilation});
  }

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
    problem.y.append_to(arguments);
    problem.x.append_to(arguments);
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

}  // namespace kgen::detail::blas
