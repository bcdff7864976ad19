// CUDA C++, for NVRTC and nvcc.
#pragma once

#include <string>
#include <string_view>

#include "kgen/backends/cuda/cuda_like.hpp"
#include "kgen/backends/ptx/deferred.hpp"
#include "kgen/backends/ptx/inline.hpp"

namespace kgen::detail {

class CudaDialect : public CudaLikeDialect {
 public:
  explicit CudaDialect(const Target& target) : CudaLikeDialect(cuda_syntax(), target) {
    ptx::require_warp_size(target);
  }

  [[nodiscard]] bool has_taken(std::string_view name, bool for_kernel) const override {
    return is_macro(name) || CudaLikeDialect::has_taken(name, for_kernel);
  }

  Code builtin(const Expr& how, Type result, const Codes& arguments) override {
    if (how.builtin != Builtin::native_exp2 || result.lanes() > 1)
      return CudaLikeDialect::builtin(how, result, arguments);
    return support_call("native_exp2", Layer::scalar_function, result, arguments,
                        [](const Codes&) { return ptx::native_exp2("asm"); });
  }

  Code sub_group(const Expr& how, const Codes& operands) override {
    return call(shuffle_name(how.sub_group) + "_sync", how.type, {{"0xffffffffu", u32}, operands[0], operands[1]});
  }

  [[nodiscard]] std::string half_conversion(bool to_half) const override {
    return ptx::half_conversion("asm", to_half);
  }

  [[nodiscard]] std::string assembly(const Stmt& how, const Codes& operands) const override {
    return ptx::statement("asm", undeferred(how.text), how, operands, [](const Code& pointer) {
      return Code{cat({"(uint)__cvta_generic_to_shared(", pointer.text, ")"}), u32, Binding::prefix};
    });
  }

 private:
  [[nodiscard]] std::string launch_bounds(const Function& kernel, const Code& threads) const override {
    return kernel.groups_per_unit > 0 ? cat({threads.text, ", ", std::to_string(kernel.groups_per_unit)})
                                      : threads.text;
  }

  static bool is_macro(std::string_view name) {
    if (!starts_with(name, "cuda") && !starts_with(name, "CU") && !starts_with(name, "NV_")) return false;
    return starts_with_any(name,
                           {"CUDART",      "CUDA_IPC_",  "CU_UUID_",       "NV_",        "cudaArray", "cudaCpu",
                            "cudaDevice",  "cudaEvent",  "cudaExternal",   "cudaGraph",  "cudaHost",  "cudaInit",
                            "cudaInvalid", "cudaIpc",    "cudaKernelNode", "cudaMem",    "cudaNvSci", "cudaOccupancy",
                            "cudaPeer",    "cudaStream", "cudaSurface",    "cudaTexture"});
  }
};

}  // namespace kgen::detail
