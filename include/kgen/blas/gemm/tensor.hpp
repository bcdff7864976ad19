// GEMM on a GPU's matrix instructions: half, bfloat16, double and the 8-bit types; and float, if the options ask for
// it.
#pragma once

#include <algorithm>
#include <string>

#include "kgen/blas/gemm/tensor_model.hpp"
#include "kgen/blas/gemm/tensor_operand.hpp"
#include "kgen/blas/gemm/trial.hpp"

namespace kgen::detail::blas {

inline constexpr const char* tensor_family = "gemm-tensor";

/// Whether gemm-tensor computes what the caller asked for in this precision.
inline bool tensor_cores_serve(const Engine& engine, Type type) {
  return bytes_of(type) <= 2 || type == f64 || (type == f32 && engine.options.float_math != FloatMath::exact);
}

/// The row of this kind that the device has, and that works. Null if there is none.
inline const MmaInstruction* usable_row(Engine& engine, Type type, Instructions kind) {
  const MmaInstruction* found = kind == Instructions::portable ? &mma_instruction(0, type) : nullptr;
  try_rows(
      engine, type, gemm_trial, [&](const MmaInstruction& row) { return row.isa.permission() == kind; },
      [&](const MmaInstruction& row) { return (found = &row) != nullptr; });
  return found;
}

inline Index tma_workspace_bytes(const DeviceInfo& device) {
  return Index{Pipeline::workspace_bytes} * (has_instructions(device, Instructions::wgmma) ? device.compute_units : 1);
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
    return gemm_.type != f64 || !row.isa.is_ptx || capability == 80 || capability == 90 || capability == 100;
  }

  /// Sizes the panels. False if the kernel cannot take the product.
  bool fit() {
    // The kernel counts in int.
    constexpr Index most = Index{1} << 29;
    return std::max({gemm_.m, gemm_.n, gemm_.k, tiles_of(gemm_, {})}) < most &&
           fit_panels(a_, b_,
                      plan_.scratch_left(gemm_.type) - tma_workspace_bytes(plan_.device()) / bytes_of(gemm_.type));
  }

  /// Calls `visit(parameters, work)` for each way on this row. Throws ParameterError if no tile fits the device.
  void for_each_way(const MmaInstruction& row, Callback<void(const TensorParameters&, const Work&)> visit) const {
    GemmProblem panel = gemm_;
    panel.m = a_.panel;
    panel.n = b_.panel;
    panel.k = a_.prepared_k();
    panel.a = a_.like_prepared();
    panel.b = b_.like_prepared();
    const Index down = ceil_div(gemm_.m, panel.m);
    const Index across = ceil_div(gemm_.n, panel.n);
    const auto with_tile = [&](const TensorParameters& tile) {
      for_each_split(plan_, panel, row, tile, down * across, [&](const TensorParameters& p, Work work) {
        work.launches += down * across - 1;
        a_.add_copies(work, down);
        b_.add_copies(work, across > 1 ? down * across : 1);
        visit(p, work);
      });
    };
    const TensorParameters start = for_problem(parameters_for(row));
    row.isa.has_tma ? for_each_hopper_tile(panel, start, with_tile)
                    : with_tile(fitted_tile(plan_.device(), row, panel, start));
  }

  /// It must `fit`.
  void add_launches(const TensorParameters& p) {
    workspace_ = plan_.scratch(u8, tma_workspace_bytes(plan_.device()));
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
        multiply(for_problem(p), panel, top, column);
      }
    }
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

  void multiply(TensorParameters p, const GemmProblem& panel, Index top, Index column) {
    if (!can_interleave(panel, p)) p.interleave = 1;
    const bool whole = panel.m == gemm_.m && panel.n == gemm_.n && steps_of(panel) < Index{1} << 22;
    p.splits = static_cast<int>(
        std::clamp<Index>(whole ? std::min(steps_of(panel), most_splits(plan_, panel)) : 1, 1, std::min(p.splits, 64)));
    if (p.splits == 1) return launch(panel, p, top, column);
    const GemmProblem partials = into_partials(plan_, panel, p.splits);
    launch(partials, p, 0, 0);
    plan_split_k_reduction(plan_, panel, partials.c, p.splits);
  }

  /// All values of SPLITS and INTERLEAVE above 1 get the same source, and so one build.
  static Program shared_kernel(Type type, TensorParameters p, const Epilogue& epilogue) {
    p.validate();
    for (int* count : {&p.splits, &p.interleave}) *count = std::min(*count, 2);
    return blas_kernels::gemm_tensor_with(type, p, epilogue);
  }

  void launch(const GemmProblem& gemm, TensorParameters p, Index top, Index column) {
    p.aligned = has_aligned_result(gemm);
    p.reads_c = gemm.beta != 0.0;  // that code is half of the time to compile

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
    plan_.launch(
        plan_.kernels(tensor_family, shared_kernel, gemm.type, p, gemm.fusion.variant, gemm.fusion.epilogue())[0],
        {groups},
        gemm.with_result({gemm.m, gemm.n, gemm.k, gemm.batch, a.memory, a.offset, a.ld, a.stride, b.memory, b.offset,
                          b.ld, b.stride, workspace_.memory, workspace_.offset, top, column},
                         {p.splits, p.interleave}));
  }

  Plan& plan_;
  const GemmProblem& gemm_;
  bool two_parts_;
  TensorOperand a_;
  TensorOperand b_;
  MatrixOperand workspace_;
};

struct TensorWay : GemmWay {
  /// With no row, the tuning entry that is being tried chooses.
  TensorWay(const MmaInstruction* on, const TensorParameters& tile) : parameters(tile) { row = on; }

  [[nodiscard]] std::string name() const override {
    const TensorParameters& p = parameters;
    return cat({shape_name({p.bm, p.bn}), " teams ", std::to_string(p.teams), " splits ", std::to_string(p.splits),
                " interleave ", std::to_string(p.interleave)});
  }

  bool add_launches(Plan& plan, const GemmProblem& gemm) const override {
    TensorParameters p = plan.choose(tensor_family, parameters);
    const MmaInstruction* on = row != nullptr ? row : usable_row(plan.engine(), gemm.type, p.instructions);
    if (on == nullptr)
      throw ParameterError("gemm-tensor's INSTRUCTIONS are turned off, or do not work on " + plan.device().name);
    p.architecture = parameters_for(*on).architecture;
    const auto add = [&] {
      TensorGemm product(plan, gemm);
      product.fit();
      product.add_launches(p);
    };
    if (row == nullptr || row->is_plain()) {
      add();
      return true;
    }
    if (!row_works(plan.engine(), *row, gemm_trial)) return false;
    return fits_with_tiles(plan, add) || (!row->isa.has_tma && --p.stages >= 2 && fits_with_tiles(plan, add));
  }

  TensorParameters parameters;
};

/// Only the best row that is left takes part, since each further one would cost a trial and builds of its own.
inline void offer_tensor_cores(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  if (!tensor_cores_serve(plan.engine(), gemm.type) || !plan.allows(tensor_family)) return;
  if (gemm.type == f32 && gemm.is_part_of_complex) return;
  TensorGemm product(plan, gemm);
  if (!product.fit()) return;
  if (plan.is_tuned()) return offers.add(TensorWay(nullptr, {}), work_of(plan, gemm, KernelKind::mma));
  const auto offer_on = [&](const MmaInstruction& row) {
    product.for_each_way(row, [&](const TensorParameters& p, Work work) {
      work.is_rare = row.isa.has_tma && bytes_of(gemm.type) == 2 && !is_usual_hopper_tile(gemm, p);
      offers.add(TensorWay(&row, p), work);
    });
  };
  int to_pass = offers.failed_rows;
  const auto rows = rows_of(plan.engine(), gemm.type);
  for (const MmaInstruction* row : *rows) {
    try {
      if (product.suits(*row) && to_pass-- <= 0) return offer_on(*row);
    } catch (const ParameterError&) {
      continue;  // none of its tiles fits
    }
  }
  // No other family multiplies bytes.
  if (bytes_of(gemm.type) == 1) offer_on(mma_instruction(0, gemm.type));
}

}  // namespace kgen::detail::blas
