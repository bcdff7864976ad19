// Each routine on random operands, against its definition.
#pragma once

#include <numeric>

#include "operands.hpp"

namespace blas_test {

template <class T>
void check_gemm(const Blas& on, Layout layout, Op op_a, Op op_b, int m, int n, int k, Gaps gaps = {}) {
  INFO("gemm ", m, "x", n, "x", k, " layout ", int(layout), " ops ", int(op_a), int(op_b), " offset ", gaps.offset);
  const auto a = operand<T>(layout, op_a, m, k, gaps);
  const auto b = operand<T>(layout, op_b, k, n, gaps);
  auto c = matrix<T>(layout, m, n, gaps);
  std::vector<Number> rows;
  std::vector<Number> columns;
  for (int at = 0; at < m * k; ++at) rows.push_back(a.under(op_a, at / k, at % k));
  for (int at = 0; at < n * k; ++at) columns.push_back(b.under(op_b, at % k, at / k));
  std::vector<Number> products(static_cast<std::size_t>(m) * n);
  for (int at = 0; at < m * n; ++at) {
    const Number* row = rows.data() + at % m * k;
    products[at] = wide(alpha<T>) * std::inner_product(row, row + k, columns.data() + at / m * k, Number{});
  }

  on.gemm<T>(layout, op_a, op_b, m, n, k, alpha<T>, a, b, beta<T>, c);
  CHECK(c.holds([&](int i, int j) { return products[j * m + i] + wide(beta<T>) * c(i, j); }, k + 1));
  c.poison();
  on.gemm<T>(layout, op_a, op_b, m, n, k, alpha<T>, a, b, 0, c);
  CHECK(c.holds([&](int i, int j) { return products[j * m + i]; }, k + 1));
}

/// The matrices of A and C stand side by side, and all share one B.
template <class T>
void check_batch(const Blas& on, int m, int n, int k, int count) {
  const auto a = matrix<T>(Layout::col_major, m, k * count);
  const auto b = matrix<T>(Layout::col_major, n, k);
  const auto c = matrix<T>(Layout::col_major, m, n * count, awkward);
  const int ldc = m + awkward.padding;
  on.gemm_strided_batched<T>(Layout::col_major, Op::none, Op::transpose, m, n, k, alpha<T>, {a.buffer, 0, m, m * k},
                             {b.buffer, 0, n, 0}, beta<T>, {c.buffer, awkward.offset, ldc, ldc * n}, count);
  const auto element = [&](int i, int j) {
    return wide(alpha<T>) * sum(k, [&](int p) { return a(i, j / n * k + p) * b(j % n, p); }) + wide(beta<T>) * c(i, j);
  };
  CHECK(c.holds(element, k + 1));
}

template <class T>
void check_symm(const Blas& on, Layout layout, Side side, Triangle triangle, int m, int n, Gaps gaps = {}) {
  INFO("symm ", m, "x", n, " layout ", int(layout), " side ", int(side), " triangle ", int(triangle));
  const int order = side == Side::left ? m : n;
  const auto a = triangular<T>(layout, triangle, order, gaps);
  const auto b = matrix<T>(layout, m, n, gaps);
  const auto c = matrix<T>(layout, m, n, gaps);
  on.symm<T>(layout, side, triangle, m, n, alpha<T>, a, b, beta<T>, c);
  const auto full = [&](int i, int j) { return in_triangle(triangle, i, j) ? a(i, j) : a(j, i); };
  const auto element = [&](int i, int j) {
    const auto term = [&](int p) { return side == Side::left ? full(i, p) * b(p, j) : b(i, p) * full(p, j); };
    return wide(alpha<T>) * sum(order, term) + wide(beta<T>) * c(i, j);
  };
  CHECK(c.holds(element, order + 1));
}

template <class T>
void check_hemm(const Blas& on, Layout layout, Side side, Triangle triangle, int m, int n, Gaps gaps = {}) {
  INFO("hemm ", m, "x", n, " layout ", int(layout), " side ", int(side), " triangle ", int(triangle));
  const int order = side == Side::left ? m : n;
  auto a = triangular<T>(layout, triangle, order, gaps);
  a.assign([&](int i, int j) { return i == j ? Number(a(i, j).real(), NAN) : a(i, j); });
  const auto b = matrix<T>(layout, m, n, gaps);
  const auto c = matrix<T>(layout, m, n, gaps);
  on.hemm<T>(layout, side, triangle, m, n, alpha<T>, a, b, beta<T>, c);
  const auto full = [&](int i, int j) {
    return i == j ? a(i, j).real() : in_triangle(triangle, i, j) ? a(i, j) : std::conj(a(j, i));
  };
  const auto element = [&](int i, int j) {
    const auto term = [&](int p) { return side == Side::left ? full(i, p) * b(p, j) : b(i, p) * full(p, j); };
    return wide(alpha<T>) * sum(order, term) + wide(beta<T>) * c(i, j);
  };
  CHECK(c.holds(element, order + 1));
}

/// syrk and syr2k, or herk and her2k.
template <class T, bool hermitian = false>
void check_rank_k(const Blas& on, Layout layout, Triangle triangle, bool transposed, int n, int k, Gaps gaps = {}) {
  INFO("rank k ", n, "x", k, " layout ", int(layout), " triangle ", int(triangle), " transposed ", transposed);
  const Op op = !transposed ? Op::none : hermitian ? Op::conjugate_transpose : Op::transpose;
  const auto a = operand<T>(layout, op, n, k, gaps);
  const auto b = operand<T>(layout, op, n, k, gaps);
  const auto turned = [](Number value) { return hermitian ? std::conj(value) : value; };
  const auto product = [&](const Stored<T>& left, const Stored<T>& right, int i, int j) {
    return sum(k, [&](int p) { return left.under(op, i, p) * turned(right.under(op, j, p)); });
  };
  const auto c = triangular<T>(layout, triangle, n, gaps);
  auto poisoned = triangular<T>(layout, triangle, n, gaps);
  poisoned.poison();
  if constexpr (hermitian) {
    on.herk<T>(layout, triangle, op, n, k, 1.25, a, -0.75, c);
    on.her2k<T>(layout, triangle, op, n, k, alpha<T>, a, b, 0, poisoned);
  } else {
    on.syrk<T>(layout, triangle, op, n, k, 1.25, a, -0.75, c);
    on.syr2k<T>(layout, triangle, op, n, k, alpha<T>, a, b, 0, poisoned);
  }
  const auto rank_k = [&](int i, int j) {
    return 1.25 * product(a, a, i, j) - 0.75 * (hermitian && i == j ? c(i, j).real() : c(i, j));
  };
  const auto rank_2k = [&](int i, int j) {
    return wide(alpha<T>) * product(a, b, i, j) + turned(wide(alpha<T>)) * product(b, a, i, j);
  };
  CHECK(c.holds(rank_k, k + 1));
  CHECK(poisoned.holds(rank_2k, 2 * k));
}

/// trsm and trmm. B is made from a known X. A's diagonal dominates, so that X is well determined.
template <class T>
void check_trsm(const Blas& on, Layout layout, Side side, Triangle triangle, Op op, Diagonal diagonal, int m, int n,
                Gaps gaps = {}) {
  INFO("trsm ", m, "x", n, " layout ", int(layout), " side ", int(side), " triangle ", int(triangle), " op ", int(op),
       " diagonal ", int(diagonal));
  const int order = side == Side::left ? m : n;
  const bool unit = diagonal == Diagonal::unit;
  auto a = triangular<T>(layout, triangle, order, gaps);
  a.assign([&](int i, int j) {
    return i != j ? a(i, j) / std::sqrt(16.0 * order) : unit ? not_a_number : a(i, j) + 3.0;
  });
  const auto full = [&](int i, int j) {
    if (i == j && unit) return Number(1);
    return in_triangle(triangle, op == Op::none ? i : j, op == Op::none ? j : i) ? a.under(op, i, j) : Number(0);
  };
  const auto x = matrix<T>(layout, m, n);
  auto b = matrix<T>(layout, m, n, gaps);
  const auto product = [&](int i, int j) {
    return sum(order, [&](int p) { return side == Side::left ? full(i, p) * x(p, j) : x(i, p) * full(p, j); });
  };
  b.assign([&](int i, int j) { return product(i, j) / wide(alpha<T>); });
  on.trsm<T>(layout, side, triangle, op, diagonal, m, n, alpha<T>, a, b);
  CHECK(b.holds(x, order));
  on.trmm<T>(layout, side, triangle, op, diagonal, m, n, alpha<T>, a, x);
  CHECK(x.holds([&](int i, int j) { return wide(alpha<T>) * product(i, j); }, order));
}

template <class T>
void check_gemv(const Blas& on, Layout layout, Op op, int m, int n, Gaps gaps = {}, int incx = 1, int incy = 1) {
  INFO("gemv ", m, "x", n, " layout ", int(layout), " op ", int(op), " offset ", gaps.offset);
  const int terms = op == Op::none ? n : m;
  const auto a = matrix<T>(layout, m, n, gaps);
  const auto x = vector<T>(terms, incx, gaps.offset);
  auto y = vector<T>(op == Op::none ? m : n, incy, gaps.offset);
  const auto product = [&](int i, int) {
    return wide(alpha<T>) * sum(terms, [&](int p) { return a.under(op, i, p) * x(p); });
  };
  on.gemv<T>(layout, op, m, n, alpha<T>, a, x, beta<T>, y);
  CHECK(y.holds([&](int i, int) { return product(i, 0) + wide(beta<T>) * y(i); }, terms + 1));
  y.poison();
  on.gemv<T>(layout, op, m, n, alpha<T>, a, x, 0, y);
  CHECK(y.holds(product, terms + 1));
}

template <class T>
void check_ger(const Blas& on, Layout layout, int m, int n, Gaps gaps = {}, int incx = 1, int incy = 1) {
  INFO("ger ", m, "x", n, " layout ", int(layout), " offset ", gaps.offset);
  const auto x = vector<T>(m, incx, gaps.offset);
  const auto y = vector<T>(n, incy, gaps.offset);
  const auto a = matrix<T>(layout, m, n, gaps);
  if constexpr (kgen::type_of<T>().is_complex()) {
    const auto other = matrix<T>(layout, m, n, gaps);
    on.gerc<T>(layout, m, n, alpha<T>, x, y, other);
    CHECK(other.holds([&](int i, int j) { return other(i, j) + wide(alpha<T>) * x(i) * std::conj(y(j)); }));
    on.geru<T>(layout, m, n, alpha<T>, x, y, a);
  } else {
    on.ger<T>(layout, m, n, alpha<T>, x, y, a);
  }
  CHECK(a.holds([&](int i, int j) { return a(i, j) + wide(alpha<T>) * x(i) * y(j); }));
}

/// syr, syr2, spr and spr2; and for complex types her, her2, hpr and hpr2 too.
template <class T>
void check_triangle_updates(const Blas& on, Layout layout, Triangle triangle, int n, Gaps gaps = {}, int incx = 1,
                            int incy = 1) {
  INFO("updates of ", n, " layout ", int(layout), " triangle ", int(triangle), " offset ", gaps.offset);
  const auto x = vector<T>(n, incx, gaps.offset);
  const auto y = vector<T>(n, incy, gaps.offset);
  const Number scale = wide(alpha<T>);
  const auto check = [&](const char* name, bool is_packed, const auto& call, const Element& added) {
    INFO(std::string(name));
    const auto a = is_packed ? packed<T>(layout, triangle, n, gaps.offset) : triangular<T>(layout, triangle, n, gaps);
    call(a);
    CHECK(
        a.holds([&](int i, int j) { return (name[0] == 'h' && i == j ? a(i, j).real() : a(i, j)) + added(i, j); }, 2));
  };
  const auto once = [&](int i, int j) { return scale * x(i) * x(j); };
  const auto twice = [&](int i, int j) { return scale * (x(i) * y(j) + y(i) * x(j)); };
  check(
      "syr", false, [&](auto& a) { on.syr<T>(layout, triangle, n, alpha<T>, x, a); }, once);
  check(
      "spr", true, [&](auto& a) { on.spr<T>(layout, triangle, n, alpha<T>, x, a); }, once);
  check(
      "syr2", false, [&](auto& a) { on.syr2<T>(layout, triangle, n, alpha<T>, x, y, a); }, twice);
  check(
      "spr2", true, [&](auto& a) { on.spr2<T>(layout, triangle, n, alpha<T>, x, y, a); }, twice);
  if constexpr (kgen::type_of<T>().is_complex()) {
    const auto outer = [&](int i, int j) { return 2.0 * x(i) * std::conj(x(j)); };
    const auto both = [&](int i, int j) { return scale * x(i) * std::conj(y(j)) + std::conj(scale * x(j)) * y(i); };
    check(
        "her", false, [&](auto& a) { on.her<T>(layout, triangle, n, 2, x, a); }, outer);
    check(
        "hpr", true, [&](auto& a) { on.hpr<T>(layout, triangle, n, 2, x, a); }, outer);
    check(
        "her2", false, [&](auto& a) { on.her2<T>(layout, triangle, n, alpha<T>, x, y, a); }, both);
    check(
        "hpr2", true, [&](auto& a) { on.hpr2<T>(layout, triangle, n, alpha<T>, x, y, a); }, both);
  }
}

template <class T>
void check_axpy(const Blas& on, int n, int offset = 0, int incx = 1, int incy = 1) {
  INFO("axpy ", n, " offset ", offset, " increments ", incx, " ", incy);
  const auto x = vector<T>(n, incx, offset);
  const auto y = vector<T>(n, incy, offset);
  on.axpy<T>(n, alpha<T>, x, y);
  CHECK(y.holds([&](int i, int) { return y(i) + wide(alpha<T>) * x(i); }));
}

template <class T>
void check_omatcopy(const Blas& on, Layout layout, Op op, int m, int n, Gaps gaps = {}) {
  INFO("omatcopy ", m, "x", n, " layout ", int(layout), " op ", int(op), " offset ", gaps.offset);
  const auto a = matrix<T>(layout, m, n, gaps);
  auto b = operand<T>(layout, op, m, n, gaps);
  b.poison();
  on.omatcopy<T>(layout, op, m, n, alpha<T>, a, b);
  CHECK(b.holds([&](int i, int j) { return wide(alpha<T>) * a.under(op, i, j); }));
}

}  // namespace blas_test
