// An inclusive prefix sum, in two launches. The first totals each work-group's chunk. In the second, a group adds up
// the chunks before its own, and then scans its own.
#pragma once

#include <cstdint>
#include <numeric>

#include "contest.hpp"

namespace gallery {

/// The arguments that both kernels begin with, and this group's part of the input.
struct Chunk {
  Chunk(Builder& k, const Tuning& t)
      : count(k.scalar("count", i32)),
        full(k.let("full", round_up(ceil_div(count, k.group_count(0)), t.group * t.lanes))),
        start(k.let("start", min(k.group_id(0) * full, count))),
        length(k.let("length", min(full, count - start))),
        values(k.let("x", k.input("in", u32) + start)) {}

  Value count, full, start, length;
  kgen::Pointer values;
};

inline Value sum_of(Builder& k, const Tuning& t, const kgen::Pointer& values, const Value& length) {
  const auto term = [&](Value i, int n) { return values[i].aligned_vector(n); };
  const auto own = vector_reduce(k, "own", length, t.lanes, Team::group(k), 0U, Combine::add, term);
  return group_reduce(k, "sum", own, Combine::add);
}

inline void total_chunks(Builder& k, const Tuning& t) {
  const Chunk chunk(k, t);
  const auto totals = k.output("totals", u32);
  const auto sum = sum_of(k, t, chunk.values, chunk.length);
  k.if_(k.local_id(0) == 0, [&] { totals[k.group_id(0)] = sum; });
}

inline void scan_chunks(Builder& k, const Tuning& t) {
  const Chunk chunk(k, t);
  const auto carry = k.var("carry", sum_of(k, t, k.input("totals", u32), k.group_id(0)));
  const auto y = k.let("y", k.output("out", u32) + chunk.start);
  k.for_("first", 0, chunk.length, t.group * t.lanes, [&](Value first) {
    const auto i = k.let("i", first + k.local_id(0) * t.lanes);
    const auto sums = k.var("sums", guarded_load(k, "loaded", chunk.values, chunk.length, i, t.lanes));
    for (int by = 1; by < t.lanes; by *= 2) {
      sums +=
          kgen::make_vector(t.lanes, [&](int lane) { return lane < by ? k.literal(u32, 0) : sums.lane(lane - by); });
    }
    const auto scan = group_scan(k, "scan", sums.lane(t.lanes - 1), carry, Combine::add);
    guarded_store(k, y, chunk.length, i, sums + scan.exclusive);
    carry = scan.total;
  });
}

/// Any number of groups will do, if both launches have the same. `totals` has an element for each.
inline Program prefix_sum(const Tuning& t) {
  Program program;
  total_chunks(program.kernel("total_chunks", WorkGroup{t.group}), t);
  scan_chunks(program.kernel("scan_chunks", WorkGroup{t.group}), t);
  return program;
}

inline void run_prefix_sum(const Contest& c) {
  const int count = c.size(100'003, 4'000'003, 40'000'003);
  const auto x = random_values<std::uint32_t>(count, 0, 100);
  std::vector<std::uint32_t> expected(count);
  std::partial_sum(x.begin(), x.end(), expected.begin());
  const Tuning t = c.tuning();
  const cl::Buffer in = c.upload(x);
  const cl::Buffer totals = c.upload(std::vector<std::uint32_t>(t.groups));
  const cl::Buffer out = c.upload(std::vector<std::uint32_t>(count));
  const auto launch = [&](const kgen::Module& m) {
    m.kernel("total_chunks")(c.queue, {count, in, totals}, kgen::Grid(t.groups * t.group));
    m.kernel("scan_chunks")(c.queue, {count, in, totals, out}, kgen::Grid(t.groups * t.group));
  };
  c.run("prefix_sum", prefix_sum(t), t, 8.0 * count, launch, [&] { return c.holds(out, expected); });
}

}  // namespace gallery
