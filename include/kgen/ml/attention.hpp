// Plans attention: a row and its tiles, and a split over the keys where there are too few jobs to fill the device.
#pragma once

#include <algorithm>
#include <array>

#include "kgen/blas/gemm/problem.hpp"
#include "kgen/ml/arguments.hpp"
#include "kgen/ml/trial.hpp"

namespace kgen::detail::ml {

/// Checked, and not empty. An axis of one element has a stride of 0.
struct AttentionCall {
  Type type;
  Index batch;
  Index heads;
  Index group;
  Index rows;
  Index keys;
  int head_size;
  Index left;
  Index right;
  float scale;
  std::array<Heads<blas::Memory>, 4> tensors;
  blas::Fusion rule;
};

/// A rule's epilogue sees the query as its row, the key as its column, and each head as a matrix of a batch.
inline ml_kernels::AttentionRules rules_of(Program& program, Builder& k, const Epilogue& epilogue) {
  const EpilogueFunction function(program, k, f32, i64, epilogue);
  const Value heads = k.scalar("all_heads", i64);
  const auto score = [=](const Value& value, const ml_kernels::ScoreIndex& at) {
    return function({value, convert(at.query, i64), convert(at.key, i64), at.batch * heads + at.head});
  };
  // A hidden key's own score may be NaN, which an added mask would leave so.
  return {score,
          [=, zero = k.literal(f32, 0)](const ml_kernels::ScoreIndex& at) { return score(zero, at) != -INFINITY; }};
}

inline void plan_attention(blas::Plan& plan, AttentionCall call) {
  constexpr Index least_blocks_in_part = 4;
  plan.require_short_k(call.keys * call.head_size / 64);
  HostArguments rule_arguments(call.rule.arguments.begin(), call.rule.arguments.end());
  if (call.rule.code != nullptr) rule_arguments.emplace_back(call.heads);
  const bool as_rows = call.rows == 1 && call.group > 1;
  if (as_rows) {
    call.heads /= call.group;
    call.rows = std::exchange(call.group, 1);
    for (Heads<blas::Memory>* each : {&call.tensors[0], &call.tensors[3]})
      *each = {each->buffer, each->offset, each->batch_stride, each->head_stride * call.rows, each->head_stride};
  }
  Index starts = 8;
  for (const Heads<blas::Memory>& each : call.tensors)
    starts |= each.buffer.alignment | each.offset | each.batch_stride | each.head_stride | each.row_stride;
  const auto alignment = static_cast<int>(2 * (starts & -starts));
  const auto add = [](HostArguments& to, const Heads<blas::Memory>& each) {
    to.insert(to.end(), {each.buffer, Index{each.offset}, Index{each.batch_stride}, Index{each.head_stride},
                         Index{each.row_stride}});
  };

  plan_with_best_row(plan, call.type, alignment == 16 && call.keys > 0, [&](const MmaInstruction& row) {
    const Tiling tiling = attention_tiling(plan.device(), for_chaining(row), call.rows, call.head_size);
    const Index jobs = call.batch * call.heads * blas::ceil_div(call.rows, tiling.bm) *
                       (tiling.bk == 0 ? 1 : blas::ceil_div(call.head_size, tiling.bk));
    const Index row_floats = call.head_size + 2;
    const Index part_floats = call.heads * call.rows * row_floats;
    const Index seen = std::min(call.keys, call.left + call.right + tiling.bm);
    const Index parts = std::max<Index>(1, std::min({plan.device().compute_units * (row.isa.has_tma ? 1 : 4) / jobs,
                                                     seen / (least_blocks_in_part * tiling.bn),
                                                     plan.scratch_left(f32) / 2 / (call.batch * part_floats)}));

    auto p = ml_kernels::parameters_of<ml_kernels::AttentionParameters>(tiling);
    p.head_size = call.head_size;
    p.alignment = alignment;
    p.split = parts > 1;
    p.heads_as_rows = as_rows;
    ml_kernels::AttentionProblem::Rules rules;
    if (call.rule.code != nullptr)
      rules = [&](Program& program, Builder& k) { return rules_of(program, k, *call.rule.code); };
    const BuiltKernels& kernel =
        plan.kernels("attention", ml_kernels::attention_with_rules, call.type, p, call.rule.variant, rules);

    HostArguments arguments{call.batch, call.heads, call.group, call.rows,
                            call.keys,  call.left,  call.right, call.scale};
    if (parts > 1) arguments.emplace_back(parts);
    for (std::size_t i = 0; i < 3; ++i) add(arguments, call.tensors[i]);
    if (parts == 1) {
      add(arguments, call.tensors[3]);
      return launch_pipeline(plan, kernel[0], tiling, jobs, std::move(arguments), rule_arguments);
    }
    const blas::MatrixOperand results = plan.scratch(f32, part_floats, call.batch * parts);
    add(arguments, {results.memory, results.offset, part_floats, call.rows * row_floats, row_floats});
    launch_pipeline(plan, kernel[0], tiling, jobs * parts, std::move(arguments), rule_arguments);

    const auto describe_join = [&](Type type, const auto&) {
      return ml_kernels::attention_join(p.problem_in(type, rules));
    };
    HostArguments joined{call.batch, call.heads, call.rows, parts, results.memory, results.offset};
    add(joined, call.tensors[3]);
    plan.launch(plan.kernels("attention-join", describe_join, call.type, p, rules ? 1 : 0)[0],
                {call.batch * call.heads * call.rows}, std::move(joined));
  });
}

}  // namespace kgen::detail::ml
