// The routines on vectors. Netlib's testers have the short ones; these are long, and have the edge cases.
#include <cstdint>
#include <limits>

#include "operands.hpp"

namespace blas_level1 {

using namespace blas_test;

template <class T>
using Real = std::conditional_t<kgen::type_of<T>().is_complex(), kgen::detail::blas::RealOf<T>, T>;

template <class T>
void check_maps(const Blas& on, int n, int offset, int incx, int incy) {
  INFO("n ", n, " offset ", offset, " increments ", incx, " ", incy);
  const auto fresh = [&](int inc) { return vector<T>(n, inc, offset); };
  const auto x = fresh(incx);
  auto y = fresh(incy);
  on.copy<T>(n, x, y);
  CHECK(y.holds(x, 0));

  y = fresh(std::abs(incy));
  on.scal<T>(n, alpha<T>, y);
  CHECK(y.holds([&](int i, int) { return wide(alpha<T>) * y(i); }));

  y = fresh(incy);
  auto z = fresh(incy);
  on.had<T>(n, alpha<T>, x, y, beta<T>, z);
  CHECK(z.holds([&](int i, int) { return wide(alpha<T>) * x(i) * y(i) + wide(beta<T>) * z(i); }, 2));
  z.poison();
  on.had<T>(n, 1, x, y, 0, z);
  CHECK(z.holds([&](int i, int) { return x(i) * y(i); }));

  z = fresh(incx);
  on.swap<T>(n, z, y);
  CHECK(z.holds(y, 0));
  CHECK(y.holds(z, 0));

  y = fresh(incy);
  on.rot<T>(n, x, y, 0.75, -0.5);
  CHECK(x.holds([&](int i, int) { return 0.75 * x(i) - 0.5 * y(i); }, 2));
  CHECK(y.holds([&](int i, int) { return 0.75 * y(i) + 0.5 * x(i); }, 2));
}

using Search = void (Blas::*)(kgen::detail::blas::AnyInteger, const Vector&, const Packed&,
                              const EitherApi::Events&) const;

std::uint32_t found(const Blas& on, Search routine, int n, const Vector& x) {
  const Buffer result = upload(std::vector<std::uint32_t>{77, 77});
  (on.*routine)(n, x, {result, 1}, {});
  const auto both = download<std::uint32_t>(result);
  CHECK(both[0] == 77);
  return both[1];
}

template <class T>
void check_reductions(const Blas& on, int n, int offset, int inc) {
  INFO("n ", n, " offset ", offset, " increment ", inc);
  auto x = vector<T>(n, inc, offset);
  const auto y = vector<T>(n, inc == 1 ? 1 : -inc, offset);
  const auto result = vector<T>(1, 1, 2);
  const auto real_result = vector<Real<T>>(1, 1, 1);
  const auto is = [&](const auto& place, Number wanted) { return place.holds([&](int, int) { return wanted; }, 200); };
  const auto size = [&](int i) { return std::abs(x(i).real()) + std::abs(x(i).imag()); };
  if constexpr (kgen::type_of<T>().is_complex()) {
    on.dotc<T>(n, x, y, result);
    CHECK(is(result, sum(n, [&](int i) { return std::conj(x(i)) * y(i); })));
    on.dotu<T>(n, x, y, result);
  } else {
    on.dot<T>(n, x, y, result);
  }
  CHECK(is(result, sum(n, [&](int i) { return x(i) * y(i); })));
  on.sum<T>(n, x, result);
  CHECK(is(result, sum(n, x)));
  on.nrm2<T>(n, x, real_result);
  CHECK(is(real_result, std::sqrt(sum(n, [&](int i) { return std::norm(x(i)); }))));
  const int in_range = std::min(n, 100000);  // of half
  on.asum<T>(in_range, x, real_result);
  CHECK(is(real_result, sum(in_range, size)));

  // Each extreme comes again later: in another lane, another work-item or another slice.
  const std::array<std::pair<int, double>, 3> extremes{{{n / 2, 3}, {n / 3, -7}, {n - 9, 0}}};
  x.assign([&](int i, int) {
    for (const auto& [first, value] : extremes) {
      if (i >= first && (i - first) % 5 == 0 && (i < first + 11 || i > n - 6)) return Number(value);
    }
    return x(i) / 4.0 + 1.0;
  });
  CHECK(found(on, &Blas::max<T>, n, x) == n / 2);
  CHECK(found(on, &Blas::amax<T>, n, x) == n / 3);
  CHECK(found(on, &Blas::min<T>, n, x) == n / 3);
  CHECK(found(on, &Blas::amin<T>, n, x) == n - 9);
}

template <class T>
Vector of(const std::vector<T>& values, int inc = 1) {
  return {upload(values), 0, inc};
}

template <class T, class Routine>
T result_of(const Routine& routine) {
  const Buffer result = upload(std::vector<T>{T(77)});
  routine(Packed{result, 0});
  return download<T>(result)[0];
}

template <class T>
T norm_of(const std::vector<T>& values) {
  return result_of<T>([&](const Packed& result) { blas().nrm2<T>(values.size(), of(values), result); });
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("level 1 on whole tiles and ragged ones", T, float, kgen::Half, std::complex<double>) {
    check_maps<T>(blas(), 2500, 0, 1, 1);
    check_maps<T>(blas(), 2500, 1, -2, 3);
    check_reductions<T>(blas(), 300000 / sizeof(T) + 3, 0, 1);
    check_reductions<T>(blas(), 2501, 1, 3);
  }

  TEST_CASE("amax and its kin take the first of equals, and a NaN only if it comes first") {
    const auto amax = [](const std::vector<float>& values) {
      return found(blas(), &Blas::amax<float>, static_cast<int>(values.size()), of(values));
    };
    CHECK(amax({3, -7, 7, 1, -7}) == 1);
    CHECK(amax(std::vector<float>(3000)) == 0);
    std::vector<float> twice(4096);
    twice[160] = twice[1024] = 1;  // a CPU comes to the second one first
    CHECK(amax(twice) == 160);
    CHECK(amax({}) == 0);
    CHECK(amax({1, NAN, 2, NAN}) == 2);
    CHECK(amax({NAN, INFINITY, 2}) == 0);
    CHECK(found(blas(), &Blas::amin<float>, 4, of<float>({4, -2, 3, 2})) == 1);
    CHECK(found(blas(), &Blas::amax<float>, 3, of<float>({1, 9, 2, 9, 3}, 2)) == 2);
    CHECK(found(blas(), &Blas::max<float>, 3000, of(std::vector<float>(3000, -INFINITY))) == 0);
    CHECK(found(blas(), &Blas::amax<float>, 2, of<float>({1, 2}, -1)) == 0);
  }

  TEST_CASE("a vector with gaps is not added up one element at a time") {
    std::vector<float> values(2 * 4096, 1);
    values[0] = 0x1p24F;  // to which adding 1 does nothing
    const auto sum = result_of<float>([&](const Packed& result) { blas().sum<float>(4096, of(values, 2), result); });
    CHECK(std::abs(sum - 0x1p24F - 4095) < 64);
  }

  TEST_CASE("nrm2 neither overflows nor underflows") {
    CHECK(norm_of<float>({3e25F, 4e25F}) / 5e25F == doctest::Approx(1));
    CHECK(norm_of<float>({3e-30F, 4e-30F}) / 5e-30F == doctest::Approx(1));
    CHECK(norm_of<float>({0x3p38F, 0x4p39F / 2, 0x1p41F, 1e-30F}) / 0x1p38F == doctest::Approx(std::sqrt(89.0)));
    CHECK(norm_of<double>({3e300, 4e300}) / 5e300 == doctest::Approx(1));
    CHECK(norm_of<double>({3e-300, 4e-300}) / 5e-300 == doctest::Approx(1));
    CHECK(norm_of<float>({}) == 0);
    CHECK(norm_of<float>({1, -INFINITY}) == INFINITY);
    CHECK(std::isnan(norm_of<float>({INFINITY, NAN, 1})));
  }

  TEST_CASE("sums of complex numbers, and increments that are not positive") {
    using Complex = std::complex<double>;
    const Vector z = of<Complex>({{1, -2}, {-3, 4}});
    CHECK(result_of<double>([&](const Packed& r) { blas().asum<Complex>(2, z, r); }) == 10);
    CHECK(result_of<Complex>([&](const Packed& r) { blas().sum<Complex>(2, z, r); }) == Complex(-2, 2));
    const Vector backwards = of<float>({1, 2, 3}, -1);
    CHECK(result_of<float>([&](const Packed& r) { blas().dot<float>(3, backwards, of<float>({4, 5, 6}), r); }) == 28);
    CHECK(result_of<float>([&](const Packed& r) { blas().dot<float>(3, backwards, of<float>({2}, 0), r); }) == 12);
    CHECK(result_of<float>([&](const Packed& r) { blas().asum<float>(3, backwards, r); }) == 0);
    blas().scal<float>(3, 2, backwards);
    CHECK(download<float>(backwards.buffer) == std::vector<float>{1, 2, 3});
  }

  TEST_CASE("scal by 0 keeps a NaN, copy keeps every bit, and had works in place") {
    const Vector x = of<float>({NAN, 2});
    blas().scal<float>(2, 0, x);
    CHECK(std::isnan(download<float>(x.buffer)[0]));
    const std::vector<std::uint16_t> bits{0x7C01, 0xFE55, 0x8000, 0x0001};
    const Vector halves = of(std::vector<std::uint16_t>(4));
    blas().copy<kgen::Half>(4, of(bits), halves);
    CHECK(download<std::uint16_t>(halves.buffer) == bits);
    const Vector y = of<float>({2, 3, 4});
    blas().had<float>(3, 1, y, y, 1, y);
    CHECK(download<float>(y.buffer) == std::vector<float>{6, 12, 20});
    CHECK_THROWS_WITH_AS(blas().swap<float>(2, y, {y.buffer, 1, 1}), doctest::Contains("y shares elements with x"),
                         kgen::ArgumentError);
  }

  TEST_CASE("a complex rotg clears b, at any scale") {
    using Complex = std::complex<double>;
    for (const auto& [a, b] : {std::pair<Complex, Complex>{{3, -1}, {-2, 5}},
                               {0, {0, 2}},
                               {{1, 2}, 0},
                               {{1e300, 1e300}, {0, -1e300}},
                               {{3e-300, 0}, {0, 4e-300}}}) {
      const Buffer numbers = upload(std::vector<Complex>{a, b, 0});
      const Buffer cosine = upload(std::vector<double>{0});
      blas().rotg<Complex>({numbers, 0}, {numbers, 1}, {cosine, 0}, {numbers, 2});
      const auto after = download<Complex>(numbers);
      const double c = download<double>(cosine)[0];
      const double size = std::abs(a) + std::abs(b);
      CHECK(c * c + std::norm(after[2]) == doctest::Approx(1));
      CHECK(std::abs(c * a + after[2] * b - after[0]) / size < 1e-14);
      CHECK(std::abs(c * b - std::conj(after[2]) * a) / size < 1e-14);
    }
  }

  TEST_CASE("rotmg's matrix clears y1 even where it rescales several times, and an infinite weight ends") {
    const Buffer numbers = upload(std::vector<double>{1e-30, 3e25, 2, 1e-20, 0, 0, 0, 0, 0});
    const auto rotmg = [](const Buffer& in) { blas().rotmg<double>({in, 0}, {in, 1}, {in, 2}, {in, 3}, {in, 4}); };
    rotmg(numbers);
    const Buffer pair = upload(std::vector<double>{2, 1e-20});
    blas().rotm<double>(1, {pair, 0, 1}, {pair, 1, 1}, {numbers, 4});
    const auto after = download<double>(numbers);
    const auto rotated = download<double>(pair);
    CHECK(rotated[0] / after[2] == doctest::Approx(1));
    CHECK(after[0] * after[2] * after[2] / (4e-30 + 3e-15) == doctest::Approx(1));
    CHECK(std::abs(after[1]) * rotated[1] * rotated[1] < 1e-40);
    const Buffer endless = upload(std::vector<double>{INFINITY, 1, 1, 1, 0, 0, 0, 0, 0});
    rotmg(endless);
    CHECK(download<double>(endless)[0] == INFINITY);
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("level 1 as it is planned for a GPU") {
    const Blas on = blas_for(kgen::DeviceType::gpu);
    check_reductions<float>(on, 8300, 0, 1);
    if (!kgen::test::wide_grid()) return;
    check_maps<float>(on, 2500, 0, 1, 1);
    check_reductions<std::complex<float>>(on, 4500, 1, 2);
  }
}

}  // namespace blas_level1
