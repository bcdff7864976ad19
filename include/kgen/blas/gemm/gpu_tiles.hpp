// The tiles of gemm-pipelined that the model chooses among.
#pragma once

#include <array>

#include "kgen/kernels/blas/gemm_pipelined.hpp"

namespace kgen::detail::blas {

struct GpuTile {
  blas_kernels::GemmPipelinedParameters shape;  // BM, BN, BK, TM, TN, SLICES, BY_ROWS
  int element_bytes = 4;
  int resident = 2;   // groups on a compute unit, as their registers allow
  double cost = 1.3;  // of a multiply-add, where 1 is that of the inner loop at its best
  int registers = 0;  // the smallest of GpuFacts' budgets that it keeps within
};

/// Measured on NVIDIA's GPUs. Other vendors' compilers give most of them too many registers.
inline constexpr std::array<GpuTile, 16> gpu_tiles = {{
    {{128, 128, 8, 16, 8, 1, true}, 4, 2, 1.06},
    {{128, 64, 16, 8, 8, 1, false}, 4, 3, 1.09},
    {{64, 128, 16, 8, 8, 1, false}, 4, 3, 1.08},
    {{64, 64, 16, 8, 8, 2, false}, 4, 3, 1.15},
    {{64, 64, 32, 8, 8, 4, false}, 4, 1, 1.09},
    {{64, 32, 32, 8, 4, 4, false}, 4, 2, 1.38},
    {{32, 64, 32, 4, 8, 4, false}, 4, 2, 1.36},
    {{128, 16, 32, 8, 4, 2, false}, 4, 4, 1.6},
    {{32, 16, 64, 4, 4, 4, false}, 4, 5, 1.91},
    {{128, 64, 8, 8, 8, 1, false}, 8, 2, 1.23},
    {{64, 64, 8, 8, 4, 1, false}, 8, 3, 1.4},
    {{32, 32, 16, 4, 4, 2, false}, 8, 4, 1.68},
    {{32, 16, 16, 4, 4, 2, false}, 8, 6, 2},
    {{64, 32, 8, 4, 4, 1, false}, 16, 3, 1.2},
    {{32, 32, 8, 4, 4, 1, false}, 16, 6, 1.3},
    {{32, 16, 8, 4, 4, 2, false}, 16, 6, 1.6},
}};

/// scripts/check-vendors compiles these. Their costs are estimates, from the reads of local memory for each
/// multiply-add. The last of each width is for devices where no other fits.
inline constexpr std::array<GpuTile, 14> portable_tiles = {{
    {{128, 128, 8, 8, 8, 1, false}, 4, 2, 1.1, 256},
    {{128, 64, 8, 8, 4, 1, false}, 4, 3, 1.3, 128},
    {{64, 64, 8, 4, 4, 1, false}, 4, 4, 1.6, 128},
    {{128, 16, 8, 4, 4, 1, false}, 4, 6, 1.8, 128},
    {{32, 16, 16, 4, 4, 4, false}, 4, 6, 2.1, 128},
    {{32, 16, 8, 4, 4, 1, false}, 4, 8, 50, 128},
    {{128, 64, 8, 8, 4, 1, false}, 8, 2, 1.2, 256},
    {{64, 64, 4, 4, 4, 1, false}, 8, 3, 1.4, 128},
    {{32, 16, 8, 4, 2, 2, false}, 8, 6, 2, 128},
    {{16, 8, 8, 2, 2, 1, false}, 8, 8, 50, 128},
    {{64, 64, 4, 4, 4, 1, false}, 16, 2, 1.2, 256},
    {{32, 32, 8, 2, 2, 1, false}, 16, 3, 1.6, 128},
    {{16, 8, 8, 2, 2, 2, false}, 16, 6, 2.1, 128},
    {{16, 8, 4, 2, 2, 1, false}, 16, 8, 50, 128},
}};

}  // namespace kgen::detail::blas
