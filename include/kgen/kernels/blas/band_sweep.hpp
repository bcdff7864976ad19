// One pass over a wide band or a triangle, for the sums of A * x and of A^T * x at once. band-product finishes them.
//
// A work-group owns the part of a panel of columns that lies in one layer of rows, and goes down it in strips of
// COLUMNS. The sums of a strip's columns stay in registers, and then go to the layer's scratch memory. Those of the
// rows wait in the panel's, where each row belongs to one work-item.
#pragma once

#include "kgen/blocks/tile_walk.hpp"
#include "kgen/kernels/blas/band_argument.hpp"
#include "kgen/kernels/blas/gemv_sum.hpp"

namespace kgen::blas_kernels {

struct BandSweepParameters {
  KGEN_PARAMETERS((int, columns, "COLUMNS", 16, tuned(4, 8, 16, 32), "Columns of a strip"),
                  (int, wgs, "WGS", 128, tuned(1, 32, 64, 128, 256), "Work-items in a group"),
                  (int, vw, "VW", 4, tuned(1, 2, 4, 8, 16).only(), "Vector width, down the columns"),
                  (bool, straight, "STRAIGHT", true, problem(), "Sum the rows, for A * x"),
                  (bool, transposed, "TRANSPOSED", true, problem(), "Sum the columns, for A^T * x"),
                  (bool, aligned, "ALIGNED", false, problem(), "Every column starts at a multiple of VW"))

  static void constrain(const Terms& p, Rules& rules) {
    rules.power_of_two(p.wgs);
    rules.power_of_two(p.columns);
  }
};

/// Adds a vector's halves until one lane is left, which takes a CPU fewer steps than `reduce_lanes` does.
inline Value sum_of_lanes(Builder& k, const Value& vector) {  // NOLINT(misc-no-recursion)
  const int half = vector.type().lanes() / 2;
  if (half == 0) return vector;
  const auto from = [&](int first) { return make_vector(half, [&](int lane) { return vector.lane(first + lane); }); };
  return sum_of_lanes(k, k.let("halved", from(0) + from(half)));
}

/// x holds `vector`, which is computed in the same type as `real`.
inline Program band_sweep_on(Type real, const BandSweepParameters& p, Type vector) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("BandSweep", WorkGroup{c.wgs});
  const BandArgument a(k, real);
  const VectorArgument x(k, "x", vector, Access::read_only);
  const Value lowest = k.scalar("a_lowest", i64);
  const Value highest = k.scalar("a_highest", i64);
  const SweptArgument swept(k, real, Access::read_write);
  k.describe(
      "Any index of `a` from a_lowest to a_highest may be loaded. A panel is a multiple of COLUMNS, and a layer and\n"
      "row_sums_ld of VW. A conjugated pass conjugates x instead, and so leaves the conjugates of its sums.\n"
      "A strip spans less than 2^30 elements.");
  k.global_size({k.launch_size("panels") * c.wgs, k.launch_size("layers")});

  const Type number = real.arithmetic();
  const Value first = k.let("first", k.group_id(0, i64) << swept.panel_shift);
  const Value end = k.let("end", min((k.group_id(0, i64) + 1) << swept.panel_shift, a.n));
  const Value layer = k.let("layer", (a.rows_of_columns(first, first).begin >> swept.layer_shift) + k.group_id(1, i64));
  const auto own_rows = [&](const Value& first_column, const Value& last_column) {
    const Range all = a.rows_of_columns(first_column, last_column);
    return Range{max(all.begin, layer << swept.layer_shift), min(all.end, (layer + 1) << swept.layer_shift)};
  };
  const Range panel_rows = own_rows(first, end - 1);
  k.if_(panel_rows.begin >= panel_rows.end, [&] { k.return_(); });
  const Pointer row_sums = k.let("panel_sums", swept.of_panel(k.group_id(0, i64)));
  const Pointer column_sums = k.let("layer_sums", swept.of_layer(layer));
  const auto each_own_run = [&](const Range& rows, const auto& body) {
    const Value step = c.wgs * c.vw;
    const Value begin = k.let("begin", rows.begin);
    const Value own = k.let("own", (begin & -step) + k.local_id(0) * c.vw);
    const Value stop = k.let("stop", select(begin < rows.end, rows.end, 0));
    k.for_("i", select(own + c.vw > begin, own, own + step), stop, step, body).assume_no_overflow().unroll_by(1);
  };
  if (p.straight) each_own_run(panel_rows, [&](Value i) { row_sums[i].aligned_vector(p.vw) = 0; });

  const bool shares_columns = p.transposed && p.wgs > 1;
  const std::optional<Pointer> shared =
      shares_columns ? std::optional(k.local_tile("shared_sums", number, {c.wgs, c.columns}, Pad{1})) : std::nullopt;
  const auto each_column = [&](const auto& body) { k.unroll("_j", c.columns, body); };
  const auto sweep_strip = [&](Value strip) {
    k.comment("Past the last column, that one is read again, and masked");
    const Value last = k.let("last", min(strip + c.columns, end) - 1);
    const Value count = k.let("count", convert(last - strip + 1, i32));
    const Value corner = k.let("corner", a.column(strip));
    const Value ld = k.let("ld", convert(a.ld + a.growth * strip, i32));
    const Pointer starts = k.registers("starts", i32, c.columns);
    const Pointer xs = k.registers("xs", number, c.columns, 0);
    each_column([&](Value j) {
      const Value column = k.let("column", min(j, count - 1));
      starts[j] = column * ld + convert(a.growth, i32) * (column * (column - 1) >> 1);
      if (p.straight) xs[j] = a.conjugated(a.straight, x[strip + column]);
    });
    // A GPU has too few registers for a sum in each lane.
    const int lanes = p.wgs > 1 ? 1 : p.vw;
    const Pointer sums = k.registers("sums", number.vector(lanes), c.columns, 0);

    // Adds `width` rows. `kept(j, term)` clears the lanes outside the band, whose elements may hold anything.
    const auto add_rows = [&](const Value& i, int width, const auto& load, const auto& kept) {
      const Var x_i = k.var("x_i", number.vector(width), 0);
      if (p.transposed) {
        k.if_(width > 1 && x.inc == 1, [&] { x_i = x.run(i, width, false); }).else_([&] {
          x_i = make_vector(width, [&](int lane) { return x[i + lane]; });
        });
        x_i = a.conjugated(a.transposed, x_i);
      }
      const Pointer held = k.registers("held", number.vector(width), c.columns);
      each_column([&](Value j) { held[j] = load(j); });
      const Var across = k.var("across", number.vector(width), 0);
      each_column([&](Value j) {
        if (p.straight) across += kept(j, held[j] * xs[j]);
        if (!p.transposed) return;
        const Value term = k.let("term", kept(j, held[j] * x_i));
        if (width == lanes) return sums[j] += term;
        sums[j].lane(0) += reduce_lanes(term, Combine::add);
      });
      if (p.straight) row_sums[i].aligned_vector(width) += across;
    };
    const Range rows = own_rows(strip, last);
    each_own_run(rows, [&](Value i) {
      const Pointer here = k.let("here", a.buffer + (corner + i));
      const auto load_run = [&](const Value& j) { return vector_in(here[starts[j]], p.vw, p.aligned); };
      const Value from = k.let("from", Reach::within_int(lowest - corner - i));
      const Value to = k.let("to", Reach::within_int(highest - corner - i));
      const Value least = k.let("least_here", Reach::within_int(a.least + strip - i));
      const Value most = k.let("most_here", Reach::within_int(a.most + strip - i));
      const auto in_band = [&](const Value& lane, const Value& j) {
        return lane >= least + j && lane <= select(j < count, most + j, -1);
      };
      const Value loadable = i + c.vw <= a.m && from <= 0 && starts[c.columns - 1] + c.vw - 1 <= to;
      k.if_(loadable && least + c.columns <= 1 && most >= c.vw - 1 && count == c.columns,
            [&] { add_rows(i, p.vw, load_run, [](const Value&, const Value& term) { return term; }); })
          .else_if(loadable,
                   [&] {
                     const Value lane = k.let("lane", make_vector(p.vw, [&](int n) { return k.literal(i32, n); }));
                     add_rows(i, p.vw, load_run,
                              [&](const Value& j, const Value& term) { return select(in_band(lane, j), term, 0); });
                   })
          .else_([&] {
            k.for_("lane", 0, Reach::within_int(min(a.m - i, c.vw)), [&](Value lane) {
               add_rows(
                   i + lane, 1, [&](const Value& j) { return here[clamp(starts[j] + lane, from, to)]; },
                   [&](const Value& j, const Value& term) { return select(in_band(lane, j), term, 0); });
             }).unroll_by(1);
          });
    });

    if (!p.transposed) return;
    const auto keep = [&](const Value& j, const Value& sum) {
      k.if_(strip + j <= last, [&] { column_sums[strip + j] = sum; });
    };
    if (!shared) return each_column([&](Value j) { keep(j, sum_of_lanes(k, sums[j])); });
    each_column([&](Value j) { (*shared)(k.local_id(0), j) = sums[j]; });
    sum_columns(k, *shared, p.wgs, keep);
    k.barrier();
  };
  k.for_("strip", first, end, c.columns, sweep_strip).assume_no_overflow();
  return program;
}

inline Program band_sweep(Type real, const BandSweepParameters& p) { return band_sweep_on(real, p, real); }

}  // namespace kgen::blas_kernels
