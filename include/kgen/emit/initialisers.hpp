// Prints the first values of an array.
#pragma once

#include <string>
#include <vector>

#include "kgen/emit/dialect.hpp"
#include "kgen/emit/wrapping.hpp"

namespace kgen::detail {

/// One value of `type`, from as many codes as it takes: a table lists its vectors and structs scalar by scalar.
inline Code next_value(Dialect& dialect, Type type, const Code*& next) {
  if (next->type == type) return *next++;
  Codes parts;
  const Record* record = data_of(type).record;
  if (record == nullptr) {
    for (int lane = 0; lane < type.lanes(); lane++) parts.push_back(*next++);
    return dialect.construct(type, parts);
  }
  for (const RecordField& field : record->fields) {
    Codes elements;
    for (int i = 0; i == 0 || i < field.count; i++) elements.push_back(next_value(dialect, field.type, next));
    parts.push_back(field.count == 0 ? elements[0] : Code{cat({"{", listed(elements), "}"}), field.type});
  }
  return {cat({"{", listed(parts), "}"}), type};
}

/// `operands` are those of the declaration: the extents, and then the values.
inline std::string initialiser(Dialect& dialect, const Symbol& array, const Codes& operands,
                               const std::string& indent) {
  const std::size_t rank = array.shape.size();
  std::string text = "{";
  std::size_t line_start = 0;
  const Code* next = operands.begin() + rank;
  for (std::size_t i = 0; next != operands.end(); i++) {
    std::string value = next_value(dialect, array.type, next).text;
    std::size_t row = 1;
    for (std::size_t dimension = rank - 1; dimension > 0; dimension--) {
      row *= static_cast<std::size_t>(array.shape[dimension]);
      value = cat({i % row == 0 ? "{" : "", value, (i + 1) % row == 0 || next == operands.end() ? "}" : ""});
    }
    const bool breaks = i == 0 || value[0] == '{' || text.size() - line_start + value.size() + 2 > source_width;
    if (breaks) line_start = text.size();
    text += cat({breaks ? "\n  " + indent : " ", value, ","});
  }
  return cat({text, "\n", indent, "}"});
}

}  // namespace kgen::detail
