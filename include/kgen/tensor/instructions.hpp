// The instruction sets that fragments and staged copies lower to.
#pragma once

namespace kgen {

/// Each needs more of the device than the one before it.
enum class Instructions {
  portable,  // plain loops and barriers: any device
  mma,       // mma.sync, ldmatrix and cp.async: NVIDIA's compute capability 8.0 or later
  wgmma,     // wgmma and tensor-map copies: compute capability 9.0
};

}  // namespace kgen
