// A complex product on the real kernels, which are faster on a GPU: in double they have the tensor cores.
#pragma once

#include <algorithm>
#include <string>

#include "kgen/blas/gemm/chooser.hpp"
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
  GemmProblem real{gemm.type.real(), Op::none,         Op::none,         2 * gemm.m, gemm.n,           2 * gemm.k,
                   gemm.alpha,       in_parts(gemm.a), in_parts(gemm.b), gemm.beta,  in_parts(gemm.c), gemm.batch};
  real.is_part_of_complex = true;
  return real;
}

/// A real kernel can neither transpose B's elements nor scale by a complex alpha.
inline bool copies_b(const GemmProblem& gemm) { return gemm.op_b != Op::none || gemm.alpha.imag() != 0; }

/// If the copies do not fit in scratch memory whole, k is taken in parts.
struct AsRealsWay : GemmWay {
  static constexpr Index line = 16;  // elements, so that every column starts a line of the cache

  explicit AsRealsWay(Index k_each) : steps(k_each) {}

  [[nodiscard]] std::string name() const override { return "as reals"; }

  bool add_launches(Plan& plan, const GemmProblem& gemm) const override {
    if (row != nullptr && !row_works(plan.engine(), *row, gemm_trial)) return false;
    blas_kernels::GemmAsRealsParameters p;
    p.columns = std::max(1, group_size(plan, 256) / p.side);
    p = plan.choose(as_reals_family, p);
    p.transpose = gemm.op_a != Op::none;
    const auto& write_out = plan.kernels(as_reals_family, blas_kernels::gemm_as_reals, gemm.type, p)[0];
    GemmProblem part = gemm;
    part.a = plan.scratch_batch(gemm.type, round_up(gemm.m, line), 2 * steps, gemm.count_of(gemm.a));
    if (copies_b(gemm)) {
      part.b = plan.scratch_batch(gemm.type, steps, gemm.n, gemm.count_of(gemm.b));
      part.alpha = 1;
    }
    if (gemm.beta.imag() != 0) {
      plan.aside([&] { plan_scale(plan, gemm.type, gemm.m, gemm.n, gemm.beta, gemm.c, gemm.batch); });
      part.beta = 1;
    }
    for (Index first = 0; first < gemm.k; first += steps, part.beta = 1) {
      part.k = std::min(steps, gemm.k - first);
      const MatrixOperand a = gemm.a.op_from(p.transpose, 0, first);
      const MatrixOperand b = gemm.b.op_from(gemm.op_b != Op::none, first, 0);
      plan.launch(write_out, {ceil_div(gemm.m, p.side) * ceil_div(part.k, p.side) * gemm.count_of(a)},
                  {gemm.m, part.k, a.memory, a.offset, a.ld, a.stride, part.a.memory, part.a.offset, part.a.ld,
                   part.a.stride, flag(gemm.op_a == Op::conjugate_transpose)});
      plan.aside([&] {
        if (copies_b(gemm)) {
          plan_copy(plan, {gemm.type, gemm.op_b != Op::none, gemm.op_b == Op::conjugate_transpose, part.k, gemm.n,
                           gemm.alpha, b, part.b, gemm.count_of(b)});
        } else {
          part.b = b;
        }
        plan_fastest(plan, in_parts(part), offer_kernels);
      });
    }
    return true;
  }

  /// Of k, in each part.
  Index steps;
};

/// Its work is that of the fastest real product, and the copies. A CPU's complex kernel is as fast as its real one.
inline void offer_as_reals(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  if (!gemm.type.is_complex() || gemm.fusion.code != nullptr) return;
  if (plan.is_tuned() ? !plan.prefers(as_reals_family) : plan.on_cpu()) return;
  constexpr Index line = AsRealsWay::line;
  const Index a_step = round_up(gemm.m, line) * gemm.count_of(gemm.a);
  const Index b_step = copies_b(gemm) ? gemm.n * gemm.count_of(gemm.b) : 0;
  // The real product gets the last quarter.
  const Index most_steps = plan.scratch_left(gemm.type) * 3 / 4 / (2 * a_step + b_step) / line * line;
  if (most_steps == 0) return;
  AsRealsWay way(round_up(ceil_div(gemm.k, ceil_div(gemm.k, most_steps)), line));
  if (plan.is_tuned()) return offers.add(way, work_of(plan, gemm, KernelKind::pipelined));

  constexpr int side = blas_kernels::GemmAsRealsParameters::side;
  const std::size_t tile_bytes = gemm.op_a == Op::none ? 0 : gemm.type.bytes() * side * (side + 1);
  if (group_size(plan, side) < side || tile_bytes > plan.device().local_bytes) return;
  GemmProblem written_out = gemm;
  written_out.a = {{}, 0, line, gemm.a.stride == 0 ? 0 : line};
  if (copies_b(gemm)) written_out.b = {{}, 0, line, gemm.b.stride == 0 ? 0 : line};
  auto [real_way, work] = fastest(plan, in_parts(written_out), offer_kernels, offers.failed_rows);
  way.row = real_way->row;
  const Index parts = ceil_div(gemm.k, way.steps);
  const auto bytes = [&](Index rows, Index columns) {
    return static_cast<double>(rows) * static_cast<double>(columns * bytes_of(gemm.type));
  };
  work.add_pass(bytes(3 * a_step, gemm.k), parts);
  if (copies_b(gemm)) work.add_pass(bytes(2 * b_step, gemm.k), parts);
  // Each further part reads and writes C again, as does scaling it by a complex beta.
  const Index passes_of_c = parts - 1 + flag(gemm.beta.imag() != 0);
  work.add_pass(bytes(2 * passes_of_c * gemm.m, gemm.n * gemm.batch), passes_of_c);
  offers.add(way, work);
}

}  // namespace kgen::detail::blas
