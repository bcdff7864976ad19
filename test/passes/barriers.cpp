// Barriers that not every work-item reaches.
#include "passes/sketch.hpp"

namespace kgen::test::barriers {

TEST_CASE_FIXTURE(Sketch, "a barrier under a condition that varies within the group is refused") {
  const auto barrier = [&] { k.barrier(here(Fence::local)); };
  const int first_line = __LINE__ + 1;
  SUBCASE("the work-item") { k.if_(lid < 32, barrier); }
  SUBCASE("the problem's edge") { k.if_(gid < n, barrier); }
  SUBCASE("the work-item's data") {
    k.if_(convert(in[gid], f32) > 0.5, [] {}).else_(barrier);
  }
  SUBCASE("a loop's trips") {
    k.for_("i", lid, 100, 64, [&](Value) { barrier(); });
  }
  SUBCASE("a grid-stride loop") {
    k.for_("i", gid, n, k.global_count(0), [&](Value) { barrier(); });
  }
  const int last_line = __LINE__;
  const std::string message = refusal();
  const std::size_t at = message.find("the condition at line ");
  REQUIRE(at != std::string::npos);
  CHECK(std::stoi(message.substr(at + 22)) < last_line);
  CHECK(std::stoi(message.substr(at + 22)) >= first_line);
  refused("not every work-item reaches this barrier");
}

TEST_CASE_FIXTURE(Sketch, "a barrier after a jump that varies within the group is refused") {
  SUBCASE("return") {
    k.if_(n > 0, [&] { k.if_(gid >= n, [&] { k.return_(); }); });
    k.barrier(here(Fence::local));
  }
  SUBCASE("break") {
    k.for_("i", 0, n, [&](Value i) {
      k.barrier(here(Fence::local));
      k.if_(in[gid + i] == 0, [&] { k.break_(); });
    });
  }
  SUBCASE("in a helper") {
    const Helper wait = program.function("wait", [&](Builder& f) { f.barrier(here(Fence::local)); });
    k.if_(lid == 0, [&] { k.call(wait, {}); });
  }
  SUBCASE("with no fixed work-group") {
    Builder& other = program.kernel("other");
    other.if_(other.local_id(0) < 16, [&] { other.barrier(here(Fence::local)); });
  }
  refused("varies within the group: move the barrier out, or use unchecked(Check::barrier, ...)");
}

TEST_CASE_FIXTURE(Sketch, "a barrier that the whole group reaches passes") {
  const auto barrier = [&] { k.barrier(); };
  k.if_(n > 0 && k.group_id(0) < n && in[k.group_id(0)] > tile[0], barrier);
  k.if_(lid < 64 && k.global_id(1) < n, barrier);
  k.if_(gid / 64 < n || gid - lid < n || gid < 128, barrier);
  k.for_("i", lid, 128, 64, [&](Value) { barrier(); });
  k.for_("i", gid, n, [&](Value i) { k.if_(in[i] == 0, [&] { k.break_(); }); });
  k.for_("i", 0, n, [&](Value i) {
    barrier();
    k.if_(in[i] == 0, [&] { k.break_(); });
    k.if_(gid >= n, [&] { k.continue_(); });
  });
  k.if_(gid < n, [&] { k.unchecked(Check::barrier, barrier); });
  k.if_(n > 5, [&] { k.if_(lid > 0, [&] { k.return_(); }); }).else_(barrier);
  passes();
}

TEST_CASE("a barrier passes under a bound that falls between groups, and is refused if it can fall inside one") {
  Sketch s({8, 4});
  Builder& k = s.k;
  const Value n = s.n, group = k.group_id(0);
  const Value x = k.let("x", group * 24 + s.lid * 3);  // 0 to 21 past a multiple of 24
  const Value y = k.global_id(1);
  const Value whole = k.let("whole", n / 24 * 24);
  const auto barrier = [&] { k.barrier(s.here(Fence::local)); };
  const auto under = [&](const Value& condition) { k.if_(condition, barrier).else_(barrier); };
  const auto is_undecided = [&] {
    bool found = false;
    for (const Undecided& doubt : undecided(s.program)) found = found || doubt.check == Check::barrier;
    return found;
  };

  SUBCASE("between groups") {
    under(x < whole && y < n / 4 * 4);
    under(x + 2 <= whole - 1 || whole > x - 24);
    under(mad24(group, 24, mul24(s.lid, 3)) < whole);
    under(-x > -whole);
    under(x >= n - n % 48);
    under(x < min(whole, 96) || x < select(n > 5, whole, 48));
    under(x < s.in[group] * 24);
    under(s.gid < (n & ~7) || y < 12);
    under(((group << 3) | s.lid) < k.global_count(0) - 8);
    under(convert(x, i64) < convert(whole, i64) * n);
    SUBCASE("in a small kernel") {}
    SUBCASE("in a large one") { s.enlarge(); }
    s.passes();
    CHECK_FALSE(is_undecided());
  }
  SUBCASE("between groups, as far as the trace can see") {
    SUBCASE("in the first trips") {
      k.for_("i", s.gid, n * 8, k.global_count(0), [&](Value) { barrier(); });
    }
    SUBCASE("if a quotient is shared") { under(s.gid / 8 * 24 + s.lid < whole); }
    s.passes();
    CHECK(is_undecided());
  }
  SUBCASE("inside a group") {
    SUBCASE("the bound is not rounded") { under(x < n); }
    SUBCASE("it is rounded to less") { under(x < n / 12 * 12); }
    SUBCASE("it is included") { under(x <= whole); }
    SUBCASE("the last work-item is past it") { under(x + 3 < whole); }
    SUBCASE("mad24 adds too much") { under(mad24(group, 24, s.lid * 4) < whole); }
    SUBCASE("the first is before it") { under(x - 1 < whole); }
    SUBCASE("an argument moves the group") { under(s.gid + n < 64); }
    SUBCASE("an argument spreads the group") { under(x * n < whole); }
    SUBCASE("one choice is not rounded") { under(x < select(n > 5, whole, 50)); }
    SUBCASE("the remainder is another's") { under(x < n - group % 24); }
    SUBCASE("the other dimension") { under(x < whole && y < n / 2 * 2); }
    SUBCASE("a narrow type wraps") { under(convert(convert(x, u8), i32) < whole); }
    SUBCASE("a later trip") {
      k.for_("i", x, whole, 2, [&](Value) { barrier(); });
    }
    SUBCASE("a later trip, by a variable") {
      const Var i = k.var("i", x);
      k.for_("trip", 0, n, [&](Value) {
        under(i < whole);
        i += 1;
      });
    }
    SUBCASE("the group may have any size") {
      Builder& other = s.program.kernel("other");
      other.if_(other.global_id(0) < other.scalar("n", i32) * 64, [&] { other.barrier(s.here(Fence::local)); });
    }
    s.refused("not every work-item reaches this barrier");
  }
}

}  // namespace kgen::test::barriers
