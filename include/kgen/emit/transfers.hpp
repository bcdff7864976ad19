// Loads and stores that are more than an assignment: 16-bit floats, and vectors at any address.
#pragma once

#include <string>

#include "kgen/emit/dialect.hpp"

namespace kgen::detail {

class Transfers {
 public:
  explicit Transfers(Dialect& dialect) : dialect_(dialect) {}

  /// `first` points to the first lane.
  Code load_vector(Type type, const Code& first) {
    const std::string lanes = std::to_string(type.lanes());
    if (!dialect_.is_struct_vector(type)) return {cat({"vload", lanes, "(0, ", first.text, ")"}), type};
    return dialect_.support_call("vload" + lanes, Layer::function, type, {first}, [&](const Codes&) {
      Codes elements;
      for (int i = 0; i < type.lanes(); i++) elements.push_back({cat({"a[", std::to_string(i), "]"}), type.element()});
      return cat({"return ", dialect_.construct(type, elements).text, ";"});
    });
  }

  Code store_vector(const Code& value, const Code& first) {
    const std::string name = "vstore" + std::to_string(value.type.lanes());
    if (!dialect_.is_struct_vector(value.type)) return {cat({name, "(", value.text, ", 0, ", first.text, ")"}), Type()};
    return dialect_.support_call(name, Layer::function, Type(), {value, first}, [&](const Codes& parameters) {
      std::vector<std::string> lines;
      for (int i = 0; i < value.type.lanes(); i++) {
        lines.push_back(cat({"b[", std::to_string(i), "] = ", dialect_.lane(parameters[0], i).text, ";"}));
      }
      return joined(lines, "\n");
    });
  }

  /// Between floats and the bits of a storage format, in either direction.
  Code recode(Type result, const Code& value) {
    const std::string stem = cat({"to_", result.name(), "_from"});
    if (result.lanes() > 1) {
      return dialect_.lanewise(stem, result, {value},
                               [&](const Codes& lanes) { return recode(result.element(), lanes[0]); });
    }
    return dialect_.support_call(
        stem, Layer::scalar_function, result, {value}, [&](const Codes& parameters) -> std::string {
          if (result == f16) return by_ptx("ushort", R"x("cvt.rn.f16.f32 %0, %1;" : "=h"(r) : "f"(a))x");
          if (value.type == f16) return by_ptx("float", R"x("cvt.f32.f16 %0, %1;" : "=f"(r) : "h"(a))x");
          if (result == f32) return cat({"return ", dialect_.bit_cast(f32, {"(uint)a << 16", u32}).text, ";"});
          // Rounds to nearest even. A NaN is kept from rounding into an infinity.
          return cat(
              {"const uint bits = ", dialect_.bit_cast(u32, parameters[0]).text,
               ";\nreturn (ushort)(a != a ? (bits >> 16) | 0x40 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);"});
        });
  }

  /// Floats as a vector of `stored`, two lanes to a word.
  Code packed(Type stored, const Code& floats) {
    const Type words = u32.vector(stored.lanes() / 2);
    return dialect_.support_call(
        "pack_" + stored.element().name(), Layer::lanewise_function, words, {floats}, [&](const Codes& parameters) {
          const auto bits = [&](int lane) { return recode(stored.element(), dialect_.lane(parameters[0], lane)).text; };
          Codes pairs;
          for (int i = 0; i < stored.lanes(); i += 2)
            pairs.push_back({cat({bits(i), " | (uint)", bits(i + 1), " << 16"}), u32});
          return cat({"return ", dialect_.construct(words, pairs).text, ";"});
        });
  }

  Code unpacked(Type stored, const Code& words) {
    return dialect_.support_call(
        "unpack_" + stored.element().name(), Layer::lanewise_function, stored.arithmetic(), {words},
        [&](const Codes& parameters) {
          Codes floats;
          for (int i = 0; i < stored.lanes(); i++) {
            const std::string word = dialect_.lane(parameters[0], i / 2).text;
            floats.push_back(recode(f32, {cat({"(ushort)(", word, i % 2 == 0 ? ")" : " >> 16)"}), stored.element()}));
          }
          return cat({"return ", dialect_.construct(stored.arithmetic(), floats).text, ";"});
        });
  }

 private:
  /// The body of a function whose result, `r`, comes from one instruction.
  [[nodiscard]] std::string by_ptx(std::string_view result, std::string_view statement) const {
    return cat({result, " r;\n", dialect_.is_opencl() ? "__asm__(" : "asm(", statement, ");\nreturn r;"});
  }

  Dialect& dialect_;
};

}  // namespace kgen::detail
