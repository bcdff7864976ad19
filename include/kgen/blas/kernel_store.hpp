// The kernels that one Blas has built, found by family and parameters without generating anything.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kgen/ir/type.hpp"
#include "kgen/kernels/tuning.hpp"
#include "kgen/runtime/launcher.hpp"

namespace kgen::detail::blas {

struct BuiltFamily {
  Choice choice;
  /// In the program's order.
  std::vector<Launcher> entries;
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

class KernelStore {
 public:
  /// Runs `build` once for each key. A thread that builds holds up only those that want the same kernel.
  template <class Build>
  const BuiltFamily& find_or_build(KernelKey key, const Build& build) {
    Slot& slot = slot_for(std::move(key));
    const std::lock_guard lock(slot.mutex);
    if (slot.built) return *slot.built;
    if (slot.refusal) std::rethrow_exception(slot.refusal);
    ++builds_;
    try {
      return slot.built.emplace(build());
    } catch (const ParameterError&) {
      slot.refusal = std::current_exception();  // the same parameters would be refused again
      throw;
    }
  }

  /// How many programs were generated.
  [[nodiscard]] int builds() const { return builds_; }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<BuiltFamily> built;
    std::exception_ptr refusal;
  };

  Slot& slot_for(KernelKey key) {
    const std::lock_guard lock(mutex_);
    return slots_[std::move(key)];
  }

  std::mutex mutex_;
  std::unordered_map<KernelKey, Slot, KernelKey::Hash> slots_;
  std::atomic<int> builds_ = 0;
};

}  // namespace kgen::detail::blas
