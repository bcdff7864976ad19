// Literals that read back exactly, whatever the locale.
#pragma once

#include <cfloat>
#include <charconv>
#include <cstdint>
#include <string>

#include "kgen/emit/dialect.hpp"

namespace kgen::detail {

template <class... Arguments>
std::string digits(Arguments... arguments) {
  char buffer[32];
  return {buffer, std::to_chars(buffer, buffer + sizeof buffer, arguments...).ptr};
}

inline Code signed_text(const std::string& text, Type type) {
  return {text, type, text[0] == '-' ? Binding::prefix : Binding::postfix};
}

inline Code real_literal(Dialect& dialect, Type type, double real) {
  if (type == f16_native) return dialect.cast(type, real_literal(dialect, f32, real));
  if (!(real >= -DBL_MAX && real <= DBL_MAX)) {
    const Code special = signed_text(
        cat({real < 0 ? "-" : "", real < 0 || real > 0 ? dialect.syntax().infinity : dialect.syntax().nan}), f32);
    return type == f32 ? special : dialect.cast(type, special);
  }
  const std::string text = type == f32 ? digits(static_cast<float>(real)) : digits(real);
  return signed_text(cat({text, text.find_first_of(".e") == std::string::npos ? ".0" : "", type == f32 ? "f" : ""}),
                     type);
}

inline Code integer_literal(Dialect& dialect, Type type, std::int64_t number, bool in_hex) {
  const std::string text = in_hex && number >= 0 ? "0x" + digits(number, 16) : std::to_string(number);
  if (lane_bits(type) < 32) return dialect.cast(type, signed_text(text, i32));
  const std::string_view suffix = lane_bits(type) == 64 ? dialect.syntax().long_suffix : "";
  if (type.is_unsigned()) {
    // Large unsigned numbers are masks and hash constants, which people know in hexadecimal.
    const auto bits = static_cast<std::uint64_t>(number);
    return {cat({bits >= 0xffff ? "0x" + digits(bits, 16) : text, suffix.empty() ? "u" : "U", suffix}), type};
  }
  // C has no literal for the most negative number: its magnitude would not fit.
  if (number == (suffix.empty() ? INT32_MIN : INT64_MIN))
    return {cat({"(", std::to_string(number + 1), suffix, " - 1)"}), type};
  return signed_text(cat({text, suffix}), type);
}

inline Code literal(Dialect& dialect, const Expr& expr) {
  if (kind_of(expr.type) == Kind::sampler) return {expr.text, expr.type, Binding::bit_or};
  if (expr.type.is_mask()) return {expr.number != 0 ? "true" : "false", expr.type};
  return expr.known ? integer_literal(dialect, expr.type, expr.number, expr.in_hex)
                    : real_literal(dialect, expr.type, expr.real);
}

inline std::string string_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    // An escaped second question mark keeps a trigraph from forming.
    if (letter == '"' || letter == '\\' || (letter == '?' && quoted.back() == '?')) quoted += '\\';
    if (letter == '\n') {
      quoted += "\\n";
    } else if (code < ' ' || code > '~') {
      quoted += cat({"\\", digits(code + 01000, 8).substr(1)});
    } else {
      quoted += letter;
    }
  }
  return quoted + "\"";
}

/// Any text as `//` lines, from which none of it can escape.
inline std::string comment_lines(std::string_view text, std::string_view indent) {
  std::string lines;
  const std::string unified = replaced(replaced(std::string(text), "\r\n", "\n"), "\r", "\n");
  for (std::size_t start = 0; start < unified.size();) {
    const std::size_t end = unified.find('\n', start);
    std::string line = unified.substr(start, end - start);
    for (char& letter : line) {
      if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7f') letter = ' ';
    }
    line.erase(line.find_last_not_of(' ') + 1);
    const bool would_continue = ends_with(line, "\\") || ends_with(line, "?\?/");
    lines += cat({indent, line.empty() ? "//" : "// ", line, would_continue ? " //" : "", "\n"});
    start = end == std::string::npos ? end : end + 1;
  }
  return lines;
}

}  // namespace kgen::detail
