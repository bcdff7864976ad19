// kgen-bench and scripts/chart, as a user runs them.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "kgen/support/environment.hpp"
#include "support/process.hpp"

namespace bench_command_line {

using namespace kgen::test;

CommandResult bench(const std::string& arguments) {
  return run_command(shell_word(KGEN_BINARY_DIR "/bin/kgen-bench") + " " + arguments);
}

TEST_CASE("bad input to kgen-bench is named, with status 2 and no output") {
  for (const std::string bad :
       {"gem", "--shape 0", "--shape 4x", "--shape 99999999999", "--precision q", "--op NC", "--without mkl",
        "--tuning absent.json", "--sets absent.csv", "--family gem", "--clblast-gemm MWX", "--only dit"}) {
    const CommandResult result = bench(bad);
    INFO(bad, ": ", result.err);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    CHECK(result.err.find(bad.substr(bad.find(' ') + 1)) != std::string::npos);
  }
}

TEST_CASE("kgen-bench reads names as the other tools do") {
  CHECK(bench("--list GEMM float_math -p Double,s --variant nt").status == 0);
  CHECK(bench("gem").err == "kgen-bench: unknown routine 'gem'; did you mean gemm?\n");
  CHECK(bench("--jsn").err == "kgen-bench: unknown option '--jsn'; did you mean --json?\n");
}

TEST_SUITE("device") {
  TEST_CASE("each routine of Blas is checked and timed, and its JSON becomes a chart") {
    const CommandResult result = bench(
        "axpy gemm gemv ger symm transpose trsm --shape 70X33x20 --precision S --without clblast,openblas --seconds "
        "0.001 --json");
    INFO(result.err);
    REQUIRE(result.status == 0);
    const nlohmann::json document = nlohmann::json::parse(result.out);
    CHECK(document["results"].size() == 8);
    for (const nlohmann::json& each : document["results"]) {
      CHECK(each["contenders"][0]["name"] == "kgen");
      CHECK(each["contenders"][0]["rate"].get<double>() > 0);
    }

    if (!have_program("python3")) return;
    const TemporaryFolder folder;
    write_file(folder / "results.json", result.out);
    const CommandResult chart = run_command("python3 " + shell_word(KGEN_SOURCE_DIR "/scripts/chart") + " " +
                                            shell_word(folder / "results.json"));
    CHECK(chart.status == 0);
    CHECK(chart.out.find(">gemv s 70x33 T</text>") != std::string::npos);
  }

  TEST_CASE("blas checks and times its routines, and first-call does so in a new process") {
    // A sweep takes all routines, in every precision.
    const std::string some =
        kgen::detail::environment_variable("KGEN_SWEEP") == "1" ? "-p s,d,c,z" : "--only axpy,amax,tpmv,syrk";
    const CommandResult warm = bench("blas --shape 13 --without clblast --seconds 0.001 --json " + some);
    INFO(warm.err);
    REQUIRE(warm.status == 0);
    const nlohmann::json document = nlohmann::json::parse(warm.out);
    CHECK(document["results"].size() >= 4);
    CHECK(document["means"][0]["peer"] == "copy");

    const CommandResult cold = bench("first-call --only copy --shape 13 --without clblast --json");
    INFO(cold.err);
    REQUIRE(cold.status == 0);
    CHECK(nlohmann::json::parse(cold.out)["results"][0]["contenders"][0]["seconds"].get<double>() > 0);
  }

  TEST_CASE("--events times a run on the device, and stalls finds the time lost to compiling") {
    const CommandResult timed = bench("axpy --shape 100000 --without clblast --seconds 0.001 --events --json");
    INFO(timed.err);
    REQUIRE(timed.status == 0);
    const nlohmann::json result = nlohmann::json::parse(timed.out)["results"][0];
    CHECK(result["clock"] == "events");
    CHECK(result["contenders"][0]["seconds"].get<double>() > 1e-7);
    CHECK(result["contenders"][0]["seconds"].get<double>() < 1);

    const CommandResult stalls = bench("stalls -p s --shape 16x2x16 --json");
    INFO(stalls.err);
    REQUIRE(stalls.status == 0);
    const nlohmann::json passes = nlohmann::json::parse(stalls.out)["results"];
    REQUIRE(passes.size() == 3);
    CHECK(passes[0]["contenders"][0]["seconds"].get<double>() > 0.02);
  }

  TEST_CASE("the routines of neural networks are checked and timed") {
    const CommandResult result =
        bench("attention convolution gemm-8bit gemm-q4 --shape 5x9x16 --without clblast,cuDNN --seconds 0.001 --json");
    INFO(result.err);
    REQUIRE(result.status == 0);
    CHECK(nlohmann::json::parse(result.out)["results"].size() == 6);
    CHECK(result.err.find("cuDNN is left out") != std::string::npos);

    if (!have_program("python3")) return;
    const TemporaryFolder folder;
    write_file(folder / "results.json", result.out);
    const CommandResult table =
        run_command("python3 " + shell_word(KGEN_SOURCE_DIR "/scripts/tables") + " " + shell_word(folder.path()));
    CHECK(table.out.find("| gemm-q4 h, 9 tokens |") != std::string::npos);
    CHECK(table.out.find("| kgen in half |") != std::string::npos);
  }

  TEST_CASE("classic draws its parameter sets from a table, and passes over those that the device cannot run") {
    const TemporaryFolder folder;
    write_file(folder / "sets.csv",
               "kernel,precision,parameters\nger,s,WGS1=4 WPT=1\nger,s,WGS1=1024 WGS2=1024\nger,d,WGS1=8\n");
    const CommandResult result =
        bench("classic --family her --sample 3 --shape 20 --without clblast --seconds 0.001 --json --sets " +
              shell_word(folder / "sets.csv"));
    INFO(result.err);
    REQUIRE(result.status == 0);
    const nlohmann::json results = nlohmann::json::parse(result.out)["results"];
    REQUIRE(results.size() == 1);
    CHECK(results[0]["label"].get<std::string>().find("WGS1=4 ") != std::string::npos);
  }

  TEST_CASE("a shape that no buffer holds is refused at once") {
    const CommandResult result = bench("gemm --shape 2000000000x2000000000x1");
    CHECK(result.status == 1);
    CHECK(result.err.find("too large for this device") != std::string::npos);
  }
}

}  // namespace bench_command_line
