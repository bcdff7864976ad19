// The code of docs/kernels.md and docs/testing.md.
#include <doctest/doctest.h>

#include <string>

#include "kgen/golden.hpp"
#include "kgen/kernels/transpose.hpp"
#include "support/process.hpp"

namespace golden_manual {

struct BlurParameters {
  KGEN_PARAMETERS((int, wpt, "WPT", 1, tuned(1, 4), "Work per thread"))
};

kgen::Program blur(kgen::Type /*real*/, const BlurParameters& p) {
  kgen::Program program;
  const kgen::Value wpt = p.define(program).wpt;
  program.kernel("blur").output("out", kgen::i32)[0] = wpt;
  return program;
}

TEST_CASE("the manual generates a transpose") {
#include "manual/kernels/transpose.inc"
  CHECK(source.find("double8") != std::string::npos);
}

TEST_CASE("the manual's golden test writes its snapshots, and then passes") {
  const kgen::test::InTemporaryFolder folder;
  kgen::test::write_file("blur.cl", "__kernel void blur(__global int* out) { out[0] = WPT; }\n");
  for (const char* refresh : {"1", "0"}) {
    const kgen::test::ScopedVariable variable("KGEN_REFRESH_SNAPSHOTS", refresh);
#include "manual/testing/golden.inc"
  }
}

}  // namespace golden_manual
