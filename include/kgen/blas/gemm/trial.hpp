// The product that a row must get right before Blas multiplies with it.
#pragma once

#include <array>

#include "kgen/blas/gemm/rows.hpp"
#include "kgen/blas/gemm/tensor_model.hpp"

namespace kgen::detail::blas {

/// A tile that takes nearly all of the local memory, with ragged edges, both layouts where the row has them, and enough
/// steps to go round the stages more than once.
inline Trial gemm_trial(const DeviceInfo& device, const MmaInstruction& row) {
  constexpr int m = 264;
  constexpr int n = 136;
  constexpr int k = 528;
  constexpr int period = 13;  // rows and columns repeat after this many, so that the right answer is cheap
  const auto element = [](int index, int along_k, int salt) {
    return (index % period + salt) * (along_k * along_k + salt) % 101 % 3 - 1;
  };
  const Type type = row.operand_type;
  TensorParameters p = parameters_for(row);
  p.aligned = true;
  p.reads_c = false;
  p.transpose_b = type.bytes() == 2;
  if (row.isa.has_tma) {
    const bool has_staging = type.bytes() == 2;  // for stmatrix, which the larger tile leaves just enough room for
    p.bm = has_staging ? 160 : 96;
    p.bn = 128;
    p.warps = 8;
    p.stages = has_staging ? 6 : 8;
  } else {
    p = fitted_tile(device, row, {type, Op::none, Op::none, 8192, 8192, 8192, 1, {}, {}, 0, {}}, p);
    p.stages = std::min(p.stages, local_room(device, row) / stage_bytes(p, type, row));
  }

  Trial trial;
  trial.source = generate(blas_kernels::gemm_on_row(row, type, p, {}), blas_target(device));
  const Index a = Trial::append(trial.memory, type, m * k, [&](int at) { return element(at / k, at % k, 3); });
  const Index b = Trial::append(trial.memory, type, n * k, [&](int at) {
    return p.transpose_b ? element(at % n, at / n, 5) : element(at / k, at % k, 5);
  });
  std::array<int, period* period> sums = {};
  for (int at = 0; at < period * period; ++at) {
    for (int d = 0; d < k; ++d) sums[at] += element(at % period, d, 3) * element(at / period, d, 5);
  }
  const Type result = type.bytes() == 1 ? row.accumulator_type : type;
  Trial::append(trial.expected, result, m * n,
                [&](int at) { return sums[at / m % period * period + at % m % period]; });
  const HostArgument all = HostArgument::scratch();
  trial.arguments = {m,
                     n,
                     k,
                     1,
                     all,
                     a,
                     k,
                     0,
                     all,
                     b,
                     p.transpose_b ? n : k,
                     0,
                     all,
                     0,
                     0,
                     0,
                     scalar_argument(type, 1),
                     scalar_argument(type, 0),
                     all,
                     trial.memory.size() / result.bytes(),
                     m,
                     0};
  return trial;
}

}  // namespace kgen::detail::blas
