// Forward substitution: replaces B by the X for which L * X = alpha * B, where L is lower triangular, n x n, and n is
// at most BLOCK. It is the leaf of trsm, and with MULTIPLY of trmm. Steps are signed, so that upper, transposed and
// right-hand cases fit too.
//
// A work-group copies L and SYSTEMS columns of B to local memory. Each round settles a few unknowns in registers, and
// takes them out of the rows below. A product makes the same rounds backwards.
#pragma once

#include <numeric>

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
  const Pointer x = k.local_tile("x", real.arithmetic(), {c.block, c.systems}, Pad{p.vw == 1 ? 1 : 0});
  k.comment("Places outside the matrices get a neighbour's value, which is never used, so that no load needs a guard");
  each_element(a.second, c.block, [&](const Value& i, const Value& j) {
    const Value row = k.let("row", min(i, n - 1));
    const Value value = k.let("value", a.first(row, min(j, row)));
    l(i, j) = select(unit != 0 && i == j, 1, conj_if(conjugate, value));
  });
  each_element(b.second, c.systems, [&](const Value& i, const Value& j) {
    x(i, j) = scaled_by(alpha, b.first(min(i, n - 1), min(first + j, count - 1)));
  });

  const int step = std::gcd(p.block, p.wgs == 1 || real.is_complex() ? 4 : 8);  // the unknowns of a round
  const Value items_j = k.let("items_j", min(c.wgs, c.systems / c.vw));
  const Value way = k.let("way", k.local_id(0) / items_j);
  // Hands `body` the round's unknowns of each of this work-item's vectors.
  const auto each_vector = [&](const Value& top, const auto& body) {
    k.for_("j", k.local_id(0) % items_j * c.vw, c.systems, items_j * c.vw, [&](Value j) {
       const Pointer held = k.registers("held", real.arithmetic().vector(p.vw), step);
       k.unroll("_s", step, [&](Value s) { held[s] = x(top + s, j).aligned_vector(p.vw); });
       body(j, held);
     }).unroll_by(1);
  };
  const auto with_term = [&](const Value& sum, const Value& unknown, const Value& coefficient) {
    return p.multiply ? sum + unknown * coefficient : sum - unknown * coefficient;
  };
  const auto on_diagonal = [&](const Value& top) {
    k.barrier();
    k.if_(way == 0, [&] {
      each_vector(top, [&](const Value& j, const Pointer& held) {
        k.unroll("_s", step, [&](Value s) {
          const Value i = k.let("i", top + s);
          const Var sum = k.var("sum", p.multiply ? scaled_by(l(i, i), held[s]) : Value(held[s]));
          k.unroll("_t", s, [&](Value t) { sum = with_term(sum, held[t], l(i, top + t)); });
          if (!p.multiply) held[s] = divided_by(sum, l(i, i));
          x(i, j).aligned_vector(p.vw) = p.multiply ? Value(sum) : Value(held[s]);
        });
      });
    });
  };
  const auto below = [&](const Value& top) {
    k.barrier();
    each_vector(top, [&](const Value& j, const Pointer& held) {
      k.for_("i", top + step + way, n, c.wgs / items_j,
             [&](Value i) {
               const Var sum = k.var("sum", x(i, j).aligned_vector(p.vw));
               k.unroll("_t", step, [&](Value t) { sum = with_term(sum, held[t], l(i, top + t)); });
               x(i, j).aligned_vector(p.vw) = sum;
             })
          .assume_no_overflow()
          .unroll_by(1);
    });
  };
  const Value rounds = k.let("rounds", ceil_div(min(n, c.block), step));
  k.for_("round", 0, rounds, [&](Value round) {
     const Value top = k.let("top", (p.multiply ? rounds - 1 - round : round) * step);
     if (p.multiply) below(top);
     on_diagonal(top);
     if (!p.multiply) below(top);
   }).unroll_by(1);
  k.barrier(Fence::both);  // B is about to be overwritten, and a neighbour may have read it
  each_element(b.second, c.systems, [&](const Value& i, const Value& j) {
    k.if_(i < n && first + j < count, [&] { b.first(i, first + j) = x(i, j); });
  });
  return program;
}

}  // namespace kgen::blas_kernels
