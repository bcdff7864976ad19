// Intel's DPAS. The layouts are those of the extension cl_intel_subgroup_matrix_multiply_accumulate.
#pragma once

#include <string>
#include <vector>

#include "kgen/tile/instruction.hpp"

namespace kgen::detail::tiles {

/// A device has the rows of its least sub-group size alone: 16 on Ponte Vecchio, and 8 on Arc A.
template <int lanes>
Isa intel_isa() {
  const auto is_on = [](const DeviceInfo& device) {
    return device.has_extension("cl_intel_subgroup_matrix_multiply_accumulate") && device.least_sub_group_size == lanes;
  };
  return {lanes == 16 ? 1260 : 1255, is_on, lanes, "$0 = intel_sub_group_shuffle_xor($0, (uint)$1);",
          lanes == 16 ? "intel_reqd_sub_group_size(16)" : "intel_reqd_sub_group_size(8)"};
}

inline void add_intel_rows(std::vector<MmaInstruction>& rows) {
  const auto add = [&](int lanes, const std::string& types, Type operands, const MmaInstruction::Layouts& layouts) {
    const Type accumulator = operands == i8 ? i32 : f32;
    const std::string vector = accumulator.vector(8).name();
    const std::string function = "intel_sub_group_" + types + "_matrix_mad_k" + (operands == i8 ? "32" : "16");
    const std::string a = lanes == 16 ? "as_short8((uint4)($a))" : "as_int8((uint8)($a))";
    rows.emplace_back("dpas" + std::to_string(lanes) + "." + types, lanes == 16 ? intel_isa<16>() : intel_isa<8>(),
                      operands, accumulator, layouts,
                      "{\n  const " + vector + " d = " + function + "(" + a + ", as_int8((uint8)($b)), (" + vector +
                          ")($c));\n  $d\n}");
  };
  add(16, "f16_f16", f16, {"16:k / 8:m", "16:n / 16:k", "16:n / 8:m"});
  add(16, "bf16_bf16", bf16, {"16:k / 8:m", "16:n / 16:k", "16:n / 8:m"});
  add(16, "i8_i8", i8, {"16:2k / 2:k 8:m", "16:n / 32:k", "16:n / 8:m"});
  add(8, "f16_f16", f16, {"8:2k / 2:k 8:m", "8:n / 16:k", "8:n / 8:m"});
  add(8, "bf16_bf16", bf16, {"8:2k / 2:k 8:m", "8:n / 16:k", "8:n / 8:m"});
  add(8, "i8_i8", i8, {"8:4k / 4:k 8:m", "8:n / 32:k", "8:n / 8:m"});
}

}  // namespace kgen::detail::tiles
