// A matrix product with the user's epilogue.
#pragma once

#include <memory>

#include "kgen/blas/front/base.hpp"

namespace kgen::detail::blas {

/// From `Blas::fuse`, whose queue, kernels and scratch memory it shares. Any thread may call it.
template <class Api, class T>
class BasicFusedGemm {
  using Scalar = ScalarOf<T>;
  using Size = AnyInteger;
  using Matrix = blas::Matrix<typename Api::Buffer>;
  using Batch = blas::Batch<typename Api::Buffer>;
  using Arguments = ListView<typename Api::Argument>;
  using Event = typename Api::Event;
  using Events = typename Api::Events;

 public:
  BasicFusedGemm(const Front<Api>& owner, const Epilogue& epilogue, Location where)
      : owner_(owner), epilogue_(prepare_epilogue(engine_of(owner), type_of<T>(), epilogue, where)) {}
  // With no move of its own, one that is moved from still works.
  BasicFusedGemm(const BasicFusedGemm&) = default;
  BasicFusedGemm& operator=(const BasicFusedGemm&) = default;
  ~BasicFusedGemm() = default;

  /// C = epilogue(alpha * op(A) * op(B) + beta * C). `arguments` are those that the epilogue declared, in order.
  Event operator()(Layout layout, Op op_a, Op op_b, Size m, Size n, Size k, Scalar alpha, const Matrix& a,
                   const Matrix& b, Scalar beta, const Matrix& c, Arguments arguments = {},
                   const Events& wait_for = {}) const {
    return run({layout, op_a, op_b, m, n, k, alpha, a, b, beta, c}, arguments, wait_for);
  }

  /// The same on each of `batch_count` triples of matrices.
  Event strided_batched(Layout layout, Op op_a, Op op_b, Size m, Size n, Size k, Scalar alpha, const Batch& a,
                        const Batch& b, Scalar beta, const Batch& c, Size batch_count, Arguments arguments = {},
                        const Events& wait_for = {}) const {
    return run({layout, op_a, op_b, m, n, k, alpha, a, b, beta, c, batch_count}, arguments, wait_for);
  }

 private:
  Event run(const GemmArguments& gemm, Arguments arguments, const Events& wait_for) const {
    const Call call = call_on<T>(owner_, "fused gemm", wait_for);
    return Api::event(call.fused_gemm(gemm, *epilogue_, {arguments.begin(), arguments.end()}));
  }

  Front<Api> owner_;
  std::shared_ptr<const PreparedEpilogue> epilogue_;
};

}  // namespace kgen::detail::blas
