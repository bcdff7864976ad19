// Checks a launch against its entry point. OpenCL and CUDA share it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kgen/ir/range.hpp"
#include "kgen/ir/source.hpp"
#include "kgen/runtime/device_info.hpp"
#include "kgen/runtime/grid.hpp"
#include "kgen/runtime/host_argument.hpp"

namespace kgen::detail {

struct LaunchGeometry {
  unsigned dimensions = 0;
  std::array<std::size_t, 3> global = {1, 1, 1};
  std::array<std::size_t, 3> group = {0, 0, 0};  // zeros leave the choice to the runtime

  [[nodiscard]] bool has_group() const { return group[0] != 0; }
  [[nodiscard]] bool is_empty() const { return global[0] == 0 || global[1] == 0 || global[2] == 0; }

  /// Saturates.
  [[nodiscard]] std::int64_t groups() const {
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (__builtin_mul_overflow(count, global[axis] / group[axis], &count)) return INT64_MAX;
    }
    return count;
  }

  /// Takes the longest sides that divide the global size, dimension 0 first.
  void choose_group(const DeviceInfo& device, const GroupLimit& limit) {
    std::size_t room = std::min(limit.items, device.max_work_group_size);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::size_t& side = group[axis] =
          std::min({global[axis], room, limit.sides[axis], device.max_work_item_sizes[axis]});
      while (global[axis] % side != 0 || (axis == 1 && side > 1 && group[0] > limit.most_columns(side))) --side;
      room /= side;
    }
  }
};

/// The position of a kernel in its source. An empty name stands for the only kernel.
inline std::size_t find_entry(const std::vector<EntryPoint>& entries, std::string_view name) {
  if (name.empty() && entries.size() == 1) return 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].name == name) return i;
  }
  const std::string known = joined(texts_of(entries, &EntryPoint::name));
  const std::string cause =
      name.empty() ? "name the kernel to launch" : "no kernel is named '" + std::string(name) + "'";
  throw ArgumentError(cause + "; the source has " + (known.empty() ? "none" : known));
}

/// Once a kernel is built, its registers may allow it fewer work-items than the device does.
inline void check_own_limit(const EntryPoint& kernel, const std::array<std::size_t, 3>& group, std::size_t most) {
  const std::size_t items = group[0] * group[1] * group[2];
  if (items <= most) return;
  throw ParameterError(kernel_text(kernel) + " has a work-group of " + std::to_string(items) +
                       " work-items, but as it is built for this device it allows " + std::to_string(most));
}

/// What is wrong if a launch has more work-groups than the device allows, or else nothing.
inline std::string excess_groups(const EntryPoint& kernel, const LaunchGeometry& geometry, const DeviceInfo& device) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t groups = geometry.global[axis] / geometry.group[axis];
    if (groups <= device.max_groups[axis]) continue;
    return "kernel '" + kernel.name + "' has " + std::to_string(groups) + " work-groups in dimension " +
           std::to_string(axis) + ", but " + device.name + " allows " + std::to_string(device.max_groups[axis]);
  }
  return {};
}

class Signature {
 public:
  explicit Signature(EntryPoint entry) : entry_(std::move(entry)) {
    for (const Argument& argument : entry_.arguments) {
      const auto is_in = [&](const auto& formulas) {
        return std::any_of(formulas.begin(), formulas.end(),
                           [&](const SizeFormula& each) { return each.uses(argument.name); });
      };
      kinds_.push_back(number_kind(argument));
      if (is_integer(kinds_.back()) && (is_in(entry_.requirements) || is_in(entry_.global_size)))
        in_formulas_.push_back(kinds_.size() - 1);
    }
  }

  [[nodiscard]] const EntryPoint& entry() const { return entry_; }

  /// Throws unless every argument suits the kernel, and the local memory that they ask for fits the device.
  template <class List>
  void check(const List& given, const DeviceInfo& device) const {
    if (given.size() != kinds_.size()) refuse_count(given.size());
    std::size_t local_bytes = entry_.local_bytes;
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
      if (!accepts(i, given[i])) refuse_argument(i, given[i]);
      if (__builtin_add_overflow(local_bytes, given[i].local_bytes(), &local_bytes)) local_bytes = SIZE_MAX;
    }
    if (local_bytes > entry_.local_bytes) check_local_bytes(device, entry_, local_bytes);
  }

  /// `check` and `geometry`, for a kernel that allows `most_items` in a group as it is built.
  [[nodiscard]] LaunchGeometry checked(const HostArguments& given, const Grid& grid, const DeviceInfo& device,
                                       std::size_t most_items) const {
    check(given, device);
    const LaunchGeometry result = geometry(grid, given, device);
    check_own_limit(entry_, result.group, most_items);
    return result;
  }

  /// The value of a checked argument, if it is an integer.
  [[nodiscard]] std::optional<std::int64_t> integer_of(std::size_t index, const HostArgument& given) const {
    return is_integer(kinds_[index]) ? std::optional(given.integer_) : std::nullopt;
  }

  /// The bytes to pass for a checked argument. An integer is put in `room`, at the width the kernel wants.
  std::pair<const void*, std::size_t> bytes_of(std::size_t index, const HostArgument& given, std::int64_t& room) const {
    if (given.form_ == Form::local_memory) return {nullptr, given.size_};
    if (!is_integer(kinds_[index])) return {given.data(), given.size_};
    const std::size_t width = entry_.arguments[index].bytes;
    const auto put = [&](auto narrow) { std::memcpy(&room, &narrow, sizeof narrow); };
    switch (width) {
      case 1: put(static_cast<std::uint8_t>(given.integer_)); break;
      case 2: put(static_cast<std::uint16_t>(given.integer_)); break;
      case 4: put(static_cast<std::uint32_t>(given.integer_)); break;
      default: put(given.integer_);
    }
    return {&room, width};
  }

  template <class List>
  [[nodiscard]] LaunchGeometry geometry(const Grid& grid, const List& given, const DeviceInfo& device) const {
    LaunchGeometry result{grid.dimensions_, grid.global_, grid.group_};
    if (result.dimensions == 0 || !entry_.requirements.empty()) {
      std::vector<NamedSize> sizes = grid.sizes_;
      sizes.reserve(sizes.size() + in_formulas_.size());
      for (const std::size_t i : in_formulas_) sizes.push_back({entry_.arguments[i].name, given[i].integer_});
      for (const SizeFormula& requirement : entry_.requirements) {
        if (const std::string values = requirement.breach(sizes); !values.empty())
          refuse("requires " + requirement.text() + ", but " + values);
      }
      if (result.dimensions == 0 && entry_.global_size.empty())
        refuse("has no formula for its global size: pass a kgen::Grid");
      for (std::size_t axis = 0; grid.dimensions_ == 0 && axis < entry_.global_size.size(); ++axis)
        result.global.at(result.dimensions++) = entry_.global_size[axis].evaluate(sizes);
    }
    settle_group(result, device);
    check_ids(result);
    return result;
  }

 private:
  using Form = HostArgument::Form;

  static constexpr bool is_integer(Kind kind) { return Kind::i8 <= kind && kind <= Kind::u64; }

  /// `Kind::none` for whatever is not one number.
  static Kind number_kind(const Argument& argument) {
    if (argument.kind != ArgumentKind::scalar) return Kind::none;
    for (auto kind = Kind::i8; kind <= Kind::complex_f64; kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
      if (argument.type == facts_of(kind).name) return kind;
    }
    return Kind::none;
  }

  static bool fits(const HostArgument& given, Kind wanted) {
    const std::int64_t value = given.integer_;
    if (value < 0 && given.kind_ == Kind::u64) return wanted == Kind::u64;
    return within({value, value}, range_of(type_from(wanted)));
  }

  [[nodiscard]] bool accepts(std::size_t index, const HostArgument& given) const {
    const Argument& wanted = entry_.arguments[index];
    const Form form = given.form_;
    switch (wanted.kind) {
      case ArgumentKind::global_buffer:
      case ArgumentKind::constant_buffer:
        return form == Form::buffer || form == Form::scratch || form == Form::buffer_or_image;
      case ArgumentKind::image: return form == Form::image || form == Form::buffer_or_image;
      case ArgumentKind::sampler: return form == Form::sampler;
      case ArgumentKind::local_memory: return form == Form::local_memory && given.size_ > 0;
      case ArgumentKind::scalar: break;
    }
    const Kind kind = kinds_[index];
    if (form == Form::record) {
      return given.size_ == wanted.bytes && (kind == Kind::none || type_from(kind).is_complex());
    }
    if (form != Form::number) return false;
    return given.kind_ == kind || (is_integer(kind) && is_integer(given.kind_) && fits(given, kind));
  }

  [[nodiscard]] bool fits_arrays(const std::array<std::size_t, 3>& group) const {
    const GroupLimit& limit = entry_.group_limit;
    if (group[0] > limit.most_columns(group[1]) || group[1] > limit.sides[1] || group[2] > limit.sides[2]) return false;
    return limit.items == SIZE_MAX || group[2] <= limit.items / (group[0] * group[1]);
  }

  void check_ids(const LaunchGeometry& geometry) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t items = geometry.global[axis];
      const std::size_t most = entry_.most_groups[axis];
      const bool too_many_groups = items > most && geometry.has_group() && items / geometry.group[axis] > most;
      if (items <= entry_.most_items[axis] && !too_many_groups) continue;
      refuse("has a global size of " + std::to_string(items) + " in dimension " + std::to_string(axis) +
             ", which its ints cannot count: ask for ids of type i64, or launch fewer work-items");
    }
  }

  void settle_group(LaunchGeometry& geometry, const DeviceInfo& device) const {
    if (entry_.work_group) {
      if (geometry.has_group() && geometry.group != *entry_.work_group) refuse("fixes another work-group size");
      geometry.group = *entry_.work_group;
    } else if (geometry.has_group()) {
      check_work_group(device, entry_, geometry.group);
      if (!fits_arrays(geometry.group)) {
        refuse("indexes an array by its work-item's number, and a work-group of " + std::to_string(geometry.group[0]) +
               " x " + std::to_string(geometry.group[1]) + " x " + std::to_string(geometry.group[2]) +
               " would reach outside it");
      }
    } else {
      // The driver might choose a group as large as the launch.
      if (!geometry.is_empty() && !fits_arrays(geometry.global)) geometry.choose_group(device, entry_.group_limit);
      return;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (geometry.group[axis] == 1 || geometry.global[axis] % geometry.group[axis] == 0) continue;
      refuse("has a global size of " + std::to_string(geometry.global[axis]) + " in dimension " + std::to_string(axis) +
             ", which is not a multiple of its work-group's " + std::to_string(geometry.group[axis]));
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw ArgumentError("kernel '" + entry_.name + "' " + cause);
  }

  [[noreturn]] void refuse_count(std::size_t given) const {
    const std::string names = joined(texts_of(entry_.arguments, &Argument::name));
    refuse("takes " + std::to_string(kinds_.size()) + " arguments (" + names + "), not " + std::to_string(given));
  }

  [[noreturn]] void refuse_argument(std::size_t index, const HostArgument& given) const {
    refuse("wants " + wanted_text(index) + " for argument " + std::to_string(index) + " '" +
           entry_.arguments[index].name + "', not " + given_text(given));
  }

  [[nodiscard]] std::string wanted_text(std::size_t index) const {
    const Argument& wanted = entry_.arguments[index];
    switch (wanted.kind) {
      case ArgumentKind::scalar:
        return wanted.type + (kinds_[index] == Kind::none ? " (" + std::to_string(wanted.bytes) + " bytes)" : "");
      case ArgumentKind::local_memory: return "kgen::LocalBytes above 0";
      case ArgumentKind::image: return "an image";
      case ArgumentKind::sampler: return "a sampler";
      default: return "a buffer of " + wanted.type;
    }
  }

  static std::string given_text(const HostArgument& given) {
    switch (given.form_) {
      case Form::number: break;
      case Form::record: return "a struct or vector of " + std::to_string(given.size_) + " bytes";
      case Form::local_memory: return std::to_string(given.size_) + " bytes of local memory";
      case Form::image: return "an image";
      case Form::sampler: return "a sampler";
      default: return "a buffer";
    }
    std::string type = facts_of(given.kind_).name;
    if (!is_integer(given.kind_)) return type;
    if (given.kind_ == Kind::u64) return type + " " + std::to_string(static_cast<std::uint64_t>(given.integer_));
    return type + " " + std::to_string(given.integer_);
  }

  EntryPoint entry_;
  std::vector<Kind> kinds_;
  /// The arguments that a launch must look up by name, which is slow.
  std::vector<std::size_t> in_formulas_;
};

}  // namespace kgen::detail
