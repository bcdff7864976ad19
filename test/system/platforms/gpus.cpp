// What kgen chooses and prints for GPUs that this machine may not have. scripts/check-vendors compiles it for them.
#include "blas/references.hpp"
#include "kgen/blas/gemm/chooser.hpp"
#include "support/runner.hpp"
#include "tools/vendors/described_device.hpp"

namespace platforms_gpus {

using namespace blas_test;
using namespace kgen::detail::blas;

kgen::Type type_for(const GpuTile& tile) {
  return tile.element_bytes == 4 ? kgen::f32 : tile.element_bytes == 8 ? kgen::f64 : kgen::complex_f64;
}

TEST_CASE("every portable tile is valid, knows its local memory, and leaves AMD's room for two waves") {
  for (const GpuTile& tile : portable_tiles) {
    auto padded = tile.shape;
    padded.op_a = 1;
    const auto source = kgen::generate(kgen::blas_kernels::gemm_pipelined(type_for(tile), padded));
    CHECK(source.entries[0].local_bytes == tile.shape.most_local_bytes(type_for(tile)));
    // 64 KiB are shared by four SIMDs of two waves of 64.
    CHECK(source.entries[0].local_bytes <= 128 * std::max(64, tile.shape.work_items()));
  }
}

TEST_CASE("a large product gets the largest tile that its GPU has the registers for") {
  const auto tile_on = [](const char* vendor, std::size_t local_bytes, std::size_t most_items = 256) {
    const kgen::DeviceInfo gpu = kgen::tools::described_gpu("A GPU", vendor, 128, most_items, local_bytes);
    Engine engine(std::make_shared<kgen::tools::DescribedDevice>(gpu), nullptr, {});
    Plan plan(engine);
    const GemmProblem gemm{kgen::f32, Op::none, Op::none, 4096, 4096, 4096, 1, {}, {}, 0, {}};
    const auto shape = dynamic_cast<const PipelinedWay&>(*fastest(plan, gemm, offer_kernels).way).shape;
    return std::pair(shape.tm * shape.tn, blas_target(gpu).intel_sub_group_size);
  };
  CHECK(tile_on("NVIDIA Corporation", 49152) == std::pair(128, 0));
  CHECK(tile_on("Advanced Micro Devices, Inc.", 65536) == std::pair(64, 0));
  CHECK(tile_on("Intel(R) Corporation", 65536) == std::pair(32, 0));
  CHECK(tile_on("Intel(R) Corporation", 131072) == std::pair(32, 16));
  CHECK(tile_on("Apple", 32768) == std::pair(32, 0));
  CHECK(tile_on("NVIDIA Corporation", 49152, 32) == std::pair(16, 0));
}

/// Adds up x[0], x[step], ..., with a pointer that moves in each way that it can, and one that jumps.
kgen::Program walks() {
  kgen::Program program;
  auto& k = program.kernel("walk");
  const auto x = k.input("x", kgen::i32);
  const auto out = k.output("out", kgen::i32);
  const auto step = k.scalar("step", kgen::u32);
  const auto cursor = k.var("cursor", x + 1);
  const auto jumper = k.var("jumper", x);
  k.unroll("_i", 3, [&](kgen::Value i) {
    k.if_(cursor[0] != 3, [&] { cursor += step; });
    out[i] = cursor[1];
    jumper = cursor + 1;
    cursor = cursor + 4 - 3;
  });
  cursor -= 2;
  out[3] = cursor[0] * 100 + jumper[0];
  return program;
}

TEST_SUITE("device") {
  TEST_CASE("a pointer that stays, with an offset that moves, reads what a moving pointer reads") {
    CHECK_FALSE(kgen::Target::for_vendor("Intel(R) Corporation").moving_pointers);
    const std::vector<int> x{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    for (const kgen::Style style : kgen::test::styles) {
      kgen::Target target = kgen::test::target(style);
      target.moving_pointers = false;
      const kgen::test::Runner runner(generate(walks(), target));
      CHECK(runner.source().text.find("cursor +=") == std::string::npos);
      std::vector<int> out(4);
      runner.run("", {x, out, 1U}, kgen::Grid(1));
      CHECK(out == std::vector<int>{3, 4, 6, 406});
    }
  }

  TEST_CASE_TEMPLATE("every portable tile, printed for Intel, on whole and on ragged sizes", T, float, double,
                     std::complex<float>, std::complex<double>) {
    for (const GpuTile& tile : portable_tiles) {
      const bool narrowest = sizeof(T) == 16 && tile.shape.bm == 16 && tile.shape.slices > 1;
      if (tile.element_bytes != sizeof(T) || !(kgen::test::wide_grid() || narrowest)) continue;
      const auto intel = disguised_as(kgen::DeviceType::gpu);
      intel->described.vendor = "Intel";
      const Blas on = forced(blas_on(intel), {"gemm-pipelined", kgen::to_settings(tile.shape)});
      check_gemm<T>(on, Layout::col_major, Op::none, Op::none, tile.shape.bm + 4, 2 * tile.shape.bn + 8, 84);
      check_gemm<T>(on, Layout::col_major, Op::conjugate_transpose, Op::transpose, 2 * tile.shape.bm + 1,
                    tile.shape.bn + 3, 71, awkward);
    }
  }
}

}  // namespace platforms_gpus
