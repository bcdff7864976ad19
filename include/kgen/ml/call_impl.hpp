// The bodies of call.hpp, which check the arguments.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "kgen/blas/call.hpp"
#include "kgen/blas/call_steps.hpp"
#include "kgen/blas/epilogue/prepared.hpp"
#include "kgen/ml/attention.hpp"
#include "kgen/ml/call.hpp"
#include "kgen/ml/products.hpp"

namespace kgen::detail::ml {

using blas::ArgumentChecks;
using blas::Use;

/// The kernels count in `int`, and add a few such numbers together.
inline constexpr Index largest_size = Index{1} << 28;

inline void check_size(const ArgumentChecks& checks, const char* name, Index size, Index most = largest_size) {
  checks.size(name, size);
  if (size > most)
    checks.refuse(name, ArgumentCause::size,
                  "is " + std::to_string(size) + ", but the limit is " + std::to_string(most));
}

KGEN_DETAIL_BODY std::shared_ptr<const blas::PreparedEpilogue> prepare_rule(blas::Engine& engine, const ScoreRule& rule,
                                                                            Location where) {
  if (!rule) throw DslError(where, "this rule for scores is empty");
  const Epilogue epilogue{[&](Builder& k, const GemmElement& score) {
    const Value heads = k.scalar("kgen_heads", i64);
    const auto index = [](const Value& wide) { return convert(wide, i32); };
    Value result = rule(k, {score.value, index(score.batch_index / heads), index(score.batch_index % heads),
                            index(score.row), index(score.column)});
    // It goes last, so that messages number the user's arguments as the user does.
    List<Symbol*>& arguments = recorder_of(k).function().arguments;
    Symbol** const own = arguments.begin() + blas::EpilogueRecord::element_parts;
    std::rotate(own, own + 1, arguments.end());
    return result;
  }};
  auto prepared = std::make_shared<blas::PreparedEpilogue>(engine.kernels(), f32, epilogue, where);
  if (prepared->has_effects())
    throw DslError(where, "a rule may run several times for one score, so it cannot have effects");
  return prepared;
}

KGEN_DETAIL_BODY RawHandle attention(const Call& call, const AttentionShape& shape,
                                     const std::array<Heads<RawHandle>, 4>& tensors, const AttentionOptions& options,
                                     const blas::PreparedEpilogue* rule, HostArguments arguments) {
  ArgumentChecks checks = begin_checks(call);
  const Index batch = shape.batch;
  const Index heads = shape.heads;
  check_size(checks, "batch", batch);
  check_size(checks, "heads", heads);
  check_size(checks, "key_heads", shape.key_heads);
  check_size(checks, "queries", shape.queries);
  check_size(checks, "keys", shape.keys);
  check_size(checks, "head_size", shape.head_size, 256);
  check_size(checks, "batch x heads", batch * heads);
  check_size(checks, "batch x heads x queries", batch * heads * shape.queries, 4 * largest_size);
  if (shape.key_heads == 0 ? heads != 0 : heads % shape.key_heads != 0)
    checks.refuse("key_heads", ArgumentCause::size,
                  "is " + std::to_string(shape.key_heads) + ", which does not divide heads, " + std::to_string(heads));
  checks.size("keys_before", options.keys_before.value_or(0));
  checks.size("keys_after", options.keys_after.value_or(0));
  if (!std::isfinite(options.scale.value_or(1))) checks.refuse("scale", ArgumentCause::other, "is not finite");

  const auto checked = [&](const char* name, const Heads<RawHandle>& given, Index head_count, Index rows, Use use) {
    const std::array<blas::Repeat, 3> axes{
        {{batch, given.batch_stride}, {head_count, given.head_stride}, {rows, given.row_stride}}};
    const blas::Memory memory = checks.rows(name, given.buffer, given.offset, shape.head_size, axes, use);
    const auto stride = [&](std::size_t axis) { return axes[axis].count > 1 && rows > 0 ? axes[axis].step : 0; };
    return Heads<blas::Memory>{memory, given.offset, stride(0), stride(1), stride(2)};
  };
  const std::array<Heads<blas::Memory>, 4> operands{checked("q", tensors[0], heads, shape.queries, Use::read),
                                                    checked("k", tensors[1], shape.key_heads, shape.keys, Use::read),
                                                    checked("v", tensors[2], shape.key_heads, shape.keys, Use::read),
                                                    checked("o", tensors[3], heads, shape.queries, Use::written)};
  checks.apart("attention cannot work in place");

  blas::Fusion fusion;
  if (rule != nullptr && shape.keys > 0) {
    if (const std::size_t declared = rule->argument_count() - 1; arguments.size() != declared)
      checks.refuse("the rule", ArgumentCause::other,
                    "declares " + std::to_string(declared) + " arguments, but the call gives " +
                        std::to_string(arguments.size()));
    arguments.emplace_back(std::max<Index>(heads, 1));
    const blas::GemmProblem scores{f32, Op::none, Op::none, shape.queries, shape.keys, 0, 1, {},
                                   {},  0,        {},       batch * heads};
    fusion = rule->with(call.engine.info, checks, scores, arguments);
  }
  blas::Plan plan(call.engine);
  if (!checks.output().footprint.is_empty()) {
    const auto reach = [&](std::optional<Index> keys) {
      return std::min<Index>(keys.value_or(2 * largest_size), shape.keys + shape.queries);
    };
    plan_attention(
        plan,
        {call.type, batch, heads, heads / shape.key_heads, shape.queries, shape.keys, static_cast<int>(shape.head_size),
         reach(options.keys_before), options.causal ? 0 : reach(options.keys_after),
         options.scale.value_or(static_cast<float>(1 / std::sqrt(static_cast<double>(shape.head_size)))), operands,
         fusion});
  }
  return plan.submit(call.wait_for);
}

inline void check_product_sizes(const ArgumentChecks& checks, const char* rows, Index m, Index n, Index k,
                                Index most_k) {
  check_size(checks, rows, m);
  check_size(checks, "n", n);
  check_size(checks, "k", k, most_k);
  check_size(checks, "the number of results", m * n, 64 * largest_size);
}

KGEN_DETAIL_BODY RawHandle gemm_of_bytes(const Call& call, const blas::GemmArguments& given, Type result) {
  constexpr Index most_exact_terms = (Index{1} << 17) - 1;  // each is at most 2^14
  ArgumentChecks checks = begin_checks(call);
  check_product_sizes(checks, "m", given.m, given.n, given.k, call.type == i8 ? most_exact_terms : largest_size);
  return submit(call, plan_gemm_of_bytes, column_major(checked_gemm(checks, call.type, given, result)), result);
}

KGEN_DETAIL_BODY RawHandle gemm_quantised(const Call& call, const WeightFormat& format, Index tokens, Index n, Index k,
                                          RawOperand x, RawOperand w, RawOperand y, Type result) {
  ArgumentChecks checks = begin_checks(call);
  checks.layout(Layout::row_major);
  check_product_sizes(checks, "tokens", tokens, n, k, largest_size / 512);
  if (k % format.weights != 0)
    checks.refuse(
        "k", ArgumentCause::size,
        "is " + std::to_string(k) + ", which is not whole blocks of " + std::to_string(format.weights) + " weights");
  const blas::MatrixOperand inputs = checks.matrix("x", x, tokens, k, Use::read);
  checks.elements_of(1);
  blas::MatrixOperand blocks = checks.matrix("w", w, n, k / format.weights * format.bytes, Use::read);
  const Type unit = format.unit();
  if (unit == u16 && n > 0 && k > 0) {
    if (!blocks.aligned_to(2))
      checks.refuse("w", ArgumentCause::alignment,
                    "has blocks of an even size, so its address, offset and ld must be even too");
    blocks = {{blocks.memory.handle, blocks.memory.alignment / 2}, blocks.offset / 2, blocks.ld / 2};
  }
  checks.elements_of(result.bytes());
  const blas::MatrixOperand outputs = checks.matrix("y", y, tokens, n, Use::written);
  checks.apart(blas::no_product_in_place);
  return submit(call, plan_gemm_quantised,
                QuantisedCall{format, call.type, result, unit, tokens, n, k, inputs, blocks, outputs});
}

}  // namespace kgen::detail::ml
