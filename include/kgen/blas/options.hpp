// What a user may decide about a Blas.
#pragma once

#include <cstddef>

#include "kgen/tile/instructions/permission.hpp"
#include "kgen/tune/tuning.hpp"

namespace kgen {

/// How products of float matrices are computed on a GPU with tensor cores. Elsewhere they are always exact.
enum class FloatMath {
  exact,  // float multiplications and additions
  split,  // three TF32 products, of each operand's high and low parts: about float's accuracy
  tf32,   // operands rounded to 11 bits
};

struct BlasOptions {
  /// Kernels to prefer to those that the model would choose. `kgen::read_tuning` reads them from a file.
  Tuning tuning;
  /// The most device memory to keep for intermediate results; 1 MiB or more. It is allocated as calls need it.
  std::size_t scratch_bytes = std::size_t{256} << 20U;
  /// The most that products may use of the device's matrix instructions: `mma` keeps to what the driver documents, and
  /// `portable` leaves them unused. The environment variable KGEN_TENSOR_CORES can lower it further.
  Instructions tensor_cores = Instructions::wgmma;
  FloatMath float_math = FloatMath::exact;
};

}  // namespace kgen
