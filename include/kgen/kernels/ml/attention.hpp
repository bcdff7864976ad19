// Attention, forward: O = softmax(scale Q K^T) V, without storing the scores. A job takes one block of queries through
// the keys, and keeps a score near each row's largest, and its sum of weights, as it goes.
#pragma once

#include <cfloat>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>

#include "kgen/kernels/ml/non_finite_values.hpp"
#include "kgen/kernels/ml/tiling.hpp"

namespace kgen::ml_kernels {

inline constexpr float log2_e = 1.44269504F;

/// Which score is meant. Each index is inside its tensor.
struct ScoreIndex {
  Value batch;
  Value head;
  Value query;
  Value key;
};

/// A user's own rules. Either may be empty, and each runs several times.
struct AttentionRules {
  /// Changes a scaled score, as ALiBi and soft-capping do.
  std::function<Value(Value score, const ScoreIndex&)> score = {};
  /// False hides a key from a query.
  std::function<Value(const ScoreIndex&)> is_visible = {};
};

struct AttentionProblem {
  Type type;
  int head_size;
  /// Of every address and stride.
  Align alignment = {};
  /// The keys are cut into `parts`, whose results go to a float buffer for `attention_join`.
  bool is_split = false;
  /// For decoding one token: the query heads that share a key head are passed as the rows of one head.
  bool has_heads_as_rows = false;
  /// Runs once. It may declare further arguments of the kernel.
  using Rules = std::function<AttentionRules(Program&, Builder&)>;
  Rules rules = {};

  /// Turns a difference of scores into a power of two. Without rules this is folded into the scale. A rule's scores
  /// stay as they are, since a mask of -FLT_MAX must not overflow.
  [[nodiscard]] float to_binary() const { return rules ? log2_e : 1; }
};

/// Declares a tensor of batch x heads x length x size, with its offset and its three strides.
inline Tensor heads_argument(Builder& k, const std::string& name, Type type, Access access,
                             const std::vector<Operand>& sizes, Align alignment) {
  const Pointer data = buffer_argument(k, name, type, access);
  const Value batch_stride = k.scalar(name + "_batch_stride", i64);
  const Value head_stride = k.scalar(name + "_head_stride", i64);
  const Value row_stride = k.scalar(name + "_row_stride", i64);
  return {k, data, sizes, {batch_stride, head_stride, row_stride, 1}, alignment};
}

/// The tiling's `bm` counts queries and its `bn` keys. If its `bk` is not 0, a job makes only that many columns of O,
/// which saves registers and local memory at the cost of working the scores out again.
inline Program attention(const AttentionProblem& problem, const Tiling& tiling) {
  const float to_binary = problem.to_binary();
  const TiledMma& mma = tiling.mma;
  const int bm = tiling.bm;
  const int bn = tiling.bn;
  const int d = rounded_up(problem.head_size, std::lcm(mma.instruction().k(), mma.least_shape().columns));
  const int width = tiling.bk == 0 ? d : tiling.bk;
  const int strips = (problem.head_size + width - 1) / width;

  Program program;
  Builder& k = program.kernel("Attention", WorkGroup{Pipeline::work_items(mma)});
  k.describe(
      "Query i sees the keys from i + keys - queries - left to i + keys - queries + right.\n"
      "Each `group` query heads share a key head. A query that sees no key gives zeros.");
  const Value batch = k.scalar("batch", i32);
  const Value heads = k.scalar("heads", i32);
  const Value group = k.scalar("group", i32);
  const Value rows = k.scalar("rows", i32);
  const Value keys = k.scalar("keys", i32);
  const Value left = k.scalar("left", i32);
  const Value right = k.scalar("right", i32);
  const Value scale = k.scalar("scale", f32);
  const Value parts = problem.is_split ? k.scalar("parts", i32) : k.literal(i32, 1);
  const auto input = [&](const char* name, const Value& count, const Value& length) {
    return heads_argument(k, name, problem.type, Access::read_only, {batch, count, length, problem.head_size},
                          problem.alignment);
  };
  const Tensor all_queries = input("q", heads, rows);
  const Value has_one_reader = rows <= bm && group == 1;
  const Tensor all_keys = input("k", heads / group, keys).read_once(has_one_reader && strips == 1);
  const Tensor all_values = input("v", heads / group, keys).read_once(has_one_reader);
  // A part's row ends with its top score and its sum of weights.
  const Tensor output = problem.is_split ? heads_argument(k, "o", f32, Access::read_write,
                                                          {batch * parts, heads, rows, problem.head_size}, {})
                                         : heads_argument(k, "o", problem.type, Access::read_write,
                                                          {batch, heads, rows, problem.head_size}, problem.alignment);
  Pipeline pipe(k, mma, tiling.stages, buffer_argument(k, "workspace", u8, Access::read_write), PingPong::products);
  const AttentionRules rules = problem.rules ? problem.rules(program, k) : AttentionRules{};
  const NonFiniteValues non_finite(k);

  const Value blocks = k.let("blocks", ceil_div(rows, bm));
  const Value jobs = k.let("all_jobs", batch * heads * blocks * parts * strips);
  // Under a causal mask the last blocks take longest. They go first, or else each is paired with a short one.
  const Value in_pairs = k.let("in_pairs", right < rows && left >= keys && jobs > k.group_count(0));
  pipe.run_as_grid(jobs, select(in_pairs, 2, 1), [&](Value number) {
    const Value column = strips == 1 ? k.literal(i32, 0) : k.let("column", number % strips * width);
    const Value job = number / strips;
    const Value part = k.let("part", job % parts);
    const Value place = k.let("place", job / parts % blocks);
    const Value paired = select(place % 2 == 0, blocks - 1 - place / 2, place / 2);
    const Value i = k.let("i", select(in_pairs, paired, blocks - 1 - place) * bm);
    const Value h = k.let("h", job / parts / blocks % heads);
    const Value b = k.let("b", job / parts / blocks / heads);
    const auto diagonal = [&](const Value& row) { return problem.has_heads_as_rows ? keys - 1 : row + (keys - rows); };
    const auto index = [&](const Value& row, const Value& key) -> ScoreIndex {
      const Value inside = min(i + row, rows - 1);
      if (problem.has_heads_as_rows) return {b, h * rows + inside, k.literal(i32, 0), min(key, keys - 1)};
      return {b, h, inside, min(key, keys - 1)};
    };
    const auto is_visible = [&](const Value& row, const Value& key) {
      const Value in_band = key < keys && key >= diagonal(i + row) - left && key <= diagonal(i + row) + right;
      return rules.is_visible ? in_band && rules.is_visible(index(row, key)) : in_band;
    };
    const Value highest = k.let("highest", diagonal(min(i + bm, rows) - 1));
    const Value first = k.let("first", max(diagonal(i) - left, 0));
    const Value end = k.let("end", min(highest + right + 1, keys));
    const Value share = k.let("share", ceil_div(ceil_div(max(end - first, 0), bn), parts) * bn);

    const Tile o(k, "o", f32, mma.c(bm, width), 0);
    const Tile top(k, "top", f32, o.per_row(), -INFINITY);
    const Tile own_sum(k, "own_sum", f32, o.per_part_of_row(), 0);
    const LocalTile q = pipe.load("queries", all_queries[b][h].tile({i, 0}, {bm, d}));
    pipe.for_("j", first + part * share, min(first + (part + 1) * share, end), bn, [&](Value j) {
      const Tile s(k, "s", f32, mma.c(bm, bn), 0);
      mma(k, s, q, pipe.load("key_tiles", all_keys[b][h / group].tile({j, 0}, {bn, d})).transposed());
      for_each(k, s, [&](At e) {
        s[e] *= scale * (log2_e / to_binary);
        if (rules.score) s[e] = rules.score(s[e], index(e.row, j + e.column));
      });
      const Value hides_keys = k.let(
          "hides_keys", bool(rules.is_visible) || j < highest - left || min(j + bn, keys) - 1 > diagonal(i) + right);
      k.if_(hides_keys || j + bn > keys,
            [&] { for_each(k, s, [&](At e) { s[e] = select(is_visible(e.row, j + e.column), s[e], -INFINITY); }); });

      const auto weight = [&](const Value& score, At e) {
        const Value base = max(top[e], -FLT_MAX);  // a row may have no key yet
        return native_exp2((score - base) * to_binary);
      };
      // A row's top follows its largest score only when a weight would pass 256, so most turns leave O alone.
      const Tile largest(k, "largest", top);
      reduce(k, largest, s, Combine::max);
      const auto rises = [&](At e) { return (largest[e] - top[e]) * to_binary > 8; };
      const Var any_rises = k.var("any_rises", boolean, false);
      for_each(k, top, [&](At e) { any_rises = any_rises || rises(e); });
      k.if_(any_rises, [&] {
        const Tile shrink(k, "shrink", top);
        for_each(k, top, [&](At e) { top[e] = select(rises(e), largest[e], top[e]); });
        for_each(k, shrink, [&](At e) { shrink[e] = weight(shrink[e], e); });
        for_each(k, own_sum, [&](At e) { own_sum[e] *= shrink[e]; });
        for_each(k, o, [&](At e) { o[e] *= shrink[e]; });
      });
      for_each(k, s, [&](At e) { s[e] = weight(s[e], e); });
      reduce(k, own_sum, s, Combine::add);

      const MmaOperand p = mma.operand_a(k, "p", s);
      const LocalTile v = pipe.load("value_tiles", all_values[b][h / group].tile({j, column}, {bn, width}));
      k.if_(hides_keys,
            [&] { non_finite.remove(v, o, [&](Value row, Value key) { return is_visible(row, j + key); }); });
      mma(k, o, p, v);
    });

    const Tile sum(k, "sum", f32, o.per_row(), 0);
    reduce(k, sum, own_sum, Combine::add);
    const TensorTile result = output[b * parts + part][h].tile({i, column}, {bm, width});
    if (!problem.is_split) {
      for_each(k, sum, [&](At e) { sum[e] = select(sum[e] == 0, 0, 1 / sum[e]); });
      return copy(k, result, o, [&](Value x, At e) { return x * sum[e]; });
    }
    copy(k, result, o);
    const Tensor ends(k, result.matrix() + problem.head_size, {rows, 2}, {result.stride(Dim::row), 1});
    k.if_(column == 0, [&] {
      copy(k, ends.tile({i, 0}, {bm, 1}), top);
      copy(k, ends.tile({i, 1}, {bm, 1}), sum);
    });
  });
  return program;
}

/// Joins the parts of a split attention, in a fixed order. They lie without gaps, as batch x parts x heads x rows rows
/// of `head_size + 2` floats.
inline Program attention_join(const AttentionProblem& problem) {
  const int head_size = problem.head_size;
  constexpr int items = 64;
  Program program;
  Builder& k = program.kernel("AttentionJoin", WorkGroup{items});
  const Value batch = k.scalar("batch", i32);
  const Value heads = k.scalar("heads", i32);
  const Value rows = k.scalar("rows", i32);
  const Value parts = k.scalar("parts", i32);
  const Pointer results = buffer_argument(k, "results", f32, Access::read_only);
  const Tensor output = heads_argument(k, "o", problem.type, Access::read_write, {batch, heads, rows, head_size}, {});
  k.global_size({convert(batch, i64) * heads * rows * items});

  const Value in_batch = k.let("in_batch", k.group_id(0) % (heads * rows));
  const Value b = k.let("b", k.group_id(0) / (heads * rows));
  const Value part_size = k.let("part_size", convert(heads, i64) * rows * (head_size + 2));
  const Pointer part =
      k.let("part", results + (b * parts * part_size + convert(in_batch, i64) * (head_size + 2))).view({part_size, 1});
  const Var top = k.var("top", -FLT_MAX);
  k.for_("p", 0, parts, [&](Value p) { top = max(top, part(p, head_size)); }).unroll_by(8);
  const std::vector<Value>& strides = output.strides();
  const Pointer row =
      k.let("row", output.data() + (b * strides[0] + in_batch / rows * strides[1] + in_batch % rows * strides[2]));
  k.for_("x", k.local_id(0), head_size, items, [&](Value x) {
    const Var value = k.var("value", 0.0F);
    const Var sum = k.var("sum", 0.0F);
    k.for_("p", 0, parts, [&](Value p) {
       const Value weight = k.let("weight", exp2((part(p, head_size) - top) * problem.to_binary()));
       value += weight * part(p, x);
       sum += weight * part(p, head_size + 1);
     }).unroll_by(8);
    row[x] = select(sum == 0, 0, value / sum);
  });
  return program;
}

}  // namespace kgen::ml_kernels
