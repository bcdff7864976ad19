// Plans the routines that work element by element.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/vector_map.hpp"

namespace kgen::detail::blas {

struct MapProblem {
  Type type;
  Index n = 0;
  /// The kernel's arguments between n and the vectors.
  HostArguments scalars;
  Vectors vectors;
};

/// `family` is also the routine's name in a tuning. `result`, if given, is passed on to `generate`.
template <class Generate, class... Result>
void plan_map(Plan& plan, std::string_view family, const Generate& generate, const MapProblem& map, Result... result) {
  if (map.n == 0) return;
  plan.tuned({family, map.type, {map.n}}, [&] {
    if (!plan.allows(family)) return;
    blas_kernels::VectorMapParameters model;
    model.vw = widest_load(plan, map.type);
    model.wgs = group_size(plan, plan.on_cpu() ? 64 : 256);
    // On a CPU, each load of a work-item is a stream that the core fetches ahead in.
    model.tile = model.wgs * model.vw * (plan.on_cpu() ? 4 : 2);
    auto p = plan.choose(family, model);
    fit_width(plan, p, [&](int lanes) { return aligned_to(map.vectors, lanes); });
    const std::uint64_t variant = (0 + ... + variant_of(result));
    HostArguments arguments{map.n};
    arguments.insert(arguments.end(), map.scalars.begin(), map.scalars.end());
    append(arguments, map.vectors);
    plan.launch(plan.kernels(family, generate, map.type, p, variant, result...)[0], {ceil_div(map.n, p.tile)},
                std::move(arguments));
  });
}

struct AxpyProblem {
  Index n = 0;
  Scalar alpha = 1;
  VectorOperand x;
  VectorOperand y;
};

inline void plan_axpy(Plan& plan, Type type, const AxpyProblem& axpy) {
  if (axpy.alpha == 0.0) return;
  plan_map(plan, "axpy", blas_kernels::axpy, {type, axpy.n, {scalar_argument(type, axpy.alpha)}, {axpy.x, axpy.y}});
}

/// The type in which to move elements unchanged. Through float, a 16-bit NaN would lose its payload.
inline Type bits_of(Type type) { return type.is_storage_only() ? u16 : type; }

/// y = x, where y holds `to`.
inline void plan_vector_copy(Plan& plan, Index n, Type from, const VectorOperand& x, Type to, const VectorOperand& y) {
  if (from == to) from = to = bits_of(from);
  plan_map(plan, "copy", blas_kernels::copy_to, {from, n, {}, {x, y}}, to);
}

}  // namespace kgen::detail::blas
