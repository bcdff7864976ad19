// im2col, col2im and convgemm, against the definition of a convolution.
#include "convolution.hpp"

namespace blas_convolution {

using namespace blas_test;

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
