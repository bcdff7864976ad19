// kgen-tune: finds the fastest kernel for a routine on a device, and keeps it in a tuning file.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "kgen/family/dump/command_line.hpp"
#include "kgen/tune.hpp"
#include "tools/tune/fit/command.hpp"
#include "tools/tune/trials.hpp"

namespace kgen::tools {
namespace {

struct Command {
  std::vector<std::string> words;  // the routine, then settings
  std::string device;
  std::vector<std::string> precisions;
  std::vector<std::string> shapes;
  std::string variant;
  bool kernel_alone = false;
  std::string output = "kgen-tuning.json";
  std::vector<std::string> merged;
  bool fits = false;
  std::string times;
  std::string refitted;
  bool quiet = false;
  detail::CommonFlags flags;
  int workers = 0;
  TuningOptions options;

  void declare(CLI::App& app) {
    flags.declare(app);
    app.add_option("ROUTINE", words, "gemm, gemv, ger, omatcopy or axpy; or a kernel of kgen-dump, with its settings");
    app.add_option("--device", device, "An index, gpu, cpu, or part of a name");
    app.add_option("-p,--precision", precisions,
                   "Float (the default), double, half, bfloat16, complex float or complex double")
        ->type_name("s|d|h|b|c|z")
        ->allow_extra_args(false);
    app.add_option("--shape", shapes, "The sizes to tune for; one number stands for all. Repeat it for several shapes")
        ->type_name("MxNxK")
        ->allow_extra_args(false);
    app.add_option("--variant,--op", variant,
                   "Transpositions: NN, NT, TN or TT for gemm; N or T for gemv and omatcopy");
    app.add_option("--budget", options.budget_seconds, "For all shapes together (default 60)")->type_name("SECONDS");
    app.add_option("-o,--output", output, "The tuning file to make or add to (default " + output + ")")
        ->type_name("FILE");
    app.add_flag("--kernel", kernel_alone, "Tune kgen-dump's kernel of this name, not the routine");
    app.add_option("--timeout", options.timeout_seconds, "When to call a candidate hung")->type_name("SECONDS");
    app.add_option("--workers", workers, "Candidates to build at once")->check(CLI::Range(1, 64));
    app.add_option("--seed", options.seed, "Chooses the order of the search");
    app.add_flag("-q,--quiet", quiet, "Show no progress");
    app.add_option("--merge", merged, "Do not tune: add these files, kgen's or CLBlast's, to the output")
        ->type_name("FILE");
    CLI::Option* fit =
        app.add_flag("--fit", fits, "Do not tune one shape: fit the rates by which gemm chooses for all");
    app.add_option("--times", times, "Keep what --fit measures in this file")->type_name("FILE")->needs(fit);
    CLI::Option* refit =
        app.add_option("--refit", refitted, "Fit to the times in this file, with no device")->type_name("FILE");
    for (const char* other : {"ROUTINE", "--variant", "--kernel", "--timeout", "--workers", "--merge"}) {
      fit->excludes(other);
      refit->excludes(other);
    }
    refit->excludes("--fit", "--device", "--precision", "--shape", "--budget", "--seed");
  }
};

void fit_rates(const Command& command) {
  if (!(command.options.budget_seconds > 0)) throw ArgumentError("--budget needs a number of seconds above 0");
  // A file that cannot take the result is refused before the time is spent.
  const Tuning present = detail::naming_file(command.output, [&] { return detail::tuning_to_update(command.output); });
  if (!command.fits) return fit::fit_and_keep(fit::read_times(command.refitted), present, command.output);
  if (!command.times.empty()) fit::check_replaceable(command.times, command.output);
  const fit::Times times =
      fit::measure({command.device, command.precisions, command.shapes, command.options.budget_seconds,
                    command.options.seed, command.quiet ? nullptr : &std::cerr});
  if (!command.times.empty()) fit::write_times(command.times, times);
  fit::fit_and_keep(times, present, command.output);
}

void merge(const Command& command) {
  if (!command.words.empty()) throw ArgumentError("--merge takes no routine, but got " + command.words[0]);
  std::vector<std::string> notes;
  const Tuning all = detail::read_tunings(command.merged, notes);
  std::size_t count = 0;
  update_tuning(command.output, [&](Tuning& tuning) {
    tuning.merge(all);
    count = tuning.entries().size();
  });
  for (const std::string& note : notes) std::cerr << "kgen-tune: " << note << "\n";
  std::cout << command.output << " holds " << count << (count == 1 ? " entry\n" : " entries\n");
}

/// Asked in a child, since this process forks workers and so must not open a device.
bool is_gpu(const std::string& selector) {
  detail::Worker probe([&](const detail::Json& /*request*/) { return device_info(choose_device(selector)).is_gpu(); });
  const detail::Reply reply = probe.ask(nullptr, 300);
  if (!reply.ok()) throw DeviceError(reply.cause);
  return reply.answer.get<bool>();
}

/// A kernel tuned by itself is filed apart from the routines, whose kernels kgen::Blas launches in its own way.
Routine as_routine(const std::string& kernel) {
  const bool product = kernel.find("gemm") != std::string::npos || kernel.find("matmul") != std::string::npos;
  if (product) return {"kernel " + kernel, "MxNxK", {""}, Sizes(3, 2048), Sizes(3, 512), nullptr};
  return {"kernel " + kernel, "MxN", {""}, Sizes(2, 4096), Sizes(2, 1024), nullptr};
}

std::string checked_variant(const std::string& text, const Routine& routine) {
  if (text.empty()) return routine.variants[0];
  if (routine.variants.size() == 1) throw ArgumentError(routine.name + " has no variants, but got --variant " + text);
  return routine.variants[detail::find_name<ArgumentError>("variant", text, routine.variants)];
}

/// Fills in all but the shape, and returns the routine.
Routine describe_job(const Command& command, TuningJob& job) {
  std::vector<std::string> names;
  if (!command.kernel_alone) {
    for (const Routine& routine : routines()) names.push_back(routine.name);
  }
  const std::size_t routine_count = names.size();
  for (const Family& family : kernels::catalogue()) {
    const bool listed = std::count(names.begin(), names.end(), family.name()) > 0;
    if (!listed && has_kernel_problem(family.name())) names.push_back(family.name());
  }
  const std::size_t index =
      detail::find_name<ArgumentError>(command.kernel_alone ? "kernel" : "routine", command.words[0], names);
  std::vector<detail::Assignment> settings =
      detail::parse_assignments(detail::joined({command.words.begin() + 1, command.words.end()}, " "));
  Routine routine = index < routine_count ? routines()[index] : as_routine(names[index]);
  job.routine = routine.name;
  job.precision = detail::take_precision(settings, command.precisions, {}, {}).value_or(f32);
  job.variant = checked_variant(command.variant, routine);
  if (index < routine_count) {
    if (!settings.empty())
      throw ArgumentError("unexpected argument '" + settings[0].name + "'; settings go with --kernel");
    job.families = kernels::catalogue();
    job.open = [&, index] { return std::make_unique<RoutineTrial>(command.device, job, routines()[index]); };
  } else {
    const Family& family = find_family(kernels::catalogue(), names[index]);
    const Settings start = detail::parse_settings(family.space().parameters(), settings);
    (void)family.program(job.precision, start);  // refuses a wrong precision or setting now
    job.variant = detail::problem_text(family.space().parameters(), start);
    job.families = {family};
    job.open = [&, start] { return std::make_unique<KernelTrial>(command.device, job, start); };
  }
  return routine;
}

void report(const TuningJob& job, const TuningResult& result, const std::string& file) {
  const TuningEntry& best = result.best;
  std::cout << detail::workload_text(best.workload) << "\n"
            << "  best     " << detail::choice_text(job.families, best.choice) << "\n"
            << "  time     " << detail::milliseconds_text(best.seconds) << ", against "
            << detail::milliseconds_text(result.untuned_seconds) << " untuned (" << std::fixed << std::setprecision(2)
            << result.untuned_seconds / best.seconds << "x)\n"
            << "  tried    " << result.tried << ", of which " << result.failed << " failed"
            << (result.interrupted ? "; interrupted\n" : "\n") << "  kept in  " << file << std::endl;
}

int tune_shapes(const Command& command) {
  TuningJob job;
  const Routine routine = describe_job(command, job);
  std::vector<Sizes> shapes;
  for (const std::string& text : command.shapes)
    shapes.push_back(checked_shape(text, routine, "; a smaller one of its class gives an entry that serves it"));
  const bool gpu = is_gpu(command.device);
  if (shapes.empty()) shapes.push_back(gpu ? routine.gpu_shape : routine.cpu_shape);

  TuningOptions options = command.options;
  options.file = command.output;
  options.progress = command.quiet ? nullptr : &std::cerr;
  options.budget_seconds /= static_cast<double>(shapes.size());
  // A GPU's candidates spend their time in the driver's compiler, on cores that are otherwise idle.
  const int spare_cores = static_cast<int>(std::clamp(std::thread::hardware_concurrency() / 2, 1U, 6U));
  options.workers = command.workers > 0 ? command.workers : (gpu ? spare_cores : 1);
  for (const Sizes& shape : shapes) {
    job.shape = shape;
    const TuningResult result = tune(job, options);
    if (!result.best.choice.family.empty()) report(job, result, command.output);
    constexpr int interrupted_status = 130;
    if (result.interrupted) return interrupted_status;
  }
  return 0;
}

int run_tuner(int argc, char** argv) {
  Command command;
  CLI::App app("Finds the fastest kernel for a routine on a device. Ctrl-C keeps the best so far.", "kgen-tune");
  command.declare(app);
  detail::parse_command_line(app, argc, argv);
  if (command.output.empty()) throw ArgumentError("--output needs a file's name");
  if (const std::string answer = command.flags.answer(app); !answer.empty()) {
    std::cout << answer;
  } else if (command.fits || !command.refitted.empty()) {
    fit_rates(command);
  } else if (!command.merged.empty()) {
    merge(command);
  } else if (command.words.empty()) {
    throw ArgumentError("name a routine, such as gemm; --help shows the options");
  } else {
    return tune_shapes(command);
  }
  return 0;
}

}  // namespace
}  // namespace kgen::tools

int main(int argc, char** argv) {
  try {
    return kgen::tools::run_tuner(argc, argv);
  } catch (const kgen::Error& error) {
    std::cerr << "kgen-tune: " << error.what() << "\n";
    return 2;
  }
}
