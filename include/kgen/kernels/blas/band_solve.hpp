// Substitution with one vector, in any storage: the leaf of trsv, tbsv and tpsv. One work-group does it all.
//
// It takes BLOCK unknowns at a time. First WAYS work-items for each take out the unknowns that are already solved.
// Then the block's own triangle is solved in local memory.
#pragma once

#include "kgen/kernels/blas/band_argument.hpp"
#include "kgen/kernels/blas/gemv_sum.hpp"

namespace kgen::blas_kernels {

struct BandSolveParameters {
  KGEN_PARAMETERS((int, block, "BLOCK", 32, tuned(1, 8, 16, 32), "Unknowns that are solved together"),
                  (int, ways, "WAYS", 8, tuned(1, 2, 4, 8), "Work-items for each of them"))
};

/// x is computed in its own type, so it is float beside a 16-bit A.
inline Program band_solve(Type real, const BandSolveParameters& p) {
  Program program;
  const auto c = p.define(program);
  const Type number = real.arithmetic();
  Builder& k = program.kernel("BandSolve", WorkGroup{c.block * c.ways});
  const BandArgument a(k, real);
  const VectorArgument x(k, "x", number, Access::read_write);
  const Value unit = k.scalar("unit_diagonal", i32);
  k.describe("Solves with A or with its transpose, in place. The band lies on one side of the diagonal, and omits it.");
  k.global_size({c.block * c.ways});

  const Value is_straight = k.let("is_straight", a.straight != 0);
  const Value forwards = k.let("forwards", is_straight == (a.least > 0));
  const Value width = k.let("width", a.most - a.least + 1);
  // Unknown number `turn` is solved in that turn.
  const auto index_of = [&](const Value& turn) { return select(forwards, turn, a.n - 1 - turn); };
  const auto coefficient = [&](const Value& i, const Value& j) {
    const Value row = k.let("row", select(is_straight, i, j));
    return a.conjugated(a.straight + a.transposed, a(row, k.let("column", i + j - row)));
  };
  const Value own = k.let("own", k.local_id(0) % c.block);
  const Sharer sharer{k.let("way", k.local_id(0) / c.block), c.ways};
  const Pointer sums = k.local_tile("sums", number, {c.ways, c.block});
  const Pointer l = k.local_tile("l", number, {c.block, c.block}, Pad{1});
  const Pointer rest = k.local_tile("rest", number, c.block);
  const auto solution = [&](const Value& u) { return divided_by(rest[u], l(u, u)); };

  k.for_("done", 0, a.n, c.block, [&](Value done) {
     const Value count = k.let("count", convert(min(a.n - done, c.block), i32));
     const Value i = k.let("i", index_of(done + min(own, count - 1)));
     const Var sum = k.var("sum", number, 0);
     a.add_terms(sum, i, x, {select(forwards, 0, a.n - done), select(forwards, done, a.n)}, sharer);
     sums(sharer.way, own) = select(sharer.way == 0, x[i] - sum, -sum);
     k.for_("u", sharer.way, count, c.ways, [&](Value u) {
        k.if_(own == u && unit != 0, [&] { l(own, u) = 1; }).else_if(own < count && own >= u && own - u <= width, [&] {
          l(own, u) = coefficient(i, k.let("j", index_of(done + u)));
        });
      }).assume_no_overflow();
     sum_columns(k, sums, p.block * p.ways, [&](const Value& u, const Value& total) { rest[u] = total; });
     k.barrier(Fence::both);
     k.for_("u", 0, count - 1, [&](Value u) {
       k.if_(sharer.way == 0 && own > u && own < count && own - u <= width,
             [&] { rest[own] -= l(own, u) * solution(u); });
       k.barrier();
     });
     k.if_(sharer.way == 0 && own < count, [&] { x[i] = solution(own); });
     k.barrier(Fence::both);
   }).assume_no_overflow();
  return program;
}

}  // namespace kgen::blas_kernels
