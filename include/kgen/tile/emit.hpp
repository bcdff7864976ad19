// Puts an instruction set's own spellings into a kernel.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "kgen/kgen.hpp"
#include "kgen/tile/isa.hpp"

namespace kgen::detail::tiles {

/// One instruction of a set, with the attribute that the set needs.
inline void emit_instruction(Builder& k, const Isa& isa, std::string_view text, const std::vector<Bind>& operands) {
  const std::vector<std::string>& attributes = recorder_of(k).function().attributes;
  if (isa.attribute != nullptr && std::count(attributes.begin(), attributes.end(), isa.attribute) == 0)
    k.attribute(isa.attribute);
  isa.is_ptx ? k.assembly(text, operands) : k.raw(text, operands);
}

}  // namespace kgen::detail::tiles
