// What a benchmark suite sees: the user's choices, a device, and a way to compare contenders.
#pragma once

#include <CL/opencl.hpp>
#include <cstddef>
#include <exception>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "kgen/backends/opencl/calls.hpp"
#include "kgen/blas/options.hpp"
#include "kgen/tune/tuning.hpp"

namespace bench {

/// MxNxK, and a count for batches. A routine with fewer dimensions reads the first ones.
struct Shape {
  std::size_t m = 1;
  std::size_t n = 1;
  std::size_t k = 1;
  std::size_t batch = 1;

  /// The first `dimensions` sizes, as `--shape` takes them; then the batch, if there is one.
  [[nodiscard]] std::string text(int dimensions = 3) const {
    std::string result = std::to_string(m);
    if (dimensions > 1) result += "x" + std::to_string(n);
    if (dimensions > 2) result += "x" + std::to_string(k);
    if (batch > 1) result += "x" + std::to_string(batch);
    return result;
  }
};

/// One implementation of the work. It owns its output, so that contenders cannot spoil each other's check.
struct Contender {
  std::string name;
  /// Starts the work once, and need not wait for it.
  std::function<void()> run;
  /// Waits for all that was started.
  std::function<void()> wait;
  /// The relative error of the output after exactly one run.
  std::function<double()> error;
  /// What else a reader should know, such as which kernel ran.
  std::string note = {};
  /// The work of one run, where it differs from the comparison's.
  double work = 0;
  /// Runs untimed after each turn, to leave the machine idle for the next contender.
  std::function<void()> settle = {};
  /// Replaces `note` after the first run.
  std::function<std::string()> note_after_run = {};
  /// The error that it may have, where that is more than the comparison's.
  double tolerance = 0;
  /// For a first call that was timed elsewhere: its seconds.
  std::function<double()> seconds = {};
  /// Calls `batch`, which starts `runs` runs, and gives the seconds between events on the device before and after it.
  /// A GPU is first given copies to make, so that it has the whole batch in hand and never waits for the host.
  std::function<double(const std::function<void()>& batch, std::size_t runs)> between_events = {};
};

/// One copy of this size keeps a GPU busy for longer than the host needs to start it and one run.
inline constexpr std::size_t ballast_bytes = std::size_t{64} << 20U;

enum class Clock { host, events };

enum class Unit {
  flops,       // work counts operations; rates are GFLOP/s
  bytes,       // work counts the bytes that must move; rates are GB/s
  host_time,   // work counts calls, the wait is not timed, and rates are calls a millisecond
  first_call,  // only the run that is checked is timed, and rates are calls a second
};

/// The first contender is ours: ratios are its rate over each other's.
struct Comparison {
  std::string routine;
  char precision = 's';
  /// The shape and variant, such as "4096x4096x4096 NN".
  std::string label;
  Unit unit = Unit::flops;
  double work = 0;
  /// A contender with a greater error is reported as wrong, and is not timed.
  double tolerance = 0;
  std::vector<Contender> contenders = {};
  /// Comparisons with the same group are summed up together.
  std::string group = {};

  /// Adds what `set_up` returns, under this name. If it throws, the peer is reported as failed and the others go on.
  void add_peer(std::string name, const std::function<Contender()>& set_up) {
    try {
      contenders.push_back(set_up());
    } catch (const std::exception&) {
      contenders.emplace_back().run = [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
    contenders.back().name = std::move(name);
  }
};

struct ParameterSet {
  std::string family;
  char precision = 's';
  kgen::Settings settings;
};

struct Choices {
  std::vector<Shape> shapes;
  std::string precisions;
  std::vector<std::string> ops;
  std::vector<std::string> without;
  /// The time to spend on each contender.
  double seconds = 0.1;
  Clock clock = Clock::host;
  kgen::Tuning tuning;
  /// The most that kgen may use: off, mma or wgmma.
  std::string tensor_cores = "wgmma";
  /// Parameters for CLBlast's GEMM kernel, in place of those from its database.
  kgen::Settings clblast_gemm;
  /// For `classic`: which families, and how many parameter sets of each in a precision, drawn from `sets`.
  std::vector<std::string> families;
  std::size_t sample = 1;
  std::vector<ParameterSet> sets;
  /// For `blas` and `first-call`: which routines.
  std::vector<std::string> only;
  /// Set in the processes that `in_cold_process` starts: the one contender that runs there.
  std::string first_call_of;
};

class Session {
 public:
  Session(cl::Device device, Choices choices, std::function<void(const Comparison&)> measure);

  [[nodiscard]] const cl::Device& device() const { return device_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  /// In order.
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] bool on_gpu() const;

  /// Each of these is what the user asked for, or else the suite's defaults.
  [[nodiscard]] std::vector<Shape> shapes(std::vector<Shape> defaults) const;
  [[nodiscard]] std::string precisions(std::string defaults) const;
  [[nodiscard]] std::vector<std::string> ops(std::vector<std::string> defaults) const;
  [[nodiscard]] bool has_own_shapes() const { return !choices_.shapes.empty(); }
  [[nodiscard]] const Choices& choices() const { return choices_; }
  /// With the tuning and the limit on instructions that the user named, if any.
  [[nodiscard]] kgen::BlasOptions blas_options() const;
  /// False if the user left this peer out.
  [[nodiscard]] bool wants(const std::string& peer) const;

  /// The product of the sizes. Throws unless a buffer of that many elements fits the device.
  [[nodiscard]] std::size_t fitting(std::size_t element_bytes, std::initializer_list<std::size_t> sizes) const;

  /// A contender that works on this session's queue.
  [[nodiscard]] Contender on_queue(std::string name, std::function<void()> run, std::function<double()> error) const;
  /// The ceiling for memory-bound work: a buffer copy that moves this many bytes, half read and half written.
  void add_buffer_copy(Comparison& comparison, std::size_t bytes_moved) const;

  /// Checks, times and reports.
  void compare(const Comparison& comparison) const { measure_(comparison); }

 private:
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  /// Twice `ballast_bytes`, when events are the clock.
  cl::Buffer ballast_;
  Choices choices_;
  std::function<void(const Comparison&)> measure_;
};

/// One of these at namespace scope adds a ROUTINE to kgen-bench.
struct Suite {
  Suite(const char* routine, const char* what, void (*body)(const Session&)) noexcept;

  const char* name;
  const char* summary;
  void (*run)(const Session&);
  const Suite* next;

  static std::vector<const Suite*> all();
};

/// As `NAME=VALUE NAME=VALUE`.
std::string settings_text(const kgen::Settings& settings);

using kgen::detail::check_status;

}  // namespace bench
