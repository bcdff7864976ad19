// Switches, arrays with first values, tables of vectors and structs, local scalars, addresses, half and #line.
#include "dsl/draft.hpp"
#include "dsl/on_device.hpp"
#include "kgen/checked.hpp"

namespace kgen::test::constructs {

/// Work-item i of four writes out[8 * i] and the seven elements after it.
Program each_construct() {
  Program program;
  const Type pair = program.structure("Pair", {{"tag", u8}, {"weights", i32, 2}});
  const Pointer pairs = program.table("pairs", pair, 2, {1, 2, 3, 4, 5, 6});
  const Pointer corners = program.table("corners", i32.vector(2), {2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  Builder& k = program.kernel("constructs", WorkGroup{4});
  const Pointer all = k.output("out", i32);
  k.global_size({4});
  const Value i = k.let("i", k.local_id(0));
  const Pointer out = k.let("mine", all + k.global_id(0, u64) * 8);
  const Var state = k.var("state", i);
  k.switch_(state).case_(0, [&] { state = 3; }).case_({1, 3}, [&] { state += 10; }).default_([&] { state = -1; });
  out[0] = state;
  const Var turns = k.var("turns", 0);
  k.for_("j", 0, 9, [&](Value j) {
     k.switch_(j - i).case_(0, [&] { k.continue_(); }).case_(2, [&] { k.break_(); });
     turns += 1;
   }).unroll_fully();
  out[1] = turns;
  out[2] = k.array("grid", i32, {2, 3}, {7, i * i, 9, 10})(i / 2, i % 2);
  out[3] = pairs[i % 2].field("weights", i / 2) + pairs[i % 2].field("tag") * 10;
  out[4] = corners(i / 2, i % 2).lane(1) & in_hex(0xe);
  const Var total = k.local_var("total", i32);
  k.if_(i == 0, [&] { total = 100; });
  k.barrier();
  k.atomic(Atomic::add, total.address()[0], i);
  k.barrier();
  out[5] = total;
  out[6] = convert(address_bits(out) - address_bits(all), i32);
  out[7] = convert(mad(convert(i, f32), 2, 1), i32);
  return program;
}

TEST_SUITE("oclgrind") {
  TEST_CASE("switches, first values, tables and local scalars compute what C would") {
    const std::vector<int> expected{3,  1, 7,  12, 2, 106, 0,  1, 11, 2, 1, 45, 4, 106, 32, 3,
                                    -1, 3, 10, 13, 6, 106, 64, 5, 13, 4, 0, 46, 8, 106, 96, 7};
    const Program program = each_construct();
    in_both_styles(program, [&](const Runner& runner) {
      std::vector<int> out(32, -9);
      runner.run("", {out});
      CHECK(out == expected);
    });
    if (on_cuda() || on_oclgrind()) return;
    const cl::Buffer out = upload(std::vector<int>(32));
    CheckedModule(queue(), program).run("constructs", {out});
    CHECK(download<int>(out) == expected);
  }
}

TEST_CASE("each construct prints as C has it") {
  const Program program = each_construct();
  const std::string text = to_opencl(program);
  for (const char* part :
       {"switch (selector) {\n    case 0: {\n      state = 3;\n      break;\n    }\n    case 1: case 3: {",
        "if (selector_1 == 0) {", "#pragma unroll\n  for", "{7, i * i, 9},\n    {10},", "{(uchar)4, {5, 6}},",
        " & 0xe;", "__local int total;", "atomic_add(&total, i)", "mad((float)i, 2.0f, 1.0f)"})
    CHECK_MESSAGE(text.find(part) != std::string::npos, part, " is not in\n", text);
  if (!have_program("clang")) return;
  // Without HIP's headers, these stand for them.
  const std::string hip =
      "#define __HIPCC_RTC__\n#define __global__ __attribute__((global))\n#define __device__ __attribute__((device))\n"
      "#define __shared__ __attribute__((shared))\n#define __constant__ __attribute__((constant))\n"
      "#define __align__(n) __attribute__((aligned(n)))\n#define __launch_bounds__(n)\n"
      "__device__ struct { unsigned x; } threadIdx, blockIdx, blockDim;\n__device__ int atomicAdd(int*, int);\n"
      "__device__ void __syncthreads();\n" +
      generate(program, {Language::hip}).text;
  CHECK(complaints("clang -x hip --cuda-device-only --offload-arch=gfx90a -nogpuinc -nogpulib -fsyntax-only", {hip},
                   ".hip") == "");
}

TEST_CASE_FIXTURE(Draft, "the new constructs refuse mistakes") {
  const auto nothing = [] {};
  KGEN_REFUSES("there is a case 2 already", k.switch_(n).case_({1, 2}, nothing).case_(2, nothing));
  KGEN_REFUSES("a case's label must be a constant", k.switch_(n).case_(n, nothing));
  KGEN_REFUSES("must be a scalar integer, not float", k.switch_(x));
  KGEN_REFUSES("'a' has 2 elements, but 3 values are given", k.array("a", i32, 2, {1, 2, 3}));
  KGEN_REFUSES("'t' has 4 scalars, but 2 values are given", program.table("t", f32.vector(2), 2, {1, 2}));
  KGEN_REFUSES("in_hex() takes a C++ integer", in_hex(1.5));
  KGEN_REFUSES("too large for a half", k.scalar("h", f16_native) * 65520.0);
}

TEST_CASE("the checks see into each construct") {
  const auto finds = [](Check check, const std::function<void(Builder&, const Value&, const Pointer&)>& describe) {
    Program program;
    Builder& k = program.kernel("faulty", WorkGroup{8});
    const Pointer out = k.output("out", i32);
    describe(k, k.let("i", k.local_id(0)), out);
    try {
      generate(program);
    } catch (const CheckError& error) {
      return error.check() == check;
    }
    return false;
  };
  CHECK(finds(Check::barrier, [](Builder& k, const Value& i, const Pointer&) {
    k.switch_(i).case_(1, [] {}).default_([&] { k.barrier(); });
  }));
  CHECK(finds(Check::uninitialised, [](Builder& k, const Value& i, const Pointer& out) {
    out[i] = k.array("a", i32, 2, {1, k.var("unset", i32)})[0];
  }));
  CHECK(finds(Check::bounds, [](Builder& k, const Value& i, const Pointer& out) {
    out[i] = k.array("a", i32, 7, {1, 2})[i];
  }));
  CHECK(finds(Check::race, [](Builder& k, const Value& i, const Pointer& out) {
    const Var shared = k.local_var("shared", i32);
    k.if_(i == 0, [&] { shared = 1; });
    out[i] = shared;
  }));
  for (const int last : {0, 7}) {
    CHECK(finds(Check::race, [&](Builder& k, const Value& i, const Pointer&) {
            k.local_tile("tile", i32, 8)[k.array("slot", i32, 8, {0, 1, 2, 3, 4, 5, 6, last})[i]] = i;
          }) == (last == 0));
  }
}

TEST_CASE_FIXTURE(Draft, "f16_native computes in half, in OpenCL alone") {
  const int line = __LINE__ + 1;
  Builder& halves = program.kernel("halves");
  const Pointer h = halves.output("h", f16_native.vector(2));
  h[0] = mad(h[1], 0.1, fract(h[2]));
  halves.output("wide", f32)[0] = h[3].lane(0) * h.as(f16)[0];
  const Source source = generate(program);
  CHECK(source.extensions == std::vector<std::string>{"cl_khr_fp16"});
  CHECK(prints("(half2)((half)0.099975586f)"));
  if (have_program("clang")) CHECK(clang_complaints(source.text) == "");
  for (const Language language : {Language::cuda, Language::hip})
    check_refused(line, "arithmetic in half exists only in the OpenCL target", [&] { generate(program, {language}); });
}

TEST_CASE_FIXTURE(Draft, "with line directives, a compiler's error names the C++ line") {
  out[0] = n;
  const int line = __LINE__ + 1;
  k.if_(n > 0, [&] { out[1] = k.intrinsic(i32, "no_such_function", {n}); });
  CHECK_FALSE(prints("#line"));
  Target target;
  target.line_directives = true;
  if (!have_program("clang")) return;
  const std::string log = clang_complaints(generate(program, target).text);
  CHECK_MESSAGE(log.rfind(__FILE__ ":" + std::to_string(line) + ":", 0) == 0, log);
}

}  // namespace kgen::test::constructs
