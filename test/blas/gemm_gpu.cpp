// The GPU's product: what its model chooses, and that every choice is right.
#include "kgen/blas/gemm/gpu_model.hpp"
#include "references.hpp"

namespace blas_gemm_gpu {

using namespace blas_test;
using kgen::detail::blas::gpu_tiles;
using kgen::detail::blas::GpuTile;

constexpr Layout layout = Layout::col_major;

Blas forced_to(const GpuTile& tile) {
  return forced(blas_for(kgen::DeviceType::gpu), {"gemm-pipelined", kgen::to_settings(tile.shape)});
}

TEST_CASE("every tile of the model is valid, fits in 48 KiB, and knows its local memory") {
  for (const GpuTile& tile : gpu_tiles) {
    const kgen::Type type = tile.element_bytes == 4   ? kgen::f32
                            : tile.element_bytes == 8 ? kgen::f64
                                                      : kgen::complex_f64;
    auto padded = tile.shape;
    padded.op_a = 1;
    const std::size_t bytes = kgen::generate(kgen::blas_kernels::gemm_pipelined(type, padded)).entries[0].local_bytes;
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

  TEST_CASE("only the tiles of a last, short round have their k split") {
    using namespace kgen::detail::blas;
    const auto gpu = disguised_as(kgen::DeviceType::gpu);
    gpu->described.compute_units = 8;
    const Blas on = blas_on(gpu);
    for (const auto& [m, n] : {std::pair(1031, 45), std::pair(45, 1031)}) {
      for (const Op op : {Op::none, Op::transpose}) {
        const auto ways = gemm_ways(engine_of(on), kgen::f32, op, op, m, n, 601);
        const auto has_tail = [](const NamedWork& way) { return way.work.tail_jobs > 0; };
        const auto last = std::find_if(ways.rbegin(), ways.rend(), has_tail);
        REQUIRE(last != ways.rend());
        force_way(engine_of(on), ways.rend() - last - 1);
        check_gemm<float>(on, layout, op, op, m, n, 601);
      }
    }
  }

  TEST_CASE("a long k is split, and gives the same bits every time") {
    constexpr int side = 12;
    constexpr int k = 20000;
    const Blas on = blas_for(kgen::DeviceType::gpu);
    check_gemm<float>(on, layout, Op::none, Op::none, side, side, k);
    check_batch<float>(on, 9, 10, 3001, 2);

    const Buffer a = upload(kgen::test::random_vector<float>(std::size_t{side} * k, 1));
    const Buffer c = upload(std::vector<float>(std::size_t{side} * side));
    const auto product = [&] {
      on.gemm<float>(layout, Op::none, Op::none, side, side, k, 1, {a, 0, side}, {a, 0, k}, 0, {c, 0, side});
      return download<float>(c);
    };
    const std::vector<float> first = product();
    for (int run = 0; run < 10; ++run) CHECK(product() == first);
  }
}

}  // namespace blas_gemm_gpu
