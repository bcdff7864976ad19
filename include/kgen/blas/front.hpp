// The routines of kgen::Blas and kgen::cuda::Blas.
#pragma once

#include "kgen/blas/front/extensions.hpp"

namespace kgen::detail::blas {

/// Routines take CBLAS's arguments in CBLAS's order, then events to wait for. `T` is float, double, their std::complex,
/// Half or BFloat16; the last two are computed in float, and take alpha and beta as float.
///
/// A call enqueues its work and returns. Only the first call that needs a kernel waits, for its build. A wrong argument
/// throws ArgumentError before anything is enqueued. Any thread may call, and copies share their scratch memory. All
/// objects of one context and device share their kernels, for as long as one of them lives.
template <class Api>
class BasicBlas : public Extensions<Api> {
 public:
  using Extensions<Api>::Extensions;
};

}  // namespace kgen::detail::blas
