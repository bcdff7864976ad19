// What the work-items of one kind of device can do together, apart from multiplying.
#pragma once

#include "kgen/runtime/device_info.hpp"
#include "kgen/tile/instructions/permission.hpp"

namespace kgen {
namespace detail::tiles {

/// The local memory that a kernel for sm_90a can declare, apart from gaps for alignment.
inline constexpr int tma_local_bytes = 225 * 1024;

}  // namespace detail::tiles

/// An instruction set. The default one is plain OpenCL C, which every device has.
struct Isa {
  /// Its vendor's number for the first GPUs that had it, such as 80 for sm_80 and 1100 for gfx1100. Parameters name it
  /// so.
  int architecture = 0;
  /// Whether a device has it. Null stands for every device.
  bool (*is_on)(const DeviceInfo& device) = nullptr;
  /// The work-items of a warp, a wavefront or a sub-group.
  int lanes = 1;
  /// Replaces the `int` $0 with that of the lane whose number differs from this one's, $2, by the bits $1.
  const char* shuffle_xor = nullptr;
  /// What a kernel must declare, in an `__attribute__`.
  const char* attribute = nullptr;
  /// Rounds the floats $1 and $2 into the low and the high half of the `uint` $0. `$f` is the format: f16 or bf16.
  const char* round_pair = nullptr;
  /// Its instructions are inline PTX. Those of any other set are statements of the target's language.
  bool is_ptx = false;
  /// It has `ldmatrix` and `cp.async`.
  bool has_ldmatrix = false;
  /// It has TMA, with which extra warps feed a pipeline, and `stmatrix`.
  bool has_tma = false;
  /// Each instruction is replaced by portable code that moves the same data between the same lanes.
  bool is_emulated = false;

  /// The least permission that it needs.
  [[nodiscard]] Instructions permission() const {
    return has_tma ? Instructions::wgmma : architecture != 0 ? Instructions::mma : Instructions::portable;
  }

  /// The work-items that a pipeline adds to its consumers. A whole warpgroup can hand its registers to the others.
  [[nodiscard]] int producer_items(int consumers) const {
    return !has_tma || is_emulated ? 0 : consumers == 256 ? 128 : 32;
  }
};

}  // namespace kgen
