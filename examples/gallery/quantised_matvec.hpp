// y = W x, where W has four bits a weight. A work-group takes four rows, so that they share each load of x.
#pragma once

#include <cstddef>
#include <cstdint>

#include "contest.hpp"

namespace gallery {

/// 32 weights, each `scale * (nibble - 8)`. The low nibbles hold the first 16, and the high ones the rest.
struct Block {
  kgen::Half scale;
  std::array<std::uint8_t, 16> nibbles;
};

inline Program quantised_matvec(const Tuning& t) {
  Program program;
  const auto block_type = program.structure("Block", {{"scale", f16}, {"nibbles", u8, 16}});
  kgen::check_layout<Block>(block_type, {offsetof(Block, scale), offsetof(Block, nibbles)});
  auto& k = program.kernel("quantised_matvec", WorkGroup{t.group});
  const auto rows = k.scalar("rows", i32);
  const auto blocks = k.scalar("blocks", i32);  // in a row
  const auto w = k.input("w", block_type);
  const auto x = k.input("x", f32);
  const auto y = k.output("y", f32);
  k.global_size({ceil_div(rows, 4) * t.group});

  const auto row = k.let("row", k.group_id(0) * 4);
  const auto sums = k.registers("sums", f32.vector(t.lanes), 4, 0);
  shared_loop(k, "part", blocks * (16 / t.lanes), Team::group(k), [&](Value part) {
    const auto b = k.let("b", part / (16 / t.lanes));
    const auto at = k.let("at", part % (16 / t.lanes) * t.lanes);
    const auto low = k.let("low", x[b * 32 + at].aligned_vector(t.lanes));
    const auto high = k.let("high", x[b * 32 + at + 16].aligned_vector(t.lanes));
    k.unroll("_r", 4, [&](Value r) {
      const auto block = k.let("block", w + min(row + r, rows - 1) * blocks + b);
      const auto q = k.let("q", convert(block[0].field("nibbles", at).vector(t.lanes), i32));
      sums[r] += block[0].field("scale") * (convert((q & 15) - 8, f32) * low + convert((q >> 4) - 8, f32) * high);
    });
  });
  const auto own = kgen::make_vector(4, [&](int r) { return reduce_lanes(sums[r], Combine::add); });
  const auto totals = group_reduce(k, "totals", own, Combine::add);
  k.if_(k.local_id(0) == 0, [&] { guarded_store(k, y, rows, row, totals); });
  return program;
}

inline void run_quantised_matvec(const Contest& c) {
  const int rows = c.size(35, 4095, 16383);
  const int blocks = c.size(21, 128, 256);
  const auto x = random_values<float>(blocks * 32, -1, 1);
  const auto scales = random_values<float>(rows * blocks, 0.01, 0.1);
  const auto bytes = random_values<std::uint8_t>(rows * blocks * 16, 0, 256);
  std::vector<Block> w(scales.size());
  std::vector<float> expected(rows);
  for (std::size_t b = 0; b < w.size(); b++) {
    w[b].scale = kgen::Half(scales[b]);
    const float* xs = &x[b % blocks * 32];
    double sum = 0;
    for (int i = 0; i < 16; i++) {
      const int q = w[b].nibbles[i] = bytes[b * 16 + i];
      sum += (q % 16 - 8.0) * xs[i] + ((q >> 4) - 8.0) * xs[i + 16];
    }
    expected[b / blocks] += static_cast<float>(w[b].scale * sum);
  }
  const cl::Buffer weights = c.upload(w);
  const cl::Buffer in = c.upload(x);
  const cl::Buffer out = c.upload(std::vector<float>(rows));
  Tuning t = c.tuning();
  t.group = std::min(t.group, 64);
  c.run(
      "quantised_matvec", quantised_matvec(t), t, 18.0 * rows * blocks,
      [&](const kgen::Module& m) {
        m.kernel()(c.queue, {rows, blocks, weights, in, out});
      },
      [&] { return c.holds(out, expected, 1e-3); });
}

}  // namespace gallery
