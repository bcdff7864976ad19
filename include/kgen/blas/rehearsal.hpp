// Blas::prepare. Calls are planned and not run, with stand-ins for the kernels that they lack. Those are then built
// side by side.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kgen/blas/kernel_cache.hpp"

namespace kgen::detail::blas {

class Rehearsal {
 public:
  /// As KernelCache::find_or_build, except that a kernel which has not been tried gets a stand-in.
  const BuiltFamily& find(KernelCache& cache, KernelKey key, Callback<Source()> generate,
                          Callback<Settings()> settings) {
    const std::lock_guard lock(mutex_);
    auto place = wanted_.find(key);
    if (place == wanted_.end() ? cache.has_tried(key) : place->second.tried)
      return cache.find_or_build(std::move(key), generate, settings);
    if (place != wanted_.end()) return place->second.stand_in;
    Wanted wanted{generate(), {{std::string(key.family), settings()}, {}}};
    for (const EntryPoint& entry : wanted.source.entries)
      wanted.stand_in.entries.push_back(std::make_shared<BuiltKernel>(entry));
    return wanted_.emplace(std::move(key), std::move(wanted)).first->second.stand_in;
  }

  /// Builds what the stand-ins stood for. Returns false if the device refused one: the calls would then plan otherwise.
  bool build(KernelCache& cache) {
    std::vector<std::pair<const KernelKey, Wanted>*> jobs;
    for (auto& each : wanted_) {
      if (!std::exchange(each.second.tried, true)) jobs.push_back(&each);
    }
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> all_built = true;
    const auto work = [&] {
      for (std::size_t job = next++; job < jobs.size(); job = next++) {
        Wanted& wanted = jobs[job]->second;
        try {
          cache.find_or_build(
              jobs[job]->first, [&] { return std::move(wanted.source); },
              [&] { return wanted.stand_in.choice.settings; });
        } catch (const Misfit&) {
          all_built = false;
        }
      }
    };
    std::vector<std::future<void>> workers(
        std::min<std::size_t>(jobs.size(), std::max(1U, std::thread::hardware_concurrency())));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    return all_built;
  }

 private:
  struct Wanted {
    Source source;
    BuiltFamily stand_in;
    bool tried = false;
  };

  std::mutex mutex_;
  std::unordered_map<KernelKey, Wanted, KernelKey::Hash> wanted_;
};

}  // namespace kgen::detail::blas
