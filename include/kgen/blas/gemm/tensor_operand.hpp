// Operand A or B as gemm-tensor reads it. Floats, and matrices of wider elements than bytes that are not aligned to 16
// bytes, go through scratch memory.
#pragma once

#include "kgen/blas/gemm/estimate.hpp"
#include "kgen/blas/gemm/problem.hpp"
#include "kgen/blas/routines/copy.hpp"
#include "kgen/kernels/blas/tf32_pack.hpp"

namespace kgen::detail::blas {

/// A or B, in panels along its extent, which is m or n.
class TensorOperand {
 public:
  TensorOperand(const GemmProblem& gemm, const MatrixOperand& matrix, bool k_major, Index extent, bool two_parts)
      : panel(extent), gemm_(gemm), matrix_(matrix), k_major_(k_major), two_parts_(two_parts) {}

  /// The extent that is prepared at once.
  Index panel;

  [[nodiscard]] bool is_copied() const {
    return gemm_.type == f32 || (bytes_of(gemm_.type) > 1 && !matrix_.aligned_to(lanes()));
  }
  /// In bytes, once it is prepared.
  [[nodiscard]] int alignment() const { return is_copied() ? 16 : matrix_.vector_bytes(gemm_.type); }
  /// Whether it is contiguous along k, once it is prepared.
  [[nodiscard]] bool k_major() const { return k_major_ || gemm_.type == f32; }
  [[nodiscard]] Index prepared_k() const {
    return gemm_.type == f32 ? round_up(gemm_.k, blas_kernels::Tf32PackParameters::side) * (two_parts_ ? 2 : 1)
                             : gemm_.k;
  }
  [[nodiscard]] double scratch_elements() const {
    return is_copied() ? static_cast<double>(ld()) * static_cast<double>(lines() * count()) + 256 : 0;
  }

  void reserve(Plan& plan) {
    if (is_copied()) room_ = plan.scratch_batch(gemm_.type, ld(), lines(), count());
  }
  /// One that is aligned as it will be, once it is prepared.
  [[nodiscard]] MatrixOperand like_prepared() const {
    return is_copied() ? MatrixOperand{{}, 0, ld(), count() > 1 ? ld() : 0} : matrix_;
  }
  /// Adds the copies of so many panels.
  void add_copies(Work& work, Index panels) const {
    // Unaligned halves are read singly, and then take as long as doubles.
    const Index bytes = bytes_of(gemm_.type) == 2 ? 8 : bytes_of(gemm_.type);
    if (is_copied()) work.add_pass(2 * scratch_elements() * static_cast<double>(panels * bytes), panels);
  }

  /// Plans the copy, if there is one, of the panel that starts at `first`.
  MatrixOperand prepare(Plan& plan, Index first, Index extent) const {
    const MatrixOperand src = matrix_.op_from(k_major_, first, 0);
    if (!is_copied()) return src;
    if (gemm_.type == f32) {
      pack(plan, src, extent);
    } else {
      const Index rows = k_major_ ? gemm_.k : extent;
      const Index columns = k_major_ ? extent : gemm_.k;
      plan.aside([&] { plan_copy(plan, {gemm_.type, false, false, rows, columns, 1, src, room_, count()}); });
    }
    return room_;
  }

 private:
  [[nodiscard]] Index lanes() const { return 16 / bytes_of(gemm_.type); }
  /// In whole lines of the cache.
  [[nodiscard]] Index ld() const { return round_up(k_major() ? prepared_k() : panel, 8 * lanes()); }
  [[nodiscard]] Index lines() const { return k_major() ? panel : prepared_k(); }
  [[nodiscard]] Index count() const { return gemm_.count_of(matrix_); }

  void pack(Plan& plan, const MatrixOperand& src, Index extent) const {
    constexpr Index side = blas_kernels::Tf32PackParameters::side;
    blas_kernels::Tf32PackParameters p;
    p.transpose = !k_major_;
    p.two_parts = two_parts_;
    plan.launch(plan.kernels("tf32-pack", blas_kernels::tf32_pack, f32, p)[0],
                {ceil_div(gemm_.k, side) * ceil_div(extent, side) * count()},
                {extent, gemm_.k, src.memory, src.offset, src.ld, src.stride, room_.memory, room_.offset, room_.ld,
                 room_.stride});
  }

  const GemmProblem& gemm_;
  MatrixOperand matrix_;
  bool k_major_;
  bool two_parts_;
  MatrixOperand room_;
};

/// Halves the larger panel until both fit in `elements`. False if they cannot, at a size that is worth a launch.
inline bool fit_panels(TensorOperand& a, TensorOperand& b, Index elements) {
  constexpr Index narrowest = 128;
  while (a.scratch_elements() + b.scratch_elements() > static_cast<double>(elements)) {
    TensorOperand& larger = a.scratch_elements() > b.scratch_elements() ? a : b;
    if (larger.panel <= narrowest) return false;
    larger.panel = round_up(ceil_div(larger.panel, 2), narrowest);
  }
  return true;
}

}  // namespace kgen::detail::blas
