// convgemm in half on the 3 x 3 layers of ResNet-50, beside cuDNN in the same layout.
#include "blas_contender.hpp"
#include "peers/cudnn.hpp"

namespace bench::convolution_suite {
namespace {

using kgen::Half;

/// The shape is the image's side x channels x filters x images. A padding of 1 keeps the side.
void compare(const Session& session, const kgen::Blas& blas, Cudnn& cudnn, const Shape& shape) {
  const std::size_t side = shape.m;
  const std::size_t channels = shape.n;
  const std::size_t count = shape.k;
  const std::size_t terms = 9 * channels;
  const Random<Half> host_images(session.fitting(2, {shape.batch, channels, side, side}), 1);
  const Random<Half> host_filters(session.fitting(2, {count, terms}), 2);
  const std::size_t outputs = session.fitting(2, {shape.batch, count, side, side});
  const auto expected = [&](std::size_t pixel, std::size_t plane) {
    Wide sum = 0;
    for (std::size_t term = 0; term < terms; ++term) {
      // Before an edge these wrap around, and so lie past the other.
      const std::size_t y = pixel / side + term / 3 % 3 - 1;
      const std::size_t x = pixel % side + term % 3 - 1;
      if (y >= side || x >= side) continue;
      sum += widen(host_filters[plane % count * terms + term]) *
             widen(host_images[((plane / count * channels + term / 9) * side + y) * side + x]);
    }
    return sum;
  };
  const Samples right(side * side, shape.batch * count, expected, terms);
  const DeviceArray<Half> images(session, host_images);
  const DeviceArray<Half> filters(session, host_filters);
  const DeviceArray<Half> results(session, outputs);
  const auto run = [&] {
    blas.convgemm<Half>({channels, {side, side}, {3, 3}, {1, 1}}, count, shape.batch, {images.buffer(), 0},
                        {filters.buffer(), 0}, {results.buffer(), 0});
  };
  Comparison comparison{"convolution",
                        'h',
                        shape.text(),
                        Unit::flops,
                        2.0 * static_cast<double>(outputs) * static_cast<double>(terms),
                        tolerance<Half>(terms)};
  comparison.group = "convolution h";
  add_kgen(comparison, session, blas, run, [&] { return right.error(results); });
  cudnn.add_convolution(comparison, shape, host_images, host_filters, right);
  session.compare(comparison);
}

void run(const Session& session) {
  if (session.precisions("h").find('h') == std::string::npos) return;
  Cudnn cudnn(session);
  const kgen::Blas blas = blas_for(session);
  const std::vector<Shape> layers{{56, 64, 64, 64}, {28, 128, 128, 64}, {14, 256, 256, 64}, {7, 512, 512, 64}};
  for (const Shape& shape : session.shapes(session.on_gpu() ? layers : std::vector<Shape>{{28, 128, 128, 2}}))
    compare(session, blas, cudnn, shape);
}

const Suite suite("convolution", "convgemm in half on ResNet-50's 3 x 3 layers, beside cuDNN", run);

}  // namespace
}  // namespace bench::convolution_suite
