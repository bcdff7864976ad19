// The kernels that have been built for a device in a context, found by family and parameters without generating
// anything. Every Blas there shares them, so nothing here may depend on BlasOptions.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kgen/blas/gemm/gpu_facts.hpp"
#include "kgen/kgen.hpp"
#include "kgen/runtime/device.hpp"
#include "kgen/runtime/weak_cache.hpp"
#include "kgen/tune/tuning.hpp"

namespace kgen::detail::blas {

struct BuiltFamily {
  Choice choice;
  BuiltKernels entries;
};

/// What a model must keep a kernel within.
struct Allowance {
  std::size_t work_items = 0;
  std::size_t local_bytes = 0;

  [[nodiscard]] Allowance within(const Allowance& other) const {
    return {std::min(work_items, other.work_items), std::min(local_bytes, other.local_bytes)};
  }
  friend bool operator<(const Allowance& a, const Allowance& b) {
    return std::tie(a.work_items, a.local_bytes) < std::tie(b.work_items, b.local_bytes);
  }
};

/// A kernel that the device cannot build, or cannot launch once it is built. A Plan catches it, and tries a smaller
/// one.
struct Misfit : std::exception {
  std::string_view family;
  /// What the kernel asked for, and what is worth trying next.
  Allowance asked;
  Allowance next;
  /// The error for the caller, if nothing smaller will do either.
  std::exception_ptr cause;
};

struct KernelKey {
  /// A string literal.
  std::string_view family;
  Kind precision = Kind::none;
  /// Tells apart programs that differ in more than their parameters.
  std::uint64_t variant = 0;
  std::vector<int> parameters;

  friend bool operator==(const KernelKey& a, const KernelKey& b) {
    return std::tie(a.precision, a.variant, a.parameters, a.family) ==
           std::tie(b.precision, b.variant, b.parameters, b.family);
  }

  struct Hash {
    std::size_t operator()(const KernelKey& key) const {
      std::size_t hash = key.variant * 31 + static_cast<std::size_t>(key.precision);
      for (const int value : key.parameters) hash = hash * 31 + static_cast<std::size_t>(value);
      return hash;
    }
  };
};

class KernelCache {
 public:
  explicit KernelCache(std::shared_ptr<const Device> device) : device_(std::move(device)) {}

  /// It goes with the device's last Blas, so it keeps no context alive after that.
  static std::shared_ptr<KernelCache> of(const std::shared_ptr<const Device>& device) {
    return find_living<KernelCache>(device.get(), [&] { return std::make_shared<KernelCache>(device); });
  }

  [[nodiscard]] const Device& device() const { return *device_; }

  /// Builds each key's program once, and keys with the same source share it. A thread that builds holds up only those
  /// that want the same kernel.
  const BuiltFamily& find_or_build(KernelKey key, Callback<Source()> generate, Callback<Settings()> settings) {
    const std::string_view family = key.family;
    Slot& slot = slot_for(slots_, std::move(key));
    const std::lock_guard lock(slot.mutex);
    if (slot.built) return *slot.built;
    if (slot.refusal && slot.era == era_) std::rethrow_exception(slot.refusal);
    slot.refusal = nullptr;
    slot.era = era_;
    try {
      const Source source = generate();
      return slot.built.emplace(BuiltFamily{{std::string(family), settings()}, find_or_build(family, source)});
    } catch (const ParameterError&) {
      slot.refusal = std::current_exception();  // the same parameters would be refused again
    } catch (const Misfit&) {
      slot.refusal = std::current_exception();
    }
    std::rethrow_exception(slot.refusal);
  }

  [[nodiscard]] bool has_tried(const KernelKey& key) {
    const std::lock_guard lock(mutex_);
    return slots_.count(key) > 0;
  }

  /// For when no kernel at all would build. The cause may then be one that passes, such as a full disk.
  void forget_refusals() { ++era_; }

  /// The device, as a model sees it after a Misfit.
  const DeviceInfo& device_within(const Allowance& allowance) {
    const std::lock_guard lock(mutex_);
    const auto [place, is_new] = smaller_devices_.try_emplace(allowance, device_->info());
    if (is_new) {
      place->second.max_work_group_size = allowance.work_items;
      place->second.local_bytes = allowance.local_bytes;
    }
    return place->second;
  }

  /// Numbers epilogues by their text, from 1, so that equal ones share their kernels.
  std::uint64_t epilogue_number(const std::string& text) {
    const std::lock_guard lock(mutex_);
    return epilogues_.try_emplace(text, epilogues_.size() + 1).first->second;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<BuiltFamily> built;
    std::exception_ptr refusal;
    std::uint64_t era = 0;
  };

  struct ProgramSlot {
    std::mutex mutex;
    BuiltKernels entries;
  };

  BuiltKernels find_or_build(std::string_view family, const Source& source) {
    ProgramSlot& slot = slot_for(programs_, cat({source.build_options, "\n", source.text}));
    const std::lock_guard lock(slot.mutex);
    if (slot.entries.empty()) slot.entries = build(family, source);
    return slot.entries;
  }

  /// The entries of a source, built and known to launch. Throws Misfit if they are not.
  [[nodiscard]] BuiltKernels build(std::string_view family, const Source& source) const {
    Misfit misfit;
    misfit.family = family;
    for (const EntryPoint& entry : source.entries) {
      const std::array<std::size_t, 3>& group = entry.work_group.value();
      misfit.asked = {std::max(misfit.asked.work_items, group[0] * group[1] * group[2]),
                      std::max(misfit.asked.local_bytes, entry.local_bytes)};
    }
    // Compilers word a lack of resources in many ways, so every failure counts as one. Local memory is the usual cause.
    misfit.next = {SIZE_MAX, misfit.asked.local_bytes > 0 ? misfit.asked.local_bytes * 3 / 4 : SIZE_MAX};
    try {
      BuiltProgram built = device_->build(source, {});
      for (const std::shared_ptr<BuiltKernel>& kernel : built.kernels) {
        const KernelLimits& limits = kernel->limits;
        check_local_bytes(device_->info(), kernel->entry(), limits.local_bytes);
        if (limits.work_items < misfit.asked.work_items) misfit.next = {limits.work_items, SIZE_MAX};
        check_own_limit(kernel->entry(), *kernel->entry().work_group, limits.work_items);
      }
      return std::move(built.kernels);
    } catch (const ParameterError&) {
      misfit.cause = std::current_exception();
    } catch (const BuildError&) {
      misfit.cause = std::current_exception();
    }
    throw Misfit(std::move(misfit));
  }

  template <class Slots>
  typename Slots::mapped_type& slot_for(Slots& slots, typename Slots::key_type key) {
    const std::lock_guard lock(mutex_);
    return slots[std::move(key)];
  }

  std::shared_ptr<const Device> device_;
  std::mutex mutex_;
  std::unordered_map<KernelKey, Slot, KernelKey::Hash> slots_;
  std::unordered_map<std::string, ProgramSlot> programs_;
  std::map<Allowance, DeviceInfo> smaller_devices_;
  std::map<std::string, std::uint64_t> epilogues_;
  std::atomic<std::uint64_t> era_ = 0;
};

}  // namespace kgen::detail::blas
