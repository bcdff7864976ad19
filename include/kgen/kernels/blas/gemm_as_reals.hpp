// Writes a complex matrix as the real one that acts on a vector's parts as it does on the vector. Each element a + bi
// becomes a block of 2 x 2:
//
//      a  -b       times  x   gives  ax - by
//      b   a              y          bx + ay
//
// So a real GEMM of 2m x n x 2k makes the same four products as the complex one, from B and into C as they are stored.
#pragma once

#include <optional>

#include "kgen/blocks/gemm_epilogue.hpp"

namespace kgen::blas_kernels {

struct GemmAsRealsParameters {
  KGEN_PARAMETERS((int, columns, "COLUMNS", 8, tuned(1, 2, 4, 8).only(), "Columns of 32 work-items in a group"),
                  (bool, transpose, "TRANSPOSE", false, problem(), "src is k x m"))

  /// The side of the square that a group writes out.
  static constexpr int side = 32;
};

inline Program gemm_as_reals(Type complex, const GemmAsRealsParameters& p) {
  constexpr int side = GemmAsRealsParameters::side;
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("GemmAsReals", WorkGroup{side, c.columns});
  k.describe("Column 2j of dest gets column j of the m x k matrix op(src), and column 2j + 1 gets i times that.");
  const Value m = k.scalar("m", i64);
  const Value size_k = k.scalar("k", i64);
  const MatrixArgument src(k, "src", complex, i64, Access::read_only, Aliasing::possible);
  const MatrixArgument dest(k, "dest", complex, i64, Access::read_write, Aliasing::possible);
  const Value conjugate = k.scalar("conjugate", i32);
  k.global_size({round_up(m, side) * ceil_div(size_k, side) * k.launch_size("batch"), c.columns});

  const Value down = k.let("down", ceil_div(m, side));
  const Value across = k.let("across", ceil_div(size_k, side));
  const Value top = k.let("top", k.group_id(0, i64) % down * side);
  const Value left = k.let("left", k.group_id(0, i64) / down % across * side);
  const Value item = k.let("item", k.group_id(0, i64) / down / across);
  const Pointer from = k.let("from", src.buffer + (src.offset + item * src.stride)).view({1, src.ld});
  const Pointer to = k.let("to", dest.buffer + (dest.offset + item * dest.stride)).view({1, dest.ld});
  const Value x = k.let("x", k.local_id(0));
  const auto each_y = [&](const auto& body) {
    k.unroll("_y", 0, side, c.columns, [&](Value y) { body(k.let("y", y + k.local_id(1))); });
  };

  std::optional<Pointer> tile;
  if (p.transpose) {
    tile.emplace(k.local_tile("tile", complex, {side, side}, Pad{1}));
    each_y([&](const Value& y) { (*tile)(y, x) = from(min(left + x, size_k - 1), min(top + y, m - 1)); });
    k.barrier();
  }
  each_y([&](const Value& y) {
    k.if_(top + x < m && left + y < size_k, [&] {
      const Value z = k.let("z", conj_if(conjugate, tile ? Value((*tile)(x, y)) : Value(from(top + x, left + y))));
      to(top + x, 2 * (left + y)) = z;
      to(top + x, 2 * (left + y) + 1) = make_complex(-imag_part(z), real_part(z));
    });
  });
  return program;
}

}  // namespace kgen::blas_kernels
