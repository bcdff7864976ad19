// How long a program waits for the compiler while one side of its product grows, as a language model's prompt does.
#include <chrono>
#include <cmath>

#include "blas_contender.hpp"
#include "cold_process.hpp"
#include "kgen/golden/shell.hpp"

namespace bench::stalls_suite {
namespace {

/// A call that takes this much longer the first time than the second has stalled.
constexpr double least_stall_seconds = 0.02;

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Goes through every n twice, and reports what the calls took the first time beyond the second.
template <class T>
void sweep(const Session& session, char precision, const Shape& shape, const std::string& ops) {
  const kgen::Blas blas = blas_for(session);
  const GemmCase<T> gemm(session, shape, ops);
  const DeviceArray<T> c(session, gemm.c_count());
  const auto multiply = [&](const kgen::Blas& with, std::size_t n) {
    with.gemm<T>(kgen::Layout::col_major, op_from(ops[0]), op_from(ops[1]), shape.m, n, shape.k, 1,
                 {gemm.a.buffer(), 0, gemm.lda}, {gemm.b.buffer(), 0, gemm.ldb}, 0, {c.buffer(), 0, shape.m});
  };
  const auto pass = [&] {
    std::vector<double> seconds;
    for (std::size_t n = 1; n <= shape.n; ++n) {
      seconds.push_back(seconds_of([&] {
        multiply(blas, n);
        check_status(session.queue().finish(), "clFinish");
      }));
    }
    return seconds;
  };
  const auto prepare = [&] {
    blas.prepare([&](const kgen::Blas& stand_in) {
      for (std::size_t n = 1; n <= shape.n; ++n) multiply(stand_in, n);
    });
  };

  double waited = 0;
  double longest = 0;
  int stalls = 0;
  const auto run = [&] {
    if (session.choices().first_call_of == "prepared") waited = seconds_of(prepare);
    const std::vector<double> first = pass();
    const std::vector<double> second = pass();
    for (std::size_t i = 0; i < first.size(); ++i) {
      const double more = std::max(0.0, first[i] - second[i]);
      waited += more;
      longest = std::max(longest, more);
      stalls += more >= least_stall_seconds ? 1 : 0;
    }
  };
  Comparison comparison = gemm.comparison("stalls", precision);
  comparison.unit = Unit::first_call;
  Contender& contender =
      comparison.contenders.emplace_back(session.on_queue("kgen", run, [&] { return gemm.samples.error(c); }));
  contender.seconds = [&] { return waited; };
  contender.note_after_run = [&] {
    return "stalls: " + std::to_string(stalls) + ", the longest " + std::to_string(std::lround(longest * 1e3)) + " ms";
  };
  session.compare(comparison);
}

void compare(const Session& session, char precision, const Shape& shape, const std::string& ops) {
  const kgen::detail::golden::Scratch programs;
  const std::string arguments = std::string("stalls -p ") + precision + " --shape " + shape.text() + " --op " + ops +
                                " --tensor-cores " + session.choices().tensor_cores;
  const auto measure = [&](const char* name, const char* what, const std::filesystem::path& program_cache) {
    // A wrong result already makes its process fail.
    Comparison comparison{"stalls", precision, shape.text() + " " + ops + ", " + what, Unit::first_call, 1, 1};
    comparison.group = std::string("stalls ") + precision + ", " + what;
    comparison.contenders.push_back(in_cold_process(session, name, arguments, program_cache));
    session.compare(comparison);
  };
  measure("kgen", "every cache cold", programs.folder());
  measure("kgen", "only kgen's cache warm", programs.folder());
  measure("prepared", "every cache cold, with prepare", {});
}

void run(const Session& session) {
  const Shape standard = session.on_gpu() ? Shape{4096, 2048, 4096} : Shape{512, 256, 512};
  for_each_precision(session.precisions(session.on_gpu() ? "h" : "s"), [&](auto zero, char precision) {
    for (const Shape& shape : session.shapes({standard})) {
      for (const std::string& ops : session.ops({"TN"})) {
        if (ops.size() != 2) continue;
        const auto step = session.choices().first_call_of.empty() ? compare : sweep<decltype(zero)>;
        step(session, precision, {shape.m, shape.n, shape.k}, ops);
      }
    }
  });
}

const Suite suite("stalls", "The time lost to compiling as a product's n goes from 1 to N, in new processes", run);

}  // namespace
}  // namespace bench::stalls_suite
