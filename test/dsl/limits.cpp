// Large and deep descriptions work or are refused, in time and memory that follow the output.
#include <pthread.h>

#include "dsl/draft.hpp"
#include "support/compilers.hpp"

namespace kgen::test::limits {

/// Recursion in proportion to the input would overflow this; bounded recursion fits, even with sanitizers.
void on_small_stack(std::function<void()> action) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{4} << 20U);
  pthread_t thread;
  const auto run = [](void* given) -> void* {
    CHECK_NOTHROW((*static_cast<std::function<void()>*>(given))());
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, run, &action) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

Value hashed(const Value& start, int rounds) {
  return fold(rounds, start, [](const Value& h, int) { return (h ^ (h >> 3)) * 5; });
}

TEST_CASE_FIXTURE(Draft, "a shared subexpression does not print exponentially") {
  out[0] = bit_cast(hashed(u, 200), i32);
  CHECK(text().size() < 200 * 80);
  CHECK(text(Style::expanded).size() < 200 * 80);
  KGEN_REFUSES("name some with let()", k.let("guarded", select(n > 0, hashed(bit_cast(in[n], u32), 200), 0)));
}

TEST_CASE_FIXTURE(Draft, "a guarded read stays behind its guard when an expression is split") {
  const Value read = in[n * 2 + 1];
  out[0] = select(n > 0, read + read, 0) + bit_cast(hashed(u, 20), i32);
  CHECK(prints("(n > 0 ? in[n * 2 + 1] + in[n * 2 + 1] : 0)"));
}

TEST_CASE_FIXTURE(Draft, "deep expressions and long chains never overflow the stack") {
  constexpr int length = 20'000;
  on_small_stack([&] {
    out[0] = fold(length, n, [&](const Value& sum, int) { return n - sum; });
    const Value named = fold(length, n, [&](const Value& sum, int) { return k.let("sum", sum + 1); });
    CHECK(text(Style::expanded).size() > length);
    const auto next_constant = [&](const Value& c, int) { return program.constant("C", c + 1); };
    CHECK(refusal_of([&] { fold(length, k.literal(f32, 1), next_constant); }).find("100 levels") != std::string::npos);
    k.global_size({named});
    CHECK(refusal_of([&] { generate(program); }).find("a global size passes the limit") != std::string::npos);
  });
}

TEST_CASE_FIXTURE(Draft, "a long chain of helpers, each calling the last one twice, generates") {
  std::optional<Helper> last;
  for (int i = 0; i < 2000; i++) {
    last = program.function("link", u32, [&](Builder& f) {
      const Value a = f.scalar("a", u32);
      f.return_(last ? (*last)({a}) + (*last)({a + 1}) : a);
    });
  }
  k.let("result", last.value()({u}));
  on_small_stack([&] { CHECK(prints("link_1999(u)")); });
}

TEST_CASE_FIXTURE(Draft, "nesting works up to its limit, and is refused past it") {
  const int line = __LINE__ + 3;
  const std::function<void(int)> nest = [&](int levels) {
    if (levels == 0) return out[0] = fold(45, n, [&](const Value& sum, int) { return in[sum]; });
    levels % 2 == 0 ? void(k.if_(n, [&] { nest(levels - 1); }))
                    : void(k.for_("i", 0, 3, [&](Value) { nest(levels - 1); }));
  };
  on_small_stack([&] {
    nest(200);
    if (have_program("clang")) CHECK(clang_complaints({text(), text(Style::expanded)}) == "");
    check_refused(line, "nested past the limit of 200 levels", [&] { nest(1'000'000); });
  });
}

TEST_CASE_FIXTURE(Draft, "a kernel past the size limit is refused before anything is unrolled") {
  const auto too_large = [](const std::function<void()>& action) { return refusal_of<ParameterError>(action); };
  bool described = false;
  CHECK(too_large([&] {
          k.unroll({"_i", 1 << 20}, {"_j", 1 << 20}, [&](Value, Value) { described = true; });
        }) == "the kernel is too large: it passes the limit of 5000000 operations after unrolling");
  CHECK_FALSE(described);
  CHECK(too_large([&] {
          k.local_tile("huge", f32, {1 << 20, 1 << 20});
        }) == "'huge' passes the limit of 268435456 elements");
  CHECK(too_large([&] { k.registers("many", f32, 1 << 27); }).find("too large") != std::string::npos);
}

}  // namespace kgen::test::limits
