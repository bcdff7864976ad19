// Products with a few columns or a few rows, which run on gemv.
#include "references.hpp"
#include "support/process.hpp"

namespace blas_gemm_narrow {

using namespace blas_test;
using kgen::Half;

constexpr Layout layout = Layout::col_major;

Blas on_gpu(kgen::BlasOptions options = {}) {
  options.tensor_cores = kgen::Instructions::portable;
  return blas_for(kgen::DeviceType::gpu, options);
}

/// With the model's parameters. gemv is the first path to offer a way, where there are no tensor cores.
Blas always_on_gemv(kgen::DeviceType type) {
  kgen::BlasOptions options;
  options.tensor_cores = kgen::Instructions::portable;
  Blas on = blas_for(type, options);
  force_way(engine_of(on), 0);
  return on;
}

/// Its tiles are so small that short sums have whole ones, and a ragged end.
Blas in_small_tiles(int ahead = 0) {
  return forced(on_gpu(),
                {"gemv", {{"TILE_M", 16}, {"TILE_N", 16}, {"WGS", 8}, {"VW", 4}, {"FILL", 16}, {"AHEAD", ahead}}});
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("every number of vectors, as the model plans it", T, KGEN_PRECISIONS) {
    if (!kgen::test::wide_grid())
      return kgen::test::skip("each number of vectors builds kernels: scripts/sweep runs them");
    for (const kgen::DeviceType type : {kgen::DeviceType::gpu, kgen::DeviceType::cpu}) {
      if (type != kgen::DeviceType::gpu && device().is_gpu()) continue;
      const Blas on = always_on_gemv(type);
      for (int few = 1; few <= 8; ++few) {
        const Op op = few % 2 == 0 ? Op::none : Op::conjugate_transpose;
        check_gemm<T>(on, layout, Op::conjugate_transpose, op, 300, few, 1096);
        check_gemm<T>(on, layout, op, Op::transpose, few, 264, 1101, few % 3 == 0 ? awkward : Gaps{});
        CHECK(on.last_choice().family == "gemv");
      }
    }
  }

  TEST_CASE("a CPU's vectors are read whole or by lanes, or copied into columns first") {
    const Blas on = always_on_gemv(kgen::DeviceType::cpu);
    check_gemm<float>(on, layout, Op::transpose, Op::none, 70, 3, 77, awkward);
    check_gemm<float>(on, layout, Op::transpose, Op::transpose, 70, 3, 77, awkward);
    check_gemm<float>(on, layout, Op::none, Op::none, 3, 260, 77);
  }

  TEST_CASE("either factor may be transposed or conjugated, and either may be the narrow one") {
    const Blas on = in_small_tiles(2);
    for (const Op op_a : ops) {
      for (const Op op_b : ops) {
        check_gemm<std::complex<float>>(on, layout, op_a, op_b, 21, 3, 37, awkward);
        check_gemm<std::complex<float>>(on, layout, op_a, op_b, 3, 21, 37, awkward);
      }
    }
  }

  TEST_CASE("each element passes through an epilogue once, with its own place, and is stored in the result's type") {
    constexpr int few = 3;
    constexpr int many = 20;
    const auto fused = in_small_tiles().fuse<Half>({[](kgen::Builder& k, const kgen::GemmElement& c) {
                                                      k.atomic(kgen::Atomic::add, k.output("count", kgen::i32)[0], 1);
                                                      return c.value + convert(100 * c.row + c.column, kgen::f32);
                                                    },
                                                    kgen::f32});
    // The longer sums are cut into slices, and are past half's range.
    for (const int k : {40, 2400}) {
      const Buffer a = upload(std::vector(std::size_t{many} * k, Half(5.0)));
      const Buffer b = upload(std::vector(std::size_t{many} * k, Half(7.0)));
      for (const auto& [m, n] : {std::pair(many, few), std::pair(few, many)}) {
        const Buffer c = upload(std::vector<float>(std::size_t{few} * many, 1));
        const Buffer count = upload(std::vector{0});
        fused(layout, Op::transpose, Op::none, m, n, k, 2, {a, 0, k}, {b, 0, k}, 3, {c, 0, m}, {count});
        std::vector<float> expected(std::size_t{few} * many);
        for (int at = 0; at < m * n; ++at) {
          const int value = 70 * k + 3 + 100 * (at % m) + at / m;
          expected[at] = static_cast<float>(value);
        }
        CHECK(download<float>(c) == expected);
        CHECK(download<int>(count) == std::vector{m * n});
      }
    }
  }

  TEST_CASE("a narrow product follows a tuning entry of either family, and a wide one cannot run gemv") {
    const auto tuned_to = [](const kgen::Choice& choice) {
      kgen::BlasOptions options;
      options.tuning.add({{device().name, "gemm", "half", {16, 8, 1096}, ""}, choice, 1});
      return on_gpu(options);
    };
    const Blas tiles = tuned_to({"gemm-cpu", {}});
    check_gemm<Half>(tiles, layout, Op::none, Op::none, 16, 8, 1096);
    CHECK(tiles.last_choice().family == "gemm-cpu");
    const Blas on = tuned_to({"gemv", {{"TILE_M", 4}, {"TILE_N", 8}, {"WGS", 8}, {"VW", 1}}});
    check_gemm<Half>(on, layout, Op::none, Op::none, 16, 8, 1096);
    CHECK(on.last_choice().settings.at("WGS") == 8);
    check_gemm<Half>(on, layout, Op::none, Op::none, 16, 9, 1096);
    CHECK(on.last_choice().family == "gemm-pipelined");
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("a few vectors, read in aligned runs and a step ahead, up to a ragged end") {
    const Blas both_ahead = in_small_tiles(2);
    for (const int k : {4, 44}) check_gemm<kgen::BFloat16>(both_ahead, layout, Op::none, Op::none, 20, 3, k);
    CHECK(both_ahead.last_choice().settings.at("ALIGNED_X") == 1);
    const Blas on = in_small_tiles(1);
    check_gemm<Half>(on, layout, Op::transpose, Op::none, 20, 3, 44);
    check_gemm<Half>(on, layout, Op::transpose, Op::none, 3, 19, 41, {4, 3});
    CHECK(on.last_choice().settings.at("ALIGNED_X") == 1);
  }

  TEST_CASE("a batch, whole or in slices, and vectors that are copied into columns first") {
    const auto gpu = disguised_as(kgen::DeviceType::gpu);
    const Blas on = forced(blas_on(gpu), {"gemv", {{"TILE_M", 16}, {"TILE_N", 16}, {"WGS", 8}, {"VW", 4}}});
    const auto launches = [&](int m, int n, int k) {
      const int before = gpu->launches;
      check_batch<float>(on, m, n, k, 2);
      return gpu->launches - before;
    };
    CHECK(launches(20, 2, 21) == 1);
    CHECK(launches(2, 16, 2100) == 2);
    CHECK(launches(256, 2, 21) == 2);
    CHECK(launches(2, 256, 21) == 2);
    CHECK(on.last_choice().settings.at("ALIGNED_X") == 1);
  }
}

}  // namespace blas_gemm_narrow
