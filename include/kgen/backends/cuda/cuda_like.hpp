// The C++ of CUDA and of the languages that follow it, without any one vendor's instructions. It needs no header, and
// lives in a namespace, where OpenCL's type names hide CUDA's narrower ones.
#pragma once

#include <string>
#include <string_view>

#include "kgen/backends/cuda/builtins.hpp"
#include "kgen/emit/dialect.hpp"
#include "kgen/emit/entry_points.hpp"
#include "kgen/passes/lower/expand.hpp"
#include "kgen/passes/lower/pointer_offsets.hpp"

namespace kgen::detail {

constexpr Syntax cuda_syntax() {
  Syntax s;
  s.signed_byte = "signed char";
  s.signed_long = "long long";
  s.long_suffix = "LL";
  s.struct_definition = "struct $1$0 {\n$2};\n";
  s.struct_literal = "$0{$1}";
  s.aligned = "__align__($0)";
  // NVRTC has no macro or built-in for these that is a constant.
  s.infinity = "(1.0f / 0.0f)";
  s.nan = "(0.0f / 0.0f)";
  s.array_spaces = {"", "", "__shared__ ", "static __constant__ "};
  s.restrict_keyword = "__restrict__";
  s.helper = "static __device__ ";
  s.inline_helper = "static __device__ __forceinline__ ";
  s.queries = {"((ulong)blockIdx.$1 * blockDim.$1 + threadIdx.$1)",
               "threadIdx.$1",
               "blockIdx.$1",
               "((ulong)gridDim.$1 * blockDim.$1)",
               "blockDim.$1",
               "gridDim.$1"};
  s.barriers = {"__syncthreads()", "__syncthreads()", "__syncthreads()"};
  s.fences = {"__threadfence_block()", "__threadfence()", "__threadfence()"};
  s.launch_note = "A block is a work-group, and the grid is the global size divided by it.\n";
  return s;
}

class CudaLikeDialect : public Dialect {
 public:
  static constexpr Lowering lowerings[] = {lower_moving_pointers, lower_to_style};

  using Dialect::Dialect;

  void notice(Type type) override {
    if (type.element() == f16_native)
      throw DslError(where(), "arithmetic in half exists only in the OpenCL target: use f16, which computes in float");
  }

  [[nodiscard]] Frame frame(const Module& module, const std::string& preamble) const override {
    return {preamble +
                "\nnamespace kgen_generated {\n\nusing uchar = unsigned char;\nusing ushort = unsigned short;\n"
                "using uint = unsigned int;\nusing ulong = unsigned long long;\n",
            "",
            "\n}  // namespace kgen_generated\n",
            joined(module.build_options, " "),
            {}};
  }

  [[nodiscard]] std::string qualifiers(const Function& function, const Codes& work_group) const override {
    if (!function.is_kernel) return helper_qualifier();
    if (work_group.empty()) return "extern \"C\" __global__ ";
    Code threads = work_group[0];
    for (std::size_t i = 1; i < work_group.size(); i++) {
      if (work_group[i].text != "1") threads = infix(Opcode::multiply, i32, threads, work_group[i]);
    }
    return cat({"extern \"C\" __global__ __launch_bounds__(", launch_bounds(function, threads), ")\n"});
  }

  /// There is one block of shared memory that is sized at launch, so each such argument is an offset into it.
  std::string parameter(const Function& function, const Symbol& argument, const std::string& /*name*/,
                        const std::string& usual, std::string& prologue) override {
    const ArgumentKind kind = kind_of(argument);
    if (kind == ArgumentKind::image || kind == ArgumentKind::sampler)
      throw DslError(argument.where,
                     cat({"'", argument.name, "': images and samplers exist only in the OpenCL target"}));
    if (kind != ArgumentKind::local_memory || !function.is_kernel) return usual;
    if (prologue.empty()) prologue = "  extern __shared__ __align__(128) uchar kgen_shared[];\n";
    const std::string offset = "kgen_offset" + std::to_string(argument.id);
    prologue +=
        cat({"  ", usual, " = (", pointer_name(argument.type, argument.memory), ")(kgen_shared + ", offset, ");\n"});
    return "const uint " + offset;
  }

  /// The further functions with C linkage. A namespace does not keep a kernel from clashing with them.
  [[nodiscard]] bool has_taken(std::string_view name, bool for_kernel) const override {
    if (!for_kernel) return false;
    constexpr std::string_view functions =
        " clock64 cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx fdivide labs llabs llmax llmin llrint llround lrint lround"
        " nearbyint norm3d norm4d normcdf normcdfinv rcbrt rhypot rnorm rnorm3d rnorm4d scalbln scalbn sincospi ullmax"
        " ullmin umax umin ";
    return lists(functions, name) || (ends_with(name, "f") && lists(functions, name.substr(0, name.size() - 1)));
  }

  Code builtin(const Expr& how, Type result, const Codes& arguments) override {
    const std::string_view name = facts_of(how.builtin).name;
    const Type type = arguments[0].type;
    if (!facts_of(how.builtin).is_lanewise()) {
      return support_call(name, Layer::function, result, arguments, [&](const Codes&) {
        return returning(cuda_across_lanes(how.builtin, type), type.element());
      });
    }
    if (result.lanes() > 1) {
      return lanewise(name, result, arguments,
                      [&](const Codes& lanes) { return builtin(how, result.element(), lanes); });
    }
    const char* formula = cuda_formula(how.builtin, type);
    if (formula == nullptr) return call(cat({name, type == f32 ? "f" : ""}), result, arguments);
    return support_call(name, Layer::scalar_function, result, arguments,
                        [&](const Codes&) { return returning(formula, type); });
  }

  Code special_conversion(const Expr& how, Type result, const Code& value) override {
    const std::string stem = cat({"to_", result.name(), conversion_suffix(how), "_from"});
    if (result.lanes() > 1) {
      return lanewise(stem, result, {value},
                      [&](const Codes& lanes) { return special_conversion(how, result.element(), lanes[0]); });
    }
    return support_call(stem, Layer::scalar_function, result, {value}, [&](const Codes&) {
      return returning(
          cuda_conversion(value.type, result, how.op == Opcode::saturate, static_cast<Rounding>(how.option)), result);
    });
  }

  Code bit_cast(Type result, const Code& value) override {
    if (value.type == f32 && result == u32) return call("__float_as_uint", result, {value});
    if (value.type == u32 && result == f32) return call("__uint_as_float", result, {value});
    return support_call(cat({"as_", result.name(), "_from"}), Layer::function, result, {value}, [&](const Codes&) {
      return cat({"union {\n  ", type_name(value.type), " from;\n  ", type_name(result),
                  " to;\n} bits = {a};\nreturn bits.to;"});
    });
  }

  Code atomic(const Expr& how, const Codes& arguments) override {
    const AtomicOp op = how.atomic;
    const Type type = how.type;
    // CUDA's 64-bit atomics take unsigned integers, except where the sign matters.
    const bool by_bits =
        (type == i64 && op != AtomicOp::min && op != AtomicOp::max) || (type == f64 && op == AtomicOp::exchange);
    const Type native = by_bits ? u64 : type;
    Codes operands{prefixed(cat({"(", type_name(native), "*)"}), native, arguments[0])};
    for (std::size_t i = 1; i < arguments.size(); i++)
      operands.push_back(by_bits ? bit_cast(u64, arguments[i]) : arguments[i]);
    if (op == AtomicOp::subtract)
      operands[1] = prefixed("-", native, type == i32 ? cast(u32, operands[1]) : operands[1]);
    static constexpr const char* names[] = {"Add", "Add", "Exch", "Min", "Max", "And", "Or", "Xor", "CAS"};
    const Code before = call(cat({"atomic", names[static_cast<int>(op)]}), native, operands);
    return by_bits ? bit_cast(type, before) : before;
  }

 protected:
  /// The arguments of `__launch_bounds__`, for a block of this many threads.
  [[nodiscard]] virtual std::string launch_bounds(const Function& kernel, const Code& threads) const = 0;

  static std::string shuffle_name(SubGroupOp op) {
    return op == SubGroupOp::broadcast ? "__shfl" : replaced(name_of(op), "sub_group_shuffle", "__shfl");
  }

 private:
  std::string returning(std::string formula, Type type) {
    if (type.is_integer()) {
      const std::uint64_t largest = UINT64_MAX >> (64 - lane_bits(type) + (type.is_unsigned() ? 0 : 1));
      formula = replaced(formula, "$MIN", type.is_unsigned() ? "($T)0" : "($T)(-$MAX - 1)");
      formula = replaced(formula, "$MAX", cat({"($T)", std::to_string(largest), "ULL"}));
      formula = replaced(formula, "$U", type_name(integer_type(lane_bytes(type), true)));
      formula = replaced(formula, "$W", type_name(integer_type(8, type.is_unsigned())));
    }
    formula = replaced(replaced(formula, "$B", std::to_string(lane_bits(type))), "$f", type == f32 ? "f" : "");
    formula = replaced(replaced(formula, "$PI", "($T)3.14159265358979324"), "$NAN", syntax().nan);
    formula = replaced(formula, "$T", type_name(type));
    return ends_with(formula, ";") ? formula : cat({"return ", formula, ";"});
  }
};

}  // namespace kgen::detail
