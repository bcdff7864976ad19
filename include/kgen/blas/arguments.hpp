// The types that kgen::Blas's routines take.
#pragma once

#include <CL/opencl.hpp>
#include <cstdint>
#include <type_traits>

namespace kgen {

enum class Layout { col_major, row_major };
enum class Op { none, transpose, conjugate_transpose };
/// The part of a symmetric, Hermitian or triangular matrix that is stored. The other is neither read nor written.
enum class Triangle { upper, lower };
/// Which side of B the matrix A stands on.
enum class Side { left, right };
enum class Diagonal { non_unit, unit };

namespace detail {

/// Any integer, so that braces take `int` and `size_t` alike, and a negative size is still negative when checked.
class AnyInteger {
 public:
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>>>
  constexpr AnyInteger(Integer value) : value_(static_cast<std::int64_t>(value)) {}  // NOLINT(*-explicit-*)
  constexpr operator std::int64_t() const { return value_; }                         // NOLINT(*-explicit-*)

 private:
  std::int64_t value_;
};

/// A `cl::Buffer` or a `cl_mem`, not owned.
class AnyBuffer {
 public:
  AnyBuffer(cl_mem handle) : handle_(handle) {}               // NOLINT(*-explicit-*)
  AnyBuffer(const cl::Buffer& buffer) : handle_(buffer()) {}  // NOLINT(*-explicit-*)
  [[nodiscard]] cl_mem handle() const { return handle_; }

 private:
  cl_mem handle_;
};

}  // namespace detail

// Offsets, strides and increments count elements. These name a buffer and do not keep it alive.

struct BlasMatrix {
  detail::AnyBuffer buffer;
  detail::AnyInteger offset;
  /// From one column to the next, or from one row to the next in a row-major call.
  detail::AnyInteger ld;
};

/// Matrices that lie `stride` apart. A stride of 0 repeats an input.
struct BlasBatch {
  detail::AnyBuffer buffer;
  detail::AnyInteger offset;
  detail::AnyInteger ld;
  detail::AnyInteger stride;
};

/// With a negative increment the vector runs backwards, and its last element is at `offset`.
struct BlasVector {
  detail::AnyBuffer buffer;
  detail::AnyInteger offset;
  detail::AnyInteger inc;
};

/// A triangle without gaps, column after column, or row after row in a row-major call.
struct BlasPacked {
  detail::AnyBuffer buffer;
  detail::AnyInteger offset;
};

namespace detail {

/// A matrix as a batch of one.
inline BlasBatch alone(const BlasMatrix& matrix) { return {matrix.buffer, matrix.offset, matrix.ld, 0}; }

}  // namespace detail
}  // namespace kgen
