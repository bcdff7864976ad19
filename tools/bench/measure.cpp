#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <exception>

namespace bench {
namespace {

constexpr std::size_t most_rounds = 12;
constexpr std::size_t fewest_rounds = 4;

struct Runner {
  const Contender* contender;
  Timing* timing;
  Clock clock;
  std::size_t batch = 1;
  std::vector<double> seconds = {};
};

double seconds_a_run(const Contender& contender, std::size_t batch, Unit unit) {
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t run = 0; run < batch; ++run) contender.run();
  if (unit != Unit::host_time) contender.wait();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (unit == Unit::host_time) contender.wait();
  return taken.count() / static_cast<double>(batch);
}

double timed_batch(const Runner& runner, Unit unit) {
  const Contender& contender = *runner.contender;
  if (runner.clock == Clock::host) return seconds_a_run(contender, runner.batch, unit);
  const auto batch = [&] {
    for (std::size_t run = 0; run < runner.batch; ++run) contender.run();
  };
  return contender.between_events(batch, runner.batch) / static_cast<double>(runner.batch);
}

/// Takes a step for a contender that is still in the running. One that throws drops out, and the others go on.
template <class Step>
void attempt(Timing& timing, Step step) {
  try {
    if (timing.outcome == Timing::Outcome::timed) step();
  } catch (const std::exception& failure) {
    timing.outcome = Timing::Outcome::failed;
    timing.note = failure.what();
  }
}

void check(const Contender& contender, double tolerance, Timing& timing) {
  timing.seconds = seconds_a_run(contender, 1, Unit::first_call);
  if (contender.seconds) timing.seconds = contender.seconds();
  if (contender.note_after_run) timing.note = contender.note_after_run();
  timing.error = contender.error();
  if (!(timing.error <= std::max(tolerance, contender.tolerance))) timing.outcome = Timing::Outcome::wrong;
}

/// Sizes the batch to fill a round, and returns how long that batch takes.
double calibrate(Runner& runner, double round_seconds, Unit unit) {
  // A full queue makes an enqueue wait for the device. That is not host time, and the host would lose its lead.
  const double most_runs = unit == Unit::host_time || runner.clock == Clock::events ? 100 : 2000;
  double once = 0;
  for (int pass = 0; pass < 2 && once < round_seconds; ++pass) {
    once = seconds_a_run(*runner.contender, runner.batch, unit);
    runner.batch = static_cast<std::size_t>(std::clamp(round_seconds / once, 1.0, most_runs));
  }
  return once * static_cast<double>(runner.batch);
}

void summarise(Runner& runner, double work) {
  std::vector<double>& seconds = runner.seconds;
  std::sort(seconds.begin(), seconds.end());
  const std::size_t last = seconds.size() - 1;
  Timing& timing = *runner.timing;
  timing.seconds = (seconds[last / 2] + seconds[(last + 1) / 2]) / 2;
  timing.spread = (seconds[last - seconds.size() / 4] - seconds[seconds.size() / 4]) / timing.seconds;
  timing.rate = (runner.contender->work > 0 ? runner.contender->work : work) / timing.seconds;
}

}  // namespace

Result measure(const Comparison& comparison, double seconds, Clock clock) {
  // All contenders are timed alike. One that failed to set up has no `error`, and is never timed.
  const auto has_events = [](const Contender& each) { return each.between_events || !each.error; };
  if (comparison.unit == Unit::host_time || comparison.unit == Unit::first_call ||
      !std::all_of(comparison.contenders.begin(), comparison.contenders.end(), has_events))
    clock = Clock::host;
  Result result{
      comparison.routine, comparison.precision, comparison.label, comparison.group, comparison.unit, {}, clock};
  result.timings.reserve(comparison.contenders.size());
  std::vector<Runner> runners;
  double longest_batch = 0;
  for (const Contender& contender : comparison.contenders) {
    Timing& timing = result.timings.emplace_back(Timing{contender.name, contender.note});
    attempt(timing, [&] { check(contender, comparison.tolerance, timing); });
    if (comparison.unit == Unit::first_call) {
      attempt(timing, [&] { timing.rate = 1 / timing.seconds; });
      continue;
    }
    attempt(timing, [&] {
      Runner runner{&contender, &timing, clock};
      longest_batch = std::max(longest_batch, calibrate(runner, seconds / most_rounds, comparison.unit));
      runners.push_back(runner);
    });
  }
  if (runners.empty()) return result;

  const auto rounds =
      static_cast<std::size_t>(std::clamp(2 * seconds / longest_batch, double{fewest_rounds}, double{most_rounds}));
  for (std::size_t round = 0; round < rounds; ++round) {
    // A card slows as it heats, so each round has another contender go first.
    for (std::size_t turn = 0; turn < runners.size(); ++turn) {
      Runner& runner = runners[(round + turn) % runners.size()];
      attempt(*runner.timing, [&] {
        // An untimed run pays for the change of context, and refills the caches.
        seconds_a_run(*runner.contender, 1, comparison.unit);
        runner.seconds.push_back(timed_batch(runner, comparison.unit));
        if (runner.contender->settle) runner.contender->settle();
      });
    }
  }
  for (Runner& runner : runners) attempt(*runner.timing, [&] { summarise(runner, comparison.work); });
  return result;
}

}  // namespace bench
