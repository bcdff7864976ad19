// Sizes and values as people type them: numbers, names and arithmetic, as in `ceil_div(n, WPT) x 4`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "kgen/support/error.hpp"
#include "kgen/support/spelling.hpp"

namespace kgen::tools::compare {

/// The formula that each name stands for.
using Names = std::map<std::string, std::string>;

class Formula {
 public:
  /// Formulas with commas between them.
  static std::vector<long double> list(const std::string& text, const Names& names) {
    return Formula(text, names, 0).all(false);
  }

  /// One to three sizes, with commas or crosses between them.
  static std::vector<std::size_t> sizes(const std::string& text, const Names& names) {
    Formula formula(detail::replaced(text, "\xC3\x97", " x "), names, 0);  // the multiplication sign
    std::vector<std::size_t> sizes;
    for (const long double size : formula.all(true)) {
      if (!(size >= 1 && size <= 0x1p48L) || size != std::floor(size))
        formula.refuse("a size is a whole number from 1 up");
      sizes.push_back(static_cast<std::size_t>(size));
    }
    if (sizes.size() > 3) formula.refuse("there are at most three sizes");
    return sizes;
  }

 private:
  Formula(const std::string& text, const Names& names, int depth)
      : text_(detail::replaced(text, "\xC2\xA0", " ")), names_(names), depth_(depth) {}

  [[noreturn]] void refuse(const std::string& cause) const { throw ArgumentError("in '" + text_ + "': " + cause); }

  std::vector<long double> all(bool crosses) {
    std::vector<long double> values{sum()};
    while (take(',') || (crosses && (take('x') || take('X')))) values.push_back(sum());
    if (at_ < text_.size()) refuse("'" + text_.substr(at_) + "' is unexpected");
    return values;
  }

  bool take(char letter) {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    if (at_ == text_.size() || text_[at_] != letter) return false;
    ++at_;
    return true;
  }

  long double sum() {
    for (long double value = product();;) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  long double product() {
    for (long double value = operand();;) {
      if (take('*')) {
        value *= operand();
      } else if (take('/')) {
        value /= operand();
      } else {
        return value;
      }
    }
  }

  long double operand() {
    if (++depth_ > 32) refuse("it is nested too deeply");
    const long double value = take('-') ? -operand() : take('+') ? operand() : take('(') ? closed(sum()) : word();
    --depth_;
    return value;
  }

  long double closed(long double value) {
    if (!take(')')) refuse("a ')' is missing");
    return value;
  }

  long double word() {
    if (at_ < text_.size() && (detail::is_digit(text_[at_]) || text_[at_] == '.')) return number();
    const std::size_t start = at_;
    while (at_ < text_.size() && detail::is_word_letter(text_[at_])) ++at_;
    const std::string name = text_.substr(start, at_ - start);
    if (name.empty()) refuse("a number or a name is missing");
    if ((name == "ceil_div" || name == "round_up") && take('(')) {
      const long double value = sum();
      if (!take(',')) refuse(name + " takes two numbers");
      const long double step = closed(sum());
      return std::ceil(value / step) * (name == "round_up" ? step : 1);
    }
    const auto found = names_.find(name);
    if (found == names_.end()) {
      if (name == "inf" || name == "nan") return std::strtold(name.c_str(), nullptr);
      refuse(name + " is not a macro or a scalar that has been given a value");
    }
    Names others = names_;  // so that a name cannot stand for itself
    others.erase(name);
    const std::vector<long double> values = Formula(found->second, others, depth_ + 3).all(false);
    if (values.size() != 1) refuse(name + " is not one number");
    return values[0];
  }

  long double number() {
    if (text_[at_] == '0' && at_ + 1 < text_.size() && detail::is_digit(text_[at_ + 1]))
      refuse("a number starts with a zero: write it without thousands separators");
    char* end = nullptr;
    const long double value = std::strtold(&text_[at_], &end);
    if (end == &text_[at_]) refuse("a number is missing");
    at_ = std::min(text_.find_first_not_of("fFuUlL", static_cast<std::size_t>(end - text_.data())), text_.size());
    return value;
  }

  std::string text_;
  const Names& names_;
  int depth_;
  std::size_t at_ = 0;
};

}  // namespace kgen::tools::compare
