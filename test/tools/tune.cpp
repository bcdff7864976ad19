#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "kgen/support/text.hpp"
#include "tool.hpp"

namespace tune_test {

using kgen::test::contains;
using kgen::test::read_file;
const kgen::test::Tool tune("kgen-tune");
const kgen::test::Tool dump("kgen-dump");
const std::string files = kgen::test::shell_word(KGEN_SOURCE_DIR "/test/tune/files/");
const std::string cpu_times = KGEN_SOURCE_DIR "/docs/results/fit/epyc.json";

struct Output {
  kgen::test::TemporaryFolder folder;
  std::filesystem::path path = folder / "tuning.json";
  std::string file = kgen::test::shell_word(path);

  [[nodiscard]] nlohmann::json entries() const { return nlohmann::json::parse(read_file(path))["entries"]; }
};

TEST_CASE_FIXTURE(Output, "kgen-tune refuses bad input before it tunes") {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"", "name a routine"},
      {"gemn", "unknown routine 'gemn'; did you mean gemm?"},
      {"gemm --shape 64x64", "the shape of gemm is MxNxK, not 64x64"},
      {"gemm --shape 64x0x64", "'0' in the shape 64x0x64 must be at least 1"},
      {"gemm --shape 100000", "past the limit of 2^28 elements"},
      {"gemm --variant NX", "unknown variant 'NX'"},
      {"gemm --precision q", "unknown precision 'q'"},
      {"gemm --budget soon", "--budget"},
      {"gemm --bugdet 5", "did you mean --budget?"},
      {"gemm MWG=64", "settings go with --kernel"},
      {"gemm --kernel MWG=0", "MWG=0 must be at least 1"},
      {"gemm --budget -1", "the budget must be above 0 seconds"},
      {"gemm --device no-such-device", "no OpenCL device"},
      {"gemm --fit", "excludes"},
      {"--fit --shape 64x64", "the shape of gemm is MxNxK, not 64x64"},
      {"--fit -p s,q", "unknown precision 'q'"},
      {"--fit --budget 0", "--budget needs a number of seconds above 0"},
      {"--fit --times " + file, "--times and --output name the same file"},
      {"--fit --times " + files + "version-1.json",
       "version-1.json: it is not version 1 of the format kgen-gemm-times"},
      {"--times new.json", "--times requires --fit"},
      {"--refit missing.json", "missing.json: cannot read it"},
  };
  for (const auto& [arguments, cause] : refusals) {
    const std::string said = tune.refusal(arguments + " --output " + file);
    CHECK_MESSAGE(contains(said, cause), said);
  }
  CHECK(!std::filesystem::exists(path));
}

TEST_CASE_FIXTURE(Output, "kgen-tune merges files, and leaves a damaged one alone") {
  tune("--merge " + files + "version-1.json --output " + file);
  CHECK(contains(tune("--output " + file + " --merge " + files + "clblast-xger.json " + file), "holds 4 entries"));
  CHECK(dump("ger --tuning " + file) == dump("ger WGS1=64 WGS2=2 WPT=4 -p z"));
  kgen::test::write_file(path, "{\"format\":");
  CHECK(contains(tune.refusal("--merge " + files + "version-1.json -o " + file), "tuning.json: it is not valid"));
  CHECK(contains(tune.refusal("gemm -o " + file), "tuning.json: it is not valid"));
  CHECK(read_file(path) == "{\"format\":");
}

TEST_CASE_FIXTURE(Output, "kgen-tune merges a whole run of CLBlast's tuners, and names what it leaves out") {
  const std::string xger = read_file(KGEN_SOURCE_DIR "/test/tune/files/clblast-xger.json");
  kgen::test::write_file(folder / "xdot.json", kgen::detail::replaced(xger, "Xger", "Xdot"));
  const std::string xdot = kgen::test::shell_word(folder / "xdot.json");
  CHECK(contains(tune.refusal("--merge " + xdot + " -o " + file), "no family of kgen takes"));
  const auto result = tune.run("--merge " + xdot + " " + files + "clblast-xger.json -o " + file);
  CHECK((result.status == 0 && entries().size() == 1));
  CHECK((contains(result.err, "left out ") && contains(result.err, "xdot.json: no family of kgen takes")));
}

TEST_CASE_FIXTURE(Output, "the built-in rates of a CPU choose well on the committed times, and so do refitted ones") {
  const std::string said = tune("--refit " + kgen::test::shell_word(cpu_times) + " -o " + file);
  const std::vector<std::string> words = kgen::detail::words_of(said, " \n,");
  int means = 0;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] != "mean") continue;
    CHECK_MESSAGE(std::stod(words[i + 1]) > 0.95, said);
    ++means;
  }
  CHECK(means >= 4);
  CHECK(contains(said, "200 shapes fitted, 100 held out"));
}

TEST_CASE_FIXTURE(Output, "a fit finds the rates of a device on which gemv starts slowly") {
  auto times = nlohmann::json::parse(read_file(cpu_times));
  times["products"].erase(times["products"].begin() + 120, times["products"].end());
  for (auto& product : times["products"]) {
    for (const auto& way : product["microseconds"].items()) {
      if (contains(way.key(), "gemv")) way.value() = way.value().get<double>() + 3000;
    }
  }
  const std::string slow = kgen::test::shell_word(folder / "slow.json");
  kgen::test::write_file(folder / "slow.json", times.dump());
  CHECK(contains(tune("--refit " + slow + " -o " + file), "kept in"));
  const auto gemv = entries().at(1);
  CHECK(gemv["family"] == "cpu-gemv");
  CHECK(gemv["settings"]["CALL"].get<double>() == doctest::Approx(3e6).epsilon(0.1));

  const std::string kept = read_file(path);
  times["products"].erase(times["products"].begin() + 29, times["products"].end());
  kgen::test::write_file(folder / "slow.json", times.dump());
  const std::string said = tune("--refit " + slow + " -o " + file);
  CHECK(contains(said, "  present   mean "));
  CHECK(contains(said, "not kept, since a fit needs 30 shapes"));
  CHECK(read_file(path) == kept);

  CHECK_FALSE(contains(said, "left out"));
  times["products"][0]["microseconds"]["cpu 48x8 on 1"] = 1;
  kgen::test::write_file(folder / "slow.json", times.dump());
  CHECK(contains(tune("--refit " + slow + " -o " + file), "left out 1 of the times"));

  times["products"][0]["microseconds"]["cpu 48x8 on 1"] = 0;
  kgen::test::write_file(folder / "slow.json", times.dump());
  CHECK(contains(tune.refusal("--refit " + slow + " -o " + file), "is 0, not a time above 0"));
}

TEST_SUITE("device") {
  TEST_CASE_FIXTURE(Output, "kgen-tune --fit times the ways of a shape, and --refit reads them again") {
    const std::string times = kgen::test::shell_word(folder / "times.json");
    const std::string said = tune("--fit -q --shape 200x160x90 --times " + times + " -o " + file);
    CHECK(contains(said, "1 shapes fitted, 0 held out"));
    CHECK(!nlohmann::json::parse(read_file(folder / "times.json"))["products"].at(0)["microseconds"].empty());
    CHECK(tune("--refit " + times + " -o " + file) == said);
  }

  TEST_CASE_FIXTURE(Output,
                    "kgen-tune files a kernel apart for each problem, and kgen-dump finds the one it is given") {
    tune("ger --kernel PRECISION=3232 WPT=1 --shape 64 --budget 0.001 -o " + file);
    tune("ger --kernel -p c WPT=2 CONJUGATE=1 --shape 64 --budget 0.001 -o " + file);
    REQUIRE(entries().size() == 2);
    CHECK(entries()[1]["variant"] == "CONJUGATE=1");
    for (const int conjugate : {0, 1}) {
      const std::string printed = dump("ger --json CONJUGATE=" + std::to_string(conjugate) + " --tuning " + file);
      CHECK(nlohmann::json::parse(printed)["parameters"] == entries()[conjugate]["settings"]);
    }
  }

  TEST_CASE_FIXTURE(Output, "kgen-tune checks and files each routine, and kgen-dump prints what it filed") {
    for (const std::string routine : {"gemm --shape 40x24x16 --variant nt", "gemv --shape 40x24 --variant T",
                                      "ger --shape 40x24 -p c", "omatcopy --shape 40x24", "axpy --shape 400"}) {
      CHECK(contains(tune(routine + " --budget 0.001 --output " + file), "of which 0 failed"));
    }
    REQUIRE(entries().size() == 5);
    for (const auto& entry : entries()) {
      const auto printed =
          nlohmann::json::parse(dump(entry["routine"].get<std::string>() + " --json --tuning " + file));
      CHECK(printed["kernel"] == entry["family"]);
      CHECK(printed["parameters"] == entry["settings"]);
    }
    CHECK(contains(tune("axpy -p bf16 --shape 400 --budget 0.001 --output " + file), "axpy bfloat 400 on "));
  }

  TEST_CASE_FIXTURE(Output, "kgen-tune searches a kernel's space until Ctrl-C, and keeps what it has") {
    const std::string log = kgen::test::shell_word(folder / "log");
    const auto result = kgen::test::run_command(tune.path() + " transpose --shape 256 --budget 600 -o " + file + " 2>" +
                                                log + " & while kill -0 $! && ! grep -qs " + "'#[3-9]' " + log +
                                                "; do sleep 0.1; done; kill -INT $!; wait $!");
    CHECK(result.status == 130);
    CHECK(contains(result.out, "of which 0 failed; interrupted"));
    REQUIRE(entries().size() == 1);
    CHECK(contains(result.out, "TRA_DIM=" + entries()[0]["settings"]["TRA_DIM"].dump() + " "));
  }
}

}  // namespace tune_test
