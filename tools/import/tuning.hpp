// Tunes an import's parameters. Each candidate must give the results of the original, as kgen-compare judges them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kgen/compare.hpp"
#include "kgen/tune.hpp"
#include "tools/compare/request.hpp"
#include "tools/import/rehearsal.hpp"

namespace kgen::tools::importer {

using tools::compare::Macros;
using tools::compare::Request;

class ImportTrial : public Trial {
 public:
  /// `macros` are the values that the original is built with.
  ImportTrial(const Script& script, Request request, Macros macros, const std::string& device)
      : script_(script), request_(std::move(request)), macros_(std::move(macros)), device_(choose_device(device)) {}

  std::string device() override { return device_info(device_).name; }

  Candidate prepare(const Choice& choice, const std::vector<std::size_t>& /*shape*/) override {
    try {
      KernelText original = request_.source(request_.old_file, macros_);
      KernelText candidate = generate(rehearsed(script_, {choice.settings}));
      for (KernelText* side : {&original, &candidate}) side->options += " -w";  // PoCL prints a count of warnings
      const auto plan = std::make_shared<const ComparePlan>(plan_for(choice.settings));
      const auto setup = std::make_shared<detail::comparing::Setup>(queue_, original, candidate, *plan);
      const auto check = [this, original, candidate, plan] {
        const CompareResult result = kgen::compare(queue_, original, candidate, *plan);
        const auto wrong = std::find_if_not(result.buffers.begin(), result.buffers.end(),
                                            [](const ComparedBuffer& buffer) { return buffer.agrees(); });
        return wrong == result.buffers.end() ? std::string() : wrong->name + ": " + wrong->summary;
      };
      const auto run = [setup, plan](int calls) {
        for (int call = 0; call < calls; call++) setup->rig.run(setup->new_side.launches);
      };
      return {check, run};
    } catch (const DslError& error) {
      throw ParameterError(error.what());  // nobody has promised that the kernel suits other values
    } catch (const ArgumentError& error) {
      throw ParameterError(error.what());
    }
  }

 private:
  /// The original keeps its launch. The candidate's follows its own values, and memory is large enough for both.
  [[nodiscard]] ComparePlan plan_for(const Settings& settings) const {
    Macros macros = macros_;
    for (const auto& [name, value] : settings) macros[name] = std::to_string(value);
    const ComparePlan own = request_.plan(macros);
    ComparePlan plan = request_.plan(macros_);
    const auto enlarge = [](TestInputs& inputs, const TestInputs& others) {
      for (auto& [name, input] : inputs) input.size = std::max(input.size, others.at(name).size);
    };
    enlarge(plan.arguments, own.arguments);
    for (std::size_t i = 0; i < plan.launches.size(); i++) {
      plan.launches[i].new_global = own.launches[i].global;
      plan.launches[i].new_local = own.launches[i].local;
      enlarge(plan.launches[i].arguments, own.launches[i].arguments);
    }
    plan.seconds = 0;
    return plan;
  }

  const Script& script_;
  Request request_;
  Macros macros_;
  cl::Device device_;
  cl::CommandQueue queue_ = make_queue(device_);
};

/// Makes the fastest values the script's defaults, and gives a sentence about them.
inline std::string tune_script(Script& script, const Request& request, const Macros& macros, const std::string& device,
                               const TuningOptions& options) {
  const std::vector<Parameter> declared = parameters_of(script);
  TuningJob job;
  job.routine = family_name(script);
  job.shape = request.plan(macros).launches[0].global;
  job.awkward_shapes = {job.shape};
  job.families = {{job.routine, "", {f32}, ParameterSpace::of(declared), [&](Type, const Settings& settings) {
                     return rehearsed(script, {settings});
                   }}};
  job.open = [&] { return std::make_unique<ImportTrial>(script, request, macros, device); };
  const TuningResult result = tune(job, options);
  if (result.best.choice.family.empty()) throw ArgumentError("nothing was measured before the tuning was stopped");
  const std::vector<int> values = detail::values_from(declared, result.best.choice.settings);
  for (std::size_t i = 0; i < values.size(); i++) script.parameters[i].value = values[i];
  return detail::cat({"Tuned on ", result.best.workload.device, ": ", detail::settings_text(declared, values),
                      " ran at ", detail::comparing::number_text(result.untuned_seconds / result.best.seconds, 3),
                      " times the speed of the -D values."});
}

}  // namespace kgen::tools::importer
