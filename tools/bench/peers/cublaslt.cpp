#include "cublaslt.hpp"

#include <cstdint>
#include <optional>

#include "cublas.hpp"

#ifdef KGEN_BENCH_CUBLAS
#include <cublasLt.h>

namespace bench {
namespace {

/// Makes one of cuBLASLt's objects, which lives as long as any copy of the pointer.
template <class Object, class Create, class... Arguments>
std::shared_ptr<Object> lt_object(Create create, cublasStatus_t (*destroy)(Object*), Arguments... arguments) {
  Object* object = nullptr;
  require_success(create(&object, arguments...));
  return {object, destroy};
}

template <class T>
auto lt_layout(std::size_t rows, std::size_t columns) {
  return lt_object(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, cuda_type<T>, rows, columns,
                   static_cast<std::int64_t>(rows));
}

/// With a bias, the result passes through GELU.
template <class T, class Result>
Contender lt_gemm(const Shape& shape, const Random<T>& host_a, const Random<T>& host_b, const Samples& right,
                  bool fast_accumulation, const std::optional<CudaArray<Result>>& bias = {}) {
  using Scalar = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;
  const auto handle = lt_object(cublasLtCreate, cublasLtDestroy);
  const auto product = lt_object(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy,
                                 std::is_integral_v<T> ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, cuda_type<Scalar>);
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    require_success(cublasLtMatmulDescSetAttribute(product.get(), attribute, &value, sizeof value));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, std::int32_t{CUBLAS_OP_T});
  if (fast_accumulation) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  if (bias) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, std::uint32_t{CUBLASLT_EPILOGUE_GELU_BIAS});
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<const void*>(bias->data()));
  }
  const auto a_layout = lt_layout<T>(shape.k, shape.m);
  const auto b_layout = lt_layout<T>(shape.k, shape.n);
  const auto c_layout = lt_layout<Result>(shape.m, shape.n);

  const std::uint64_t workspace_bytes = 64U << 20U;
  const auto preference = lt_object(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
  require_success(cublasLtMatmulPreferenceSetAttribute(preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                       &workspace_bytes, sizeof workspace_bytes));
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  require_success(cublasLtMatmulAlgoGetHeuristic(handle.get(), product.get(), a_layout.get(), b_layout.get(),
                                                 c_layout.get(), c_layout.get(), preference.get(), 1, &best, &found));
  if (found == 0) throw kgen::DeviceError("cuBLASLt has no algorithm for this shape on this card");

  const CudaArray<T> a(host_a);
  const CudaArray<T> b(host_b);
  const CudaArray<Result> c(shape.m * shape.n);
  const CudaArray<char> workspace(workspace_bytes);
  const auto run = [=, kept = bias] {
    const Scalar one = 1;
    const Scalar zero = 0;
    require_success(cublasLtMatmul(handle.get(), product.get(), &one, a.data(), a_layout.get(), b.data(),
                                   b_layout.get(), &zero, c.data(), c_layout.get(), c.data(), c_layout.get(),
                                   &best.algo, workspace.data(), workspace_bytes, nullptr));
  };
  Contender contender = on_cuda(run, [c, right] { return right.error(c); });
  // Such sums keep about 14 bits, and their error grows with k.
  if (fast_accumulation) contender.tolerance = 0.05;
  return contender;
}

}  // namespace
}  // namespace bench
#endif

namespace bench {

template <class T, class Result>
void add_cublaslt_gemm([[maybe_unused]] Comparison& comparison, [[maybe_unused]] const Session& session,
                       [[maybe_unused]] const Shape& shape, [[maybe_unused]] const Random<T>& a,
                       [[maybe_unused]] const Random<T>& b, [[maybe_unused]] const Samples& right) {
#ifdef KGEN_BENCH_CUBLAS
  // Opening cuBLAS also makes the session's card the current one.
  if (!session.wants("cublaslt") || cublas_for(session) == nullptr) return;
  comparison.add_peer("cublaslt", [&] { return lt_gemm<T, Result>(shape, a, b, right, false); });
  if (!std::is_integral_v<T>)
    comparison.add_peer("cublaslt-fast", [&] { return lt_gemm<T, Result>(shape, a, b, right, true); });
#endif
}

void add_cublaslt_layer([[maybe_unused]] Comparison& comparison, [[maybe_unused]] const Session& session,
                        [[maybe_unused]] const GemmCase<kgen::Half>& gemm,
                        [[maybe_unused]] const Random<kgen::Half>& bias, [[maybe_unused]] const Samples& right) {
#ifdef KGEN_BENCH_CUBLAS
  using kgen::Half;
  if (!session.wants("cublaslt") || cublas_for(session) == nullptr) return;
  comparison.add_peer("cublaslt", [&] {
    return lt_gemm<Half, Half>(gemm.shape, gemm.host_a, gemm.host_b, right, false, CudaArray<Half>(bias));
  });
#endif
}

template void add_cublaslt_gemm<std::int8_t, std::int32_t>(Comparison&, const Session&, const Shape&,
                                                           const Random<std::int8_t>&, const Random<std::int8_t>&,
                                                           const Samples&);
template void add_cublaslt_gemm<kgen::Float8E4M3, kgen::Half>(Comparison&, const Session&, const Shape&,
                                                              const Random<kgen::Float8E4M3>&,
                                                              const Random<kgen::Float8E4M3>&, const Samples&);

}  // namespace bench
