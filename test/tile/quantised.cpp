// Products with GGUF's blocks, beside the dequantiser of the `gguf` package.
#include <cstring>

#include "kgen/kernels/ml/families.hpp"
#include "rows.hpp"

namespace tile_test::quantised {

using Bytes = std::vector<std::uint8_t>;

/// Random bytes, with modest halves at these offsets of each block.
Bytes random_blocks(const WeightFormat& format, int count, const std::vector<int>& scales) {
  Bytes bytes = random_vector<std::uint8_t>(count * format.bytes, 1, 0, 255.9);
  const std::vector<Half> halves = random_vector<Half>(2 * count, 2, -0.01, 0.01);
  for (int block = 0; block < count; ++block) {
    for (const int offset : scales)
      std::memcpy(&bytes[block * format.bytes + offset], &halves[2 * block + offset / 2], 2);
  }
  return bytes;
}

/// Nothing if the package is not installed.
std::optional<std::vector<float>> by_gguf(const std::string& type, const Bytes& blocks) {
  const std::string python = "PYTHONPATH=" + shell_word(KGEN_SOURCE_DIR "/build-python") + " python3 -c ";
  if (run_command(python + "'import gguf'").status != 0) {
    skip("Python's gguf package is not installed");
    return std::nullopt;
  }
  const TemporaryFolder folder;
  write_file(folder / "blocks", std::string(blocks.begin(), blocks.end()));
  const CommandResult result = run_command(
      python +
      "'import sys, gguf, numpy; blocks = numpy.fromfile(sys.argv[1], numpy.uint8); "
      "sys.stdout.buffer.write(gguf.dequantize(blocks, gguf.GGMLQuantizationType[sys.argv[2]]).tobytes())' " +
      shell_word(folder / "blocks") + " " + type);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  std::vector<float> weights(result.out.size() / sizeof(float));
  std::memcpy(weights.data(), result.out.data(), result.out.size());
  return weights;
}

void check_product(const WeightFormat& format, const Bytes& blocks, const std::vector<float>& weights, int n,
                   const MmaInstruction& row, int across = 1) {
  INFO(row.name);
  const int k = static_cast<int>(weights.size()) / n;
  const int row_bytes = static_cast<int>(blocks.size()) / n;
  const TiledMma mma(row, row.is_asynchronous ? 1 : row.items() == 1 ? 16 : 2);
  const Tiling tiling{mma, mma.least_shape().rows, mma.least_shape().columns * across, format.weights == 5 ? 80 : 256};
  const Align alignment{static_cast<std::size_t>(row_bytes & -row_bytes)};
  const Built kernel(
      gemm_quantised({format, f16, f32, alignment, Align{k % 8 == 0 ? 16U : 2U}, k % tiling.bk == 0}, tiling), row);
  const int tokens = tiling.bn + 1;
  const std::vector<Half> x = random_vector<Half>(tokens * k, 3);
  std::vector<double> expected(tokens * n);
  for (int i = 0; i < tokens * n * k; ++i) {
    const float weight = weights[i % (n * k)];
    expected[i / k] += widen(x[i / (n * k) * k + i % k]) * (row.is_plain() ? weight : float{Half(weight)});
  }
  std::vector<float> y(tokens * n);
  kernel.run(
      {tokens, n, k, 0, blocks, 0, row_bytes / (format.bytes % 2 == 0 ? 2 : 1), x, 0, k, y, 0, n, workspace(), 0});
  CHECK(all_close(y, expected, 1e-3));
}

TEST_SUITE("device") {
  TEST_CASE("GGUF's blocks mean what its own package says") {
    constexpr int n = 20;
    constexpr int k = 768;
    for (const auto& [name, format] : {std::pair{"Q4_0", q4_0()}, {"Q8_0", q8_0()}, {"Q4_K", q4_k()}}) {
      const std::string type = name;
      INFO(type);
      const Bytes blocks =
          random_blocks(format, n * k / format.weights, format.weights == 32 ? std::vector{0} : std::vector{0, 2});
      const std::optional<std::vector<float>> weights = by_gguf(type, blocks);
      if (!weights) return;
      check_product(format, blocks, *weights, n, multiply_add_instruction(f32));
      if (!have_program("c++")) continue;
      const MmaInstruction& wgmma = mma_instruction(90, f16);
      if (wide_grid() || format.weights == 32)
        check_product(format, blocks, *weights, n, wgmma, format.bytes == 18 ? 8 : 1);
      if (wide_grid() || format.bytes == 18) check_product(format, blocks, *weights, n, for_tokens(wgmma, 1));
    }
  }

  TEST_CASE("scaled fields are the same in pairs as one at a time, wherever they lie in a byte") {
    if (!have_program("c++")) return;
    // Three bits in two's complement, from bit 0 or bit 5 of a byte, after a scale at an odd offset.
    const WeightFormat format{16, 12, [](const PackedBlock& block, Value i) {
                                return block.scaled(1, {3 + i / 2, i % 2 * 5, 3, 1, true});
                              }};
    constexpr int n = 20;
    const Bytes blocks = random_blocks(format, n * 20, {1});
    std::vector<float> weights;
    for (std::size_t i = 0; i < blocks.size() / 12 * 16; ++i) {
      const std::uint8_t* block = &blocks[i / 16 * 12];
      const int bits = block[3 + i % 16 / 2] >> i % 2 * 5 & 7;
      const float scale = Half::from_bits(static_cast<std::uint16_t>(block[1] | block[2] << 8));
      weights.push_back(scale * static_cast<float>((bits < 4 ? bits : bits - 8) - 1));
    }
    check_product(format, blocks, weights, n, mma_instruction(80, f16));
    check_product(format, blocks, weights, n, mma_instruction(0, f16));
  }

  TEST_CASE("a product of small weights and large inputs does not overflow") {
    const Bytes block{0x00, 0x3c, 0x99, 0x99, 0x99, 0x99, 0x99, 0x99, 0x99,
                      0x99, 0x99, 0x99, 0x99, 0x99, 0x99, 0x99, 0x99, 0x99};
    const MmaInstruction row = runnable("mma.m16n8k16.f32.f16.f16.f32");
    std::vector<float> y(1);
    Built(gemm_quantised({q4_0(), f16, f32}, {TiledMma(row, 1), 16, 8, 64}), row)
        .run({1, 1, 32, 0, block, 0, 9, std::vector<Half>(32, Half(3000)), 0, 32, y, 0, 1, workspace(), 0});
    CHECK(y[0] == 96000);
  }
}

TEST_SUITE("oclgrind") {
  TEST_CASE("a user's own format may have blocks of an odd size, whose zeros mean infinity") {
    // A divisor, and then five weights in base 3.
    const WeightFormat ternary{5, 3, [](const PackedBlock& block, Value i) {
                                 const Value power = select(i < 2, 1 + 2 * i, select(i == 2, 9, 54 * i - 135));
                                 return convert(block.byte(2) / power % 3 - 1, f32) / block.half(0);
                               }};
    constexpr int n = 20;
    Bytes blocks = random_blocks(ternary, n * 19, {});
    std::vector<float> weights;
    for (std::size_t at = 0; at < blocks.size(); at += 3) {
      blocks[at + 1] = 0x3c;
      const float divisor = Half::from_bits(static_cast<std::uint16_t>(0x3c00 | blocks[at]));
      for (const int power : {1, 3, 9, 27, 81})
        weights.push_back(static_cast<float>(blocks[at + 2] / power % 3 - 1) / divisor);
    }
    check_product(ternary, blocks, weights, n, runnable("mfma_f32_16x16x16f16"));
  }
}

}  // namespace tile_test::quantised
