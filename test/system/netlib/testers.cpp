// Netlib's BLAS testers (Debian's libblas-test), run against kgen::Blas through the shim.
#include <doctest/doctest.h>

#include <cctype>
#include <filesystem>
#include <regex>
#include <string>
#include <vector>

#include "support/device.hpp"
#include "support/process.hpp"

namespace netlib_testers {

using namespace kgen::test;
using Names = std::vector<std::string>;

bool installed() {
  if (std::filesystem::exists(KGEN_NETLIB_DIR "/xblat3s")) return true;
  skip("Netlib's testers are not installed (libblas-test)");
  return false;
}

std::string upper(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

bool holds(const std::string& text, const std::string& pattern) { return std::regex_search(text, std::regex(pattern)); }

/// The packaged input. A sweep takes sizes that reach whole tiles.
std::string input_for(const std::string& name) {
  std::string packaged = read_file(KGEN_NETLIB_DIR "/" + name + ".in");
  if (!sweeping()) return packaged;
  return std::regex_replace(packaged, std::regex(R"(\n[\d ]+VALUES OF N\n)"), "\n0 1 7 17 33 65\n");
}

Names all_matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

CommandResult run_tester(const TemporaryFolder& folder, const std::string& program, const std::string& input) {
  write_file(folder / "input", input);
  CommandResult result = run_command("cd " + shell_word(folder.path()) +
                                     " && OPENBLAS_NUM_THREADS=1 LD_PRELOAD=" + shell_word(KGEN_NETLIB_SHIM) + " " +
                                     shell_word(KGEN_NETLIB_DIR "/" + program) + " <input");
  INFO(result.out, result.err);
  REQUIRE(result.status == 0);
  return result;
}

/// The testers exit with 0 whatever they find, so their report is what counts.
void check_level(char precision, char level, std::size_t routine_count) {
  const std::string name = precision + std::string("blat") + level;
  const TemporaryFolder folder;
  const CommandResult result = run_tester(folder, std::string("xblat") + level + precision, input_for(name));
  const std::string report = read_file(folder / (name + ".out"));
  INFO(report, result.err);
  CHECK_FALSE(holds(report, R"(\*\*\*\*\*|SUSPECT)"));
  const Names routines = all_matches(input_for(name), R"((\w+) +T PUT F FOR NO TEST)");
  CHECK(routines.size() == routine_count);
  const std::string counts = upper(result.err);
  for (const std::string& full_name : routines) {
    CAPTURE(full_name);
    CHECK(holds(report, full_name + " +PASSED THE TESTS OF ERROR-EXITS"));
    std::smatch made;
    std::smatch served;
    REQUIRE(std::regex_search(report, made, std::regex(full_name + R"( +PASSED THE COMPUTATIONAL TESTS \( *(\d+))")));
    REQUIRE(std::regex_search(counts, served, std::regex("KGEN SERVED " + full_name + R"( (\d+))")));
    CHECK(std::stoi(served[1]) > std::stoi(made[1]));  // the error exits come on top
  }
}

TEST_SUITE("device") {
  TEST_CASE("Netlib's testers pass level 1") {
    if (!installed()) return;
    for (const std::string precision : {"s", "d", "c", "z"}) {
      const TemporaryFolder folder;
      const CommandResult result = run_tester(folder, "xblat1" + precision, "");
      INFO(result.out, result.err);
      const Names routines = all_matches(result.out, R"(subprogram number +\d+ +(\w+))");
      CHECK(routines.size() >= 10);
      for (const std::string& routine : routines) {
        CHECK(holds(result.out, routine + R"(\s+-+ PASS)"));
        CHECK(holds(upper(result.err), "KGEN SERVED " + routine + " "));
      }
    }
  }

  TEST_CASE("Netlib's testers pass level 2") {
    if (!installed()) return;
    for (const char precision : {'s', 'd'}) check_level(precision, '2', 16);
    for (const char precision : {'c', 'z'}) check_level(precision, '2', 17);
  }

  TEST_CASE("Netlib's testers pass level 3") {
    if (!installed()) return;
    for (const char precision : {'s', 'd'}) check_level(precision, '3', 6);
    for (const char precision : {'c', 'z'}) check_level(precision, '3', 9);
  }
}

}  // namespace netlib_testers
