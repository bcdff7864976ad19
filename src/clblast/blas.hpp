// kgen::Blas, with the routines replaced whose arguments mean something else to CLBlast.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "src/clblast/arguments.hpp"
#include "src/clblast/batched_factor.hpp"

namespace kgen::drop_in {

class Routines : public Blas {
  template <class T>
  using Scalar = typename detail::blas::Precision<T>::Scalar;

 public:
  Routines(const Blas& blas, cl_command_queue queue) : Blas(blas.on(queue)), queue_(queue) {}

  // To BLAS, a lone vector with a negative increment is empty. CLBlast walks it backwards.

  template <class T>
  cl::Event scal(size_t n, Scalar<T> alpha, const BlasVector& x) const {
    return Blas::scal<T>(n, alpha, upwards(x));
  }

#define KGEN_IN_ANY_ORDER(routine)                                                  \
  template <class T>                                                                \
  cl::Event routine(size_t n, const BlasVector& x, const BlasArray& result) const { \
    return Blas::routine<T>(n, upwards(x), result);                                 \
  }
  KGEN_IN_ANY_ORDER(asum)
  KGEN_IN_ANY_ORDER(sum)
#undef KGEN_IN_ANY_ORDER

#define KGEN_IN_ORDER(routine)                                                                     \
  template <class T>                                                                               \
  cl::Event routine(size_t n, const BlasVector& x, const BlasArray& result) const {                \
    if (x.inc > 0 || n <= 1) return Blas::routine<T>(n, upwards(x), result);                       \
    const cl::Buffer reversed = room_for(x, n, sizeof(T));                                         \
    return Blas::routine<T>(n, {reversed, 0, 1}, result, if_any(copy<T>(n, x, {reversed, 0, 1}))); \
  }
  KGEN_IN_ORDER(amax)
  KGEN_IN_ORDER(amin)
  KGEN_IN_ORDER(max)
  KGEN_IN_ORDER(min)
#undef KGEN_IN_ORDER

  template <class T, class Given>
  cl::Event axpy_batched(size_t n, const Given* alphas, const AtOffsets& x, const AtOffsets& y, size_t count) const {
    require_arrays(count, {alphas, x.offsets, y.offsets});
    std::vector<AxpyItem<T>> items;
    items.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      items.push_back({n, scalar(alphas[i]), vector('x', x.buffer, x.offsets[i], x.step, n),
                       vector('y', y.buffer, y.offsets[i], y.step, n)});
    }
    return Blas::axpy_batched<T>(items);
  }

  template <class T, class Given>
  cl::Event gemm_batched(kgen::Layout layout, Op op_a, Op op_b, size_t m, size_t n, size_t k, const Given* alphas,
                         const AtOffsets& a, const AtOffsets& b, const Given* betas, const AtOffsets& c,
                         size_t count) const {
    require_arrays(count, {alphas, a.offsets, b.offsets, betas, c.offsets});
    std::vector<cl::Event> pending;
    const auto factor = [&](const char* name, const AtOffsets& given, Op op, size_t rows, size_t columns) {
      if ((op == Op::none) == (layout == kgen::Layout::row_major)) std::swap(rows, columns);
      BatchedFactor matrices{name, given, rows, columns};
      for (const cl::Event& copied : if_any(matrices.part_lines<T>(*this, queue_, count))) pending.push_back(copied);
      return matrices;
    };
    const BatchedFactor left = factor("a", a, op_a, m, k);
    const BatchedFactor right = factor("b", b, op_b, k, n);
    std::vector<GemmItem<T>> items;
    items.reserve(count);
    for (size_t i = 0; i < count; ++i)
      items.push_back({m, n, k, scalar(alphas[i]), left.matrix(i), right.matrix(i), scalar(betas[i]), c.matrix(i)});
    return Blas::gemm_batched<T>(layout, op_a, op_b, items, pending);
  }

  /// CLBlast's strides may be negative.
  template <class T>
  cl::Event gemm_strided_batched(kgen::Layout layout, Op op_a, Op op_b, size_t m, size_t n, size_t k, Scalar<T> alpha,
                                 const BlasBatch& a, const BlasBatch& b, Scalar<T> beta, const BlasBatch& c,
                                 size_t count) const {
    require_arrays(count, {});
    require(c.stride != 0 || count <= 1 || m == 0 || n == 0, StatusCode::kInvalidDimension);
    if (a.stride >= 0 && b.stride >= 0 && c.stride >= 0)
      return Blas::gemm_strided_batched<T>(layout, op_a, op_b, m, n, k, alpha, a, b, beta, c, count);
    std::vector<GemmItem<T>> items;
    items.reserve(count);
    for (size_t i = 0; i < count; ++i) items.push_back({m, n, k, alpha, item(a, i), item(b, i), beta, item(c, i)});
    return Blas::gemm_batched<T>(layout, op_a, op_b, items);
  }

 private:
  /// With no event, the queue keeps the order.
  static std::vector<cl::Event> if_any(const cl::Event& event) {
    return std::vector<cl::Event>(event() != nullptr ? 1 : 0, event);
  }

  static BlasVector upwards(const BlasVector& x) {
    return {x.buffer, x.offset, x.inc < 0 ? 0 - static_cast<size_t>(x.inc) : static_cast<size_t>(x.inc)};
  }

  /// No larger than the buffer of x, so that an n which is too large is refused as that, and not by the allocation.
  [[nodiscard]] cl::Buffer room_for(const BlasVector& x, size_t n, size_t element_bytes) const {
    const size_t held = detail::buffer_property<size_t>(x.buffer.handle, CL_MEM_SIZE) / element_bytes;
    return detail::new_buffer(detail::QueueView(queue_).context(), std::clamp<size_t>(held, 1, n) * element_bytes);
  }

  static BlasMatrix item(const BlasBatch& batch, size_t index) {
    return {batch.buffer, last_offset(batch.offset, batch.stride, index + 1), batch.ld};
  }

  static void require_arrays(size_t count, std::initializer_list<const void*> arrays) {
    require(static_cast<Index>(count) >= 0, StatusCode::kInvalidBatchCount);
    for (const void* array : arrays) require(count == 0 || array != nullptr, StatusCode::kInvalidValue);
  }

  cl_command_queue queue_;
};

}  // namespace kgen::drop_in
