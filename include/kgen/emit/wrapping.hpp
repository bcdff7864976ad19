// Breaks a long statement into lines.
#pragma once

#include <string>
#include <string_view>

namespace kgen::detail {

inline constexpr std::size_t source_width = 120;

/// The space at which to end a line that has `room` columns: one after a comma or an operator, outside strings. The
/// fewer brackets around it the better, and then the later. Zero if there is none in the last four fifths of the room.
inline std::size_t line_break(std::string_view text, std::size_t room) {
  std::size_t best = 0;
  int best_rank = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at <= room && at < text.size(); at++) {
    const char letter = text[at];
    if (quoted && letter == '\\') at++;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == '(' || letter == '[' || letter == '{') depth++;
    if (letter == ')' || letter == ']' || letter == '}') depth--;
    if (letter != ' ' || at < room / 5) continue;
    const std::size_t looseness = std::string_view(";,=?:|&+-").find(text[at - 1]);
    const int rank = 2 * depth + (looseness >= 7 ? 1 : 0);
    if (looseness == std::string_view::npos || (best != 0 && rank > best_rank)) continue;
    best = at;
    best_rank = rank;
  }
  return best;
}

inline void append_wrapped(std::string& out, std::string_view indent, std::string_view text) {
  constexpr std::size_t least_room = 40;
  constexpr std::string_view continuation = "    ";
  for (std::string_view extra;; extra = continuation) {
    const std::size_t used = indent.size() + extra.size();
    const bool too_long = used + text.size() > source_width && used + least_room < source_width;
    const std::size_t end = too_long ? line_break(text, source_width - used) : 0;
    out.append(indent).append(extra).append(end == 0 ? text : text.substr(0, end)) += '\n';
    if (end == 0) return;
    text.remove_prefix(end + 1);
  }
}

}  // namespace kgen::detail
