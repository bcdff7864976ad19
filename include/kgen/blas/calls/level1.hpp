// The calls of level 1.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "kgen/blas/call_steps.hpp"
#include "kgen/blas/routines/vector_map.hpp"
#include "kgen/blas/routines/vector_reduce.hpp"
#include "kgen/kernels/blas/givens.hpp"

namespace kgen::detail::blas {

inline constexpr const char* in_step_or_apart = "vectors must be the very same or share nothing";

inline ArgumentChecks begin_level1(const Call& call, Index n) {
  ArgumentChecks checks = begin_checks(call);
  checks.size("n", n);
  return checks;
}

template <class Generate>
RawHandle submit_map(const Call& call, std::string_view family, const Generate& generate, const MapProblem& map) {
  return submit(call, [&](Plan& plan) { plan_map(plan, family, generate, map); });
}

inline AxpyProblem checked_axpy(ArgumentChecks& checks, const AxpyArguments& given) {
  const auto& [n, alpha, x, y] = given;
  checks.size("n", n);
  const AxpyProblem axpy{n, alpha, checks.vector("x", x, n, Use::read, true), checks.vector("y", y, n, Use::written)};
  if (alpha != 0.0) checks.apart("only the very same vector can be added to itself", InPlace::exactly);
  return axpy;
}

KGEN_DETAIL_BODY RawHandle Call::axpy(const AxpyArguments& given) const {
  ArgumentChecks checks = begin_checks(*this);
  return submit(*this, plan_axpy, type, checked_axpy(checks, given));
}

KGEN_DETAIL_BODY RawHandle Call::scal(Index n, Scalar alpha, RawOperand x) const {
  ArgumentChecks checks = begin_level1(*this, n);
  if (x.step <= 0) n = 0;
  const VectorOperand vector = checks.vector("x", x, n, Use::written, true);
  return submit_map(*this, "scal", blas_kernels::scal,
                    {type, alpha != 1.0 ? n : 0, {scalar_argument(type, alpha)}, {vector}});
}

KGEN_DETAIL_BODY RawHandle Call::copy(Index n, RawOperand x, RawOperand y) const {
  ArgumentChecks checks = begin_level1(*this, n);
  // Where each element overwrites the one before, only the last counts.
  const Index count = y.step == 0 ? std::min<Index>(n, 1) : n;
  const VectorOperand from = checks.vector("x", x, n, Use::read, true);
  const VectorOperand to = checks.vector("y", y, count, Use::written, true);
  checks.apart(in_step_or_apart, InPlace::exactly);
  return submit(*this, plan_vector_copy, count, type, from.from(n - count), type, to);
}

KGEN_DETAIL_BODY RawHandle Call::swap(Index n, RawOperand x, RawOperand y) const {
  ArgumentChecks checks = begin_level1(*this, n);
  const Vectors vectors{checks.vector("x", x, n, Use::written), checks.vector("y", y, n, Use::written)};
  checks.apart(in_step_or_apart, InPlace::exactly);
  return submit_map(*this, "swap", blas_kernels::swap, {bits_of(type), n, {}, vectors});
}

KGEN_DETAIL_BODY RawHandle Call::had(Index n, Scalar alpha, RawOperand x, RawOperand y, Scalar beta,
                                     RawOperand z) const {
  ArgumentChecks checks = begin_level1(*this, n);
  const Vectors vectors{checks.vector("x", x, n, Use::read, true), checks.vector("y", y, n, Use::read, true),
                        checks.vector("z", z, n, Use::written)};
  if (alpha != 0.0) checks.apart(in_step_or_apart, InPlace::exactly);
  return submit_map(*this, "had", blas_kernels::had,
                    {type, n, {scalar_argument(type, alpha), scalar_argument(type, beta)}, vectors});
}

inline constexpr const char* rotation_apart = "each operand of a rotation needs a place of its own";

KGEN_DETAIL_BODY RawHandle Call::rot(Index n, RawOperand x, RawOperand y, double c, double s) const {
  ArgumentChecks checks = begin_level1(*this, n);
  const Vectors vectors{checks.vector("x", x, n, Use::written), checks.vector("y", y, n, Use::written)};
  checks.apart(rotation_apart);
  return submit_map(*this, "rot", blas_kernels::rot,
                    {type, n, {scalar_argument(type.real(), c), scalar_argument(type.real(), s)}, vectors});
}

/// A flag, and the columns of H.
inline constexpr Index rotm_parameters = 5;

KGEN_DETAIL_BODY RawHandle Call::rotm(Index n, RawOperand x, RawOperand y, RawOperand param) const {
  ArgumentChecks checks = begin_level1(*this, n);
  const VectorOperand h = checks.array("param", param, {rotm_parameters}, Use::read);
  const Vectors vectors{checks.vector("x", x, n, Use::written), checks.vector("y", y, n, Use::written)};
  checks.apart(rotation_apart);
  return submit_map(*this, "rotm", blas_kernels::rotm, {type, n, {h.memory, h.offset}, vectors});
}

template <class Generate>
RawHandle submit_givens(const Call& call, std::string_view family, const Generate& generate, const Vectors& places) {
  HostArguments arguments;
  for (const VectorOperand& place : places) arguments.insert(arguments.end(), {place.memory, place.offset});
  return submit(call, [&](Plan& plan) {
    plan.fitted([&] {
      plan.launch(plan.kernels(family, generate, call.type, blas_kernels::GivensParameters{})[0], {1}, arguments);
    });
  });
}

KGEN_DETAIL_BODY RawHandle Call::rotg(RawOperand a, RawOperand b, RawOperand c, RawOperand s) const {
  ArgumentChecks checks = begin_checks(*this);
  const auto number = [&](const char* name, const RawOperand& given, Type held, Use use = Use::written) {
    checks.elements_of(held.bytes());
    return checks.array(name, given, {1}, use);
  };
  const Vectors places{number("a", a, type), number("b", b, type, type.is_complex() ? Use::read : Use::written),
                       number("c", c, type.real()), number("s", s, type)};
  checks.apart(rotation_apart);
  return submit_givens(*this, "rotg", blas_kernels::rotg, places);
}

KGEN_DETAIL_BODY RawHandle Call::rotmg(RawOperand d1, RawOperand d2, RawOperand x1, RawOperand y1,
                                       RawOperand param) const {
  ArgumentChecks checks = begin_checks(*this);
  const Vectors places{checks.array("y1", y1, {1}, Use::read), checks.array("d1", d1, {1}, Use::written),
                       checks.array("d2", d2, {1}, Use::written), checks.array("x1", x1, {1}, Use::written),
                       checks.array("param", param, {rotm_parameters}, Use::written)};
  checks.apart(rotation_apart);
  return submit_givens(*this, "rotmg", blas_kernels::rotmg, places);
}

KGEN_DETAIL_BODY RawHandle Call::reduce(Reduction what, Index n, RawOperand x, std::optional<RawOperand> y,
                                        RawOperand result) const {
  ArgumentChecks checks = begin_level1(*this, n);
  const bool finds_index = what >= Reduction::amax;
  if (finds_index && n - 1 > std::numeric_limits<std::uint32_t>::max())
    checks.refuse("n", Cause::size, "is " + std::to_string(n) + ", but the result is an index of 32 bits");
  if (!y && what != Reduction::nrm2 && x.step <= 0) n = 0;
  ReduceProblem problem{type, n, {checks.vector("x", x, n, Use::read, true)}, {}, {}};
  if (y) problem.vectors.push_back(checks.vector("y", *y, n, Use::read, true));
  const bool is_real = what == Reduction::nrm2 || what == Reduction::asum;
  const Type result_type = finds_index ? u32 : is_real ? type.real() : type;
  checks.elements_of(result_type.bytes());
  // It may lie in a vector, since it is written after they are read.
  problem.result = checks.array("result", result, {1}, Use::written);
  problem.parts = {{result_type.arithmetic(), what == Reduction::nrm2 ? 3 : 1}};
  if (finds_index) {
    const bool seeks_least = what == Reduction::amin || what == Reduction::min;
    problem.parts = {{type.real().arithmetic(), 1}, {i64, 1}};
    problem.scalars = {flag(what <= Reduction::amin), scalar_argument(type.real(), seeks_least ? -1 : 1)};
  }
  return submit(*this, [&](Plan& plan) {
    switch (what) {
      case Reduction::dotu: return plan_reduction(plan, "dot", blas_kernels::dotu, problem);
      case Reduction::dotc: return plan_reduction(plan, "dotc", blas_kernels::dotc, problem);
      case Reduction::nrm2: return plan_reduction(plan, "nrm2", blas_kernels::nrm2, problem);
      case Reduction::asum: return plan_reduction(plan, "asum", blas_kernels::asum, problem);
      case Reduction::sum: return plan_reduction(plan, "sum", blas_kernels::sum, problem);
      default: return plan_reduction(plan, "search", blas_kernels::search, problem);
    }
  });
}

}  // namespace kgen::detail::blas
