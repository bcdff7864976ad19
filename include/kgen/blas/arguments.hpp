// The types that the routines take.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "kgen/runtime/host_argument.hpp"

namespace kgen {

enum class Layout { col_major, row_major };
enum class Op { none, transpose, conjugate_transpose };
/// The part of a symmetric, Hermitian or triangular matrix that is stored. The other is ignored, and never written.
enum class Triangle { upper, lower };
/// Which side of B the matrix A stands on.
enum class Side { left, right };
enum class Diagonal { non_unit, unit };

namespace detail::blas {

using Index = std::int64_t;
/// alpha or beta. It holds those of every precision exactly.
using Scalar = std::complex<double>;

/// Any integer, so that braces take `int` and `size_t` alike, and a negative size is still negative when checked.
class AnyInteger {
 public:
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>>>
  constexpr AnyInteger(Integer value) : value_(static_cast<Index>(value)) {}
  constexpr operator Index() const { return value_; }

 private:
  Index value_;
};

/// Any of the four below, as the engine receives it.
struct RawOperand {
  RawHandle buffer = nullptr;
  Index offset = 0;
  /// A matrix's ld, or a vector's inc.
  Index step = 0;
  Index stride = 0;
};

// Offsets, strides and increments count elements. These name a buffer and do not keep it alive.

template <class Buffer>
struct Matrix {
  Buffer buffer;
  AnyInteger offset;
  /// From one column to the next, or from one row to the next in a row-major call.
  AnyInteger ld;

  operator RawOperand() const { return {buffer.handle, offset, ld}; }
};

/// Matrices that lie `stride` apart. A stride of 0 repeats an input.
template <class Buffer>
struct Batch {
  Buffer buffer;
  AnyInteger offset;
  AnyInteger ld;
  AnyInteger stride;

  operator RawOperand() const { return {buffer.handle, offset, ld, stride}; }
};

/// With a negative increment the vector runs backwards, and its last element is at `offset`.
template <class Buffer>
struct Vector {
  Buffer buffer;
  AnyInteger offset;
  AnyInteger inc;

  operator RawOperand() const { return {buffer.handle, offset, inc}; }
};

/// Elements without gaps: a result, an image, or a packed triangle, whose columns follow one another, or in a row-major
/// call its rows.
template <class Buffer>
struct Array {
  Buffer buffer;
  AnyInteger offset;

  operator RawOperand() const { return {buffer.handle, offset}; }
};

}  // namespace detail::blas

/// A convolution in two dimensions, of an image that is channels x height x width, with the width varying fastest.
struct Convolution {
  struct Pair {
    detail::blas::AnyInteger y;
    detail::blas::AnyInteger x;
  };

  detail::blas::AnyInteger channels;
  Pair image;
  Pair kernel;
  /// Zeros, on each side.
  Pair padding = {0, 0};
  Pair stride = {1, 1};
  Pair dilation = {1, 1};
  /// Reverses the kernel, as mathematics does. Neural networks do not.
  bool flip = false;
};

}  // namespace kgen
