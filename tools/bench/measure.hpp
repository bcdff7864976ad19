// Checks the contenders of a comparison, then times them in turns.
#pragma once

#include <string>
#include <vector>

#include "harness.hpp"

namespace bench {

struct Timing {
  enum class Outcome { timed, wrong, failed };

  std::string name;
  std::string note;
  Outcome outcome = Outcome::timed;
  double error = 0;
  /// The median time of one run.
  double seconds = 0;
  /// The range between the quartiles, over the median.
  double spread = 0;
  /// Work a second.
  double rate = 0;
};

struct Result {
  std::string routine;
  char precision = 's';
  std::string label;
  std::string group;
  Unit unit = Unit::flops;
  /// Ours comes first.
  std::vector<Timing> timings;
  Clock clock = Clock::host;

  /// Our rate over the peer's, or 0 unless both were timed.
  [[nodiscard]] double ratio(const Timing& peer) const { return peer.rate > 0 ? timings.front().rate / peer.rate : 0; }
};

/// `seconds` is roughly what each contender gets.
Result measure(const Comparison& comparison, double seconds, Clock clock = Clock::host);

}  // namespace bench
