// GEMM with a few columns or a few rows, as one pass of gemv over the other factor.
#pragma once

#include <string>

#include "kgen/blas/gemm/narrow_model.hpp"
#include "kgen/blas/routines/copy.hpp"

namespace kgen::detail::blas {

inline void launch_gemv(Plan& plan, const NarrowProduct& product) {
  const GemmProblem& gemm = product.gemm;
  const Index length = product.length;
  const auto p = fitted_gemv(plan, product, plan.choose("gemv", model_gemv(plan, product)));
  const auto& entries =
      plan.kernels("gemv", blas_kernels::gemv_with, gemm.type, p, gemm.fusion.variant, gemm.fusion.epilogue());
  const auto [step, groups, sums, slice, slices] = GemvGrid(plan, product, p);
  const MatrixOperand partials = slices > 1 ? plan.scratch(gemm.type.arithmetic(), sums, slices) : MatrixOperand{};

  const MatrixOperand& a = product.a;
  const MatrixOperand& x = product.x;
  plan.launch(entries[0], {groups, slices, gemm.batch},
              gemm.with_result({length, product.vectors, gemm.k, slice, a.memory, a.offset, a.ld, a.stride,
                                flag(product.conjugate_a), x.memory, x.offset, x.ld, x.stride, product.x_inc,
                                flag(product.conjugate_x), partials.memory, partials.offset, flag(product.mirrored)}));
  if (slices == 1) return;
  plan.launch(
      entries[1], {ceil_div(length, p.sum_outputs()), product.vectors, gemm.batch},
      gemm.with_result({length, product.vectors, slices, partials.memory, partials.offset, flag(product.mirrored)}));
}

/// Every group reads all of x. So if that would take narrow loads, the vectors are first copied to aligned columns.
inline bool copies_vectors(const Plan& plan, const NarrowProduct& product) {
  const GemmProblem& gemm = product.gemm;
  const int lanes = widest_load(plan, gemm.type);
  constexpr Index least_readers = 256;  // elements of y
  const bool helps = plan.on_cpu() ? product.transpose && product.x_inc != 1
                                   : !product.x_aligned_to(lanes) && product.a_aligned_to(lanes);
  return helps && product.vectors > 1 && product.length >= least_readers &&
         round_up(gemm.k, lanes) * product.vectors * gemm.count_of(product.x) <= plan.scratch_left(gemm.type) / 2;
}

struct GemvWay : GemmWay {
  explicit GemvWay(const blas_kernels::GemvParameters& modelled = {}) : model(modelled) {}

  [[nodiscard]] std::string name() const override {
    return shape_name({model.tile_m, model.tile_n}) + " vectors " + std::to_string(model.vectors);
  }

  bool add_launches(Plan& plan, const GemmProblem& gemm) const override {
    NarrowProduct product(gemm, gemm.m < gemm.n);
    if (copies_vectors(plan, product)) {
      const Index count = gemm.count_of(product.x);
      const MatrixOperand columns =
          plan.scratch_batch(gemm.type, round_up(gemm.k, widest_load(plan, gemm.type)), product.vectors, count);
      const bool across = product.x_inc != 1;
      if (across) product.x.ld = product.x_inc;
      plan_copy(plan, {gemm.type, across, false, gemm.k, product.vectors, 1, product.x, columns, count});
      product.x = columns;
      product.x_inc = 1;
    }
    launch_gemv(plan, product);
    return true;
  }

  /// Only for its name, so that saved times of another kernel are not taken for this one's.
  blas_kernels::GemvParameters model;
};

inline void offer_gemv(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  NarrowProduct product(gemm, gemm.m < gemm.n);
  if (!plan.allows("gemv") || product.vectors > blas_kernels::GemvParameters::most_vectors) return;
  if (product.vectors > plan.most_groups(1) || gemm.batch > plan.most_groups(2)) return;
  const bool copies = copies_vectors(plan, product);
  if (copies) product.x = {}, product.x_inc = 1;
  const auto p = fitted_gemv(plan, product, model_gemv(plan, product));
  Work work = gemv_work(plan, product, p);
  if (copies) work.add_pass(static_cast<double>(2 * gemm.k * product.vectors * gemm.batch * bytes_of(gemm.type)));
  offers.add(GemvWay(p), work);
}

}  // namespace kgen::detail::blas
