// What a comparison found.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kgen/compare/elements.hpp"

namespace kgen {

struct ComparedBuffer {
  /// From the best to the worst.
  enum class Verdict {
    identical,
    close,      // within the plan's tolerance
    reordered,  // the same elements, in an order that changes from one run of the original to the next
    varies,     // no further from the original than the original is from itself
    different,
    overrun,  // the new side wrote outside it
  };

  std::string name;
  /// As in `float4[1024]`.
  std::string type;
  Verdict verdict = Verdict::identical;
  /// Elements that the original changed.
  std::size_t written = 0;
  /// Elements in which the two sides differ, and the first of them.
  std::size_t differing = 0;
  std::size_t first = 0;
  /// The worst error. For integers it is their difference, and for a NaN against a number UINT64_MAX.
  std::uint64_t ulps = 0;
  /// All of this in words.
  std::string summary = {};

  [[nodiscard]] bool agrees() const { return verdict < Verdict::different; }
};

struct CompareResult {
  /// A line for each launch with its sizes and scalars, the defaults among them.
  std::vector<std::string> launches;
  std::vector<ComparedBuffer> buffers;
  /// The median time of all the launches on the device, or 0 if they were not timed.
  double old_seconds = 0;
  double new_seconds = 0;
  int timed_runs = 0;

  [[nodiscard]] bool agree() const {
    return std::all_of(buffers.begin(), buffers.end(), [](const ComparedBuffer& buffer) { return buffer.agrees(); });
  }

  /// Above 1 if the new side is the faster, and 0 if they were not timed.
  [[nodiscard]] double speed() const { return new_seconds > 0 ? old_seconds / new_seconds : 0; }

  /// The report that kgen-compare prints.
  [[nodiscard]] std::string text() const {
    using detail::comparing::number_text;
    std::string text;
    for (const std::string& launch : launches) text += launch + "\n";
    std::size_t width = 0;
    for (const ComparedBuffer& buffer : buffers) width = std::max(width, buffer.name.size() + buffer.type.size());
    for (const ComparedBuffer& buffer : buffers) {
      const std::string gap(width + 2 - buffer.name.size() - buffer.type.size(), ' ');
      text += "  " + buffer.name + ": " + buffer.type + gap + buffer.summary + "\n";
    }
    if (timed_runs > 0) {
      text += "old " + number_text(1e3 * old_seconds, 4) + " ms, new " + number_text(1e3 * new_seconds, 4) +
              " ms: speed " + number_text(speed(), 3) + " (medians of " + std::to_string(timed_runs) + " turns)\n";
    }
    return text + (agree() ? "They agree.\n" : "They differ.\n");
  }
};

}  // namespace kgen
