// Scratch memory. Each queue has its own, so that no queue ever waits for another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "kgen/runtime/device.hpp"

namespace kgen::detail::blas {

struct Scratch {
  /// Calls take turns at it: none is enqueued in the middle of another.
  std::mutex mutex;
  std::shared_ptr<Allocation> memory;
};

/// Keeps the scratch memory of the latest queues, and not the queues. A later queue may get an old one's handle, and so
/// its memory. That is safe, since a queue is not deleted before its work has ended.
class ScratchOfQueues {
 public:
  std::shared_ptr<Scratch> of(RawHandle queue) {
    constexpr std::size_t most_queues = 8;
    const std::lock_guard lock(mutex_);
    auto found = std::find_if(kept_.begin(), kept_.end(), [&](const Kept& kept) { return kept.first == queue; });
    if (found == kept_.end()) {
      if (kept_.size() == most_queues) kept_.pop_back();
      found = kept_.emplace(kept_.end(), queue, std::make_shared<Scratch>());
    }
    std::rotate(kept_.begin(), found, found + 1);
    return kept_.front().second;
  }

 private:
  using Kept = std::pair<RawHandle, std::shared_ptr<Scratch>>;

  std::mutex mutex_;
  std::vector<Kept> kept_;
};

}  // namespace kgen::detail::blas
