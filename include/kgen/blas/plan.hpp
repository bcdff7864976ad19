// The launches of one call. Nothing is enqueued until all of them are planned and their kernels built, so a call that
// throws has written nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kgen/blas/engine.hpp"
#include "kgen/dsl/parameter_space.hpp"
#include "kgen/kgen.hpp"

namespace kgen::detail::blas {

/// Work-groups in each dimension.
struct Groups {
  Index x = 1;
  Index y = 1;
  Index z = 1;
};

class Plan {
 public:
  explicit Plan(Engine& engine) : engine_(engine) {}

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const DeviceInfo& device() const { return engine_.device; }
  [[nodiscard]] bool on_cpu() const { return device().type == DeviceType::cpu; }

  /// The family's kernels, built on first use from `generate(type, parameters)`. `family` is a string literal. If the
  /// program depends on more than the parameters, `variant` must say on what.
  template <class Generate, class Parameters>
  const std::vector<Launcher>& kernels(std::string_view family, const Generate& generate, Type type,
                                       const Parameters& parameters, std::uint64_t variant = 0) {
    const BuiltFamily& built =
        engine_.kernels.find_or_build({family, kind_of(type), variant, parameters.kgen_values()}, [&] {
          return BuiltFamily{{std::string(family), to_settings(parameters)}, build(generate(type, parameters))};
        });
    if (main_ == nullptr || family == main_family_) main_ = &built;
    return built.entries;
  }

  /// Runs after the launches before it, on any queue. The kernel fixes its work-group size.
  void launch(const Launcher& kernel, Groups groups, std::vector<LaunchArgument> arguments) {
    const std::array<std::size_t, 3>& group = kernel.entry().work_group.value();
    const auto items = [&](Index count, int axis) { return static_cast<std::size_t>(count) * group[axis]; };
    launches_.push_back({&kernel, {items(groups.x, 0), items(groups.y, 1), items(groups.z, 2)}, std::move(arguments)});
  }

  /// How many more elements `scratch` can give.
  [[nodiscard]] Index scratch_left(Type type) const {
    return std::max<Index>(0, engine_.scratch_limit - scratch_top_) / bytes_of(type);
  }

  /// Uninitialised room for `columns` columns of `ld` elements, aligned to 256 bytes. It is the caller's until the
  /// innermost `tuned` returns, or else to the end of the call.
  MatrixOperand scratch(Type type, Index ld, Index columns = 1) {
    if (ld > scratch_left(type) / columns) {
      throw ParameterError("this call needs more scratch memory than scratch_bytes, which is " +
                           std::to_string(engine_.scratch_limit));
    }
    const Index start = scratch_top_;
    scratch_peak_ = std::max(scratch_peak_, start + ld * columns * bytes_of(type));
    scratch_top_ = round_up(start + ld * columns * bytes_of(type), 256);
    return {{}, start / bytes_of(type), ld, 0};
  }

  /// Runs `add_launches()` under each tuning entry for this work in turn, and keeps the first plan that used its entry
  /// and threw no ParameterError. If there is none, runs it untuned.
  template <class AddLaunches>
  void tuned(const TuningQuery& query, const AddLaunches& add_launches) {
    if (engine_.forced) {
      if (attempt(&*engine_.forced, add_launches)) return;
      throw ParameterError(engine_.forced->family() + " cannot serve this call of " + std::string(query.routine));
    }
    if (!engine_.options.tuning.entries().empty()) {
      for (const TunedChoice& choice : engine_.tuned_choices.find(engine_.options.tuning, device().name, query)) {
        try {
          if (attempt(&choice, add_launches)) return;
        } catch (const ParameterError&) {
          continue;  // tuned for a shape or an alignment that this call does not have
        }
      }
    }
    attempt(nullptr, add_launches);
  }

  /// False while a tuning entry of another family is being tried: a path then declines.
  [[nodiscard]] bool allows(std::string_view family) const { return choice_ == nullptr || choice_->family() == family; }
  /// True while a tuning entry of this family is being tried.
  [[nodiscard]] bool prefers(std::string_view family) const {
    return choice_ != nullptr && choice_->family() == family;
  }

  /// The tuning entry's parameters if it is of this family, or else the model's. The caller then sets those that
  /// describe the problem. It also names this family as the call's main one.
  template <class Parameters>
  Parameters choose(std::string_view family, const Parameters& modelled) {
    if (allows(family)) main_family_ = family;
    if (!prefers(family)) return modelled;
    choice_used_ = true;
    return choice_->as<Parameters>();
  }

  cl::Event submit(const std::vector<cl::Event>& wait_for) {
    if (main_ != nullptr) engine_.latest = main_;
    return engine_.submit(launches_, scratch_peak_, wait_for);
  }

 private:
  [[nodiscard]] std::vector<Launcher> build(const Program& program) const {
    const Source source = generate(program, device().target());
    const kgen::Module module(engine_.context, engine_.cl_device, source);
    std::vector<Launcher> entries;
    entries.reserve(source.entries.size());
    for (const EntryPoint& entry : source.entries) entries.push_back(module.kernel(entry.name));
    return entries;
  }

  /// Takes back what was planned, unless there was no choice or it was used.
  template <class AddLaunches>
  bool attempt(const TunedChoice* choice, const AddLaunches& add_launches) {
    struct Restore {
      Plan& plan;
      std::size_t launches = plan.launches_.size();
      Index top = plan.scratch_top_;
      Index peak = plan.scratch_peak_;
      bool keep = false;

      ~Restore() {
        plan.choice_ = nullptr;
        plan.scratch_top_ = top;
        if (keep) return;
        plan.launches_.resize(launches);
        plan.scratch_peak_ = peak;
      }
    } restore{*this};
    choice_ = choice;
    choice_used_ = choice == nullptr;
    add_launches();
    return restore.keep = choice_used_;
  }

  Engine& engine_;
  std::vector<PlannedLaunch> launches_;
  Index scratch_top_ = 0;
  Index scratch_peak_ = 0;
  const TunedChoice* choice_ = nullptr;
  bool choice_used_ = false;
  std::string_view main_family_;
  const BuiltFamily* main_ = nullptr;
};

}  // namespace kgen::detail::blas
