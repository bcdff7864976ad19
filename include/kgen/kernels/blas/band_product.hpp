// y = alpha * (A + A^T + D) * x + beta * y, where each of the three may be absent: every product of level 2 but gemv.
//
// WAYS work-items share each element of y. They read A themselves, which suits a small or narrow one; or they add up
// what band-sweep has left.
#pragma once

#include "kgen/kernels/blas/band_argument.hpp"
#include "kgen/kernels/blas/gemv_sum.hpp"

namespace kgen::blas_kernels {

/// A diagonal that is not part of the band, though it is stored as if it were.
enum class OwnDiagonal { none, stored, real, unit };

struct BandProductParameters {
  KGEN_PARAMETERS((int, outputs, "OUTPUTS", 32, tuned(32, 64, 128, 256), "Elements of y for each work-group"),
                  (int, ways, "WAYS", 8, tuned(1, 2, 4, 8, 16), "Work-items that share an element"),
                  (int, wgs, "WGS", 256, tuned(1, 64, 128, 256), "Work-items in a group"))

  static void constrain(const Terms& p, Rules& rules) {
    rules.multiple_of(p.wgs, p.ways);
    rules.multiple_of(p.outputs * p.ways, p.wgs);
  }
};

/// x and y hold `vector`, which is computed in the same type as `real`.
inline Program band_product_on(Type real, const BandProductParameters& p, Type vector) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("BandProduct", WorkGroup{c.wgs});
  const Value first = k.scalar("first", i64);
  const Value count = k.scalar("count", i64);
  const BandArgument a(k, real);
  const VectorArgument x(k, "x", vector, Access::read_only);
  const Value diagonal = k.scalar("diagonal", i32);
  const Value alpha = k.scalar("alpha", real);
  const Value beta = k.scalar("beta", real);
  const VectorArgument y(k, "y", vector, Access::read_write);
  const SweptArgument swept(k, real, Access::read_only);
  k.describe(
      "y receives `count` elements of the result, from `first` on. `diagonal` is 0 for none, 1 for the stored one, 2 "
      "for\n"
      "its real part, and 3 for ones. Unless panel_shift is negative, BandSweep has read A, and y may be x.");
  k.global_size({ceil_div(count, c.outputs) * c.wgs});

  const Value start = k.let("start", k.group_id(0, i64) * c.outputs);
  const Value across = c.wgs / c.ways;
  const Sharer sharer{k.let("way", k.local_id(0) / across), c.ways};
  const int ahead = p.wgs > 1 ? 8 : 1;
  const auto add_swept = [&](const Var& sum, const Value& i) {
    const auto add = [&](const Value& pass, const Range& terms, const Value& shift, const auto& sums_of) {
      k.if_(pass != 0 && terms.begin < terms.end, [&] {
        const Value end = k.let("end", ((terms.end - 1) >> shift) + 1);
        // Loads past the end repeat the last. Behind branches, they would wait for one another.
        k.for_("part", (terms.begin >> shift) + sharer.way, end, c.ways * ahead,
               [&](Value part) {
                 const Pointer loaded = k.registers("loaded", real.arithmetic(), ahead);
                 k.unroll("_w", ahead, [&](Value w) { loaded[w] = sums_of(min(part + w * c.ways, end - 1))[i]; });
                 k.unroll("_w", ahead,
                          [&](Value w) { sum += select(part + w * c.ways < end, a.conjugated(pass, loaded[w]), 0); });
               })
            .assume_no_overflow()
            .unroll_by(1);
      });
    };
    add(a.straight, a.columns_of_row(i), swept.panel_shift, [&](const Value& part) { return swept.of_panel(part); });
    add(a.transposed, a.rows_of_columns(i, i), swept.layer_shift,
        [&](const Value& part) { return swept.of_layer(part); });
  };
  const auto finish = [&](const Value& place, const Value& terms) {
    const Value i = k.let("i", first + place);
    const Var total = k.var("total", terms);
    const auto is = [&](OwnDiagonal kind) { return diagonal == static_cast<int>(kind); };
    k.if_(is(OwnDiagonal::unit), [&] { total += x[i]; })
        .else_if(is(OwnDiagonal::real), [&] { total += x[i] * real_part(a(i, i)); })
        .else_if(is(OwnDiagonal::stored), [&] { total += x[i] * a(i, i); });
    total = scaled_by(alpha, total);
    k.if_(beta != 0, [&] { total = add_scaled(beta, y[place], total); });
    y[place] = total;
  };

  const std::optional<Pointer> shared =
      p.ways > 1 ? std::optional(k.local_tile("shared_sums", real.arithmetic(), {c.ways, c.outputs})) : std::nullopt;
  k.for_("output", k.local_id(0) % across, c.outputs, across, [&](Value output) {
     const Var sum = k.var("sum", real.arithmetic(), 0);
     k.if_(start + output < count, [&] {
       const Value i = k.let("i", first + start + output);
       k.if_(swept.panel_shift >= 0, [&] { add_swept(sum, i); }).else_([&] {
         a.add_terms(sum, i, x, {k.literal(i64, 0), max(a.m, a.n)}, sharer);
       });
       if (!shared) finish(start + output, sum);
     });
     if (shared) (*shared)(sharer.way, output) = sum;
   }).unroll_by(1);
  if (!shared) return program;
  sum_columns(k, *shared, p.wgs, [&](const Value& output, const Value& terms) {
    k.if_(start + output < count, [&] { finish(start + output, terms); });
  });
  return program;
}

inline Program band_product(Type real, const BandProductParameters& p) { return band_product_on(real, p, real); }

}  // namespace kgen::blas_kernels
