// The steps that the routines' calls share.
#pragma once

#include <string>
#include <utility>

#include "kgen/blas/call.hpp"
#include "kgen/blas/checks.hpp"
#include "kgen/blas/gemm/problem.hpp"
#include "kgen/blas/plan.hpp"

namespace kgen::detail::blas {

inline constexpr const char* no_product_in_place = "a product cannot work in place";
inline constexpr const char* no_result_in_coefficients = "the result cannot replace its own coefficients";

inline ArgumentChecks begin_checks(const Call& call) {
  const DeviceInfo& device = call.engine.info;
  if (call.type.real() == f64 && !device.has_double)
    throw DeviceError(std::string(call.routine) + ": " + device.name + " has no double precision");
  const bool rehearsed = call.engine.rehearsal != nullptr;
  const ArgumentChecks checks(call.routine, call.engine.device(), call.type.bytes(), rehearsed);
  if (rehearsed) return checks;
  if (!call.engine.has_queue())
    checks.refuse("queue", Cause::other, "is missing: this Blas is for on(queue), or came from prepare");
  for (RawHandle event : call.wait_for) {
    if (event == nullptr) checks.refuse("wait_for", Cause::other, "holds an empty event");
  }
  return checks;
}

/// Submits the launches that `add_launches(plan, problem...)` plans.
template <class AddLaunches, class... Problem>
RawHandle submit(const Call& call, const AddLaunches& add_launches, const Problem&... problem) {
  Plan plan(call.engine);
  add_launches(plan, problem...);
  return plan.submit(call.wait_for);
}

/// For a C of `result`. The problem is still in the caller's layout.
inline GemmProblem checked_gemm(ArgumentChecks& checks, Type type, const GemmArguments& given, Type result) {
  const auto& [layout, op_a, op_b, m, n, k, alpha, a, b, beta, c, batch] = given;
  checks.layout(layout);
  checks.enumerator("op_a", op_a, Op::conjugate_transpose);
  checks.enumerator("op_b", op_b, Op::conjugate_transpose);
  checks.sizes(m, n);
  checks.size("k", k);
  checks.size("batch_count", batch);
  const auto input = [&](const char* name, const RawOperand& matrix, Op op, Index rows, Index columns) {
    if (op != Op::none) std::swap(rows, columns);
    return checks.matrix(name, matrix, rows, columns, Use::read, given.batch);
  };
  const MatrixOperand left = input("a", a, op_a, m, k);
  const MatrixOperand right = input("b", b, op_b, k, n);
  checks.elements_of(result.bytes());
  const MatrixOperand product = checks.matrix("c", c, m, n, Use::written, batch);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  return {type, op_a, op_b, m, n, k, alpha, left, right, beta, product, batch, layout == Layout::row_major};
}

/// A row-major matrix is its transpose in column-major storage.
inline GemmProblem column_major(GemmProblem problem) {
  if (!problem.mirrored) return problem;
  std::swap(problem.op_a, problem.op_b);
  std::swap(problem.m, problem.n);
  std::swap(problem.a, problem.b);
  return problem;
}

}  // namespace kgen::detail::blas
