// The softmax of each row of a matrix. A work-group takes a row.
#pragma once

#include "contest.hpp"

namespace gallery {

/// Rows have any length, and start `stride` floats apart, which is a multiple of the lanes.
inline Program softmax(const Tuning& t) {
  Program program;
  auto& k = program.kernel("softmax", WorkGroup{t.group});
  const auto columns = k.scalar("columns", i32);
  const auto start = k.group_id(0, kgen::i64) * k.scalar("stride", i32);
  const auto x = k.let("x", k.input("in", f32, kgen::Aliasing::none) + start);
  const auto y = k.let("y", k.output("out", f32, kgen::Aliasing::none) + start);
  k.global_size({k.launch_size("rows") * t.group});

  const auto over_row = [&](const char* name, float identity, Combine combine, const auto& term) {
    return group_reduce(k, name, vector_reduce(k, "own", columns, t.lanes, Team::group(k), identity, combine, term),
                        combine);
  };
  const auto peak = over_row("peak", -INFINITY, Combine::max, [&](Value i, int n) { return x[i].aligned_vector(n); });
  const auto weight = [&](Value i, int n) { return exp(x[i].aligned_vector(n) - peak); };
  const auto scale = k.let("scale", 1 / over_row("sum", 0, Combine::add, weight));
  vector_loop(k, "i", columns, t.lanes, Team::group(k),
              [&](Value i, int n) { y[i].aligned_vector(n) = weight(i, n) * scale; });
  return program;
}

inline void run_softmax(const Contest& c) {
  const int rows = c.size(37, 1024, 8192);
  const int columns = c.size(1203, 4093, 4093);
  const int stride = (columns + 15) / 16 * 16;
  const auto x = random_values<float>(rows * stride, 90, 100);  // exp() of these overflows a float
  std::vector<float> expected(x.size());
  for (int start = 0; start < rows * stride; start += stride) {
    double sum = 0;
    for (int i = start; i < start + columns; i++) sum += std::exp(double{x[i]});
    for (int i = start; i < start + columns; i++) expected[i] = static_cast<float>(std::exp(double{x[i]}) / sum);
  }
  const cl::Buffer in = c.upload(x);
  const cl::Buffer out = c.upload(std::vector<float>(x.size()));
  c.run(
      "softmax", softmax(c.tuning()), c.tuning(), 8.0 * rows * columns,
      [&](const kgen::Module& m) {
        m.kernel()(c.queue, {columns, stride, in, out}, kgen::Grid::from({{"rows", rows}}));
      },
      [&] { return c.holds(out, expected, 1e-7); });
}

}  // namespace gallery
