// Whether a compiler can build a source without reading a file, which a cache's key could not see into. Every doubt
// counts as no.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kgen/support/text.hpp"

namespace kgen::detail {

/// Compilers take control characters and Unicode's spaces for blanks.
inline std::size_t after_blanks(std::string_view text, std::size_t at) {
  const auto is_blank = [](unsigned char letter) {
    return (letter <= ' ' || letter > '~') && letter != '\n' && letter != '\r';
  };
  while (at < text.size() && is_blank(static_cast<unsigned char>(text[at]))) ++at;
  return at;
}

/// Joins the lines that end in a backslash or its trigraph, as the preprocessor first does.
inline std::string spliced(std::string_view text) {
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t backslash = text[at] == '\\' ? 1 : text[at] == '?' && text.substr(at, 3) == "?\?/" ? 3 : 0;
    const std::size_t end = backslash == 0 ? at : after_blanks(text, at + backslash);
    if (backslash > 0 && end < text.size() && (text[end] == '\n' || text[end] == '\r')) {
      at = std::min(text.size(), text.find_first_not_of("\r\n", end));
    } else {
      lines += text[at++];
    }
  }
  return lines;
}

inline bool may_name_a_file(const std::string& source) {
  const std::string joined_lines = spliced(source);
  const std::string_view text = joined_lines;
  // ccache refuses any file that spells this directive out.
  constexpr const char* include_binary = ".\x69ncbin";
  for (const std::string_view word : {"__has_include", "__has_embed", include_binary, ".include"}) {
    if (text.find(word) != std::string_view::npos) return true;
  }
  for (const std::string_view hash : {"#", "%:", "?\?="}) {
    for (std::size_t at = text.find(hash); at != std::string_view::npos; at = text.find(hash, at + 1)) {
      const std::string_view rest = text.substr(after_blanks(text, at + hash.size()));
      // A comment may hide any directive.
      if (starts_with_any(rest, {"include", "import", "embed", "/*"})) return true;
    }
  }
  return false;
}

/// Compilers have too many options that read a file to list them, so this lists those that do not.
inline bool may_read_a_file(const std::string& option) {
  const std::size_t start = option.find_first_not_of("\"'\\");
  if (start == std::string::npos) return false;
  if (option[start] != '-') return option[start] == '@';  // else the value of the option before it
  const std::string name = option.substr(start, option.find('=') - start);
  if (starts_with_any(name, {"-D", "-U", "-O", "-cl-"})) return false;
  if (starts_with(name, "-W")) return name.find(',') != std::string::npos;  // -Wp, passes options on
  return !lists(
      " w g G nv-verbose std use_fast_math fmad ftz prec-div prec-sqrt maxrregcount lineinfo generate-line-info "
      "restrict"
      " extra-device-vectorization default-device define-macro undefine-macro disable-warnings ",
      name.substr(std::min(name.size(), name.find_first_not_of('-'))));
}

inline bool is_self_contained(const std::string& source, const std::string& options) {
  const std::vector<std::string> words = words_of(options);
  return !may_name_a_file(source) && !may_name_a_file(options) &&
         std::none_of(words.begin(), words.end(), may_read_a_file);
}

}  // namespace kgen::detail
