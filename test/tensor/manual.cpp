// The code of docs/tensor-cores.md, and of docs/blas.md where it fuses.
#include "products.hpp"

namespace tensor_test::manual {

std::vector<Half> halves(std::size_t count, double value) { return {count, Half(value)}; }

TEST_SUITE("device") {
  TEST_CASE("the manual's option for the split form") {
#include "manual/tensor-cores/split.inc"
    check_gemm<float>(new_blas(options), Layout::col_major, Op::none, Op::none, 5, 6, 7);
  }

  TEST_CASE("the manual's fused layer") {
    const Blas blas = new_blas();
    const Layout layout = Layout::row_major;
    const Op op_a = Op::none;
    const Op op_b = Op::none;
    const int m = 1, n = 2, k = 1;
    const float alpha = 1, beta = 0;
    const Buffer out = upload(halves(2, 0));
    const Buffer bias_buffer = upload(std::vector<Half>{Half(1.0), Half(-7.0)});
    const Buffer left = upload(halves(1, 2));
    const Buffer right = upload(halves(2, 3));
    const Matrix a{left, 0, k}, b{right, 0, n}, c{out, 0, n};
#include "manual/blas/fuse.inc"
    CHECK(kgen::test::all_close(download<Half>(out), std::vector<double>{7, 0}, 0));
  }
}

}  // namespace tensor_test::manual
