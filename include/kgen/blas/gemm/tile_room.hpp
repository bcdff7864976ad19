// How much of a device a kernel on tiles may take.
#pragma once

#include <algorithm>

#include "kgen/blas/gemm/gpu_facts.hpp"
#include "kgen/tile/local_tile.hpp"

namespace kgen::detail::blas {

/// For a kernel's barriers and flags, and what a driver adds.
inline constexpr int spare_local_bytes = 64;

/// The most local memory that a kernel can have beside that.
inline int local_room(const DeviceInfo& device, const MmaInstruction& row) {
  if (row.isa.has_tma) return tiles::tma_local_bytes;
  return static_cast<int>(std::min<std::size_t>(device.local_bytes, row.isa.is_ptx ? 48 << 10 : 64 << 10)) -
         spare_local_bytes;
}

/// Throws ParameterError if the smallest tile, which takes `bytes`, is still too large.
inline void require_local_room(const DeviceInfo& device, const MmaInstruction& row, int bytes) {
  if (bytes > local_room(device, row))
    throw ParameterError("no tile for " + row.name + " fits the device's local memory");
}

/// What leaves room for a second wave, where that is a concern.
inline int local_wanted(const DeviceInfo& device, const MmaInstruction& row, int work_items) {
  const int room = local_room(device, row);
  return row.isa.is_ptx ? room : std::min(room, static_cast<int>(local_budget(device, work_items)));
}

/// Of one stage of a tile whose rows are contiguous.
inline int local_bytes(Type type, TileShape shape, const MmaInstruction& row) {
  const tiles::Arrangement arrangement(type, shape, Dim::column, row.isa);
  return arrangement.stage_elements() * arrangement.bytes;
}

/// The accumulators that one work-item can hold beside its operands and addresses.
inline int accumulator_room(const DeviceInfo& device, const MmaInstruction& row) {
  if (row.isa.is_ptx) return 128;
  return gpu_facts_of(device).registers >= 256 ? 64 : 32;
}

}  // namespace kgen::detail::blas
