// The steps of a comparison. They are apart so that kgen-compare can tell which side crashed.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "kgen/compare/judge.hpp"
#include "kgen/compare/setup.hpp"

namespace kgen::detail::comparing {

class Comparer {
 public:
  /// Builds both sides, and runs the original twice.
  Comparer(QueueView queue, const KernelText& original, const KernelText& candidate, ComparePlan plan)
      : plan_(std::move(plan)), setup_(queue, original, candidate, plan_) {
    const std::vector<Bytes> results = results_of(setup_.old_side);
    std::size_t written = 0;
    std::size_t nans = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const TestBuffer& buffer = setup_.buffers[i];
      if (const std::string place = overrun(buffer, results[i]); !place.empty()) {
        refuse("writes outside " + buffer.name + ", which has " + sizes_text(buffer.size) + " elements, at " + place);
      }
      const Judge& judge = judges_.emplace_back(buffer.element, buffer.inside(buffer.input), buffer.inside(results[i]));
      written += judge.written();
      nans += judge.nans();
    }
    if (written == 0) refuse("changes no buffer, so there is nothing to compare");
    if (written == nans) refuse("writes only NaNs, so there is nothing to compare");
    run_original_again();
  }

  /// Runs the new side twice, since it may have a race that the original lacks.
  CompareResult check() {
    CompareResult result{setup_.lines, {}};
    const std::vector<Bytes> first = results_of(setup_.new_side);
    const std::vector<Bytes> second = results_of(setup_.new_side);
    // A race may show in only some runs, so the original gets more chances before a difference counts.
    for (int runs = 2;; runs *= 4) {
      result.buffers.clear();
      for (std::size_t i = 0; i < first.size(); ++i) {
        const ComparedBuffer one = judged(i, first[i]);
        const ComparedBuffer other = second[i] == first[i] ? one : judged(i, second[i]);
        result.buffers.push_back(other.verdict > one.verdict ? other : one);
      }
      if (result.agree() || runs >= most_runs) return result;
      for (int run = runs; run < 4 * runs; ++run) run_original_again();
    }
  }

  /// Each side goes first in every other turn, and each run starts from the same inputs.
  void time(CompareResult& result) {
    const auto overran = [](const ComparedBuffer& buffer) {
      return buffer.verdict == ComparedBuffer::Verdict::overrun;
    };
    if (!(plan_.seconds > 0) || std::any_of(result.buffers.begin(), result.buffers.end(), overran)) return;
    std::vector<double> old_times;
    std::vector<double> new_times;
    const auto start = std::chrono::steady_clock::now();
    const auto spent = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
    for (int turn = 0; turn < 4 || (turn < 100'000 && spent() < plan_.seconds); ++turn) {
      for (const bool is_old : {turn % 2 == 0, turn % 2 != 0}) {
        for (std::size_t i = 0; i < judges_.size(); ++i) {
          if (judges_[i].written() + result.buffers[i].differing > 0) restore(setup_.buffers[i]);
        }
        (is_old ? old_times : new_times)
            .push_back(setup_.rig.run((is_old ? setup_.old_side : setup_.new_side).launches));
      }
    }
    result.old_seconds = median(old_times);
    result.new_seconds = median(new_times);
    result.timed_runs = static_cast<int>(old_times.size());
  }

 private:
  static constexpr int most_runs = 8;

  static double median(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw ArgumentError(setup_.old_side.name + " " + cause + ". Give sizes and values that suit it. It ran as " +
                        joined(setup_.lines, "; "));
  }

  void restore(const TestBuffer& buffer) const { setup_.rig.write(buffer.memory, buffer.input); }

  [[nodiscard]] std::vector<Bytes> results_of(const Side& side) const {
    for (const TestBuffer& buffer : setup_.buffers) restore(buffer);
    about(side.name, [&] { setup_.rig.run(side.launches); });
    std::vector<Bytes> results;
    for (const TestBuffer& buffer : setup_.buffers) results.push_back(setup_.rig.read(buffer.memory));
    return results;
  }

  void run_original_again() {
    const std::vector<Bytes> results = results_of(setup_.old_side);
    for (std::size_t i = 0; i < results.size(); ++i) judges_[i].witness(setup_.buffers[i].inside(results[i]));
  }

  /// The index of the furthest element that changed in a guard band, or nothing.
  static std::string overrun(const TestBuffer& buffer, const Bytes& whole) {
    for (std::size_t i = 0; i < buffer.band; ++i) {
      const std::size_t last = whole.size() - 1 - i;
      const std::size_t bytes = buffer.element.bytes;
      if (whole[last] != buffer.input[last]) return "[" + std::to_string((last - buffer.band) / bytes) + "]";
      if (whole[i] != buffer.input[i]) return "[-" + std::to_string((buffer.band - i + bytes - 1) / bytes) + "]";
    }
    return "";
  }

  [[nodiscard]] ComparedBuffer judged(std::size_t index, const Bytes& whole) const {
    const TestBuffer& buffer = setup_.buffers[index];
    ComparedBuffer found = judges_[index](buffer.inside(whole), plan_);
    found.name = buffer.name;
    found.type = buffer.element.name + "[" + sizes_text(buffer.size) + "]";
    if (const std::string place = overrun(buffer, whole); !place.empty()) {
      found.verdict = ComparedBuffer::Verdict::overrun;
      found.summary =
          "OVERRUN: " + setup_.new_side.name + " writes outside it, at " + place + "; inside, " + found.summary;
    }
    return found;
  }

  ComparePlan plan_;
  Setup setup_;
  std::vector<Judge> judges_;
};

}  // namespace kgen::detail::comparing
