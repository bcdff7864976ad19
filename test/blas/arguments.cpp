// A wrong argument is named, and nothing is written.
#include <limits>

#include "operands.hpp"

namespace blas_arguments {

using namespace blas_test;
using doctest::Contains;
using kgen::ArgumentError;

constexpr Layout layout = Layout::col_major;

TEST_SUITE("device") {
  TEST_CASE("gemm names each wrong argument") {
    const auto a = matrix<float>(layout, 4, 3);
    const auto b = matrix<float>(layout, 3, 5);
    const auto c = matrix<float>(layout, 4, 5);
    const auto gemm = [](int m, const Matrix& first, const Matrix& second, const Matrix& result,
                         Layout order = layout) {
      blas().gemm<float>(order, Op::none, Op::none, m, 5, 3, 1, first, second, 0, result);
    };
    CHECK_THROWS_WITH_AS(gemm(-4, a, b, c), "gemm: m is -4, and cannot be negative", ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, {a.buffer, 0, 3}, b, c),
                         "gemm: lda is 3, but must be at least 4 for a column-major matrix of 4 x 3", ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, {a.buffer, 0, 3}, b, c, Layout::row_major),
                         "gemm: ldb is 3, but must be at least 5 for a row-major matrix of 3 x 5", ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, a, b, {c.buffer, 1, 4}),
                         "gemm: c is too small: it holds 20 elements of 4 bytes, and the call needs 20 from offset 1",
                         ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, a, {b.buffer, -1, 3}, c), Contains("b_offset is -1"), ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, {Buffer(), 0, 4}, b, c), "gemm: a is not a buffer", ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, a, b, c, static_cast<Layout>(101)), Contains("layout is 101"), ArgumentError);

    const std::int64_t most = std::numeric_limits<std::int64_t>::max();
    CHECK_THROWS_WITH_AS(gemm(4, {a.buffer, 0, most}, b, c), Contains("a is too small"), ArgumentError);
    CHECK_THROWS_WITH_AS(gemm(4, {a.buffer, most, 4}, b, c), Contains("a is too small"), ArgumentError);
    CHECK(c.unchanged());
  }

  TEST_CASE("an error gives its argument and its cause as fields") {
    using Cause = kgen::ArgumentCause;
    const auto a = matrix<float>(layout, 4, 4);
    const auto x = vector<float>(4);
    const auto y = vector<float>(4);
    const auto blamed = [&](int kl, const Matrix& band, const Vector& from) {
      try {
        blas().gbmv<float>(layout, Op::none, 4, 4, kl, 1, 1, band, from, 0, y);
      } catch (const ArgumentError& error) {
        return std::pair(error.argument(), error.cause());
      }
      return std::pair(std::string(), Cause::other);
    };
    using Blame = std::pair<std::string, Cause>;
    CHECK(blamed(-1, a, x) == Blame{"kl", Cause::size});
    CHECK(blamed(3, a, x) == Blame{"lda", Cause::leading_dimension});
    CHECK(blamed(1, {a.buffer, 2, 4}, x) == Blame{"a", Cause::too_small});
    CHECK(blamed(1, {Buffer(), 0, 4}, x) == Blame{"a", Cause::buffer});
    CHECK(blamed(1, a, {x.buffer, 0, 0}) == Blame{"incx", Cause::increment});
    CHECK(blamed(1, a, {x.buffer, -1, 1}) == Blame{"x_offset", Cause::offset});
    CHECK(blamed(1, a, y) == Blame{"y", Cause::overlap});
    CHECK(y.unchanged());
    CHECK(ArgumentError("a launch's").argument().empty());
  }

  TEST_CASE("the other routines name theirs") {
    const auto a = matrix<float>(layout, 4, 4);
    const auto x = vector<float>(4);
    const Batch batch{a.buffer, 0, 2, 4};
    const auto batched = [&](const Batch& result, int count) {
      blas().gemm_strided_batched<float>(layout, Op::none, Op::none, 2, 2, 2, 1, batch, batch, 0, result, count);
    };
    CHECK_THROWS_WITH_AS(batched({a.buffer, 8, 2, 3}, 2), Contains("c_stride is 3, so the matrices"), ArgumentError);
    CHECK_THROWS_WITH_AS(batched(batch, 5), Contains("a is too small"), ArgumentError);
    CHECK_THROWS_WITH_AS(batched(batch, -1), Contains("batch_count is -1"), ArgumentError);
    CHECK_THROWS_WITH_AS(blas().axpy<float>(4, 1, x, {a.buffer, 0, 0}), "axpy: incy is 0", ArgumentError);
    CHECK_THROWS_WITH_AS(blas().axpy<float>(4, 1, {x.buffer, 0, -2}, a), Contains("axpy: x is too small"),
                         ArgumentError);
    CHECK_THROWS_WITH_AS(blas().axpy<double>(4, 1, x, a), Contains("holds 2 elements of 8 bytes"), ArgumentError);
    CHECK_THROWS_WITH_AS(blas().axpy<float>(4, 1, x, a, {nullptr}), Contains("wait_for holds"), ArgumentError);
    CHECK_THROWS_WITH_AS(blas().gemv<float>(layout, Op::transpose, 2, 5, 1, {a.buffer, 0, 2}, x, 0, x),
                         Contains("gemv: y is too small"), ArgumentError);
    CHECK_THROWS_WITH_AS(blas().spr<float>(layout, Triangle::upper, 4, 1, x, {a.buffer, 7}),
                         Contains("spr: ap is too small"), ArgumentError);
    CHECK_THROWS_WITH_AS(blas().omatcopy<float>(layout, Op::transpose, 4, 4, 1, a, a),
                         Contains("b starts where a does"), ArgumentError);
    CHECK_THROWS_WITH_AS(blas().gemv<float>(layout, Op::none, 4, 4, 1, a, x, 0, x),
                         "gemv: y starts where x does, but a product cannot work in place", ArgumentError);
    CHECK_THROWS_WITH_AS(batched(batch, 2), Contains("c starts where a does"), ArgumentError);
    CHECK_THROWS_WITH_AS(
        blas().symm<float>(layout, Side::left, Triangle::upper, 4, 1, 1, a, {x.buffer, 0, 4}, 0, {x.buffer, 0, 4}),
        Contains("symm: c starts where b does"), ArgumentError);
    CHECK(a.unchanged());
    CHECK(x.unchanged());
  }

  TEST_CASE("a device without double, and too little scratch memory, are refused") {
    const auto without_double = disguised_as();
    without_double->described.has_double = false;
    const Blas limited = blas_on(without_double);
    const auto x = vector<double>(4);
    CHECK_THROWS_WITH_AS(limited.axpy<double>(4, 1, x, x), Contains("has no double precision"), kgen::DeviceError);
    kgen::BlasOptions options;
    options.scratch_bytes = 1000;
    CHECK_THROWS_WITH_AS(new_blas(options), Contains("scratch_bytes is 1000"), ArgumentError);
  }

  TEST_CASE("any integer type, and a single column with any ld are accepted") {
    const auto a = matrix<float>(layout, 3, 1);
    const auto b = matrix<float>(layout, 3, 1);
    const std::size_t zero = 0;
    const short three = 3;
    blas().omatcopy<float>(layout, Op::none, three, 1U, 2, {a.buffer, zero, three}, {b.buffer, 0, SIZE_MAX / 2});
    CHECK(b.holds([&](int i, int) { return 2.0 * a(i); }));
  }
}

}  // namespace blas_arguments
