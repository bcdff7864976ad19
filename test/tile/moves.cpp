// Copies and reductions among unlike layouts, and the manual's attention.
#include "attention_case.hpp"
#include "kgen/blocks.hpp"
#include "rows.hpp"

namespace tile_test::moves {

TEST_SUITE("oclgrind") {
  TEST_CASE("a tile goes through every kind of memory, and is reduced along each axis") {
    // Three sets of work-items, so that no size is a power of two.
    const TiledMma mma(runnable("mma.m16n8k16.f32.f16.f16.f32"), 1, 3);
    Program program;
    Builder& k = program.kernel("moves", WorkGroup{mma.work_items()});
    const Tensor in(k, k.input("in", f16), {11, 21}, {1, 11});
    const Tensor out(k, k.output("out", f32), {3, 24, 24}, {24 * 24, 24, 1});
    const LocalTile staged(k, "staged", f32, {16, 24}, mma);
    copy(k, staged, in.tile({-2, 0}, {16, 24}), [&](Value x, At e) { return x + convert(100 * e.row, f32); });
    k.barrier();
    const Tile first(k, "first", f32, mma.c(16, 24));
    copy(k, first, staged);
    const Tile second(k, "second", f32, TileLayout::parse("2:0 16:r 3:8c / 8:c"));
    copy(k, second, first);
    const Tile row_sums(k, "row_sums", f32, first.per_row(), 1);
    const Tile column_maxima(k, "column_maxima", f32, first.per_column(), 0);
    reduce(k, row_sums, first, Combine::add);
    reduce(k, column_maxima, first, Combine::max);
    copy(k, out[0].tile({0, 0}, {24, 16}), second.transposed());
    copy(k, out[1].tile({0, 0}, {16, 1}), row_sums);
    copy(k, out[2].tile({0, 0}, {1, 24}), column_maxima);

    std::vector<Half> values(11 * 21);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = Half(static_cast<double>(i));
    std::vector<float> results(3 * 24 * 24);
    Runner(program).run("", {values, results}, Grid{mma.work_items()});
    std::vector<float> expected(results.size());
    for (int row = 0; row < 16; ++row) {
      expected[(24 + row) * 24] = 1;
      for (int column = 0; column < 24; ++column) {
        const auto value =
            static_cast<float>(100 * row + (row >= 2 && row < 13 && column < 21 ? column * 11 + row - 2 : 0));
        expected[column * 24 + row] = value;
        expected[(24 + row) * 24] += value;
        expected[48 * 24 + column] = std::max(expected[48 * 24 + column], value);
      }
    }
    CHECK(all_close(results, expected, 0));
  }
}

TEST_CASE("a tile that was stored can be read back in the same layout") {
  for (const MmaInstruction& row : {mma_instruction(80, f16), mma_instruction(80, f16).emulated()}) {
    const TiledMma mma(row, 1);
    Program program;
    Builder& k = program.kernel("back", WorkGroup{32});
    const TensorTile place = Tensor(k, k.output("c", f32), {16, 32}, {32, 1}, Align{16}).tile({0, 0}, {16, 32});
    const Tile c(k, "c", f32, mma.c(16, 32), 1);
    copy(k, place, c);
    copy(k, c, place);
    CHECK_NOTHROW(static_cast<void>(generate(program)));
  }
}

Program manuals_attention(const MmaInstruction& instruction) {
  Program program;
#include "manual/tiles/attention.inc"
  return program;
}

TEST_SUITE("device") {
  TEST_CASE("an 8-bit float's infinity is copied unchanged") {
    Program program;
    Builder& k = program.kernel("bytes", WorkGroup{1});
    const Tile second(k, "second", f8_e5m2, TileLayout::parse("/ 4:c 3:r"));
    copy(k, second, Tensor(k, k.input("in", f8_e5m2), {3, 4}, {4, 1}).tile({0, 0}, {3, 4}));
    copy(k, Tensor(k, k.output("out", f8_e5m2), {3, 4}, {4, 1}).tile({0, 0}, {3, 4}), second);
    const std::vector<std::uint8_t> codes{0x7c, 0xfc, 0x7d, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    std::vector<std::uint8_t> copied(12);
    Runner(program).run("", {codes, copied}, Grid{1});
    CHECK(copied == codes);
  }

  TEST_CASE("with a producer, a loop may have no turns, and a block counts only the consumers") {
    if (!have_program("c++")) return;
    const TiledMma mma(mma_instruction("wgmma.k16.f32.f16.f16"), 1);
    Program program;
    Builder& k = program.kernel("totals", WorkGroup{Pipeline::work_items(mma)});
    const Tensor in(k, k.input("in", f16), {3 * 8, 16}, {16, 1}, Align{16});
    const Pointer out = k.output("out", f32);
    Pipeline pipe(k, mma, 2, k.output("workspace", u8));
    pipe.run_as_grid(3, 1, [&](Value job) {
      pipe.for_("never", 0, 0, 1, [&](Value) { pipe.load("unused", in.tile({0, 0}, {8, 16})); });
      const LocalTile tile = pipe.load("tile", in.tile({job * 8, 0}, {8, 16}));
      const Value total =
          group_reduce(k, "total", k.let("own", tile(k.local_id(0) / 16, k.local_id(0) % 16)), Combine::add);
      k.if_(k.local_id(0) == 0, [&] { out[job] = total; });
    });
    std::vector<Half> values;
    for (int i = 0; i < 3 * 128; ++i) values.emplace_back(1 + (i >> 7));
    std::vector<float> totals(3);
    Built(program, mma.instruction()).run({values, totals, workspace()});
    CHECK(totals == std::vector<float>{128, 256, 384});
  }

  TEST_CASE("a kernel multiplies tiles that it fills itself") {
    if (!have_program("c++")) return;
    for (const int architecture : {80, 90}) {
      const TiledMma mma(mma_instruction(architecture, f16), architecture == 90 ? 1 : 4);
      Program program;
      Builder& k = program.kernel("by_hand", WorkGroup{mma.work_items()});
      k.global_size({k.launch_size("groups") * mma.work_items()});
      const Tensor out(k, k.output("out", f16), {groups, 64, 32}, {64 * 32, 32, 1}, Align{16});
      const LocalTile a(k, "a", f16, {64, 32}, mma);
      const LocalTile b(k, "b", f16, {32, 32}, mma);
      copy(k, a, Computed{a.shape(), [](At e) { return convert((e.row * 3 + e.column) % 7 - 3, f32); }});
      copy(k, b, Computed{b.shape(), [](At e) { return convert((e.row * 2 + e.column) % 5 - 2, f32); }});
      k.barrier();
      const Tile c(k, "c", f32, mma.c(64, 32), 0);
      mma(k, c, a, b);
      copy(k, out[k.group_id(0)].tile({0, 0}, c.shape()), c);

      std::vector<Half> results(groups * 64 * 32);
      Built(program, mma.instruction()).run({results});
      std::vector<double> expected(results.size());
      for (int at = 0; at < groups * 64 * 32; ++at) {
        for (int d = 0; d < 32; ++d) expected[at] += ((at / 32 % 64 * 3 + d) % 7 - 3) * ((d * 2 + at % 32) % 5 - 2);
      }
      CHECK(all_close(results, expected, 0));
    }
  }

  TEST_CASE("the attention of tiles.md is right on every vendor's layout") {
    using namespace attention;
    const Case c{1, 1, 1, 70, 70, unlimited, 0};
    const Heads<Half> q('q', c, 1, 70, 32);
    const Heads<Half> k('k', c, 1, 70, 32);
    const Heads<Half> v('v', c, 1, 70, 32);
    for (const char* name : {"wgmma.k16.f32.f16.f16", "mfma_f32_16x16x16f16"}) {
      Heads<Half> o('o', c, 1, 70, 32);
      const Runner runner = runner_for(manuals_attention(runnable(name)));
      runner.run("", {70, c.scale, q.data, k.data, v.data, o.data, workspace()},
                 Grid{groups * runner.source().entries[0].work_group.value()[0]});
      CHECK(all_close(o.data, reference(c, q, k, v), 2 * epsilon<Half>()));
    }
  }
}

}  // namespace tile_test::moves
