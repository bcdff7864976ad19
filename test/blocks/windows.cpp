// Tile copies with halos, over matrices that no window divides.
#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "kgen/blocks.hpp"
#include "support/data.hpp"
#include "support/refusals.hpp"
#include "support/runner.hpp"

namespace windows_test {

using namespace kgen;
using namespace kgen::test;

constexpr int rows = 5;
constexpr int columns = 8;
constexpr int one = 27;
constexpr int two = 17;
constexpr int ld = 32;
constexpr int offset = 4;
constexpr int groups_i = 5;  // the last column of groups lies wholly outside
constexpr int groups_j = 4;
constexpr float fill = -9;

struct Case {
  int halo;
  int lanes;
  bool aligned;
  bool nearest;
  int pad;
};

/// Copies `src` to `dest` through tiles, and shows every tile whole in `seen`.
Program copy_program(Type real, const Case& c) {
  Program program;
  Builder& k = program.kernel("copy", WorkGroup{4, 3});
  const auto src = GuardedMatrix::input(k, "src", real);
  const auto dest = GuardedMatrix::output(k, "dest", real);
  const int height = rows + 2 * c.halo;
  const int width = columns + 2 * c.halo;
  const Pointer seen = k.output("seen", real).view({groups_i * height * width, height * width, width, 1});
  const Pointer tile = k.local_tile("tile", real, {height, width}, Pad{c.pad});
  const Window window{k.group_id(0) * columns, k.group_id(1) * rows, c.halo, c.lanes, c.aligned};
  c.nearest ? load_window(k, tile, src, window, nearest_element) : load_window(k, tile, src, window, fill);
  k.barrier();
  store_window(k, tile, dest, window);
  for_each_in_tile(k, {height, width, 4},
                   [&](Value y, Value x) { seen(k.group_id(1), k.group_id(0), y, x) = tile(y, x); });
  return program;
}

template <class T>
std::vector<T> expected_tiles(const std::vector<T>& src, const Case& c) {
  std::vector<T> tiles;
  for (int group = 0; group < groups_i * groups_j; group++) {
    for (int y = -c.halo; y < rows + c.halo; y++) {
      for (int x = -c.halo; x < columns + c.halo; x++) {
        const int i = group % groups_i * columns + x;
        const int j = group / groups_i * rows + y;
        const bool inside = i >= 0 && i < one && j >= 0 && j < two;
        const T nearest = src[offset + std::clamp(j, 0, two - 1) * ld + std::clamp(i, 0, one - 1)];
        tiles.push_back(inside || c.nearest ? nearest : number<T>(fill));
      }
    }
  }
  return tiles;
}

template <class T>
void check_case(const Case& c, Style style) {
  CAPTURE(c.halo);
  CAPTURE(c.lanes);
  const std::vector<T> src = random_vector<T>(offset + (two - 1) * ld + one, 1);
  std::vector<T> dest = random_vector<T>(src.size(), 2);
  std::vector<T> copied = dest;
  for (int j = 0; j < two; j++) std::copy_n(&src[offset + j * ld], one, &copied[offset + j * ld]);
  const std::vector<T> tiles = expected_tiles(src, c);
  std::vector<T> seen(tiles.size());
  Runner(copy_program(type_of<T>(), c), style)
      .run("", {one, two, ld, offset, src, one, two, ld, offset, dest, seen}, Grid(4 * groups_i, 3 * groups_j));
  CHECK(all_close(seen, tiles, 0));
  CHECK(all_close(dest, copied, 0));
}

TEST_SUITE("oclgrind") {
  TEST_CASE("a window moves with its halo, and nothing outside the matrix is touched") {
    check_case<float>({1, 4, false, true, 0}, Style::readable);
    check_case<float>({4, 4, true, false, 0}, Style::expanded);
    if (!wide_grid()) return;
    for (const Style style : styles) {
      check_case<Half>({2, 2, true, false, 1}, style);
      check_case<double>({0, 3, true, true, 1}, style);
      check_case<ComplexFloat>({3, 8, false, false, 2}, style);
      check_case<float>({1, 16, false, false, 0}, style);
    }
  }
}

TEST_CASE("a window refuses what it cannot do, at the author's line") {
  Program program;
  Builder& k = program.kernel("misuse", WorkGroup{8});
  const auto src = GuardedMatrix::input(k, "src", f32);
  const Pointer tile = k.local_tile("tile", f32, {4, 8});
  KGEN_REFUSES("two-dimensional local tile", load_window(k, k.local_tile("row", f32, 8), src, {0, 0}));
  KGEN_REFUSES("a halo of 2 does not fit", load_window(k, tile, src, {0, 0, 2}));
  KGEN_REFUSES("lanes, not 5", load_window(k, tile, src, {0, 0, 0, 5}));
  KGEN_REFUSES("float does not convert to int", load_window(k, k.local_tile("whole", i32, {4, 8}), src, {0, 0}));
  KGEN_REFUSES("'src' is read-only", store_window(k, tile, src, {0, 0}));
}

}  // namespace windows_test
