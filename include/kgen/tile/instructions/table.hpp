// Every vendor's rows in one table.
#pragma once

#include <string>
#include <vector>

#include "kgen/support/spelling.hpp"
#include "kgen/tile/instructions/amd.hpp"
#include "kgen/tile/instructions/intel.hpp"
#include "kgen/tile/instructions/nvidia.hpp"

namespace kgen {

/// Among the rows of one device and type, the fastest comes first.
inline const std::vector<MmaInstruction>& mma_instructions() {
  static const auto& table = *new auto([] {
    std::vector<MmaInstruction> rows;
    detail::tiles::add_nvidia_rows(rows);
    detail::tiles::add_amd_rows(rows);
    detail::tiles::add_intel_rows(rows);
    for (const Type type : {f32, f64, i32}) rows.push_back(multiply_add_instruction(type));
    return rows;
  }());
  return table;
}

/// The rows that a device says it has for operands of this type, best first. The last is plain multiply-adds.
/// Rows that would cut floats to TF32 are left out.
inline std::vector<MmaInstruction> mma_instructions(const DeviceInfo& device, Type operands) {
  std::vector<MmaInstruction> rows;
  for (const MmaInstruction& row : mma_instructions()) {
    if (!row.is_plain() && !row.is_tf32 && row.operand_type == operands && row.isa.is_on(device)) rows.push_back(row);
  }
  rows.push_back(multiply_add_instruction(operands));
  return rows;
}

/// An `Isa::architecture`'s best row for operands of this type, where 0 stands for plain multiply-adds.
/// Throws ParameterError if it has none.
inline const MmaInstruction& mma_instruction(int architecture, Type operands) {
  const Type wanted = architecture == 0 ? detail::tiles::widened(operands) : operands;
  for (const MmaInstruction& row : mma_instructions()) {
    if (row.isa.architecture == architecture && row.operand_type == wanted) return row;
  }
  throw ParameterError("architecture " + std::to_string(architecture) + " has no instruction for " + operands.name());
}

/// Throws ParameterError if there is no row of this name.
inline const MmaInstruction& mma_instruction(const std::string& name) {
  std::vector<std::string> names;
  for (const MmaInstruction& row : mma_instructions()) names.push_back(row.name);
  return mma_instructions()[detail::find_name<ParameterError>("instruction", name, names)];
}

}  // namespace kgen
