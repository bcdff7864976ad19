// A trial must pass where an instruction works, and fail where it does not; and some tile must fit any device.
#include <doctest/doctest.h>

#include "blas/backend.hpp"
#include "kgen/blas/gemm/trial.hpp"
#include "kgen/ml/trial.hpp"
#include "tools/vendors/described_device.hpp"

namespace ml_trials {

using kgen::detail::blas::gemm_trial;
using kgen::detail::ml::attention_trial;

TEST_CASE("every call finds a tile on a small device") {
  namespace blas = kgen::detail::blas;
  const auto bytes_on = [](const kgen::Program& program) { return kgen::generate(program).entries[0].local_bytes; };
  kgen::DeviceInfo small = kgen::tools::described_gpu("A phone's", "Another vendor", 4, 64, 16 << 10);
  for (const int size : {80, 128, 256}) {
    const auto tiling = kgen::detail::ml::attention_tiling(small, kgen::mma_instruction(0, kgen::f16), 1000, size);
    CHECK(tiling.mma.work_items() <= 64);
    CHECK(bytes_on(kgen::ml_kernels::attention({kgen::f16, size}, tiling)) <= small.local_bytes);
  }
  small.local_bytes = 8 << 10;
  for (const std::size_t work_items : {32, 64, 256}) {
    small.max_work_group_size = work_items;
    const blas::GemmProblem gemm{kgen::i8, kgen::Op::none, kgen::Op::none, 4096, 4096, 4096, 1, {}, {}, 0, {}};
    const blas::TensorParameters p = blas::fitted_tile(small, kgen::mma_instruction(0, kgen::i8), gemm, {});
    CHECK(static_cast<std::size_t>(32 * p.warps) <= work_items);
    CHECK(bytes_on(kgen::blas_kernels::gemm_tensor(kgen::i8, p)) <= small.local_bytes);
  }
}

TEST_SUITE("device") {
  TEST_CASE("the trials pass on the rows that the device has") {
    const auto device = blas_test::real_device();
    CHECK(attention_trial(device->info(), kgen::mma_instruction(0, kgen::f32)).passes_on(*device));
    CHECK(gemm_trial(device->info(), kgen::mma_instruction(0, kgen::i32)).passes_on(*device));
    for (const kgen::MmaInstruction& row : kgen::mma_instructions()) {
      if (row.is_plain() || !row.isa.is_on(device->info())) continue;
      CHECK_MESSAGE(gemm_trial(device->info(), row).passes_on(*device), row.name);
      if (row.operand_type.bytes() == 2)
        CHECK_MESSAGE(attention_trial(device->info(), row).passes_on(*device), row.name);
    }
  }

  TEST_CASE("a trial fails if the kernel writes nothing, or one wrong element") {
    const auto device = blas_test::disguised_as();
    device->trials_to_fail = 1;
    auto trial = attention_trial(device->info(), kgen::mma_instruction(0, kgen::f32));
    CHECK_FALSE(trial.passes_on(*device));
    CHECK(trial.passes_on(*device));
    trial.memory.at(trial.memory.size() - 400 * 64 * 2 + 1) ^= 0x80U;  // the sign of the first key's first value
    CHECK_FALSE(trial.passes_on(*device));
  }
}

}  // namespace ml_trials
