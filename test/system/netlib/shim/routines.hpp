// The Fortran routines, each as a call of kgen::Blas. Those that share their arguments take the member to call.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "staging.hpp"

namespace kgen::shim {

inline constexpr Layout layout = Layout::col_major;
using detail::blas::Packing;

template <class T, class Alpha = T>
void scal(Staging& s) {
  s.takes("n alpha x incx");
  const auto x = s.vector<T>("x", s.number("n"));
  s.run([&](const Blas& blas) { blas.scal<T>(s.number("n"), s.number<Alpha>("alpha"), x); });
}

/// Runs `call(blas, n, x, y)`.
template <class X, class Y, class Call>
void on_two_vectors(Staging& s, const Call& call) {
  const int n = s.number("n");
  const auto x = s.vector<X>("x", n);
  const auto y = s.vector<Y>("y", n);
  s.run([&](const Blas& blas) { call(blas, n, x, y); });
}

template <class T>
void axpy(Staging& s) {
  s.takes("n alpha x incx y incy");
  on_two_vectors<const T, T>(
      s, [&](const Blas& blas, int n, auto x, auto y) { blas.axpy<T>(n, s.number<T>("alpha"), x, y); });
}

template <class T, class Routine>
void move(Staging& s, Routine routine) {
  s.takes("n x incx y incy");
  on_two_vectors<T, T>(s, [&](const Blas& blas, int n, auto x, auto y) { (blas.*routine)(n, x, y, {}); });
}

template <class T, class Routine>
T dot(Staging& s, Routine routine) {
  s.takes("n x incx y incy");
  T result{};
  const auto place = s.array(&result);
  on_two_vectors<const T, const T>(
      s, [&](const Blas& blas, int n, auto x, auto y) { (blas.*routine)(n, x, y, place, {}); });
  return result;
}

/// kgen has no dot product in mixed precision, so this widens the floats.
inline double dsdot(Staging& s, bool adds_term) {
  s.takes(adds_term ? "n term x incx y incy" : "n x incx y incy");
  const int n = s.number("n");
  const auto widened = [&](const std::string& name) {
    const float* first = s.address<float>(name);
    return std::vector<double>(first, first + (n > 0 ? (n - 1) * std::abs(s.number("inc" + name)) + 1 : 0));
  };
  const std::vector<double> x = widened("x");
  const std::vector<double> y = widened("y");
  double result = 0;
  const BlasVector dx{s.array(x.data(), static_cast<int>(x.size())).buffer, 0, s.number("incx")};
  const BlasVector dy{s.array(y.data(), static_cast<int>(y.size())).buffer, 0, s.number("incy")};
  const auto place = s.array(&result);
  s.run([&](const Blas& blas) { blas.dot<double>(n, dx, dy, place); });
  return result + (adds_term ? s.number<float>("term") : 0);
}

template <class T, class Result, class Routine>
Result reduce(Staging& s, Routine routine) {
  s.takes("n x incx");
  Result result{};
  const auto x = s.vector<const T>("x", s.number("n"));
  const auto place = s.array(&result);
  s.run([&](const Blas& blas) { (blas.*routine)(s.number("n"), x, place, {}); });
  return result;
}

/// Fortran counts from 1, and gives 0 for an empty vector.
template <class T>
int amax(Staging& s) {
  const auto index = static_cast<int>(reduce<T, std::uint32_t>(s, &Blas::amax<T>));
  return s.number("n") > 0 ? index + 1 : index;
}

template <class T>
void rot(Staging& s) {
  s.takes("n x incx y incy c s");
  on_two_vectors<T, T>(
      s, [&](const Blas& blas, int n, auto x, auto y) { blas.rot<T>(n, x, y, s.number<T>("c"), s.number<T>("s")); });
}

template <class T>
void rotm(Staging& s) {
  s.takes("n x incx y incy param");
  const auto param = s.array(s.address<const T>("param"), 5);
  on_two_vectors<T, T>(s, [&](const Blas& blas, int n, auto x, auto y) { blas.rotm<T>(n, x, y, param); });
}

template <class T>
std::vector<BlasArray> numbers(Staging& s, std::initializer_list<const char*> names) {
  std::vector<BlasArray> places;
  for (const char* name : names) places.push_back(s.array(s.address<T>(name)));
  return places;
}

template <class T>
void rotg(Staging& s) {
  s.takes("a b c s");
  const auto v = numbers<T>(s, {"a", "b", "c", "s"});
  s.run([&](const Blas& blas) { blas.rotg<T>(v[0], v[1], v[2], v[3]); });
}

template <class T>
void rotmg(Staging& s) {
  s.takes("d1 d2 x1 y1 param");
  const auto v = numbers<T>(s, {"d1", "d2", "x1", "y1"});
  const auto param = s.array(s.address<T>("param"), 5);
  s.run([&](const Blas& blas) { blas.rotmg<T>(v[0], v[1], v[2], v[3], param); });
}

template <class T>
void general_product(Staging& s, bool banded) {
  s.takes(banded ? "op m n kl ku alpha a lda x incx beta y incy" : "op m n alpha a lda x incx beta y incy");
  const int m = s.number("m");
  const int n = s.number("n");
  const auto a = s.matrix<const T>("a", banded ? s.number("kl") + s.number("ku") + 1 : m, m > 0 ? n : 0);
  const auto x = s.vector<const T>("x", s.op() == Op::none ? n : m);
  const auto y = s.vector<T>("y", s.op() == Op::none ? m : n);
  const T alpha = s.number<T>("alpha");
  const T beta = s.number<T>("beta");
  s.run([&](const Blas& blas) {
    banded ? blas.gbmv<T>(layout, s.op(), m, n, s.number("kl"), s.number("ku"), alpha, a, x, beta, y)
           : blas.gemv<T>(layout, s.op(), m, n, alpha, a, x, beta, y);
  });
}

template <Packing packing>
const std::string sizes = packing == Packing::banded ? "n k" : "n";
template <Packing packing>
const std::string stored = packing == Packing::packed ? "ap" : "a lda";

template <class T, Packing packing>
auto triangle(Staging& s) {
  const int n = s.number("n");
  if constexpr (packing == Packing::packed) {
    return s.array(s.address<T>("ap"), n > 0 ? n * (n + 1) / 2 : 0);
  } else {
    return s.matrix<T>("a", packing == Packing::banded ? s.number("k") + 1 : n, n);
  }
}

/// Passes n to `call`, and k if there is one.
template <Packing packing, class Call>
void run_with_sizes(Staging& s, const Call& call) {
  s.run([&](const Blas& blas) {
    if constexpr (packing == Packing::banded) {
      call(blas, s.number("n"), s.number("k"));
    } else {
      call(blas, s.number("n"));
    }
  });
}

template <class T, Packing packing, class Routine>
void symmetric_product(Staging& s, Routine routine) {
  s.takes("triangle " + sizes<packing> + " alpha " + stored<packing> + " x incx beta y incy");
  const auto a = triangle<const T, packing>(s);
  const auto x = s.vector<const T>("x", s.number("n"));
  const auto y = s.vector<T>("y", s.number("n"));
  run_with_sizes<packing>(s, [&](const Blas& blas, auto... size) {
    (blas.*routine)(layout, s.triangle(), size..., s.number<T>("alpha"), a, x, s.number<T>("beta"), y, {});
  });
}

template <class T, Packing packing, class Routine>
void triangular_vector(Staging& s, Routine routine) {
  s.takes("triangle op diagonal " + sizes<packing> + " " + stored<packing> + " x incx");
  const auto a = triangle<const T, packing>(s);
  const auto x = s.vector<T>("x", s.number("n"));
  run_with_sizes<packing>(s, [&](const Blas& blas, auto... size) {
    (blas.*routine)(layout, s.triangle(), s.op(), s.diagonal(), size..., a, x, {});
  });
}

template <class T, class Routine>
void ger(Staging& s, Routine routine) {
  s.takes("m n alpha x incx y incy a lda");
  const int m = s.number("m");
  const int n = s.number("n");
  const auto x = s.vector<const T>("x", m);
  const auto y = s.vector<const T>("y", n);
  const auto a = s.matrix<T>("a", m, n);
  s.run([&](const Blas& blas) { (blas.*routine)(layout, m, n, s.number<T>("alpha"), x, y, a, {}); });
}

template <class T, Packing packing, class Routine>
void rank_1(Staging& s, Routine routine) {
  s.takes("triangle n alpha x incx " + stored<packing>);
  const auto x = s.vector<const T>("x", s.number("n"));
  const auto a = triangle<T, packing>(s);
  const auto alpha = s.number<decltype(std::real(T{}))>("alpha");
  s.run([&](const Blas& blas) { (blas.*routine)(layout, s.triangle(), s.number("n"), alpha, x, a, {}); });
}

template <class T, Packing packing, class Routine>
void rank_2(Staging& s, Routine routine) {
  s.takes("triangle n alpha x incx y incy " + stored<packing>);
  const auto a = triangle<T, packing>(s);
  on_two_vectors<const T, const T>(s, [&](const Blas& blas, int n, auto x, auto y) {
    (blas.*routine)(layout, s.triangle(), n, s.number<T>("alpha"), x, y, a, {});
  });
}

template <class T>
void gemm(Staging& s) {
  s.takes("op_a op_b m n k alpha a lda b ldb beta c ldc");
  const int m = s.number("m");
  const int n = s.number("n");
  const int k = s.number("k");
  const auto a = s.matrix<const T>("a", m, k, s.op("op_a"));
  const auto b = s.matrix<const T>("b", k, n, s.op("op_b"));
  const auto c = s.matrix<T>("c", m, n);
  s.run([&](const Blas& blas) {
    blas.gemm<T>(layout, s.op("op_a"), s.op("op_b"), m, n, k, s.number<T>("alpha"), a, b, s.number<T>("beta"), c);
  });
}

template <class T>
BlasMatrix square_on_its_side(Staging& s) {
  const int order = s.number(s.side() == Side::left ? "m" : "n");
  return s.matrix<const T>("a", order, order);
}

template <class T, class Routine>
void symm(Staging& s, Routine routine) {
  s.takes("side triangle m n alpha a lda b ldb beta c ldc");
  const int m = s.number("m");
  const int n = s.number("n");
  const auto a = square_on_its_side<T>(s);
  const auto b = s.matrix<const T>("b", m, n);
  const auto c = s.matrix<T>("c", m, n);
  s.run([&](const Blas& blas) {
    (blas.*routine)(layout, s.side(), s.triangle(), m, n, s.number<T>("alpha"), a, b, s.number<T>("beta"), c, {});
  });
}

template <class T, class Routine>
void triangular_matrix(Staging& s, Routine routine) {
  s.takes("side triangle op diagonal m n alpha a lda b ldb");
  const int m = s.number("m");
  const int n = s.number("n");
  const auto a = square_on_its_side<T>(s);
  const auto b = s.matrix<T>("b", m, n);
  s.run([&](const Blas& blas) {
    (blas.*routine)(layout, s.side(), s.triangle(), s.op(), s.diagonal(), m, n, s.number<T>("alpha"), a, b, {});
  });
}

template <class T, class Alpha, class Beta, int factors, class Routine>
void rank_k(Staging& s, Routine routine) {
  s.takes(factors == 2 ? "triangle op n k alpha a lda b ldb beta c ldc" : "triangle op n k alpha a lda beta c ldc");
  const int n = s.number("n");
  const int k = s.number("k");
  const auto c = s.matrix<T>("c", n, n);
  const auto run = [&](auto... factor) {
    s.run([&](const Blas& blas) {
      (blas.*routine)(layout, s.triangle(), s.op(), n, k, s.number<Alpha>("alpha"), factor..., s.number<Beta>("beta"),
                      c, {});
    });
  };
  const auto a = s.matrix<const T>("a", n, k, s.op());
  if constexpr (factors == 2) {
    run(a, s.matrix<const T>("b", n, k, s.op()));
  } else {
    run(a);
  }
}

}  // namespace kgen::shim
