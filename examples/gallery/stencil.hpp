// A 5 x 5 stencil that repeats the edges. A work-group stages its window and a halo in local memory.
#pragma once

#include "contest.hpp"

namespace gallery {

/// A work-item computes `lanes` columns of 8 rows, so it uses each value that it reads several times.
/// The rows of `out` are aligned for such vectors.
inline Program stencil(int across, int down, int lanes) {
  constexpr int halo = 2;
  constexpr int rows = 8;
  Program program;
  auto& k = program.kernel("stencil", WorkGroup{across, down});
  const auto in = kgen::GuardedMatrix::input(k, "in", f32);
  const auto out = kgen::GuardedMatrix::output(k, "out", f32);
  const auto weights = k.pointer("weights", f32, kgen::Space::constant, kgen::Access::read_only).view({5, 1});
  k.global_size({ceil_div(out.one, across * lanes) * across, ceil_div(out.two, down * rows) * down});

  const auto tile = k.local_tile("tile", f32, {down * rows + 2 * halo, across * lanes + 2 * halo});
  load_window(k, tile, in, {k.group_id(0) * (across * lanes), k.group_id(1) * (down * rows), halo, lanes},
              kgen::nearest_element);
  k.barrier();

  const auto sums = k.registers("sums", f32.vector(lanes), rows, 0);
  k.unroll({"_x", 5}, {"_y", 5}, {"_r", rows}, [&](Value x, Value y, Value r) {
    sums[r] += weights(y, x) * tile(k.local_id(1) * rows + r + y, k.local_id(0) * lanes + x).vector(lanes);
  });
  const auto i = k.let("i", k.global_id(0) * lanes);
  k.unroll("_r", rows, [&](Value r) { out.store(k, i, k.let("j", k.global_id(1) * rows + r), sums[r]); });
  return program;
}

inline void run_stencil(const Contest& c) {
  const int width = c.size(203, 2045, 8189);
  const int height = c.size(139, 1021, 1021);
  const int ld = (width + 15) / 16 * 16;
  const auto x = random_values<float>(height * ld, -1, 1);
  const auto w = random_values<float>(25, -1, 1);
  std::vector<float> expected(x.size());
  for (int j = 0; j < height; j++) {
    for (int tap = 0; tap < 25; tap++) {
      const float* from = &x[static_cast<std::size_t>(std::clamp(j + tap / 5 - 2, 0, height - 1)) * ld];
      for (int i = 0; i < width; i++) expected[j * ld + i] += w[tap] * from[std::clamp(i + tap % 5 - 2, 0, width - 1)];
    }
  }
  const cl::Buffer in = c.upload(x);
  const cl::Buffer out = c.upload(std::vector<float>(x.size()));
  const cl::Buffer weights = c.upload(w);
  const Tuning t = c.device.is_gpu() ? Tuning{32, 1, 0} : Tuning{8, c.tuning().lanes, 0};
  c.run(
      "stencil", stencil(t.group, 4, t.lanes), t, 8.0 * width * height,
      [&](const kgen::Module& m) {
        m.kernel()(c.queue, {width, height, ld, 0, in, width, height, ld, 0, out, weights});
      },
      [&] { return c.holds(out, expected, 1e-5); });
}

}  // namespace gallery
