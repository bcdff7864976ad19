// Names that a vendor's headers have taken, and what NVIDIA's OpenCL needs spelt in another way.
#include "dsl/draft.hpp"
#include "support/compilers.hpp"

namespace kgen::test::vendors {

TEST_CASE("a kernel with the name of a CUDA function or macro is refused for CUDA alone") {
  for (const char* name : {"normcdf", "erfcxf", "umin", "clock64", "cudaStreamDefault"}) {
    Program program;
    const int line = __LINE__ + 1;
    program.kernel(name);
    check_refused(line, "CUDA has taken the name", [&] { to_cuda(program); });
    CHECK(generate(program).entries[0].name == name);
  }
}

TEST_CASE_FIXTURE(Draft, "other names step aside for vendors' macros") {
  for (const char* name : {"make_float2", "make_uchar16", "float4x4", "MAX_WORK_DIM", "va_arg"}) {
    out[0] = program.function(name, i32, [](Builder& f) { f.return_(1); })({});
    CHECK(prints(std::string("int ") + name + "_1(void)"));
  }
  for (const char* name : {"NV_IS_HOST", "CUDART_VERSION"}) {
    out[0] = k.let(name, n);
    CHECK(to_cuda(program).find(std::string("int ") + name + "_1 = n;") != std::string::npos);
  }
  out[1] = program.function("normcdf", i32, [](Builder& f) { f.return_(1); })({});
  KGEN_REFUSES("a kernel cannot be called 'make_int4'", program.kernel("make_int4"));
  if (have_nvrtc()) CHECK(nvrtc_complaints(to_cuda(program)) == "");
}

TEST_CASE_FIXTURE(Draft, "NVIDIA's OpenCL adds floats by the hardware's atomics") {
  const Pointer doubles = k.output("doubles", f64);
  k.atomic(Atomic::add, k.output("floats", f32)[0], x);
  k.atomic(Atomic::subtract, k.local_tile("tile", f32, 1)[0], x);
  k.atomic(Atomic::add, doubles[0], smoothstep(0, 1, convert(v, f64)).lane(1));
  out[0] = saturate(doubles[1].vector(2), i32).lane(0);
  Target target = Target::for_vendor("NVIDIA");
  CHECK(generate(program, target).text.find("atom_cmpxchg") != std::string::npos);
  target.compute_capability = 60;
  const std::string source = generate(program, target).text;
  for (const char* part : {"atom.global.add.f32", "atom.shared.add.f32", "atom.global.add.f64"})
    CHECK(source.find(part) != std::string::npos);
  CHECK(source.find("cmpxchg") == std::string::npos);
  if (have_program("clang"))
    CHECK(complaints("clang -x cl -target nvptx64-nvidia-nvcl -march=sm_60 -S", {source}, ".cl") == "");
}

TEST_CASE_FIXTURE(Draft, "native_exp2 is one instruction on NVIDIA's GPUs, and the vendor's own elsewhere") {
  k.output("floats", f32.vector(2))[0] = native_exp2(make_vector({x, x + 1})) + native_exp2(x);
  const auto flushes = [](const std::string& source) { return source.find("ex2.approx.ftz") != std::string::npos; };
  const std::string source = generate(program, Target::for_vendor("NVIDIA")).text;
  CHECK(flushes(source));
  CHECK(source.find(" native_exp2(") == std::string::npos);
  CHECK(flushes(to_cuda(program)));
  CHECK_FALSE(flushes(to_opencl(program)));
  CHECK_FALSE(flushes(generate(program, {Language::hip}).text));
  if (have_program("clang"))
    CHECK(complaints("clang -x cl -target nvptx64-nvidia-nvcl -march=sm_60 -S", {source}, ".cl") == "");
  if (have_nvrtc()) CHECK(nvrtc_complaints(to_cuda(program)) == "");
}

}  // namespace kgen::test::vendors
