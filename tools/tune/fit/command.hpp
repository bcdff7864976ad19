// kgen-tune --fit and --refit.
#pragma once

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "kgen/blas/gemm/tuned_rates.hpp"
#include "tools/tune/fit/rates.hpp"
#include "tools/tune/fit/survey.hpp"
#include "tools/vendors/described_device.hpp"

namespace kgen::tools::fit {

struct Request {
  std::string device;
  std::vector<std::string> precisions;
  /// In place of random ones.
  std::vector<std::string> shapes;
  double budget_seconds = 0;
  std::uint64_t seed = 0;
  std::ostream* progress = nullptr;
};

inline void add_once(std::vector<Type>& precisions, Type precision) {
  if (std::find(precisions.begin(), precisions.end(), precision) == precisions.end()) precisions.push_back(precision);
}

inline Times measure(const Request& request) {
  std::vector<Type> precisions;
  for (const std::string& typed : request.precisions) {
    for (const std::string& word : detail::words_of(typed, " ,")) add_once(precisions, detail::parse_precision(word));
  }
  if (precisions.empty()) precisions = {f32};
  std::vector<Product> given;
  for (const std::string& text : request.shapes) given.push_back({{}, "NN", checked_shape(text, gemm_routine())});
  const cl::Device device = choose_device(request.device);
  const cl::CommandQueue queue = make_queue(device);
  Times times{device_info(device), {}};
  for (const Type precision : precisions) {
    constexpr std::size_t batch = 30;
    std::mt19937_64 random(request.seed);
    std::vector<Product> products = given;
    while (given.empty() && products.size() < 10 * batch)
      products.push_back(random_product(random, precision, times.device.is_gpu()));
    std::size_t elements = 0;
    for (Product& product : products) {
      product.precision = precision;
      for (std::size_t i = 0; i < 3; ++i) elements = std::max(elements, product.shape[i] * product.shape[(i + 1) % 3]);
    }
    const auto start = std::chrono::steady_clock::now();
    Survey survey(queue, precision, elements, random);
    for (auto next = products.begin(); next != products.end();) {
      const auto count = std::min<std::ptrdiff_t>(batch, products.end() - next);
      survey.add({next, next + count});
      next += count;
      if (request.progress != nullptr)
        *request.progress << precision.name() << ": " << next - products.begin() << " shapes timed\n";
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start + survey.owed();
      if (spent.count() * static_cast<double>(precisions.size()) >= request.budget_seconds) break;
    }
    for (const Product& product : survey.finish()) times.products.push_back(product);
  }
  return times;
}

/// Every third product is held out. A way that this version no longer offers is left out.
inline std::vector<Race> races_in(const Times& times) {
  const auto engine = detail::blas::make_engine(std::make_shared<DescribedDevice>(times.device), nullptr, {});
  std::vector<Race> races;
  std::size_t left_out = 0;
  for (const Product& product : times.products) {
    Race race{product.precision, {}, races.size() % 3 == 2};
    for (const auto& [name, work] : product.ways(*engine)) {
      const auto timed = product.microseconds.find(name);
      if (timed != product.microseconds.end()) race.ways.push_back({work, timed->second * 1000});
    }
    left_out += product.microseconds.size() - race.ways.size();
    if (!race.ways.empty()) races.push_back(race);
  }
  if (races.empty())
    throw ArgumentError("none of the times is of a way in which kgen multiplies on " + times.device.name);
  if (left_out > 0) std::cout << "left out " << left_out << " of the times, whose ways this version lacks\n";
  return races;
}

/// Fits the rates, reports on them, and keeps those of each precision in which they choose no worse than
/// those in force: the output's, which are `present`, or else kgen's own.
inline void fit_and_keep(const Times& times, const Tuning& present, const std::string& output) {
  const std::vector<Race> races = races_in(times);
  const RateTable table = fitted_rates(races);
  std::vector<Type> precisions;
  for (const Race& race : races) add_once(precisions, race.precision);
  std::vector<TuningEntry> entries;
  std::cout << std::fixed << std::setprecision(3);
  for (const Type precision : precisions) {
    std::vector<Race> all;
    std::vector<Race> held_out;
    for (const Race& race : races) {
      if (race.precision == precision) all.push_back(race);
      if (race.precision == precision && race.is_held_out) held_out.push_back(race);
    }
    std::cout << precision.name() << " on " << times.device.name << ": " << all.size() - held_out.size()
              << " shapes fitted, " << held_out.size() << " held out\n";
    RateTable in_force;
    for (std::size_t i = 0; i < detail::blas::kernel_kinds.size(); ++i) {
      const auto kind = static_cast<KernelKind>(i);
      const Rates rates = tuned_rates(present, times.device.name, precision, kind);
      if (rates.kgen_values() != facts_of(kind).rates.kgen_values()) in_force[{precision.name(), kind}] = rates;
    }
    for (const auto& [label, rates] :
         {std::pair(in_force.empty() ? "built in" : "present ", in_force), {"fitted  ", table}}) {
      if (held_out.empty()) continue;
      const Verdict verdict = judge(held_out, rates);
      std::cout << "  " << label << "  mean " << verdict.mean << " of the fastest way, least " << verdict.least
                << ", estimates off by " << verdict.error << "x\n";
    }
    constexpr std::size_t fewest_shapes = 30;
    if (all.size() < fewest_shapes || judge(all, table).mean < judge(all, in_force).mean) {
      std::cout << "  not kept, since "
                << (all.size() < fewest_shapes ? "a fit needs 30 shapes" : "the other rates choose better") << "\n";
      continue;
    }
    for (const auto& [key, rates] : table) {
      if (key.first != precision.name()) continue;
      entries.push_back({{times.device.name, detail::blas::rates_routine, key.first, {1}, ""},
                         {facts_of(key.second).name, to_settings(rates)}});
    }
    std::cout << "  kept in   " << output << (in_force.empty() ? "\n" : ", in place of the present ones\n");
  }
  update_tuning(output, [&](Tuning& tuning) {
    for (const TuningEntry& entry : entries) tuning.replace(entry);
  });
}

}  // namespace kgen::tools::fit
