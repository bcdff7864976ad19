// The code of docs/blas.md, and of docs/tuning.md where it uses Blas.
#include <doctest/doctest.h>

#include <vector>

#include "backend.hpp"
#include "kgen/tune/file.hpp"

namespace blas_manual {

using kgen::test::download;
using kgen::test::upload;
using Floats = std::vector<float>;

/// Whether a Blas follows the one entry that `write_tuning` writes.
bool is_tuned(const kgen::Blas& on) {
  on.axpy<float>(1024, 2, {upload(Floats(1024)), 0, 1}, {upload(Floats(1024)), 0, 1}).wait();
  return on.last_choice().settings.at("TILE") == 128;
}

void write_tuning(const char* path) {
  kgen::update_tuning(path, [](kgen::Tuning& tuning) {
    tuning.add({{kgen::test::device().name, "axpy", "float", {1024}, ""},
                {"axpy", {{"TILE", 128}, {"WGS", 32}, {"VW", 4}}},
                1});
  });
}

TEST_SUITE("device") {
  TEST_CASE("the manual's gemm") {
    if (!blas_test::needs_opencl()) return;
    const cl::CommandQueue& queue = kgen::test::queue();
    const int m = 2, n = 2, k = 1, lda = 2, ldb = 2, ldc = 2, a_offset = 1, b_offset = 0, c_offset = 0;
    const float alpha = 1, beta = 10;
    const cl::Buffer a = upload(Floats{0, 1, 2}), b = upload(Floats{3, 4}), c = upload(Floats{1, 1, 1, 1});
#include "manual/blas/gemm.inc"
    done.wait();
    CHECK(download<float>(c) == Floats{13, 16, 14, 18});
  }

  TEST_CASE("the manual's gemm on CUDA") {
    if (!blas_test::needs_cuda()) return;
    CUstream_st* const stream = blas_test::stream();
    const int m = 2, n = 2, k = 1;
    const blas_test::Buffer all = blas_test::upload(Floats{1, 2, 3, 4, 0, 0, 0, 0});
    float* const a = static_cast<float*>(all.handle);
    float* const b = a + 2;
    float* const c = a + 4;
#include "manual/blas/cuda.inc"
    CHECK(blas_test::download<float>(all) == Floats{1, 2, 3, 4, 3, 6, 4, 8});
  }

  TEST_CASE("the manual's list, and its prepare") {
    if (!blas_test::needs_opencl()) return;
    const kgen::Blas blas(kgen::test::queue());
    const cl::Buffer a = upload(Floats(18, 1)), b = upload(Floats(14, 2)), c = upload(Floats(11));
    const int m = 4, k = 4, most_tokens = 3;
#include "manual/blas/prepare.inc"
    CHECK(blas.last_choice().family.empty());
#include "manual/blas/list.inc"
    CHECK(download<float>(c) == Floats{8, 8, 8, 8, 8, 8, 2, 2, 2, 2, 2});
  }

  TEST_CASE("the manual's options") {
    if (!blas_test::needs_opencl()) return;
    const cl::CommandQueue& queue = kgen::test::queue();
    const kgen::test::InTemporaryFolder folder;
    write_tuning("tuning.json");
    write_tuning("kgen-tuning.json");
    {
#include "manual/blas/options.inc"
      CHECK(is_tuned(blas));
    }
#include "manual/tuning/tuned.inc"
    CHECK(is_tuned(blas));
  }
}

}  // namespace blas_manual
