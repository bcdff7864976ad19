// The routines that BLAS itself lacks.
#pragma once

#include <vector>

#include "kgen/blas/front/fused_gemm.hpp"
#include "kgen/blas/front/level3.hpp"

namespace kgen::detail::blas {

template <class Buffer, class T>
struct AxpyItem {
  AnyInteger n;
  ScalarOf<T> alpha;
  Vector<Buffer> x;
  Vector<Buffer> y;

  operator AxpyArguments() const { return {n, alpha, x, y}; }
};

template <class Buffer, class T>
struct GemmItem {
  AnyInteger m;
  AnyInteger n;
  AnyInteger k;
  ScalarOf<T> alpha;
  Matrix<Buffer> a;
  Matrix<Buffer> b;
  ScalarOf<T> beta;
  Matrix<Buffer> c;

  /// The call gives the layout and the transpositions.
  operator GemmArguments() const { return {{}, {}, {}, m, n, k, alpha, a, b, beta, c}; }
};

template <class Api>
class Extensions : public Level3<Api> {
  using Size = AnyInteger;
  using Matrix = blas::Matrix<typename Api::Buffer>;
  using Batch = blas::Batch<typename Api::Buffer>;
  using Vector = blas::Vector<typename Api::Buffer>;
  using Array = blas::Array<typename Api::Buffer>;
  using Event = typename Api::Event;
  using Events = typename Api::Events;

 public:
  using Level3<Api>::Level3;

  /// `gemm` on each of `batch_count` triples of matrices.
  template <class T>
  Event gemm_strided_batched(Layout layout, Op op_a, Op op_b, Size m, Size n, Size k, ScalarOf<T> alpha, const Batch& a,
                             const Batch& b, ScalarOf<T> beta, const Batch& c, Size batch_count,
                             const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "gemm_strided_batched", wait_for)
                          .gemm({layout, op_a, op_b, m, n, k, alpha, a, b, beta, c, batch_count}));
  }

  /// `gemm` on each of a list of products, whose sizes, factors and buffers may all differ.
  template <class T>
  Event gemm_batched(Layout layout, Op op_a, Op op_b, const std::vector<GemmItem<typename Api::Buffer, T>>& items,
                     const Events& wait_for = {}) const {
    return Api::event(
        call_on<T>(*this, "gemm_batched", wait_for).gemm_batched(layout, op_a, op_b, {items.begin(), items.end()}));
  }

  /// `axpy` on each of a list.
  template <class T>
  Event axpy_batched(const std::vector<AxpyItem<typename Api::Buffer, T>>& items, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "axpy_batched", wait_for).axpy_batched({items.begin(), items.end()}));
  }

  /// A `gemm` whose kernel passes each element through `epilogue` before storing it. Its lambda runs once, now.
  /// Throws DslError for a mistake in it.
  template <class T>
  [[nodiscard]] BasicFusedGemm<Api, T> fuse(const Epilogue& epilogue, Location where = Location::here()) const {
    return {*this, epilogue, where};
  }

  /// B = alpha * op(A), where A is m x n.
  template <class T>
  Event omatcopy(Layout layout, Op op, Size m, Size n, ScalarOf<T> alpha, const Matrix& a, const Matrix& b,
                 const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "omatcopy", wait_for).omatcopy(layout, op, m, n, alpha, a, b));
  }

  /// z = alpha * x * y + beta * z, element by element.
  template <class T>
  Event had(Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y, ScalarOf<T> beta, const Vector& z,
            const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "had", wait_for).had(n, alpha, x, y, beta, z));
  }

  /// Writes out the patches of an image, so that a matrix product convolves it.
  template <class T>
  Event im2col(const Convolution& convolution, const Array& image, const Array& columns,
               const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "im2col", wait_for).im2col(convolution, image, columns));
  }

  /// Adds each element of `columns` to the pixel that `im2col` would take it from.
  template <class T>
  Event col2im(const Convolution& convolution, const Array& columns, const Array& image,
               const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "col2im", wait_for).col2im(convolution, columns, image));
  }

  /// Convolves each of a batch of images with each filter.
  template <class T>
  Event convgemm(const Convolution& convolution, Size filter_count, Size batch_count, const Array& images,
                 const Array& filters, const Array& results, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "convgemm", wait_for)
                          .convgemm(convolution, filter_count, batch_count, images, filters, results));
  }
};

}  // namespace kgen::detail::blas
