// Plans a convolution of 16-bit numbers on matrix instructions. The images and the filters are first copied to scratch
// memory with their channels last.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "kgen/blas/gemm/tensor.hpp"
#include "kgen/blas/routines/patches.hpp"
#include "kgen/kernels/blas/convolution.hpp"

namespace kgen::detail::blas {

/// A kernel's SlotAxis.
struct SlotGeometry {
  explicit SlotGeometry(const PatchAxis& of)
      : axis(of),
        span((axis.taps - 1) * std::abs(axis.dilation) + 1),
        least_shift(axis.first_shift - (axis.dilation < 0 ? span - 1 : 0)),
        phases(std::min(axis.stride, span)),
        reach(axis.outputs + (span - 1) / axis.stride) {
    // The padding at the end of a line can be that at the start of the next.
    const Index empty_at_start = std::max<Index>(0, axis.stride - least_shift - phases) / axis.stride;
    const Index empty_at_end = std::max<Index>(0, reach - ceil_div(axis.pixels - least_shift, axis.stride));
    slots = reach - std::min({empty_at_start, empty_at_end, reach - axis.outputs});
  }

  void append_to(HostArguments& arguments) const {
    axis.append_to(arguments);
    arguments.insert(arguments.end(), {least_shift, phases, slots});
  }

  PatchAxis axis;
  Index span;
  Index least_shift;
  Index phases;
  /// The slots of a line and phase that its outputs read.
  Index reach;
  Index slots = 0;
};

class ImplicitConvolution {
 public:
  ImplicitConvolution(const Plan& plan, const PatchProblem& whole, Index count, const VectorOperand& weights,
                      const VectorOperand& results)
      : problem(whole), filter_count(count), filters(weights), results_(results), y_(whole.y), x_(whole.x) {
    if (bytes_of(whole.type) != 2 || whole.channels == 0) return;
    const auto real = [](Index number) { return static_cast<double>(number); };
    // In slots, which the kernel counts in int, as it does its jobs. Each of three arrays starts on 256 bytes.
    const double room =
        real(plan.scratch_left(whole.type) - tma_workspace_bytes(plan.device()) - 3 * 128) / real(ld()) -
        real(count) * real(taps());
    const double each = real(y_.phases * x_.phases) * real(y_.reach) * real(x_.reach);
    const double most = std::min({room, 0x1p28, 0x1p38 / real(count)}) / each;
    if (most < 1 || real(taps()) * real(ld()) >= 0x1p28 || ceil_div(whole.channels, 64) > plan.most_groups(1)) return;
    at_once_ = ceil_div(whole.batch, ceil_div(whole.batch, static_cast<Index>(most)));
  }

  /// False in a wider precision, or if scratch memory cannot hold the filters and one image.
  [[nodiscard]] bool is_possible() const { return at_once_ > 0; }

  /// Calls `visit(tile, work)` for the tiles of the product that it stands for.
  void for_each_way(Plan& plan, const MmaInstruction& row,
                    Callback<void(const TensorParameters&, const Work&)> visit) const {
    const Index slots = problem.batch * y_.slots * x_.slots;
    const MatrixOperand aligned{{}, 0, ld()};
    const GemmProblem gemm{problem.type, Op::transpose, Op::none, filter_count, slots, taps() * ld(), 1,
                           aligned,      aligned,       0,        aligned};
    const auto bytes = [&](Index rows, Index columns) {
      return static_cast<double>(rows) * static_cast<double>(columns * bytes_of(problem.type));
    };
    const double copied = bytes(problem.batch * slots_of_image() + filter_count * taps(), problem.channels);
    const Index rounds = ceil_div(problem.batch, at_once_);
    try {
      TensorGemm(plan, gemm).for_each_way(row, [&](const TensorParameters& tile, Work work) {
        work.matrix_bytes = copied + bytes(slots, filter_count);
        work.add_pass(2 * copied, 2 * rounds);
        if (tile.splits == 1) visit(tile, work);
      });
    } catch (const ParameterError&) {
      return;  // no tile fits the device
    }
  }

  void add_launches(Plan& plan, const MmaInstruction& row, const TensorParameters& tile) const {
    const Type type = problem.type;
    const Index channels = problem.channels;
    blas_kernels::ConvolutionParameters p;
    blas_kernels::ConvolutionParameters::assign_tile(p, tile);
    const auto& convolve =
        plan.kernels("convolution", blas_kernels::convolution, type, plan.choose("convolution", p))[0];
    blas_kernels::ChannelsLastParameters packing;
    packing.wgs = group_size(plan, packing.wgs);
    const auto& pack = plan.kernels("channels-last", blas_kernels::channels_last, u16, packing)[0];

    const MatrixOperand workspace = plan.scratch(u8, tma_workspace_bytes(plan.device()));
    const MatrixOperand weights = plan.scratch_batch(type, ld(), taps(), filter_count);
    const MatrixOperand slots = plan.scratch(type, ld(), at_once_ * slots_of_image());
    const MatrixOperand given{filters.memory, filters.offset, taps(), taps() * channels};
    plan.aside([&] { plan_copy(plan, {type, true, false, channels, taps(), 1, given, weights, filter_count}); });
    for (Index first = 0; first < problem.batch; first += at_once_) {
      const Index batch = std::min(at_once_, problem.batch - first);
      const auto after_sizes = [&](std::initializer_list<HostArgument> rest) {
        HostArguments arguments{batch, channels};
        y_.append_to(arguments);
        x_.append_to(arguments);
        arguments.insert(arguments.end(), rest);
        return arguments;
      };
      const VectorOperand images = problem.images.from(first * channels * problem.y.pixels * problem.x.pixels);
      const VectorOperand results = results_.from(first * filter_count * problem.patches());
      plan.launch(pack, {ceil_div(2 * batch * slots_of_image(), packing.wgs), ceil_div(channels, packing.channels)},
                  after_sizes({images.memory, images.offset, slots.memory, slots.offset, ld()}));
      const Index jobs = ceil_div(batch * y_.slots * x_.slots, p.bn) * ceil_div(filter_count, p.bm);
      plan.launch(convolve, {row.isa.has_tma ? std::min<Index>(jobs, plan.device().compute_units) : jobs},
                  after_sizes({filter_count, ld(), slots.memory, slots.offset, weights.memory, weights.offset,
                               results.memory, results.offset, workspace.memory, workspace.offset}));
    }
  }

  const PatchProblem problem;
  const Index filter_count;
  const VectorOperand filters;

 private:
  [[nodiscard]] Index taps() const { return problem.y.taps * problem.x.taps; }
  /// Each run of channels starts a line of the cache.
  [[nodiscard]] Index ld() const { return round_up(problem.channels, 64); }
  [[nodiscard]] Index slots_of_image() const { return y_.phases * x_.phases * y_.slots * x_.slots; }

  VectorOperand results_;
  SlotGeometry y_;
  SlotGeometry x_;
  /// Images.
  Index at_once_ = 0;
};

}  // namespace kgen::detail::blas
