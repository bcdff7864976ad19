// The building blocks of the classic kernels, beyond what those kernels use of them; and the tutorial's mistake.
#include <doctest/doctest.h>

#include "kgen/blocks/tile_load.hpp"
#include "kgen/kernels/transpose.hpp"
#include "support/runner.hpp"

namespace kgen::test::classic_blocks {

TEST_CASE("a float stored into an int tile is refused at the author's line") {
  Program program;
  auto& k = program.kernel("matrix_mul_tile", WorkGroup{16, 16});
  const auto a = k.input("A", f32);
  const auto tile = k.local_tile("a_tile", i32, {16, 16});
  const int line = __LINE__ + 2;
  try {
    tile(k.local_id(1), k.local_id(0)) = a[k.global_id(0)];
    FAIL("the store was accepted");
  } catch (const DslError& error) {
    CHECK(std::string(error.where().file) == __FILE__);
    CHECK(error.where().line == line);
    CHECK(std::string(error.what()).find("float does not convert to int") != std::string::npos);
  }
}

TEST_CASE("the widest transpose holds all 256 lane assignments") {
  kernels::TransposeParameters parameters;
  parameters.wpt = 16;
  const std::string source = to_opencl(kernels::transpose(f32, parameters));
  const std::string lanes = "0123456789ABCDEF";
  for (std::size_t j = 0; j < 16; ++j) {
    for (std::size_t i = 0; i < 16; ++i) {
      const std::string assignment =
          "columns[" + std::to_string(j) + "].s" + lanes[i] + " = rows[" + std::to_string(i) + "].s" + lanes[j] + ";";
      CHECK(source.find(assignment) != std::string::npos);
    }
  }
}

TEST_CASE("a tile that a group cannot share is refused") {
  Program program;
  const auto nothing = [](Value, Value) {};
  CHECK_THROWS_AS(for_each_in_tile(program.kernel("any_group"), {4, 4, 2}, nothing), DslError);
  auto& k = program.kernel("small_group", WorkGroup{4});
  CHECK_THROWS_AS(for_each_in_tile(k, {4, 4, 8}, nothing), DslError);
  CHECK_THROWS_AS(for_each_in_tile(k, {4, 4, 0}, nothing), DslError);
  CHECK_THROWS_AS(for_each_in_tile(k, {k.global_id(0), 4, 2}, nothing), DslError);
}

TEST_SUITE("oclgrind") {
  TEST_CASE("each element of a tile falls to one work-item, even when nothing divides") {
    struct Layout {
      int rows, columns, across;
      Deal deal;
    };
    const std::vector<Layout> layouts{{6, 8, 4, Deal::interleaved},  {7, 9, 4, Deal::interleaved},
                                      {7, 9, 4, Deal::runs},         {4, 10, 5, Deal::runs},
                                      {1, 1, 12, Deal::interleaved}, {30, 2, 1, Deal::runs}};
    constexpr int room = 128;
    Program program;
    auto& k = program.kernel("count_visits", WorkGroup{3, 2, 2});
    const auto visits = k.output("visits", i32);
    std::vector<int> expected;
    for (const Layout& layout : layouts) {
      const auto start = static_cast<int>(expected.size());
      for_each_in_tile(k, {layout.rows, layout.columns, layout.across, layout.deal}, [&](Value row, Value column) {
        k.atomic(Atomic::add, visits[start + row * layout.columns + column], 1);
      });
      expected.resize(start + layout.rows * layout.columns, 1);
      expected.resize(start + room, 0);
    }
    std::vector<int> counts(expected.size());
    Runner(program).run("", {counts}, Grid(3, 2, 2));
    CHECK(counts == expected);
  }
}

}  // namespace kgen::test::classic_blocks
