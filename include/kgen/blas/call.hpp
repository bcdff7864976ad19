// The engine as the fronts see it: functions on plain handles, which kgen::compiled builds once.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kgen/blas/arguments.hpp"
#include "kgen/blas/options.hpp"
#include "kgen/blocks/gemm_epilogue.hpp"
#include "kgen/runtime/device.hpp"

namespace kgen::detail::blas {

class Engine;
class PreparedEpilogue;
struct NamedWork;

/// The engine holds `queue`, which belongs to `device`, for as long as it lives.
KGEN_DETAIL_BODY std::shared_ptr<Engine> make_engine(const std::shared_ptr<const Device>& device,
                                                     std::shared_ptr<void> queue, const BlasOptions& options);
/// One that shares all else with `parent`. Throws ArgumentError unless `device`, which is the queue's, is the parent's.
KGEN_DETAIL_BODY std::shared_ptr<Engine> engine_on(const Engine& parent, const Device& device,
                                                   std::shared_ptr<void> queue);
KGEN_DETAIL_BODY std::shared_ptr<Engine> engine_without_events(const std::shared_ptr<Engine>& parent);
/// Builds the kernels of the calls that `calls` makes on the engine that it is given. It may run several times.
KGEN_DETAIL_BODY void rehearse(const Engine& parent, Callback<void(const std::shared_ptr<Engine>&)> calls);
KGEN_DETAIL_BODY std::shared_ptr<const PreparedEpilogue> prepare_epilogue(Engine& engine, Type type,
                                                                          const Epilogue& epilogue, Location where);
KGEN_DETAIL_BODY Choice last_choice(const Engine& engine);
/// The main kernel of the latest call. There must have been one.
KGEN_DETAIL_BODY const EntryPoint& last_kernel(const Engine& engine);

/// For the tuner: every later call runs this choice, whatever its shape, or throws ParameterError.
KGEN_DETAIL_BODY void force(Engine& engine, const Choice& choice);
/// For the tuner: the families that are worth searching for a routine.
KGEN_DETAIL_BODY std::vector<std::string> tunable_families(Engine& engine, const std::string& routine, Type precision);
/// For a fit: all the ways of a column-major product of matrices without gaps.
KGEN_DETAIL_BODY std::vector<NamedWork> gemm_ways(Engine& engine, Type type, Op op_a, Op op_b, Index m, Index n,
                                                  Index k);
/// For a fit: a later product runs in the way that has this place among its `gemm_ways`, or throws ParameterError.
KGEN_DETAIL_BODY void force_way(Engine& engine, Index place);

struct GemmArguments {
  Layout layout;
  Op op_a;
  Op op_b;
  Index m;
  Index n;
  Index k;
  Scalar alpha;
  RawOperand a;
  RawOperand b;
  Scalar beta;
  RawOperand c;
  Index batch = 1;
};

struct AxpyArguments {
  Index n;
  Scalar alpha;
  RawOperand x;
  RawOperand y;
};

/// The updates of a triangle, by their BLAS names: symmetric or Hermitian, and full or packed.
enum class Update { syr, spr, her, hpr };

enum class Reduction { dotu, dotc, nrm2, asum, sum, amax, amin, max, min };
enum class Symmetry { symmetric, hermitian };
enum class Triangular { multiply, solve };
enum class Packing { full, banded, packed };

/// One triangle of a matrix of order n. A banded one has k diagonals beside the main one.
struct StoredTriangle {
  Packing packing;
  Layout layout;
  Triangle triangle;
  Index n;
  Index k;
  RawOperand a;
};

/// One call of a routine. Each member checks its arguments in CBLAS's order, makes the problem column-major, plans it
/// and submits it. It returns what `Device::launch` does.
struct Call {
  Engine& engine;
  const char* routine;
  Type type;
  ListView<RawHandle> wait_for;

  KGEN_DETAIL_BODY RawHandle gemm(const GemmArguments& given) const;
  KGEN_DETAIL_BODY RawHandle fused_gemm(const GemmArguments& given, const PreparedEpilogue& epilogue,
                                        HostArguments arguments) const;
  KGEN_DETAIL_BODY RawHandle symm(Symmetry symmetry, Layout layout, Side side, Triangle triangle, Index m, Index n,
                                  Scalar alpha, RawOperand a, RawOperand b, Scalar beta, RawOperand c) const;
  KGEN_DETAIL_BODY RawHandle triangular_matrix(Triangular action, Layout layout, Side side, Triangle triangle, Op op,
                                               Diagonal diagonal, Index m, Index n, Scalar alpha, RawOperand a,
                                               RawOperand b) const;
  /// Of rank 2k if there is a `b`.
  KGEN_DETAIL_BODY RawHandle rank_k_update(Symmetry symmetry, Layout layout, Triangle triangle, Op op, Index n, Index k,
                                           Scalar alpha, RawOperand a, std::optional<RawOperand> b, Scalar beta,
                                           RawOperand c) const;

  KGEN_DETAIL_BODY RawHandle gemv(Layout layout, Op op, Index m, Index n, Scalar alpha, RawOperand a, RawOperand x,
                                  Scalar beta, RawOperand y) const;
  KGEN_DETAIL_BODY RawHandle ger(Layout layout, Index m, Index n, Scalar alpha, RawOperand x, RawOperand y,
                                 RawOperand a, bool conjugate) const;
  /// Of rank 1 if there is no `y`.
  KGEN_DETAIL_BODY RawHandle update_triangle(Update form, Layout layout, Triangle triangle, Index n, Scalar alpha,
                                             RawOperand x, std::optional<RawOperand> y, RawOperand a) const;
  KGEN_DETAIL_BODY RawHandle gbmv(Layout layout, Op op, Index m, Index n, Index kl, Index ku, Scalar alpha,
                                  RawOperand a, RawOperand x, Scalar beta, RawOperand y) const;
  KGEN_DETAIL_BODY RawHandle symmetric_product(Symmetry symmetry, const StoredTriangle& a, Scalar alpha, RawOperand x,
                                               Scalar beta, RawOperand y) const;
  KGEN_DETAIL_BODY RawHandle triangular_vector(Triangular action, const StoredTriangle& a, Op op, Diagonal diagonal,
                                               RawOperand x) const;

  KGEN_DETAIL_BODY RawHandle axpy(const AxpyArguments& given) const;
  KGEN_DETAIL_BODY RawHandle scal(Index n, Scalar alpha, RawOperand x) const;
  KGEN_DETAIL_BODY RawHandle copy(Index n, RawOperand x, RawOperand y) const;
  KGEN_DETAIL_BODY RawHandle swap(Index n, RawOperand x, RawOperand y) const;
  KGEN_DETAIL_BODY RawHandle had(Index n, Scalar alpha, RawOperand x, RawOperand y, Scalar beta, RawOperand z) const;
  KGEN_DETAIL_BODY RawHandle rot(Index n, RawOperand x, RawOperand y, double c, double s) const;
  KGEN_DETAIL_BODY RawHandle rotm(Index n, RawOperand x, RawOperand y, RawOperand param) const;
  KGEN_DETAIL_BODY RawHandle rotg(RawOperand a, RawOperand b, RawOperand c, RawOperand s) const;
  KGEN_DETAIL_BODY RawHandle rotmg(RawOperand d1, RawOperand d2, RawOperand x1, RawOperand y1, RawOperand param) const;
  /// Only the dot products have a `y`.
  KGEN_DETAIL_BODY RawHandle reduce(Reduction what, Index n, RawOperand x, std::optional<RawOperand> y,
                                    RawOperand result) const;

  KGEN_DETAIL_BODY RawHandle omatcopy(Layout layout, Op op, Index m, Index n, Scalar alpha, RawOperand a,
                                      RawOperand b) const;
  KGEN_DETAIL_BODY RawHandle axpy_batched(const std::vector<AxpyArguments>& items) const;
  KGEN_DETAIL_BODY RawHandle gemm_batched(Layout layout, Op op_a, Op op_b,
                                          const std::vector<GemmArguments>& items) const;
  KGEN_DETAIL_BODY RawHandle im2col(const Convolution& convolution, RawOperand image, RawOperand columns) const;
  KGEN_DETAIL_BODY RawHandle col2im(const Convolution& convolution, RawOperand columns, RawOperand image) const;
  KGEN_DETAIL_BODY RawHandle convgemm(const Convolution& convolution, Index filter_count, Index batch_count,
                                      RawOperand images, RawOperand filters, RawOperand results) const;
};

}  // namespace kgen::detail::blas

#ifndef KGEN_COMPILED
#include "kgen/blas/call_impl.hpp"
#endif
