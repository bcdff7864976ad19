// The attention that a row must get right before the kernels of ml.hpp use it. Beyond what a GEMM does, they take
// operands from registers and reduce rows.
#pragma once

#include "kgen/blas/gemm/rows.hpp"
#include "kgen/kernels/ml/attention.hpp"
#include "kgen/ml/tilings.hpp"

namespace kgen::detail::ml {

/// Each query matches one key so much better than the others that its result is that key's value. The sizes are ragged,
/// and take each ring of stages round more than once.
inline blas::Trial attention_trial(const DeviceInfo& device, const MmaInstruction& row) {
  using blas::Trial;
  constexpr int queries = 136;
  constexpr int keys = 400;
  constexpr int size = 64;
  const Type type = row.is_plain() ? f16 : row.operand_type;
  const auto target = [](int query) { return query * 7 % (keys - queries); };
  const auto code = [](int key, int x) { return (key >> x % 9 & 1) * 8 - 4; };
  const auto value = [](int key, int x) { return (key + 3) * (x * x + 5) % 101 % 7 * 2 - 7; };

  Trial trial;
  const Tiling tiling = attention_tiling(device, for_chaining(row), queries, size);
  trial.source = generate(ml_kernels::attention({type, size, {16}}, tiling), blas::blas_target(device));
  const Index q =
      Trial::append(trial.memory, type, queries * size, [&](int i) { return code(target(i / size), i % size); });
  const Index k = Trial::append(trial.memory, type, keys * size, [&](int i) { return code(i / size, i % size); });
  const Index v = Trial::append(trial.memory, type, keys * size, [&](int i) { return value(i / size, i % size); });
  Trial::append(trial.expected, type, queries * size, [&](int i) { return value(target(i / size), i % size); });
  trial.arguments = {1, 1, 1, queries, keys, keys, 0, 1.0F};
  for (const Index offset : {q, k, v, v + Index{keys} * size})
    trial.arguments.insert(trial.arguments.end(), {HostArgument::scratch(), offset, 0, 0, size});
  trial.arguments.insert(trial.arguments.end(), {HostArgument::scratch(), 0});
  return trial;
}

/// Plans with the best row that works and whose kernel builds, or else with multiply-adds. A row with TMA is tried only
/// if the operands suit it. `add_launches` throws ParameterError if its tiles cannot fit.
inline void plan_with_best_row(blas::Plan& plan, Type type, bool suits_tma,
                               Callback<void(const MmaInstruction&)> add_launches) {
  const auto suits = [&](const MmaInstruction& row) { return suits_tma || !row.isa.has_tma; };
  const auto use = [&](const MmaInstruction& row) { return fits_with_tiles(plan, [&] { add_launches(row); }); };
  if (!try_rows(plan.engine(), type, attention_trial, suits, use))
    plan.fitted([&] { add_launches(mma_instruction(0, type)); });
}

}  // namespace kgen::detail::ml
