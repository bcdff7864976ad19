// kgen/golden.hpp as the author of a family meets it.
#include <doctest/doctest.h>

#include "kgen/golden.hpp"
#include "support/process.hpp"

namespace kgen::test::user_family {

struct FillParameters {
  KGEN_PARAMETERS((int, start, "START", 1, tuned(1, 2), "The first value"),
                  (bool, ramp, "RAMP", false, problem(), "Count upwards"))
};

Program fill(Type type, const FillParameters& p) {
  Program program;
  const auto c = p.define(program);
  auto& k = program.kernel("fill");
  const auto out = k.output("out", type);
  const auto i = k.let("i", k.global_id(0));
  out[i] = p.ramp ? c.start + i : c.start;
  return program;
}

const Family& family() {
  static const Family one("fill", "Fills a buffer", {i32}, fill);
  return one;
}

constexpr const char* reference = R"(/* A comment may mention
#if without opening an arm. */
#ifndef START
  #define START 1
#endif
#if PRECISION != \
    32
  #error "int only"
#endif
__kernel void fill(__global int *out)
{
  const int i=(int)get_global_id(0);
#if RAMP
  out[i] = START + i;
#else
  out[i] = START;
#endif
})";

std::string failures_against(const std::string& text, const std::vector<Settings>& grid = {{}, {{"ramp", 1}}}) {
  const TemporaryFolder folder;
  write_file(folder / "it's here.cl", text);
  return golden_failures(family(), {{}, folder / "it's here.cl", grid});
}

std::string edited(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

TEST_CASE("a reference may differ in layout, comments, macros and line endings") {
  CHECK(failures_against(reference) == "");
  CHECK(failures_against("\xEF\xBB\xBF" + edited(reference, "\n", "\r\n")) == "");
}

TEST_CASE("nothing is folded, and a mismatch is a unified diff that names the variant") {
  const std::string report = failures_against(edited(reference, "START + i", "(START + i)"));
  CHECK(mentions(report, "+++ fill-int-RAMP=1\n@@"));
  CHECK(mentions(report, "\n-out [ i ] = ( 1 + i ) ;\n+out [ i ] = 1 + i ;\n"));
}

TEST_CASE("tokens are split as C splits them") {
  const std::vector<std::string> expected{"a", "++", "+", "1.5e-3f", "<<=", "\"x // y\"", "v", ".", "s0"};
  CHECK(detail::golden::tokens_of("a+++1.5e-3f<<=\"x // y\"\n v.s0") == expected);
}

TEST_CASE("an arm that the grid never reaches is reported with its line") {
  CHECK(mentions(failures_against(reference, {{}}), "here.cl:13: the grid never takes this arm"));
  CHECK(mentions(failures_against(reference, {{{"RAMP", 1}}}), "here.cl:15: the grid never takes this arm"));
  CHECK(mentions(failures_against(std::string("#if START == 1\n#endif\n") + reference), ":1: the grid never skips"));
}

TEST_CASE("a golden test that cannot work says why") {
  CHECK_THROWS_AS((void)golden_failures(family(), {}), ArgumentError);
  CHECK_THROWS_WITH_AS((void)golden_failures(family(), {{}, "absent.cl"}), "cannot read absent.cl", FileError);
  CHECK_THROWS_AS(failures_against(reference, {{{"RUMP", 1}}}), ParameterError);
  CHECK_THROWS_WITH_AS(failures_against(edited(reference, "    32", "64")), doctest::Contains("int only"), FileError);
}

TEST_CASE("a snapshot is written only on request, and must then match to the byte") {
  const TemporaryFolder folder;
  const GoldenTest test{folder / "new"};
  CHECK(mentions(golden_failures(family(), test), "fill-int.cl does not exist"));
  CHECK(!std::filesystem::exists(test.snapshots));

  {
    const ScopedVariable refresh("KGEN_REFRESH_SNAPSHOTS", "1");
    CHECK(golden_failures(family(), test) == "");
  }
  CHECK(golden_failures(family(), test) == "");

  const std::filesystem::path file = test.snapshots / "fill-int.cl";
  write_file(file, edited(read_file(file), "out[i] =", "out[i]  ="));
  CHECK(mentions(golden_failures(family(), test), "\n-  out[i]  = START;\n+  out[i] = START;\n"));
}

}  // namespace kgen::test::user_family
