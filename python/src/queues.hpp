// What the package keeps between calls: a Blas for each of PyOpenCL's queues that is in use.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "python/src/job.hpp"

namespace kgen::python {

/// The caller holds Python's lock.
class Queues {
 public:
  /// Also lets go of the queues that the program has dropped. A new one is opened first, to take over their kernels.
  std::shared_ptr<const Queue> find(nanobind::handle queue) {
    auto found = std::find_if(kept_.begin(), kept_.end(), [&](const Kept& kept) { return kept.object.is(queue); });
    if (found == kept_.end()) {
      auto* const handle = reinterpret_cast<cl_command_queue>(nanobind::cast<std::intptr_t>(queue.attr("int_ptr")));
      Kept made{nanobind::borrow(queue), open(handle)};
      found = kept_.insert(kept_.end(), std::move(made));
    }
    std::shared_ptr<const Queue> wanted = found->queue;
    // PyOpenCL's queues take no weak reference, and a driver's own count includes its events.
    const auto is_used = [](const Kept& kept) { return Py_REFCNT(kept.object.ptr()) > 1; };
    const auto unused = std::partition(kept_.begin(), kept_.end(), is_used);
    // They are destroyed last, since Python may then let another thread in.
    const std::vector<Kept> dropped(std::make_move_iterator(unused), std::make_move_iterator(kept_.end()));
    kept_.erase(unused, kept_.end());
    return wanted;
  }

  /// The faster of two entries stays, unless the new ones are `winners`.
  void use(const Tuning& tuning, bool winners) {
    if (winners) {
      for (const TuningEntry& entry : tuning.entries()) options_.tuning.replace(entry);
    } else {
      options_.tuning.merge(tuning);
    }
    for (Kept& kept : kept_) kept.queue = open(kept.queue->handle);
  }

  void release() { std::vector<Kept>().swap(kept_); }

 private:
  struct Kept {
    nanobind::object object;
    std::shared_ptr<const Queue> queue;
  };

  [[nodiscard]] std::shared_ptr<const Queue> open(cl_command_queue handle) const {
    const detail::QueueView view(handle);
    Queue made{detail::OpenClDevice::of(view.context(), view.device()), handle, Blas(view, options_),
               std::make_shared<Copier>()};
    for (const Kept& kept : kept_) {
      if (kept.queue->device == made.device) made.copier = kept.queue->copier;
    }
    return std::make_shared<Queue>(std::move(made));
  }

  BlasOptions options_;
  std::vector<Kept> kept_;
};

}  // namespace kgen::python
