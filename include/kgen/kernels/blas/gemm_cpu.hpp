// GEMM for CPUs: any size, stride and transposition, and strided batches, in one kernel.
//
// A work-group is one work-item, and there is one for each core. It takes tiles of C in turn, and for each:
//
//   for every KC steps of K:       pack KC x (tile's columns) of B      last-level cache
//     for every MC rows:           pack MC x KC of A, in panels of MR   second-level cache
//       for every NR columns:      those of B                           first-level cache
//         for every panel of A:    MR x NR accumulators                 registers
//
// Packing undoes transposition, conjugation and half storage, so one inner loop serves every case. Between steps of K
// the partial sums wait in the work-item's room, in full precision, and C is written once.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kgen/blocks/gemm_epilogue.hpp"

namespace kgen::blas_kernels {

struct GemmCpuParameters {
  KGEN_PARAMETERS((int, vw, "VW", 8, tuned(1, 2, 4, 8, 16).only(), "Vector width, along m"),
                  (int, mr, "MR", 16, tuned(4, 8, 12, 16, 24, 32, 48, 64), "Rows of the accumulators"),
                  (int, nr, "NR", 6, tuned(3, 4, 6, 8, 12), "Columns of the accumulators"),
                  (int, kc, "KC", 256, tuned(128, 192, 256, 384, 512), "Steps of K that are packed together"),
                  (int, mc, "MC", 192, tuned(48, 96, 192, 384), "Rows of A that are packed together"),
                  (int, tile, "TILE", 576, tuned(288, 576, 1152),
                   "The host keeps the sides of a tile of C to about this"))

  static void constrain(const Terms& p, Rules& rules) {
    rules.multiple_of(p.mr, p.vw);
    rules.multiple_of(p.mc, p.mr);
    rules.multiple_of(p.kc, p.vw);
    rules.require(p.mr * p.nr <= 32 * p.vw, "since no CPU has more vector registers");
  }

  /// The elements of scratch memory that one work-item needs for tiles of this size.
  [[nodiscard]] std::int64_t room(std::int64_t rows, std::int64_t columns) const {
    const std::int64_t used = std::min<std::int64_t>(mc, rows) * kc + rows * columns + (columns + vw) * (kc + vw);
    return (used + 63) / 64 * 64;
  }
};

/// Copies a square block, transposing or conjugating it on request. A block at the edge repeats its last row and
/// column.
inline Helper pack_block_helper(Program& program, Type real, int side) {
  return program.function("pack_block", [&](Builder& f) {
    const Pointer dest = f.output("dest", real.arithmetic());
    const Value dest_ld = f.scalar("dest_ld", i64);
    const Pointer src = f.input("src", real);
    const Value src_ld = f.scalar("src_ld", i64);
    const Value rows = f.scalar("rows", i64);
    const Value columns = f.scalar("columns", i64);
    const Value transpose = f.scalar("transpose", i32);
    const Value conjugate = f.scalar("conjugate", i32);
    f.if_(rows < side || columns < side, [&] {
      f.for_("e", 0, side * side, [&](Value e) {
         const Value i = f.let("i", e % side);
         const Value j = f.let("j", e / side);
         dest[select(transpose != 0, i * dest_ld + j, j * dest_ld + i)] =
             conj_if(conjugate, src[min(j, columns - 1) * src_ld + min(i, rows - 1)]);
       }).unroll_by(1);
      f.return_();
    });
    const Pointer block = f.registers("block", real.arithmetic().vector(side), side);
    f.unroll("_j", side, [&](Value j) { block[j] = conj_if(conjugate, src[j * src_ld].vector(side)); });
    const auto store = [&](const Pointer& vectors) {
      f.unroll("_j", side, [&](Value j) { dest[j * dest_ld].aligned_vector(side) = vectors[j]; });
    };
    f.if_(transpose != 0, [&] { store(f.transpose_lanes("turned", block)); }).else_([&] { store(block); });
  });
}

/// The micro-kernel. The MR x NR product of two packed panels replaces the sums at `partial`, or is added to them.
inline void multiply_panels(Builder& k, const GemmCpuParameters::Constants& c, Type vector, const Pointer& panel_a,
                            const Pointer& panel_b, const Value& steps, const Value& add, const Pointer& partial) {
  const Value vectors = c.mr / c.vw;
  const Pointer accumulators = k.registers("accumulators", vector, {c.nr, vectors}, 0);
  const auto one_step = [&](Value s) {
    const Pointer from_a = k.registers("from_a", vector, vectors);
    k.unroll("_i", vectors, [&](Value i) { from_a[i] = panel_a.as(vector)[s * vectors + i]; });
    k.unroll("_j", c.nr, [&](Value j) {
      const Value from_b = k.let("from_b", panel_b(s, j));
      // A complex product swaps the parts of its second factor, which this way is done once for all columns.
      k.unroll("_i", vectors,
               [&](Value i) { accumulators(j, i) = multiply_add(from_b, from_a[i], accumulators(j, i)); });
    });
  };
  k.for_("s", 0, steps, one_step).unroll_by(vector.is_complex() ? 1 : 4);
  const Pointer kept = partial.as(vector).view({vectors, 1});
  const auto for_each = [&](const auto& body) { k.unroll({"_j", c.nr}, {"_i", vectors}, body); };
  k.if_(add, [&] { for_each([&](Value j, Value i) { accumulators(j, i) += kept(j, i); }); });
  for_each([&](Value j, Value i) { kept(j, i) = accumulators(j, i); });
}

inline Program gemm_cpu_with(Type real, const GemmCpuParameters& p, const Epilogue& epilogue) {
  const int side = std::min(p.vw, 8);
  Program program;
  const auto c = p.define(program);
  const Helper pack_block = pack_block_helper(program, real, side);

  Builder& k = program.kernel("GemmCpu", WorkGroup{1});
  k.describe(
      "C = alpha * op(A) * op(B) + beta * C. An op is 0 (none), 1 (transpose) or 2 (conjugate transpose).\n"
      "tile_rows is a multiple of MR, and tile_columns of NR. Each work-item has `room` elements of `scratch`:\n"
      "min(MC, tile_rows) * KC + tile_rows * tile_columns + (tile_columns + VW) * (KC + VW),\n"
      "rounded up to a multiple of 64.");
  const Value m = k.scalar("m", i64);
  const Value n = k.scalar("n", i64);
  const Value size_k = k.scalar("k", i64);
  const Value batch = k.scalar("batch", i64);
  const MatrixArgument a(k, "a", real, i64, Access::read_only, Aliasing::possible);
  const Value a_op = k.scalar("a_op", i32);
  const MatrixArgument b(k, "b", real, i64, Access::read_only, Aliasing::possible);
  const Value b_op = k.scalar("b_op", i32);
  const Value tile_rows = k.scalar("tile_rows", i64);
  const Value tile_columns = k.scalar("tile_columns", i64);
  const Pointer scratch = k.output("scratch", real.arithmetic());
  const Value scratch_offset = k.scalar("scratch_offset", i64);
  const Value room = k.scalar("room", i64);
  const GemmResult result(program, k, real, i64, epilogue);
  k.global_size({k.launch_size("cores")});

  const Pointer packed_a = k.let("packed_a", scratch + (scratch_offset + k.group_id(0, i64) * room));
  const Pointer partial_sums = k.let("partial_sums", packed_a + min(tile_rows, c.mc) * c.kc);
  const Pointer packed_b = k.let("packed_b", partial_sums + tile_rows * tile_columns);
  const Value b_ld = c.kc + c.vw;  // not a power of two, which would crowd a few sets of the cache
  // Every counter is a long that counts elements of a buffer.
  const auto loop = [&](const char* name, const Operand& begin, const Operand& end, const Operand& step,
                        const auto& body) { return k.for_(name, begin, end, step, body).assume_no_overflow(); };

  // A rectangle of one matrix of the batch.
  struct Part {
    Value item, row, column, rows, columns;
  };
  // Packs a part of op(matrix), padded to `rows` x `columns`. Its element (i, j) goes to `place(i, j)`.
  const auto pack = [&](const MatrixArgument& matrix, const Value& op, const Part& part, const Value& rows,
                        const Value& columns, const Value& dest_ld, const auto& place) {
    // u runs down the stored columns, so that memory is read in order.
    const auto pick = [&](const char* name, const Value& straight, const Value& transposed) {
      return k.let(name, select(op != 0, transposed, straight));
    };
    const Value first_u = pick("first_u", part.row, part.column);
    const Value first_v = pick("first_v", part.column, part.row);
    const Value count_u = pick("count_u", part.rows, part.columns);
    const Value count_v = pick("count_v", part.columns, part.rows);
    const Value end_u = pick("end_u", rows, columns);
    loop("v", 0, pick("end_v", columns, rows), side, [&](Value v) {
      loop("u", 0, end_u, side, [&](Value u) {
        const Value i = pick("i", u, v);
        const Value j = pick("j", v, u);
        const Value from = matrix.offset + part.item * matrix.stride + (first_v + min(v, count_v - 1)) * matrix.ld +
                           first_u + min(u, count_u - 1);
        k.call(pack_block, {place(i, j), dest_ld, matrix.buffer + from, matrix.ld, max(count_u - u, 1),
                            max(count_v - v, 1), convert(op != 0, i32), convert(op == 2, i32)});
      });
    });
  };
  const auto write_out = [&](const Pointer& sums, const Part& part) {
    const Value rows = k.let("out_rows", part.rows);
    const Value whole = k.let("whole_rows", rows - rows % c.vw);
    const auto one_column = [&](Value j) {
      const auto runs = [&](const Operand& begin, const Value& end, int lanes) {
        loop("out_i", begin, end, lanes, [&](Value i) {
          result.store(part.item, part.row + i, part.column + j, sums[j * c.mr + i].aligned_vector(lanes), false);
        }).unroll_by(1);
      };
      runs(0, whole, p.vw);
      if (p.vw > 1) runs(whole, rows, 1);
    };
    k.for_("out_j", 0, part.columns, one_column).unroll_by(1);
  };

  const Value down = k.let("tiles_down", ceil_div(m, tile_rows));
  const Value across = k.let("tiles_across", ceil_div(n, tile_columns));
  loop("tile", k.group_id(0, i64), down * across * batch, k.group_count(0, i64), [&](Value tile) {
    const Value item = k.let("item", tile / (down * across));
    const Value row = k.let("row", tile % down * tile_rows);
    const Value column = k.let("column", tile / down % across * tile_columns);
    const Value rows = k.let("rows", min(m - row, tile_rows));
    const Value columns = k.let("columns", min(n - column, tile_columns));
    loop("step", 0, max(size_k, 1), c.kc, [&](Value step) {
      const Value steps = k.let("steps", min(size_k - step, c.kc));
      k.comment("Pack B");
      pack(b, b_op, {item, step, column, steps, columns}, steps, round_up(columns, c.nr), b_ld,
           [&](const Value& i, const Value& j) { return packed_b + (j * b_ld + i); });
      const PointerVar partial = k.var("partial", partial_sums);
      loop("block", 0, rows, c.mc, [&](Value block) {
        const Value block_rows = k.let("block_rows", min(rows - block, c.mc));
        k.comment("Pack A");
        pack(a, a_op, {item, row + block, step, block_rows, steps}, round_up(block_rows, c.mr), steps, c.mr,
             [&](const Value& i, const Value& j) { return packed_a + ((i / c.mr * c.kc + j) * c.mr + i % c.mr); });
        loop("j", 0, columns, c.nr, [&](Value j) {
          loop("i", 0, block_rows, c.mr, [&](Value i) {
            const Pointer panel_a = k.let("panel_a", packed_a + i * c.kc);
            const Pointer panel_b = k.let("panel_b", packed_b + j * b_ld).view({1, b_ld});
            multiply_panels(k, c, real.arithmetic().vector(p.vw), panel_a, panel_b, steps, step > 0, partial);
            k.if_(step + c.kc >= size_k, [&] {
              write_out(partial,
                        {item, row + block + i, column + j, min(block_rows - i, c.mr), min(columns - j, c.nr)});
            });
            k.if_(size_k > c.kc, [&] { partial += c.mr * c.nr; });
          });
        });
      });
    });
  });
  return program;
}

inline Program gemm_cpu(Type real, const GemmCpuParameters& p) { return gemm_cpu_with(real, p, {}); }

}  // namespace kgen::blas_kernels
