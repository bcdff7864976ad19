// Division by a reciprocal, against the host's.
#include "kgen/blocks/divisor.hpp"

#include <doctest/doctest.h>

#include <climits>
#include <random>
#include <vector>

#include "support/runner.hpp"

namespace divisor_test {

using namespace kgen;
using namespace kgen::test;

TEST_SUITE("device") {
  TEST_CASE("a Divisor is exact on both sides of its multiples, up to the largest int") {
    std::mt19937 random(1);
    std::vector<int> divisors = {1, 2, 3, 65535, 65536, 65537, INT_MAX - 1, INT_MAX};
    while (divisors.size() < 500) divisors.push_back(static_cast<int>(random() >> (2 + random() % 30)) + 1);
    std::vector<int> pairs;
    std::vector<int> expected;
    for (const int by : divisors) {
      const int last = INT_MAX / by * by;
      for (const int number : {0, by - 1, by, last - 1, last, INT_MAX, static_cast<int>(random() >> 1U)}) {
        pairs.insert(pairs.end(), {number, by});
        expected.insert(expected.end(), {number / by, number / 7});
      }
    }

    Program program;
    Builder& k = program.kernel("divide");
    const Pointer pair = k.output("pairs", i32) + 2 * k.global_id(0);
    const Value number = k.let("number", pair[0]);
    const Divisor by(k, "by", pair[1]);
    pair[0] = by.quotient(number);
    pair[1] = Divisor(k, "seven", 7).quotient(number);
    Runner(program).run("", {pairs}, Grid(pairs.size() / 2));
    CHECK(pairs == expected);
  }
}

}  // namespace divisor_test
