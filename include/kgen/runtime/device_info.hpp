// What kernels are chosen by, and checked against. Plain data: this header needs no OpenCL.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kgen/ir/source.hpp"
#include "kgen/ir/target.hpp"
#include "kgen/support/error.hpp"

namespace kgen {

enum class DeviceType { cpu, gpu, other };

struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  DeviceType type = DeviceType::other;
  int compute_units = 1;
  std::size_t max_work_group_size = 1;
  std::array<std::size_t, 3> max_work_item_sizes = {1, 1, 1};
  std::size_t local_bytes = 0;
  std::uint64_t global_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  /// The floats in one native vector: 8 with AVX2, 16 with AVX-512, 1 on most GPUs.
  int float_lanes = 1;
  /// The major number of its OpenCL version: 1, 2 or 3.
  int opencl_major = 1;
  bool has_double = false;
  bool has_images = false;
  /// NVIDIA's compute capability as 10 * major + minor, so 90 on Hopper. 0 on other devices.
  int compute_capability = 0;
  /// The least sub-group size that a kernel can ask Intel's driver for. 0 on other devices.
  int least_sub_group_size = 0;
  /// With the optional features of OpenCL C 3.0, such as `__opencl_c_subgroups`.
  std::vector<std::string> extensions;
  /// What the device's compiler reads.
  Language language = Language::opencl;
  /// The most work-groups in each dimension of a launch. Only CUDA has such limits.
  std::array<std::size_t, 3> max_groups = {SIZE_MAX, SIZE_MAX, SIZE_MAX};

  [[nodiscard]] bool is_gpu() const { return type == DeviceType::gpu; }
  /// Mesa's llvmpipe silently ends a work-item's loops once they have taken 65,535 turns in all.
  [[nodiscard]] bool cuts_loops_short() const { return detail::starts_with(name, "llvmpipe"); }
  [[nodiscard]] bool has_extension(std::string_view extension) const {
    return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
  }
  /// The printing options that suit this device's compiler.
  [[nodiscard]] Target target() const {
    Target result = Target::for_vendor(vendor, is_gpu());
    result.language = language;
    result.compute_capability = compute_capability;
    result.wide_ids = platform == "Portable Computing Language" && !is_gpu();
    if (cuts_loops_short()) result.style = Style::expanded;  // so that an unrolled loop surely takes none
    // Other drivers for NVIDIA's cards give the same vendor, and cannot shuffle by inline assembly.
    result.sub_groups = compute_capability >= 30 ? SubGroups::warps : SubGroups::none;
    // Intel's own need no OpenCL C 3.0, in which its compiler 22.43 can build nothing for Ponte Vecchio.
    const bool only_intels = is_gpu() && has_extension("cl_intel_subgroups");
    for (const SubGroups wanted : {SubGroups::khr_shuffle, SubGroups::khr}) {
      for (const detail::SubGroupApiFacts& api : detail::sub_group_apis) {
        if (result.sub_groups != SubGroups::none) return result;
        if (only_intels && api.api != SubGroupApi::intel) continue;
        if (opencl_major < api.least_opencl_major || !has_extension(api.extension)) continue;
        if (wanted == SubGroups::khr_shuffle && !has_extension(api.shuffle_extension)) continue;
        result.sub_groups = wanted;
        result.sub_group_api = api.api;
        result.opencl_3 = opencl_major >= 3;
      }
    }
    return result;
  }
};

namespace detail {

/// Set once kgen has seen an OpenCL device in this process, which can then no longer fork workers that use one.
inline std::atomic<bool> driver_started{false};

inline std::string kernel_text(const EntryPoint& kernel) {
  const Location where = kernel.where;
  return (where.line > 0 ? where.file + (":" + std::to_string(where.line)) + ": kernel '" : "kernel '") + kernel.name +
         "'";
}

inline void check_work_group(const DeviceInfo& device, const EntryPoint& kernel,
                             const std::array<std::size_t, 3>& group) {
  const auto text = [](const std::array<std::size_t, 3>& sizes) {
    return std::to_string(sizes[0]) + " x " + std::to_string(sizes[1]) + " x " + std::to_string(sizes[2]);
  };
  const auto& most = device.max_work_item_sizes;
  const bool side_too_long = group[0] > most[0] || group[1] > most[1] || group[2] > most[2];
  if (!side_too_long && group[0] * group[1] * group[2] <= device.max_work_group_size) return;
  throw ParameterError(kernel_text(kernel) + " has a work-group of " + text(group) + ", but " + device.name +
                       " allows " + std::to_string(device.max_work_group_size) + " work-items, within " + text(most));
}

inline void check_local_bytes(const DeviceInfo& device, const EntryPoint& kernel, std::size_t bytes) {
  if (bytes <= device.local_bytes) return;
  throw ParameterError(kernel_text(kernel) + " needs " + std::to_string(bytes) + " bytes of local memory, but " +
                       device.name + " has " + std::to_string(device.local_bytes));
}

inline void check_limits(const DeviceInfo& device, const Source& source, bool local_bytes_too) {
  for (const EntryPoint& entry : source.entries) {
    if (entry.work_group) check_work_group(device, entry, *entry.work_group);
    if (local_bytes_too) check_local_bytes(device, entry, entry.local_bytes);
  }
}

}  // namespace detail

/// Throws ParameterError if a kernel's work-group or local memory is past the device's limits. Modules do this too.
inline void check_limits(const DeviceInfo& device, const Source& source) { detail::check_limits(device, source, true); }

}  // namespace kgen
