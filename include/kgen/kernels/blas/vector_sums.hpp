// Dot products, sums and norms.
#pragma once

#include <string>
#include <vector>

#include "kgen/kernels/blas/vector_reduce.hpp"

namespace kgen::blas_kernels {

struct Sums {
  std::string name;
  std::vector<const char*> vectors;
  Type result;
  int count = 1;
};

/// `terms(k, elements)` gives a term for each of the sums, and `finish(k, sums)` the result.
template <class Terms, class Finish>
Program sum_of(Type real, const VectorReduceParameters& p, const Sums& sums, const Terms& terms, const Finish& finish) {
  Program program;
  const auto c = p.define(program);
  const Type type = sums.result.arithmetic();
  const auto group_totals = [&](Builder& k, const auto& own) {
    Values totals;
    for (int s = 0; s < sums.count; ++s) totals.push_back(group_reduce(k, "total", own(s), Combine::add));
    return totals;
  };
  {
    Builder& k = program.kernel(sums.name, WorkGroup{c.wgs});
    const SliceWalk walk(k, p, real, sums.vectors);
    const Pointer parts = array_argument(k, "parts", type, Access::read_write);
    const Pointer result = array_argument(k, "result", sums.result, Access::read_write);
    const Pointer own = k.registers("sums", type.vector(p.vw), sums.count, 0);
    walk.each([&](const std::vector<SliceWalk::Run>& runs) {
      std::vector<Values> added;
      for (const SliceWalk::Run& run : runs) added.push_back(terms(k, run.elements));
      for (int s = 0; s < sums.count; ++s) {
        const auto add = [&](const Value& so_far, int run) { return so_far + added[run + 1][s]; };
        const Value term = fold(static_cast<int>(runs.size()) - 1, added[0][s], add);
        (term.type().lanes() == p.vw ? own[s] : own[s].lane(0)) += term;
      }
    });
    const Values totals = group_totals(k, [&](int s) { return reduce_lanes(own[s], Combine::add); });
    k.if_(k.local_id(0) == 0, [&] {
      k.if_(k.group_count(0) == 1, [&] { result[0] = finish(k, totals); }).else_([&] {
        for (int s = 0; s < sums.count; ++s) parts[k.group_id(0, i64) * sums.count + s] = totals[s];
      });
    });
  }
  Builder& k = program.kernel(sums.name + "Finish", WorkGroup{c.wgs});
  const Value slices = k.scalar("slices", i64);
  const Pointer parts = array_argument(k, "parts", type, Access::read_only);
  const Pointer result = array_argument(k, "result", sums.result, Access::read_write);
  k.global_size({c.wgs});
  const Pointer own = k.registers("sums", type, sums.count, 0);
  k.for_("slice", k.local_id(0, i64), slices, c.wgs, [&](Value slice) {
    for (int s = 0; s < sums.count; ++s) own[s] += parts[slice * sums.count + s];
  });
  const Values totals = group_totals(k, [&](int s) { return Value(own[s]); });
  k.if_(k.local_id(0) == 0, [&] { result[0] = finish(k, totals); });
  return program;
}

template <class Term>
Program sum_of(Type real, const VectorReduceParameters& p, const Sums& sums, const Term& term) {
  return sum_of(
      real, p, sums, [&](Builder&, const Values& v) { return Values{term(v)}; },
      [](Builder&, const Values& totals) { return totals[0]; });
}

inline Program dotu(Type real, const VectorReduceParameters& p) {
  return sum_of(real, p, {"Dot", {"x", "y"}, real}, [](const Values& v) { return v[0] * v[1]; });
}

inline Program dotc(Type real, const VectorReduceParameters& p) {
  return sum_of(real, p, {"Dotc", {"x", "y"}, real}, [](const Values& v) { return conj(v[0]) * v[1]; });
}

inline Program sum(Type real, const VectorReduceParameters& p) {
  return sum_of(real, p, {"Sum", {"x"}, real}, [](const Values& v) { return v[0]; });
}

inline Program asum(Type real, const VectorReduceParameters& p) {
  return sum_of(real, p, {"Asum", {"x"}, real.real()}, [](const Values& v) { return abs1(v[0]); });
}

/// Blue's algorithm: huge and tiny numbers are scaled into sums of their own, so that no square leaves the range.
inline Program nrm2(Type real, const VectorReduceParameters& p) {
  // These leave room for 2^35 squares in each sum.
  const double huge = real.real() == f64 ? 0x1p400 : 0x1p40;
  const double scale = real.real() == f64 ? 0x1p600 : 0x1p86;
  const auto squares = [&](Builder& k, const Values& v) {
    const Value x = v[0];
    const Value size = k.let("size", real.is_complex() ? fmax(fabs(real_part(x)), fabs(imag_part(x))) : fabs(x));
    const Value factor =
        k.let("factor", select(size > huge, 1 / scale, select(size < 1 / huge, scale, k.literal(size.type(), 1))));
    const auto square_of = [&](const Value& part) {
      const Value scaled = k.let("scaled", part * factor);
      return scaled * scaled;
    };
    const Value square =
        k.let("square", real.is_complex() ? square_of(real_part(x)) + square_of(imag_part(x)) : square_of(x));
    return Values{select(factor < 1, square, 0), select(factor == 1, square, 0), select(factor > 1, square, 0)};
  };
  const auto root = [&](Builder&, const Values& sums) {
    const Value norm = hypot(hypot(sqrt(sums[0]) * scale, sqrt(sums[1])), sqrt(sums[2]) * (1 / scale));
    const Value all = sums[0] + sums[1] + sums[2];
    return select(isnan(all), all, norm);  // hypot prefers an infinity to a NaN
  };
  return sum_of(real, p, {"Nrm2", {"x"}, real.real(), 3}, squares, root);
}

}  // namespace kgen::blas_kernels
