#include "tools/tune/fit/rates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kgen::tools::fit {
namespace {

/// For each product, its ways of one kind.
using Samples = std::vector<std::vector<Timed>>;

/// Errors count by their ratios, and large ones less than by their squares, since a busy machine spoils some times. One
/// that all of a product's ways share counts less, since it misleads no choice among them.
/// Moving a rate costs a little, so one that the times say nothing about stays as it is.
double loss(const Samples& samples, const std::vector<int>& values, const std::vector<int>& built_in) {
  constexpr double usual_error = 0.1;
  constexpr double forgiven = 0.6;
  constexpr double inertia = 0.02;
  Rates rates;
  rates.kgen_assign(values.data());
  double sum = 0;
  std::vector<double> errors;
  for (const std::vector<Timed>& ways : samples) {
    errors.clear();
    for (const Timed& way : ways) errors.push_back(std::log(nanoseconds(way.work, rates) / way.nanoseconds));
    const double shared = std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(ways.size());
    for (const double error : errors) sum += std::hypot(usual_error, error - forgiven * shared);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (built_in[i] > 0) sum += inertia * std::pow(std::log(static_cast<double>(values[i]) / built_in[i]), 2);
  }
  return sum;
}

/// One rate at a time, in ever finer steps. The estimate has corners, which would mislead a gradient.
Rates descend(const Samples& samples, Rates rates) {
  const std::vector<int> built_in = rates.kgen_values();
  std::vector<int> values = built_in;
  double least = loss(samples, values, built_in);
  for (const double step : {2.0, 1.4, 1.2, 1.1, 1.04, 1.015}) {
    for (bool moved = true; std::exchange(moved, false);) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        for (const double factor : {step, 1 / step}) {
          if (built_in[i] == 0) continue;
          std::vector<int> tried = values;
          tried[i] = static_cast<int>(std::clamp(std::round(values[i] * factor), 1.0, 1e9));
          const double now = loss(samples, tried, built_in);
          if (now >= least) continue;
          least = now;
          values = tried;
          moved = true;
        }
      }
    }
  }
  rates.kgen_assign(values.data());
  return rates;
}

}  // namespace

RateTable fitted_rates(const std::vector<Race>& races) {
  std::map<RateTable::key_type, Samples> samples;
  for (const Race& race : races) {
    std::map<KernelKind, std::vector<Timed>> kinds;
    for (const Timed& way : race.ways) {
      // A complex product on the real kernels goes by their rates.
      if (!race.is_held_out && way.work.type == race.precision) kinds[way.work.kind].push_back(way);
    }
    for (const auto& [kind, ways] : kinds) samples[{race.precision.name(), kind}].push_back(ways);
  }
  RateTable table;
  for (const auto& [key, of_kind] : samples) table[key] = descend(of_kind, facts_of(key.second).rates);
  return table;
}

Verdict judge(const std::vector<Race>& races, const RateTable& table) {
  const auto rates_of = [&](const Work& work) {
    const auto found = table.find({work.type.name(), work.kind});
    return found != table.end() ? found->second : facts_of(work.kind).rates;
  };
  const auto cost = [&](const Timed& way) { return cost_of(way.work, rates_of(way.work)); };
  Verdict verdict;
  std::vector<double> errors;
  for (const Race& race : races) {
    const auto least_by = [&](const auto& key) {
      const auto is_less = [&](const Timed& a, const Timed& b) { return key(a) < key(b); };
      return std::min_element(race.ways.begin(), race.ways.end(), is_less)->nanoseconds;
    };
    const double share = least_by([](const Timed& way) { return way.nanoseconds; }) / least_by(cost);
    verdict.mean *= std::pow(share, 1 / static_cast<double>(races.size()));
    verdict.least = std::min(verdict.least, share);
    for (const Timed& way : race.ways) {
      const double ratio = nanoseconds(way.work, rates_of(way.work)) / way.nanoseconds;
      errors.push_back(std::max(ratio, 1 / ratio));
    }
  }
  std::sort(errors.begin(), errors.end());
  if (!errors.empty()) verdict.error = errors[errors.size() / 2];
  return verdict;
}

}  // namespace kgen::tools::fit
