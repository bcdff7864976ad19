// The convolution kernel on other vendors' rows, and on the model of Hopper.
#include "kgen/kernels/blas/convolution.hpp"

#include "rows.hpp"
#include "support/process.hpp"

namespace tile_test::convolution {

/// Two images of 5 x 5 and a window of 2 x 2, with no padding, so that each pixel is a slot.
void check_convolution(const MmaInstruction& row, int teams = 1) {
  constexpr int batch = 2, side = 5, outputs = 4, channels = 70, ld = 72;
  blas_kernels::ConvolutionParameters p;
  p.instructions = row.isa.permission();
  p.bm = row.n() == 32 ? 64 : 32;
  p.teams = teams;
  p.stages = row.isa.is_ptx ? 3 : 2;  // the others pad their tiles, and a GPU may have only 48 KiB
  const int count = 2 * teams * p.bm + 3;
  const auto pixel = [](int slot, int channel) { return (slot * 7 + channel * channel) % 5 - 2; };
  const auto weight = [](int run, int channel) { return (run * run + channel * 3) % 7 % 3 - 1; };
  const auto filled = [&](int runs, const auto& number) {
    std::vector<Half> values(static_cast<std::size_t>(runs) * ld, Half(NAN));
    for (int at = 0; at < runs * channels; ++at)
      values[at / channels * ld + at % channels] = Half(number(at / channels, at % channels));
    return values;
  };
  std::vector<double> expected(static_cast<std::size_t>(batch) * count * outputs * outputs);
  for (int at = 0; at < static_cast<int>(expected.size()); ++at) {
    const int plane = at / (outputs * outputs);
    const int slot = (plane / count * side + at / outputs % outputs) * side + at % outputs;
    for (int term = 0; term < 4 * channels; ++term) {
      const int tap = term / channels;
      expected[at] +=
          pixel(slot + tap / 2 * side + tap % 2, term % channels) * weight(plane % count * 4 + tap, term % channels);
    }
  }
  std::vector<Half> results(expected.size(), Half(NAN));
  // clang-format off
  Built(blas_kernels::convolution_on_row(row, f16, p), row).run({
      batch, channels,
      side, outputs, 2, 1, 0, 1, 0, 1, side,
      side, outputs, 2, 1, 0, 1, 0, 1, side,
      count, ld, filled(batch * side * side, pixel), 0, filled(4 * count, weight), 0, results, 0, workspace(), 0});
  // clang-format on
  CHECK(all_close(results, expected, 0));
}

TEST_SUITE("device") {
  TEST_CASE("a convolution runs on Hopper or on a model of it, with one team and with two") {
    if (!have_program("c++")) return;
    check_convolution(mma_instruction(90, f16), 2);
    if (wide_grid()) check_convolution(mma_instruction(90, f16));
  }

  TEST_CASE("a convolution runs on each vendor's rows") {
    if (!wide_grid()) return skip("each row builds a kernel: scripts/sweep runs convolutions on them");
    for (const int architecture : {80, 900, 1100, 1200, 1255, 1260}) {
      CAPTURE(architecture);
      check_convolution(runnable(mma_instruction(architecture, f16)));
    }
  }
}

}  // namespace tile_test::convolution
