// Sharpens an image: each pixel moves away from a 3 x 3 Gaussian blur of its surroundings. The sampler does most of
// the blur, since a linear read at a pixel's corner is the mean of four pixels.
#pragma once

#include <cstdint>

#include "contest.hpp"

namespace gallery {

inline Program image_filter() {
  Program program;
  auto& k = program.kernel("sharpen", WorkGroup{16, 8});
  const auto in = kgen::Image::input(k, "in");
  const auto out = kgen::Image::output(k, "out");
  const auto amount = k.scalar("amount", f32);
  const auto blend = kgen::Sampler::constant(k, "blend", {kgen::Addressing::clamp_to_edge, kgen::Filter::linear});
  k.global_size({round_up(k.launch_size("width"), 16), round_up(k.launch_size("height"), 8)});

  const auto x = k.let("x", k.global_id(0));
  const auto y = k.let("y", k.global_id(1));
  k.if_(x < out.width() && y < out.height(), [&] {
    const auto corner = [&](int dx, int dy) { return in.read(blend, {convert(x + dx, f32), convert(y + dy, f32)}); };
    const auto blurred = k.let("blurred", (corner(0, 0) + corner(1, 0) + corner(0, 1) + corner(1, 1)) * 0.25);
    const auto pixel = k.let("pixel", in.read({x, y}));
    out.write({x, y}, pixel + amount * (pixel - blurred));
  });
  return program;
}

inline void run_image_filter(const Contest& c) {
  const int width = c.size(101, 509, 4093);
  const int height = c.size(67, 251, 1021);
  constexpr float amount = 0.5F;
  auto x = random_values<std::uint8_t>(4 * width * height, 0, 256);
  std::vector<std::uint8_t> expected(x.size());
  for (int n = 0; n < 4 * width * height; n++) {
    double blurred = 0;
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) {
        const int pixel =
            std::clamp(n / 4 / width + dy, 0, height - 1) * width + std::clamp(n / 4 % width + dx, 0, width - 1);
        blurred += x[4 * pixel + n % 4] * (2 - dx * dx) * (2 - dy * dy) / 16.0;
      }
    }
    expected[n] = static_cast<std::uint8_t>(std::lround(std::clamp(x[n] + amount * (x[n] - blurred), 0.0, 255.0)));
  }
  const cl::Context context = c.queue.getInfo<CL_QUEUE_CONTEXT>();
  const cl::ImageFormat rgba(CL_RGBA, CL_UNORM_INT8);
  const std::array<std::size_t, 3> region = {static_cast<std::size_t>(width), static_cast<std::size_t>(height), 1};
  const cl::Image2D in(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, rgba, width, height, 0, x.data());
  const cl::Image2D out(context, CL_MEM_WRITE_ONLY, rgba, width, height);
  const auto is_right = [&] {
    std::vector<std::uint8_t> actual(x.size());
    Contest::require(c.queue.enqueueReadImage(out, CL_TRUE, {}, region, 0, 0, actual.data()));
    Contest::require(c.queue.enqueueWriteImage(out, CL_TRUE, {}, region, 0, 0, x.data()));
    return Contest::close(actual, expected, 1);
  };
  const auto grid = kgen::Grid::from({{"width", width}, {"height", height}});
  c.run(
      "image_filter", image_filter(), c.tuning(), 8.0 * width * height,
      [&](const kgen::Module& m) {
        m.kernel()(c.queue, {in, out, amount}, grid);
      },
      is_right);
}

}  // namespace gallery
