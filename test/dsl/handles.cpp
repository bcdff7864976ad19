// Copy is not assignment; reads go stale; handles have scopes.
#include <type_traits>
#include <utility>

#include "dsl/draft.hpp"

namespace kgen::test::handles {

template <class A, class B, class = void>
constexpr bool adds = false;
template <class A, class B>
constexpr bool adds<A, B, std::void_t<decltype(std::declval<A>() + std::declval<B>())>> = true;

static_assert(std::is_copy_constructible_v<Value>);
static_assert(!std::is_constructible_v<Value, std::nullptr_t> && !std::is_constructible_v<Var, std::nullptr_t>,
              "Value(0) and Var(0) would hold a null expression");
static_assert(!std::is_assignable_v<Value&, Value>, "v = v + 1 would not reach the device");
static_assert(!std::is_constructible_v<bool, Value> && !std::is_constructible_v<bool, Var&> &&
                  !std::is_constructible_v<bool, Ref>,
              "a C++ if cannot test the device's values");
static_assert(!std::is_copy_constructible_v<Var> && !std::is_move_constructible_v<Var>);
static_assert(!std::is_swappable_v<Var> && !std::is_swappable_v<PointerVar>, "std::swap would emit wrong stores");
static_assert(std::is_assignable_v<Var&, Var&> && std::is_assignable_v<const Var&, Value>);
static_assert(std::is_assignable_v<Ref, Ref> && std::is_assignable_v<Ref, int> && adds<Ref, int>);
static_assert(!std::is_assignable_v<Ref&, int> && !std::is_assignable_v<Ref, Ref&> && !adds<Ref&, int>,
              "auto e = p[i] is no copy");
static_assert(!std::is_move_constructible_v<Ref> && !std::is_constructible_v<Value, Ref&>);
static_assert(!std::is_assignable_v<Pointer&, Pointer>);
static_assert(!std::is_copy_constructible_v<Builder> && !std::is_copy_constructible_v<Program>);
static_assert(std::is_same_v<decltype(std::declval<Value>() * 2 + 1), Value>, "no expression templates");

template <class One, class... Others>
constexpr bool stands_apart = std::is_base_of_v<Error, One> &&
                              (... && (!std::is_base_of_v<One, Others> && !std::is_base_of_v<Others, One>));
static_assert(stands_apart<DslError, ParameterError, BuildError, DeviceError> &&
              stands_apart<ParameterError, BuildError, DeviceError> && stands_apart<BuildError, DeviceError> &&
              std::is_base_of_v<std::exception, Error>);

TEST_CASE_FIXTURE(Draft, "assignment between handles of one type is a store") {
  const Pointer tile = k.local_tile("tile", i32, {2, 2});
  Var a = k.var("a", 1);
  Var b = k.var("b", 2);
  tile(1, 0) = in[n];
  a = b;
  b += a;
  CHECK(prints("  tile[1][0] = in[n];\n  a = b;\n  b += a;\n"));
}

TEST_CASE_FIXTURE(Draft, "a swizzle reads a variable or an element, and goes stale like any read") {
  const Var w = k.var("w", v);
  w = w.lanes({3, 2, 1, 0});
  k.let("pair", in[n].vector(4).lanes({0, 2}));
  CHECK(prints("  w = w.wzyx;\n  const int2 pair = vload4(0, in + n).xz;\n"));
  const Value before = w.lanes({1, 0});
  w = 0;
  KGEN_REFUSES("let", k.let("late", before));
}

TEST_CASE_FIXTURE(Draft, "operators emit nothing, and fold builds a sum on the host") {
  const std::string before = text();
  const Value sum = fold(3, n, [&](const Value& so_far, int i) { return so_far + in[i]; });
  CHECK(text() == before);
  CHECK(spelt(sum) == "n + in[0] + in[1] + in[2]");
}

void describe_twice(Builder& f) { f.return_(2 * f.scalar("x", i32)); }

TEST_CASE_FIXTURE(Draft, "a plain function serves where a lambda does") {
  const Helper twice = program.function("twice", i32, describe_twice);
  CHECK(spelt(twice({n})) == "twice(n)");
}

TEST_CASE_FIXTURE(Draft, "a read that is older than a write is stale") {
  const Var a = k.var("a", 1);
  const Value old_a = a + 1;
  const Value kept = k.let("kept", old_a);
  a = old_a;
  KGEN_REFUSES("Keep the old value with let()", a = old_a);
  const Value first = out[0];
  const std::string read_at = std::to_string(__LINE__ - 1);
  out[1] = kept;
  KGEN_REFUSES("stale read: 'out' was read at line " + read_at, k.let("late", first));
  const Value index = a;
  a += 1;
  KGEN_REFUSES("stale read: 'a'", out[index] = 0);
}

TEST_CASE_FIXTURE(Draft, "what counts as a write") {
  const Pointer tile = k.local_tile("tile", i32, 4);
  const Pointer mine = k.array("mine", i32, 4);
  const Helper change = program.function("change", [](Builder& f) {
    const Pointer p = f.output("p", i32);
    p[0] = f.input("q", i32)[0];
  });
  const Helper wait = program.function("wait", [](Builder& f) { f.barrier(); });
  const auto stales = [&](const Pointer& memory, const std::function<void()>& write) {
    const Value read = memory[0];
    write();
    return refusal_of([&] { k.let("late", read); }).find("stale read") != std::string::npos;
  };
  CHECK(stales(tile, [&] { k.barrier(); }));
  CHECK(stales(out, [&] { k.barrier(); }));
  CHECK_FALSE(stales(in, [&] { k.barrier(); }));
  CHECK_FALSE(stales(mine, [&] { k.barrier(); }));
  CHECK(stales(tile, [&] { k.call(wait, {}); }));
  CHECK(stales(out, [&] { k.call(change, {out, in}); }));
  CHECK_FALSE(stales(in, [&] { k.call(change, {out, in}); }));
  CHECK(stales(out.view({2}), [&] { k.let("bytes", out.as(u8) + 1)[3] = 0; }));
  CHECK(stales(out, [&] { k.atomic(Atomic::add, out[1], 1); }));
  CHECK(stales(mine, [&] { k.raw("$0[1] = 0;", {Bind::out(mine)}); }));
  CHECK_FALSE(stales(mine, [&] { k.raw("use($0);", {Bind::in(mine)}); }));
  CHECK(stales(tile, [&] { k.raw("wait();", {}, Clobber::memory); }));
  const Pointer other = k.output("other", i32);
  CHECK(stales(other, [&] { select(n > 0, out, other)[0] = 1; }));
  const PointerVar cursor = k.var("cursor", in);
  CHECK(stales(cursor, [&] { cursor += 1; }));
  cursor = out;
  CHECK(stales(cursor, [&] { out[0] = 1; }));
}

TEST_CASE_FIXTURE(Draft, "a read from before a loop is checked again when the loop closes") {
  const Var a = k.var("a", 1);
  const int line = __LINE__ + 1;
  const Value before = a;
  k.for_("i", 0, before, [&](Value i) { out[i] = before; });
  check_refused(line, "stale read: 'a'", [&] {
    k.for_("i", 0, n, [&](Value) {
      k.unroll("_w", 2, [&](Value w) { out[w] = before; });
      a += 1;
    });
  });
  KGEN_REFUSES("stale read: 'a'", k.for_("i", 0, a, [&](Value) { a -= 1; }));
  CHECK_NOTHROW(k.while_([&] { return a > 0; }, [&] { a -= 1; }));
}

TEST_CASE_FIXTURE(Draft, "a handle stays within its scope, its function and its program") {
  std::optional<Value> escaped;
  k.for_("i", 0, n, [&](Value i) { escaped.emplace(i); });
  KGEN_REFUSES("'i' is used outside the scope where it was declared", out[*escaped] = 0);  // NOLINT
  Builder* kept = nullptr;
  program.function("helper", [&](Builder& f) {
    kept = &f;
    KGEN_REFUSES("this goes into 'draft', but the body of 'helper' is open", k.barrier());
    KGEN_REFUSES("but the body of 'helper' is open", out[0] = 1);
    KGEN_REFUSES("'n' belongs to 'draft', not to 'helper': pass it as an argument", f.let("m", n));
    KGEN_REFUSES("a local tile belongs in a kernel", f.local_tile("tile", f32, 4));
  });
  KGEN_REFUSES("the body of 'helper' has ended", kept->barrier());
  KGEN_REFUSES("'n' belongs to 'draft', not to 'second'", program.kernel("second").global_size({n}));
  Draft other;
  KGEN_REFUSES("this value belongs to another Program", out[0] = other.n);
  const Type foreign = other.program.structure("Foreign", {{"a", i32}});
  KGEN_REFUSES("the struct 'Foreign' belongs to another Program", k.input("list", foreign));
  KGEN_REFUSES("the struct 'Foreign' belongs to another Program", out.as(foreign));
  KGEN_REFUSES("the struct 'Foreign' belongs to another Program", program.structure("Outer", {{"inner", foreign}}));
  const Program moved = std::move(program);
  out[0] = 7;
  CHECK(to_opencl(moved).find("out[0] = 7;") != std::string::npos);
}

TEST_CASE_FIXTURE(Draft, "a helper with effects cannot hide in an expression") {
  const Helper sneaky = program.function("sneaky", i32, [](Builder& f) {
    const Pointer own = f.array("own", i32, 1);
    const Value c = f.scalar("c", i32);
    select(c, own, f.pointer("p", i32, Space::private_, Access::read_write))[0] = 1;
    f.return_(0);
  });
  const Pointer list = k.array("list", i32, 1);
  KGEN_REFUSES("'sneaky' is called for its effects: use call()", sneaky({n, list}));
  KGEN_REFUSES("'sneaky' takes 2 arguments, not 1", k.call(sneaky, {n}));
  KGEN_REFUSES("'out' is in another address space", k.call(sneaky, {n, out}));
  KGEN_REFUSES("expected a pointer to int", k.call(sneaky, {n, n}));
  KGEN_REFUSES("'list' is volatile", k.call(sneaky, {n, list.as_volatile()}));
}

TEST_CASE_FIXTURE(Draft, "each lambda runs once, and a dead arm not at all") {
  int runs = 0;
  const auto count = [&] { runs++; };
  k.unroll("_w", 8, [&](Value) { k.if_(n > 0, count).else_(count); });
  CHECK(runs == 2);
  const Value flag = program.constant("FLAG", 0);
  k.if_(flag, count).else_if(n > 1, [&] { out[0] = 1; }).else_if(flag == 0, [&] { out[0] = 2; }).else_(count);
  k.unroll("_w", flag, [&](Value) { count(); });
  CHECK(runs == 2);
  CHECK(prints("  if (n > 1) {\n    out[0] = 1;\n  } else {\n    out[0] = 2;\n  }\n"));
  CHECK_FALSE(prints("FLAG"));
}

}  // namespace kgen::test::handles
