// GEMM on a GPU's matrix instructions: half, bfloat16, double and the 8-bit types; and float, if the options ask for
// it.
#pragma once

#include <algorithm>

#include "kgen/blas/gemm/tensor_model.hpp"
#include "kgen/blas/gemm/tensor_operand.hpp"
#include "kgen/blas/gemm/trial.hpp"

namespace kgen::detail::blas {

inline constexpr const char* tensor_family = "gemm-tensor";

/// Whether gemm-tensor computes what the caller asked for in this precision.
inline bool tensor_cores_serve(const Engine& engine, Type type) {
  return type.is_storage_only() || type == f64 || (type == f32 && engine.options.float_math != FloatMath::exact);
}

/// The row of this kind that the device has, and that works. Null if there is none.
inline const MmaInstruction* usable_row(Engine& engine, Type type, Instructions kind) {
  const MmaInstruction* found = kind == Instructions::portable ? &mma_instruction(0, type) : nullptr;
  try_rows(
      engine, type, gemm_trial, [&](const MmaInstruction& row) { return row.isa.permission() == kind; },
      [&](const MmaInstruction& row) { return (found = &row) != nullptr; });
  return found;
}

/// Plans one product. If an operand's copy does not fit in scratch memory whole, C is computed in panels.
class TensorGemm {
 public:
  TensorGemm(Plan& plan, const GemmProblem& gemm)
      : plan_(plan),
        gemm_(gemm),
        two_parts_(gemm.type == f32 && plan.engine().options.float_math == FloatMath::split),
        a_(gemm, gemm.a, gemm.op_a != Op::none, gemm.m, two_parts_),
        b_(gemm, gemm.b, gemm.op_b == Op::none, gemm.n, two_parts_) {}

  [[nodiscard]] bool suits(const MmaInstruction& row) const {
    if (bytes_of(gemm_.type) == 1)
      return !row.isa.has_tma || (a_.k_major() && b_.k_major() && alignment() == 16 && gemm_.k > 0);
    // Of NVIDIA's GPUs, only the data centre's have faster tensor cores than FMA units in double.
    const int capability = plan_.device().compute_capability;
    if (gemm_.type == f64 && row.isa.is_ptx && capability != 80 && capability != 90 && capability != 100) return false;
    // Other vendors' rows have no asynchronous copies, which a thin product needs to keep memory busy.
    if (!row.isa.is_ptx && std::min(gemm_.m, gemm_.n) < 16) return false;
    const double work = static_cast<double>(gemm_.m * gemm_.n * gemm_.batch) * static_cast<double>(gemm_.k);
    const bool repays_copies = work >= 0x1p27 && std::min(gemm_.m, gemm_.n) > 32;
    return gemm_.type == f32 || repays_copies || !(a_.is_copied() || b_.is_copied());
  }

  /// With no row, the tuning entry that is being tried chooses.
  bool add_launches(const MmaInstruction* row) {
    // The kernel counts in int.
    constexpr Index most = Index{1} << 29;
    if (std::max({gemm_.m, gemm_.n, gemm_.k, tiles_of(gemm_, {})}) >= most) return false;
    const Index groups_with_tma =
        has_instructions(plan_.device(), Instructions::wgmma) ? plan_.device().compute_units : 1;
    const Index workspace_bytes = groups_with_tma * Pipeline::workspace_bytes;
    if (!fit_panels(a_, b_, plan_.scratch_left(gemm_.type) - workspace_bytes / bytes_of(gemm_.type))) return false;
    workspace_ = plan_.scratch(u8, workspace_bytes);
    a_.reserve(plan_);
    b_.reserve(plan_);

    GemmProblem panel = gemm_;
    panel.k = a_.prepared_k();
    for (Index top = 0; top < gemm_.m; top += a_.panel) {
      panel.m = std::min(a_.panel, gemm_.m - top);
      panel.a = a_.prepare(plan_, top, panel.m);
      for (Index column = 0; column < gemm_.n; column += b_.panel) {
        panel.n = std::min(b_.panel, gemm_.n - column);
        if (top == 0 || b_.panel < gemm_.n) panel.b = b_.prepare(plan_, column, panel.n);
        multiply(row, panel, top, column);
      }
    }
    return true;
  }

 private:
  [[nodiscard]] int alignment() const { return std::min(a_.alignment(), b_.alignment()); }

  [[nodiscard]] TensorParameters for_problem(TensorParameters p) const {
    p.transpose_a = a_.k_major();
    p.transpose_b = !b_.k_major();
    p.two_parts = two_parts_;
    p.alignment = alignment();
    return p;
  }

  void multiply(const MmaInstruction* row, const GemmProblem& panel, Index top, Index column) {
    const TensorParameters modelled =
        row == nullptr ? TensorParameters{} : model_tensor_gemm(plan_, panel, *row, for_problem(parameters_for(*row)));
    TensorParameters p = for_problem(plan_.choose(tensor_family, modelled));
    if (row == nullptr) row = usable_row(plan_.engine(), gemm_.type, p.instructions);
    if (row == nullptr)
      throw ParameterError("gemm-tensor's INSTRUCTIONS are turned off, or do not work on " + plan_.device().name);
    p.architecture = parameters_for(*row).architecture;
    if (!can_interleave(panel, p)) p.interleave = 1;
    const bool whole = panel.m == gemm_.m && panel.n == gemm_.n && steps_of(panel) < Index{1} << 22;
    p.splits = static_cast<int>(
        std::clamp<Index>(whole ? std::min(steps_of(panel), most_splits(plan_, panel)) : 1, 1, std::min(p.splits, 64)));
    if (p.splits == 1) return launch(panel, p, top, column);
    const GemmProblem partials = into_partials(plan_, panel, p.splits);
    launch(partials, p, 0, 0);
    plan_split_k_reduction(plan_, panel, partials.c, p.splits);
  }

  void launch(const GemmProblem& gemm, TensorParameters p, Index top, Index column) {
    const Index lanes = TensorParameters::aligned_lanes(gemm.result_type());
    p.aligned = gemm.m % lanes == 0 && gemm.c.aligned_to(lanes);

    Index groups = tiles_of(gemm, p) * p.splits;
    if (p.instructions == Instructions::wgmma) {
      const MmaInstruction& row = p.instruction(gemm.type);
      if (p.stages * stage_bytes(p, gemm.type, row) > local_room(plan_.device(), row) ||
          !fits_hoppers_registers(p, gemm.type)) {
        throw ParameterError("gemm-tensor's tile does not fit a compute unit in " + gemm.type.name());
      }
      groups = std::min<Index>(groups, plan_.device().compute_units);
    }
    const MatrixOperand& a = gemm.a;
    const MatrixOperand& b = gemm.b;
    plan_.launch(plan_.kernels(tensor_family, blas_kernels::gemm_tensor_with, gemm.type, p, gemm.fusion.variant,
                               gemm.fusion.epilogue())[0],
                 {groups},
                 gemm.with_result({gemm.m, gemm.n, gemm.k, gemm.batch, a.memory, a.offset, a.ld, a.stride, b.memory,
                                   b.offset, b.ld, b.stride, workspace_.memory, workspace_.offset, top, column}));
  }

  Plan& plan_;
  const GemmProblem& gemm_;
  bool two_parts_;
  TensorOperand a_;
  TensorOperand b_;
  MatrixOperand workspace_;
};

/// With the best row that suits the product, passes its trial, and has a kernel that the device can run.
inline bool gemm_on_best_row(Plan& plan, const GemmProblem& gemm) {
  bool served = false;
  try_rows(
      plan.engine(), gemm.type, gemm_trial,
      [&](const MmaInstruction& row) { return TensorGemm(plan, gemm).suits(row); },
      [&](const MmaInstruction& row) {
        return fits_with_tiles(plan, [&] { served = TensorGemm(plan, gemm).add_launches(&row); });
      });
  return served;
}

inline bool gemm_on_tensor_cores(Plan& plan, const GemmProblem& gemm) {
  if (!tensor_cores_serve(plan.engine(), gemm.type) || !plan.allows(tensor_family)) return false;
  return plan.prefers(tensor_family) ? TensorGemm(plan, gemm).add_launches(nullptr) : gemm_on_best_row(plan, gemm);
}

}  // namespace kgen::detail::blas
