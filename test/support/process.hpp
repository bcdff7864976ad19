// Temporary folders and other programs.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>

#include "kgen/golden/shell.hpp"

namespace kgen::test {

using detail::golden::shell_word;

inline std::string read_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(in), {}};
}

inline void write_file(const std::filesystem::path& path, const std::string& text) {
  detail::golden::write_text(path, text);
}

/// A new folder, removed with all it holds at the end of the scope.
class TemporaryFolder {
 public:
  [[nodiscard]] const std::filesystem::path& path() const { return scratch_.folder(); }
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }

 private:
  detail::golden::Scratch scratch_;
};

/// Makes a new, empty folder the current one while it lives.
class InTemporaryFolder {
 public:
  InTemporaryFolder() { std::filesystem::current_path(folder_.path()); }
  InTemporaryFolder(const InTemporaryFolder&) = delete;
  InTemporaryFolder& operator=(const InTemporaryFolder&) = delete;
  ~InTemporaryFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  TemporaryFolder folder_;
};

/// Sets an environment variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

struct CommandResult {
  int status = 0;  // the exit status, or 128 plus a signal's number
  std::string out;
  std::string err;
};

inline CommandResult run_command(const std::string& command) {
  const TemporaryFolder folder;
  const std::string line = "(" + command + ") >" + shell_word(folder / "out") + " 2>" + shell_word(folder / "err");
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(folder / "out"),
          read_file(folder / "err")};
}

/// The running test binary, as a word for the shell.
inline std::string this_program() { return shell_word(std::filesystem::read_symlink("/proc/self/exe")); }

/// The program cache on, in a new folder.
struct FreshCache {
  TemporaryFolder folder;
  ScopedVariable mode{"KGEN_CACHE", "on"};
  ScopedVariable place{"KGEN_CACHE_DIR", folder.path()};
};

/// Says that a test, or a part of one, cannot run on this machine. scripts/test lists these lines.
inline void skip(const std::string& reason) { std::cout << "SKIPPED: " << reason << std::endl; }

/// Whether a program is on the PATH. If it is not, says that the test is skipped.
inline bool have_program(const std::string& name) {
  if (run_command("command -v " + shell_word(name)).status == 0) return true;
  skip(name + " is not installed");
  return false;
}

}  // namespace kgen::test
