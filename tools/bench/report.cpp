#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "kgen/version.hpp"

namespace bench {
namespace {

/// In the order of Unit: its name, and its size in work a second.
constexpr std::pair<const char*, double> units[] = {{"GFLOP/s", 1e9}, {"GB/s", 1e9}, {"calls/ms", 1e3}, {"calls/s", 1}};

const char* unit_name(Unit unit) { return units[static_cast<int>(unit)].first; }

double in_units(double rate, Unit unit) { return rate / units[static_cast<int>(unit)].second; }

const char* outcome_name(Timing::Outcome outcome) {
  return outcome == Timing::Outcome::timed ? "timed" : outcome == Timing::Outcome::wrong ? "wrong" : "failed";
}

/// The ratios of one group to one peer.
struct Summary {
  std::size_t count;
  double geometric_mean;
  double median;
  double least;
  double most;
};

/// By group, then peer. A group of one needs none.
std::map<std::pair<std::string, std::string>, Summary> summaries_of(const std::vector<Result>& results) {
  std::map<std::pair<std::string, std::string>, std::vector<double>> groups;
  for (const Result& result : results) {
    for (std::size_t peer = 1; peer < result.timings.size() && !result.group.empty(); ++peer) {
      const double ratio = result.ratio(result.timings[peer]);
      if (ratio > 0) groups[{result.group, result.timings[peer].name}].push_back(ratio);
    }
  }
  std::map<std::pair<std::string, std::string>, Summary> summaries;
  for (auto& [key, ratios] : groups) {
    const std::size_t count = ratios.size();
    if (count == 1) continue;
    std::sort(ratios.begin(), ratios.end());
    double logs = 0;
    for (const double ratio : ratios) logs += std::log(ratio);
    const double median = (ratios[(count - 1) / 2] + ratios[count / 2]) / 2;
    summaries[key] = {count, std::exp(logs / static_cast<double>(count)), median, ratios.front(), ratios.back()};
  }
  return summaries;
}

nlohmann::ordered_json to_json(const Result& result, const Timing& timing) {
  nlohmann::ordered_json json{{"name", timing.name}, {"outcome", outcome_name(timing.outcome)}, {"note", timing.note}};
  if (timing.outcome != Timing::Outcome::failed) json["error"] = timing.error;
  if (timing.outcome != Timing::Outcome::timed) return json;
  json["seconds"] = timing.seconds;
  json["spread"] = timing.spread;
  json["rate"] = in_units(timing.rate, result.unit);
  if (&timing != &result.timings.front() && result.ratio(timing) > 0) json["ratio"] = result.ratio(timing);
  return json;
}

}  // namespace

void print_heading(std::ostream& out, const DeviceDescription& device) {
  out << "Device: " << device.name << ", " << device.compute_units << " compute units, driver " << device.driver << "\n"
      << "Times are medians, with the range between the quartiles. A ratio is the first line's rate over this one's.\n";
}

void print_result(std::ostream& out, const Result& result) {
  out << "\n"
      << result.routine << " " << result.precision << " " << result.label
      << (result.clock == Clock::events ? ", between events\n" : "\n");
  for (const Timing& timing : result.timings) {
    out << "  " << std::left << std::setw(14) << timing.name << std::right << std::fixed;
    if (timing.outcome == Timing::Outcome::timed) {
      out << std::setprecision(1) << std::setw(10) << in_units(timing.rate, result.unit) << " "
          << unit_name(result.unit) << std::setw(11) << timing.seconds * 1e6 << " us" << std::setw(6)
          << timing.spread * 100 << "%";
      if (&timing == &result.timings.front() || result.ratio(timing) == 0) {
        out << std::setw(14) << "";
      } else {
        out << "  ratio" << std::setprecision(3) << std::setw(7) << result.ratio(timing);
      }
    } else {
      out << (timing.outcome == Timing::Outcome::wrong ? " WRONG" : " FAILED");
    }
    if (timing.outcome != Timing::Outcome::failed) {
      out << "  error " << std::scientific << std::setprecision(1) << timing.error;
    }
    out << (timing.note.empty() ? "" : "  ") << timing.note << std::endl;
  }
}

void print_means(std::ostream& out, const std::vector<Result>& results) {
  const char* gap = "\n";
  for (const auto& [key, mean] : summaries_of(results)) {
    out << std::exchange(gap, "") << key.first << ", beside " << key.second << ": geometric mean " << std::fixed
        << std::setprecision(3) << mean.geometric_mean << " of " << mean.count << ", median " << mean.median
        << ", from " << mean.least << " to " << mean.most << "\n";
  }
}

void print_json(std::ostream& out, const std::vector<std::string>& arguments, const DeviceDescription& device,
                const std::vector<Result>& results) {
  using Json = nlohmann::ordered_json;
  Json document{{"kgen", KGEN_VERSION},
                {"arguments", arguments},
                {"device", device.name},
                {"driver", device.driver},
                {"compute_units", device.compute_units},
                {"results", Json::array()},
                {"means", Json::array()}};
  for (const Result& result : results) {
    Json contenders = Json::array();
    for (const Timing& timing : result.timings) contenders.push_back(to_json(result, timing));
    document["results"].push_back({{"routine", result.routine},
                                   {"precision", std::string(1, result.precision)},
                                   {"label", result.label},
                                   {"group", result.group},
                                   {"unit", unit_name(result.unit)},
                                   {"clock", result.clock == Clock::events ? "events" : "host"},
                                   {"contenders", contenders}});
  }
  for (const auto& [key, mean] : summaries_of(results)) {
    document["means"].push_back({{"group", key.first},
                                 {"peer", key.second},
                                 {"count", mean.count},
                                 {"geometric_mean", mean.geometric_mean},
                                 {"median", mean.median},
                                 {"least", mean.least},
                                 {"most", mean.most}});
  }
  out << document.dump(1, ' ', false, Json::error_handler_t::replace) << "\n";
}

}  // namespace bench
