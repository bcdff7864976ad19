// Copies images of 16-bit elements into the slots that the convolution kernel reads.
//
// A slot holds all the channels of one pixel, or zeros for the padding. With a stride, the pixels are dealt out into
// one plane for each phase, so that under any tap, neighbouring outputs read neighbouring slots:
//
//   pixels     0 1 2 3 4 5 6          phase 0    . 1 3 5 .        tap 0 of output o reads slot o of phase 0,
//   stride 2, padding 1, 3 taps       phase 1    0 2 4 6 .        tap 1 slot o of phase 1, tap 2 slot o + 1 of phase 0
#pragma once

#include <string>

#include "kgen/kernels/blas/patches.hpp"

namespace kgen::blas_kernels {

/// The indices of a slot are the phase in y and in x, the image, the line, and the place in it.
struct SlotAxis : ConvolutionAxis {
  SlotAxis(Builder& k, const std::string& axis)
      : ConvolutionAxis(k, axis),
        least_shift(k.scalar("least_shift_" + axis, i32)),
        phases(k.scalar("phases_" + axis, i32)),
        slots(k.scalar("slots_" + axis, i32)) {}

  /// Slot s of a phase holds the pixel `s * stride + phase + least_shift`.
  Value least_shift;
  Value phases;
  /// Of one image and phase.
  Value slots;
};

struct ChannelsLastParameters {
  KGEN_PARAMETERS((int, wgs, "WGS", 256, tuned(64, 128, 256), "Work-items in a group. Two share a slot"),
                  (int, channels, "CHANNELS", 64, tuned(16, 32, 64, 128), "Channels for each group"))

  static void constrain(const Terms& p, Rules& rules) {
    rules.multiple_of(p.wgs, 2);
    rules.multiple_of(p.channels, 16);
    rules.require(p.channels <= 256);
  }
};

inline Program channels_last(Type /*real*/, const ChannelsLastParameters& p) {
  constexpr int run = 8;
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("ChannelsLast", WorkGroup{c.wgs});
  k.describe("The slots start on multiples of 8 elements, and their channels are rounded up to that.");
  const Value batch = k.scalar("batch", i32);
  const Value channels = k.scalar("channels", i32);
  const SlotAxis y(k, "y");
  const SlotAxis x(k, "x");
  const Pointer images = array_argument(k, "images", u16, Access::read_only);
  const Pointer slots = array_argument(k, "slots", u16, Access::read_write);
  const Value ld = k.scalar("slots_ld", i64);
  const Value count = y.phases * x.phases * batch * y.slots * x.slots;
  k.global_size({round_up(2 * count, c.wgs), ceil_div(channels, c.channels)});

  const Value slot = k.let("slot", k.global_id(0) / 2);
  k.if_(slot >= count, [&] { k.return_(); });
  const Value line = k.let("line", slot / x.slots);
  const Value picture = k.let("picture", line / y.slots);
  const Value phase = k.let("phase", picture / batch);
  const Value pixel_y = k.let("pixel_y", convert(line % y.slots, i64) * y.stride + phase / x.phases + y.least_shift);
  const Value pixel_x = k.let("pixel_x", convert(slot % x.slots, i64) * x.stride + phase % x.phases + x.least_shift);
  const Value inside = k.let("inside", pixel_y >= 0 && pixel_y < y.pixels && pixel_x >= 0 && pixel_x < x.pixels);
  const Value plane = k.let("plane", convert(y.pixels, i64) * x.pixels);
  const Value from = k.let("from", plane * channels * (picture % batch) + pixel_y * x.pixels + pixel_x);
  const Value first = k.let("first", k.group_id(1) * c.channels + k.local_id(0) % 2 * run);

  k.comment("All loads come before the first store, so that they are in flight together");
  const Value runs = c.channels / (2 * run);
  const Pointer held = k.registers("held", u16.vector(run), runs);
  k.unroll("_r", runs, [&](Value r) {
    held[r] = make_vector(run, [&](int lane) {
      const Value channel = first + (r * 2 * run + lane);
      return convert(select(inside && channel < channels, images[from + channel * plane], 0), u16);
    });
  });
  k.unroll("_r", runs, [&](Value r) {
    const Value channel = k.let("channel", first + r * 2 * run);
    k.if_(channel < channels, [&] { slots[slot * ld + channel].aligned_vector(run) = held[r]; });
  });
  return program;
}

}  // namespace kgen::blas_kernels
