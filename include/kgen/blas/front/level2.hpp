// The routines on a matrix and vectors.
#pragma once

#include "kgen/blas/front/level1.hpp"

namespace kgen::detail::blas {

template <class Api>
class Level2 : public Level1<Api> {
  using Size = AnyInteger;
  using Matrix = blas::Matrix<typename Api::Buffer>;
  using Vector = blas::Vector<typename Api::Buffer>;
  using Array = blas::Array<typename Api::Buffer>;
  using Event = typename Api::Event;
  using Events = typename Api::Events;

 public:
  using Level1<Api>::Level1;

  /// y = alpha * op(A) * x + beta * y, where A is m x n.
  template <class T>
  Event gemv(Layout layout, Op op, Size m, Size n, ScalarOf<T> alpha, const Matrix& a, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "gemv", wait_for).gemv(layout, op, m, n, alpha, a, x, beta, y));
  }

  /// `gemv` on a band with kl diagonals below the main one, and ku above.
  template <class T>
  Event gbmv(Layout layout, Op op, Size m, Size n, Size kl, Size ku, ScalarOf<T> alpha, const Matrix& a,
             const Vector& x, ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "gbmv", wait_for).gbmv(layout, op, m, n, kl, ku, alpha, a, x, beta, y));
  }

  /// y = alpha * A * x + beta * y, where A is symmetric.
  template <class T>
  Event symv(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Matrix& a, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "symv", wait_for)
            .symmetric_product(Symmetry::symmetric, {Packing::full, layout, triangle, n, 0, a}, alpha, x, beta, y));
  }

  /// `symv` on a band with k diagonals beside the main one.
  template <class T>
  Event sbmv(Layout layout, Triangle triangle, Size n, Size k, ScalarOf<T> alpha, const Matrix& a, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "sbmv", wait_for)
            .symmetric_product(Symmetry::symmetric, {Packing::banded, layout, triangle, n, k, a}, alpha, x, beta, y));
  }

  /// `symv` on a packed triangle.
  template <class T>
  Event spmv(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Array& ap, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "spmv", wait_for)
            .symmetric_product(Symmetry::symmetric, {Packing::packed, layout, triangle, n, 0, ap}, alpha, x, beta, y));
  }

  /// `symv` for a Hermitian A. The imaginary parts of its diagonal are ignored.
  template <class T>
  Event hemv(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Matrix& a, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "hemv is for complex types");
    return Api::event(
        call_on<T>(*this, "hemv", wait_for)
            .symmetric_product(Symmetry::hermitian, {Packing::full, layout, triangle, n, 0, a}, alpha, x, beta, y));
  }

  /// `hemv` on a band with k diagonals beside the main one.
  template <class T>
  Event hbmv(Layout layout, Triangle triangle, Size n, Size k, ScalarOf<T> alpha, const Matrix& a, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "hbmv is for complex types");
    return Api::event(
        call_on<T>(*this, "hbmv", wait_for)
            .symmetric_product(Symmetry::hermitian, {Packing::banded, layout, triangle, n, k, a}, alpha, x, beta, y));
  }

  /// `hemv` on a packed triangle.
  template <class T>
  Event hpmv(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Array& ap, const Vector& x,
             ScalarOf<T> beta, const Vector& y, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "hpmv is for complex types");
    return Api::event(
        call_on<T>(*this, "hpmv", wait_for)
            .symmetric_product(Symmetry::hermitian, {Packing::packed, layout, triangle, n, 0, ap}, alpha, x, beta, y));
  }

  /// x = op(A) * x, where A is triangular.
  template <class T>
  Event trmv(Layout layout, Triangle triangle, Op op, Diagonal diagonal, Size n, const Matrix& a, const Vector& x,
             const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "trmv", wait_for)
            .triangular_vector(Triangular::multiply, {Packing::full, layout, triangle, n, 0, a}, op, diagonal, x));
  }

  /// `trmv` on a band with k diagonals beside the main one.
  template <class T>
  Event tbmv(Layout layout, Triangle triangle, Op op, Diagonal diagonal, Size n, Size k, const Matrix& a,
             const Vector& x, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "tbmv", wait_for)
            .triangular_vector(Triangular::multiply, {Packing::banded, layout, triangle, n, k, a}, op, diagonal, x));
  }

  /// `trmv` on a packed triangle.
  template <class T>
  Event tpmv(Layout layout, Triangle triangle, Op op, Diagonal diagonal, Size n, const Array& ap, const Vector& x,
             const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "tpmv", wait_for)
            .triangular_vector(Triangular::multiply, {Packing::packed, layout, triangle, n, 0, ap}, op, diagonal, x));
  }

  /// Replaces x by the solution of op(A) * solution = x, where A is triangular.
  template <class T>
  Event trsv(Layout layout, Triangle triangle, Op op, Diagonal diagonal, Size n, const Matrix& a, const Vector& x,
             const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "trsv", wait_for)
            .triangular_vector(Triangular::solve, {Packing::full, layout, triangle, n, 0, a}, op, diagonal, x));
  }

  /// `trsv` on a band with k diagonals beside the main one.
  template <class T>
  Event tbsv(Layout layout, Triangle triangle, Op op, Diagonal diagonal, Size n, Size k, const Matrix& a,
             const Vector& x, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "tbsv", wait_for)
            .triangular_vector(Triangular::solve, {Packing::banded, layout, triangle, n, k, a}, op, diagonal, x));
  }

  /// `trsv` on a packed triangle.
  template <class T>
  Event tpsv(Layout layout, Triangle triangle, Op op, Diagonal diagonal, Size n, const Array& ap, const Vector& x,
             const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "tpsv", wait_for)
            .triangular_vector(Triangular::solve, {Packing::packed, layout, triangle, n, 0, ap}, op, diagonal, x));
  }

  /// A += alpha * x * y^T, where A is m x n.
  template <class T>
  Event ger(Layout layout, Size m, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y, const Matrix& a,
            const Events& wait_for = {}) const {
    static_assert(!type_of<T>().is_complex(), "for complex types, call geru or gerc");
    return Api::event(call_on<T>(*this, "ger", wait_for).ger(layout, m, n, alpha, x, y, a, false));
  }

  /// `ger` for complex types.
  template <class T>
  Event geru(Layout layout, Size m, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y, const Matrix& a,
             const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "geru is for complex types");
    return Api::event(call_on<T>(*this, "geru", wait_for).ger(layout, m, n, alpha, x, y, a, false));
  }

  /// A += alpha * x * y^H.
  template <class T>
  Event gerc(Layout layout, Size m, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y, const Matrix& a,
             const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "gerc is for complex types");
    return Api::event(call_on<T>(*this, "gerc", wait_for).ger(layout, m, n, alpha, x, y, a, true));
  }

  /// A += alpha * x * x^T, where A is symmetric and n x n.
  template <class T>
  Event syr(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Vector& x, const Matrix& a,
            const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "syr", wait_for).update_triangle(Update::syr, layout, triangle, n, alpha, x, {}, a));
  }

  /// A += alpha * x * y^T + alpha * y * x^T.
  template <class T>
  Event syr2(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y,
             const Matrix& a, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "syr2", wait_for).update_triangle(Update::syr, layout, triangle, n, alpha, x, y, a));
  }

  /// A += alpha * x * x^H, where A is Hermitian. The diagonal becomes real.
  template <class T>
  Event her(Layout layout, Triangle triangle, Size n, RealOf<T> alpha, const Vector& x, const Matrix& a,
            const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "her is for complex types");
    return Api::event(
        call_on<T>(*this, "her", wait_for).update_triangle(Update::her, layout, triangle, n, alpha, x, {}, a));
  }

  /// A += alpha * x * y^H + conj(alpha) * y * x^H. The diagonal becomes real.
  template <class T>
  Event her2(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y,
             const Matrix& a, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "her2 is for complex types");
    return Api::event(
        call_on<T>(*this, "her2", wait_for).update_triangle(Update::her, layout, triangle, n, alpha, x, y, a));
  }

  /// `syr` on a packed triangle.
  template <class T>
  Event spr(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Vector& x, const Array& ap,
            const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "spr", wait_for).update_triangle(Update::spr, layout, triangle, n, alpha, x, {}, ap));
  }

  /// `syr2` on a packed triangle.
  template <class T>
  Event spr2(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y,
             const Array& ap, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "spr2", wait_for).update_triangle(Update::spr, layout, triangle, n, alpha, x, y, ap));
  }

  /// `her` on a packed triangle.
  template <class T>
  Event hpr(Layout layout, Triangle triangle, Size n, RealOf<T> alpha, const Vector& x, const Array& ap,
            const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "hpr is for complex types");
    return Api::event(
        call_on<T>(*this, "hpr", wait_for).update_triangle(Update::hpr, layout, triangle, n, alpha, x, {}, ap));
  }

  /// `her2` on a packed triangle.
  template <class T>
  Event hpr2(Layout layout, Triangle triangle, Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y,
             const Array& ap, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "hpr2 is for complex types");
    return Api::event(
        call_on<T>(*this, "hpr2", wait_for).update_triangle(Update::hpr, layout, triangle, n, alpha, x, y, ap));
  }
};

}  // namespace kgen::detail::blas
