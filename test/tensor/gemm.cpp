// gemm-tensor through kgen::Blas, in each instruction set that the device has.
#include "kgen/family/parameter_space.hpp"
#include "kgen/kernels/blas/gemm_tensor.hpp"
#include "products.hpp"

namespace tensor_test::gemm {

/// The norm of the error over that of the product.
double float_error(const Blas& on, Op op_a, Op op_b, int m, int n, int k, double least = -1) {
  const auto a = kgen::test::random_vector<float>(static_cast<std::size_t>(m) * k, 1, least, 1);
  const auto b = kgen::test::random_vector<float>(static_cast<std::size_t>(k) * n, 2, least, 1);
  const Buffer c = upload(std::vector<float>(static_cast<std::size_t>(m) * n, NAN));
  on.gemm<float>(Layout::col_major, op_a, op_b, m, n, k, 1, {upload(a), 0, op_a == Op::none ? m : k},
                 {upload(b), 0, op_b == Op::none ? k : n}, 0, {c, 0, m});
  const std::vector<float> product = download<float>(c);
  double error = 0;
  double norm = 0;
  for (int at = 0; at < m * n; ++at) {
    const int i = at % m;
    const int j = at / m;
    double right = 0;
    for (int d = 0; d < k; ++d) {
      right += double{a[op_a == Op::none ? d * m + i : i * k + d]} * b[op_b == Op::none ? j * k + d : d * n + j];
    }
    error += std::pow(product[at] - right, 2);
    norm += right * right;
  }
  return std::sqrt(error / norm);
}

TEST_SUITE("oclgrind") {
  TEST_CASE("the ring of stages has no races, and reads nothing before an operand's start") {
    check_exactly<Half>(forced(instruction_sets().back(), {{"STAGES", 2}}), Op::none, Op::none, 24, 9, 136);
    const Blas on = forced(instruction_sets().back(), {{"STAGES", 2}, {"INTERLEAVE", 2}});
    check_exactly<Half>(on, Op::none, Op::none, 24, 10, 136);
  }
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("tensor gemm: ragged sizes, alpha and beta", T, Half, BFloat16, double) {
    for (const Instructions instructions : instruction_sets()) {
      CAPTURE(int(instructions));
      const Blas on = forced(instructions, {{"BM", sizeof(T) == 8 ? 32 : 48}});
      for_each_transposition([&](Op op_a, Op op_b) {
        const bool wanted = std::is_same_v<T, BFloat16> ? op_a < op_b : op_a == op_b;
        if (wanted || kgen::test::wide_grid()) check_gemm<T>(on, Layout::col_major, op_a, op_b, 72, 136, 200, {8, 8});
      });
      CHECK(last_instructions(on) == instructions);
    }
  }

  TEST_CASE_TEMPLATE("tensor gemm: odd offsets, strides and sizes", T, Half, double) {
    for (const Instructions instructions : instruction_sets()) {
      const Blas on = forced(instructions);
      check_gemm<T>(on, Layout::row_major, Op::none, Op::transpose, 67, 70, 75, awkward);
      check_gemm<T>(on, Layout::col_major, Op::transpose, Op::none, 1, 1, 1);
      check_gemm<T>(on, Layout::col_major, Op::transpose, Op::none, 65, 3, 67, {0, 5});  // aligned, but k is odd
    }
  }

  TEST_CASE("tensor gemm: batches, with k whole and split") {
    for (const Instructions instructions : instruction_sets()) {
      check_batch<Half>(forced(instructions), 72, 16, 72, 3);
      const Blas split = forced(instructions, {{"SPLITS", 4}, {"BAND", 4}});
      check_batch<Half>(split, 16, 328, 328, 2);
      CHECK(split.last_choice().settings.at("SPLITS") == 4);
    }
  }

  TEST_CASE("tensor gemm: a tile whose width is no multiple of 64") {
    const Instructions instructions = instruction_sets().back();
    const bool hopper = instructions == Instructions::wgmma;
    const Blas on = forced(instructions, {{"BM", hopper ? 240 : 80}, {"STAGES", hopper ? 4 : 2}});
    check_gemm<Half>(on, Layout::col_major, Op::transpose, Op::none, 296, 70, 72);
  }

  TEST_CASE_TEMPLATE("tensor gemm: tiles of interleaved columns, which start before k does", T, Half, double) {
    for (const Instructions instructions : instruction_sets()) {
      CAPTURE(int(instructions));
      const Blas on = forced(instructions, {{"INTERLEAVE", 4}});
      check_gemm<T>(on, Layout::col_major, Op::transpose, Op::none, 24, 268, 120, {8, 0});
      CHECK(on.last_choice().settings.at("INTERLEAVE") == 4);
      if (sizeof(T) == 8) continue;
      check_exactly<T>(forced(instructions, {{"INTERLEAVE", 8}, {"SPLITS", 4}}), Op::none, Op::none, 16, 24, 376);
      check_gemm<T>(on, Layout::col_major, Op::transpose, Op::none, 24, 7, 120);
      CHECK(on.last_choice().settings.at("INTERLEAVE") == 1);  // 4 does not divide n
    }
  }

  TEST_CASE_TEMPLATE("tensor gemm: two teams take the tiles in turn, where there is wgmma", T, Half, double, float) {
    const Instructions instructions = instruction_sets().back();
    const auto teams = [&](int splits) {
      return forced(instructions, {{"TEAMS", 2}, {"STAGES", 3}, {"SPLITS", splits}}, with(FloatMath::split));
    };
    if (instructions != Instructions::wgmma) {
      CHECK_THROWS_WITH_AS(check_exactly<T>(teams(1), Op::none, Op::none, 8, 8, 8), doctest::Contains("only wgmma"),
                           kgen::ParameterError);
      return;
    }
    check_exactly<T>(teams(1), Op::none, Op::none, 72, 72, 72);            // the second team has no job
    check_exactly<T>(teams(1), Op::transpose, Op::none, 1800, 1608, 8);    // fewer steps than stages
    check_exactly<T>(teams(4), Op::transpose, Op::none, 1000, 904, 1416);  // jobs of unequal length
  }

  TEST_CASE("the split form is about as accurate as float, and TF32 has 11 bits") {
    for (const Instructions instructions : instruction_sets()) {
      CAPTURE(int(instructions));
      const Blas split = forced(instructions, {}, with(FloatMath::split));
      CHECK(float_error(split, Op::none, Op::none, 70, 35, 1001) < 5e-7);
      CHECK(float_error(split, Op::transpose, Op::transpose, 10, 9, 4096, 0) < 8e-7);  // a bias would add up here
      const double rounded =
          float_error(forced(instructions, {}, with(FloatMath::tf32)), Op::none, Op::none, 70, 35, 99);
      CHECK(rounded < 4e-4);
      CHECK(rounded > 1e-4);
    }
  }

  TEST_CASE("the split form gives an infinity where float does") {
    // Operands whose low part is zero, positive or negative; the least float; and one whose products overflow.
    const std::vector<float> values{INFINITY,   -INFINITY,    0,  1, 1.0001F, -0.9999F, 0x1p-149F,
                                    0.9999e30F, -0x1.fffp99F, NAN};
    const auto side = static_cast<int>(values.size());
    const Buffer input = upload(values);
    for (const Instructions instructions : instruction_sets()) {
      const Buffer c = upload(std::vector<float>(values.size() * values.size()));
      forced(instructions, {}, with(FloatMath::split))
          .gemm<float>(Layout::col_major, Op::none, Op::none, side, side, 1, 1, {input, 0, side}, {input, 0, 1}, 0,
                       {c, 0, side});
      const std::vector<float> products = download<float>(c);
      for (int at = 0; at < side * side; ++at) {
        const float right = values[at % side] * values[at / side];
        INFO(values[at % side], " * ", values[at / side], " gives ", products[at], " in set ", int(instructions));
        CHECK((std::isnan(right)   ? std::isnan(products[at])
               : std::isinf(right) ? products[at] == right
                                   : std::isfinite(products[at])));
      }
    }
  }

  TEST_CASE("float stays exact unless the options say otherwise") {
    CHECK(float_error(blas(), Op::none, Op::none, 64, 64, 64) < 3e-7);
    CHECK(blas().last_choice().family != "gemm-tensor");
    CHECK_THROWS_AS(float_error(forced(Instructions::portable), Op::none, Op::none, 8, 8, 8), kgen::ParameterError);
  }

  TEST_CASE("operands that do not fit in scratch memory are prepared in panels") {
    kgen::BlasOptions options = with(FloatMath::split);
    options.scratch_bytes = std::size_t{1} << 20U;
    check_exactly<float>(forced(instruction_sets().back(), {}, options), Op::none, Op::none, 600, 530, 200);
  }

  TEST_CASE_TEMPLATE("tensor gemm: the model's choices, up to sizes at which a race would show", T, Half, double,
                     float) {
    const Blas on = new_blas(with(FloatMath::split));
    const std::vector<std::array<int, 3>> shapes = {{3080, 2824, 1096}, {1536, 1400, 520}, {1000, 904, 808},
                                                    {520, 264, 4104},   {4096, 16, 2048},  {1023, 1025, 1021},
                                                    {728, 8160, 424}};
    if (instruction_sets().size() == 1) return check_exactly<T>(on, Op::none, Op::none, 40, 24, 56);
    int turn = 0;
    for (const auto& [m, n, k] : shapes) {
      check_exactly<T>(on, static_cast<Op>(turn % 2), static_cast<Op>(turn / 2 % 2), m, n, k);
      // Only in half, or on Hopper, are the tensor cores ahead for sure.
      if (n > 1000 && (sizeof(T) == 2 || instruction_sets().size() == 3))
        CHECK(last_instructions(on) == instruction_sets().back());
      ++turn;
    }
  }

  TEST_CASE("tensor gemm: a seeded sample of the tiles") {
    const auto space = kgen::ParameterSpace::of<kgen::blas_kernels::GemmTensorParameters>();
    const Instructions instructions = instruction_sets().back();
    int ran = 0;
    for (const kgen::Settings& settings :
         space.sample(kgen::test::wide_grid() ? 12 : 1, 1, {{"INSTRUCTIONS", int(instructions)}, {"SPLITS", 1}})) {
      try {
        check_exactly<Half>(forced(instructions, settings), static_cast<Op>(ran % 2), static_cast<Op>(ran / 2 % 2), 264,
                            264, 600);
        ++ran;
      } catch (const kgen::ParameterError&) {
        continue;  // too large for this device
      }
    }
    CHECK(ran > 0);
  }
}

}  // namespace tensor_test::gemm
