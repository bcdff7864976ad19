// Blas objects that run gemm-tensor, and a check that is cheap enough for large products.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "blas/references.hpp"

namespace tensor_test {

using namespace blas_test;  // NOLINT(google-build-using-namespace)
using blas_test::forced;
using kgen::BFloat16;
using kgen::FloatMath;
using kgen::Half;
using kgen::Instructions;

inline constexpr std::array every_set{Instructions::portable, Instructions::mma, Instructions::wgmma};

/// Those that the device under test has.
inline std::vector<Instructions> instruction_sets() {
  std::vector<Instructions> sets;
  for (const Instructions set : every_set) {
    if (kgen::has_instructions(device(), set)) sets.push_back(set);
  }
  return sets;
}

/// Every product runs gemm-tensor with these settings.
inline Blas forced(Instructions instructions, kgen::Settings settings = {}, const kgen::BlasOptions& options = {}) {
  settings["INSTRUCTIONS"] = static_cast<int>(instructions);
  return forced(new_blas(options), {"gemm-tensor", settings});
}

inline kgen::BlasOptions with(FloatMath math) {
  kgen::BlasOptions options;
  options.float_math = math;
  return options;
}

/// `portable` if it was another family.
inline Instructions last_instructions(const Blas& blas) {
  const kgen::Choice choice = blas.last_choice();
  return static_cast<Instructions>(choice.family == "gemm-tensor" ? choice.settings.at("INSTRUCTIONS") : 0);
}

/// Operands of -1, 0 and 1 give an exact C in every precision, so C * x must equal A * (B * x) exactly.
template <class T>
void check_exactly(const Blas& on, Op op_a, Op op_b, int m, int n, int k) {
  INFO("exact gemm ", m, "x", n, "x", k, " ops ", int(op_a), int(op_b));
  std::uint64_t state = 1;
  const auto next = [&] { return (state = state * 6364136223846793005ULL + 1442695040888963407ULL) >> 40U; };
  const std::array<T, 3> values{T(-1), T(0), T(1)};
  // Returns the buffer, and adds the matrix times `x` to `y`. `down` says that y's index is the contiguous one.
  const auto random_matrix = [&](const std::vector<double>& x, std::vector<double>& y, bool down) {
    std::vector<T> stored(x.size() * y.size());
    const std::size_t ld = down ? y.size() : x.size();
    for (std::size_t at = 0; at < stored.size(); ++at) {
      const std::uint64_t pick = next() % 8 == 0 ? next() % 3 : 1;  // sparse, so that sums stay within bfloat16's 256
      stored.data()[at] = values[pick];
      if (pick != 1) y[down ? at % ld : at / ld] += (static_cast<double>(pick) - 1) * x[down ? at / ld : at % ld];
    }
    return upload(stored);
  };
  std::vector<double> x(n);
  for (double& weight : x) weight = static_cast<double>(1 + next() % 1000);
  std::vector<double> bx(k);
  std::vector<double> expected(m);
  const Buffer b = random_matrix(x, bx, op_b == Op::none);
  const Buffer a = random_matrix(bx, expected, op_a == Op::none);
  const Buffer c = upload(std::vector<T>(static_cast<std::size_t>(m) * n, T(NAN)));
  on.gemm<T>(Layout::col_major, op_a, op_b, m, n, k, 1, {a, 0, op_a == Op::none ? m : k},
             {b, 0, op_b == Op::none ? k : n}, 0, {c, 0, m});
  const std::vector<T> product = download<T>(c);
  std::vector<double> actual(m);
  for (std::size_t at = 0; at < product.size(); ++at) actual[at % m] += static_cast<double>(product[at]) * x[at / m];
  CHECK(kgen::test::all_close(actual, expected, 0));
}

template <class Check>
void for_each_transposition(const Check& check) {
  for (const Op op_a : {Op::none, Op::transpose}) {
    for (const Op op_b : {Op::none, Op::transpose}) check(op_a, op_b);
  }
}

}  // namespace tensor_test
