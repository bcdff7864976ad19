// Forward substitution: replaces B by the X for which L * X = alpha * B, where L is lower triangular, n x n, and n is
// at most BLOCK. It is the leaf of trsm, and with MULTIPLY of trmm. Steps are signed, so that upper, transposed and
// right-hand cases fit too.
//
// A work-group copies L and SYSTEMS columns of B to local memory. Each round takes one unknown out of the rows below
// it.
#pragma once

#include "kgen/blocks/tile_walk.hpp"

namespace kgen::blas_kernels {

struct TriangularSolveParameters {
  KGEN_PARAMETERS((int, block, "BLOCK", 32, tuned(16, 32, 64), "The most unknowns"),
                  (int, systems, "SYSTEMS", 16, tuned(8, 16, 32, 64), "Columns of B for each work-group"),
                  (int, wgs, "WGS", 256, tuned(1, 64, 128, 256), "Work-items in a group"),
                  (int, vw, "VW", 1, tuned(1, 2, 4, 8, 16).only(), "Columns of B in a vector"),
                  (bool, multiply, "MULTIPLY", false, problem(), "Replace B by alpha * L * B instead, for trmm"))

  static void constrain(const Terms& p, Rules& rules) {
    rules.power_of_two(p.wgs);
    rules.power_of_two(p.systems);
    rules.multiple_of(p.systems, p.vw);
  }
};

inline Program triangular_solve(Type real, const TriangularSolveParameters& p) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("TriangularSolve", WorkGroup{c.wgs});
  k.describe(
      "Element (i, j) of A is at a_offset + i * a_step_i + j * a_step_j, and likewise for B, which is n x count.");
  const auto matrix_argument = [&](const std::string& name, Access access) {
    const Pointer buffer = k.pointer(name, real, Space::global, access);
    const Value offset = k.scalar(name + "_offset", i64);
    const Value step_i = k.scalar(name + "_step_i", i64);
    const Value step_j = k.scalar(name + "_step_j", i64);
    return std::pair((buffer + offset).view({step_i, step_j}), k.let(name + "_by_columns", abs(step_i) <= abs(step_j)));
  };
  const Value n = k.scalar("n", i32);
  const Value count = k.scalar("count", i64);
  const Value alpha = k.scalar("alpha", real);
  const auto a = matrix_argument("a", Access::read_only);
  const Value conjugate = k.scalar("conjugate", i32);
  const Value unit = k.scalar("unit_diagonal", i32);
  const auto b = matrix_argument("b", Access::read_write);
  k.global_size({ceil_div(count, c.systems) * c.wgs});

  const Value first = k.let("first", k.group_id(0, i64) * c.systems);
  // Visits BLOCK x `columns` places, with neighbouring work-items on neighbouring addresses.
  const auto each_element = [&](const Value& by_columns, const Value& columns, const auto& body) {
    k.for_("base", 0, c.block * columns, c.wgs, [&](Value base) {
       const Value e = k.let("e", min(base + k.local_id(0), c.block * columns - 1));
       const Value i = k.let("i", select(by_columns, e % c.block, e / columns));
       const Value j = k.let("j", select(by_columns, e / c.block, e % columns));
       k.if_(c.block * columns % c.wgs == 0 || e == base + k.local_id(0), [&] { body(i, j); });
     }).unroll_by(p.wgs > 1 ? 16 : 1);
  };

  const Pointer l = k.local_tile("l", real.arithmetic(), {c.block, c.block}, Pad{1});
  const auto tile_of_b = [&](const char* name) {
    return k.local_tile(name, real.arithmetic(), {c.block, c.systems}, Pad{p.vw == 1 ? 1 : 0});
  };
  const Pointer x = tile_of_b("x");
  k.comment("Places outside the matrices get a neighbour's value, which is never used, so that no load needs a guard");
  each_element(a.second, c.block, [&](const Value& i, const Value& j) {
    const Value row = k.let("row", min(i, n - 1));
    const Value value = k.let("value", a.first(row, min(j, row)));
    l(i, j) = select(unit != 0 && i == j, 1, conj_if(conjugate, value));
  });
  each_element(b.second, c.systems, [&](const Value& i, const Value& j) {
    x(i, j) = scaled_by(alpha, b.first(min(i, n - 1), min(first + j, count - 1)));
  });

  const Value items_j = k.let("items_j", min(c.wgs, c.systems / c.vw));
  const auto each_vector = [&](const auto& body) {
    k.for_("j", k.local_id(0) % items_j * c.vw, c.systems, items_j * c.vw, body);
  };
  const auto each_row = [&](const Value& first_row, const auto& body) {
    k.for_("i", first_row + k.local_id(0) / items_j, n, c.wgs / items_j, body).assume_no_overflow();
  };
  const Pointer result = p.multiply ? tile_of_b("product") : x;
  if (p.multiply) {
    k.barrier();
    each_vector([&](Value j) {
      each_row(k.literal(i32, 0), [&](Value i) {
        const Var sum = k.var("sum", scaled_by(l(i, i), x(i, j).aligned_vector(p.vw)));
        k.for_("term", 0, i, [&](Value term) { sum = multiply_add(x(term, j).aligned_vector(p.vw), l(i, term), sum); });
        result(i, j).aligned_vector(p.vw) = sum;
      });
    });
  } else {
    k.for_("unknown", 0, n, [&](Value unknown) {
      k.barrier();
      each_vector([&](Value j) {
        const Value solved = k.let("solved", divided_by(x(unknown, j).aligned_vector(p.vw), l(unknown, unknown)));
        each_row(unknown + 1, [&](Value i) { x(i, j).aligned_vector(p.vw) -= solved * l(i, unknown); });
      });
    });
  }
  k.barrier(Fence::both);  // B is about to be overwritten, and a neighbour may have read it
  each_element(b.second, c.systems, [&](const Value& i, const Value& j) {
    k.if_(i < n && first + j < count,
          [&] { b.first(i, first + j) = p.multiply ? Value(result(i, j)) : divided_by(x(i, j), l(i, i)); });
  });
  return program;
}

}  // namespace kgen::blas_kernels
