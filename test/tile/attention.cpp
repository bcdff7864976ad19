// Attention on each kind of layout, beside the formula in double.
#include "kgen/kernels/ml/attention.hpp"

#include "attention_case.hpp"
#include "rows.hpp"
#include "support/parts.hpp"

namespace tile_test::attention {

class Kernels {
 public:
  Kernels(const AttentionProblem& problem, const Tiling& tiling)
      : problem_(problem), main_(ml_kernels::attention(problem, tiling), tiling.mma.instruction()) {
    if (problem.is_split) join_.emplace(attention_join(problem));
  }

  /// The first element of each query's result, for the first head.
  std::vector<float> check(const Case& c) const { return problem_.type == f16 ? run<Half>(c) : run<BFloat16>(c); }

 private:
  template <class T>
  std::vector<float> run(const Case& c) const {
    const int size = problem_.head_size;
    const int key_heads = c.heads / c.group;
    const Heads<T> q('q', c, c.heads, c.queries, size);
    const Heads<T> k('k', c, key_heads, c.keys, size);
    const Heads<T> v('v', c, key_heads, c.keys, size);
    Heads<T> o('o', c, c.heads, c.queries, size);
    const bool as_rows = problem_.has_heads_as_rows;
    const int heads = as_rows ? key_heads : c.heads;
    const int rows = as_rows ? c.group : c.queries;
    const int head_stride = as_rows ? c.group * size : size;
    const int row_stride = as_rows ? size : c.heads * size;
    std::vector<float> parts(c.batch * c.parts * heads * rows * (size + 2));
    const std::vector<std::uint8_t> room = workspace();

    std::vector<RunArgument> arguments{c.batch, heads, as_rows ? 1 : c.group, rows, c.keys, c.left, c.right, c.scale};
    const auto add = [&](const std::vector<RunArgument>& more) {
      for (const RunArgument& each : more) arguments.push_back(each);
    };
    if (join_) add({c.parts});
    add({q.data, 0, q.batch_stride, head_stride, row_stride});
    for (const Heads<T>* each : {&k, &v}) add({each->data, 0, each->batch_stride, size, key_heads * size});
    if (join_) add({parts, 0, heads * rows * (size + 2), rows * (size + 2), size + 2});
    if (!join_) add({o.data, 0, o.batch_stride, head_stride, row_stride});
    add({room, 0});
    main_.run(arguments);
    if (join_)
      join_->run("", {c.batch, heads, rows, c.parts, parts, 0, o.data, 0, o.batch_stride, head_stride, row_stride});

    CHECK(all_close(o.data, reference(c, q, k, v), 2 * epsilon<T>()));
    std::vector<float> firsts;
    for (int i = 0; i < c.queries; ++i) firsts.push_back(o.data[o.index(0, 0, i)]);
    return firsts;
  }

  AttentionProblem problem_;
  Built main_;
  std::optional<Runner> join_;
};

Tiling small_tiling(const MmaInstruction& row, int across = 1) {
  const TiledMma mma(row, row.is_asynchronous ? 1 : row.items() == 1 ? 4 : 2, across);
  return {mma, mma.least_shape().rows, 32, 0, 2};
}

void check_layouts(Part part) {
  struct Layout {
    MmaInstruction row;
    int head_size;
    int across = 1;
  };
  for (const auto& [row, size, across] :
       std::vector<Layout>{{runnable("wgmma.k16.f32.f16.f16"), 32},
                           {runnable("mma.m16n8k16.f32.bf16.bf16.f32"), 24},
                           {runnable("wmma_f32_16x16x16_f16_w32"), 16},
                           {runnable("wmma_f32_16x16x16_f16_w32_gfx12").swapped(), 16},
                           {runnable("mfma_f32_16x16x16f16").swapped(), 32},
                           {runnable("dpas16.f16_f16"), 16},
                           {runnable("mma.m16n8k16.f32.f16.f16.f32"), 16, 2},
                           {multiply_add_instruction(f32), 13, 4}}) {
    if (!part.takes_next()) continue;
    const std::string name = row.name;
    INFO(name);
    const Type type = row.is_plain() ? f16 : row.operand_type;
    const Tiling tiling = small_tiling(row, across);
    const Kernels kernels({type, size, Align{size % 8 == 0 ? 16U : 2U}}, tiling);
    kernels.check(windowed(on_oclgrind() ? 30 : tiling.bm + 9));
    if (!on_oclgrind()) kernels.check({2, 3, 1, 5, 70});
  }
}

TEST_SUITE("oclgrind"){KGEN_TEST_IN_PARTS("attention gives the formula's result on each kind of layout", check_layouts)}

TEST_SUITE("device") {
  TEST_CASE("attention runs on NVIDIA's own instructions, on the device or on a model of them") {
    if (!have_program("c++")) return;
    const TiledMma two_warpgroups(mma_instruction("wgmma.k16.f32.f16.f16"), 2);
    const Kernels kernels({f16, 32, {16}}, {two_warpgroups, 128, 32, 0, 2});
    kernels.check(windowed(140));
    kernels.check({1, 3, 1, 140, 4, unlimited, 0});    // some jobs have no keys
    kernels.check({1, 1, 1, 300, 300, unlimited, 0});  // long jobs are paired with short ones
    Kernels({bf16, 16, {16}}, small_tiling(mma_instruction("mma.m16n8k16.f32.bf16.bf16.f32"))).check(windowed(70));
  }

  TEST_CASE("jobs may share out the columns of a head, also under a split over the keys") {
    Tiling tiling = small_tiling(multiply_add_instruction(f32), 4);
    tiling.bk = 16;
    Case c = windowed(9);
    Kernels({f16, 40, {16}}, tiling).check(c);
    c.parts = 2;
    Kernels({f16, 40, {16}, true}, tiling).check(c);
  }

  TEST_CASE("attention has the usual head sizes") {
    for (const int size : {64, 80, 96, 128, 256}) {
      if (!wide_grid() && size != 80) continue;
      for (const char* name : {"wgmma.k16.f32.bf16.bf16", "mma.m16n8k16.f32.bf16.bf16.f32"}) {
        const MmaInstruction row = runnable(name);
        INFO(row.name, " ", size);
        Tiling tiling = small_tiling(row);
        if (size > 128 && !row.isa.has_tma) {  // to stay within 48 KiB
          tiling.bn = 16;
          tiling.stages = 1;
        }
        Kernels({bf16, size, {16}}, tiling).check(windowed(70));
      }
    }
  }

  TEST_CASE("attention has none of the faults that other libraries' users met") {
    const Kernels kernels({f16, 16, {16}}, small_tiling(runnable("mma.m16n8k16.f32.f16.f16.f32")));
    const auto with_values = [](Case c, const std::vector<double>& last_values, double q, double k) {
      c.element = [=](char tensor, int row, int x, double) {
        const int from_end = row - (c.keys - static_cast<int>(last_values.size()));
        if (tensor == 'q') return x == 0 ? q : 0;
        if (from_end < 0 || row == c.keys) return not_a_number;
        return tensor == 'k' ? k : last_values[from_end];
      };
      c.scale = 1;
      return c;
    };
    using Floats = std::vector<float>;
    // The causal mask sits at the bottom right, and a row with no keys gives zeros.
    CHECK(kernels.check(with_values({1, 1, 1, 3, 2, unlimited, 0}, {2, 6}, 1, 1)) == Floats{0, 2, 4});
    // Scores of -100,000 are not taken for masked ones, also after many keys that are.
    CHECK(kernels.check(with_values({1, 1, 1, 1, 2}, {2, 6}, 1000, -100)) == Floats{4});
    CHECK(kernels.check(with_values({1, 1, 1, 1, 4098, 1, 0}, {2, 6}, 1000, -100)) == Floats{4});
    CHECK(kernels.check(with_values({1, 1, 1, 1, 2}, {2, 6}, 60000, 60000)) == Floats{4});
    CHECK(kernels.check(with_values({1, 1, 1, 2, 2, unlimited, 0}, {3, not_a_number}, 1, 1))[0] == 3);
    CHECK(kernels.check(with_values({1, 1, 1, 2, 2, unlimited, 0}, {3, HUGE_VAL}, 1, 1)) == Floats{3, HUGE_VALF});
    kernels.check({1, 6, 3, 2, 5});
    // Scores that climb from key to key, by less than moves a row's top, and by more.
    for (const double climb : {0.05, 0.5}) {
      Case c{1, 1, 1, 3, 200};
      c.scale = 1;
      c.element = [=](char tensor, int row, int x, double random) {
        return tensor == 'v' ? random : x > 0 ? 0 : tensor == 'q' ? row - 1 : climb * row;
      };
      kernels.check(c);
    }
    // A scale that is not positive turns the order of the scores, or makes them equal.
    for (const float scale : {-0.5F, 0.0F}) {
      Case c = windowed(40);
      c.scale = scale;
      kernels.check(c);
    }
  }

  TEST_CASE("a user's rules change and hide scores, also in a split over the keys of one token") {
    AttentionProblem problem{f16, 16, {16}};
    problem.rules = [](Program&, Builder&) -> AttentionRules {
      return {[](Value score, const ScoreIndex& at) {
                return 3 * tanh(score / 3) - convert((at.head + 1) * (at.key - at.query), f32) / 64;
              },
              [](const ScoreIndex& at) { return (at.key + at.query) % 3 != 1 && at.head != 2; }};
    };
    Case c{2, 4, 2, 3, 150};
    c.score = [](double score, int head, int query, int key) {
      return 3 * std::tanh(score / 3) - (head + 1) * (key - query) / 64.0;
    };
    c.is_visible = [](int head, int query, int key) { return (key + query) % 3 != 1 && head != 2; };
    const Tiling tiling = small_tiling(multiply_add_instruction(f32), 4);
    Kernels(problem, tiling).check(c);

    problem.is_split = problem.has_heads_as_rows = true;
    const Kernels decoding(problem, tiling);
    c.queries = 1;
    c.element = [](char tensor, int row, int, double random) {
      return tensor != 'q' && row % 3 == 1 ? not_a_number : random;
    };
    for (const int parts : {1, 3, 8}) {
      c.parts = parts;
      decoding.check(c);
    }
  }
}

}  // namespace tile_test::attention
