// The programs of examples/own_family.
#include <doctest/doctest.h>

#include "tool.hpp"

namespace own_family_test {

using kgen::test::contains;
const kgen::test::Tool dump("example-own-dump");
const kgen::test::Tool tune("example-own-tune");

TEST_CASE("a user's own family gets the dump command line, and need not be named on it") {
  CHECK(contains(dump("group=128 -p d"), "#define GROUP 128"));
  CHECK(dump("scale -DEACH=4") == dump("EACH=4"));
  CHECK(contains(dump("--help"), "EACH=2    Elements for each work-item (such as 1, 2, 4, 8)"));
  CHECK(dump.refusal("GROUP=256 EACH=8") == "GROUP*EACH=2048 must be at most 1024");
  CHECK(dump.refusal("GRUOP=1") == "unknown parameter 'GRUOP'; did you mean GROUP?");
}

TEST_SUITE("device") {
  TEST_CASE("a user's own family is tuned, and dumped with the result") {
    const kgen::test::TemporaryFolder folder;
    const std::string file = kgen::test::shell_word(folder / "scale.json");
    const std::string said = tune(file);
    CHECK(dump("--tuning " + file) == dump(said.substr(0, said.find(" is "))));
  }
}

}  // namespace own_family_test
