// The definition of a convolution.
#pragma once

#include "operands.hpp"

namespace blas_test {

using kgen::Convolution;

/// Says which pixel each element of the matrix of patches comes from.
class Patches {
 public:
  explicit Patches(const Convolution& c) : c_(c) {}

  [[nodiscard]] int pixels() const { return static_cast<int>(c_.channels * c_.image.y * c_.image.x); }
  [[nodiscard]] int rows() const { return static_cast<int>(c_.channels * c_.kernel.y * c_.kernel.x); }
  [[nodiscard]] int columns() const {
    return static_cast<int>(outputs(&Convolution::Pair::y) * outputs(&Convolution::Pair::x));
  }

  /// Or -1 in the padding.
  [[nodiscard]] int pixel(int row, int column) const {
    const std::int64_t taps = c_.kernel.y * c_.kernel.x;
    const std::int64_t tap = c_.flip ? taps - 1 - row % taps : row % taps;
    const std::int64_t across = outputs(&Convolution::Pair::x);
    const std::int64_t y = column / across * c_.stride.y + tap / c_.kernel.x * c_.dilation.y - c_.padding.y;
    const std::int64_t x = column % across * c_.stride.x + tap % c_.kernel.x * c_.dilation.x - c_.padding.x;
    if (y < 0 || y >= c_.image.y || x < 0 || x >= c_.image.x) return -1;
    return static_cast<int>((row / taps * c_.image.y + y) * c_.image.x + x);
  }

 private:
  [[nodiscard]] std::int64_t outputs(kgen::detail::blas::AnyInteger Convolution::Pair::*axis) const {
    std::int64_t count = 0;
    while (count * c_.stride.*axis + (c_.kernel.*axis - 1) * c_.dilation.*axis < c_.image.*axis + 2 * c_.padding.*axis)
      ++count;
    return count;
  }

  Convolution c_;
};

/// `run(images, filters, results)` is to convolve.
template <class T, class Run>
void check_convolution(const Convolution& convolution, int filter_count, int batch, const Run& run) {
  const Patches patches(convolution);
  const auto images = matrix<T>(Layout::row_major, batch, patches.pixels(), {1, 0});
  const auto filters = matrix<T>(Layout::row_major, filter_count, patches.rows(), {2, 0});
  auto results = matrix<T>(Layout::row_major, batch * filter_count, patches.columns(), {3, 0});
  results.poison();
  run(images, filters, results);
  const auto element = [&](int plane, int j) {
    return sum(patches.rows(), [&](int p) {
      const int pixel = patches.pixel(p, j);
      return pixel < 0 ? 0 : filters(plane % filter_count, p) * images(plane / filter_count, pixel);
    });
  };
  CHECK(results.holds(element, patches.rows()));
}

template <class T>
void check_convgemm(const Blas& on, const Convolution& convolution, int filter_count, int batch) {
  check_convolution<T>(convolution, filter_count, batch,
                       [&](const auto& images, const auto& filters, const auto& results) {
                         on.convgemm<T>(convolution, filter_count, batch, images, filters, results);
                       });
}

}  // namespace blas_test
