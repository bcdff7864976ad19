// im2col, col2im and convgemm, against the definition of a convolution.
#include "operands.hpp"

namespace blas_convolution {

using namespace blas_test;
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

template <class T>
void check_patches(const Blas& on, const Convolution& convolution) {
  const Patches patches(convolution);
  const auto image = vector<T>(patches.pixels(), 1, 3);
  auto columns = matrix<T>(Layout::row_major, patches.rows(), patches.columns(), {1, 0});
  on.im2col<T>(convolution, image, columns);
  CHECK(columns.holds([&](int i, int j) { return patches.pixel(i, j) < 0 ? 0 : image(patches.pixel(i, j)); }, 0));

  columns = matrix<T>(Layout::row_major, patches.rows(), patches.columns(), {1, 0});
  on.col2im<T>(convolution, columns, image);
  std::vector<Number> added(patches.pixels());
  for (int i = 0; i < patches.rows(); ++i) {
    for (int j = 0; j < patches.columns(); ++j) {
      if (patches.pixel(i, j) >= 0) added[patches.pixel(i, j)] += columns(i, j);
    }
  }
  CHECK(image.holds([&](int i, int) { return image(i) + added[i]; }, patches.rows()));
}

template <class T>
void check_convgemm(const Blas& on, const Convolution& convolution, int filter_count, int batch) {
  const Patches patches(convolution);
  const auto images = matrix<T>(Layout::row_major, batch, patches.pixels(), {1, 0});
  const auto filters = matrix<T>(Layout::row_major, filter_count, patches.rows(), {2, 0});
  auto results = matrix<T>(Layout::row_major, batch * filter_count, patches.columns(), {3, 0});
  results.poison();
  on.convgemm<T>(convolution, filter_count, batch, images, filters, results);
  const auto element = [&](int plane, int j) {
    return sum(patches.rows(), [&](int p) {
      const int pixel = patches.pixel(p, j);
      return pixel < 0 ? 0 : filters(plane % filter_count, p) * images(plane / filter_count, pixel);
    });
  };
  CHECK(results.holds(element, patches.rows()));
}

const std::array<Convolution, 3> convolutions{{{2, {9, 29}, {3, 3}, {1, 1}},
                                               {3, {11, 20}, {2, 3}, {3, 2}, {2, 3}, {2, 1}, true},
                                               {1, {5, 21}, {1, 4}, {0, 0}, {3, 1}, {1, 2}, true}}};

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("convolutions with padding, strides, dilation and flipping", T, float, kgen::Half) {
    for (const Convolution& convolution : convolutions) {
      check_patches<T>(blas(), convolution);
      check_convgemm<T>(blas(), convolution, 3, 2);
    }
  }

  TEST_CASE("convgemm works in parts of an image, and of a line, where scratch memory is short") {
    kgen::BlasOptions options;
    options.scratch_bytes = 1 << 20;
    check_convgemm<float>(new_blas(options), {8, {50, 40}, {3, 3}, {1, 1}}, 1, 2);
    check_convgemm<float>(new_blas(options), {30, {2, 1500}, {1, 3}, {0, 1}}, 1, 1);
  }

  TEST_CASE("a convolution that makes no sense is refused") {
    const auto image = vector<float>(16);
    const auto columns = vector<float>(16);
    const auto refuses = [&](const Convolution& convolution, const char* message) {
      CHECK_THROWS_WITH_AS(blas().im2col<float>(convolution, image, columns), doctest::Contains(message),
                           kgen::ArgumentError);
    };
    refuses({1, {4, 4}, {1, 1}, {0, 0}, {1, 0}}, "stride.x is 0");
    refuses({1, {4, 4}, {3, 1}, {0, 0}, {1, 1}, {2, 1}}, "kernel.y spans 5 pixels, but the padded image has 4");
    refuses({1, {4, 4}, {2, 2}}, "columns is too small");
    refuses({1 << 28, {1 << 28, 1 << 28}, {1, 1}}, "image is too small");
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("patches as they are planned for a GPU") {
    check_patches<float>(blas_for(kgen::DeviceType::gpu), convolutions[1]);
  }
}

}  // namespace blas_convolution
