// Layouts, and the table beside its vendors' own formulas. NVIDIA's rows are checked by the model of its PTX.
#include <functional>

#include "rows.hpp"

namespace tile_test::table {

using doctest::Contains;
using Formula = std::function<int(int lane, int element)>;

void check_layout(const TileLayout& layout, const Formula& row, const Formula& column) {
  int wrong = 0;
  for (int lane = 0; lane < layout.item_count(); ++lane) {
    for (int e = 0; e < layout.register_count(); ++e)
      wrong += layout.index(Dim::row, lane, e) != row(lane, e) || layout.index(Dim::column, lane, e) != column(lane, e)
                   ? 1
                   : 0;
  }
  CHECK_MESSAGE(wrong == 0, layout.text());
}

TEST_CASE("AMD's rows are those of its matrix instruction calculator") {
  struct Published {
    const char* start;
    const char* end;
    int lanes;
    int side;
    Formula k;
    Formula row;
  };
  // The first that matches a name holds.
  const std::vector<Published> published{
      {"wmma", "gfx12", 32, 16, [](int l, int e) { return 8 * (e / 4) + 4 * (l / 16) + e % 4; },
       [](int l, int r) { return 8 * (l / 16) + r; }},
      {"wmma", "w32", 32, 16, [](int, int e) { return e; }, [](int l, int r) { return 2 * r + l / 16; }},
      {"mfma", "16x16x16", 64, 16, [](int l, int e) { return 4 * (l / 16) + e; },
       [](int l, int r) { return 4 * (l / 16) + r; }},
      {"mfma", "32x32x8", 64, 32, [](int l, int e) { return 4 * (l / 32) + e; },
       [](int l, int r) { return 8 * (r / 4) + 4 * (l / 32) + r % 4; }},
      {"mfma", "x4f32", 64, 16, [](int l, int) { return l / 16; }, [](int l, int r) { return 4 * (l / 16) + r; }},
      {"mfma", "x4f64", 64, 16, [](int l, int) { return l / 16; }, [](int l, int r) { return 4 * r + l / 16; }}};
  int checked = 0;
  for (const MmaInstruction& row : mma_instructions()) {
    if (row.isa.is_ptx || row.isa.attribute != nullptr || row.items() == 1) continue;
    INFO(row.name);
    const auto found = std::find_if(published.begin(), published.end(), [&](const Published& each) {
      return detail::starts_with(row.name, each.start) && row.name.find(each.end) != std::string::npos;
    });
    REQUIRE(found != published.end());
    const Formula own = [&](int l, int) { return l % found->side; };
    CHECK(row.items() == found->lanes);
    check_layout(row.a, own, found->k);
    check_layout(row.b, found->k, own);
    check_layout(row.c, found->row, own);
    ++checked;
  }
  CHECK(checked == 9);
}

TEST_CASE("Intel's rows are those of its extension's text") {
  int checked = 0;
  for (const MmaInstruction& row : mma_instructions()) {
    if (row.isa.attribute == nullptr) continue;
    INFO(row.name);
    const int k = row.operand_type == i8 ? 32 : 16;
    const int each = k / row.items();
    CHECK(row.k() == k);
    check_layout(
        row.a, [&](int, int e) { return e / each; }, [&](int l, int e) { return l * each + e % each; });
    check_layout(
        row.b, [](int, int e) { return e; }, [](int l, int) { return l; });
    check_layout(
        row.c, [](int, int r) { return r; }, [](int l, int) { return l; });
    ++checked;
  }
  CHECK(checked == 6);
}

TEST_CASE("a device's rows come best first, and end with multiply-adds") {
  const auto names = [](const char* name, int capability, Type type) {
    DeviceInfo info;
    info.name = name;
    info.compute_capability = capability;
    std::string all;
    for (const MmaInstruction& row : mma_instructions(info, type))
      all += row.name.substr(0, row.name.find_first_of("._")) + " ";
    return all;
  };
  CHECK(names("H100", 90, i8) == "wgmma mma dp4a fma ");
  CHECK(names("B200", 100, f16) == "mma fma ");
  CHECK(names("A100", 80, f8_e4m3) == "fma ");
  CHECK(names("gfx90a:sramecc+:xnack-", 0, bf16) == "mfma fma ");
  CHECK(names("gfx1030", 0, f16) == "fma ");
  DeviceInfo intel;
  intel.extensions = {"cl_intel_subgroup_matrix_multiply_accumulate"};
  for (const int lanes : {8, 16}) {
    intel.least_sub_group_size = lanes;
    CHECK(mma_instructions(intel, f16).size() == 2);
    CHECK(mma_instructions(intel, f16)[0].items() == lanes);
  }
  CHECK(names("H100", 90, f32) == "fma ");  // TF32 is never taken unasked
  CHECK_THROWS_WITH_AS(mma_instruction("dp4"), Contains("dp4a"), ParameterError);
}

TEST_CASE("a layout is read, printed and checked") {
  const TileLayout layout = TileLayout::parse("3:2c 2:0 2:r / 2:c 2:2r");
  CHECK(layout.shape() == TileShape{4, 6});
  CHECK(layout.text() == "3:2c 2:0 2:r / 2:c 2:2r");
  CHECK(TileLayout::parse("2:r 2:2r 1:c / 4:c") == TileLayout::parse("4:r / 4:c"));
  for (const char* gap : {"4:2c / 2:r", "2:c / 2:c", "2:c / 2:0"})
    CHECK_THROWS_WITH_AS(TileLayout::parse(gap), Contains("leaves a gap"), DslError);
  for (const char* typo : {"4c", "4:2x", "4:", "4:0r", "/ / 2:r"})
    CHECK_THROWS_WITH_AS(TileLayout::parse(typo), Contains("is no digit"), DslError);
  CHECK_THROWS_WITH_AS(TileLayout::parse("65536:r / 65536:c"), Contains("at most"), DslError);
  CHECK_THROWS_WITH_AS(MmaInstruction("mine", {}, f32, f32, {"/ 2:k", "/ 4:k", "/"}, "x"),
                       Contains("do not form a product"), DslError);
}

}  // namespace tile_test::table
