// Gives each of the author's names a C++ name: the same one, unless C++, its headers or the DSL need it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kgen/ir/reserved.hpp"

namespace kgen::tools::importer {

class CppNames {
 public:
  /// It is free again when its scope closes, unless it `lasts`. No name hides another.
  std::string declare(const std::string& wanted, bool lasts = false) {
    std::string stem = wanted;
    while (detail::starts_with(stem, "__") || (stem.size() > 1 && stem[0] == '_' && stem[1] < 'a')) stem.erase(0, 1);
    if (!detail::is_identifier(stem)) stem = "unnamed";
    if (is_needed(stem)) stem += "_";
    std::string name = stem;
    for (int suffix = 2; !visible_.insert(name).second; suffix++)
      name = stem + (stem.back() == '_' ? "" : "_") + std::to_string(suffix);
    if (!lasts) scoped_.push_back(name);
    return name;
  }

  [[nodiscard]] bool is_visible(const std::string& name) const { return visible_.count(name) > 0; }

  [[nodiscard]] std::size_t open_scope() const { return scoped_.size(); }
  void close_scope(std::size_t opened) {
    for (; scoped_.size() > opened; scoped_.pop_back()) visible_.erase(scoped_.back());
  }

 private:
  static bool is_needed(const std::string& name) {
    static const std::set<std::string_view> defined{
#include "cpp_macros.inc"
    };
    constexpr std::string_view of_the_dsl =
        " i8 u8 i16 u16 i32 u32 i64 u64 f16 f16_native f32 f64 boolean convert saturate bit_cast broadcast make_vector"
        " in_hex address_bits any all sin cos floor Access Addressing Aliasing Align Atomic Bind Builder Check Clobber"
        " Coordinates Fence Filter Image Parameters Program Rounding Sampler Space Type Value WorkGroup Terms "
        "Constants ";
    return (detail::is_keyword(name) && name != "kernel") || detail::lists(of_the_dsl, name) || defined.count(name) > 0;
  }

  std::set<std::string> visible_;
  std::vector<std::string> scoped_;
};

}  // namespace kgen::tools::importer
