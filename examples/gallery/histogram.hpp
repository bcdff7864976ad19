// Counts the bytes of a buffer. Each work-group counts in local memory, and then adds its bins to the result.
#pragma once

#include <cstdint>

#include "contest.hpp"

namespace gallery {

/// It adds to `bins`. Any number of groups will do.
inline Program histogram(const Tuning& t) {
  Program program;
  auto& k = program.kernel("histogram", WorkGroup{t.group});
  const auto count = k.scalar("count", i32);
  const auto bytes = k.input("bytes", u8);
  const auto bins = k.output("bins", u32);
  const auto own = k.local_tile("own", u32, 256);
  const bool alone = t.group == 1;  // then nothing competes for a bin, or for a cache line

  shared_loop(k, "bin", 256, Team::group(k), [&](Value bin) { own[bin] = 0; });
  k.barrier();
  vector_loop(k, "i", count, 16, Team::grid(k, alone ? kgen::Deal::runs : kgen::Deal::interleaved),
              [&](Value i, int n) {
                const auto some = k.let("some", bytes[i].aligned_vector(n));
                for (int lane = 0; lane < n; lane++)
                  alone ? own[some.lane(lane)] += 1 : k.atomic(kgen::Atomic::add, own[some.lane(lane)], 1);
              });
  k.barrier();
  shared_loop(k, "bin", 256, Team::group(k), [&](Value bin) { k.atomic(kgen::Atomic::add, bins[bin], own[bin]); });
  return program;
}

inline void run_histogram(const Contest& c) {
  const int count = c.size(100'003, 8'000'003, 100'000'003);
  const auto x = random_values<std::uint8_t>(count, 0, 256);
  std::vector<std::uint32_t> expected(256);
  for (const std::uint8_t byte : x) expected[byte]++;
  const cl::Buffer bytes = c.upload(x);
  const cl::Buffer bins = c.upload(std::vector<std::uint32_t>(256));
  const Tuning t = c.tuning();
  c.run(
      "histogram", histogram(t), t, count,
      [&](const kgen::Module& m) {
        m.kernel()(c.queue, {count, bytes, bins}, kgen::Grid(t.groups * t.group));
      },
      [&] { return c.holds(bins, expected); });
}

}  // namespace gallery
