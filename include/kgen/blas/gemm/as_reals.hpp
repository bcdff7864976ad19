// A complex product on the real kernels, which are faster on a GPU: in double they have the tensor cores.
#pragma once

#include <algorithm>

#include "kgen/blas/gemm/cpu.hpp"
#include "kgen/blas/gemm/gpu.hpp"
#include "kgen/blas/gemm/tensor.hpp"
#include "kgen/kernels/blas/gemm_as_reals.hpp"

namespace kgen::detail::blas {

inline constexpr const char* as_reals_family = "gemm-as-reals";

/// The same memory, with each element's parts as two rows.
inline MatrixOperand in_parts(const MatrixOperand& matrix) {
  return {{matrix.memory.handle, std::min<Index>(1024, 2 * matrix.memory.alignment)},
          2 * matrix.offset,
          2 * matrix.ld,
          2 * matrix.stride};
}

/// The real product for a complex one whose scalars are real, whose B is untransposed, and whose A is written out.
inline GemmProblem in_parts(const GemmProblem& gemm) {
  return {gemm.type.real(), Op::none,         Op::none,         2 * gemm.m, gemm.n,           2 * gemm.k,
          gemm.alpha,       in_parts(gemm.a), in_parts(gemm.b), gemm.beta,  in_parts(gemm.c), gemm.batch};
}

/// A real kernel can neither transpose B's elements nor scale by a complex alpha.
inline bool copies_b(const GemmProblem& gemm) { return gemm.op_b != Op::none || gemm.alpha.imag() != 0; }

/// The rates are those of large products and copies on an H100. Smaller ones gain less, so the gain must be twice the
/// cost.
inline bool reals_repay_copies(Plan& plan, const GemmProblem& gemm) {
  if (!gpu_facts_of(plan.device()).has_measured_tiles) return false;
  const bool in_double = gemm.type == complex_f64;
  const double gain_a_product = 8 * (in_double ? 1 / 22e12 - 1 / 54e12 : 1 / 41e12 - 1 / 48e12);
  const auto pass = [&](Index elements) {
    return 5e-6 + static_cast<double>(elements) * static_cast<double>(gemm.batch * bytes_of(gemm.type)) / 2.9e12;
  };
  const double cost = pass(3 * gemm.m * gemm.k) + (copies_b(gemm) ? pass(2 * gemm.k * gemm.n) : 0) +
                      (gemm.beta.imag() != 0 ? pass(2 * gemm.m * gemm.n) : 0);
  if (static_cast<double>(gemm.m * gemm.n * gemm.batch) * static_cast<double>(gemm.k) * gain_a_product < 2 * cost)
    return false;
  const GemmProblem real = in_parts(gemm);
  const auto suits = [&](const MmaInstruction& row) { return TensorGemm(plan, real).suits(row); };
  return !in_double || try_rows(plan.engine(), f64, gemm_trial, suits, [](const MmaInstruction&) { return true; });
}

/// If the copies do not fit in scratch memory whole, k is taken in parts.
inline bool gemm_by_reals(Plan& plan, const GemmProblem& gemm) {
  if (!gemm.type.is_complex() || gemm.fusion.code != nullptr || !plan.allows(as_reals_family)) return false;
  const bool tuned = plan.prefers(as_reals_family);
  if (!tuned && !reals_repay_copies(plan, gemm)) return false;
  constexpr Index line = 16;  // elements, so that every column starts a line of the cache
  constexpr Index least_steps = 256;
  const auto count = [&](const MatrixOperand& matrix) { return matrix.stride == 0 ? 1 : gemm.batch; };
  const Index a_ld = round_up(gemm.m, line);
  const Index each_step = 2 * a_ld * count(gemm.a) + (copies_b(gemm) ? gemm.n * count(gemm.b) : 0);
  // The real product gets the last quarter.
  const Index most_steps = plan.scratch_left(gemm.type) * 3 / 4 / each_step / line * line;
  if (most_steps < std::min(gemm.k, tuned ? line : least_steps)) return false;
  const Index steps = round_up(ceil_div(gemm.k, ceil_div(gemm.k, most_steps)), line);
  const auto room = [&](const MatrixOperand& like, Index ld, Index columns) {
    MatrixOperand copy = plan.scratch(gemm.type, ld, columns * count(like));
    copy.stride = count(like) > 1 ? ld * columns : 0;
    return copy;
  };

  blas_kernels::GemmAsRealsParameters p;
  p.columns = std::max(1, group_size(plan, 256) / p.side);
  p = plan.choose(as_reals_family, p);
  p.transpose = gemm.op_a != Op::none;
  const auto& write_out = plan.kernels(as_reals_family, blas_kernels::gemm_as_reals, gemm.type, p)[0];
  GemmProblem part = gemm;
  part.a = room(gemm.a, a_ld, 2 * steps);
  if (copies_b(gemm)) {
    part.b = room(gemm.b, steps, gemm.n);
    part.alpha = 1;
  }
  if (gemm.beta.imag() != 0) {
    plan.aside([&] { plan_scale(plan, gemm.type, gemm.m, gemm.n, gemm.beta, gemm.c, gemm.batch); });
    part.beta = 1;
  }
  for (Index first = 0; first < gemm.k; first += steps, part.beta = 1) {
    part.k = std::min(steps, gemm.k - first);
    const MatrixOperand a = p.transpose ? gemm.a.from(first, 0) : gemm.a.from(0, first);
    const MatrixOperand b = gemm.op_b == Op::none ? gemm.b.from(first, 0) : gemm.b.from(0, first);
    plan.launch(write_out, {ceil_div(gemm.m, p.side) * ceil_div(part.k, p.side) * count(a)},
                {gemm.m, part.k, a.memory, a.offset, a.ld, a.stride, part.a.memory, part.a.offset, part.a.ld,
                 part.a.stride, flag(gemm.op_a == Op::conjugate_transpose)});
    plan.aside([&] {
      if (copies_b(gemm)) {
        plan_copy(plan, {gemm.type, gemm.op_b != Op::none, gemm.op_b == Op::conjugate_transpose, part.k, gemm.n,
                         gemm.alpha, b, part.b, count(b)});
      } else {
        part.b = b;
      }
      // BlasOptions::float_math is for real floats alone.
      const GemmProblem real = in_parts(part);
      if (!(real.type == f64 && gemm_on_tensor_cores(plan, real)) && !gemm_on_gpu(plan, real)) gemm_on_cpu(plan, real);
    });
  }
  return true;
}

}  // namespace kgen::detail::blas
