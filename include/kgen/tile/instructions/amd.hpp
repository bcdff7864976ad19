// AMD's WMMA, MFMA and dot products, as clang's built-ins, which OpenCL C and HIP share. The layouts are those of AMD's
// matrix instruction calculator.
#pragma once

#include <string>
#include <vector>

#include "kgen/tile/instruction.hpp"

namespace kgen::detail::tiles {

inline Isa amd_isa(int architecture, int lanes, bool (*is_on)(const DeviceInfo&)) {
  return {architecture, is_on, lanes, "$0 = __builtin_amdgcn_ds_bpermute(4 * ($2 ^ $1), $0);"};
}

/// A call on vectors of `element`, which are made from the operands' words.
inline std::string amd_call(const MmaInstruction& row, const std::string& element, const char* options) {
  const auto vector_of = [](const std::string& type, std::size_t count) {
    return "typedef " + type + " __attribute__((ext_vector_type(" + std::to_string(count) + ")))";
  };
  const std::size_t elements = row.a.register_count();
  const auto operand = [&](const std::string& list) {
    return elements == 1 ? list : "__builtin_bit_cast(Operand, (Words){" + list + "})";
  };
  const std::string operands = elements == 1 ? ""
                                             : vector_of("unsigned", elements / 2) + " Words;\n  " +
                                                   vector_of(element, elements) + " Operand;\n  ";
  return "{\n  " + operands + vector_of(row.accumulator_type.name(), row.c.register_count()) +
         " Accumulator;\n  const Accumulator d = __builtin_amdgcn_" + row.name + "(" + operand("$a") + ", " +
         operand("$b") + ", (Accumulator){$c}" + options + ");\n  $d\n}";
}

inline void add_amd_rows(std::vector<MmaInstruction>& rows) {
  using Layouts = MmaInstruction::Layouts;
  const Isa rdna3 = amd_isa(1100, 32, [](const DeviceInfo& device) { return starts_with(device.name, "gfx11"); });
  const Isa rdna4 = amd_isa(1200, 32, [](const DeviceInfo& device) { return starts_with(device.name, "gfx120"); });
  const Isa cdna = amd_isa(900, 64, [](const DeviceInfo& device) {
    return starts_with(device.name, "gfx90a") || starts_with(device.name, "gfx94");
  });
  const auto add = [&](const char* builtin, const Isa& isa, Type type, const Layouts& layouts) {
    MmaInstruction& row = rows.emplace_back(builtin, isa, type, type.arithmetic(), layouts, "");
    row.text = amd_call(row, type == f16 ? "__fp16" : "short", isa.lanes == 64 ? ", 0, 0, 0" : "");
  };
  const Layouts gfx11{"16:m 2:0 / 16:k", "16:n 2:0 / 16:k", "16:n 2:m / 8:2m"};
  add("wmma_f32_16x16x16_f16_w32", rdna3, f16, gfx11);
  add("wmma_f32_16x16x16_bf16_w32", rdna3, bf16, gfx11);
  const Layouts gfx12{"16:m 2:4k / 4:k 2:8k", "16:n 2:4k / 4:k 2:8k", "16:n 2:8m / 8:m"};
  add("wmma_f32_16x16x16_f16_w32_gfx12", rdna4, f16, gfx12);
  add("wmma_f32_16x16x16_bf16_w32_gfx12", rdna4, bf16, gfx12);
  const Layouts mfma{"16:m 4:4k / 4:k", "16:n 4:4k / 4:k", "16:n 4:4m / 4:m"};
  add("mfma_f32_16x16x16f16", cdna, f16, mfma);
  add("mfma_f32_16x16x16bf16_1k", cdna, bf16, mfma);
  add("mfma_f32_32x32x8f16", cdna, f16, {"32:m 2:4k / 4:k", "32:n 2:4k / 4:k", "32:n 2:4m / 4:m 4:8m"});
  add("mfma_f32_16x16x4f32", cdna, f32, {"16:m 4:k /", "16:n 4:k /", "16:n 4:4m / 4:m"});
  add("mfma_f64_16x16x4f64", cdna, f64, {"16:m 4:k /", "16:n 4:k /", "16:n 4:m / 4:4m"});

  const Layouts dot{"/ 4:k", "/ 4:k", "/"};
  const Isa rdna = amd_isa(1100, 32, [](const DeviceInfo& device) {
    return starts_with(device.name, "gfx11") || starts_with(device.name, "gfx120");
  });
  rows.emplace_back("sudot4", rdna, i8, i32, dot, "$c = __builtin_amdgcn_sudot4(true, $a, true, $b, $c, false);");
  rows.emplace_back("sdot4", cdna, i8, i32, dot, "$c = __builtin_amdgcn_sdot4($a, $b, $c, false);");
}

}  // namespace kgen::detail::tiles
