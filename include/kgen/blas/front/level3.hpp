// The routines on matrices.
#pragma once

#include "kgen/blas/front/level2.hpp"

namespace kgen::detail::blas {

template <class Api>
class Level3 : public Level2<Api> {
  using Size = AnyInteger;
  using Matrix = blas::Matrix<typename Api::Buffer>;
  using Event = typename Api::Event;
  using Events = typename Api::Events;

 public:
  using Level2<Api>::Level2;

  /// C = alpha * op(A) * op(B) + beta * C, where C is m x n and op(A) is m x k.
  template <class T>
  Event gemm(Layout layout, Op op_a, Op op_b, Size m, Size n, Size k, ScalarOf<T> alpha, const Matrix& a,
             const Matrix& b, ScalarOf<T> beta, const Matrix& c, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "gemm", wait_for).gemm({layout, op_a, op_b, m, n, k, alpha, a, b, beta, c}));
  }

  /// C = alpha * A * B + beta * C, or with A on the right, where A is symmetric and C is m x n.
  template <class T>
  Event symm(Layout layout, Side side, Triangle triangle, Size m, Size n, ScalarOf<T> alpha, const Matrix& a,
             const Matrix& b, ScalarOf<T> beta, const Matrix& c, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "symm", wait_for)
                          .symm(Symmetry::symmetric, layout, side, triangle, m, n, alpha, a, b, beta, c));
  }

  /// `symm` for a Hermitian A. The imaginary parts of its diagonal are ignored.
  template <class T>
  Event hemm(Layout layout, Side side, Triangle triangle, Size m, Size n, ScalarOf<T> alpha, const Matrix& a,
             const Matrix& b, ScalarOf<T> beta, const Matrix& c, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "hemm is for complex types");
    return Api::event(call_on<T>(*this, "hemm", wait_for)
                          .symm(Symmetry::hermitian, layout, side, triangle, m, n, alpha, a, b, beta, c));
  }

  /// B = alpha * op(A) * B, or with A on the right, where A is triangular and B is m x n.
  template <class T>
  Event trmm(Layout layout, Side side, Triangle triangle, Op op, Diagonal diagonal, Size m, Size n, ScalarOf<T> alpha,
             const Matrix& a, const Matrix& b, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "trmm", wait_for)
            .triangular_matrix(Triangular::multiply, layout, side, triangle, op, diagonal, m, n, alpha, a, b));
  }

  /// Replaces B, which is m x n, by the X for which op(A) * X, or X * op(A), is alpha * B. A is triangular.
  template <class T>
  Event trsm(Layout layout, Side side, Triangle triangle, Op op, Diagonal diagonal, Size m, Size n, ScalarOf<T> alpha,
             const Matrix& a, const Matrix& b, const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "trsm", wait_for)
            .triangular_matrix(Triangular::solve, layout, side, triangle, op, diagonal, m, n, alpha, a, b));
  }

  /// C = alpha * op(A) * op(A)^T + beta * C on one triangle, where op(A) is n x k.
  template <class T>
  Event syrk(Layout layout, Triangle triangle, Op op, Size n, Size k, ScalarOf<T> alpha, const Matrix& a,
             ScalarOf<T> beta, const Matrix& c, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "syrk", wait_for)
                          .rank_k_update(Symmetry::symmetric, layout, triangle, op, n, k, alpha, a, {}, beta, c));
  }

  /// C = alpha * op(A) * op(A)^H + beta * C. The diagonal becomes real.
  template <class T>
  Event herk(Layout layout, Triangle triangle, Op op, Size n, Size k, RealOf<T> alpha, const Matrix& a, RealOf<T> beta,
             const Matrix& c, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "herk is for complex types");
    return Api::event(call_on<T>(*this, "herk", wait_for)
                          .rank_k_update(Symmetry::hermitian, layout, triangle, op, n, k, alpha, a, {}, beta, c));
  }

  /// C = alpha * op(A) * op(B)^T + alpha * op(B) * op(A)^T + beta * C.
  template <class T>
  Event syr2k(Layout layout, Triangle triangle, Op op, Size n, Size k, ScalarOf<T> alpha, const Matrix& a,
              const Matrix& b, ScalarOf<T> beta, const Matrix& c, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "syr2k", wait_for)
                          .rank_k_update(Symmetry::symmetric, layout, triangle, op, n, k, alpha, a, b, beta, c));
  }

  /// C = alpha * op(A) * op(B)^H + conj(alpha) * op(B) * op(A)^H + beta * C. The diagonal becomes real.
  template <class T>
  Event her2k(Layout layout, Triangle triangle, Op op, Size n, Size k, ScalarOf<T> alpha, const Matrix& a,
              const Matrix& b, RealOf<T> beta, const Matrix& c, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "her2k is for complex types");
    return Api::event(call_on<T>(*this, "her2k", wait_for)
                          .rank_k_update(Symmetry::hermitian, layout, triangle, op, n, k, alpha, a, b, beta, c));
  }
};

}  // namespace kgen::detail::blas
