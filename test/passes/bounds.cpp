// Indices outside tiles and arrays.
#include "passes/sketch.hpp"

namespace kgen::test::bounds {

TEST_CASE_FIXTURE(Sketch, "a constant or affine index outside its array is refused") {
  SUBCASE("constant, behind an unknown condition") {
    k.if_(n > 0, [] {}).else_([&] { tile[here(64)] = 0; });
    refused("index 64 is outside 'tile', whose extent is 64");
  }
  SUBCASE("the work-item, behind a guard of the problem's edge") {
    k.if_(gid >= n, [&] { k.return_(); });
    out[gid] = tile[here(lid - 1)];
    refused("index -1 is outside 'tile', whose extent is 64, for work-item 0");
  }
  SUBCASE("a guard that is off by one") {
    const Pointer small = k.local_tile("small", i32, 17);
    k.if_(lid <= 17, [&] { small[here(lid)] = 0; });
    refused("index 17 is outside 'small', whose extent is 17, for work-item 17");
  }
  SUBCASE("a row, though the element is inside the tile") {
    const Pointer rows = k.local_tile("rows", i32, {4, 63}, Pad{1});
    rows(here(0), lid) = 0;
    refused("index 63 is outside 'rows', whose extent is 63");
  }
  SUBCASE("registers, even behind an unknown condition") {
    const Pointer r = k.registers("r", i32, 4);
    k.unroll("_w", 4, [&](Value w) { k.if_(w + 1 < n, [&] { r[here(w + 1)] = 0; }); });
    refused("index 4 is outside 'r', whose extent is 4");
  }
  SUBCASE("the last trip of a long loop, within a loop of unknown length, in a large kernel") {
    enlarge();
    const Pointer large = k.local_tile("large", i32, 8000);
    k.for_("t", 0, n, [&](Value) { k.for_("i", lid, 8000, 64, [&](Value i) { large[here(i + 1)] = 0; }); });
    refused("index 8000 is outside 'large', whose extent is 8000, for work-item 63");
  }
  SUBCASE("a vector through a pointer") {
    const Pointer rest = k.let("rest", tile + 2);
    out[0].vector(3) = rest[here(60)].vector(3);
    refused("bytes 248 to 259 reach outside 'tile', which has 256");
  }
  SUBCASE("an atomic") {
    k.atomic(Atomic::add, tile[2 * lid], here(1));
    refused("bytes 256 to 259 reach outside 'tile', which has 256, for work-item 32");
  }
  SUBCASE("within a helper") {
    const Helper fifth = program.function("fifth", i32, [&](Builder& f) {
      const Pointer list = f.pointer("list", i32, Space::private_, Access::read_only);
      f.return_(list[here(4)]);
    });
    const Pointer four = k.array("four", i32, 4);
    four[0] = 0;
    out[0] = fifth({four});
    refused("bytes 16 to 19 reach outside 'four', which has 16");
  }
  SUBCASE("a table") {
    const Pointer table = program.table("table", std::vector<int>{1, 2, 3});
    out[gid] = table[here(lid % 4)];
    refused("index 3 is outside 'table'");
  }
  SUBCASE("a struct's array") {
    const Var s = k.var("s", program.structure("S", {{"bits", u8, 2}}));
    s.field("bits", here(2)) = 0;
    refused("index 2 is outside 'bits'");
  }
}

TEST_CASE_FIXTURE(Sketch, "an index that is guarded, or that the checks cannot decide, passes") {
  SUBCASE("followed in full") {}
  SUBCASE("sampled") { enlarge(); }
  const Pointer small = k.array("small", i32, 16);
  const Pointer r = k.registers("r", i32, 4, 0);
  k.if_(lid < 16, [&] { small[lid] = 0; });
  k.if_(lid < n, [&] { small[lid] = 0; });
  k.if_(gid < 16, [&] { small[lid] = 0; });
  k.if_(gid < n && lid < 16, [&] { small[lid] = 0; });
  k.if_(lid < min(16, n - 16 * k.group_id(0)), [&] { small[lid] = 0; });
  k.if_(in[lid] != 0, [&] { small[lid] = 0; });
  out[gid] = select(lid > 0 && tile[lid - 1] > 0, small[n] + small[in[0]] + small[min(lid, 15)], 0);
  out[gid] += select(lid >= 16, 0, small[lid]) + (tile[64].address() - 1)[0];
  k.unroll("_w", 4, [&](Value w) { k.if_(w > 0, [&] { r[w - 1] = r[w]; }); });
  k.for_("i", 0, n, [&](Value i) { small[16 * i] = 0; });
  k.for_("i", 0, 100, [&](Value i) { k.if_(i < n, [&] { small[i] = 0; }); });
  k.for_("i", 0, 100, [&](Value i) {
    small[i] = 0;
    k.if_(i == 15, [&] { k.break_(); });
  });
  const auto fill_below = [&](const Value& end) { k.for_("j", 0, end, [&](Value j) { small[j] = 0; }); };
  k.if_(lid < n, [&] { fill_below(lid); });
  k.for_("i", 0, n, 32, fill_below);
  const Var clamped = k.var("clamped", lid);
  k.if_(clamped >= n, [&] { clamped = n - 1; });
  small[clamped] = 0;
  const Var kept = k.var("kept", 0);
  k.for_("i", 0, 30, [&](Value i) {
    k.if_(in[i] == 0, [&] { k.continue_(); });
    small[kept] = i;
    kept += 1;
  });
  const Var changed = k.var("changed", 99);
  changed.address()[0] = 1;
  small[changed] = 0;
  k.unchecked(Check::bounds, [&] { small[lid] = 0; });
  k.if_(lid >= 16, [&] { k.return_(); });
  small[lid] = 0;
  passes();
}

TEST_CASE_FIXTURE(Sketch, "unchecked turns off one check, for its own statements") {
  k.unchecked(Check::bounds, [&] { tile[64] = 0; });
  k.unchecked(Check::race, [&] { tile[here(65)] = 0; });
  refused("index 65");
}

TEST_CASE_FIXTURE(Sketch, "a store to an input is refused, by whatever route") {
  const Helper clear = program.function("clear", [](Builder& f) { f.output("p", i32)[0] = 0; });
  KGEN_REFUSES("'in' is read-only: declare it as an output", in[gid] = 0);
  KGEN_REFUSES("'in' is read-only", (in + 4).as(u8)[0] += 1);
  KGEN_REFUSES("this pointer may point to an input", select(n > 0, out, in)[0] = 1);
  KGEN_REFUSES("'in' is read-only", k.atomic(Atomic::add, in[0], 1));
  KGEN_REFUSES("'in' is read-only", k.call(clear, {in}));
  KGEN_REFUSES("'in' is read-only", k.raw("*$0 = 1;", {Bind::out(in)}));
  KGEN_REFUSES("'table' is read-only", program.table("table", std::vector<int>{1})[0] = 2);
}

}  // namespace kgen::test::bounds
