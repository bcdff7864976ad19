// The products and solves of level 2 in each storage, against the dense matrix that it stands for.
#include <algorithm>
#include <numeric>

#include "operands.hpp"

namespace blas_level2 {

using namespace blas_test;
using kgen::detail::blas::Packing;

constexpr std::array packings{Packing::full, Packing::banded, Packing::packed};

struct Square {
  Packing packing;
  Layout layout;
  Triangle triangle;
  int n;
  int k;
  Gaps gaps = awkward;
  int inc = 1;

  template <class T>
  [[nodiscard]] Stored<T> stored() const {
    if (packing == Packing::full) return triangular<T>(layout, triangle, n, gaps);
    if (packing == Packing::packed) return packed<T>(layout, triangle, n, gaps.offset);
    return banded<T>(layout, n, n, triangle == Triangle::lower ? k : 0, triangle == Triangle::upper ? k : 0, gaps);
  }

  /// The sum of `term(p)` over the columns near enough to the diagonal.
  [[nodiscard]] Number along_row(int i, const std::function<Number(int)>& term) const {
    const int first = packing == Packing::banded ? std::max(0, i - k) : 0;
    const int end = packing == Packing::banded ? std::min(n, i + k + 1) : n;
    return sum(end - first, [&](int p) { return term(first + p); });
  }
};

template <class T>
void check_gbmv(const Blas& on, Layout layout, Op op, int m, int n, int kl, int ku) {
  INFO("gbmv ", m, "x", n, " band ", kl, " ", ku, " layout ", int(layout), " op ", int(op));
  const auto a = banded<T>(layout, m, n, kl, ku, awkward);
  const bool straight = op == Op::none;
  const auto x = vector<T>(straight ? n : m, -2, 1);
  const auto y = vector<T>(straight ? m : n, 3, 2);
  on.gbmv<T>(layout, op, m, n, kl, ku, alpha<T>, a, x, beta<T>, y);
  const auto element = [&](int i, int) {
    const auto term = [&](int p) {
      return a.stores(straight ? i : p, straight ? p : i) ? a.under(op, i, p) * x(p) : 0;
    };
    return wide(alpha<T>) * sum(straight ? n : m, term) + wide(beta<T>) * y(i);
  };
  CHECK(y.holds(element, kl + ku + 2));
}

/// A complex A is Hermitian.
template <class T>
void check_symmetric(const Blas& on, const Square& s) {
  INFO("symmetric ", s.n, " packing ", int(s.packing), " layout ", int(s.layout), " triangle ", int(s.triangle));
  auto a = s.stored<T>();
  a.assign([&](int i, int j) { return i == j ? Number(a(i, j).real(), NAN) : a(i, j); });
  const auto x = vector<T>(s.n, s.inc);
  auto y = vector<T>(s.n, -s.inc);
  y.poison();
  if constexpr (kgen::type_of<T>().is_complex()) {
    if (s.packing == Packing::full) on.hemv<T>(s.layout, s.triangle, s.n, alpha<T>, a, x, 0, y);
    if (s.packing == Packing::banded) on.hbmv<T>(s.layout, s.triangle, s.n, s.k, alpha<T>, a, x, 0, y);
    if (s.packing == Packing::packed) on.hpmv<T>(s.layout, s.triangle, s.n, alpha<T>, a, x, 0, y);
  } else {
    if (s.packing == Packing::full) on.symv<T>(s.layout, s.triangle, s.n, alpha<T>, a, x, 0, y);
    if (s.packing == Packing::banded) on.sbmv<T>(s.layout, s.triangle, s.n, s.k, alpha<T>, a, x, 0, y);
    if (s.packing == Packing::packed) on.spmv<T>(s.layout, s.triangle, s.n, alpha<T>, a, x, 0, y);
  }
  const auto dense = [&](int i, int j) {
    return i == j ? a(i, j).real() : a.stores(i, j) ? a(i, j) : std::conj(a(j, i));
  };
  const auto element = [&](int i, int) {
    return wide(alpha<T>) * s.along_row(i, [&](int p) { return dense(i, p) * x(p); });
  };
  CHECK(y.holds(element, s.n));
}

/// The diagonal dominates, so that the solution is well determined.
template <class T>
void check_triangular(const Blas& on, const Square& s, Op op, Diagonal diagonal) {
  INFO("triangular ", s.n, " packing ", int(s.packing), " layout ", int(s.layout), " triangle ", int(s.triangle),
       " op ", int(op), " diagonal ", int(diagonal));
  const bool unit = diagonal == Diagonal::unit;
  auto a = s.stored<T>();
  a.assign([&](int i, int j) {
    return i != j ? a(i, j) / std::sqrt(16.0 * s.n) : unit ? not_a_number : a(i, j) + 3.0;
  });
  const auto x = vector<T>(s.n, s.inc, 1);
  auto b = vector<T>(s.n, s.inc, 2);
  b.assign([&](int i, int) {
    return s.along_row(i, [&](int p) {
      if (i == p && unit) return x(p);
      return a.stores(op == Op::none ? i : p, op == Op::none ? p : i) ? a.under(op, i, p) * x(p) : 0;
    });
  });
  if (s.packing == Packing::full) {
    on.trmv<T>(s.layout, s.triangle, op, diagonal, s.n, a, x);
    on.trsv<T>(s.layout, s.triangle, op, diagonal, s.n, a, b);
  } else if (s.packing == Packing::banded) {
    on.tbmv<T>(s.layout, s.triangle, op, diagonal, s.n, s.k, a, x);
    on.tbsv<T>(s.layout, s.triangle, op, diagonal, s.n, s.k, a, b);
  } else {
    on.tpmv<T>(s.layout, s.triangle, op, diagonal, s.n, a, x);
    on.tpsv<T>(s.layout, s.triangle, op, diagonal, s.n, a, b);
  }
  CHECK(x.holds(b, s.n));
  CHECK(b.holds(x, s.n));
}

/// Each packing, with the other choices taken in turn.
template <class T>
void check_packings(const Blas& on, int n, int k, int turns, Gaps gaps = awkward) {
  for (int turn = 0; turn < turns; ++turn) {
    const Square square{packings[turn % 3],   layouts[turn / 2 % 2], triangles[turn % 2], n, k, gaps,
                        turn % 5 < 3 ? 1 : -2};
    check_symmetric<T>(on, square);
    check_triangular<T>(on, square, ops[(turn + turn / 3) % 3],
                        turn / 4 % 2 == 0 ? Diagonal::non_unit : Diagonal::unit);
  }
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("small matrices in each storage, layout and transposition", T, float, kgen::Half,
                     std::complex<double>) {
    check_packings<T>(blas(), 37, 5, 36);
    check_packings<T>(blas(), 4, 19, 6);
    for (const Layout layout : layouts) {
      for (const Op op : ops) check_gbmv<T>(blas(), layout, op, 41, 23, 3, 30);
    }
  }

  TEST_CASE_TEMPLATE("matrices that are swept, and solves that are halved", T, float, std::complex<double>) {
    const bool cpu = device().type == kgen::DeviceType::cpu;
    const int turns = kgen::test::wide_grid() ? 12 : kgen::type_of<T>().is_complex() ? 2 : 3;
    check_packings<T>(blas(), cpu ? 301 : 1101, 270, turns);
    for (const Op op : {Op::none, Op::conjugate_transpose})
      check_gbmv<T>(blas(), Layout::row_major, op, cpu ? 410 : 1400, cpu ? 530 : 1600, cpu ? 17 : 70, cpu ? 80 : 150);
  }

  TEST_CASE("a NaN or an infinity in x reaches only the rows whose band holds it") {
    constexpr int n = 3000;
    constexpr int k = 100;
    const auto a = banded<float>(Layout::col_major, n, n, k, 0);
    auto x = vector<float>(n);
    x.assign([](int i, int) { return i == 1500 ? INFINITY : 1; });
    const auto y = vector<float>(n);
    blas().sbmv<float>(Layout::col_major, Triangle::lower, n, k, 1, a, x, 0, y);
    const auto result = download<float>(y.buffer);
    CHECK(std::count_if(result.begin(), result.end(), [](float value) { return !std::isfinite(value); }) == 2 * k + 1);
  }

  TEST_CASE("a band that is longer than the scratch memory, and than one launch of a solve") {
    kgen::BlasOptions options;
    options.scratch_bytes = 1 << 20;
    const Blas frugal = new_blas(options);
    constexpr int n = 140000;
    // Both matrices have 1 on the diagonal and -1 beside it.
    const Buffer band = upload(std::vector<double>(2 * n, -1));
    std::vector<double> ramp(n);
    std::iota(ramp.begin(), ramp.end(), 1);
    for (const Triangle triangle : triangles) {
      const Vector x{upload(ramp), 0, triangle == Triangle::lower ? 1 : -1};
      frugal.tbmv<double>(Layout::col_major, triangle, Op::none, Diagonal::unit, n, 1, {band, 0, 2}, x);
      CHECK(download<double>(x.buffer) == std::vector<double>(n, 1));
      frugal.tbsv<double>(Layout::col_major, triangle, Op::none, Diagonal::unit, n, 1, {band, 0, 2}, x);
      CHECK(download<double>(x.buffer) == ramp);
    }
  }

  TEST_CASE_TEMPLATE("a sweep as it is planned for a GPU", T, float, kgen::Half, std::complex<float>) {
    const Blas on = blas_for(kgen::DeviceType::gpu);
    if (kgen::test::wide_grid()) {
      check_packings<T>(on, 1104, 300, 6, {8, 8});
    } else if (std::is_same_v<T, float>) {
      check_symmetric<T>(on, {Packing::full, Layout::col_major, Triangle::lower, 522, 0, {4, 2}});
    }
  }

  TEST_CASE("a GPU with small groups sweeps in several layers, and skews the tiles of unaligned updates") {
    const auto gpu = disguised_as(kgen::DeviceType::gpu);
    gpu->described.max_work_group_size = 8;
    const Blas on = blas_on(gpu);
    check_symmetric<float>(on, {Packing::packed, Layout::col_major, Triangle::upper, 523, 0});
    check_symmetric<float>(on, {Packing::banded, Layout::col_major, Triangle::lower, 2701, 99, {1, 2}});
    check_ger<float>(on, Layout::col_major, 319, 9, {1, 2}, 2);
    CHECK(on.last_choice().settings.at("SKEWED") == 1);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper})
      check_triangle_updates<float>(on, Layout::col_major, triangle, 259, {1, 2});
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("level 2 as it is planned for a GPU") {
    const Blas on = blas_for(kgen::DeviceType::gpu);
    check_packings<float>(on, 70, 40, 3);
    if (kgen::test::sweeping()) check_packings<float>(on, 530, 500, 3);
  }
}

}  // namespace blas_level2
