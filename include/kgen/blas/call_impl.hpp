// The bodies of call.hpp.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/call.hpp"
#include "kgen/blas/call_steps.hpp"
#include "kgen/blas/epilogue/prepared.hpp"
#include "kgen/blas/routines/axpy.hpp"
#include "kgen/blas/routines/gemm.hpp"
#include "kgen/blas/routines/gemv.hpp"
#include "kgen/blas/routines/omatcopy.hpp"
#include "kgen/blas/routines/rank_update.hpp"
#include "kgen/blas/routines/symm.hpp"
#include "kgen/blas/routines/trsm.hpp"

namespace kgen::detail::blas {

KGEN_DETAIL_BODY std::shared_ptr<Engine> make_engine(const std::shared_ptr<const Device>& device,
                                                     std::shared_ptr<void> queue, const BlasOptions& options) {
  return std::make_shared<Engine>(device, std::move(queue), options);
}

KGEN_DETAIL_BODY std::shared_ptr<const PreparedEpilogue> prepare_epilogue(Engine& engine, Type type,
                                                                          const Epilogue& epilogue, Location where) {
  return std::make_shared<PreparedEpilogue>(engine.kernels(), type, epilogue, where);
}

KGEN_DETAIL_BODY Choice last_choice(const Engine& engine) {
  const BuiltFamily* latest = engine.latest;
  return latest != nullptr ? latest->choice : Choice{};
}

KGEN_DETAIL_BODY const EntryPoint& last_kernel(const Engine& engine) {
  return engine.latest.load()->entries[0]->entry();
}

KGEN_DETAIL_BODY void force(Engine& engine, const Choice& choice) { engine.forced.emplace(choice); }

KGEN_DETAIL_BODY std::vector<std::string> tunable_families(Engine& engine, const std::string& routine, Type precision) {
  if (routine == "axpy" || routine == "gemv") return {routine};
  if (routine == "ger") return {"rank-update"};
  if (routine == "omatcopy") return {"matrix-copy"};
  if (routine != "gemm") return {};
  if (Plan(engine).on_cpu()) return {"gemm-cpu"};
  const auto any = [](const MmaInstruction&) { return true; };
  if (tensor_cores_serve(engine, precision) && try_rows(engine, precision, gemm_trial, any, any))
    return {"gemm-tensor", "gemm-pipelined"};
  return {"gemm-pipelined"};
}

inline constexpr const char* no_update_in_place = "an update cannot change its own vectors";

template <class SidedProblem>
SidedProblem column_major(Layout layout, SidedProblem problem) {
  if (layout == Layout::col_major) return problem;
  problem.side = problem.side == Side::left ? Side::right : Side::left;
  problem.triangle = opposite(problem.triangle);
  std::swap(problem.m, problem.n);
  return problem;
}

KGEN_DETAIL_BODY RawHandle Call::gemm(const GemmArguments& given) const {
  ArgumentChecks checks = begin_checks(*this);
  return submit(*this, plan_gemm, column_major(checked_gemm(checks, type, given, type)));
}

KGEN_DETAIL_BODY RawHandle Call::fused_gemm(const GemmArguments& given, const PreparedEpilogue& epilogue,
                                            HostArguments arguments) const {
  ArgumentChecks checks = begin_checks(*this);
  GemmProblem problem = checked_gemm(checks, type, given, epilogue.result());
  problem.fusion = epilogue.with(engine.info, checks, problem, arguments);
  return submit(*this, plan_gemm, column_major(problem));
}

KGEN_DETAIL_BODY RawHandle Call::symm(Layout layout, Side side, Triangle triangle, Index m, Index n, Scalar alpha,
                                      RawOperand a, RawOperand b, Scalar beta, RawOperand c) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.sided(layout, side, triangle);
  checks.sizes(m, n);
  const MatrixOperand square = checks.triangle("a", a, side == Side::left ? m : n, Use::read, triangle);
  const MatrixOperand input = checks.matrix("b", b, m, n, Use::read);
  const MatrixOperand output = checks.matrix("c", c, m, n, Use::written);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  return submit(*this, plan_symm,
                column_major(layout, SymmProblem{type, side, triangle, m, n, alpha, square, input, beta, output}));
}

KGEN_DETAIL_BODY RawHandle Call::trsm(Layout layout, Side side, Triangle triangle, Op op, Diagonal diagonal, Index m,
                                      Index n, Scalar alpha, RawOperand a, RawOperand b) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.sided(layout, side, triangle);
  checks.enumerator("op", op, Op::conjugate_transpose);
  checks.enumerator("diagonal", diagonal, Diagonal::unit);
  checks.sizes(m, n);
  const MatrixOperand square = checks.triangle("a", a, side == Side::left ? m : n, Use::read, triangle, diagonal);
  const MatrixOperand output = checks.matrix("b", b, m, n, Use::written);
  if (alpha != 0.0) checks.apart("the solution cannot replace its own coefficients");
  return submit(*this, plan_trsm,
                column_major(layout, TrsmProblem{type, side, triangle, op, diagonal, m, n, alpha, square, output}));
}

KGEN_DETAIL_BODY RawHandle Call::gemv(Layout layout, Op op, Index m, Index n, Scalar alpha, RawOperand a, RawOperand x,
                                      Scalar beta, RawOperand y) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.general(layout, op, m, n);
  const bool straight = op == Op::none;
  const bool mirrored = layout == Layout::row_major;
  const MatrixOperand matrix = checks.matrix("a", a, m, n, Use::read);
  const VectorOperand from = checks.vector("x", x, straight ? n : m, Use::read);
  const VectorOperand to = checks.vector("y", y, straight ? m : n, Use::written);
  if (alpha != 0.0) checks.apart(no_product_in_place);
  if (mirrored) std::swap(m, n);
  return submit(
      *this, plan_gemv,
      GemvProblem{type, straight == mirrored, op == Op::conjugate_transpose, m, n, alpha, matrix, from, beta, to});
}

KGEN_DETAIL_BODY RawHandle Call::ger(Layout layout, Index m, Index n, Scalar alpha, RawOperand x, RawOperand y,
                                     RawOperand a, bool conjugate) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.general(layout, Op::none, m, n);
  const VectorOperand first = checks.vector("x", x, m, Use::read);
  const VectorOperand second = checks.vector("y", y, n, Use::read);
  const MatrixOperand matrix = checks.matrix("a", a, m, n, Use::written);
  if (alpha != 0.0) checks.apart(no_update_in_place);
  return submit(*this, plan_update, layout, UpdateProblem{type, 1, m, n, alpha, first, second, matrix, conjugate});
}

KGEN_DETAIL_BODY RawHandle Call::update_triangle(Update form, Layout layout, Triangle triangle, Index n, Scalar alpha,
                                                 RawOperand x, std::optional<RawOperand> y, RawOperand a) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.layout(layout);
  checks.enumerator("triangle", triangle, Triangle::lower);
  checks.size("n", n);
  const bool packed = form == Update::spr || form == Update::hpr;
  const VectorOperand first = checks.vector("x", x, n, Use::read);
  const VectorOperand second = y ? checks.vector("y", *y, n, Use::read) : first;
  const MatrixOperand matrix = packed ? checks.packed("ap", a, n) : checks.triangle("a", a, n, Use::written, triangle);
  if (alpha != 0.0) checks.apart(no_update_in_place);
  const bool hermitian = form == Update::her || form == Update::hpr;
  return submit(*this, plan_update, layout,
                UpdateProblem{type, y ? 2 : 1, n, n, alpha, first, second, matrix, hermitian, triangle, packed});
}

KGEN_DETAIL_BODY RawHandle Call::axpy(Index n, Scalar alpha, RawOperand x, RawOperand y) const {
  ArgumentChecks checks = begin_checks(*this);
  checks.size("n", n);
  const VectorOperand from = checks.vector("x", x, n, Use::read, true);
  const VectorOperand to = checks.vector("y", y, n, Use::written);
  const bool in_place = checks.begin()->footprint == checks.output().footprint;
  if (alpha != 0.0 && !in_place) checks.apart("only the very same vector can be added to itself");
  return submit(*this, plan_axpy, type, n, alpha, from, to);
}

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

}  // namespace kgen::detail::blas
