// kgen-bench: checks each result, then times it beside its peers.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>

#include "blas/routines.hpp"
#include "harness.hpp"
#include "kgen/backends/opencl/device.hpp"
#include "kgen/family/dump/command_line.hpp"
#include "kgen/family/typed_text.hpp"
#include "kgen/tune/file.hpp"
#include "measure.hpp"
#include "report.hpp"
#include "tools/common/table.hpp"

namespace bench {
namespace {

constexpr int exit_wrong_result = 1;
constexpr int exit_bad_input = 2;

struct CommandLine {
  std::vector<std::string> routines;
  std::string device;
  std::vector<std::string> words;  // as they were typed
  bool json = false;
  bool list = false;
  kgen::detail::CommonFlags flags;
  Choices choices;
};

/// Sizes that are left out repeat the last one given, so that `1024` is a square or a cube.
Shape shape_from(const std::string& text) {
  std::vector<std::size_t> sizes = kgen::detail::parse_shape(text);
  if (sizes.size() > 4) throw CLI::ValidationError("--shape", "'" + text + "' is not M, MxN, MxNxK or MxNxKxBATCH");
  const std::size_t batch = sizes.size() == 4 ? sizes.back() : 1;
  sizes.resize(3, sizes.back());
  return {sizes[0], sizes[1], sizes[2], batch};
}

std::vector<ParameterSet> sets_in(const std::string& path) {
  std::vector<ParameterSet> sets;
  for (const kgen::tools::Row& row : kgen::tools::read_table(path)) {
    try {
      const auto [family, precision, settings] = kgen::tools::variant_of(row);
      sets.push_back({family->name(), kgen::detail::precision_letter(precision)[0], settings});
    } catch (const kgen::ParameterError& error) {
      throw kgen::FileError(path + ":" + std::to_string(row.line) + ": " + error.what());
    }
  }
  return sets;
}

void declare_options(CLI::App& app, CommandLine& line) {
  using Words = std::vector<std::string>;
  line.flags.declare(app);
  Choices& choices = line.choices;
  const auto list_option = [](CLI::Option* option) { return option->delimiter(',')->allow_extra_args(false); };
  const auto add_shapes = [&](const Words& texts) {
    for (const std::string& text : texts) choices.shapes.push_back(shape_from(text));
  };
  const auto add_precisions = [&](const Words& names) {
    for (const std::string& name : names)
      choices.precisions += kgen::detail::precision_letter(kgen::detail::parse_precision(name));
  };
  app.add_option("ROUTINE", line.routines, "What to measure; all of them if none is named");
  app.add_flag("--list", line.list, "List the routines");
  app.add_option("--device", line.device, "A device's number or part of its name; a GPU if there is one");
  app.add_flag("--json", line.json, "Print one JSON document");
  list_option(
      app.add_option_function<Words>("--shape", add_shapes, "M, MxN, MxNxK or MxNxKxBATCH; several, by commas"));
  list_option(app.add_option_function<Words>("-p,--precision", add_precisions, "Precisions; b is bfloat16"))
      ->type_name("s|d|h|b|c|z");
  list_option(app.add_option("--op,--variant", choices.ops, "Transpositions: two letters for gemm, one for gemv"))
      ->transform(CLI::IsMember({"N", "T", "NN", "NT", "TN", "TT"}, CLI::ignore_case));
  list_option(app.add_option("--without", choices.without, "Peers to leave out"))
      ->transform(CLI::IsMember({"clblast", "cublas", "cublaslt", "cudnn", "openblas", "copy"}, CLI::ignore_case));
  app.add_option_function<std::string>(
      "--tuning", [&](const std::string& path) { choices.tuning = kgen::read_tuning(path); },
      "A tuning file for kgen::Blas");
  const auto override_clblast = [&](const std::string& text) {
    const kgen::ParameterSpace& space = kgen::find_family(kgen::kernels::catalogue(), "gemm").space();
    choices.clblast_gemm =
        space.complete(kgen::detail::parse_settings(space.parameters(), kgen::detail::parse_assignments(text)));
  };
  app.add_option_function<std::string>("--clblast-gemm", override_clblast,
                                       "Tuned parameters for CLBlast: 'MWG=128 NWG=128 ...'");
  const auto add_families = [&](const Words& names) {
    for (const std::string& name : names)
      choices.families.push_back(kgen::find_family(kgen::kernels::catalogue(), name).name());
  };
  list_option(app.add_option_function<Words>("--family", add_families, "For classic: only these families"));
  app.add_option_function<std::string>(
      "--sets", [&](const std::string& path) { choices.sets = sets_in(path); },
      "For classic: a CSV of parameter sets, as kgen-check takes");
  app.add_option("--sample", choices.sample, "For classic: parameter sets for each family and precision")
      ->check(CLI::Range(1, 10000))
      ->capture_default_str();
  const auto add_routines = [&](const Words& names) {
    Words known;
    for (const blas::Routine& routine : blas::routines()) known.push_back(routine.name);
    for (const std::string& name : names)
      choices.only.push_back(known[kgen::detail::find_name<kgen::ParameterError>("BLAS routine", name, known)]);
  };
  list_option(app.add_option_function<Words>("--only", add_routines, "For blas and first-call: only these routines"));
  app.add_option("--first-call-of", choices.first_call_of)->group("");
  app.add_option("--tensor-cores", choices.tensor_cores, "The most that kgen may use; its peers are not held back")
      ->transform(CLI::IsMember({"off", "mma", "wgmma"}, CLI::ignore_case));
  app.add_flag_callback(
      "--events", [&] { choices.clock = Clock::events; }, "Time by the device's events, and not by the host's clock");
  app.add_option("--seconds", choices.seconds, "Roughly the time for each contender of each comparison")
      ->check(CLI::Range(0.001, 600.0))
      ->capture_default_str();
}

std::vector<std::string> as_listed(std::vector<std::string> routines) {
  std::vector<std::string> names;
  for (const Suite* suite : Suite::all()) names.emplace_back(suite->name);
  for (std::string& routine : routines)
    routine = names[kgen::detail::find_name<kgen::ParameterError>("routine", routine, names)];
  return routines;
}

int run(const CommandLine& line) {
  const cl::Device device = kgen::choose_device(line.device);
  const DeviceDescription description{device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DRIVER_VERSION>(),
                                      device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()};
  // With --json the table still shows the progress, on standard error.
  std::ostream& table = line.json ? std::cerr : std::cout;
  print_heading(table, description);
  std::vector<Result> results;
  const Session session(device, line.choices, [&](const Comparison& comparison) {
    print_result(table, results.emplace_back(measure(comparison, line.choices.seconds, line.choices.clock)));
  });
  bool all_right = true;
  for (const Suite* suite : Suite::all()) {
    if (!line.routines.empty() && std::count(line.routines.begin(), line.routines.end(), suite->name) == 0) continue;
    try {
      const std::size_t before = results.size();
      suite->run(session);
      if (results.size() == before)
        table << "\n" << suite->name << ": nothing to measure with this device and these options\n";
    } catch (const std::exception& failure) {
      std::cerr << "kgen-bench: " << suite->name << ": " << failure.what() << "\n";
      all_right = false;
    }
  }
  print_means(table, results);
  if (line.json) print_json(std::cout, line.words, description, results);
  for (const Result& result : results) all_right &= result.timings.front().outcome == Timing::Outcome::timed;
  return all_right ? 0 : exit_wrong_result;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  CLI::App app("Checks kgen's kernels and routines, then times them beside their peers.", "kgen-bench");
  bench::CommandLine line;
  line.words.assign(argv + 1, argv + argc);
  bench::declare_options(app, line);
  kgen::detail::parse_command_line(app, argc, argv);
  if (const std::string answer = line.flags.answer(app); !answer.empty()) {
    std::cout << answer;
    return 0;
  }
  line.routines = bench::as_listed(line.routines);
  if (!line.list) return bench::run(line);
  for (const bench::Suite* suite : bench::Suite::all()) {
    std::cout << std::left << std::setw(16) << suite->name << suite->summary << "\n";
  }
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "kgen-bench: " << failure.what() << "\n";
  return bench::exit_bad_input;
}
