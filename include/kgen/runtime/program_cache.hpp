// The program cache: compilers' binaries, in memory and on disk. It holds bytes and no driver objects, so it keeps no
// context alive, and has nothing to release at exit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "kgen/ir/source.hpp"
#include "kgen/runtime/build_options.hpp"
#include "kgen/runtime/device_info.hpp"
#include "kgen/runtime/disk_cache.hpp"
#include "kgen/runtime/self_contained.hpp"
#include "kgen/support/environment.hpp"
#include "kgen/support/error.hpp"

namespace kgen::detail {

/// Forgets the oldest entries first.
class MemoryCache {
 public:
  explicit MemoryCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  std::optional<std::string> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = binaries_.find(key);
    return found == binaries_.end() ? std::nullopt : std::optional(found->second);
  }

  void store(const std::string& key, const std::string& binary) {
    const std::lock_guard lock(mutex_);
    const auto [entry, added] = binaries_.try_emplace(key);
    if (added) order_.push_back(&entry->first);
    bytes_ += (added ? key.size() : 0) + binary.size() - entry->second.size();
    entry->second = binary;
    for (; bytes_ > most_bytes_; order_.pop_front()) {
      const auto oldest = binaries_.find(*order_.front());
      bytes_ -= oldest->first.size() + oldest->second.size();
      binaries_.erase(oldest);
    }
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::string> binaries_;
  std::deque<const std::string*> order_;
  std::size_t bytes_ = 0;
  std::size_t most_bytes_;
};

enum class CacheMode { off, memory, disk };

inline CacheMode cache_mode() {
  const std::string mode = in_lower_case(environment_variable("KGEN_CACHE"));
  if (mode.empty() || mode == "on" || mode == "1" || mode == "true" || mode == "yes") return CacheMode::disk;
  if (mode == "off" || mode == "0" || mode == "false" || mode == "no") return CacheMode::off;
  if (mode == "memory") return CacheMode::memory;
  throw ArgumentError("KGEN_CACHE is on, off or memory, not '" + environment_variable("KGEN_CACHE") + "'");
}

/// Empty if the user has no cache folder.
inline std::filesystem::path cache_folder() {
  std::filesystem::path own = environment_variable("KGEN_CACHE_DIR");
  const std::filesystem::path xdg = environment_variable("XDG_CACHE_HOME");
  const std::filesystem::path home = environment_variable("HOME");
  if (!own.empty()) return own;
  if (xdg.is_absolute()) return xdg / "kgen";  // the XDG rules say to ignore a relative path
  if (!home.empty()) return home / ".cache" / "kgen";
  const std::filesystem::path windows = environment_variable("LOCALAPPDATA");
  return windows.empty() ? windows : windows / "kgen";
}

inline std::uint64_t cache_limit_bytes() {
  const std::string limit = environment_variable("KGEN_CACHE_MB");
  if (limit.empty()) return 256ULL << 20U;
  if (!is_short_number(limit, 9)) {
    throw ArgumentError("KGEN_CACHE_MB is a whole number of MiB, of at most 9 digits, not '" + limit + "'");
  }
  return std::stoull(limit) << 20U;
}

/// What drivers add to every build.
inline std::string options_from_environment() {
  std::string options;
  for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
                           "IGC_ExtraOCLOptions", "OCLGRIND_BUILD_OPTIONS"}) {
    const std::string value = environment_variable(name);
    if (!value.empty()) options += " " + value;
  }
  return options;
}

/// One program's place in the cache. While it lives, other threads that want the same program wait for it.
class CacheSlot {
 public:
  CacheSlot(const DeviceInfo& device, const Source& source, const BuildOptions& options) {
    const std::string all_options = source.build_options + options_from_environment();
    const bool allowed = options.cache && is_self_contained(source.text, all_options);
    const CacheMode mode = allowed ? cache_mode() : CacheMode::off;
    if (mode == CacheMode::off) return;
    for (const std::string* part : {&device.platform, &device.name, &device.driver, &all_options, &source.text}) {
      key_ += std::to_string(part->size()) + ":" + *part + "\n";
    }
    if (mode == CacheMode::disk && !cache_folder().empty()) disk_.emplace(cache_folder(), cache_limit_bytes());
    static std::array<std::mutex, 64> builders;
    lock_ = std::unique_lock(builders[stable_hash(key_) % builders.size()]);
  }

  [[nodiscard]] bool is_enabled() const { return !key_.empty(); }

  /// Whether there was a binary, and `load` took it without throwing.
  template <class Load>
  [[nodiscard]] bool load_with(Load load) const {
    if (!is_enabled()) return false;
    std::optional<std::string> binary = memory().find(key_);
    if (!binary && disk_) binary = disk_->find(key_);
    if (!binary) return false;
    try {
      load(*binary);
    } catch (const Error&) {
      return false;  // the driver no longer takes it, and building from source will replace it
    }
    memory().store(key_, *binary);
    return true;
  }

  void store(const std::string& binary) const {
    if (!is_enabled() || binary.empty()) return;
    memory().store(key_, binary);
    if (disk_) disk_->store(key_, binary);
  }

 private:
  static MemoryCache& memory() {
    static MemoryCache& cache = *new MemoryCache(std::size_t{64} << 20U);
    return cache;
  }

  std::string key_;
  std::optional<DiskCache> disk_;
  std::unique_lock<std::mutex> lock_;
};

}  // namespace kgen::detail
