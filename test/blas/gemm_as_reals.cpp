// Complex products on the real kernels.
#include <limits>

#include "references.hpp"

namespace blas_gemm_as_reals {

using namespace blas_test;
using Complex = std::complex<float>;

constexpr Layout layout = Layout::col_major;

Blas as_reals(const kgen::BlasOptions& options = {}) { return forced(new_blas(options), {"gemm-as-reals", {}}); }

TEST_SUITE("device") {
  TEST_CASE("as reals, either factor may be transposed or conjugated, in a batch too") {
    const Blas on = as_reals();
    for (const Op op_a : ops) {
      for (const Op op_b : ops) check_gemm<Complex>(on, layout, op_a, op_b, 37, 21, 35, awkward);
    }
    check_batch<Complex>(on, 9, 5, 33, 3);
    CHECK(on.last_choice().family == "gemm-as-reals");
    if (kgen::test::wide_grid()) check_gemm<std::complex<double>>(on, layout, Op::transpose, Op::none, 300, 270, 333);
  }

  TEST_CASE("as reals, k is taken in parts when the copies do not fit") {
    kgen::BlasOptions options;
    options.scratch_bytes = 1 << 20;
    for (const Op op : {Op::none, Op::conjugate_transpose})
      check_gemm<Complex>(as_reals(options), layout, op, op, 70, 9, 1500);
  }

  TEST_CASE("as reals, real scalars leave B and C where they are, and an infinity makes no NaN") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const Buffer a = upload(std::vector<Complex>{{infinity, 0}, {1, 2}});
    const Buffer b = upload(std::vector<Complex>{{9, 9}, {3, -4}});
    const Buffer c = upload(std::vector<Complex>{{1, 1}, {1, -1}});
    as_reals().gemm<Complex>(layout, Op::none, Op::none, 2, 1, 1, 2, {a, 0, 2}, {b, 1, 1}, 3, {c, 0, 2});
    CHECK(download<Complex>(c) == std::vector<Complex>{{infinity, -infinity}, {25, 1}});
  }
}

}  // namespace blas_gemm_as_reals
