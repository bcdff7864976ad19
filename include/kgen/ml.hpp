// Attention, and products of 8-bit and of quantised operands. Each takes a kgen::Blas or a kgen::cuda::Blas, whose
// queue, kernels and scratch memory it uses, and returns what that object's routines do.
#pragma once

#include <memory>
#include <type_traits>

#include "kgen/blas/front.hpp"
#include "kgen/ml/call.hpp"

namespace kgen {
namespace detail::ml {

template <class Api>
using HeadsOf = Heads<typename Api::Buffer>;
template <class Api>
using MatrixOf = blas::Matrix<typename Api::Buffer>;

template <class T>
inline constexpr bool is_16_bit_float = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

using blas::call_on;

/// From `attention_with`. Any thread may call it.
template <class Api, class T>
class AttentionWithRule {
 public:
  AttentionWithRule(const blas::BasicBlas<Api>& owner, const ScoreRule& rule, Location where)
      : blas_(owner), rule_(prepare_rule(engine_of(owner), rule, where)) {}
  // With no move of its own, one that is moved from still works.
  AttentionWithRule(const AttentionWithRule&) = default;
  AttentionWithRule& operator=(const AttentionWithRule&) = default;
  ~AttentionWithRule() = default;

  /// `arguments` are those that the rule declared, in order.
  typename Api::Event operator()(const AttentionShape& shape, const HeadsOf<Api>& q, const HeadsOf<Api>& k,
                                 const HeadsOf<Api>& v, const HeadsOf<Api>& o, const AttentionOptions& options = {},
                                 ListView<typename Api::Argument> arguments = {},
                                 const typename Api::Events& wait_for = {}) const {
    return Api::event(attention(call_on<T>(blas_, "attention", wait_for), shape, {q.raw(), k.raw(), v.raw(), o.raw()},
                                options, rule_.get(), {arguments.begin(), arguments.end()}));
  }

 private:
  blas::BasicBlas<Api> blas_;
  std::shared_ptr<const blas::PreparedEpilogue> rule_;
};

}  // namespace detail::ml

/// O = softmax(scale Q K^T) V for each head. A tensor is `{buffer, offset, batch_stride, head_stride, row_stride}`.
template <class T, class Api>
typename Api::Event attention(const detail::blas::BasicBlas<Api>& blas, const AttentionShape& shape,
                              const detail::ml::HeadsOf<Api>& q, const detail::ml::HeadsOf<Api>& k,
                              const detail::ml::HeadsOf<Api>& v, const detail::ml::HeadsOf<Api>& o,
                              const AttentionOptions& options = {}, const typename Api::Events& wait_for = {}) {
  static_assert(detail::ml::is_16_bit_float<T>, "attention is for kgen::Half and kgen::BFloat16");
  return Api::event(detail::ml::attention(detail::ml::call_on<T>(blas, "attention", wait_for), shape,
                                          {q.raw(), k.raw(), v.raw(), o.raw()}, options, nullptr, {}));
}

/// An `attention` that passes each score through `rule`. The lambda runs once, now.
template <class T, class Api>
detail::ml::AttentionWithRule<Api, T> attention_with(const detail::blas::BasicBlas<Api>& blas, const ScoreRule& rule,
                                                     Location where = Location::here()) {
  static_assert(detail::ml::is_16_bit_float<T>, "attention is for kgen::Half and kgen::BFloat16");
  return {blas, rule, where};
}

/// C = op(A) op(B), exactly. A and B hold `std::int8_t`, and C holds `std::int32_t`.
template <class Api>
typename Api::Event gemm_int8(const detail::blas::BasicBlas<Api>& blas, Layout layout, Op op_a, Op op_b,
                              detail::blas::AnyInteger m, detail::blas::AnyInteger n, detail::blas::AnyInteger k,
                              const detail::ml::MatrixOf<Api>& a, const detail::ml::MatrixOf<Api>& b,
                              const detail::ml::MatrixOf<Api>& c, const typename Api::Events& wait_for = {}) {
  return Api::event(detail::ml::gemm_of_bytes(detail::ml::call_on<std::int8_t>(blas, "gemm_int8", wait_for),
                                              {layout, op_a, op_b, m, n, k, 1, a, b, 0, c}, i32));
}

/// C = alpha op(A) op(B). A and B hold `T`, which is Float8E4M3 or Float8E5M2.
template <class T, class Result, class Api>
typename Api::Event gemm_fp8(const detail::blas::BasicBlas<Api>& blas, Layout layout, Op op_a, Op op_b,
                             detail::blas::AnyInteger m, detail::blas::AnyInteger n, detail::blas::AnyInteger k,
                             float alpha, const detail::ml::MatrixOf<Api>& a, const detail::ml::MatrixOf<Api>& b,
                             const detail::ml::MatrixOf<Api>& c, const typename Api::Events& wait_for = {}) {
  static_assert(sizeof(T) == 1 && type_of<T>().is_floating(), "A and B hold kgen::Float8E4M3 or kgen::Float8E5M2");
  static_assert(type_of<Result>().arithmetic() == f32, "C holds float, or a narrower floating type");
  return Api::event(detail::ml::gemm_of_bytes(detail::ml::call_on<T>(blas, "gemm_fp8", wait_for),
                                              {layout, op_a, op_b, m, n, k, alpha, a, b, 0, c}, type_of<Result>()));
}

/// Y = X W^T, all row-major. X is tokens x k. W has n rows of k weights in blocks, and its offset and ld count bytes.
template <class T, class Result = T, class Api>
typename Api::Event gemm_quantised(const detail::blas::BasicBlas<Api>& blas, const WeightFormat& format,
                                   detail::blas::AnyInteger tokens, detail::blas::AnyInteger n,
                                   detail::blas::AnyInteger k, const detail::ml::MatrixOf<Api>& x,
                                   const detail::ml::MatrixOf<Api>& w, const detail::ml::MatrixOf<Api>& y,
                                   const typename Api::Events& wait_for = {}) {
  static_assert(detail::ml::is_16_bit_float<T>, "X holds kgen::Half or kgen::BFloat16");
  static_assert(type_of<Result>().arithmetic() == f32, "Y holds float, or a narrower floating type");
  return Api::event(detail::ml::gemm_quantised(detail::ml::call_on<T>(blas, "gemm_quantised", wait_for), format, tokens,
                                               n, k, x, w, y, type_of<Result>()));
}

}  // namespace kgen
