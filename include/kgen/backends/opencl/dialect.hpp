// OpenCL C 1.2.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kgen/backends/opencl/complex_as_reals.hpp"
#include "kgen/backends/opencl/halves.hpp"
#include "kgen/backends/opencl/sub_groups.hpp"
#include "kgen/emit/entry_points.hpp"
#include "kgen/passes/lower/expand.hpp"
#include "kgen/passes/lower/pointer_offsets.hpp"
#include "kgen/passes/lower/wide_ids.hpp"

namespace kgen::detail {

constexpr Syntax opencl_syntax() {
  Syntax s;
  s.half_pointee = "half";
  s.struct_definition = "typedef struct $1{\n$2} $0;\n";
  s.struct_literal = "($0){$1}";
  s.aligned = "__attribute__((aligned($0)))";
  s.infinity = "INFINITY";
  s.nan = "NAN";
  s.vector_literal = "($0)($1)";
  s.load_vector = "vload$0(0, $1)";
  s.store_vector = "vstore$0($2, 0, $1)";
  s.pointer_spaces = s.array_spaces = {"", "__global ", "__local ", "__constant "};
  s.restrict_keyword = "restrict";
  // A C99 `inline` function that is not static has no definition to call, if the compiler declines to inline it.
  s.inline_helper = "static inline ";
  s.registers_hint = "#pragma promote_to_registers";
  s.queries = {"get_global_id($0)",   "get_local_id($0)",   "get_group_id($0)",
               "get_global_size($0)", "get_local_size($0)", "get_num_groups($0)"};
  s.barriers = {"barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)",
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"};
  s.fences = {"mem_fence(CLK_LOCAL_MEM_FENCE)", "mem_fence(CLK_GLOBAL_MEM_FENCE)",
              "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"};
  s.mad = "mad";
  s.wraps_shift_counts = true;
  return s;
}

class OpenClDialect : public Dialect {
 public:
  static constexpr Lowering lowerings[] = {lower_moving_pointers, lower_wide_ids, lower_to_style};

  explicit OpenClDialect(const Target& target) : Dialect(opencl_syntax(), target) {
    if (is_nvidia()) ptx::require_warp_size(target);
  }

  void notice(Type type) override {
    if (type.element() == f16_native) add_once(extensions_, "cl_khr_fp16");
    if (uses_double_ || type.real().element() != f64) return;
    uses_double_ = true;
    add_once(extensions_, "cl_khr_fp64");
  }

  [[nodiscard]] Frame frame(const Module& module, const std::string& preamble) const override {
    Frame frame{"", preamble, "", joined(module.build_options, " "), module.extensions};
    for (const std::string& extension : extensions_) add_once(frame.extensions, extension);
    std::string_view standard;
    for (const std::string& extension : frame.extensions) {
      if (extension == "cl_khr_subgroups" && standard.empty()) standard = target().opencl_3 ? "CL3.0" : "CL2.0";
      if (extension == "__opencl_c_subgroups") standard = "CL3.0";
      // These have no pragma, and clang warns of one.
      if (extension == "cl_khr_subgroup_shuffle" || starts_with(extension, "__opencl_c_")) continue;
      frame.opening += cat({frame.opening.empty() ? "\n" : "", "#pragma OPENCL EXTENSION ", extension, " : enable\n"});
    }
    if (!standard.empty() && frame.build_options.find("-cl-std=") == std::string::npos)
      frame.build_options += cat({frame.build_options.empty() ? "" : " ", "-cl-std=", standard});
    return frame;
  }

  [[nodiscard]] std::string qualifiers(const Function& function, const Codes& work_group) const override {
    std::string attributes;
    for (const std::string& attribute : function.attributes) attributes += cat({"__attribute__((", attribute, "))\n"});
    if (!function.is_kernel) return attributes + helper_qualifier();
    if (const int lanes = target().intel_sub_group_size; lanes > 0)
      attributes += cat({"__attribute__((intel_reqd_sub_group_size(", std::to_string(lanes), ")))\n"});
    const bool first = target().attribute_first;
    if (work_group.empty()) return first ? attributes + "__kernel " : "__kernel " + attributes;
    const std::string size = cat({"__attribute__((reqd_work_group_size(", listed(work_group), ")))"});
    return first ? cat({attributes, size, " __kernel\n"}) : cat({"__kernel ", size, "\n", attributes});
  }

  std::string parameter(const Function& /*function*/, const Symbol& argument, const std::string& name,
                        const std::string& usual, std::string& /*prologue*/) override {
    if (kind_of(argument) == ArgumentKind::sampler) return "sampler_t " + name;
    if (kind_of(argument) != ArgumentKind::image) return usual;
    return cat({argument.memory.writable ? "__write_only " : "__read_only ", argument.type.name(), " ", name});
  }

  Code own_operation(Opcode op, Type result, const Codes& operands) override {
    const Code& a = operands[0];
    if (const Type vector = result.is_complex() ? result : a.type; is_held_as_reals(vector))
      return ComplexAsReals(*this, vector).apply(op, result, operands);
    if (op == Opcode::min || op == Opcode::max)
      return call(cat({result.is_floating() ? "f" : "", op == Opcode::min ? "min" : "max"}), result, operands);
    if (result.lanes() == 1 || result.is_complex()) return {};
    if (op == Opcode::select) return call("select", result, {operands[2], operands[1], a});
    if (op == Opcode::convert) {
      const bool true_becomes_one = a.type.is_mask() && !result.is_mask();
      return call("convert_" + type_name(result), result, {true_becomes_one ? prefixed("-", a.type, a) : a});
    }
    if (op != Opcode::broadcast) return {};
    return construct(result,
                     {result.is_mask() ? cast(integer_type(lane_bytes(result), false), prefixed("-", i32, a)) : a});
  }

  Code own_load(const Expr& place, PrintPart print) override { return OpenClHalves(*this, place, print).load(); }
  Code own_store(const Expr& place, const Code& value, PrintPart print) override {
    return OpenClHalves(*this, place, print).store(value);
  }

  Code builtin(const Expr& how, Type result, const Codes& arguments) override {
    const std::string_view name = facts_of(how.builtin).name;
    const Type type = arguments[0].type;
    if (how.builtin == Builtin::abs && !is_narrow(type) && !type.is_unsigned() &&
        how.operands[0]->range.least == range_of(type).least) {
      // PoCL's takes the most negative number to overflow. A test of the sign would become llvm.abs, which Oclgrind
      // lacks.
      return support_call(name, Layer::function, result, arguments, [&](const Codes& parameters) {
        const std::string bits = bit_cast(result, parameters[0]).text;
        return cat({"return min(", bits, ", -", bits, ");"});
      });
    }
    if (how.builtin == Builtin::native_exp2 && is_nvidia()) {
      if (result.lanes() > 1)
        return lanewise(name, result, arguments, [&](const Codes& lanes) { return builtin(how, f32, lanes); });
      return support_call(name, Layer::scalar_function, result, arguments,
                          [](const Codes&) { return ptx::native_exp2("__asm__"); });
    }
    if (how.builtin != Builtin::smoothstep || !is_nvidia() || type.element() != f64)
      return call(name, result, arguments);
    // NVIDIA's is computed in float.
    return support_call(name, Layer::function, result, arguments, [&](const Codes&) {
      return cat(
          {"const ", type_name(result), " t = clamp((c - a) / (b - a), 0.0, 1.0);\nreturn t * t * (3.0 - 2.0 * t);"});
    });
  }

  Code special_conversion(const Expr& how, Type result, const Code& value) override {
    const std::string name = cat({"convert_", type_name(result), conversion_suffix(how)});
    // Where either side has 64 bits, NVIDIA's instruction turns a NaN into the most negative number.
    const bool misses_nan = is_nvidia() && how.op == Opcode::saturate && value.type.is_floating() &&
                            (lane_bits(value.type) == 64 || lane_bits(result) == 64);
    if (!misses_nan) return call(name, result, {value});
    return support_call(name, Layer::function, result, {value}, [&](const Codes&) {
      return cat({"return ", name, "(a != a ? (", type_name(value.type), ")(0) : a);"});
    });
  }

  Code bit_cast(Type result, const Code& value) override { return call("as_" + type_name(result), result, {value}); }

  Code atomic(const Expr& how, const Codes& arguments) override {
    const bool wide = how.type.bytes() == 8;
    const AtomicOp op = how.atomic;
    if (is_nvidia() && how.type.is_floating() && op != AtomicOp::exchange &&
        (!wide || target().compute_capability >= 60))
      return atomic_by_ptx(how, arguments);
    const bool is_extended = op >= AtomicOp::min && op <= AtomicOp::bit_xor;
    if (wide) add_once(extensions_, is_extended ? "cl_khr_int64_extended_atomics" : "cl_khr_int64_base_atomics");
    const std::string_view prefix = wide ? "atom_" : "atomic_";
    if (how.type.is_integer()) return call(cat({prefix, name_of(op)}), how.type, arguments);
    // OpenCL 1.2 has no atomics on floats, so swap in the result's bits until no other work-item came between.
    return support_call(cat({"atomic_", name_of(op)}), Layer::function, how.type, arguments, [&](const Codes&) {
      const std::string bits = wide ? "ulong" : "uint";
      const std::string real = type_name(how.type);
      const std::string pointer = pointer_name(wide ? u64 : u32, {arguments[0].source->memory.space, true, true});
      const std::string next =
          op == AtomicOp::exchange ? "b" : cat({"as_", real, op == AtomicOp::add ? "(before) + b" : "(before) - b"});
      return cat({pointer, " bits = (", pointer, ")a;\n", bits,
                  " before, seen = *bits;\ndo {\n  before = seen;\n  seen = ", prefix, "cmpxchg(bits, before, as_",
                  bits, "(", next, "));\n} while (seen != before);\nreturn as_", real, "(before);"});
    });
  }

  Code sub_group(const Expr& how, const Codes& operands) override {
    return opencl_sub_group(*this, how, operands, extensions_);
  }

  [[nodiscard]] std::string half_conversion(bool to_half) const override {
    if (target().sub_groups == SubGroups::warps) return ptx::half_conversion("__asm__", to_half);
    return to_half ? "ushort bits;\nvstore_half(a, 0, (half*)&bits);\nreturn bits;"
                   : "return vload_half(0, (const half*)&a);";
  }

  [[nodiscard]] std::string assembly(const Stmt& how, const Codes& operands) const override {
    return ptx::statement("__asm__", how.text, how, operands,
                          [](const Code& pointer) { return shared_address(pointer); });
  }

 private:
  [[nodiscard]] bool is_nvidia() const { return target().sub_groups == SubGroups::warps; }

  static Code shared_address(const Code& local_pointer) { return prefixed("(uint)(size_t)", u32, local_pointer); }

  /// Adds or subtracts a float or a double.
  Code atomic_by_ptx(const Expr& how, const Codes& arguments) {
    const std::string name = cat({"atomic_", name_of(how.atomic)});
    return support_call(name, Layer::function, how.type, arguments, [&](const Codes& parameters) {
      const bool local = arguments[0].source->memory.space == Space::local;
      const std::string address = local ? shared_address(parameters[0]).text : "a";
      return cat({type_name(how.type), " before;\n",
                  ptx::atomic_add("__asm__", how.type, local, address, how.atomic == AtomicOp::add ? "b" : "-b"),
                  "return before;"});
    });
  }

  std::vector<std::string> extensions_;  // that the printed code needs
  bool uses_double_ = false;
};

}  // namespace kgen::detail
