// Matrices and vectors once they are checked: column-major, in plain integers.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <vector>

#include "kgen/blas/arguments.hpp"

namespace kgen::detail::blas {

using kgen::Op;

/// A scalar as a kernel of this precision takes it: half and bfloat16 as float.
inline HostArgument scalar_argument(Type type, Scalar value) {
  if (type == complex_f64) return value;
  if (type == complex_f32) return std::complex<float>(value);
  if (type == f64) return value.real();
  if (type.is_integer()) return static_cast<int>(value.real());
  return static_cast<float>(value.real());
}

/// Tells apart the kernels of one family that differ in a second type.
inline std::uint64_t variant_of(Type type) { return static_cast<std::uint64_t>(kind_of(type)); }

constexpr int flag(bool set) { return set ? 1 : 0; }
constexpr Index ceil_div(Index value, Index step) { return (value + step - 1) / step; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

/// The least power of two that covers `value`, kept between two powers of two.
constexpr int power_of_two_covering(Index value, int least, int most) {
  int power = least;
  while (power < most && power < value) power *= 2;
  return power;
}

/// A caller's buffer. A null handle stands for the scratch buffer, which is put in when the call is submitted.
struct Memory {
  RawHandle handle = nullptr;
  /// The boundary that it starts on, in elements: a power of two, and less than this only if its address is known.
  Index alignment = 1024;

  operator HostArgument() const { return handle != nullptr ? HostArgument::buffer(handle) : HostArgument::scratch(); }
};

/// Element (i, j) of matrix `item` is at `offset + item * stride + j * ld + i`.
struct MatrixOperand {
  Memory memory;
  Index offset = 0;
  Index ld = 0;
  Index stride = 0;

  /// The part that starts at this element.
  [[nodiscard]] MatrixOperand from(Index row, Index column) const {
    return {memory, offset + column * ld + row, ld, stride};
  }
  /// Likewise for an element of op(matrix). The part is stored as the whole is.
  [[nodiscard]] MatrixOperand op_from(bool transposed, Index row, Index column) const {
    return transposed ? from(column, row) : from(row, column);
  }

  [[nodiscard]] MatrixOperand item(Index number) const { return {memory, offset + number * stride, ld, stride}; }

  /// Whether an `int` holds the index of every element in the first `columns`, with room for a tile's overhang.
  [[nodiscard]] bool has_int_indices(Index columns) const { return offset + columns * ld < Index{1} << 30; }

  /// The widest boundary that every column starts on, in elements: a power of two up to 1024.
  [[nodiscard]] Index alignment() const {
    const Index starts = offset | ld | stride | memory.alignment;
    return starts & -starts;
  }
  /// The same in bytes, up to the 16 of the widest access.
  [[nodiscard]] int vector_bytes(Type type) const {
    return static_cast<int>(std::min<Index>(16, alignment() * bytes_of(type)));
  }
  /// `lanes` is a power of two.
  [[nodiscard]] bool aligned_to(Index lanes) const { return lanes <= alignment(); }
};

/// Element i is at `offset + i * inc`, whatever the sign of `inc`.
struct VectorOperand {
  Memory memory;
  Index offset = 0;
  Index inc = 1;

  /// The part that starts at this element.
  [[nodiscard]] VectorOperand from(Index i) const { return {memory, offset + i * inc, inc}; }

  /// Whether it has no gaps, and starts on a boundary of this many elements.
  [[nodiscard]] bool aligned_to(Index lanes) const { return inc == 1 && (offset | memory.alignment) % lanes == 0; }
};

using Vectors = std::vector<VectorOperand>;

inline bool aligned_to(const Vectors& vectors, Index lanes) {
  return std::all_of(vectors.begin(), vectors.end(), [&](const VectorOperand& each) { return each.aligned_to(lanes); });
}

/// As a kernel's VectorArguments.
inline void append(HostArguments& arguments, const Vectors& vectors) {
  for (const VectorOperand& each : vectors) arguments.insert(arguments.end(), {each.memory, each.offset, each.inc});
}

/// The elements (i, j) with `least <= i - j <= most`: a triangle, or by default everything.
struct Band {
  static constexpr Index unbounded = Index{1} << 60;
  Index least = -unbounded;
  Index most = unbounded;

  static constexpr Band of(Triangle triangle) {
    return triangle == Triangle::lower ? Band{0, unbounded} : Band{-unbounded, 0};
  }
};

constexpr Triangle opposite(Triangle triangle) {
  return triangle == Triangle::upper ? Triangle::lower : Triangle::upper;
}

}  // namespace kgen::detail::blas
