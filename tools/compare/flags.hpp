// kgen-compare's command line. A flag overrides the plan's file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kgen/family/dump/command_line.hpp"
#include "tools/compare/plan_file.hpp"

namespace kgen::tools::compare {

class Flags {
 public:
  std::string device;
  double timeout = 600;
  bool json = false;

  void declare(CLI::App& app) {
    const auto repeated = [&](const char* names, std::vector<std::string>& values, const char* form, const char* help) {
      app.add_option(names, values, help)->type_name(form)->allow_extra_args(false);
    };
    app.add_option("OLD", old_file_, "The original OpenCL C");
    app.add_option("NEW", new_file_, "The OpenCL C that should equal it");
    app.add_option("--global", launch_.global, "The global size: 4096, 512x512, or a formula such as n/WPT");
    app.add_option("--local", launch_.local, "The work-group's size");
    repeated("--kernel", kernels_, "NAME", "Which kernel. Several run in order, and share buffers by name");
    repeated("--arg,--fill", fills_, "NAME=VALUE", "A number, a list 1,2,3, a random range 0..255, or index");
    repeated("--size", sizes_, "NAME=SIZE", "The elements of a buffer, an image or local memory");
    repeated("--data", files_, "NAME=FILE", "A file of raw elements");
    repeated("--type", types_, "NAME=TYPE", "Fill and read it as this type, such as float4");
    repeated("-D,--define", defines_, "NAME=VALUES", "A macro for both files. WPT=1,2,4 compares with each value");
    repeated("-I,--include", folders_, "FOLDER", "Where #include looks");
    app.add_option("--options", options_, "More options for the driver's compiler");
    app.add_option("--new-kernel", launch_.new_kernel, "The new kernel's name, if it differs");
    app.add_option("--new-global", launch_.new_global, "Its global size, if that differs");
    app.add_option("--new-local", launch_.new_local, "Its work-group's size, if that differs");
    app.add_option("--plan", plan_, "A JSON file with any of the above, and a list of launches");
    app.add_option("--ulps", ulps_, "Floats this many ULPs apart agree (0)")
        ->check(CLI::Range(0.0, 1e18).description(""));
    app.add_option("--absolute", absolute_, "So do floats this far apart (0)")->check(CLI::NonNegativeNumber);
    app.add_option("--seed", seed_, "Chooses the inputs (1)");
    app.add_option("--seconds", seconds_, "How long to time them for; 0 does not (0.5)")->check(CLI::NonNegativeNumber);
    app.add_option("--timeout", timeout, "The seconds after which a side has hung (600)")->check(CLI::PositiveNumber);
    app.add_option("--device", device, "An index, gpu, cpu, or part of a name");
    app.add_flag("--json", json, "Print a line of JSON for each comparison");
  }

  [[nodiscard]] Request request() const {
    if (new_file_.empty()) throw ArgumentError("name two OpenCL C files; --help shows the options");
    Request made;
    made.old_file = old_file_;
    made.new_file = new_file_;
    if (!plan_.empty()) PlanFile::read(plan_, made);
    add_launches(made);
    add_inputs(made, fills_, &TypedInput::fill);
    add_inputs(made, sizes_, &TypedInput::size);
    add_inputs(made, files_, &TypedInput::file);
    add_inputs(made, types_, &TypedInput::type);
    for (const auto& [name, values] : assignments(defines_, "1")) made.defines[name] = alternatives(values);
    made.folders.insert(made.folders.begin(), folders_.begin(), folders_.end());
    made.options = options_.value_or(made.options);
    ComparePlan& settings = made.settings;
    settings.ulps = ulps_.value_or(settings.ulps);
    settings.absolute = absolute_.value_or(settings.absolute);
    settings.seed = seed_.value_or(settings.seed);
    settings.seconds = seconds_.value_or(settings.seconds);
    return made;
  }

 private:
  /// A name alone is refused, unless there is a value `implied`.
  static Macros assignments(const std::vector<std::string>& typed, const char* implied = nullptr) {
    Macros all;
    for (const std::string& text : typed) {
      const std::size_t equals = text.find('=');
      const std::string name = detail::trimmed(text.substr(0, equals));
      const std::string value = equals != std::string::npos ? detail::trimmed(text.substr(equals + 1))
                                : implied != nullptr        ? implied
                                                            : "";
      if (name.empty() || (value.empty() && implied == nullptr))
        throw ArgumentError("write '" + text + "' as NAME=VALUE");
      if (all.emplace(name, value).first->second != value)
        throw ArgumentError(name + " is given twice, as " + all[name] + " and as " + value);
    }
    return all;
  }

  /// Cuts at the commas that no bracket holds.
  static std::vector<std::string> alternatives(const std::string& text) {
    std::vector<std::string> values(1);
    int depth = 0;
    for (const char letter : text) {
      depth += letter == '(' || letter == '{' ? 1 : letter == ')' || letter == '}' ? -1 : 0;
      if (letter == ',' && depth == 0) {
        values.emplace_back();
      } else if (letter != ' ' || !values.back().empty()) {
        values.back() += letter;
      }
    }
    return values;
  }

  static void add_inputs(Request& request, const std::vector<std::string>& typed, std::string TypedInput::*part) {
    for (const auto& [name, value] : assignments(typed)) {
      request.arguments[name].*part = value;
      if (part != &TypedInput::fill) request.arguments[name].is_memory = true;
    }
  }

  void add_launches(Request& request) const {
    if (!kernels_.empty() && !request.launches.empty())
      throw ArgumentError("--kernel cannot be used with a plan that lists launches");
    for (const std::string& kernel : kernels_) request.launches.emplace_back().kernel = kernel;
    if (request.launches.empty()) request.launches.emplace_back();
    for (TypedLaunch& launch : request.launches) {
      for (const auto part : {&TypedLaunch::global, &TypedLaunch::local, &TypedLaunch::new_kernel,
                              &TypedLaunch::new_global, &TypedLaunch::new_local}) {
        if (!(launch_.*part).empty()) launch.*part = launch_.*part;
      }
      if (launch.global.empty()) throw ArgumentError("give the global size, as in --global 4096 or --global 512x512");
    }
  }

  std::string old_file_;
  std::string new_file_;
  std::string plan_;
  TypedLaunch launch_;
  std::vector<std::string> kernels_;
  std::vector<std::string> fills_;
  std::vector<std::string> sizes_;
  std::vector<std::string> files_;
  std::vector<std::string> types_;
  std::vector<std::string> defines_;
  std::vector<std::string> folders_;
  std::optional<std::string> options_;
  std::optional<std::uint64_t> ulps_;
  std::optional<double> absolute_;
  std::optional<std::uint64_t> seed_;
  std::optional<double> seconds_;
};

}  // namespace kgen::tools::compare
