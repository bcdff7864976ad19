// Attention on views whose axes are batch, head, row and element. The first two may be left out.
#pragma once

#include <array>

#include "kgen/ml.hpp"
#include "python/src/job.hpp"

namespace kgen::python {

inline void require_heads_match(const Job& job, const View& q, const View& k, const View& v) {
  if (q.rank() < 2 || q.rank() > 4) job.refuse(q.text() + ", but its axes must be [[batch,] heads,] length, head size");
  if (k.shape != v.shape) job.refuse(k.text() + ", but " + v.text());
  const auto refuse = [&](const char* cause) { job.refuse(q.text() + " and " + k.text() + ", but " + cause); };
  if (k.rank() != q.rank()) refuse("they need as many axes");
  if (k.size_from_end(0) != q.size_from_end(0)) refuse("their head sizes must be equal");
  if (k.size_from_end(3) != q.size_from_end(3) && k.size_from_end(3) != 1) refuse("their batches must be equal");
  if (!q.is_empty() && (k.size_from_end(2) == 0 || q.size_from_end(2) % k.size_from_end(2) != 0))
    refuse("the heads of k must divide those of q");
}

inline void attention(Job& job, View q, View k, View v, View o, const AttentionOptions& options) {
  if (o.is_empty()) return;
  const auto heads = [&](View& view, Use use, bool must_stage = false) -> detail::ml::Heads<detail::RawHandle> {
    if (view.is_empty()) return {nullptr, 0, 0, 0, 0};
    const bool has_rows = view.size_from_end(0) == 1 || view.step_from_end(0) == 1;
    if (must_stage || !has_rows || !view.is_aligned() || !view.runs_forwards()) job.stage(view, use);
    return {view.buffer, view.offset / view.item(), view.step_from_end(3), view.step_from_end(2),
            view.step_from_end(1)};
  };
  const std::array tensors{heads(q, Use::read), heads(k, Use::read), heads(v, Use::read),
                           heads(o, Use::written, may_overlap(o, q) || may_overlap(o, k) || may_overlap(o, v))};
  const AttentionShape shape{q.size_from_end(3), q.size_from_end(2), k.size_from_end(2),
                             q.size_from_end(1), k.size_from_end(1), q.size_from_end(0)};
  job.run(q.type, [&](const Call& call) { return detail::ml::attention(call, shape, tensors, options, nullptr, {}); });
}

}  // namespace kgen::python
