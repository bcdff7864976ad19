// dest = alpha * src, or alpha * src^T, at any size, offset and stride, for a batch, on a band of dest.
//
// A work-group fills one tile of dest. When it transposes, the tile passes through local memory, so that reads run
// down the columns of src and writes down those of dest. A group of one work-item, which suits a CPU, transposes
// squares of VW x VW in its registers instead.
//
// A GPU writes memory in sectors, and one that two groups share costs more. With SKEWED, each column of a tile starts
// at the boundary before it, so a group reads a few more rows than it writes.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/blocks/gemm_epilogue.hpp"
#include "kgen/blocks/tile_walk.hpp"

namespace kgen::blas_kernels {

struct MatrixCopyParameters {
  KGEN_PARAMETERS((int, tile_m, "TILE_M", 64, tuned(16, 32, 64, 128, 256, 1024), "Rows of a tile of dest"),
                  (int, tile_n, "TILE_N", 64, tuned(4, 16, 32, 64, 128), "Columns of that tile"),
                  (int, wgs, "WGS", 256, tuned(1, 32, 64, 128, 256, 512), "Work-items in a group"),
                  (int, vw, "VW", 4, tuned(1, 2, 4, 8, 16).only(), "Vector width"),
                  (bool, transpose, "TRANSPOSE", true, problem(), "dest(i, j) comes from src(j, i)"),
                  (bool, banded, "BANDED", false, problem(), "Write only where least <= i - j <= most"),
                  (bool, aligned, "ALIGNED", false, problem(), "Offsets and strides are multiples of VW"),
                  (bool, skewed, "SKEWED", false, problem(), "A tile's columns start early, at multiples of 32 bytes"))

  static void constrain(const Terms& p, Rules& rules) {
    if (p.transpose == 1 && p.wgs == 1) {
      rules.multiple_of(p.tile_m, p.vw);
      rules.require(p.tile_m * p.tile_n <= 8192, "since some devices end longer loops early");
    } else {
      constrain_walk(p, p.tile_m, p.tile_m * p.tile_n, rules);
    }
    if (p.transpose == 1) rules.multiple_of(p.tile_n, p.vw);
    rules.require(!p.skewed || (p.transpose && !p.banded && p.vw == 1 && p.wgs > 1),
                  "SKEWED=1 needs TRANSPOSE=1, BANDED=0, VW=1 and more than one work-item");
  }

  /// The elements by which a column may start early.
  [[nodiscard]] int most_early(Type result) const { return skewed ? 32 / static_cast<int>(result.bytes()) - 1 : 0; }
};

/// dest holds `result`, which is computed in the same type as `real`.
inline Program matrix_copy_to(Type real, const MatrixCopyParameters& p, Type result) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("MatrixCopy", WorkGroup{c.wgs});
  k.describe(p.transpose
                 ? "dest(i, j) = alpha * src(j, i), where dest is m x n."
                 : "dest(i, j) = alpha * src(i, j), on m x n. dest may be src. When alpha is 0, src is not read.");
  const Value m = k.scalar("m", i64);
  const Value n = k.scalar("n", i64);
  const Value alpha = k.scalar("alpha", real);
  const MatrixArgument src(k, "src", real, i64, Access::read_only, Aliasing::possible);
  const MatrixArgument dest(k, "dest", result, i64, Access::read_write, Aliasing::possible);
  const Value conjugate = k.scalar("conjugate", i32);
  const Value least = k.scalar("least", i64);
  const Value most = k.scalar("most", i64);
  const int most_early = p.most_early(result);
  k.global_size({ceil_div(m + most_early, c.tile_m) * c.wgs, ceil_div(n, c.tile_n), k.launch_size("batch")});

  const auto from = [&](const char* name, const MatrixArgument& matrix, const Value& i, const Value& j) {
    const Value start = matrix.offset + k.group_id(2, i64) * matrix.stride + j * matrix.ld + i;
    return k.let(name, matrix.buffer + start).view({1, matrix.ld});
  };
  const auto vector_of = [&](const Pointer& matrix, const TileWalk::Run& run) {
    return vector_in(matrix(run.i, run.j), p.vw, p.aligned);
  };
  const auto scaled = [&](const Value& value) { return scaled_by(alpha, conj_if(conjugate, value)); };
  const Type vector = real.arithmetic().vector(p.vw);

  const Value tile_row = k.let("tile_row", k.group_id(0, i64) * c.tile_m);
  const Value tile_column = k.let("tile_column", k.group_id(1, i64) * c.tile_n);
  const auto turn_square = [&](Value row, Value column) {
    const Pointer in = from("in", src, column, row);
    const Pointer out = from("out", dest, row, column);
    const Value diagonal = row - column;
    const auto as_vectors = [&] {
      const Pointer held = k.registers("held", vector, c.vw);
      k.unroll("_i", c.vw, [&](Value i) { held[i] = vector_in(in(0, i), p.vw, p.aligned); });
      const Pointer turned = k.transpose_lanes("turned", held);
      k.unroll("_j", c.vw, [&](Value j) { vector_in(out(0, j), p.vw, p.aligned) = scaled(turned[j]); });
    };
    const auto one_column = [&](Value j) {
      const Value rows = min(m - row, c.vw);
      const Value first = p.banded ? max(least - diagonal + j, 0) : k.literal(i64, 0);
      const Value end = p.banded ? min(most - diagonal + j + 1, rows) : rows;
      k.for_("i", first, end, [&](Value i) { out(i, j) = scaled(in(j, i)); }).unroll_by(1);
    };
    const Value crosses_band = p.banded && (diagonal - c.vw + 1 < least || diagonal + c.vw - 1 > most);
    k.if_(m - row >= c.vw && n - column >= c.vw && !crosses_band, as_vectors).else_([&] {
      k.for_("j", 0, min(n - column, c.vw), one_column).unroll_by(1);
    });
  };
  if (p.transpose && p.wgs == 1) {
    const auto across = [&](const char* name, const Value& first, const Value& end, const auto& body) {
      k.for_(name, first, end, c.vw, body).assume_no_overflow().unroll_by(1);
    };
    across("column", tile_column, min(tile_column + c.tile_n, n), [&](Value column) {
      across("row", tile_row, min(tile_row + c.tile_m, m), [&](Value row) { turn_square(row, column); });
    });
    return program;
  }

  const int rows_at_once = std::max(1, p.wgs / p.tile_n);
  const int above = (most_early + rows_at_once - 1) / rows_at_once * rows_at_once;
  // Single elements take so many instructions that a tile inside the matrix had better do without guards.
  const auto skewed_runs = [&](const TileWalk& walk, const auto& is_in_matrix, const auto& visit) {
    k.if_(tile_row >= above && m - tile_row >= c.tile_m && n - tile_column >= c.tile_n, [&] {
       walk.each_run(visit);
     }).else_([&] { walk.each_run([&](const auto& run) { k.if_(is_in_matrix(run), [&] { visit(run); }); }); });
  };
  const auto stage_source = [&] {
    k.comment("Read the tile down the columns of src");
    const TileWalk walk(k, c.tile_n, c.tile_m + above, c.wgs, c.vw);
    const Value row = k.let("src_row", tile_column + walk.first_i);
    const Value column = k.let("src_column", tile_row + walk.first_j - above);
    const Value missed =
        p.banded && (tile_row - tile_column + c.tile_m <= least || tile_row - tile_column - c.tile_n >= most);
    const Reach reach(k, select(missed, 0, n - row), m - column);
    const Pointer in = from("in", src, row, column);
    const Pointer held = k.registers("held", vector, {walk.steps_j, walk.steps_i}, 0);
    const auto load = [&](const auto& run) { held(run.step_j, run.step_i) = vector_of(in, run); };
    const auto is_in_src = [&](const auto& run) { return reach.holds(run.i, run.j) && column + run.j >= 0; };
    p.skewed ? skewed_runs(walk, is_in_src, load) : walk.whole_runs(reach, load);
    const Pointer tile = k.local_tile("tile", real.arithmetic(), {c.tile_m + above, c.tile_n}, Pad{1});
    const auto staged = [&](const Value& i, const Value& j) { return tile(walk.first_j + j, walk.first_i + i); };
    walk.each_run([&](const auto& run) { staged(run.i, run.j).vector(p.vw) = held(run.step_j, run.step_i); });
    walk.leftovers(reach, [&](const Value& i, const Value& j) { staged(i, j) = in(i, j); });
    k.barrier();
    return tile;
  };
  const std::optional<Pointer> tile = p.transpose ? std::optional(stage_source()) : std::nullopt;

  const TileWalk walk(k, c.tile_m, c.tile_n, c.wgs, c.vw);
  const Value row = k.let("row", tile_row + walk.first_i);
  const Value column = k.let("column", tile_column + walk.first_j);
  Reach reach(k, m - row, n - column);
  if (p.banded) reach.limit_to_band(k, least - row + column, most - row + column);
  const Pointer out = from("out", dest, row, column);
  const auto staged = [&](const Value& i, const Value& j) {
    return Value(tile.value()(walk.first_i + i + above, walk.first_j + j));
  };
  if (p.skewed) {
    const auto past_boundary = [&](const char* name, const Value& offset) {
      return k.let(name, convert(offset & most_early, i32));
    };
    const Value skew = past_boundary("skew", dest.offset + k.group_id(2, i64) * dest.stride + column * dest.ld);
    const Value skew_each = past_boundary("skew_each", dest.ld);
    const auto early = [&](const auto& run) { return run.i - ((skew + run.j * skew_each) & most_early); };
    skewed_runs(
        walk, [&](const auto& run) { return reach.holds(early(run), run.j) && row + early(run) >= 0; },
        [&](const auto& run) { out(early(run), run.j) = scaled(staged(early(run), run.j)); });
    return program;
  }
  const Pointer held = k.registers("held", vector, {walk.steps_j, walk.steps_i}, 0);
  if (tile) {
    walk.each_run([&](const auto& run) {
      held(run.step_j, run.step_i) = make_vector(p.vw, [&](int lane) { return staged(run.i + lane, run.j); });
    });
    walk.leftovers(reach, [&](const Value& i, const Value& j) { out(i, j) = scaled(staged(i, j)); });
  } else {
    const Pointer in = from("in", src, row, column);
    k.if_(alpha != 0,
          [&] { walk.whole_runs(reach, [&](const auto& run) { held(run.step_j, run.step_i) = vector_of(in, run); }); });
    walk.leftovers(reach, [&](const Value& i, const Value& j) { out(i, j) = select(alpha != 0, scaled(in(i, j)), 0); });
  }
  walk.whole_runs(reach, [&](const auto& run) { vector_of(out, run) = scaled(held(run.step_j, run.step_i)); });
  return program;
}

inline Program matrix_copy(Type real, const MatrixCopyParameters& p) { return matrix_copy_to(real, p, real); }

}  // namespace kgen::blas_kernels
