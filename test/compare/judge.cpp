// Verdicts on results that are made up here, since a device cannot be told when to race.
#include "kgen/compare/judge.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "kgen/runtime/host_argument.hpp"

namespace judge_test {

using namespace kgen::detail::comparing;
using Verdict = kgen::ComparedBuffer::Verdict;

/// `runs` are the original's results.
template <class T>
kgen::ComparedBuffer judged(const std::vector<std::vector<T>>& runs, const std::vector<T>& result,
                            const kgen::ComparePlan& plan = {}) {
  const auto bytes = [](const std::vector<T>& values) { return kgen::TestInput::data(values).bytes; };
  Judge judge(element_of(kgen::type_of<T>()), bytes(std::vector<T>(result.size())), bytes(runs[0]));
  for (const std::vector<T>& run : runs) judge.witness(bytes(run));
  return judge(bytes(result), plan);
}

TEST_CASE("an error in ULPs counts the steps that nextafter takes") {
  for (const float start : {1.0F, -1.0F, 0.99999994F, 1e-45F, -3e38F}) {
    float moved = start;
    for (int step = 0; step < 5; ++step) moved = std::nextafter(moved, INFINITY);
    const kgen::ComparedBuffer found = judged<float>({{7, start, start}}, {7, std::nextafter(start, INFINITY), moved});
    CHECK(found.ulps == 5);
    CHECK(found.first == 1);
    CHECK(found.differing == 2);
    CHECK(found.verdict == Verdict::different);
  }
  CHECK(judged<double>({{1}}, {1 + 3 * std::numeric_limits<double>::epsilon()}).ulps == 3);
  CHECK(judged<kgen::Half>({{kgen::Half(2048)}}, {kgen::Half(2052)}).ulps == 2);
  CHECK(judged<int>({{-2}}, {3}).ulps == 5);
  CHECK(judged<float>({{0.0F}}, {-0.0F}).ulps == 1);
  CHECK(judged<float>({{NAN}}, {-NAN}).verdict == Verdict::identical);
}

TEST_CASE("tolerances apply to floats, and never excuse a NaN") {
  kgen::ComparePlan plan;
  plan.ulps = 2;
  CHECK(judged<float>({{1}}, {1 + 0x2p-23F}, plan).verdict == Verdict::close);
  CHECK(judged<float>({{1}}, {1 + 0x3p-23F}, plan).verdict == Verdict::different);
  plan.absolute = 1.5;
  CHECK(judged<float>({{1}}, {2}, plan).verdict == Verdict::close);
  CHECK(judged<float>({{1}}, {NAN}, plan).verdict == Verdict::different);
  CHECK(judged<int>({{1}}, {2}, plan).verdict == Verdict::different);
}

TEST_CASE("the original's own races are told apart from a difference") {
  const std::vector<std::vector<int>> appended = {{1, 2, 3, 4}, {2, 1, 3, 4}};
  CHECK(judged<int>(appended, {4, 3, 2, 1}).verdict == Verdict::reordered);
  CHECK(judged<int>(appended, {2, 2, 3, 4}).verdict == Verdict::different);
  CHECK(judged<int>({{1, 2, 3, 4}}, {2, 1, 3, 4}).verdict == Verdict::different);

  const std::vector<std::vector<float>> sums = {{100, 200}, {100.00001F, 200}};
  CHECK(judged<float>(sums, {99.99999F, 200.00002F}).verdict == Verdict::varies);
  CHECK(judged<float>(sums, {100, 200.01F}).verdict == Verdict::different);

  const std::vector<std::vector<float>> last_writer = {{10, 5}, {90, 5}};
  CHECK(judged<float>(last_writer, {50, 5}).verdict == Verdict::varies);
  CHECK(judged<float>(last_writer, {50, 6}).verdict == Verdict::different);
}

}  // namespace judge_test
