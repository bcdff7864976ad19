// libclang hides a swizzle's lanes, which clauses a `for` has, loop hints and attributes. Inside a macro there are no
// tokens to read them from either. But clang can print a declaration, and its text has them all, in the tree's order.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "kgen/support/text.hpp"
#include "tools/import/clang.hpp"

namespace kgen::tools::importer {

class Printed {
 public:
  struct Clauses {
    bool has_first;
    bool has_step;
  };

  Printed() = default;
  explicit Printed(CXCursor declaration) : text_(taken(clang_getCursorPrettyPrinted(declaration, nullptr))) {
    blank_out_quotes();
    for (std::size_t at = 0; at < text_.size();) {
      if (!detail::is_word_letter(text_[at])) {
        at++;
        continue;
      }
      const std::size_t start = at;
      const bool is_number = detail::is_digit(text_[start]);
      while (at < text_.size() && (detail::is_word_letter(text_[at]) || (is_number && text_[at] == '.'))) at++;
      if (!is_number) note(text_.substr(start, at - start), start, at);
    }
  }

  bool is_kernel = false;
  std::deque<std::string> accessors;  // what follows each `.` and `->`
  std::deque<Clauses> loops;
  std::deque<std::string> hints;  // for each loop that has one: the count, "" for all, or "?" if it is no unrolling
  std::vector<std::string> attributes;

 private:
  void blank_out_quotes() {
    char quote = 0;
    for (std::size_t at = 0; at < text_.size(); at++) {
      if (quote == 0 || text_[at] == quote) {
        quote = quote == 0 && (text_[at] == '"' || text_[at] == '\'') ? text_[at] : '\0';
      } else {
        if (text_[at] == '\\') text_[at++] = ' ';
        text_[at] = ' ';
      }
    }
  }

  /// What is inside the parentheses that open at `at`.
  [[nodiscard]] std::string enclosed(std::size_t at) const {
    std::size_t end = at;
    for (int depth = 0; end < text_.size(); end++) {
      depth += text_[end] == '(' ? 1 : text_[end] == ')' ? -1 : 0;
      if (depth == 0) break;
    }
    return end > at ? text_.substr(at + 1, end - at - 1) : "";
  }

  void note(const std::string& word, std::size_t start, std::size_t end) {
    const std::string_view before = std::string_view(text_).substr(0, start);
    if (detail::ends_with(before, ".") || detail::ends_with(before, "->")) return accessors.push_back(word);
    if (word == "__kernel" || word == "kernel") is_kernel = true;
    if (word == "__attribute__" && start < body_) attributes.push_back(enclosed(end + 1));
    if (word == "for" || word == "while" || word == "do") {
      if (hint_) hints.push_back(*hint_);
      hint_.reset();
    }
    if (word == "for") {
      const std::string clauses = enclosed(end + 1);
      loops.push_back({!detail::starts_with(clauses, ";"), !detail::ends_with(clauses, ";")});
    }
    if (word == "opencl_unroll_hint") hint_ = enclosed(end) == "0" ? "" : enclosed(end);
    if (word != "pragma" || !detail::ends_with(before, "#")) return;
    const std::string line = text_.substr(end + 1, text_.find('\n', end) - end - 1);
    const std::size_t count = line.find('(');
    if (detail::starts_with(line, "nounroll") || line.find("unroll(disable)") != std::string::npos) {
      hint_ = "1";
    } else if (line.find("unroll") != std::string::npos) {
      hint_ = count == std::string::npos || detail::lists(" enable full ", enclosed(end + 1 + count))
                  ? ""
                  : enclosed(end + 1 + count);
    } else if (!hint_) {
      hint_ = "?";
    }
  }

  std::string text_;
  std::size_t body_ = text_.find("{\n");
  std::optional<std::string> hint_;
};

}  // namespace kgen::tools::importer
