#include <thread>

#include "runtime/sources.hpp"
#include "support/compilers.hpp"
#include "support/data.hpp"
#include "support/runner.hpp"

namespace runtime_tests::launch {

using kgen::ArgumentError;
using kgen::ArgumentKind;
using kgen::Grid;
using namespace kgen::test;
using Floats = std::vector<float>;

struct Eight {
  std::array<cl_int, 8> values;
};

inline kgen::Source mixed_source() {
  kgen::Source source;
  source.text = R"(
    typedef struct { int values[8]; } Wide;
    __kernel void mixed(char small, ulong large, float2 z, float4 v, Wide wide, __local int* shared, __global long* out) {
      shared[get_local_id(0)] = wide.values[7];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_global_id(0) != 0) return;
      out[0] = small, out[1] = large, out[2] = z.y, out[3] = v.w, out[4] = shared[1], out[5] = get_local_size(0);
    }
    __kernel void sample(__read_only image2d_t image, sampler_t sampler, __global float* out) {
      out[0] = read_imagef(image, sampler, (int2)(5, 0)).y;
    })";
  source.entries.resize(2);
  source.entries[0].name = "mixed";
  source.entries[0].arguments = {{"small", ArgumentKind::scalar, "char", 1},
                                 {"large", ArgumentKind::scalar, "ulong", 8},
                                 {"z", ArgumentKind::scalar, "cfloat", 8},
                                 {"v", ArgumentKind::scalar, "float4", 16},
                                 {"wide", ArgumentKind::scalar, "Wide", 32},
                                 {"shared", ArgumentKind::local_memory, "int", 4},
                                 {"out", ArgumentKind::global_buffer, "long", 8, true}};
  source.entries[1].name = "sample";
  source.entries[1].arguments = {{"image", ArgumentKind::image, "image2d_t"},
                                 {"sampler", ArgumentKind::sampler, "sampler_t"},
                                 {"out", ArgumentKind::global_buffer, "float", 4, true}};
  return source;
}

TEST_CASE("clang checks OpenCL C") {
  if (!have_program("clang")) return;
  CHECK(clang_complaints(axpy_source().text).empty());
  CHECK(mentions(clang_complaints("void f() { missing = 1; }"), "missing"));
}

TEST_SUITE("oclgrind") {
  TEST_CASE("a launch takes its size from the kernel's formula, or from a Grid") {
    const Runner runner(axpy_source());
    const Floats x = {1, 2, 3, 4, 5};
    Floats y(5, 1);
    runner.run("axpy", {x.size(), 2.0F, x, y});
    CHECK(all_close(y, Floats{3, 5, 7, 9, 11}));
    runner.run("", {5, -2.0F, x, y}, Grid{4});
    CHECK(y == Floats{1, 1, 1, 1, 11});
    runner.run("", {5, 2.0F, x, y}, Grid::from({{"n", 0}}));
    CHECK(y == Floats{1, 1, 1, 1, 11});
  }
}

TEST_SUITE("device") {
  TEST_CASE("every kind of argument reaches the kernel") {
    const Runner runner(mixed_source());
    std::vector<cl_long> out(6);
    const auto run = [&](int small, const RunArgument& wide, std::size_t local_bytes) {
      runner.run(
          "mixed",
          {small, 5000000000LL, ComplexFloat(1, 2), cl_float4{{0, 0, 0, 3}}, wide, kgen::LocalBytes{local_bytes}, out},
          Grid{4}.in_groups_of(2));
    };
    const Eight wide = {{0, 0, 0, 0, 0, 0, 0, 4}};
    run(-128, wide, 8);
    CHECK(out == std::vector<cl_long>{-128, 5000000000, 2, 3, 4, 2});
    CHECK(
        mentions(refusal<ArgumentError>([&] { run(128, wide, 8); }), "wants char for argument 0 'small', not int 128"));
    CHECK(mentions(refusal<ArgumentError>([&] { run(0, cl_int4{}, 8); }), "wants Wide (32 bytes)"));
    CHECK(mentions(refusal<ArgumentError>([&] { run(0, wide, 0); }), "LocalBytes above 0"));
    CHECK(mentions(refusal<kgen::ParameterError>([&] { run(0, wide, SIZE_MAX); }), "bytes of local memory"));

    Floats pixels = {1, 2, 3, 4, 5, 6, 7, 8};
    const cl::Image2D image(context(), CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_FLOAT}, 2, 1, 0, pixels.data());
    const cl::Sampler sampler(context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    Floats green(1);
    runner.run("sample", {image, sampler, green}, Grid{1});
    CHECK(green[0] == 6);
    CHECK(mentions(refusal<ArgumentError>([&] {
                     runner.run("sample", {green, sampler, green}, Grid{1});
                   }),
                   "wants an image"));
    CHECK(mentions(refusal<ArgumentError>([&] {
                     runner.run("sample", {image, sampler, green});
                   }),
                   "pass a kgen::Grid"));
    CHECK(mentions(refusal<ArgumentError>([&] { runner.run("", {}); }), "the source has mixed, sample"));
  }

  TEST_CASE("a wrong launch is refused with its cause, and writes nothing") {
    const kgen::Launcher axpy = kgen::Module(queue(), axpy_source()).kernel();
    const cl::Buffer y = upload(Floats(4, 1));
    const auto cause = [&](const std::vector<kgen::LaunchArgument>& arguments, const Grid& grid = {}) {
      return refusal<ArgumentError>([&] { return axpy(queue(), arguments, grid); });
    };
    CHECK(cause({4, 1.0F, y}) == "kernel 'axpy' takes 4 arguments (n, a, x, y), not 3");
    CHECK(cause({4, 1.0, y, y}) == "kernel 'axpy' wants float for argument 1 'a', not double");
    CHECK(mentions(cause({4.0F, 1.0F, y, y}), "wants int for argument 0 'n', not float"));
    CHECK(mentions(cause({SIZE_MAX, 1.0F, y, y}), "not ulong 18446744073709551615"));
    CHECK(mentions(cause({4, 1.0F, 0, y}), "wants a buffer of float for argument 2 'x', not int 0"));
    CHECK(mentions(cause({y, 1.0F, y, y}), "not a buffer"));
    CHECK(mentions(cause({-1, 1.0F, y, y}), "n * 4 is negative"));
    CHECK(mentions(cause({4, 1.0F, y, y}, Grid{6}), "not a multiple of its work-group's 4"));
    CHECK(mentions(cause({4, 1.0F, y, y}, Grid{4}.in_groups_of(2)), "fixes another work-group size"));
    CHECK(mentions(refusal<ArgumentError>([] { return Grid{4, -1}; }), "size -1"));
    CHECK(download<float>(y) == Floats(4, 1));
  }

  TEST_CASE("a launch takes raw handles, and waits for its events") {
    const kgen::Launcher axpy = kgen::Module(queue()(), axpy_source()).kernel("axpy");
    const cl::Buffer y = upload(Floats(4, 1));
    cl::UserEvent gate(context());
    const cl::Event done = axpy(queue()(), {4, 1.0F, y(), y()}, {}, {gate});
    CHECK(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING);
    gate.setStatus(CL_COMPLETE);
    CHECK(done.wait() == CL_SUCCESS);
    CHECK(download<float>(y) == Floats(4, 2));
  }

  TEST_CASE("each launch sees its own integers, whether or not the one before had the same") {
    const kgen::Launcher axpy = kgen::Module(queue(), axpy_source()).kernel();
    const cl::Buffer ones = upload(Floats(4, 1));
    const cl::Buffer y = upload(Floats(4));
    for (const int n : {0, 3, 3, 1, 3}) axpy(queue(), {n, 1.0F, ones, y}, Grid{4});
    CHECK_THROWS_AS(axpy(queue(), {4, 1.0, ones, y}, Grid{4}), ArgumentError);
    axpy(queue(), {4, 1.0F, ones, y}, Grid{4});
    CHECK(download<float>(y) == Floats{5, 4, 4, 1});
  }

  TEST_CASE("threads that share a kernel do not mix their arguments") {
    const kgen::Launcher axpy = kgen::Module(queue(), axpy_source()).kernel();
    const cl::Buffer ones = upload(Floats(4, 1));
    const std::array<cl::Buffer, 2> sums = {upload(Floats(4)), upload(Floats(4))};
    const auto add = [&](std::size_t which, float step) {
      for (int i = 0; i < 500; ++i) axpy(queue(), {4, step, ones, sums.at(which)});
    };
    std::thread other(add, 1, 3.0F);
    add(0, 1.0F);
    other.join();
    CHECK(download<float>(sums[0]) == Floats(4, 500));
    CHECK(download<float>(sums[1]) == Floats(4, 1500));
  }
}

}  // namespace runtime_tests::launch
