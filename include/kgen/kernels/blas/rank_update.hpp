// A += alpha * x * y^T, and at rank 2 also alpha * y * x^T: ger, syr, her, their rank-2 forms and their packed forms.
//
// A work-group updates one tile of A. Each work-item loads all of its elements, and the operands of their rows and
// columns, before it stores any.
#pragma once

#include "kgen/blocks/tile_walk.hpp"
#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

struct RankUpdateParameters {
  KGEN_PARAMETERS((int, tile_m, "TILE_M", 256, tuned(64, 128, 256, 512, 1024), "Rows of a tile"),
                  (int, tile_n, "TILE_N", 16, tuned(1, 2, 4, 8, 16, 32), "Columns of a tile"),
                  (int, wgs, "WGS", 256, tuned(32, 64, 128, 256, 512), "Work-items in a group"),
                  (int, vw, "VW", 4, tuned(1, 2, 4, 8, 16).only(), "Vector width"),
                  (int, rank, "RANK", 1, problem(1, 2).only(), "Outer products to add"),
                  (bool, triangle, "TRIANGLE", false, problem(), "A is a triangle, which may be packed or Hermitian"),
                  (bool, aligned, "ALIGNED", false, problem(), "Every column starts at a multiple of VW"),
                  (bool, skewed, "SKEWED", false, problem(), "Tiles start early, at multiples of VW in the buffer"))

  static void constrain(const Terms& p, Rules& rules) {
    constrain_walk(p, p.tile_m, p.tile_m * p.tile_n, rules);
    rules.require(!p.skewed || p.tile_n == 1, "SKEWED=1 needs TILE_N=1");
  }
};

inline Program rank_update(Type real, const RankUpdateParameters& p) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("RankUpdate", WorkGroup{c.wgs});
  k.describe("The conjugate flags apply to the operands that go with i, and with j.");
  if (p.triangle || p.skewed) {
    k.describe(
        "Updates A(i, j) where least <= i - j <= most. Column j starts at a_offset + j * a_ld + a_growth * j * (j - 1) "
        "/ 2,\n"
        "which covers packed storage. With hermitian, the second product takes conj(alpha), and the diagonal becomes "
        "real.");
  }
  const Value m = k.scalar("m", i64);
  const Value n = k.scalar("n", i64);
  const Value alpha = k.scalar("alpha", real);
  const VectorArgument x(k, "x", real, Access::read_only);
  const VectorArgument y(k, "y", real, Access::read_only);
  const Pointer a = k.output("a", real);
  const Value a_offset = k.scalar("a_offset", i64);
  const Value a_ld = k.scalar("a_ld", i64);
  const Value a_growth = k.scalar("a_growth", i32);
  const Value conjugate_i = k.scalar("conjugate_i", i32);
  const Value conjugate_j = k.scalar("conjugate_j", i32);
  const Value hermitian = k.scalar("hermitian", i32);
  const Value least = k.scalar("least", i64);
  const Value most = k.scalar("most", i64);
  const int most_early = p.skewed ? p.vw - 1 : 0;
  k.global_size({ceil_div(m + most_early, c.tile_m) * c.wgs, ceil_div(n, c.tile_n)});

  const TileWalk walk(k, c.tile_m, c.tile_n, c.wgs, c.vw);
  const Value column = k.let("column", k.group_id(1, i64) * c.tile_n + walk.first_j);
  const auto grown = [&](const Value& j) { return p.triangle ? a_growth * (j * (j - 1) / 2) : k.literal(i32, 0); };
  const Value start = k.let("start", a_offset + column * a_ld + grown(column));
  const Value own_row = k.group_id(0, i64) * c.tile_m + walk.first_i;
  const Value row = k.let("row", p.skewed ? own_row - (start & most_early) : own_row);
  Reach reach(k, m - row, n - column);
  if (p.triangle || p.skewed) {
    const Value top = least - row + column;
    reach.limit_to_band(k, p.skewed ? max(top, -row) : top, most - row + column);
    // Whole groups leave together: Intel's CPU compiler drops the wrong work-items if their numbers take part.
    const Value corner = k.let("corner", k.group_id(0, i64) * c.tile_m - k.group_id(1, i64) * c.tile_n);
    k.if_(corner + c.tile_m <= least || corner - c.tile_n - most_early >= most, [&] { k.return_(); });
  }
  const Pointer first = k.let("first", a + (start + row));
  const Value ld = p.triangle ? k.let("ld", a_ld + a_growth * column) : a_ld;
  const auto element = [&](const Value& i, const Value& j) { return first[j * ld + (grown(j) + i)]; };
  const auto vector_of = [&](const TileWalk::Run& run) {
    return vector_in(element(run.i, run.j), p.vw, p.aligned || p.skewed);
  };

  const Type vector = real.arithmetic().vector(p.vw);
  const Pointer held = k.registers("held", vector, {walk.steps_j, walk.steps_i}, 0);
  walk.whole_runs(reach, [&](const auto& run) { held(run.step_j, run.step_i) = vector_of(run); });

  const auto operand_i = [&](int term, const Value& i) { return conj_if(conjugate_i, (term == 0 ? x : y)[row + i]); };
  const auto operand_j = [&](int term, const Value& j) {
    return scaled_by(term == 0 ? alpha : conj_if(hermitian, alpha),
                     conj_if(conjugate_j, (term == 0 ? y : x)[column + j]));
  };
  const Pointer of_rows = k.registers("of_rows", vector, {c.rank, walk.steps_i}, 0);
  const Pointer of_columns = k.registers("of_columns", real.arithmetic(), {c.rank, walk.steps_j}, 0);
  for (int term = 0; term < p.rank; ++term) {
    k.unroll("_i", walk.steps_i, [&](Value step) {
      k.if_(walk.down(step) + c.vw <= reach.rows() && (!p.skewed || row + walk.down(step) >= 0), [&] {
        const VectorArgument& along_i = term == 0 ? x : y;
        // A device that needs A aligned would need the same of a run of this vector.
        k.if_(!p.aligned && !p.skewed && along_i.inc == 1, [&] {
           of_rows(term, step) = conj_if(conjugate_i, along_i.run(row + walk.down(step), p.vw, false));
         }).else_([&] {
          of_rows(term, step) = make_vector(p.vw, [&](int lane) { return operand_i(term, walk.down(step) + lane); });
        });
      });
    });
    k.unroll("_j", walk.steps_j, [&](Value step) {
      k.if_(walk.along(step) < reach.columns(), [&] { of_columns(term, step) = operand_j(term, walk.along(step)); });
    });
  }

  const bool may_be_hermitian = p.triangle && real.is_complex();
  const auto settled = [&](const Value& sum, const Value& i, const Value& j) {
    if (!may_be_hermitian) return sum;
    return select(hermitian != 0 && row - column == j - i, make_complex(real_part(sum), 0), sum);
  };
  walk.whole_runs(reach, [&](const auto& run) {
    const auto add = [&](const Value& so_far, int term) {
      return multiply_add(of_rows(term, run.step_i), of_columns(term, run.step_j), so_far);
    };
    const Value sum = k.let("sum", fold(p.rank, held(run.step_j, run.step_i), add));
    const auto lane_of = [&](int lane) { return settled(sum.lane(lane), run.i + lane, run.j); };
    // A whole run within a triangle can meet the diagonal only with its first or its last element.
    const Value below = row - column + run.i - run.j;
    k.if_(may_be_hermitian && (below == 0 || below == 1 - c.vw), [&] {
       vector_of(run) = make_vector(p.vw, lane_of);
     }).else_([&] { vector_of(run) = sum; });
  });
  walk.leftovers(reach, [&](const Value& i, const Value& j) {
    const auto add = [&](const Value& so_far, int term) {
      return multiply_add(operand_i(term, i), operand_j(term, j), so_far);
    };
    const Value sum = k.let("sum", fold(p.rank, element(i, j), add));
    element(i, j) = settled(sum, i, j);
  });
  return program;
}

}  // namespace kgen::blas_kernels
