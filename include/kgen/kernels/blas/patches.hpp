// im2col and col2im: between images and the matrices of their patches.
//
// An image is channels x height x width. Its matrix has a row for each channel and tap of the kernel, and a column for
// each output pixel. Work is dealt out in lines: the rows of pixels of the output in im2col, and of the image in
// col2im.
#pragma once

#include <string>

#include "kgen/blocks/loops.hpp"
#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

struct PatchParameters {
  KGEN_PARAMETERS((int, wgs, "WGS", 256, tuned(1, 64, 128, 256), "Work-items in a group"),
                  (int, vw, "VW", 1, tuned(1, 2, 4, 8, 16).only(), "Vector width, where the stride is 1"))

  static void constrain(const Terms& p, Rules& rules) { rules.power_of_two(p.wgs); }
};

/// A convolution along one axis. Tap t of output o reads pixel `o * stride + shift(t)`.
struct ConvolutionAxis {
  ConvolutionAxis(Builder& k, const std::string& axis)
      : pixels(k.scalar("pixels_" + axis, i32)),
        outputs(k.scalar("outputs_" + axis, i32)),
        taps(k.scalar("taps_" + axis, i32)),
        stride(k.scalar("stride_" + axis, i32)),
        first_shift(k.scalar("first_shift_" + axis, i32)),
        dilation(k.scalar("dilation_" + axis, i32)) {}

  [[nodiscard]] Value shift(const Value& tap) const { return first_shift + tap * dilation; }

  Value pixels;
  Value outputs;
  Value taps;
  Value stride;
  Value first_shift;
  /// Negative where the kernel is flipped.
  Value dilation;
};

/// The arguments that both kernels start with.
struct PatchKernel {
  PatchKernel(Builder& builder, const Value& group_size) : k(builder), wgs(group_size) {
    k.describe("A plane is one channel of one image. Each has `lines` lines, and `items_x` work-items share one.");
    k.global_size({ceil_div(planes * lines, group_lines) * wgs});
  }

  /// Calls `body(plane, line, team)` for this work-item's lines.
  template <class Body>
  void each_line(const Body& body) const {
    const Value first = k.let("first", k.group_id(0, i64) * group_lines);
    const Team team{k.let("member", k.local_id(0) % items_x), items_x};
    k.for_("number", first + k.local_id(0) / items_x, min(first + group_lines, planes * lines), wgs / items_x,
           [&](Value number) {
             const Value plane = k.let("plane", number / lines);
             body(plane, k.let("line", convert(number - plane * lines, i32)), team);
           })
        .assume_no_overflow();
  }

  /// Where a row of the matrices starts.
  [[nodiscard]] Value matrix_row(const Value& plane, const Value& tap_y, const Value& tap_x) const {
    return ((plane * y.taps + tap_y) * x.taps + tap_x) * ld;
  }

  Builder& k;
  Value wgs;
  Value planes = k.scalar("planes", i64);
  Value lines = k.scalar("lines", i32);
  Value group_lines = k.scalar("group_lines", i32);
  Value items_x = k.scalar("items_x", i32);
  ConvolutionAxis y{k, "y"};
  ConvolutionAxis x{k, "x"};
  Value ld = k.scalar("columns_ld", i64);
};

inline Program im2col(Type real, const PatchParameters& p) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("Im2col", WorkGroup{c.wgs});
  const PatchKernel patches(k, c.wgs);
  const ConvolutionAxis& y = patches.y;
  const ConvolutionAxis& x = patches.x;
  const Pointer images = array_argument(k, "images", real, Access::read_only);
  const Pointer columns = array_argument(k, "columns", real, Access::read_write);
  patches.each_line([&](const Value& plane, const Value& line, const Team& team) {
    k.for_("tap_y", 0, y.taps, [&](Value tap_y) {
      const Value pixel_y = k.let("pixel_y", line * y.stride + y.shift(tap_y));
      const Value inside = k.let("inside", pixel_y >= 0 && pixel_y < y.pixels);
      k.for_("tap_x", 0, x.taps, [&](Value tap_x) {
        const Value from = k.let("from", (plane * y.pixels + pixel_y) * x.pixels);
        const Value to = k.let("to", patches.matrix_row(plane, tap_y, tap_x) + convert(line, i64) * x.outputs);
        vector_loop(k, "output", x.outputs, p.vw, team, [&](Value output, int lanes) {
          const Value pixel = k.let("pixel", output * x.stride + x.shift(tap_x));
          const auto copy_one = [&](Value lane) {
            const Value at = k.let("at", pixel + lane * x.stride);
            columns[to + output + lane] = select(inside && at >= 0 && at < x.pixels, images[from + at], 0);
          };
          if (lanes == 1) return copy_one(k.literal(i32, 0));
          k.if_(inside && x.stride == 1 && pixel >= 0 && pixel + lanes <= x.pixels, [&] {
             columns[to + output].vector(lanes) = images[from + pixel].vector(lanes);
           }).else_([&] { k.for_("lane", 0, lanes, copy_one); });
        });
      });
    });
  });
  return program;
}

/// Each pixel gathers its own terms, so their order is fixed.
inline Program col2im(Type real, const PatchParameters& p) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("Col2im", WorkGroup{c.wgs});
  const PatchKernel patches(k, c.wgs);
  const ConvolutionAxis& y = patches.y;
  const ConvolutionAxis& x = patches.x;
  const Pointer images = array_argument(k, "images", real, Access::read_write);
  const Pointer columns = array_argument(k, "columns", real, Access::read_only);
  // The output whose tap reads this pixel, or -1.
  const auto output_of = [&](const ConvolutionAxis& axis, const Value& tap, const Value& pixel) {
    const Value distance = k.let("distance", pixel - axis.shift(tap));
    const Var output = k.var("output", distance);
    k.if_(axis.stride > 1, [&] { output = select(distance % axis.stride == 0, distance / axis.stride, -1); });
    return k.let("output", select(output < axis.outputs, output, -1));
  };
  patches.each_line([&](const Value& plane, const Value& line, const Team& team) {
    const Value to = k.let("to", (plane * y.pixels + line) * x.pixels);
    vector_loop(k, "pixel", x.pixels, p.vw, team, [&](Value pixel, int lanes) {
      const Var sum = k.var("sum", images[to + pixel].vector(lanes));
      k.for_("tap_y", 0, y.taps, [&](Value tap_y) {
        const Value output_y = output_of(y, tap_y, line);
        k.for_("tap_x", 0, select(output_y >= 0, x.taps, 0), [&](Value tap_x) {
          const Value from =
              k.let("from", patches.matrix_row(plane, tap_y, tap_x) + convert(output_y, i64) * x.outputs);
          const Value first = k.let("first_output", pixel - x.shift(tap_x));
          k.if_(lanes > 1 && x.stride == 1 && first >= 0 && first + lanes <= x.outputs, [&] {
             sum += columns[from + first].vector(lanes);
           }).else_([&] {
            for (int lane = 0; lane < lanes; ++lane) {
              const Value output_x = output_of(x, tap_x, pixel + lane);
              k.if_(output_x >= 0, [&] { sum.lane(lane) += columns[from + output_x]; });
            }
          });
        });
      });
      images[to + pixel].vector(lanes) = sum;
    });
  });
  return program;
}

}  // namespace kgen::blas_kernels
