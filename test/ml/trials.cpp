// A trial must pass where an instruction works, and fail where it does not.
#include <doctest/doctest.h>

#include "blas/backend.hpp"
#include "kgen/blas/gemm/trial.hpp"
#include "kgen/ml/trial.hpp"

namespace ml_trials {

using kgen::detail::blas::gemm_trial;
using kgen::detail::ml::attention_trial;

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
