// The GPU's product: what its model chooses, and that every choice is right.
#include "kgen/blas/tuner_hooks.hpp"
#include "references.hpp"

namespace blas_gemm_gpu {

using namespace blas_test;
using kgen::detail::blas::gpu_tiles;
using kgen::detail::blas::GpuTile;

constexpr Layout layout = Layout::col_major;

Blas forced_to(const GpuTile& tile) {
  Blas on = blas_for(kgen::DeviceType::gpu);
  kgen::detail::force(on, {"gemm-pipelined", kgen::to_settings(tile.shape)});
  return on;
}

TEST_CASE("every tile of the model is valid, fits in 48 KiB, and knows its local memory") {
  for (const GpuTile& tile : gpu_tiles) {
    const kgen::Type type = tile.element_bytes == 4   ? kgen::f32
                            : tile.element_bytes == 8 ? kgen::f64
                                                      : kgen::complex_f64;
    auto padded = tile.shape;
    padded.op_a = 1;
    const std::size_t bytes =
        kgen::generate(kgen::detail::families::gemm_pipelined(type, padded)).entries[0].local_bytes;
    CHECK(bytes == tile.shape.most_local_bytes(type));
    CHECK(bytes <= 48 * 1024);
  }
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("every tile of the model, on whole and on ragged sizes", T, float, double, std::complex<double>) {
    int turn = 0;
    for (const GpuTile& tile : gpu_tiles) {
      const bool smallest = tile.shape.bm * tile.shape.bn <= 512;
      if (tile.element_bytes != sizeof(T) || !(kgen::test::wide_grid() || (smallest && sizeof(T) == 4))) continue;
      const Blas on = forced_to(tile);
      const Op op_a = turn % 2 == 0 ? Op::none : Op::conjugate_transpose;
      const Op op_b = turn++ / 2 % 2 == 0 ? Op::none : Op::conjugate_transpose;
      check_gemm<T>(on, layout, op_a, op_b, tile.shape.bm + 4, 2 * tile.shape.bn + 8, 84);
      check_gemm<T>(on, layout, op_b, op_a, 2 * tile.shape.bm + 1, tile.shape.bn + 3, 71, awkward);
    }
  }

  TEST_CASE("what the model chooses does not depend on the calls before") {
    const auto choice = [](const Blas& on, kgen::Type type, std::int64_t side, std::int64_t depth, bool aligned) {
      const kgen::detail::blas::Plan plan(kgen::detail::engine_of(on));
      const kgen::detail::blas::GemmProblem gemm{type, Op::none, Op::none, side, side, depth, 1, {}, {}, 0, {}};
      const kgen::detail::blas::GpuChoice best = kgen::detail::blas::GpuGemmModel(plan, gemm, aligned).best();
      return std::tuple(best.tile, best.split_depth, best.time);
    };
    const Blas warm = blas_for(kgen::DeviceType::gpu);
    for (const kgen::Type type : {kgen::f32, kgen::f64, kgen::complex_f32}) {
      for (const auto& [side, depth] : {std::pair(8, 8), std::pair(8, 20000), std::pair(4096, 8)}) {
        for (const bool aligned : {true, false, true}) {
          CHECK(choice(warm, type, side, depth, aligned) ==
                choice(blas_for(kgen::DeviceType::gpu), type, side, depth, aligned));
        }
      }
    }
  }

  TEST_CASE("a deep product is split, and gives the same bits every time") {
    constexpr int side = 8;
    constexpr int depth = 20000;
    const Blas on = blas_for(kgen::DeviceType::gpu);
    check_gemm<float>(on, layout, Op::none, Op::none, side, side, depth);
    check_batch<float>(on, 5, 6, 3001, 2);

    const cl::Buffer a = kgen::test::upload(kgen::test::random_vector<float>(std::size_t{side} * depth, 1));
    const cl::Buffer c = kgen::test::upload(std::vector<float>(std::size_t{side} * side));
    const auto product = [&] {
      on.gemm<float>(layout, Op::none, Op::none, side, side, depth, 1, {a, 0, side}, {a, 0, depth}, 0, {c, 0, side})
          .wait();
      return kgen::test::download<float>(c);
    };
    const std::vector<float> first = product();
    for (int run = 0; run < 10; ++run) CHECK(product() == first);
  }
}

}  // namespace blas_gemm_gpu
