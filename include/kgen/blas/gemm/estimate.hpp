// The time of a product, from the work that its kernels do and the rates at which a device does each kind of work.
//
// Groups run in rounds of as many as fit on a core. A step along k takes as long as the longest of three things that
// overlap: its groups' arithmetic, their loads, and one wait for memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "kgen/blas/operand.hpp"
#include "kgen/family/parameters.hpp"

namespace kgen::detail::blas {

/// The kernels of one kind share their rates.
enum class KernelKind { pipelined, gemv, mma, wgmma, cpu, cpu_gemv };

/// In nanoseconds for an event, and in femtoseconds for an element or a byte. A rate of 0 takes no part in a fit.
struct Rates {
  KGEN_PARAMETERS((int, call, "CALL", 0, problem(0), "What every call takes on the device"),
                  (int, launch, "LAUNCH", 0, problem(0), "Each launch after the first"),
                  (int, round, "ROUND", 0, problem(0), "Starting a round of groups"),
                  (int, wait, "WAIT", 0, problem(0), "A wait for memory"),
                  (int, part, "PART", 0, problem(0), "Adding one more part of a split-K"),
                  (int, multiply, "MULTIPLY", 0, problem(0), "A multiply-add on one core"),
                  (int, handle, "HANDLE", 0, problem(0), "An element that a core loads singly, or packs"),
                  (int, load, "LOAD", 0, problem(0), "A byte that a core loads while it multiplies"),
                  (int, store, "STORE", 0, problem(0), "A byte of results that a core stores"),
                  (int, memory, "MEMORY", 0, problem(0), "A byte of the matrices, at the whole device's bandwidth"),
                  (int, pass, "PASS", 0, problem(0), "A byte that another launch reads or writes"),
                  (int, exposed, "EXPOSED", 0, problem(0), "How far a step's shorter tasks show, in thousandths"),
                  (int, host_call, "HOST_CALL", 0, problem(0), "The host's time for a call, while the device works"),
                  (int, host_launch, "HOST_LAUNCH", 0, problem(0), "Likewise for each launch after the first"))
};

struct KindFacts {
  const char* name;
  Rates rates;
};

/// In the order of the enum. docs/choosing.md says where each row comes from.
inline constexpr std::array<KindFacts, 6> kernel_kinds = {{
    {"pipelined", {2000, 1900, 1200, 120, 33, 5100, 11000, 1000, 12000, 280, 300, 1, 7500, 4500}},
    {"gemv", {1500, 3000, 190, 170, 10, 6000, 38000, 6500, 30000, 245, 300, 450, 7500, 4500}},
    {"mma", {2500, 2000, 830, 300, 10, 500, 0, 33000, 40000, 240, 170, 1000, 7500, 4500}},
    {"wgmma", {3800, 2200, 150, 100, 1, 265, 0, 9400, 21000, 260, 170, 1000, 8000, 4500}},
    {"cpu", {17000, 0, 200, 0, 0, 13000, 300000, 0, 80000, 50000, 0, 0, 0, 0}},
    {"cpu-gemv", {17000, 6000, 20, 1, 100, 20000, 200000, 30000, 100000, 20000, 50000, 300, 0, 0}},
}};

inline const KindFacts& facts_of(KernelKind kind) { return kernel_kinds[static_cast<std::size_t>(kind)]; }

/// What one way of computing a product does. Amounts are weighted, so that one rate serves all of a kind's kernels.
struct Work {
  KernelKind kind = KernelKind::pipelined;
  /// The precision that the main kernel multiplies in.
  Type type;
  Index cores = 1;
  /// Work-groups, or the tiles that persistent ones take in turn.
  Index jobs = 1;
  /// The jobs that a core runs at once.
  Index resident = 1;
  /// Of each job.
  Index steps = 1;
  double stored_bytes = 0;
  /// Shorter jobs, which a launch of their own runs after those.
  Index tail_jobs = 0;
  Index tail_steps = 0;

  /// Of each step.
  double multiply_adds = 0;
  double handled = 0;
  double loaded_bytes = 0;
  double waits = 1;
  /// A group multiplies only after its wait, so it takes other groups to hide that.
  bool waits_in_turn = true;

  /// What the main kernel must read and write at least once.
  double matrix_bytes = 0;
  /// Of the launches beside the main one: copies, and split-K's sum.
  Index launches = 0;
  double passed_bytes = 0;
  Index parts = 0;

  /// Its main kernel is not one of the few that serve most shapes.
  bool is_rare = false;

  void add_pass(double bytes, Index count = 1) {
    launches += count;
    passed_bytes += bytes;
  }
};

inline double nanoseconds(const Work& work, const Rates& rates) {
  constexpr double femtosecond = 1e-6;
  const auto real = [](Index count) { return static_cast<double>(count); };
  // Things that overlap take a little longer than the longest of them.
  const auto overlapped = [](double a, double b, double c = 0) { return std::cbrt(a * a * a + b * b * b + c * c * c); };
  const auto step = [&](double a, double b, double c) {
    const double longest = std::max({a, b, c});
    return longest + (overlapped(a, b, c) - longest) * rates.exposed / 1000;
  };
  const double arithmetic = (work.multiply_adds * rates.multiply + work.handled * rates.handle) * femtosecond;
  const double wait = work.waits * rates.wait + (work.waits_in_turn ? arithmetic : 0);
  const auto in_cores = [&](Index jobs, Index steps) {
    if (jobs == 0) return 0.0;
    const auto round = [&](Index count) {
      const double together = real(ceil_div(count, work.cores));
      // Cores share the way to the cache, so loads are quicker while some are idle.
      const double busy_share = std::min(1.0, real(count) / real(work.cores));
      const double loads = work.loaded_bytes * rates.load * femtosecond * (0.35 + 0.65 * busy_share);
      return rates.round + real(steps) * step(together * arithmetic, together * loads, wait) +
             together * work.stored_bytes * rates.store * femtosecond;
    };
    const Index at_once = work.cores * work.resident;
    const Index full_rounds = (jobs - 1) / at_once;
    return (full_rounds > 0 ? real(full_rounds) * round(at_once) : 0) + round(jobs - full_rounds * at_once);
  };
  const double device = rates.call +
                        overlapped(in_cores(work.jobs, work.steps) + in_cores(work.tail_jobs, work.tail_steps),
                                   work.matrix_bytes * rates.memory * femtosecond) +
                        real(work.launches) * rates.launch + real(work.parts) * rates.part +
                        work.passed_bytes * rates.pass * femtosecond;
  // Calls in a row keep the host and the device busy together, but the one that waits is needed for other work.
  const double host = rates.host_call + real(work.launches) * rates.host_launch;
  return std::max(device, host) + std::min(device, host) / 16;
}

/// What ways are ranked by. A kernel that serves few shapes must save a sixth of the time, to repay its build.
inline double cost_of(const Work& work, const Rates& rates) {
  return nanoseconds(work, rates) * (work.is_rare ? 1.2 : 1);
}

/// A way to compute a product, as a fit sees it.
struct NamedWork {
  std::string name;
  Work work;
};

}  // namespace kgen::detail::blas
