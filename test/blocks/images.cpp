// Images and samplers.
#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "kgen/dsl/image.hpp"
#include "kgen/kgen.hpp"
#include "support/data.hpp"
#include "support/process.hpp"
#include "support/refusals.hpp"
#include "support/runner.hpp"

namespace images_test {

using namespace kgen;
using namespace kgen::test;

constexpr int width = 4;
constexpr int height = 3;

Program image_program() {
  Program program;
  const Helper right_of = program.function("right_of", f32.vector(4), [](Builder& f) {
    const Image image = Image::input(f, "image");
    const Sampler sampler = Sampler::argument(f, "sampler");
    f.return_(image.read(sampler, {f.scalar("at", i32.vector(2)) + make_vector({f.literal(i32, 1), 0})}));
  });

  Builder& k = program.kernel("sample");
  const Image src = Image::input(k, "src");
  const Sampler given = Sampler::argument(k, "given");
  const Pointer out = k.output("out", f32);
  const Sampler edge = Sampler::constant(k, "edge");
  const Sampler blend = Sampler::constant(k, "blend", {Addressing::clamp_to_edge, Filter::linear});
  const Sampler wrap = Sampler::constant(k, "wrap", {Addressing::repeat, Filter::nearest, Coordinates::normalised});
  const Value corner = k.let("corner", make_vector({src.width(), src.height()}) - 1);
  int i = 0;
  for (const Value& pixel :
       {src.read({1, 2}), src.read(edge, {-5, 1}), src.read(blend, {1.0F, 0.5F}), src.read(wrap, {1.375F, 0.1F}),
        right_of({src.handle(), edge.handle(), corner}), right_of({src.handle(), given.handle(), corner})}) {
    out[i++] = pixel.lane(1);
  }

  Builder& s = program.kernel("sum_slices");
  const Image volume = Image::input(s, "volume", i32, 3);
  const Image sums = Image::output(s, "sums", u32);
  const Var sum = s.var("sum", i32.vector(4), 0);
  s.for_("z", 0, volume.depth(), [&](Value z) { sum += volume.read({s.global_id(0), s.global_id(1), z}); });
  sums.write({s.global_id(0), s.global_id(1)}, convert(sum, u32));
  return program;
}

template <class T>
std::vector<T> counting(int count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

TEST_SUITE("oclgrind") {
  TEST_CASE("images are sampled, read and written") {
    if (on_cuda()) {
      CHECK_THROWS_AS(Runner{image_program()}, DslError);
      return;
    }
    if (!device().has_images) return skip("the device has no images");
    constexpr int channels = 4 * width * height;
    constexpr cl_mem_flags filled = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    std::vector<float> pixels = counting<float>(channels);
    std::vector<std::int32_t> voxels = counting<std::int32_t>(2 * channels);
    const cl::Image2D src(context(), filled, {CL_RGBA, CL_FLOAT}, width, height, 0, pixels.data());
    const cl::Image3D volume(context(), filled, {CL_RGBA, CL_SIGNED_INT32}, width, height, 2, 0, 0, voxels.data());
    const cl::Sampler border(context(), CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    for (const Style style : styles) {
      const Runner runner(image_program(), style);
      std::vector<float> greens(6);
      runner.run("sample", {src, border, greens}, Grid(1));
      CHECK(all_close(greens, std::vector<float>{37, 17, 3, 5, 45, 0}, 0.01));

      const cl::Image2D sums(context(), CL_MEM_WRITE_ONLY, {CL_RGBA, CL_UNSIGNED_INT32}, width, height);
      runner.run("sum_slices", {volume, sums}, Grid(width, height));
      std::vector<std::uint32_t> actual(channels);
      REQUIRE(queue().enqueueReadImage(sums, CL_TRUE, {0, 0, 0}, {width, height, 1}, 0, 0, actual.data()) ==
              CL_SUCCESS);
      std::vector<std::uint32_t> expected = counting<std::uint32_t>(channels);
      for (std::uint32_t& value : expected) value = 2 * value + channels;
      CHECK(actual == expected);
    }
  }
}

TEST_CASE("images are listed among the arguments, and CUDA refuses them") {
  const Source source = generate(image_program());
  CHECK(source.entries[0].arguments[0].kind == ArgumentKind::image);
  CHECK(source.entries[0].arguments[1].kind == ArgumentKind::sampler);
  CHECK(!source.entries[1].arguments[0].writable);
  CHECK(source.entries[1].arguments[1].writable);
  CHECK_THROWS_WITH_AS(to_cuda(image_program()), doctest::Contains("only in the OpenCL target"), DslError);
  Program program;
  Image::output(program.kernel("fill"), "volume", f32, 3).write({0, 0, 0}, 1);
  CHECK(generate(program).extensions == std::vector<std::string>{"cl_khr_3d_image_writes"});
}

TEST_CASE("misuse of an image is refused at the author's line") {
  Program program;
  const Helper peek = program.function("peek", i32, [](Builder& f) { f.return_(Image::input(f, "image").width()); });
  Builder& k = program.kernel("misuse");
  const Image in = Image::input(k, "in");
  const Image counts = Image::input(k, "counts", u32);
  const Image out = Image::output(k, "out", i32);
  const Sampler linear = Sampler::constant(k, "linear", {Addressing::none, Filter::linear});
  KGEN_REFUSES("not double", Image::input(k, "wide", f64));
  KGEN_REFUSES("two or three dimensions", Image::input(k, "line", f32, 1));
  KGEN_REFUSES("repeats only with", Sampler::constant(k, "wrap", {Addressing::repeat}));
  KGEN_REFUSES("'in' is an input", in.write({0, 0}, 1));
  KGEN_REFUSES("'out' is an output", out.read({0, 0}));
  KGEN_REFUSES("float4 does not convert to int4", out.write({0, 0}, in.read({0, 0})));
  KGEN_REFUSES("takes 2 coordinates, not 3", in.read({0, 0, 0}));
  KGEN_REFUSES("coordinates are integers", in.read({0.5F, 0}));
  KGEN_REFUSES("takes float coordinates", in.read(linear, {0, 0}));
  KGEN_REFUSES("only float pixels", counts.read(linear, {0.5F, 0.5F}));
  KGEN_REFUSES("'image' is an input image", peek({out.handle()}));
}

}  // namespace images_test
