// What the calls of one Blas share: the queue, the options and the scratch memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "kgen/blas/kernel_cache.hpp"
#include "kgen/blas/operand.hpp"
#include "kgen/blas/options.hpp"
#include "kgen/blas/rehearsal.hpp"
#include "kgen/blas/scratch.hpp"
#include "kgen/blas/search_cache.hpp"
#include "kgen/blas/tuned_choices.hpp"
#include "kgen/tune/spelling.hpp"

namespace kgen::detail::blas {

class Engine {
 public:
  using Choices = std::shared_ptr<const std::deque<TunedChoice>>;

  /// With an empty `queue` it serves only to make others.
  Engine(const std::shared_ptr<const Device>& device, std::shared_ptr<void> queue, const BlasOptions& chosen)
      : Engine(std::make_shared<Shared>(device, chosen), std::move(queue)) {
    if (options.scratch_bytes < std::size_t{1} << 20U) {
      throw ArgumentError("scratch_bytes is " + std::to_string(options.scratch_bytes) + ", but must be 1 MiB or more");
    }
  }
  /// On another queue of the same device.
  Engine(const Engine& parent, std::shared_ptr<void> queue) : Engine(parent.shared_, std::move(queue)) {
    event_ = parent.event_;
  }
  /// On the same queue.
  Engine(const Engine& parent, WantedEvent event) : Engine(parent.shared_, parent.queue_) { event_ = event; }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() {
    const std::lock_guard lock(scratch_->mutex);
    if (scratch_->memory && scratch_->memory->holds_queue) scratch_->memory.reset();
  }

  [[nodiscard]] KernelCache& kernels() const { return *shared_->kernels; }
  [[nodiscard]] const Device& device() const { return kernels().device(); }
  [[nodiscard]] bool has_queue() const { return queue_.use_count() > 0; }

  /// Enqueues the launches, each after the one before, with scratch memory in the places that are held for it.
  RawHandle submit(std::vector<Launch>& launches, Index scratch_bytes, ListView<RawHandle> wait_for) {
    if (scratch_bytes == 0) return device().launch({queue_.get(), launches, wait_for, nullptr, event_});

    const std::lock_guard lock(scratch_->mutex);
    std::shared_ptr<Allocation> scratch = scratch_->memory;
    if (const Index held = scratch ? static_cast<Index>(scratch->bytes) : 0; held < scratch_bytes) {
      scratch = device().allocate(queue_.get(), std::min(scratch_limit, std::max(scratch_bytes, 2 * held)));
      if (!scratch->pooled) scratch_->memory = scratch;
    }
    for (Launch& launch : launches) put_scratch(launch.arguments, scratch->buffer);
    return device().launch({queue_.get(), launches, wait_for, scratch.get(), event_});
  }

  /// The one value-initialised `State` of this Blas, for what a path has found out under its options. Calls on
  /// several threads share it, so it needs a lock of its own.
  template <class State>
  State& state() {
    static const char tag = 0;
    const std::lock_guard lock(shared_->states_mutex);
    std::shared_ptr<void>& held = shared_->states[&tag];
    if (!held) held = std::make_shared<State>();
    return *static_cast<State*>(held.get());
  }

  /// The tuning entries for this work. They are looked up once for each class of shapes.
  Choices tuned_choices(const TuningQuery& query) {
    const std::vector<std::size_t> shape = shape_class({query.shape.begin(), query.shape.end()});
    return shared_->tuned_choices.find({kind_of(query.type), shape, query.routine, query.variant}, [&] {
      const Workload workload{info.name, std::string(query.routine), query.type.name(), shape,
                              std::string(query.variant)};
      auto found = std::make_shared<std::deque<TunedChoice>>();
      for (const TuningEntry& entry : options.tuning.find(workload)) found->emplace_back(entry.choice);
      return found;
    });
  }

  const DeviceInfo& info;
  const BlasOptions& options;
  const Index scratch_limit;
  const GpuFacts& gpu_facts = gpu_facts_of(info);
  const bool cuts_loops_short = info.cuts_loops_short();
  /// The tuner's candidate: calls run it or throw ParameterError. Not to be changed during a call.
  std::optional<TunedChoice> forced;
  /// For a fit: the number, among all that are offered, of the way in which every product is to run.
  Index forced_way = -1;
  /// While there is one, calls are only planned.
  Rehearsal* rehearsal = nullptr;
  /// The main kernel of the latest call.
  std::atomic<const BuiltFamily*> latest = nullptr;

 private:
  /// What does not depend on the queue.
  struct Shared {
    Shared(const std::shared_ptr<const Device>& device, BlasOptions chosen)
        : kernels(KernelCache::of(device)), options(std::move(chosen)) {}

    std::shared_ptr<KernelCache> kernels;
    BlasOptions options;
    ScratchOfQueues scratch;
    SearchCache<std::tuple<Kind, std::vector<std::size_t>, std::string_view, std::string_view>, Choices> tuned_choices;
    std::mutex states_mutex;
    std::map<const void*, std::shared_ptr<void>> states;
  };

  Engine(std::shared_ptr<Shared> shared, std::shared_ptr<void> queue)
      : info(shared->kernels->device().info()),
        options(shared->options),
        scratch_limit(static_cast<Index>(std::min<std::uint64_t>(options.scratch_bytes, info.max_buffer_bytes))),
        shared_(std::move(shared)),
        queue_(std::move(queue)),
        scratch_(shared_->scratch.of(queue_.get())) {}

  // The context goes last, since Intel's runtime does not let a queue or a buffer keep it alive.
  std::shared_ptr<Shared> shared_;
  std::shared_ptr<void> queue_;
  std::shared_ptr<Scratch> scratch_;
  WantedEvent event_ = WantedEvent::any;
};

}  // namespace kgen::detail::blas
