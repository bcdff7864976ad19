// How a comparison is run, on contenders that only keep a log.
#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>

#include "tools/bench/gemm_shapes.hpp"
#include "tools/bench/measure.hpp"

namespace bench_measuring {

using Outcome = bench::Timing::Outcome;

bench::Contender logging(char name, std::string& turns, double error = 0) {
  bench::Contender contender{std::string(1, name), [] {}, [] {}, [error] { return error; }};
  contender.settle = [name, &turns] { turns += name; };
  return contender;
}

TEST_CASE("contenders take turns at going first") {
  std::string turns;
  const bench::Result result = bench::measure(
      {"test", 's', "", bench::Unit::flops, 1, 0, {logging('a', turns), logging('b', turns), logging('c', turns)}},
      0.001);
  CHECK(turns.substr(0, 12) == "abcbcacababc");
  CHECK(result.ratio(result.timings[1]) == doctest::Approx(result.timings[1].seconds / result.timings[0].seconds));
}

TEST_CASE("events are the clock only if every contender has them") {
  std::string turns;
  bench::Contender on_device = logging('a', turns);
  on_device.between_events = [](const auto&, std::size_t runs) { return 7.0 * static_cast<double>(runs); };
  const auto measured = [](const std::vector<bench::Contender>& contenders) {
    return bench::measure({"test", 's', "", bench::Unit::flops, 1, 0, contenders}, 0.001, bench::Clock::events);
  };
  CHECK(measured({on_device, on_device}).timings[1].seconds == 7);
  const bench::Result mixed = measured({on_device, logging('b', turns)});
  CHECK(mixed.clock == bench::Clock::host);
  CHECK(mixed.timings[0].seconds < 7);
}

TEST_CASE("DeepBench has 243 products, and none stands twice") {
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t, std::string>> labels;
  for (const bench::GemmWork& work : bench::deepbench_products()) {
    for (const std::string& ops : work.ops) labels.emplace_back(work.shape.m, work.shape.n, work.shape.k, ops);
  }
  CHECK(labels.size() == 243);
  CHECK(std::set(labels.begin(), labels.end()).size() == 243);
}

TEST_CASE("a contender that is wrong, gives NaN or fails is reported, and gets no time and no ratio") {
  std::string turns;
  bench::Contender failing = logging('d', turns);
  failing.run = [] { throw std::runtime_error("refused"); };
  const bench::Result result =
      bench::measure({"test",
                      's',
                      "",
                      bench::Unit::flops,
                      1,
                      1e-6,
                      {logging('a', turns, 1e-7), logging('b', turns, 1e-5), logging('c', turns, NAN), failing}},
                     0.001);
  CHECK(turns.find_first_not_of('a') == std::string::npos);
  CHECK(result.timings[0].outcome == Outcome::timed);
  CHECK(result.timings[1].outcome == Outcome::wrong);
  CHECK(result.timings[2].outcome == Outcome::wrong);
  CHECK(result.timings[3].outcome == Outcome::failed);
  CHECK(result.timings[3].note == "refused");
  CHECK(result.ratio(result.timings[1]) == 0);
}

TEST_CASE("a peer that fails in its set-up, or at any later run, is reported and the others are timed") {
  for (const int good_runs : {0, 1, 2, 4, 6}) {
    std::string turns;
    bench::Comparison comparison{"test", 's', "", bench::Unit::flops, 1, 0, {logging('a', turns)}};
    comparison.add_peer("peer", [&] {
      if (good_runs == 0) throw std::runtime_error("gone");
      bench::Contender peer = logging('b', turns);
      peer.wait = [left = good_runs]() mutable {
        if (left-- == 0) throw std::runtime_error("gone");
      };
      return peer;
    });
    const bench::Result result = bench::measure(comparison, 0.001);
    CAPTURE(good_runs);
    CHECK(result.timings[0].rate > 0);
    CHECK(result.timings[1].name == "peer");
    CHECK(result.timings[1].outcome == Outcome::failed);
    CHECK(result.timings[1].note == "gone");
    CHECK(result.ratio(result.timings[1]) == 0);
  }
}

TEST_CASE("a contender's own tolerance holds for it alone") {
  std::string turns;
  bench::Contender rough = logging('b', turns, 1e-3);
  rough.tolerance = 1e-2;
  const bench::Result result =
      bench::measure({"test", 's', "", bench::Unit::flops, 1, 1e-6, {logging('a', turns, 1e-3), rough}}, 0.001);
  CHECK(result.timings[0].outcome == Outcome::wrong);
  CHECK(result.timings[1].outcome == Outcome::timed);
}

}  // namespace bench_measuring
