// What a driver does not say about a GPU, and kernels must be chosen by.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "kgen/runtime/device_info.hpp"

namespace kgen::detail::blas {

struct GpuFacts {
  Vendor vendor;
  /// The row is for that vendor's GPUs with this much local memory, or with any amount if it is 0.
  std::size_t local_bytes;
  /// How many registers of 32 bits a work-item can have: with none spilled, and on AMD with room for a second wave.
  int registers;
  /// The sub-group size to ask for, if the compiler would take a larger one and leave each work-item fewer registers.
  int sub_group_size;
  /// The most local memory for each work-item that leaves room for a second wave, or 0 if that is no concern.
  std::size_t local_bytes_each;
  /// The reported compute units that share one local memory.
  int units_in_core;
  bool has_measured_tiles;
};

/// The first row that matches holds. The last is for any other GPU.
inline constexpr std::array<GpuFacts, 5> gpu_facts = {{
    {Vendor::nvidia, 0, 256, 0, 0, 1, true},
    {Vendor::amd, 0, 256, 0, 128, 1, false},
    {Vendor::intel, 131072, 128, 16, 0, 8, false},  // Ponte Vecchio
    {Vendor::intel, 0, 128, 0, 0, 16, false},       // Iris Xe and Arc
    {Vendor::other, 0, 128, 0, 0, 1, false},
}};

inline const GpuFacts& gpu_facts_of(const DeviceInfo& device) {
  const Vendor vendor = device.is_gpu() ? vendor_named(device.vendor) : Vendor::other;
  const auto matches = [&](const GpuFacts& row) {
    return row.vendor == vendor && (row.local_bytes == 0 || row.local_bytes == device.local_bytes);
  };
  return *std::find_if(gpu_facts.begin(), gpu_facts.end() - 1, matches);
}

/// The local memory that a group of this size should keep within.
inline std::size_t local_budget(const DeviceInfo& device, int work_items) {
  const std::size_t each = gpu_facts_of(device).local_bytes_each;
  // CUDA reports what a launch may ask for, but an ordinary kernel may declare only 48 KiB.
  const std::size_t most =
      device.language == Language::cuda ? std::min<std::size_t>(device.local_bytes, 48 << 10) : device.local_bytes;
  return each == 0 ? most : std::min(most, each * static_cast<std::size_t>(work_items));
}

/// What the kernels of a Blas are printed for.
inline Target blas_target(const DeviceInfo& device) {
  Target target = device.target();
  target.intel_sub_group_size = gpu_facts_of(device).sub_group_size;
  return target;
}

}  // namespace kgen::detail::blas
