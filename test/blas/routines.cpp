// Every routine in every precision, layout and transposition.
#include <random>

#include "references.hpp"

namespace blas_routines {

using namespace blas_test;

/// Every routine once or twice, on sizes with whole tiles and ragged ones.
template <class T>
void check_each_kernel(const Blas& on, Gaps gaps) {
  const Layout layout = Layout::col_major;
  const int inc = gaps.offset == 0 ? 1 : -2;
  check_axpy<T>(on, 4500, gaps.offset, inc);
  for (const Op op : {Op::none, Op::conjugate_transpose}) {
    check_omatcopy<T>(on, layout, op, 136, 72, gaps);
    check_gemv<T>(on, layout, op, 136, 72, gaps, inc);
    check_gemm<T>(on, layout, op, op, 40, 12, 20, gaps);
  }
  check_ger<T>(on, layout, 136, 72, gaps, inc);
  check_triangle_updates<T>(on, layout, Triangle::lower, 72, gaps, inc);
  check_trsm<T>(on, layout, Side::left, Triangle::upper, Op::none, Diagonal::non_unit, 40, 18, gaps);
}

/// Sizes from 1 to `most`, as often small as large.
template <class T>
void check_at_random(const Blas& on, int rounds, int most) {
  std::mt19937 random(7);
  const auto size = [&] { return static_cast<int>(std::pow(most, static_cast<double>(random() % 1000) / 999)); };
  const auto one_of = [&](const auto& list) { return list[random() % list.size()]; };
  for (int round = 0; round < rounds; ++round) {
    const bool aligned = round % 2 == 0;
    const Gaps gaps = aligned ? Gaps{8, 8} : awkward;
    const int m = aligned ? (size() + 7) / 8 * 8 : size();
    const int n = aligned ? (size() + 7) / 8 * 8 : size();
    const int inc = one_of(std::array{1, 1, -1, 3});
    const Layout layout = one_of(layouts);
    const Op op = one_of(ops);
    const Side side = one_of(sides);
    const Triangle triangle = one_of(triangles);
    const int k = size() / 4 + 1;
    check_axpy<T>(on, m * n, gaps.offset, inc);
    check_omatcopy<T>(on, layout, op, m, n, gaps);
    check_gemv<T>(on, layout, op, m, n, gaps, inc, -inc);
    check_ger<T>(on, layout, m, n, gaps, -inc, inc);
    check_triangle_updates<T>(on, layout, triangle, m / 2, gaps, inc);
    check_gemm<T>(on, layout, op, one_of(ops), m, n / 4 + 1, k, gaps);
    check_symm<T>(on, layout, side, triangle, m / 4 + 1, k, gaps);
    check_trsm<T>(on, layout, side, triangle, op, Diagonal::non_unit, m / 4 + 1, k, gaps);
  }
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("gemm in each layout and transposition", T, KGEN_PRECISIONS) {
    for (const Layout layout : layouts) {
      for (const Op op_a : ops) {
        for (const Op op_b : ops) check_gemm<T>(blas(), layout, op_a, op_b, 37, 19, 21, awkward);
      }
    }
    check_gemm<T>(blas(), Layout::col_major, Op::transpose, Op::none, 17, 9, 600);
    check_batch<T>(blas(), 19, 7, 11, 5);
  }

  TEST_CASE("gemm over several blocks and tiles") {
    check_gemm<float>(blas(), Layout::col_major, Op::none, Op::transpose, 610, 13, 270);
    check_gemm<float>(blas(), Layout::col_major, Op::transpose, Op::none, 18, 1200, 30, awkward);
    check_gemm<kgen::BFloat16>(blas(), Layout::row_major, Op::none, Op::none, 37, 19, 21, awkward);
  }

  TEST_CASE_TEMPLATE("symm, hemm, trmm and trsm on each side and triangle", T, KGEN_PRECISIONS) {
    for (const Layout layout : layouts) {
      for (const Side side : sides) {
        const int m = side == Side::left ? 75 : 5;
        for (const Triangle triangle : triangles) {
          check_symm<T>(blas(), layout, side, triangle, m, 80 - m, awkward);
          if constexpr (kgen::type_of<T>().is_complex())
            check_hemm<T>(blas(), layout, side, triangle, m, 80 - m, awkward);
          check_trsm<T>(blas(), layout, side, triangle, Op::none, Diagonal::unit, m, 80 - m, awkward);
          check_trsm<T>(blas(), layout, side, triangle, Op::conjugate_transpose, Diagonal::non_unit, m, 80 - m,
                        awkward);
        }
      }
    }
  }

  TEST_CASE_TEMPLATE("updates of rank k", T, KGEN_PRECISIONS) {
    // The last size has whole and ragged blocks, on the diagonal and off it.
    const int large = device().type == kgen::DeviceType::cpu ? 300 : 1100;
    for (const auto& [layout, triangle, transposed, n] : {std::tuple{Layout::row_major, Triangle::upper, false, 21},
                                                          {Layout::row_major, Triangle::lower, true, 140},
                                                          {Layout::col_major, Triangle::lower, false, large}}) {
      check_rank_k<T>(blas(), layout, triangle, transposed, n, n > 200 ? 1 : 3, awkward);
      if constexpr (kgen::type_of<T>().is_complex())
        check_rank_k<T, true>(blas(), layout, triangle, transposed, std::min(n, 140), 3, awkward);
    }
  }

  TEST_CASE("trmm keeps a NaN out of the elements that do not depend on it") {
    const auto a = triangular<float>(Layout::col_major, Triangle::lower, 70);
    auto b = matrix<float>(Layout::col_major, 70, 1);
    b.assign([&](int i, int) { return i == 69 ? not_a_number : b(i); });
    blas().trmm<float>(Layout::col_major, Side::left, Triangle::lower, Op::none, Diagonal::non_unit, 70, 1, 1, a, b);
    CHECK(b.holds([&](int i, int) { return sum(i + 1, [&](int p) { return a(i, p) * b(p); }); }, 70));
  }

  TEST_CASE_TEMPLATE("the memory-bound routines, with odd offsets and unlike increments", T, KGEN_PRECISIONS) {
    for (const Layout layout : layouts) {
      for (const Op op : ops) {
        check_gemv<T>(blas(), layout, op, 70, 37, awkward, -2, 3);
        check_omatcopy<T>(blas(), layout, op, 270, 69, awkward);
      }
      check_ger<T>(blas(), layout, 270, 9, awkward, 2, -1);
      for (const Triangle triangle : triangles) check_triangle_updates<T>(blas(), layout, triangle, 37, awkward, -1, 2);
    }
    check_axpy<T>(blas(), 2500);
    check_axpy<T>(blas(), 2500, 1);
    check_axpy<T>(blas(), 2500, 1, -3, 2);
    check_axpy<T>(blas(), 9, 0, 0, -1);
  }

  TEST_CASE_TEMPLATE("tall and wide gemv, which split k", T, float, kgen::Half) {
    for (const Op op : {Op::none, Op::transpose}) {
      check_gemv<T>(blas(), Layout::col_major, op, 8, 9001);
      check_gemv<T>(blas(), Layout::col_major, op, 9000, 7);
    }
  }

  TEST_CASE("a GPU's transpose starts long, unaligned columns early") {
    const Blas on = blas_for(kgen::DeviceType::gpu);
    for (const int rows : {1083, 1088}) {
      check_omatcopy<float>(on, Layout::col_major, Op::transpose, 70, rows, awkward);
      CHECK(on.last_choice().settings.at("SKEWED") == 1);
    }
  }

  TEST_CASE("gemv on as many strips of rows as fill a GPU") {
    const auto gpu = disguised_as(kgen::DeviceType::gpu);
    gpu->described.compute_units = 2;
    gpu->described.compute_capability = 90;
    const Blas on = blas_on(gpu);
    check_gemv<float>(on, Layout::col_major, Op::none, 100, 1100);
    CHECK(on.last_choice().settings.at("FILL") == 1);
  }

  TEST_CASE("a triangle large enough for tiles wholly inside it and wholly outside") {
    check_triangle_updates<std::complex<double>>(blas(), Layout::row_major, Triangle::upper, 150);
    check_symm<float>(blas(), Layout::col_major, Side::left, Triangle::lower, 300, 2);
  }

  TEST_CASE("a triangle so small that a GPU gives each work-item a column") {
    check_triangle_updates<float>(blas_for(kgen::DeviceType::gpu), Layout::col_major, Triangle::lower, 4);
  }

  TEST_CASE_TEMPLATE("seeded random shapes", T, KGEN_PRECISIONS) {
    check_at_random<T>(blas(), kgen::test::sweeping() ? 40 : 2, kgen::test::sweeping() ? 700 : 200);
  }

  TEST_CASE_TEMPLATE("aligned operands, in the other precisions", T, double, kgen::Half, std::complex<double>) {
    const Blas on = kgen::test::wide_grid() ? blas_for(kgen::DeviceType::gpu) : blas();
    check_each_kernel<T>(on, {});
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("the kernels chosen for a GPU") {
    const Blas on = blas_for(kgen::DeviceType::gpu);
    check_each_kernel<float>(on, {});
    check_gemv<float>(on, Layout::col_major, Op::none, 8, 4200);
    if (kgen::test::wide_grid() || kgen::test::on_oclgrind()) check_each_kernel<float>(on, awkward);
  }

  // A GPU gets another tile for each of these, and PoCL would be slow to build them all.
  TEST_CASE_TEMPLATE("matrices of a few rows or a few columns", T, kgen::Half, std::complex<double>) {
    for (const int thin : kgen::test::sweeping() ? std::vector{1, 2, 3, 8, 16, 40, 128} : std::vector{1, 8}) {
      for (const auto& [m, n] : {std::pair(thin, 136), std::pair(136, thin)}) {
        check_ger<T>(blas(), Layout::col_major, m, n);
        for (const Op op : {Op::none, Op::transpose}) {
          check_omatcopy<T>(blas(), Layout::col_major, op, m, n);
          check_gemv<T>(blas(), Layout::col_major, op, m, n);
        }
      }
    }
  }

  TEST_CASE("the kernels chosen for a CPU") {
    const Blas on = blas_for(kgen::DeviceType::cpu);
    check_each_kernel<float>(on, awkward);
    check_gemm<float>(on, Layout::col_major, Op::none, Op::transpose, 17, 7, 270);
  }
}

}  // namespace blas_routines
