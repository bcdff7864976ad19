// convgemm as an implicit GEMM, on the device's own rows. test/tile runs the kernel on the others.
#include "kgen/blas/routines/convolution.hpp"

#include <random>

#include "blas/convolution.hpp"
#include "products.hpp"
#include "support/process.hpp"
#include "tools/vendors/described_device.hpp"

namespace tensor_test::convolution {

using namespace kgen::detail::blas;

PatchProblem problem_for(kgen::Type type, const Convolution& c, Index batch, const VectorOperand& images = {}) {
  const auto axis = [&](AnyInteger Convolution::Pair::*along) {
    const Index span = (c.kernel.*along - 1) * c.dilation.*along + 1;
    const Index outputs = (c.image.*along + 2 * c.padding.*along - span) / c.stride.*along + 1;
    return PatchAxis{c.image.*along,
                     outputs,
                     c.kernel.*along,
                     c.stride.*along,
                     (c.flip ? span - 1 : 0) - c.padding.*along,
                     c.dilation.*along * (c.flip ? -1 : 1)};
  };
  return {type, c.channels, axis(&Convolution::Pair::y), axis(&Convolution::Pair::x), images, batch};
}

template <class T>
void check_implicit(const Blas& on, Instructions instructions, const Convolution& convolution, int count, int batch) {
  INFO("image ", Index{convolution.image.y}, "x", Index{convolution.image.x}, " in set ", int(instructions));
  check_convolution<T>(
      convolution, count, batch, [&](const Packed& images, const Packed& filters, const Packed& results) {
        const auto operand = [](const Packed& array) { return VectorOperand{{array.buffer.handle}, array.offset}; };
        const PatchProblem problem = problem_for(kgen::type_of<T>(), convolution, batch, operand(images));
        const kgen::MmaInstruction* row = usable_row(engine_of(on), problem.type, instructions);
        REQUIRE(row != nullptr);
        TensorParameters tile = parameters_for(*row);
        tile.bm = 32;
        Plan plan(engine_of(on));
        const ImplicitConvolution implicit(plan, problem, count, operand(filters), operand(results));
        REQUIRE(implicit.is_possible());
        implicit.add_launches(plan, *row, tile);
        EitherApi::event(plan.submit({}));
      });
}

TEST_CASE("on Hopper, ResNet's 3 x 3 layers in half need no patches, and its first layer keeps them") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  kgen::DeviceInfo info = kgen::tools::described_gpu("Hopper", "NVIDIA Corporation", 132, 1024, 49152);
  info.compute_capability = 90;
  info.driver = "580.1";
  Engine engine(std::make_shared<kgen::tools::DescribedDevice>(info), nullptr, {});
  Plan plan(engine);
  const auto is_implicit = [&](kgen::Type type, const Convolution& convolution, Index count, int images = 64) {
    const ImplicitConvolution implicit(plan, problem_for(type, convolution, images), count, {}, {});
    return implicit.is_possible() && implicit_tile(plan, implicit, kgen::mma_instruction(90, type));
  };
  for (const int scale : {1, 2, 4, 8}) {
    CHECK(is_implicit(kgen::f16, {64 * scale, {56 / scale, 56 / scale}, {3, 3}, {1, 1}}, Index{64} * scale));
    CHECK(is_implicit(kgen::bf16, {64 * scale, {112 / scale, 112 / scale}, {3, 3}, {1, 1}, {2, 2}}, Index{64} * scale));
  }
  CHECK(is_implicit(kgen::f16, {64, {28, 28}, {3, 3}, {1, 1}}, 8, 48));
  CHECK_FALSE(is_implicit(kgen::f16, {3, {224, 224}, {7, 7}, {3, 3}, {2, 2}}, 64));
  CHECK_FALSE(is_implicit(kgen::f32, {64, {56, 56}, {3, 3}, {1, 1}}, 64));
  CHECK_FALSE(is_implicit(kgen::f16, {64, {1 << 28, 1 << 28}, {3, 3}, {1, 1}}, 64));
}

TEST_CASE("neighbouring lines share their padding") {
  const auto slots = [](const Convolution& convolution) {
    return SlotGeometry(problem_for(kgen::f16, convolution, 1).x).slots;
  };
  CHECK(slots({1, {7, 7}, {3, 3}, {1, 1}}) == 8);
  CHECK(slots({1, {7, 7}, {5, 5}, {2, 2}}) == 9);
  CHECK(slots({1, {7, 7}, {3, 3}}) == 7);
}

TEST_SUITE("device") {
  TEST_CASE("an implicit convolution, with seeded paddings, strides, dilations and flips") {
    for (const Instructions instructions : instruction_sets()) {
      std::mt19937 random(1);  // NOLINT(cert-msc*)
      const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % static_cast<unsigned>(most)); };
      for (int turn = 0; turn < (kgen::test::sweeping() ? 2000 : 40);) {
        const Convolution c{
            up_to(turn % 8 == 0 ? 80 : 9), {up_to(9), up_to(9)}, {up_to(3), up_to(4)}, {up_to(5) - 1, up_to(5) - 1},
            {up_to(3), up_to(3)},          {up_to(2), up_to(3)}, up_to(2) == 1};
        const auto fits = [&](AnyInteger Convolution::Pair::*axis) {
          return (c.kernel.*axis - 1) * c.dilation.*axis < c.image.*axis + 2 * c.padding.*axis;
        };
        if (!fits(&Convolution::Pair::y) || !fits(&Convolution::Pair::x)) continue;
        CAPTURE(turn);
        check_implicit<Half>(blas(), instructions, c, ++turn % 8 == 4 ? 37 : 2, 2);
      }
    }
  }

  TEST_CASE("an implicit convolution takes the images in parts, where scratch memory is short") {
    kgen::BlasOptions options;
    options.scratch_bytes = 1 << 20;
    check_implicit<Half>(new_blas(options), instruction_sets().back(), {2, {40, 41}, {2, 1}, {1, 1}}, 1, 5);
  }

  TEST_CASE_TEMPLATE("convgemm chooses the implicit GEMM for a layer", T, Half, BFloat16) {
    if (instruction_sets().size() == 1) return kgen::test::skip("the device has no tensor cores");
    const Blas on = new_blas();
    check_convgemm<T>(on, {64, {28, 28}, {3, 3}, {1, 1}}, 8, 48);
    CHECK(on.last_choice().family == "convolution");
  }
}

}  // namespace tensor_test::convolution
