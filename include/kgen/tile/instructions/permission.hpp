// How much of a device's matrix instructions a kernel may use.
#pragma once

#include "kgen/backends/ptx/nvidia_driver.hpp"

namespace kgen {

/// Each allows more than the one before it.
enum class Instructions {
  portable,  // plain multiply-adds: any device
  mma,       // what a vendor documents for OpenCL: NVIDIA's mma.sync, AMD's WMMA and MFMA, Intel's DPAS, dot products
  wgmma,     // also Hopper's wgmma and TMA
};

/// Whether an NVIDIA GPU and its driver have the instructions of that name. `mma_instructions` answers for any vendor.
inline bool has_instructions(const DeviceInfo& device, Instructions instructions) {
  if (instructions != Instructions::wgmma)
    return instructions == Instructions::portable || device.compute_capability >= 80;
  return device.compute_capability == 90 && !detail::predates_byte_strides(device);
}

}  // namespace kgen
