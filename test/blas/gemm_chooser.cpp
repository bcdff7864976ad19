// Which way of a product the estimate chooses, and that every way is right.
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "kgen/blas/routines/band_product.hpp"
#include "kgen/blas/routines/gemm.hpp"
#include "references.hpp"
#include "support/process.hpp"
#include "tools/vendors/described_device.hpp"

namespace blas_gemm_chooser {

using namespace blas_test;
using namespace kgen::detail::blas;

kgen::DeviceInfo nvidia(int capability = 90) {
  kgen::DeviceInfo info = kgen::tools::described_gpu("Hopper", "NVIDIA Corporation", 132, 1024, 49152);
  info.compute_capability = capability;
  info.driver = "580.1";
  return info;
}

std::shared_ptr<Engine> engine_for(const kgen::DeviceInfo& info = nvidia(), const kgen::BlasOptions& options = {}) {
  return make_engine(std::make_shared<kgen::tools::DescribedDevice>(info), nullptr, options);
}

GemmProblem product(kgen::Type type, Index m, Index n, Index k, Index batch = 1) {
  const auto matrix = [&](Index rows, Index columns) { return MatrixOperand{{}, 0, rows, rows * columns}; };
  return {type, Op::none, Op::none, m, n, k, 1, matrix(m, k), matrix(k, n), 0, matrix(m, n), batch};
}

std::string kind_for(const GemmProblem& gemm, const kgen::BlasOptions& options = {},
                     const kgen::DeviceInfo& on = nvidia()) {
  const auto engine = engine_for(on, options);
  Plan plan(*engine);
  const auto [way, work] = fastest(plan, gemm, offer_all);
  return std::string(facts_of(work.kind).name) + (work.type != gemm.type ? " as reals" : "");
}

TEST_CASE("on Hopper, each path gets the products that it is made for") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  CHECK(kind_for(product(kgen::f32, 4096, 4096, 4096)) == "pipelined");
  CHECK(kind_for(product(kgen::f32, 4608, 1, 4096)) == "gemv");
  CHECK(kind_for(product(kgen::f32, 512, 1, 512)) == "gemv");
  CHECK(kind_for(product(kgen::f32, 4, 8192, 8192)) == "gemv");
  CHECK(kind_for(product(kgen::f32, 16, 5, 16)) == "pipelined");
  CHECK(kind_for(product(kgen::f16, 4096, 1, 14336)) == "gemv");
  CHECK(kind_for(product(kgen::f16, 14336, 8, 4096)) == "wgmma");
  CHECK(kind_for(product(kgen::f16, 1023, 1025, 1021)) == "wgmma");
  CHECK(kind_for(product(kgen::f16, 1032, 520, 264)) == "wgmma");
  CHECK(kind_for(product(kgen::f16, 3721, 769, 39)) == "pipelined");  // its copies would not be repaid
  CHECK(kind_for(product(kgen::f64, 2048, 2048, 2048)) == "wgmma");
  CHECK(kind_for(product(kgen::complex_f64, 2048, 2048, 2048)) == "wgmma as reals");
  CHECK(kind_for(product(kgen::complex_f64, 64, 64, 64)) == "pipelined");

  kgen::BlasOptions inexact;
  inexact.float_math = kgen::FloatMath::tf32;
  CHECK(kind_for(product(kgen::f32, 4096, 4096, 4096), inexact) == "wgmma");
  inexact.float_math = kgen::FloatMath::split;
  CHECK(kind_for(product(kgen::f32, 1023, 1025, 1021), inexact) == "wgmma");
  CHECK(kind_for(product(kgen::f32, 728, 8160, 424), inexact) == "wgmma");
  CHECK(kind_for(product(kgen::f32, 1536, 1400, 520), inexact) == "wgmma");
  CHECK(kind_for(product(kgen::f32, 64, 64, 64), inexact) == "pipelined");
  CHECK(kind_for(product(kgen::complex_f32, 2048, 2048, 2048), inexact) == "pipelined as reals");
}

TEST_CASE("a few kernels serve a layer at every number of tokens, nearly as fast as all of them would") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  const auto engine = engine_for();
  Plan plan(*engine);
  const auto time_of = [](const Offers::Offer& offer) {
    return nanoseconds(offer.work, facts_of(offer.work.kind).rates);
  };
  for (const Index m : {4096, 11008}) {
    std::set<std::string> kernels;
    std::vector<double> losses;
    for (Index n = 1; n <= 2048; n += 1 + n / 8) {
      GemmProblem gemm = product(kgen::f16, m, n, 4096);
      gemm.op_a = Op::transpose, gemm.a.ld = gemm.k;
      const Offers::Offer chosen = fastest(plan, gemm, offer_all);
      const bool is_gemv = chosen.work.kind == KernelKind::gemv;
      kernels.insert(is_gemv ? std::to_string(NarrowProduct(gemm, false).kernel_vectors(plan)) : chosen.way->name());
      double& loss = losses.emplace_back(1);
      for (const Offers::Offer& other : all_offers(plan, gemm, offer_tensor_cores))
        loss = std::max(loss, time_of(chosen) / time_of(other));
    }
    CHECK(kernels.size() <= (m == 4096 ? 9 : 10));
    CHECK(*std::max_element(losses.begin(), losses.end()) <= 1.2);
    CHECK(std::accumulate(losses.begin(), losses.end(), 0.0) < 1.04 * static_cast<double>(losses.size()));
  }
}

TEST_CASE("products that differ only in their splits, or in their number of vectors, share a build") {
  int builds = 0;
  const auto engine = make_engine(
      std::make_shared<kgen::tools::DescribedDevice>(nvidia(), [&](const kgen::Source&) { ++builds; }), nullptr, {});
  const auto builds_for = [&](const GemmWay& way, Index n) {
    Plan plan(*engine);
    builds = 0;
    way.add_launches(plan, product(kgen::f16, 512, n, 1000));
    plan.submit({});
    return builds;
  };
  TensorWay tiles(&kgen::mma_instruction(0, kgen::f16), {});
  tiles.parameters.splits = tiles.parameters.interleave = 2;
  CHECK(builds_for(tiles, 64) == 2);
  tiles.parameters.splits = 3, tiles.parameters.interleave = 8;
  CHECK(builds_for(tiles, 64) == 0);
  CHECK(last_choice(*engine).settings.at("SPLITS") == 3);
  CHECK(builds_for(GemvWay(), 5) == 1);
  for (const Index n : {6, 7, 8}) CHECK(builds_for(GemvWay(), n) == 0);
}

TEST_CASE("a very long band is swept in many panels, each far narrower than a layer is high") {
  const auto engine = engine_for();
  for (const Index n : {100'000, 3'000'000, 20'000'000}) {
    Plan plan(*engine);
    const BandOperator by{kgen::f32, BandMatrix::banded({{}, 0, 129}, n, n, 128, 0), Pass::plain, Pass::plain};
    const Swept swept = plan_sweep(plan, {by, kgen::f32, 1, {}, 0, {}});
    REQUIRE(swept.panel_shift >= 0);
    CHECK(n / swept.panel() > 1000);
    CHECK(swept.layer() >= 8 * swept.panel());
  }
}

TEST_CASE("other GPUs give large products to their matrix instructions") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  const auto large = [](kgen::Type type) { return product(type, 4096, 4096, 4096); };
  kgen::BlasOptions split;
  split.float_math = kgen::FloatMath::split;
  for (const kgen::Type type : {kgen::f16, kgen::f32, kgen::f64})
    CHECK(kind_for(large(type), split, nvidia(80)) == "mma");
  CHECK(kind_for(large(kgen::f16), {}, nvidia(89)) == "mma");
  CHECK(kind_for(large(kgen::f64), {}, nvidia(89)) == "pipelined");
  CHECK(kind_for(large(kgen::f16), {}, kgen::tools::described_gpu("gfx1100", "AMD", 48, 256, 65536)) == "mma");
  CHECK(kind_for(large(kgen::f64), {}, kgen::tools::described_gpu("gfx90a", "AMD", 104, 256, 65536)) == "mma");
}

TEST_CASE("a complex product keeps its own kernel where the real ones would not work") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  GemmProblem gemm = product(kgen::complex_f64, 384, 384, 384);
  gemm.op_a = Op::transpose;
  CHECK(kind_for(gemm) == "wgmma as reals");
  kgen::DeviceInfo small = nvidia();
  small.local_bytes = 16384;
  CHECK(kind_for(gemm, {}, small) == "pipelined");
  small = nvidia();
  small.max_work_group_size = 16;
  CHECK(kind_for(gemm, {}, small).find("as reals") == std::string::npos);

  const auto engine = engine_for();  // a described device fails every trial
  Plan plan(*engine);
  plan_gemm(plan, gemm);
  plan.submit({});
  CHECK(last_choice(*engine).family == "gemm-pipelined");
}

TEST_CASE("the copy of an unaligned operand is not a product's main kernel") {
  const auto engine = engine_for();
  Plan plan(*engine);
  TensorWay(&kgen::mma_instruction(0, kgen::f16), {}).add_launches(plan, product(kgen::f16, 63, 65, 61));
  plan.submit({});
  CHECK(last_choice(*engine).family == "gemm-tensor");
}

TEST_CASE("the estimates are near the times that Hopper's cards took") {
  const kgen::test::ScopedVariable unset("KGEN_TENSOR_CORES", "");
  const auto engine = engine_for();
  Plan plan(*engine);
  std::vector<double> errors;
  for (const char* file : {"h100/1-gemm-s.json", "h200/1-gemm-h_events.json", "h200/4-gemm-d.json"}) {
    const auto results = nlohmann::json::parse(std::ifstream(KGEN_SOURCE_DIR "/docs/results/" + std::string(file)));
    for (const auto& result : results["results"]) {
      const auto words = kgen::detail::words_of(result["label"].get<std::string>(), " x");
      const auto size = [&](std::size_t i) { return i + 1 < words.size() ? std::stoll(words[i]) : 1; };
      GemmProblem gemm =
          product(kgen::detail::parse_precision(result["precision"]), size(0), size(1), size(2), size(3));
      if (words.back()[0] == 'T') gemm.op_a = Op::transpose, gemm.a.ld = gemm.k;
      if (words.back()[1] == 'T') gemm.op_b = Op::transpose, gemm.b.ld = gemm.n;
      const Work work = fastest(plan, gemm, offer_all).work;
      Rates rates = facts_of(work.kind).rates;
      if (result.value("clock", "host") != "host") rates.host_call = rates.host_launch = 0;
      const double ratio = nanoseconds(work, rates) / 1e9 / result["contenders"][0]["seconds"].get<double>();
      errors.push_back(std::max(ratio, 1 / ratio));
      CHECK_MESSAGE(errors.back() < 1.6, result["label"].get<std::string>());
    }
  }
  REQUIRE(errors.size() > 30);
  std::sort(errors.begin(), errors.end());
  CHECK(errors[errors.size() / 2] < 1.1);
}

TEST_CASE("a tuning's rates replace the built-in ones, for its device and precision") {
  const auto with_rates = [](const char* on, const char* precision, const kgen::Settings& rates) {
    kgen::BlasOptions options;
    options.tuning.add({{on, "gemm-rates", precision, {1}, ""}, {"gemv", rates}});
    return kind_for(product(kgen::f32, 4608, 1, 4096), options);
  };
  CHECK(with_rates("Hopper", "s", {{"call", 1000000}}) == "pipelined");
  CHECK(with_rates("Hopper", "s", {}) == "gemv");
  CHECK(with_rates("Hopper", "d", {{"CALL", 1000000}}) == "gemv");
  CHECK(with_rates("Another", "s", {{"CALL", 1000000}}) == "gemv");
  CHECK_THROWS_WITH_AS(with_rates("Hopper", "s", {{"CALL", -1}}),
                       "the tuning's gemm-rates for gemv: CALL=-1 must be at least 0", kgen::ArgumentError);
  CHECK_THROWS_WITH_AS(with_rates("Hopper", "s", {{"CAL", 1}}), doctest::Contains("did you mean CALL"),
                       kgen::ArgumentError);
}

/// Says that it was chosen, and launches nothing.
struct Witness : GemmWay {
  static inline Index seen = 0;
  explicit Witness(Index of) : number(of) {}
  [[nodiscard]] std::string name() const override { return "witness"; }
  bool add_launches(Plan&, const GemmProblem&) const override { return (seen = number) >= 0; }
  Index number;
};

TEST_CASE("a choice is remembered only for products that differ in nothing that a path reads") {
  const auto engine = engine_for();
  Plan plan(*engine);
  const OfferWays numbered = [](Plan&, const GemmProblem&, Offers& offers) {
    static Index searches = 0;
    offers.add(Witness(++searches), {KernelKind::pipelined, kgen::f32});
  };
  const auto is_searched = [&](const auto& change) {
    GemmProblem gemm = product(kgen::complex_f32, 64, 64, 64, 2);
    change(gemm);
    const Index before = Witness::seen;
    plan_fastest(plan, gemm, numbered);
    return Witness::seen > before;
  };
  CHECK(is_searched([](GemmProblem&) {}));
  CHECK_FALSE(is_searched([](GemmProblem& gemm) { gemm.alpha = 2, gemm.beta = 3, gemm.a.offset = 64; }));
  CHECK(is_searched([](GemmProblem& gemm) { gemm.op_a = Op::transpose; }));
  CHECK(is_searched([](GemmProblem& gemm) { gemm.op_b = Op::transpose; }));
  CHECK(is_searched([](GemmProblem& gemm) { gemm.alpha = {0, 1}; }));
  CHECK(is_searched([](GemmProblem& gemm) { gemm.beta = {0, 1}; }));
  for (const auto matrix : {&GemmProblem::a, &GemmProblem::b, &GemmProblem::c}) {
    CHECK(is_searched([&](GemmProblem& gemm) { (gemm.*matrix).offset = 1; }));
    CHECK(is_searched([&](GemmProblem& gemm) { (gemm.*matrix).stride = 0; }));
  }
  CHECK(is_searched([&](GemmProblem&) { plan.scratch(kgen::f32, 1000); }));
}

TEST_SUITE("device") {
  TEST_CASE("a forced way that the device cannot run is refused, and no other takes its place") {
    const auto small = disguised_as(kgen::DeviceType::gpu);
    small->before_build = [](const kgen::Source&) { throw kgen::ParameterError("too large"); };
    const Blas on = blas_on(small);
    const auto ways = gemm_ways(engine_of(on), kgen::f32, Op::none, Op::none, 64, 64, 64);
    force_way(engine_of(on), static_cast<Index>(ways.size()) - 1);
    CHECK_THROWS_WITH_AS(check_gemm<float>(on, Layout::col_major, Op::none, Op::none, 64, 64, 64),
                         doctest::Contains("this way of multiplying does not work"), kgen::ParameterError);
  }

  TEST_CASE_TEMPLATE("a sample of the ways that a product is offered, each forced in turn", T, float, kgen::Half,
                     std::complex<double>) {
    if (sizeof(T) != 4 && !kgen::test::wide_grid())
      return kgen::test::skip("each way builds kernels: scripts/sweep runs them in more precisions");
    const Blas on = new_blas();
    const std::size_t count = gemm_ways(engine_of(on), kgen::type_of<T>(), Op::none, Op::none, 264, 3, 712).size();
    CHECK(count >= 2);
    for (std::size_t place = count; place-- > 0; place -= std::min(place, count / 5)) {
      CAPTURE(place);
      force_way(engine_of(on), static_cast<Index>(place));
      check_gemm<T>(on, Layout::col_major, Op::none, Op::none, 264, 3, 712);
    }
  }
}

}  // namespace blas_gemm_chooser
