// The launches of one call. Nothing is enqueued until all of them are planned, their kernels built and their arguments
// checked, so a call that throws has written nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "kgen/blas/engine.hpp"
#include "kgen/family/parameter_space.hpp"

namespace kgen::detail::blas {

/// Work-groups in each dimension.
struct Groups {
  Index x = 1;
  Index y = 1;
  Index z = 1;
};

class Plan {
 public:
  using AddLaunches = Callback<void()>;

  explicit Plan(Engine& engine) : engine_(engine), device_(&engine.info) {}

  [[nodiscard]] Engine& engine() const { return engine_; }
  /// What a model must fit: see `fitted`.
  [[nodiscard]] const DeviceInfo& device() const { return *device_; }
  /// The CPU's kernels have long loops, and the GPU's have short ones.
  [[nodiscard]] bool on_cpu() const { return device().type == DeviceType::cpu && !engine_.cuts_loops_short; }

  /// Refuses dot products so long that a device which cuts loops short might drop some of their terms.
  void require_short_k(Index k) const {
    constexpr Index most = 16384;
    if (k <= most || !engine_.cuts_loops_short) return;
    throw DeviceError(device().name + " ends long loops early, so it cannot add up " + std::to_string(k) +
                      " products; the limit is " + std::to_string(most));
  }

  /// The family's kernels, built on first use from `generate(type, parameters, more...)`. `family` is a string literal.
  /// `variant` must tell apart the programs that differ in `more`. Call it inside `fitted` or `tuned`.
  template <class Generate, class Parameters, class... More>
  const BuiltKernels& kernels(std::string_view family, const Generate& generate, Type type,
                              const Parameters& parameters, std::uint64_t variant = 0, const More&... more) {
    const auto source = [&] { return kgen::generate(generate(type, parameters, more...), blas_target(engine_.info)); };
    const auto settings = [&] { return to_settings(parameters); };
    KernelKey key{family, kind_of(type), variant, parameters.kgen_values()};
    const BuiltFamily& built = engine_.rehearsal != nullptr
                                   ? engine_.rehearsal->find(engine_.kernels(), std::move(key), source, settings)
                                   : engine_.kernels().find_or_build(std::move(key), source, settings);
    if (main_ == nullptr || family == main_family_) main_ = &built;
    return built.entries;
  }

  /// The most groups that a launch may have along an axis.
  [[nodiscard]] Index most_groups(int axis) const {
    return static_cast<Index>(std::min<std::size_t>(device().max_groups[axis], std::size_t{1} << 40U));
  }

  /// Runs after the launches before it, on any queue. The kernel fixes its work-group size.
  void launch(const std::shared_ptr<BuiltKernel>& kernel, Groups groups, HostArguments arguments) {
    const std::array<std::size_t, 3>& group = kernel->entry().work_group.value();
    const auto items = [&](Index count, int axis) { return static_cast<std::size_t>(count) * group[axis]; };
    const Grid grid{items(groups.x, 0), items(groups.y, 1), items(groups.z, 2)};
    const LaunchGeometry geometry = kernel->signature.checked(arguments, grid, engine_.info, kernel->limits.work_items);
    if (groups.x > most_groups(0) || groups.y > most_groups(1) || groups.z > most_groups(2))
      throw ParameterError(excess_groups(kernel->entry(), geometry, device()));
    launches_.push_back({kernel.get(), geometry, std::move(arguments)});
  }

  /// How many more elements `scratch` can give.
  [[nodiscard]] Index scratch_left(Type type) const {
    return std::max<Index>(0, engine_.scratch_limit - scratch_top_) / bytes_of(type);
  }

  /// Uninitialised room for `columns` columns of `ld` elements, aligned to 256 bytes. It is the caller's until the
  /// innermost `tuned`, `fitted` or `fits` returns, or else to the end of the call.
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

  /// Likewise for each matrix of a batch. A single one has no stride, and so serves every item.
  MatrixOperand scratch_batch(Type type, Index ld, Index columns, Index count) {
    MatrixOperand room = scratch(type, ld, columns * count);
    room.stride = count > 1 ? ld * columns : 0;
    return room;
  }

  /// Scratch memory that holds these numbers for the launches that follow.
  VectorOperand upload(std::vector<std::int64_t> words) {
    const MatrixOperand place = scratch(i64, static_cast<Index>(words.size()));
    launches_.push_back({nullptr, {}, {}, {static_cast<std::size_t>(place.offset * bytes_of(i64)), std::move(words)}});
    return {place.memory, place.offset};
  }

  /// Runs `add_launches()`. While it asks for a kernel that the device cannot run, runs it again with a `device()` that
  /// has lower limits. Such refusals are cached, so a later call takes the same steps and builds nothing.
  void fitted(AddLaunches add_launches) {
    const DeviceInfo* device = device_;
    std::exception_ptr first_cause;
    for (;;) {
      Checkpoint checkpoint{*this};
      device_ = device;
      try {
        add_launches();
        checkpoint.keep = true;
        return;
      } catch (const Misfit& misfit) {
        if (!first_cause) first_cause = misfit.cause;
        device = prefers(misfit.family) ? nullptr : smaller_device(misfit);
        if (device != nullptr) continue;
        if (choice_ == nullptr) engine_.kernels().forget_refusals();
        std::rethrow_exception(first_cause);
      }
    }
  }

  /// Runs `add_launches()` once. If it asks for a kernel that the device cannot run, adds nothing and returns false.
  bool fits(AddLaunches add_launches) {
    Checkpoint checkpoint{*this};
    try {
      add_launches();
      return checkpoint.keep = true;
    } catch (const Misfit&) {
      return false;
    }
  }

  /// Runs `add_launches()` under each tuning entry for this work in turn, and keeps the first plan that used its entry
  /// and could be built. If there is none, runs it untuned. Each run is `fitted`.
  void tuned(const TuningQuery& query, AddLaunches add_launches) {
    if (engine_.forced) {
      if (attempt(&*engine_.forced, add_launches)) return;
      throw ParameterError(engine_.forced->family() + " cannot serve this call of " + std::string(query.routine));
    }
    if (!engine_.options.tuning.entries().empty()) {
      const auto choices = engine_.tuned_choices(query);
      for (const TunedChoice& choice : *choices) {
        try {
          if (attempt(&choice, add_launches)) return;
        } catch (const ParameterError&) {
          continue;  // tuned for a shape or an alignment that this call does not have
        } catch (const BuildError&) {
          continue;  // or with another version of the driver
        }
      }
    }
    attempt(nullptr, add_launches);
  }

  /// Adds launches that are only a step of the present path. They are untuned, and none is the call's main kernel.
  void aside(AddLaunches add_launches) {
    const std::tuple before{choice_used_, main_family_, main_};
    attempt(nullptr, add_launches);
    std::tie(choice_used_, main_family_, main_) = before;
  }

  [[nodiscard]] bool is_tuned() const { return choice_ != nullptr; }
  /// False while a tuning entry of another family is being tried: a path then declines.
  [[nodiscard]] bool allows(std::string_view family) const { return choice_ == nullptr || choice_->family() == family; }
  /// True while a tuning entry of this family is being tried.
  [[nodiscard]] bool prefers(std::string_view family) const {
    return choice_ != nullptr && choice_->family() == family;
  }

  /// The tuning entry's parameters if it is of this family, or else the model's.
  template <class Parameters>
  [[nodiscard]] Parameters tuned_or(std::string_view family, const Parameters& modelled) const {
    return prefers(family) ? choice_->as<Parameters>() : modelled;
  }

  /// The same, for a kernel that is to run: it names this family as the call's main one. The caller then sets the
  /// parameters that describe the problem.
  template <class Parameters>
  Parameters choose(std::string_view family, const Parameters& modelled) {
    if (allows(family)) main_family_ = family;
    choice_used_ = choice_used_ || prefers(family);
    return tuned_or(family, modelled);
  }

  RawHandle submit(ListView<RawHandle> wait_for) {
    if (engine_.rehearsal != nullptr) return nullptr;
    if (main_ != nullptr) engine_.latest = main_;
    return engine_.submit(launches_, scratch_peak_, wait_for);
  }

 private:
  /// Frees the scratch memory of a part of the plan, and takes its launches back unless they are kept.
  struct Checkpoint {
    Plan& plan;
    const DeviceInfo* device = plan.device_;
    const TunedChoice* choice = plan.choice_;
    std::size_t launches = plan.launches_.size();
    Index top = plan.scratch_top_;
    Index peak = plan.scratch_peak_;
    bool keep = false;

    ~Checkpoint() {
      plan.device_ = device;
      plan.choice_ = choice;
      plan.scratch_top_ = top;
      if (keep) return;
      plan.launches_.resize(launches);
      plan.scratch_peak_ = peak;
    }
  };

  /// Null once there is none.
  [[nodiscard]] const DeviceInfo* smaller_device(const Misfit& misfit) const {
    const Allowance now{device().max_work_group_size, device().local_bytes};
    Allowance next = now.within(misfit.next);
    // Some models do not heed local memory, but every kernel shrinks with its group.
    if (!(next < now)) next.work_items = now.within(misfit.asked).work_items / 2;
    return next.work_items == 0 ? nullptr : &engine_.kernels().device_within(next);
  }

  /// Takes back what was planned, unless there was no choice or it was used.
  bool attempt(const TunedChoice* choice, AddLaunches add_launches) {
    Checkpoint checkpoint{*this};
    choice_ = choice;
    choice_used_ = choice == nullptr;
    fitted(add_launches);
    return checkpoint.keep = choice_used_;
  }

  Engine& engine_;
  const DeviceInfo* device_;
  std::vector<Launch> launches_;
  Index scratch_top_ = 0;
  Index scratch_peak_ = 0;
  const TunedChoice* choice_ = nullptr;
  bool choice_used_ = false;
  std::string_view main_family_;
  const BuiltFamily* main_ = nullptr;
};

}  // namespace kgen::detail::blas
