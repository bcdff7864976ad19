// Lists of axpys and of products.
#include <algorithm>
#include <ctime>
#include <random>

#include "operands.hpp"

namespace blas_batched {

using namespace blas_test;
using doctest::Contains;
using kgen::ArgumentError;

template <class T>
using AxpyItem = kgen::detail::blas::AxpyItem<Buffer, T>;
template <class T>
using GemmItem = kgen::detail::blas::GemmItem<Buffer, T>;

/// Each item has a cell of each matrix, and uses a corner of it.
template <class T>
void check_gemm_list(const Blas& on, Layout layout, Op op_a, Op op_b, int count, bool alike) {
  INFO("layout ", int(layout), " ops ", int(op_a), int(op_b), " alike ", alike);
  constexpr int cell = 8;
  const auto a = matrix<T>(layout, cell, cell * count);
  const auto b = matrix<T>(layout, cell, cell * count);
  const auto c = matrix<T>(layout, cell, cell * count);
  const bool by_rows = layout == Layout::row_major;
  const auto in = [&](const Stored<T>& whole, int item) {
    return Matrix{whole.buffer, item * cell * (by_rows ? 1 : cell), by_rows ? cell * count : cell};
  };
  std::mt19937 random(3);
  const auto size = [&] { return alike ? 5 : static_cast<int>(random() % (cell + 1)); };
  std::vector<GemmItem<T>> items;
  for (int i = 0; i < count; ++i) {
    const float factor = alike ? 2 : static_cast<float>(i % 4);
    items.push_back({size(), size(), size(), factor, in(a, i), in(b, i), alike || i % 3 != 0 ? 0.5F : 0, in(c, i)});
  }
  std::vector<GemmItem<T>> shuffled = items;
  if (!alike) std::shuffle(shuffled.begin(), shuffled.end(), random);
  on.gemm_batched<T>(layout, op_a, op_b, shuffled);

  const auto element = [&](int i, int column) {
    const int first = column / cell * cell;
    const int j = column % cell;
    const GemmItem<T>& item = items[column / cell];
    if (i >= item.m || j >= item.n) return c(i, column);
    const auto under = [&](const Stored<T>& whole, Op op, int row, int across) {
      return op == Op::none ? whole(row, first + across) : whole.under(op, first + row, across);
    };
    const auto term = [&](int p) { return under(a, op_a, i, p) * under(b, op_b, p, j); };
    return Number(item.alpha) * sum(static_cast<int>(item.k), term) + Number(item.beta) * c(i, column);
  };
  CHECK(c.holds(element, cell + 1));
}

/// Each item adds part of a row of X to a row of Y.
template <class T>
void check_axpy_list(const Blas& on, Layout layout, int length = 50) {
  constexpr int count = 30;
  const auto x = matrix<T>(layout, count, length);
  const auto y = matrix<T>(layout, count, length);
  const bool by_rows = layout == Layout::row_major;
  const auto row = [&](const Stored<T>& whole, int i) {
    return Vector{whole.buffer, by_rows ? i * length : i, by_rows ? 1 : count};
  };
  std::vector<AxpyItem<T>> items;
  for (int i = 0; i < count; ++i) items.push_back({length - i, static_cast<float>(i % 5), row(x, i / 2), row(y, i)});
  on.axpy_batched<T>(items);
  CHECK(y.holds([&](int i, int j) { return y(i, j) + (j < length - i ? (i % 5) * 1.0 * x(i / 2, j) : 0); }, 2));
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("items of unlike sizes and factors", T, float, kgen::Half, std::complex<double>) {
    check_gemm_list<T>(blas(), Layout::col_major, Op::none, Op::conjugate_transpose, 40, false);
    check_gemm_list<T>(blas(), Layout::row_major, Op::transpose, Op::none, 40, false);
    for (const Layout layout : layouts) check_axpy_list<T>(blas(), layout);
  }

  TEST_CASE("a long list takes a few launches, and an even one a single launch") {
    const auto counted = disguised_as();
    const Blas on = blas_on(counted);
    check_gemm_list<float>(on, Layout::col_major, Op::none, Op::none, 300, true);
    CHECK(counted->launches == 1);
    check_gemm_list<float>(on, Layout::col_major, Op::none, Op::none, 300, false);
    CHECK(counted->launches <= 9);
    kgen::BlasOptions options;
    options.scratch_bytes = 1 << 20;
    check_gemm_list<float>(new_blas(options), Layout::col_major, Op::none, Op::none, 1200, false);
  }

  TEST_CASE("an error names its item, and nothing is written") {
    const auto x = vector<float>(8);
    const auto y = vector<float>(8);
    const auto call = [&](const Vector& from, const Vector& to) {
      blas().axpy_batched<float>({{4, 1, x, y}, {4, 1, from, to}});
    };
    CHECK_THROWS_WITH_AS(call(x, {y.buffer, 4, 0}), "axpy_batched: incy is 0 (item 1)", ArgumentError);
    CHECK_THROWS_WITH_AS(call(x, {y.buffer, 3, 1}), Contains("y shares elements with y of item 1"), ArgumentError);
    CHECK_THROWS_WITH_AS(call(y, {y.buffer, 4, 1}), Contains("y shares elements with x of item 1"), ArgumentError);
    CHECK(y.unchanged());
  }

  TEST_CASE("a list is refused exactly when an item touches another's output") {
    constexpr int elements = 400;
    const Buffer ones = upload(std::vector<float>(elements, 1));
    const Buffer sums = upload(std::vector<float>(elements));
    std::mt19937 random(11);
    int refused = 0;
    for (int round = 0; round < 600; ++round) {
      std::vector<AxpyItem<float>> items;
      std::vector<int> writers(elements);
      const int step = 2 + static_cast<int>(random() % 12);
      for (int i = 0; i < 6; ++i) {
        const int n = 1 + static_cast<int>(random() % 8);
        const int inc = std::array{1, step, -step, 2 * step}[random() % 4];
        const int offset = static_cast<int>(random() % 150);
        items.push_back({n, 1, {ones, 0, 1}, {sums, offset, inc}});
        for (int e = 0; e < n; ++e) ++writers[offset + e * std::abs(inc)];
      }
      if (*std::max_element(writers.begin(), writers.end()) == 1) {
        CHECK_NOTHROW(blas().axpy_batched<float>(items));
      } else {
        CHECK_THROWS_AS(blas().axpy_batched<float>(items), ArgumentError);
        ++refused;
      }
    }
    CHECK((refused > 100 && refused < 550));
  }

  TEST_CASE("the rows of one matrix, in any order, are told apart without comparing every pair") {
    constexpr int rows = 20000;
    const Buffer ones = upload(std::vector<float>(3, 1));
    const Buffer sums = upload(std::vector<float>(3 * rows));
    std::vector<AxpyItem<float>> items;
    for (int i = 0; i < rows; ++i) items.push_back({3, 1, {ones, 0, 1}, {sums, i * 7 % rows, rows}});
    const std::clock_t start = std::clock();
    blas().axpy_batched<float>(items);
    CHECK(std::clock() - start < 10 * CLOCKS_PER_SEC);  // every pair would take minutes
    CHECK(download<float>(sums) == std::vector<float>(3 * rows, 1));
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("lists as they are planned for a GPU") {
    check_axpy_list<float>(blas_for(kgen::DeviceType::gpu), Layout::col_major);
    if (!kgen::test::on_oclgrind()) check_axpy_list<float>(blas_for(kgen::DeviceType::gpu), Layout::row_major, 1040);
  }
}

}  // namespace blas_batched
