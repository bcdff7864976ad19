// GEMM on a CPU: one work-item a core, each with its own tiles of C and its own room for packed panels.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "kgen/blas/gemm/way.hpp"
#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/gemm_cpu.hpp"

namespace kgen::detail::blas {

inline blas_kernels::GemmCpuParameters model_cpu_gemm(const Plan& plan, Type type) {
  // AVX-512 has 32 vector registers; AVX2 has 16, of which the accumulators can take 12.
  const bool many_registers = plan.device().float_lanes >= 16;
  blas_kernels::GemmCpuParameters p;
  p.vw = widest_load(plan, type);
  p.mr = p.vw * (many_registers && !type.is_complex() ? 3 : 2);
  p.nr = many_registers ? 8 : type.is_complex() ? 4 : 6;
  p.kc = 256;
  // The packed block of A stays in the second-level cache, which is larger beside AVX-512.
  const Index block_bytes = (many_registers ? 384 : 192) * 1024;
  p.mc = static_cast<int>(round_up(block_bytes / p.kc / bytes_of(type.arithmetic()), p.mr));
  p.tile = 1152;
  return p;
}

struct CpuWay : GemmWay {
  CpuWay(const blas_kernels::GemmCpuParameters& kernel, Index tile_rows, Index tile_columns)
      : parameters(kernel), rows(tile_rows), columns(tile_columns) {}

  [[nodiscard]] std::string name() const override {
    return shape_name({rows, columns}) + " on " + std::to_string(workers);
  }

  bool add_launches(Plan& plan, const GemmProblem& gemm) const override {
    if (plan.device().cuts_loops_short())
      throw ParameterError("gemm-cpu's loops are too long for " + plan.device().name);
    const auto p = plan.choose("gemm-cpu", parameters);
    const auto& kernel = plan.kernels("gemm-cpu", blas_kernels::gemm_cpu_with, gemm.type, p, gemm.fusion.variant,
                                      gemm.fusion.epilogue())[0];
    const MatrixOperand rooms = plan.scratch(gemm.type.arithmetic(), p.room(rows, columns), workers);
    const auto& [a, b] = std::tie(gemm.a, gemm.b);
    plan.launch(kernel, {workers},
                gemm.with_result({gemm.m, gemm.n, gemm.k, gemm.batch, a.memory, a.offset, a.ld, a.stride,
                                  static_cast<int>(gemm.op_a), b.memory, b.offset, b.ld, b.stride,
                                  static_cast<int>(gemm.op_b), rows, columns, rooms.memory, rooms.offset, rooms.ld}));
    return true;
  }

  blas_kernels::GemmCpuParameters parameters;
  /// Of a tile of C.
  Index rows;
  Index columns;
  Index workers = 1;
};

/// It is right on any device, so it also serves a GPU that no tile fits. It offers equal tiles, in each number that
/// the cores can share evenly.
inline void offer_cpu(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  if (!plan.allows("gemm-cpu")) return;
  const Type number = gemm.type.arithmetic();
  const auto p = plan.tuned_or("gemm-cpu", model_cpu_gemm(plan, gemm.type));
  if (plan.is_tuned()) p.validate();
  constexpr double worth_a_core = 1 << 18;  // multiply-adds
  const double size = static_cast<double>(gemm.m * gemm.n * gemm.batch) * static_cast<double>(gemm.k);
  const auto cores = static_cast<Index>(std::clamp<double>(size / worth_a_core, 1, plan.device().compute_units));
  const Index available = plan.scratch_left(number);
  Index side = p.tile;
  const auto largest_room = [&] {
    return p.room(round_up(std::min(gemm.m, side), p.mr), round_up(std::min(gemm.n, side), p.nr));
  };
  while (side >= 16 && largest_room() * cores > available) side /= 2;

  Work work = work_of(plan, gemm, KernelKind::cpu);
  work.steps = gemm.k;
  const Index fewest_down = ceil_div(gemm.m, side);
  const Index fewest_across = ceil_div(gemm.n, side);
  std::pair<Index, Index> tried;
  for (Index down = fewest_down; down < fewest_down + cores; ++down) {
    const Index across = round_up(down * fewest_across * gemm.batch, cores) / (down * gemm.batch);
    CpuWay way(p, round_up(ceil_div(gemm.m, down), p.mr), round_up(ceil_div(gemm.n, across), p.nr));
    if (tried == std::pair(way.rows, way.columns)) continue;
    tried = {way.rows, way.columns};
    work.jobs = ceil_div(gemm.m, way.rows) * ceil_div(gemm.n, way.columns) * gemm.batch;
    work.cores = way.workers =
        std::max<Index>(1, std::min({cores, work.jobs, available / p.room(way.rows, way.columns)}));
    work.multiply_adds = static_cast<double>(way.rows * way.columns) * multiply_add_weight(plan, gemm.type);
    work.handled = static_cast<double>((way.rows + way.columns) * bytes_of(number)) / 4;
    work.stored_bytes =
        static_cast<double>(std::min(way.rows, gemm.m) * std::min(way.columns, gemm.n) * bytes_of(number));
    offers.add(way, work);
  }
}

}  // namespace kgen::detail::blas
