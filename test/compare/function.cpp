#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "kgen/compare.hpp"
#include "kgen/kgen.hpp"
#include "support/device.hpp"

namespace compare_test {

using Verdict = kgen::ComparedBuffer::Verdict;
using kgen::TestInput;

// Arguments choose each side's behaviour, since every source costs the driver a build.
const std::string kernels = R"(
typedef float real;
typedef const int fixed;
typedef struct { char flag; double mass; float3 place; short counts[2]; } Body;
__kernel void right(__global real* y, __global fixed* where, int from, int to, int wrong) {
  const int i = get_global_id(0);
  y[i] = where[i];
}
__kernel void faulty(__global real* y, __global fixed* where, int from, int to, int wrong) {
  const int i = get_global_id(0);
  y[i] = i == wrong ? nextafter((real)where[i], INFINITY) : where[i];
  if (i == 0 && to != 0) y[to] = ((__global const real*)where)[from];
}
__kernel void weigh(__global Body* bodies, Body first) { bodies[get_global_id(0)].counts[1] = first.counts[1]; }
__kernel void seven(__global Body* bodies, Body first) {
  bodies[get_global_id(0)].counts[1] = 7;
  ((__global float*)&bodies[get_global_id(0)].place)[3] = 5;  // padding
}
)";

kgen::CompareResult compared(const char* old_kernel, const char* new_kernel, kgen::TestInputs arguments) {
  kgen::ComparePlan plan{{{old_kernel, {64}, {}, {}, new_kernel}}, std::move(arguments)};
  plan.seconds = 0;
  return kgen::compare(kgen::test::queue(), kernels, kernels, plan);
}

TEST_CASE("a log that ignores #line gets the file's own lines") {
  CHECK(kgen::detail::comparing::with_own_lines("<kernel>:12:2: error\n<kernel>:1:9: note\n<kernel>:", "a.cl", 3) ==
        "a.cl:9:2: error\n<kernel>:1:9: note\n<kernel>:");
}

TEST_SUITE("device") {
  TEST_CASE("compare finds one ULP in one element, behind a typedef") {
    const kgen::CompareResult result =
        compared("right", "faulty", {{"to", 0}, {"wrong", 41}, {"where", TestInput::ascending()}});
    CHECK_FALSE(result.agree());
    CHECK(result.buffers[0].summary ==
          "DIFFERENT (64 written): 1 differ; the first is [41] (old 41, new 41.0000038); "
          "the worst is 1 ULP at [41] (old 41, new 41.0000038)");
    CHECK(result.buffers[1].summary == "identical (not written)");
  }

  TEST_CASE("compare sees a write in either guard band, even one that copies another band") {
    for (const int to : {64, -1}) {
      const kgen::CompareResult result = compared("right", "faulty", {{"from", to}, {"to", to}});
      CHECK(result.buffers[0].verdict == Verdict::overrun);
      CHECK(result.text().find("outside it, at [" + std::to_string(to) + "]; inside, identical") != std::string::npos);
    }
    CHECK_THROWS_WITH_AS((void)compared("faulty", "right", {{"to", 70}}),
                         doctest::Contains("the original writes outside y, which has 64 elements, at [70]"),
                         kgen::ArgumentError);
  }

  TEST_CASE("compare finds the fields of a struct") {
    const kgen::CompareResult result = compared("weigh", "seven", {{"first", 9}});
    CHECK(result.buffers[0].ulps == 2);
    CHECK(result.text().find("(old 9, new 7)") != std::string::npos);
    CHECK(compared("weigh", "seven", {{"first", 7}}).agree());
  }

  TEST_CASE("compare refuses a run that shows nothing") {
    CHECK_THROWS_WITH_AS((void)compared("right", "right", {{"y", 3}, {"where", 3}}),
                         doctest::Contains("the original changes no buffer"), kgen::ArgumentError);
  }

  TEST_CASE("the manual's comparison") {
    const cl::CommandQueue& queue = kgen::test::queue();
    const char* const original = R"(
      __kernel void saxpy(int n, float a, __global const float* x, __global float* y) {
        if (get_global_id(0) < n) y[get_global_id(0)] += a * x[get_global_id(0)];
      })";
    kgen::Program program;
    auto& k = program.kernel("saxpy");
    const kgen::Value n = k.scalar("n", kgen::i64);
    const kgen::Value a = k.scalar("a", kgen::f32);
    const kgen::Pointer x = k.input("x", kgen::f32);
    const kgen::Pointer y = k.output("y", kgen::f32);
    const kgen::Value i = k.global_id(0);
    k.if_(i < n, [&] { y[i] += a * x[i]; });
#include "manual/compare/function.inc"
    CHECK(result.buffers[1].written == 4000);
    CHECK(result.speed() > 0);
  }
}

}  // namespace compare_test
