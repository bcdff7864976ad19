// Names types as a Syntax spells them, and gathers the types and functions that a source defines for its own use.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kgen/emit/code.hpp"
#include "kgen/emit/syntax.hpp"
#include "kgen/ir/statement.hpp"
#include "kgen/ir/target.hpp"
#include "kgen/support/callback.hpp"

namespace kgen::detail {

/// Definitions are printed in this order, and each uses only those before it.
enum class Layer { vector, complex_vector, scalar_function, function, lanewise_function };

class Definitions {
 public:
  Definitions(const Syntax& syntax, const Target& target) : syntax_(syntax), target_(target) {}
  Definitions(const Definitions&) = delete;
  Definitions& operator=(const Definitions&) = delete;
  virtual ~Definitions() = default;

  [[nodiscard]] const Syntax& syntax() const { return syntax_; }
  [[nodiscard]] const Target& target() const { return target_; }

  /// The author's line that is being printed.
  [[nodiscard]] Location where() const { return where_; }
  void move_to(Location where) { where_ = where; }

  /// Told of every type that is printed.
  virtual void notice(Type /*type*/) {}

  [[nodiscard]] bool has_vectors() const { return syntax_.vector_literal != nullptr; }
  /// Whether the language lacks this vector, so that the source defines it and its operations.
  [[nodiscard]] bool is_struct_vector(Type type) const {
    return type.lanes() > 1 && (type.is_complex() || !has_vectors());
  }
  /// Whether it is a complex vector that is defined as a real one, which has 4, 8 or 16 lanes.
  [[nodiscard]] bool is_held_as_reals(Type type) const {
    const int lanes = type.lanes();
    return target_.complex_as_reals && has_vectors() && type.is_complex() && (lanes == 2 || lanes == 4 || lanes == 8);
  }

  [[nodiscard]] const char* helper_qualifier() const {
    return target_.inline_helpers ? syntax_.inline_helper : syntax_.helper;
  }
  [[nodiscard]] std::string aligned(std::size_t bytes) const {
    return filled(syntax_.aligned, {std::to_string(bytes)});
  }

  /// The type of a declaration. Storage formats are declared as their bits, since `half` variables need an extension.
  std::string type_name(Type type) {
    notice(type);
    if (const Record* record = data_of(type).record) return record->name;
    if (type.is_storage_only()) type = unsigned_twin(type);
    if (type.is_mask() && type.lanes() > 1) type = integer_type(lane_bytes(type), false, type.lanes());
    if (type.is_complex() && type.lanes() == 1) type = as_reals(type);
    if (type.lanes() == 1) return type == i8 ? syntax_.signed_byte : type == i64 ? syntax_.signed_long : type.name();
    if (is_struct_vector(type) && defined_.count({layer_of(type), type.name()}) == 0) define_vector(type);
    return type.name();
  }

  /// Whether arrays and fields hold this type as bits though pointers name it, so that their addresses need a cast.
  [[nodiscard]] bool is_declared_as_bits(Type type) const { return type == f16 && syntax_.half_pointee != nullptr; }

  std::string pointer_name(Type type, Memory memory) {
    const std::string_view space = syntax_.pointer_spaces[static_cast<int>(memory.space)];
    const bool implies_const = memory.space == Space::constant && !space.empty();
    return cat({memory.writable || implies_const ? "" : "const ", memory.is_volatile ? "volatile " : "", space,
                is_declared_as_bits(type) ? syntax_.half_pointee : type_name(type), "*"});
  }

  Code cast(Type type, const Code& value) { return prefixed(cat({"(", type_name(type), ")"}), type, value); }
  Code cast_to_pointer(Type type, Memory memory, const Code& pointer) {
    return prefixed(cat({"(", pointer_name(type, memory), ")"}), type, pointer);
  }

  /// A vector from its lanes, or a complex number from its parts.
  Code construct(Type type, const Codes& parts) {
    const bool is_struct = !has_vectors() || (is_struct_vector(type) && !is_held_as_reals(type));
    const char* pattern = is_struct ? syntax_.struct_literal : syntax_.vector_literal;
    const bool looks_like_cast = pattern[0] == '(';
    return {filled(pattern, {type_name(type), listed(parts)}), type,
            looks_like_cast ? Binding::prefix : Binding::postfix};
  }

  /// One lane of a vector. A scalar stands for every lane.
  Code lane(const Code& vector, int index) {
    if (vector.type.lanes() == 1) return vector;
    const Code picked = member(vector, lane_name(vector.type, index), vector.type.element());
    return vector.type.is_mask() ? cast(boolean, picked) : picked;
  }

  /// Calls a function of the source's own, defining it at first use. Its parameters are `a`, `b` and `c`, and
  /// `body` gives its lines. The types of the arguments complete its name, unless it is a C++ operator.
  Code support_call(std::string_view stem, Layer layer, Type result, const Codes& arguments,
                    Callback<std::string(const Codes&)> body) {
    const bool is_operator = starts_with(stem, "operator");
    std::string name = cat({is_operator ? "" : "kgen_", stem});
    Codes parameters;
    std::vector<std::string> declarations;
    std::size_t tagged = is_operator ? 0 : arguments.size();  // only repeats at the end can go unsaid
    while (tagged > 1 && arguments[tagged - 1].type == arguments[tagged - 2].type) tagged--;
    for (const Code& argument : arguments) {
      const bool pointer = argument.source != nullptr && argument.source->is_pointer;
      if (parameters.size() < tagged) name += cat({"_", tag(argument.type)});
      if (pointer) name += space_tag(argument.source->memory);
      parameters.push_back({std::string(1, "abc"[parameters.size()]), argument.type});
      declarations.push_back(
          cat({pointer ? pointer_name(argument.type, argument.source->memory) : "const " + type_name(argument.type),
               " ", parameters.back().text}));
    }
    const std::string signature = cat({name, "(", joined(declarations), ")"});
    if (defined_.count({layer, signature}) == 0) {
      defined_[{layer, signature}] = cat({helper_qualifier(), type_name(result), " ", signature, " {\n  ",
                                          replaced(body(parameters), "\n", "\n  "), "\n}\n"});
    }
    return call(name, result, arguments);
  }

  /// Likewise, for a function that applies a scalar operation to each lane.
  Code lanewise(std::string_view stem, Type result, const Codes& arguments, Callback<Code(const Codes&)> scalar) {
    return support_call(stem, Layer::lanewise_function, result, arguments, [&](const Codes& parameters) {
      std::string lines = cat({type_name(result), " r;\n"});
      for (int i = 0; i < result.lanes(); i++) {
        Codes lanes;
        for (const Code& parameter : parameters) lanes.push_back(lane(parameter, i));
        const Code value = scalar(lanes);
        const bool all_ones = result.is_mask() && has_vectors();
        lines +=
            cat({"r.", lane_name(result, i), " = ", all_ones ? prefixed("-", i32, value).text : value.text, ";\n"});
      }
      return lines + "return r;";
    });
  }

  /// A type's part in a support function's name.
  static std::string tag(Type type) {
    return type.is_mask() && type.lanes() > 1
               ? cat({integer_type(lane_bytes(type), false, type.lanes()).name(), "_mask"})
               : type.name();
  }

  /// The definitions in these layers, in an order that does not depend on the order of use.
  [[nodiscard]] std::string definitions(Layer first, Layer last) const {
    std::string text;
    for (const auto& [key, definition] : defined_) {
      if (key.first >= first && key.first <= last) text += cat({"\n", definition});
    }
    return text;
  }

  std::string struct_definition(std::string_view name, std::size_t alignment, std::string_view members) const {
    return filled(syntax_.struct_definition, {name, alignment > 0 ? aligned(alignment) + " " : "", members});
  }

 private:
  static Layer layer_of(Type vector) { return vector.is_complex() ? Layer::complex_vector : Layer::vector; }

  [[nodiscard]] std::string lane_name(Type vector, int index) const {
    return is_held_as_reals(vector) ? lane_names(16, {2 * index, 2 * index + 1}) : lane_names(vector.lanes(), {index});
  }

  static std::string space_tag(Memory memory) {
    static constexpr const char* spaces[] = {"_private", "_global", "_local", "_constant"};
    return cat({memory.writable ? "" : "_const", memory.is_volatile ? "_volatile" : "",
                spaces[static_cast<int>(memory.space)]});
  }

  void define_vector(Type type) {
    if (is_held_as_reals(type)) {
      const Type reals = as_reals(type);
      defined_[{layer_of(type), type.name()}] = cat({"typedef ", type_name(reals), " ", type.name(), ";\n"});
      return;
    }
    std::vector<std::string> lanes;
    for (int i = 0; i < type.lanes(); i++) lanes.push_back(lane_names(type.lanes(), {i}));
    const std::string members = cat({"  ", type_name(type.element()), " ", joined(lanes), ";\n"});
    defined_[{layer_of(type), type.name()}] = struct_definition(type.name(), type.alignment(), members);
  }

  Syntax syntax_;
  Target target_;
  Location where_;
  std::map<std::pair<Layer, std::string>, std::string> defined_;  // by name or signature
};

}  // namespace kgen::detail
