// Building kernels ahead of their calls.
#include <chrono>
#include <optional>
#include <thread>

#include "references.hpp"

namespace blas_prepare {

using namespace blas_test;

constexpr Layout layout = Layout::col_major;

void prepare(const Blas& on, const std::function<void(const Blas&)>& calls) {
  rehearse(engine_of(on), [&](const std::shared_ptr<Engine>& engine) { calls(Blas(engine)); });
}

void expected_calls(const Blas& stand_in) {
  for (int n = 1; n <= 72; ++n) {
    stand_in.symm<float>(layout, Side::left, Triangle::upper, 72, n, 2, {Buffer(), 0, 72}, {Buffer(), 0, 72}, 2,
                         {Buffer(), 0, 72});
  }
}

TEST_SUITE("device") {
  TEST_CASE("prepare builds each kernel once and side by side, runs nothing, and leaves nothing to build") {
    const auto counted = disguised_as();
    std::atomic<int> building = 0;
    const int together = std::thread::hardware_concurrency() > 1 ? 2 : 1;
    std::atomic<bool> met = false;
    counted->before_build = [&](const kgen::Source&) {
      if (++building >= together) met = true;
      for (int wait = 0; wait < 10000 && !met; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      --building;
    };
    const Blas on = blas_on(counted);
    prepare(on, expected_calls);
    const int builds = counted->builds;
    CHECK(met);
    CHECK(counted->launches + counted->allocations == 0);
    prepare(on, expected_calls);
    for (const int n : {1, 9, 72}) check_symm<float>(on, layout, Side::left, Triangle::upper, 72, n);
    CHECK(counted->builds == builds);
  }

  TEST_CASE("prepare follows a refused kernel to the smaller one that the call will run") {
    const auto limited = disguised_as();
    limited->work_items = 32;
    const Blas on = blas_on(limited);
    prepare(on, [](const Blas& stand_in) { stand_in.axpy<float>(2500, 2, {Buffer(), 0, 1}, {Buffer(), 0, 1}); });
    const int builds = limited->builds;
    CHECK(builds == 2);
    check_axpy<float>(on, 2500);
    CHECK(limited->builds == builds);
  }

  TEST_CASE("prepare reports a wrong argument and a broken compiler, and its Blas is of no use afterwards") {
    const auto x = vector<float>(4);
    std::optional<Blas> kept;
    CHECK_THROWS_WITH_AS(prepare(blas(),
                                 [&](const Blas& stand_in) {
                                   kept = stand_in;
                                   stand_in.scal<float>(4, 2, x);
                                   stand_in.scal<float>(5, 2, x);
                                 }),
                         doctest::Contains("x is too small"), kgen::ArgumentError);
    CHECK_THROWS_WITH_AS(kept->scal<float>(4, 2, x), doctest::Contains("came from prepare"), kgen::ArgumentError);
    CHECK(x.unchanged());

    const auto broken = disguised_as();
    broken->before_build = [](const kgen::Source&) { throw kgen::BuildError("no compiler"); };
    CHECK_THROWS_WITH_AS(prepare(blas_on(broken), [&](const Blas& stand_in) { stand_in.scal<float>(4, 2, x); }),
                         "no compiler", kgen::BuildError);
  }
}

}  // namespace blas_prepare
