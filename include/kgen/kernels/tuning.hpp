// What a tuner found: for a device, routine, precision and class of shapes, a family and its settings.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "kgen/dsl/parameter.hpp"

namespace kgen {

/// One kernel among many: a family's name and its parameters.
struct Choice {
  std::string family;
  Settings settings;

  friend bool operator==(const Choice& a, const Choice& b) { return a.family == b.family && a.settings == b.settings; }
  friend bool operator!=(const Choice& a, const Choice& b) { return !(a == b); }
};

/// The work that a kernel is chosen for.
struct Workload {
  /// The device's name, as its driver gives it.
  std::string device;
  /// `gemm`, `gemv` and so on, or a name of the user's.
  std::string routine;
  /// `Type::name()` of the elements.
  std::string precision;
  /// m, n and k, or as many as the routine has, for column-major storage.
  std::vector<std::size_t> shape;
  /// What else changes the kernel, such as gemm's transpositions `NT`. An entry without one serves every variant.
  std::string variant;
};

struct TuningEntry {
  Workload workload;
  Choice choice;
  /// What one call took. It ranks the entries of a shape class.
  double seconds = 0;
};

namespace detail {

/// Each size as its nearest power of two: 1024 stands for 768 to 1535, and 8192 for all from 6144 up.
inline std::vector<std::size_t> shape_class(std::vector<std::size_t> shape) {
  const std::size_t largest = shape.size() == 1 ? std::size_t{1} << 26U : 8192;
  for (std::size_t& size : shape) {
    std::size_t power = 1;
    while (power < largest && size >= power + (power + 1) / 2) power *= 2;
    size = power;
  }
  return shape;
}

inline double seconds_per_element(const TuningEntry& entry) {
  double seconds = entry.seconds;
  for (const std::size_t size : entry.workload.shape) seconds /= static_cast<double>(size);
  return seconds;
}

}  // namespace detail

/// Holds one entry for each device, routine, precision, shape class, variant and family.
class Tuning {
 public:
  [[nodiscard]] const std::vector<TuningEntry>& entries() const { return entries_; }

  /// The entries that serve this workload: those tuned for its variant first, then the faster first.
  [[nodiscard]] std::vector<TuningEntry> find(const Workload& workload) const {
    std::vector<TuningEntry> found;
    for (const TuningEntry& entry : entries_) {
      const Workload& tuned = entry.workload;
      if (!tuned.variant.empty() && tuned.variant != workload.variant) continue;
      if (key_of(tuned) == key_of(workload)) found.push_back(entry);
    }
    std::stable_sort(found.begin(), found.end(), [](const TuningEntry& a, const TuningEntry& b) {
      return a.workload.variant != b.workload.variant ? b.workload.variant.empty() : faster(a, b);
    });
    return found;
  }

  /// Adds an entry. Of two that compete, the faster stays.
  void add(const TuningEntry& entry) {
    const auto place = std::lower_bound(entries_.begin(), entries_.end(), entry, before);
    if (place == entries_.end() || before(entry, *place)) {
      entries_.insert(place, entry);
    } else if (faster(entry, *place)) {
      *place = entry;
    }
  }

  /// Makes this the only entry of its shape class and variant, whatever their families and times.
  void replace(const TuningEntry& entry) {
    const auto is_rival = [&](const TuningEntry& old) {
      return old.workload.variant == entry.workload.variant && key_of(old.workload) == key_of(entry.workload);
    };
    entries_.erase(std::remove_if(entries_.begin(), entries_.end(), is_rival), entries_.end());
    add(entry);
  }

  void merge(const Tuning& other) {
    for (const TuningEntry& entry : other.entries_) add(entry);
  }

 private:
  using Key = std::tuple<const std::string&, const std::string&, const std::string&, std::vector<std::size_t>>;

  static Key key_of(const Workload& w) { return {w.device, w.routine, w.precision, detail::shape_class(w.shape)}; }

  static bool before(const TuningEntry& a, const TuningEntry& b) {
    const Key first = key_of(a.workload);
    const Key second = key_of(b.workload);
    return std::tie(first, a.workload.variant, a.choice.family) < std::tie(second, b.workload.variant, b.choice.family);
  }

  static bool faster(const TuningEntry& a, const TuningEntry& b) {
    return detail::seconds_per_element(a) < detail::seconds_per_element(b);
  }

  std::vector<TuningEntry> entries_;  // sorted, so that a file's order does not depend on its history
};

}  // namespace kgen
