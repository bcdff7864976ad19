#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tool.hpp"
#include "tools/compare/formula.hpp"

namespace compare_tool_test {

using kgen::test::contains;
using kgen::test::write_file;
const kgen::test::Tool compare("kgen-compare");

TEST_CASE("sizes are formulas") {
  using kgen::tools::compare::Formula;
  using Sizes = std::vector<std::size_t>;
  const kgen::tools::compare::Names names{{"n", "1000"}, {"WPT", "(2 + 1)"}, {"loop", "loop"}};
  for (const char* text : {"500x4", "500, 4", "n/2 X WPT+1", "500×4", "5e2,0x4"})
    CHECK(Formula::sizes(text, names) == Sizes{500, 4});
  CHECK(Formula::sizes("round_up(n / WPT, 64), ceil_div(n, WPT)", names) == Sizes{384, 334});
  for (const char* text : {"n/WPT", "1,024", "0", "-4", "4x", "m", "loop", "(4", "1x1x1x1", "4/0"})
    CHECK_THROWS_AS(Formula::sizes(text, names), kgen::ArgumentError);
}

struct Files {
  kgen::test::InTemporaryFolder folder;

  Files() {
    write_file("old.cl", "__kernel void twice(__global int* x, long far) { x[get_global_id(0)] *= 2; }\n");
    write_file("new.cl",
               "\xEF\xBB\xBF__kernel void doubled(__global int* y, long far) {\r\n"
               "  y[get_global_id(0) + far] *= FACTOR;\r\n}\r\n");
  }
};

TEST_CASE_FIXTURE(Files, "kgen-compare names what is wrong with its flags and its plan") {
  CHECK(contains(compare.refusal("old.cl new.cl"), "give the global size"));
  CHECK(contains(compare.refusal("old.cl absent.cl --global 4"), "absent.cl: cannot read it"));
  CHECK(contains(compare.refusal("old.cl new.cl --global 4 --arg far"), "write 'far' as NAME=VALUE"));
  write_file("plan.json", R"({"launches": [{"globl": 4}]})");
  CHECK(compare.refusal("old.cl new.cl --plan plan.json") == "plan.json: unknown field 'globl'; did you mean global?");
}

TEST_SUITE("device") {
  TEST_CASE_FIXTURE(Files, "kgen-compare's status says whether they agree") {
    const std::string flags = "old.cl new.cl --global 64 --seconds 0.01 --arg far=0 ";
    CHECK(contains(compare(flags + "-D FACTOR=2"), "They agree.\n"));

    write_file("x.bin", std::string(252, '\0') + std::string("\5\0\0\0", 4));
    const auto sweep = compare.run(flags + "-DFACTOR=2,3 --data x=x.bin --json");
    CHECK(sweep.status == 1);
    const auto second = nlohmann::json::parse(sweep.out.substr(sweep.out.find('\n')));
    CHECK(second["defines"]["FACTOR"] == "3");
    CHECK(second["buffers"][0]["first"] == 63);
    CHECK(second["buffers"][0]["ulps"] == 5);

    CHECK(contains(compare.refusal(flags + "-D FACTOR=2 --size y=9"), "unknown argument 'y'"));
    CHECK(contains(compare.refusal(flags + "-D FACTOR=2 --fill x=0.5"), "0.5 does not fit in int"));
    const auto unbuilt = compare.run(flags);
    CHECK(unbuilt.status == 2);
    CHECK(contains(unbuilt.err, "new.cl:2"));
  }

  TEST_CASE_FIXTURE(Files, "kgen-compare survives a kernel that crashes, and blames its side") {
    const std::string flags = " --global 64 -D FACTOR=2 --arg far=1e14 --device cpu";
    const auto result = compare.run("old.cl new.cl" + flags);
    if (contains(result.err, "no OpenCL device matches"))
      return kgen::test::skip("there is no CPU device for a kernel to crash");
    CHECK(result.status == 1);
    CHECK(contains(result.out, "new.cl crashed"));
    CHECK(contains(compare.refusal("new.cl old.cl" + flags), "new.cl crashed"));
  }

  TEST_CASE_FIXTURE(Files, "kgen-compare runs the manual's plan") {
    write_file("plan.json",
#include "manual/compare/plan.inc"
    );
    std::filesystem::create_directory("my kernels");
    write_file("my kernels/number.h", "#define NUMBER int\n");
    write_file("my kernels/sum.cl", R"(
      #include "number.h"
      __kernel void sum(int n, __global const int* in, __global int* out) {
        if (get_local_id(0) != 0) return;
        NUMBER total = 0;
        for (int i = get_group_id(0); i < n; i += get_num_groups(0)) total += in[i];
        out[get_group_id(0)] = total;
      })");
    const std::string out = compare("'my kernels/sum.cl' 'my kernels/sum.cl' --plan plan.json -D GROUP=16 --seconds 0");
    CHECK(contains(out, "sum(n=256, in=partial, out=total) on 16 in groups of 16\n"));
    CHECK(contains(out, "partial: int[256]  identical (256 written)\n"));
  }
}

}  // namespace compare_tool_test
