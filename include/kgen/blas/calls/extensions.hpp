// The calls that BLAS itself lacks.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/call_steps.hpp"
#include "kgen/blas/calls/level1.hpp"
#include "kgen/blas/list_overlap.hpp"
#include "kgen/blas/routines/batched.hpp"
#include "kgen/blas/routines/convolution.hpp"
#include "kgen/blas/routines/omatcopy.hpp"

namespace kgen::detail::blas {

KGEN_DETAIL_BODY RawHandle Call::omatcopy(Layout layout, Op op, Index m, Index n, Scalar alpha, RawOperand a,
                                          RawOperand b) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.general(layout, op, m, n);
  const MatrixOperand src = checks.matrix("a", a, m, n, Use::read);
  if (op != Op::none) std::swap(m, n);
  const MatrixOperand dest = checks.matrix("b", b, m, n, Use::written);
  const Footprint& from = checks.begin()->footprint;
  const bool in_place = (op == Op::none ? from : from.transposed()) == checks.output().footprint;
  if (alpha != 0.0 && !in_place) checks.apart("only a scaling with the same ld can work in place");
  if (layout == Layout::row_major) std::swap(m, n);
  return submit(*this, plan_omatcopy,
                CopyProblem{type, op != Op::none, op == Op::conjugate_transpose, m, n, alpha, src, dest});
}

/// The problem that `check(item)` gives for each item. They run in no order, so none may touch another's output.
template <class Item, class Check>
auto checked_list(ArgumentChecks& checks, const std::vector<Item>& items, const Check& check) {
  std::vector<decltype(check(items[0]))> problems;
  std::vector<ListedOperand> operands;
  for (std::size_t i = 0; i < items.size(); ++i) {
    checks.begin_item(i);
    problems.push_back(check(items[i]));
    for (const Touched& operand : checks) {
      if (operand.use == Use::written || items[i].alpha != 0.0) operands.push_back({operand, i});
    }
  }
  if (const ListOverlap::Clash clash = ListOverlap::find(operands)) {
    const auto [written, other] = *clash;
    checks.begin_item(written->item);
    checks.refuse(written->name, Cause::overlap,
                  cat({"shares elements with ", other->name, " of item ", std::to_string(other->item),
                       ", but items run in no order"}));
  }
  return problems;
}

KGEN_DETAIL_BODY RawHandle Call::axpy_batched(const std::vector<AxpyArguments>& items) const {
  ArgumentChecks checks = begin_checks(*this);
  const auto check = [&](const AxpyArguments& item) { return checked_axpy(checks, item); };
  return submit(*this, plan_axpy_list, type, checked_list(checks, items, check));
}

KGEN_DETAIL_BODY RawHandle Call::gemm_batched(Layout layout, Op op_a, Op op_b,
                                              const std::vector<GemmArguments>& items) const {
  ArgumentChecks checks = begin_checks(*this);
  const auto check = [&](GemmArguments item) {
    item.layout = layout;
    item.op_a = op_a;
    item.op_b = op_b;
    return column_major(checked_gemm(checks, type, item, type));
  };
  return submit(*this, plan_gemm_list, checked_list(checks, items, check));
}

/// The images are left for the caller to check.
inline PatchProblem checked_convolution(const ArgumentChecks& checks, Type type, const Convolution& given) {
  // The kernels count pixels in `int`.
  constexpr Index most = Index{1} << 28;
  const auto within = [&](const std::string& name, Index value, Index least) {
    if (value >= least && value <= most) return value;
    checks.refuse(name, Cause::size,
                  cat({"is ", std::to_string(value), ", but must be from ", std::to_string(least), " to 2^28"}));
  };
  const auto axis = [&](const std::string& name, AnyInteger Convolution::Pair::*along) {
    const Index pixels = within("image" + name, given.image.*along, 0);
    const Index taps = within("kernel" + name, given.kernel.*along, 1);
    const Index padding = within("padding" + name, given.padding.*along, 0);
    const Index stride = within("stride" + name, given.stride.*along, 1);
    const Index dilation = within("dilation" + name, given.dilation.*along, 1);
    const Index span = (taps - 1) * dilation + 1;
    if (span > pixels + 2 * padding) {
      checks.refuse("kernel" + name, Cause::size,
                    cat({"spans ", std::to_string(span), " pixels, but the padded image has ",
                         std::to_string(pixels + 2 * padding)}));
    }
    return PatchAxis{pixels, (pixels + 2 * padding - span) / stride + 1, taps,
                     stride, (given.flip ? span - 1 : 0) - padding,      given.flip ? -dilation : dilation};
  };
  return {type,
          within("channels", given.channels, 0),
          axis(".y", &Convolution::Pair::y),
          axis(".x", &Convolution::Pair::x),
          {}};
}

inline VectorOperand checked_images(ArgumentChecks& checks, const char* name, RawOperand given, const PatchProblem& p,
                                    Use use) {
  return checks.array(name, given, {p.batch, p.channels, p.y.pixels, p.x.pixels}, use);
}

inline MatrixOperand checked_columns(ArgumentChecks& checks, RawOperand given, const PatchProblem& p, Use use) {
  const VectorOperand all = checks.array("columns", given, {p.channels, p.y.taps, p.x.taps, p.patches()}, use);
  return {all.memory, all.offset, p.patches()};
}

inline constexpr const char* no_patches_in_place = "an image and its patches need places of their own";

KGEN_DETAIL_BODY RawHandle Call::im2col(const Convolution& convolution, RawOperand image, RawOperand columns) const {
  ArgumentChecks checks = begin_checks(*this);
  PatchProblem problem = checked_convolution(checks, type, convolution);
  problem.images = checked_images(checks, "image", image, problem, Use::read);
  const MatrixOperand matrix = checked_columns(checks, columns, problem, Use::written);
  checks.apart(no_patches_in_place);
  return submit(*this, plan_im2col, problem, matrix);
}

KGEN_DETAIL_BODY RawHandle Call::col2im(const Convolution& convolution, RawOperand columns, RawOperand image) const {
  ArgumentChecks checks = begin_checks(*this);
  PatchProblem problem = checked_convolution(checks, type, convolution);
  const MatrixOperand matrix = checked_columns(checks, columns, problem, Use::read);
  problem.images = checked_images(checks, "image", image, problem, Use::written);
  checks.apart(no_patches_in_place);
  return submit(*this, plan_col2im, problem, matrix);
}

KGEN_DETAIL_BODY RawHandle Call::convgemm(const Convolution& convolution, Index filter_count, Index batch_count,
                                          RawOperand images, RawOperand filters, RawOperand results) const {
  ArgumentChecks checks = begin_checks(*this);
  PatchProblem p = checked_convolution(checks, type, convolution);
  checks.size("filter_count", filter_count);
  checks.size("batch_count", batch_count);
  p.batch = batch_count;
  p.images = checked_images(checks, "images", images, p, Use::read);
  const VectorOperand weights =
      checks.array("filters", filters, {filter_count, p.channels, p.y.taps, p.x.taps}, Use::read);
  const VectorOperand outputs =
      checks.array("results", results, {batch_count, filter_count, p.patches()}, Use::written);
  checks.apart(no_product_in_place);
  return submit(*this, plan_convgemm, p, filter_count, weights, outputs);
}

}  // namespace kgen::detail::blas
