// amax, amin, max and min.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "kgen/kernels/blas/vector_reduce.hpp"

namespace kgen::blas_kernels {

/// The index of the first element with the greatest key. As in the reference BLAS, a NaN wins only if it comes first.
inline Program search(Type real, const VectorReduceParameters& p) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Program program;
  const auto c = p.define(program);
  const Type type = real.real().arithmetic();
  // The group's greatest key, and the least index that has it.
  const auto group_best = [](Builder& k, const Value& key, const Value& index) {
    const Value best = group_reduce(k, "best", key, Combine::max);
    const Value candidate = select(key == best, index, std::numeric_limits<std::int64_t>::max());
    return std::pair(best, group_reduce(k, "winner", candidate, Combine::min));
  };
  {
    Builder& k = program.kernel("Search", WorkGroup{c.wgs});
    k.describe("The key is sign * x, of which a complex x gives its real part; or with `absolute`, sign * |x|.");
    const SliceWalk walk(k, p, real, {"x"});
    const Value absolute = k.scalar("absolute", i32);
    const Value sign = k.scalar("sign", type);
    const Pointer keys = array_argument(k, "keys", type, Access::read_write);
    const Pointer indices = array_argument(k, "indices", i64, Access::read_write);
    const Pointer result = array_argument(k, "result", u32, Access::read_write);
    const auto key_of = [&](const Value& x) { return select(absolute, abs1(x), real_part(x)) * sign; };

    const Var key = k.var("key", type, -infinity);
    const Var place = k.var("place", i32, 0);
    k.if_(k.global_id(0, i64) == 0 && !walk.is_empty(),
          [&] { k.if_(isnan(key_of(walk.first_element())), [&] { key = infinity; }); });
    const auto offer = [&](const Value& next, const Value& where) {
      k.if_(next > key || (next == key && where < place), [&] {
        key = next;
        place = where;
      });
    };
    const Var lane_keys = k.var("lane_keys", type.vector(p.vw), -infinity);
    const Var lane_places = k.var("lane_places", i32.vector(p.vw), 0);
    walk.each([&](const std::vector<SliceWalk::Run>& runs) {
      for (const SliceWalk::Run& run : runs) {
        const Value next = k.let("next", key_of(run.elements[0]));
        if (next.type().lanes() != p.vw) return offer(next, run.place);
        const Value beats = next > lane_keys;
        const Value wins =
            k.let("wins", walk.goes_in_order() ? beats : beats || (next == lane_keys && run.place < lane_places));
        lane_places = select(wins, run.place, lane_places);
        lane_keys = select(wins, next, lane_keys);
      }
    });
    for (int lane = 0; lane < p.vw; ++lane) offer(lane_keys.lane(lane), lane_places.lane(lane) + lane);
    const auto best = group_best(k, key, walk.begin() + place);
    k.if_(k.local_id(0) == 0, [&] {
      k.if_(k.group_count(0) == 1, [&] { result[0] = convert(best.second, u32); }).else_([&] {
        keys[k.group_id(0, i64)] = best.first;
        indices[k.group_id(0, i64)] = best.second;
      });
    });
  }
  Builder& k = program.kernel("SearchFinish", WorkGroup{c.wgs});
  const Value slices = k.scalar("slices", i64);
  const Pointer keys = array_argument(k, "keys", type, Access::read_only);
  const Pointer indices = array_argument(k, "indices", i64, Access::read_only);
  const Pointer result = array_argument(k, "result", u32, Access::read_write);
  k.global_size({c.wgs});
  const Var key = k.var("key", type, -infinity);
  const Var index = k.var("index", i64, 0);
  k.for_("slice", k.local_id(0, i64), slices, c.wgs, [&](Value slice) {
    k.if_(keys[slice] > key, [&] {
      key = keys[slice];
      index = indices[slice];
    });
  });
  const Value winner = group_best(k, key, index).second;
  k.if_(k.local_id(0) == 0, [&] { result[0] = convert(winner, u32); });
  return program;
}

}  // namespace kgen::blas_kernels
