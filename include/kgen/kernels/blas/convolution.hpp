// A convolution on any row of the table of matrix instructions, as an implicit GEMM: no matrix of patches is written.
//
// The images come in the slots of channels-last. There a tap's patches for a run of outputs are a run of slots, so a
// tile of them is a plain tile of one matrix. Each slot of the first phase gets an output, and those in the padding
// are dropped.
#pragma once

#include "kgen/kernels/blas/channels_last.hpp"
#include "kgen/kernels/blas/gemm_tensor_parameters.hpp"

namespace kgen::blas_kernels {

struct ConvolutionParameters {
  KGEN_PARAMETERS((Instructions, instructions, "INSTRUCTIONS", Instructions::portable,
                   tuned(Instructions::portable, Instructions::mma, Instructions::wgmma), "As in gemm-tensor"),
                  (int, bm, "BM", 64, tuned(32, 64, 128, 256), "Filters of a tile"),
                  (int, bn, "BN", 64, tuned(32, 64, 128, 256).only(), "Slots of a tile"),
                  (int, k_bytes, "K_BYTES", 128, tuned(32, 64, 128).only(), "The channels of a stage, in bytes"),
                  (int, warps, "WARPS", 4, tuned(2, 4, 8), "Sets of 32 work-items that multiply a tile"),
                  (int, teams, "TEAMS", 1, tuned(1, 2).only(), "Sets of those warps"),
                  (int, stages, "STAGES", 2, tuned(2, 3, 4, 6, 8), "Tiles of each operand in local memory"),
                  (int, architecture, "ARCHITECTURE", 80, problem(80), "For INSTRUCTIONS=1, as in sm_80 or gfx1100"))

  /// The tile of the product that it stands for.
  [[nodiscard]] GemmTensorParameters of_gemm() const {
    GemmTensorParameters p;
    assign_tile(p, *this);
    return p;
  }

  template <class To, class From>
  static void assign_tile(To& to, const From& from) {
    to.instructions = from.instructions;
    to.architecture = from.architecture;
    to.bm = from.bm;
    to.bn = from.bn;
    to.k_bytes = from.k_bytes;
    to.warps = from.warps;
    to.teams = from.teams;
    to.stages = from.stages;
  }

  static void constrain(const Terms& p, Rules& rules) { GemmTensorParameters::constrain_tile(p, rules); }
};

inline Program convolution_on_row(const MmaInstruction& row, Type real, const ConvolutionParameters& p) {
  Program program;
  const auto c = p.define(program);
  const GemmTensorParameters tile = p.of_gemm();
  const TiledMma mma = tile.tiled(row);
  const int bk = p.k_bytes / static_cast<int>(real.bytes());

  Builder& k = program.kernel("Convolution", WorkGroup{Pipeline::work_items(mma, tile.ping_pong())});
  k.describe(
      "The indices of `filters` are the filter, the tap and the channel; those of `results` the image, the filter, y\n"
      "and x. In `slots` and `filters`, each run of channels takes `ld` elements, and starts on 16 bytes.\n"
      "With TMA, each group needs 1024 bytes of `workspace`, aligned to 128.");
  const Value batch = k.scalar("batch", i32);
  const Value channels = k.scalar("channels", i32);
  const SlotAxis y(k, "y");
  const SlotAxis x(k, "x");
  const Value count = k.scalar("filter_count", i32);
  const Value ld = k.scalar("ld", i64);
  const Value taps = k.let("taps", y.taps * x.taps);
  const Value plane = k.let("plane", batch * y.slots * x.slots);
  const Tensor slots(k, array_argument(k, "slots", real, Access::read_only), {y.phases * x.phases * plane, channels},
                     {ld, 1}, Align{16});
  const Tensor filters(k, array_argument(k, "filters", real, Access::read_only), {taps, count, channels},
                       {ld, ld * taps, 1}, Align{16});
  const Pointer results = array_argument(k, "results", real, Access::read_write);
  Pipeline pipe(k, mma, p.stages, array_argument(k, "workspace", u8, Access::read_write), tile.ping_pong());

  const Value across = k.let("across", ceil_div(count, c.bm));
  const Value steps = k.let("steps", ceil_div(channels, bk));
  pipe.run_as_grid(ceil_div(plane, c.bn) * across, 1, [&](Value job) {
    const Value slot = k.let("slot", job / across * c.bn);
    const Value filter = k.let("filter", job % across * c.bm);
    const Tile sum(k, "sum", f32, mma.c(p.bn, p.bm), 0);
    pipe.for_("step", 0, taps * steps, 1, [&](Value step) {
      const Value tap = k.let("tap", step / steps);
      const Value channel = k.let("channel", step % steps * bk);
      const Value down = k.let("down", y.shift(tap / x.taps) - y.least_shift);
      const Value along = k.let("along", x.shift(tap % x.taps) - x.least_shift);
      const Value phase = k.let("phase", down % y.stride * x.phases + along % x.stride);
      const Value ahead = k.let("ahead", phase * plane + down / y.stride * x.slots + along / x.stride);
      const LocalTile patches = pipe.load("patches", slots.tile({slot + ahead, channel}, {p.bn, bk}));
      mma(k, sum, patches, pipe.load("weights", filters[tap].tile({filter, channel}, {p.bm, bk})).transposed());
    });

    const Value outputs = k.let("outputs", convert(y.outputs, i64) * x.outputs);
    const Tile images(k, "images", i32, sum.per_row());
    const Tile places(k, "places", i32, sum.per_row());
    for_each(k, places, [&](At e) {
      const Value line = k.let("line", (slot + e.row) / x.slots);
      const Value output_x = k.let("output_x", slot + e.row - line * x.slots);
      images[e] = line / y.slots;
      const Value output_y = k.let("output_y", line - images[e] * y.slots);
      places[e] = select(images[e] < batch && output_y < y.outputs && output_x < x.outputs,
                         output_y * x.outputs + output_x, -1);
    });
    for_each(k, sum, [&](At e) {
      k.if_(places[e] >= 0 && filter + e.column < count,
            [&] { results[(convert(images[e], i64) * count + filter + e.column) * outputs + places[e]] = sum[e]; });
    });
  });
  return program;
}

inline Program convolution(Type real, const ConvolutionParameters& p) {
  return convolution_on_row(p.of_gemm().instruction(real), real, p);
}

}  // namespace kgen::blas_kernels
