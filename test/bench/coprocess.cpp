// A co-process, played by the shell.
#include "tools/bench/coprocess.hpp"

#include <doctest/doctest.h>

#include <chrono>

namespace bench_coprocess {

using namespace std::chrono_literals;

TEST_CASE("a co-process answers line by line") {
  bench::Coprocess echo({"sh", "-c", R"(printf 'one\ntwo\n' >&0; while read -r line; do echo "got $line" >&0; done)"},
                        60s);
  CHECK(echo.receive() == "one");
  CHECK(echo.receive() == "two");
  echo.send("a b");
  CHECK(echo.receive() == "got a b");
}

TEST_CASE("a co-process that is missing, dead or silent gives an error that says so") {
  CHECK_THROWS_WITH(bench::Coprocess({"kgen-absent"}, 60s), "cannot start kgen-absent: No such file or directory");

  bench::Coprocess dead({"sh", "-c", "exit 3"}, 60s);
  CHECK_THROWS_WITH(dead.receive(), "sh has ended (exit status 3)");
  dead.send("no SIGPIPE");
  CHECK_THROWS_WITH(dead.receive(), "sh has ended (exit status 3)");

  bench::Coprocess silent({"sh", "-c", "read -r line"}, 10ms);
  CHECK_THROWS_WITH(silent.receive(), "sh gave no answer in time");
}

}  // namespace bench_coprocess
