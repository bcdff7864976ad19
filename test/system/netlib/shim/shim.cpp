// Fortran BLAS symbols served by kgen::Blas, for preloading into Netlib's testers.
#include <complex>
#include <cstdarg>
#include <utility>

#include "routines.hpp"

namespace kgen::shim {

// NOLINTBEGIN(bugprone-macro-parentheses,cert-dcl50-cpp): the arguments are types and parts of names.
#define SHIM(name, ...)                                                                   \
  static auto serve_##name(Staging& s) { return __VA_ARGS__; }                            \
  extern "C" decltype(serve_##name(std::declval<Staging&>())) name##_(void* first, ...) { \
    Staging s(#name, first);                                                              \
    va_start(s.rest, first);                                                              \
    return serve_##name(s);                                                               \
  }

/// A routine whose staging, `form`, takes the member to call. Further arguments are the form's own.
#define SHIM_MEMBER(p, T, routine, form, ...) SHIM(p##routine, form<__VA_ARGS__>(s, &Blas::routine<T>))

#define SHIM_PACKINGS(p, T, form, whole, band, pack) \
  SHIM_MEMBER(p, T, whole, form, T, Packing::full)   \
  SHIM_MEMBER(p, T, band, form, T, Packing::banded)  \
  SHIM_MEMBER(p, T, pack, form, T, Packing::packed)

#define SHIM_EVERY_PRECISION(p, T)                         \
  SHIM(p##axpy, axpy<T>(s))                                \
  SHIM(p##scal, scal<T>(s))                                \
  SHIM(i##p##amax, amax<T>(s))                             \
  SHIM_MEMBER(p, T, copy, move, T)                         \
  SHIM_MEMBER(p, T, swap, move, T)                         \
  SHIM(p##gemv, general_product<T>(s, false))              \
  SHIM(p##gbmv, general_product<T>(s, true))               \
  SHIM_PACKINGS(p, T, triangular_vector, trmv, tbmv, tpmv) \
  SHIM_PACKINGS(p, T, triangular_vector, trsv, tbsv, tpsv) \
  SHIM(p##gemm, gemm<T>(s))                                \
  SHIM_MEMBER(p, T, symm, symm, T)                         \
  SHIM_MEMBER(p, T, trmm, triangular_matrix, T)            \
  SHIM_MEMBER(p, T, trsm, triangular_matrix, T)            \
  SHIM_MEMBER(p, T, syrk, rank_k, T, T, T, 1)              \
  SHIM_MEMBER(p, T, syr2k, rank_k, T, T, T, 2)

#define SHIM_UPDATES(p, T, whole, pack)                 \
  SHIM_MEMBER(p, T, whole, rank_1, T, Packing::full)    \
  SHIM_MEMBER(p, T, pack, rank_1, T, Packing::packed)   \
  SHIM_MEMBER(p, T, whole##2, rank_2, T, Packing::full) \
  SHIM_MEMBER(p, T, pack##2, rank_2, T, Packing::packed)

#define SHIM_REAL(p, T)                                    \
  SHIM_EVERY_PRECISION(p, T)                               \
  SHIM_MEMBER(p, T, dot, dot, T)                           \
  SHIM_MEMBER(p, T, nrm2, reduce, T, T)                    \
  SHIM_MEMBER(p, T, asum, reduce, T, T)                    \
  SHIM(p##rot, rot<T>(s))                                  \
  SHIM(p##rotg, rotg<T>(s))                                \
  SHIM(p##rotm, rotm<T>(s))                                \
  SHIM(p##rotmg, rotmg<T>(s))                              \
  SHIM_PACKINGS(p, T, symmetric_product, symv, sbmv, spmv) \
  SHIM_MEMBER(p, T, ger, ger, T)                           \
  SHIM_UPDATES(p, T, syr, spr)

/// `r` is the letter of the real type.
#define SHIM_COMPLEX(p, T, r, Real)                        \
  SHIM_EVERY_PRECISION(p, T)                               \
  SHIM(p##r##scal, scal<T, Real>(s))                       \
  SHIM(p##dotu, as_pair(dot<T>(s, &Blas::dotu<T>)))        \
  SHIM(p##dotc, as_pair(dot<T>(s, &Blas::dotc<T>)))        \
  SHIM_MEMBER(r##p, T, nrm2, reduce, T, Real)              \
  SHIM_MEMBER(r##p, T, asum, reduce, T, Real)              \
  SHIM_PACKINGS(p, T, symmetric_product, hemv, hbmv, hpmv) \
  SHIM_MEMBER(p, T, geru, ger, T)                          \
  SHIM_MEMBER(p, T, gerc, ger, T)                          \
  SHIM_UPDATES(p, T, her, hpr)                             \
  SHIM_MEMBER(p, T, hemm, symm, T)                         \
  SHIM_MEMBER(p, T, herk, rank_k, T, Real, Real, 1)        \
  SHIM_MEMBER(p, T, her2k, rank_k, T, T, Real, 2)

/// It is returned in the same registers as Fortran's complex type.
template <class Real>
struct Pair {
  Real real;
  Real imag;
};

template <class Real>
Pair<Real> as_pair(std::complex<Real> value) {
  return {value.real(), value.imag()};
}

SHIM_REAL(s, float)
SHIM_REAL(d, double)
SHIM_COMPLEX(c, std::complex<float>, s, float)
SHIM_COMPLEX(z, std::complex<double>, d, double)
SHIM(dsdot, dsdot(s, false))
SHIM(sdsdot, static_cast<float>(dsdot(s, true)))
// NOLINTEND(bugprone-macro-parentheses,cert-dcl50-cpp)

}  // namespace kgen::shim
