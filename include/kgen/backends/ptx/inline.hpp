// Inline PTX, as NVIDIA's OpenCL C and CUDA both take it. `keyword` is how the language spells `asm`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kgen/emit/literals.hpp"

namespace kgen::detail::ptx {

inline void require_warp_size(const Target& target) {
  if (target.warp_size != 32)
    throw ParameterError("NVIDIA's warps have 32 lanes, not " + std::to_string(target.warp_size));
}

inline std::string half_conversion(std::string_view keyword, bool to_half) {
  return cat({to_half ? "ushort" : "float", " r;\n", keyword,
              to_half ? R"x(("cvt.rn.f16.f32 %0, %1;" : "=h"(r) : "f"(a));)x"
                      : R"x(("cvt.f32.f16 %0, %1;" : "=f"(r) : "h"(a));)x",
              "\nreturn r;"});
}

/// The lines of `native_exp2`. The compilers' own takes four instructions, three of them to keep subnormal results.
inline std::string native_exp2(std::string_view keyword) {
  return cat({"float r;\n", keyword, R"x(("ex2.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(a));)x", "\nreturn r;"});
}

/// A statement that replaces the 32-bit variable `word` with another lane's, which `b` picks.
inline std::string shuffle(std::string_view keyword, SubGroupOp op, std::string_view word) {
  const std::string_view mode = op == SubGroupOp::shuffle_up     ? "up"
                                : op == SubGroupOp::shuffle_down ? "down"
                                : op == SubGroupOp::shuffle_xor  ? "bfly"
                                                                 : "idx";
  return cat({keyword, " volatile(\"shfl.sync.", mode, ".b32 %0, %0, %1, ", mode == "up" ? "0" : "31",
              ", 0xffffffff;\" : \"+r\"(", word, ") : \"r\"(b));\n"});
}

/// A statement that adds a float or a double to memory, and leaves the old value in the variable `before`.
inline std::string atomic_add(std::string_view keyword, Type type, bool is_local, std::string_view address,
                              std::string_view addend) {
  const std::string_view real = type == f32 ? "f" : "d";
  return cat({keyword, " volatile(\"atom.", is_local ? "shared" : "global", ".add.", type == f32 ? "f32" : "f64",
              " %0, [%1], %2;\"\n    : \"=", real, "\"(before) : \"", is_local ? "r" : "l", "\"(", address, "), \"",
              real, "\"(", addend, ") : \"memory\");\n"});
}

/// An operand with its constraint. `shared_address` makes the 32-bit address of a pointer to local memory.
inline std::string constrained(Code code, Use use, Callback<Code(const Code&)> shared_address) {
  if (use == Use::immediate) return cat({"\"n\"(", code.text, ")"});
  const Expr& operand = *code.source;
  if (operand.is_pointer) code = operand.memory.space == Space::local ? shared_address(code) : code.as(u64);
  const std::size_t bytes = code.type.bytes();
  const char* letter = code.type == f32 ? "f" : code.type == f64 ? "d" : bytes == 2 ? "h" : bytes == 4 ? "r" : "l";
  return cat({"\"", !operand.is_place ? "" : use == Use::out ? "=" : "+", letter, "\"(", code.text, ")"});
}

/// The author's assembly, with `text` for its instructions. The compiler numbers outputs first, whatever their order.
inline std::string statement(std::string_view keyword, const std::string& text, const Stmt& stmt, const Codes& operands,
                             Callback<Code(const Code&)> shared_address) {
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  List<std::size_t> numbers;
  bool touches_memory = stmt.clobbers_memory;
  for (std::size_t i = 0; i < operands.size(); i++) {
    std::vector<std::string>& list = stmt.operands[i]->is_place ? outputs : inputs;
    numbers.push_back(list.size());
    list.push_back(constrained(operands[i], stmt.uses[i], shared_address));
    touches_memory = touches_memory || stmt.operands[i]->is_pointer;
  }
  const std::string numbered = with_placeholders(replaced(text, "%", "%%"), [&](std::size_t i) {
    return "%" + std::to_string(numbers[i] + (stmt.operands[i]->is_place ? 0 : outputs.size()));
  });
  return cat({keyword, " volatile(", string_literal(numbered), " :", outputs.empty() ? "" : " ", joined(outputs), " :",
              inputs.empty() ? "" : " ", joined(inputs), touches_memory ? " : \"memory\"" : "", ");"});
}

}  // namespace kgen::detail::ptx
