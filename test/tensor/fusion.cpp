// The user's epilogue, on every path.
#include "products.hpp"
#include "support/process.hpp"

namespace tensor_test::fusion {

using kgen::Builder;
using kgen::GemmElement;
using kgen::Value;

/// It depends on every part of the element, and takes a buffer and a scalar.
Value bias_and_relu(Builder& k, const GemmElement& c) {
  const kgen::Pointer bias = k.input("bias", kgen::f32);
  const Value slope = k.scalar("slope", kgen::f32);
  return max(c.value + bias[c.row], 0) + slope * convert(c.column + 2 * c.batch_index, kgen::f32);
}

/// Operands of `T`, and a C of `Result`.
template <class T, class Result = T>
void check_fused(const Blas& on, Layout layout, int m, int n, int k, Gaps gaps = {}, float scale = 1.25F) {
  INFO("fused gemm ", m, "x", n, "x", k, " layout ", int(layout));
  const auto a = matrix<T>(layout, m, k, gaps);
  const auto b = matrix<T>(layout, k, n, gaps);
  const auto c = matrix<Result>(layout, m, n, gaps);
  const auto bias = vector<float>(m);
  const FusedGemm<T> fused = on.fuse<T>({bias_and_relu, kgen::type_of<Result>()});
  fused(layout, Op::none, Op::none, m, n, k, scale, a, b, -0.75F, c, {bias.buffer, 0.125F});
  const auto element = [&](int i, int j) {
    const Number value = double{scale} * sum(k, [&](int d) { return a(i, d) * b(d, j); }) - 0.75 * c(i, j);
    return std::max((value + bias(i)).real(), 0.0) + 0.125 * j;
  };
  CHECK(c.holds(element, k + 1));
}

TEST_SUITE("device") {
  TEST_CASE("fusion on the CPU's path, in both layouts") {
    kgen::BlasOptions options;
    options.tensor_cores = Instructions::portable;
    const auto counted = disguised_as(kgen::DeviceType::cpu);
    const Blas on = blas_on(counted, options);
    check_fused<Half, float>(on, Layout::col_major, 37, 21, 300, awkward);
    CHECK(on.last_choice().family == "gemm-cpu");
    CHECK(counted->builds == 1);
    check_fused<Half, float>(on, Layout::row_major, 37, 21, 30);
  }

  TEST_CASE("fusion on the FMA units, with k whole and split") {
    const auto counted = disguised_as(kgen::DeviceType::gpu);
    const Blas on = blas_on(counted);
    check_fused<float, Half>(on, Layout::row_major, 70, 45, 20, awkward);
    CHECK(on.last_choice().family == "gemm-pipelined");
    CHECK(counted->builds == 1);
    check_fused<float>(on, Layout::col_major, 12, 9, 8192);
    CHECK(counted->builds == 3);  // split-K's partial results, and their reduction
  }

  TEST_CASE("fusion on tensor cores, with k whole and split") {
    for (const Instructions instructions : instruction_sets()) {
      CAPTURE(int(instructions));
      const auto counted = disguised_as();
      const Blas on = forced(blas_on(counted), {"gemm-tensor", {{"INSTRUCTIONS", int(instructions)}}});
      check_fused<Half>(on, Layout::row_major, 72, 80, 72);
      CHECK(counted->builds == 1);
      check_fused<Half, float>(forced(instructions, {{"SPLITS", 2}}), Layout::col_major, 24, 16, 264);
      check_fused<Half>(forced(instructions, {{"INTERLEAVE", 2}}), Layout::col_major, 24, 6, 72);
    }
  }

  TEST_CASE("on tensor cores, an epilogue with effects runs once for each element, and one may give bytes") {
    if (kgen::test::variable_is("CL_CONFIG_CPU_VECTORIZER_MODE", "64")) {
      return kgen::test::skip("Intel's runtime has no saturating conversions for sub-groups of 64");
    }
    constexpr int m = 48;
    constexpr int n = 5;
    const Blas on = forced(instruction_sets().back());
    const Buffer ones = upload(std::vector<Half>(std::size_t{m} * 8, Half(1.0)));
    const Buffer c = upload(std::vector<std::int8_t>(std::size_t{m} * n));
    const Buffer count = upload(std::vector<int>(1));
    for (const bool counts : {true, false}) {
      const auto body = [=](Builder& k, const GemmElement& e) {
        const kgen::Pointer calls = k.output("calls", kgen::i32);
        if (counts) k.atomic(kgen::Atomic::add, calls[0], 1);
        return saturate(counts ? e.value : -e.value, kgen::i8);
      };
      on.fuse<Half>({body, kgen::i8})(Layout::col_major, Op::transpose, Op::none, m, n, 8, 1, {ones, 0, 8},
                                      {ones, 0, 8}, 0, {c, 0, m}, {count});
      CHECK(download<std::int8_t>(c) == std::vector<std::int8_t>(std::size_t{m} * n, counts ? 8 : -8));
    }
    CHECK(download<int>(count)[0] == m * n);
  }

  TEST_CASE("an epilogue sees whole matrices when they are computed in panels") {
    kgen::BlasOptions options = with(FloatMath::split);
    options.scratch_bytes = std::size_t{1} << 20U;
    const Blas on = forced(instruction_sets().back(), {}, options);
    check_fused<float>(on, Layout::col_major, 600, 4, 250);
    check_fused<float>(on, Layout::col_major, 4, 600, 250);
  }

  TEST_CASE("an epilogue runs when there is nothing to multiply") {
    check_fused<float>(blas(), Layout::col_major, 9, 5, 0);
    check_fused<float>(blas(), Layout::col_major, 9, 5, 4, awkward, 0);
  }

  TEST_CASE("an epilogue may write a buffer of its own, give integers, and see the batch") {
    const auto quantise =
        blas().fuse<float>({[](Builder& k, const GemmElement& c) {
                              const kgen::Pointer raw = k.output("raw", kgen::f32);
                              k.if_(c.row == 0 && c.column == 0, [&] { raw[c.batch_index] = c.value; });
                              return saturate(c.value * 10, kgen::i8);
                            },
                            kgen::i8});
    const Buffer a = upload(std::vector<float>{1, 2, 5, 6});
    const Buffer c = upload(std::vector<std::int8_t>(2));
    const Buffer raw = upload(std::vector<float>(2));
    quantise.strided_batched(Layout::col_major, Op::none, Op::none, 1, 1, 2, 1, {a, 0, 1, 2}, {a, 0, 2, 0}, 0,
                             {c, 0, 1, 1}, 2, {raw});
    CHECK(download<std::int8_t>(c) == std::vector<std::int8_t>{50, 127});
    CHECK(download<float>(raw) == std::vector<float>{5, 17});
  }

  TEST_CASE("equal epilogues share a kernel, and different ones do not") {
    const auto counted = disguised_as();
    const Blas on = blas_on(counted);
    const Buffer c = upload(std::vector<float>(1));
    const auto constant = [&](float number) {
      const auto fused = on.fuse<float>({[=](Builder&, const GemmElement& e) { return e.value + number; }});
      fused(Layout::col_major, Op::none, Op::none, 1, 1, 0, 1, {c, 0, 1}, {c, 0, 1}, 0, {c, 0, 1});
      return download<float>(c)[0];
    };
    CHECK(constant(2) == 2);
    CHECK(constant(3) == 3);
    CHECK(constant(2) == 2);
    CHECK(counted->builds == 2);
  }

  TEST_CASE("a fused call with wrong arguments names the cause, and writes nothing") {
    const auto a = matrix<Half>(Layout::col_major, 4, 4);
    const auto c = matrix<float>(Layout::col_major, 4, 4);
    const auto fused = blas().fuse<Half>({bias_and_relu, kgen::f32});
    const auto refusal = [&](const Matrix& result, const std::vector<Argument>& arguments) {
      try {
        fused(Layout::col_major, Op::none, Op::none, 4, 4, 4, 1, a, a, 0, result, arguments);
      } catch (const kgen::ArgumentError& error) {
        return std::string(error.what());
      }
      return std::string();
    };
    CHECK(refusal(c, {c.buffer}).find("takes 2 arguments") != std::string::npos);
    CHECK(refusal(c, {c.buffer, 1.0}).find("slope") != std::string::npos);
    CHECK(refusal(c, {Buffer(), 1.0F}).find("'bias' is null") != std::string::npos);
    CHECK(refusal(a, {c.buffer, 1.0F}).find("fused gemm: c ") == 0);  // 16 halves are too few for 16 floats
    CHECK(c.unchanged());
    CHECK_THROWS_AS(static_cast<void>(blas().fuse<double>({bias_and_relu, kgen::f32})), kgen::DslError);
    CHECK_THROWS_AS(static_cast<void>(blas().fuse<float>({{}, kgen::f32.vector(2)})), kgen::ArgumentError);
  }
}

}  // namespace tensor_test::fusion
