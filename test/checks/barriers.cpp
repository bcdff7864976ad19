// Barriers that not every work-item reaches, and barriers that are missing.
#include "checks/sketch.hpp"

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

TEST_CASE_FIXTURE(Sketch, "a tile that is written and then read by another work-item needs a barrier") {
  SUBCASE("followed in full") {}
  SUBCASE("sampled") { enlarge(); }
  const std::string written_at = std::to_string(__LINE__ + 1);
  k.if_(gid < n, [&] { tile[lid] = in[gid]; });
  k.barrier(Fence::global);
  out[gid] = tile[here(63 - lid)];
  refused("work-item 0 reads an element of 'tile' that work-item 63 wrote at line " + written_at +
          ", with no barrier between");
}

TEST_CASE("a transpose needs its barrier, though both of its halves are guarded") {
  Sketch s({16, 16});
  Builder& k = s.k;
  const Pointer square = k.local_tile("square", i32, {16, 16});
  const Value y = k.local_id(1);
  k.if_(s.gid < s.n && k.global_id(1) < s.n, [&] { square(y, s.lid) = s.in[s.gid]; });
  k.if_(!(s.n <= 16 * k.group_id(1) + s.lid), [&] { s.out[s.gid] = square(s.here(s.lid), y); });
  s.refused("work-item (1, 0) reads an element of 'square' that work-item (0, 1) wrote");
}

TEST_CASE_FIXTURE(Sketch, "a reduction needs a barrier in each round") {
  tile[lid] = in[gid];
  k.barrier();
  k.for_(
      "s", 32, [](Value s) { return s > 0; }, [](Value s) { return s / 2; },
      [&](Value s) { k.if_(lid < s, [&] { tile[lid] += tile[here(lid + s)]; }); });
  refused("work-item 0 reads an element of 'tile' that work-item 16 wrote");
}

TEST_CASE("a tiled loop needs both of its barriers") {
  for (const int dropped : {0, 1, 2}) {
    for (const bool large : {false, true}) {
      Sketch s({16, 16});
      Builder& k = s.k;
      if (large) s.enlarge();
      const Pointer square = k.local_tile("square", i32, {16, 16}, Pad{1});
      const Var sum = k.var("sum", 0);
      k.for_("t", 0, s.n, [&](Value t) {
        square(dropped == 2 ? s.here(k.local_id(1)) : k.local_id(1), s.lid) = s.in[t];
        if (dropped != 1) k.barrier();
        k.unroll("_i", 16, [&](Value i) { sum += square(dropped == 1 ? s.here(i) : i, s.lid); });
        if (dropped != 2) k.barrier();
      });
      if (dropped == 0) s.passes();
      if (dropped == 1) s.refused("work-item (0, 1) reads an element of 'square' that work-item (0, 0) wrote");
      if (dropped == 2) s.refused("work-item (0, 0) overwrites an element of 'square' that work-item (0, 15) read");
    }
  }
}

TEST_CASE_FIXTURE(Sketch, "accesses that need no barrier, or may not, pass") {
  SUBCASE("followed in full") {}
  SUBCASE("sampled") { enlarge(); }
  const auto after_a_barrier = [&](const std::function<void()>& statements) {
    k.barrier();
    statements();
  };
  const auto write = [&] { tile[lid] = n; };
  const auto read = [&] { out[gid] = tile[63 - lid]; };
  after_a_barrier([&] { write(), tile[lid] += 1, out[gid] = tile[in[gid]]; });
  after_a_barrier([&] { k.if_(k.group_id(0) < n, write), k.if_(n - k.group_id(0) <= 0, read); });
  after_a_barrier([&] { k.if_(n > 0, write), k.if_(n <= 0, read); });
  after_a_barrier([&] { write(), k.if_(n > 0, [&] { k.barrier(); }), k.if_(n > 0, read); });
  after_a_barrier([&] { write(), k.raw("sync();", {}, Clobber::memory), read(); });
  after_a_barrier([&] { write(), k.unchecked(Check::race, read); });
  after_a_barrier([&] { write(), out[gid] = tile.as_volatile()[0]; });
  after_a_barrier([&] { tile[0] = n, out[gid] = tile[0]; });
  after_a_barrier([&] { k.if_(gid == n, [&] { tile[0] += 1; }); });
  after_a_barrier(
      [&] { k.if_(lid < 16, [&] { tile.as(i32.vector(2))[lid / 2].lane(0) = n, out[gid] = tile[2 * lid + 1]; }); });
  after_a_barrier([&] { write(), k.unroll("_w", 8, [&](Value w) { k.if_(w == 3, [&] { k.barrier(); }); }), read(); });
  after_a_barrier([&] { k.if_(n > 0, [&] { write(), k.return_(); }), read(); });
  const Pointer stages = k.local_tile("stages", i32, {2, 64});
  const Var stage = k.var("stage", 0);
  k.for_("t", 0, 10, [&](Value t) {
    stages(1 - stage, lid) = in[t];
    out[gid] += stages(stage, 63 - lid);
    stage ^= 1;
    k.barrier();
  });
  passes();
}

}  // namespace kgen::test::barriers
