// A BLAS vector as a kernel's arguments.
#pragma once

#include <string>

#include "kgen/blocks/vectors.hpp"

namespace kgen::blas_kernels {

/// A buffer and an offset, as a pointer to the first element.
inline Pointer array_argument(Builder& k, const std::string& name, Type type, Access access) {
  const Pointer buffer = k.pointer(name, type, Space::global, access);
  return buffer + k.scalar(name + "_offset", i64);
}

/// Element i is at `offset + i * inc`.
struct VectorArgument {
  VectorArgument(Builder& k, const std::string& name, Type type, Access access)
      : first(array_argument(k, name, type, access)), inc(k.scalar(name + "_inc", i64)) {}

  Ref operator[](const Value& i) const { return first[i * inc]; }
  /// The elements from i on. Several need an increment of 1.
  [[nodiscard]] Ref run(const Value& i, int lanes, bool aligned) const {
    return lanes == 1 ? (*this)[i] : vector_in(first[i], lanes, aligned);
  }

  Pointer first;
  Value inc;
};

}  // namespace kgen::blas_kernels
