// Runs one of the built programs as a user would.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "support/process.hpp"

namespace kgen::test {

class Tool {
 public:
  explicit Tool(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] std::string path() const { return shell_word(KGEN_BINARY_DIR "/bin/" + name_); }
  [[nodiscard]] CommandResult run(const std::string& arguments) const { return run_command(path() + " " + arguments); }

  /// What it prints, having succeeded.
  std::string operator()(const std::string& arguments) const {
    const CommandResult result = run(arguments);
    CHECK_MESSAGE(result.status == 0, arguments, ": ", result.err);
    return result.out;
  }

  /// The cause that it gives, having exited with status 2 and printed nothing else.
  [[nodiscard]] std::string refusal(const std::string& arguments) const {
    const CommandResult result = run(arguments);
    CAPTURE(arguments);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    const std::string prefix = name_ + ": ";
    if (result.err.rfind(prefix, 0) != 0) return "no cause, but: " + result.err;
    return result.err.substr(prefix.size(), result.err.size() - prefix.size() - 1);
  }

 private:
  std::string name_;
};

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace kgen::test
