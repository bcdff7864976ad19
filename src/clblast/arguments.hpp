// CLBlast's arguments as kgen::Blas takes them. A size_t above 2^63 is a negative number to both.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "kgen/blas.hpp"
#include "src/clblast/status.hpp"

namespace kgen::drop_in {

using detail::blas::Index;

template <class T>
using Element = std::conditional_t<std::is_same_v<T, cl_half>, Half, T>;

template <class T>
T scalar(T value) {
  return value;
}
inline float scalar(cl_half bits) { return Half::from_bits(bits); }

/// `values` are CLBlast's enumerators, in the order of kgen's.
template <class To, class From>
To one_of(const char* type, From value, std::initializer_list<From> values) {
  const From* found = std::find(values.begin(), values.end(), value);
  if (found == values.end()) throw ArgumentError(std::to_string(static_cast<int>(value)) + " is no " + type);
  return static_cast<To>(found - values.begin());
}

inline kgen::Layout converted(Layout layout) {
  return one_of<kgen::Layout>("Layout", layout, {Layout::kColMajor, Layout::kRowMajor});
}
inline kgen::Op converted(Transpose op) {
  return one_of<kgen::Op>("Transpose", op, {Transpose::kNo, Transpose::kYes, Transpose::kConjugate});
}
inline kgen::Triangle converted(Triangle triangle) {
  return one_of<kgen::Triangle>("Triangle", triangle, {Triangle::kUpper, Triangle::kLower});
}
inline kgen::Diagonal converted(Diagonal diagonal) {
  return one_of<kgen::Diagonal>("Diagonal", diagonal, {Diagonal::kNonUnit, Diagonal::kUnit});
}
inline kgen::Side converted(Side side) { return one_of<kgen::Side>("Side", side, {Side::kLeft, Side::kRight}); }

/// CLBlast's Hermitian updates take kYes for kConjugate.
inline kgen::Op adjoint(Transpose op) { return converted(op == Transpose::kYes ? Transpose::kConjugate : op); }

/// The offset of the last of `count` places, or -1, which every routine refuses, if no integer holds it.
inline Index last_offset(size_t offset, Index step, size_t count) {
  Index last = 0;
  const bool overflows = __builtin_mul_overflow(count - 1, step, &last) || __builtin_add_overflow(last, offset, &last);
  return overflows ? -1 : last;
}

/// With a negative increment CLBlast starts at the offset and walks down, where BLAS ends at it.
inline BlasVector vector(char name, cl_mem buffer, size_t offset, size_t inc, size_t length) {
  require(inc != 0, name == 'x' ? StatusCode::kInvalidIncrementX : StatusCode::kInvalidIncrementY);
  const auto step = static_cast<Index>(inc);
  return {buffer, step < 0 && length > 0 ? last_offset(offset, step, length) : static_cast<Index>(offset), step};
}

/// CLBlast counts the offset of a norm in elements of the vector's type, and writes the real part of that element.
template <class T>
Index real_offset(size_t offset) {
  return last_offset(0, static_cast<Index>(offset), type_of<Element<T>>().is_complex() ? 3 : 2);
}

inline Convolution convolution(KernelMode mode, size_t channels, size_t height, size_t width, size_t kernel_h,
                               size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w,
                               size_t dilation_h, size_t dilation_w) {
  return {channels,
          {height, width},
          {kernel_h, kernel_w},
          {pad_h, pad_w},
          {stride_h, stride_w},
          {dilation_h, dilation_w},
          one_of<bool>("KernelMode", mode, {KernelMode::kCrossCorrelation, KernelMode::kConvolution})};
}

}  // namespace kgen::drop_in
