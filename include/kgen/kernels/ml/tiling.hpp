// What the kernels on tiles share: how a work-group is shaped, and how a tensor is passed.
#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "kgen/tile.hpp"

namespace kgen::ml_kernels {

struct Tiling {
  TiledMma mma;
  /// A job's rows and columns of the product, and the values of k in one stage.
  int bm;
  int bn;
  int bk;
  int stages = 2;
};

/// Swapped, if that lets an accumulator serve as operand A without moving.
inline MmaInstruction for_chaining(const MmaInstruction& row) {
  const auto chains = [](const TiledMma& mma) {
    const int k = std::lcm(mma.instruction().k(), mma.instruction().n());
    return mma.a(mma.instruction().m(), k) == mma.c(mma.instruction().m(), k);
  };
  return !row.is_asynchronous && !chains({row, 1}) && chains({row.swapped(), 1}) ? row.swapped() : row;
}

inline int rounded_up(int number, int multiple) { return (number + multiple - 1) / multiple * multiple; }

/// Declares NAME and NAME_offset, which counts elements.
inline Pointer buffer_argument(Builder& k, const std::string& name, Type type, Access access) {
  const Pointer buffer = k.pointer(name, type, Space::global, access);
  return buffer + k.scalar(name + "_offset", i64);
}

/// Declares NAME, NAME_offset and NAME_ld.
inline Tensor matrix_argument(Builder& k, const std::string& name, Type type, Access access, const Value& rows,
                              const Value& columns, Dim contiguous, Align alignment) {
  const Pointer data = buffer_argument(k, name, type, access);
  const Value ld = k.scalar(name + "_ld", i64);
  if (contiguous == Dim::row) return {k, data, {rows, columns}, {1, ld}, alignment};
  return {k, data, {rows, columns}, {ld, 1}, alignment};
}

}  // namespace kgen::ml_kernels
