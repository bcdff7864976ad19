// Looks for races by running sample launches of a kernel, and refuses it if one has a race that the sample is not to
// blame for.
//
// The author may rely on facts about a launch that kgen is not told: that a radius is at most 4, say. So a sample is
// shrunk until it stays inside the kernel's arrays, and a race that depends on a guess must also appear under others.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/passes/races/run.hpp"

namespace kgen::detail::races {

class Search {
 public:
  Search(const Module& module, const Function& kernel, Outline& outline, std::size_t symbols, Doubts doubts)
      : effects_(outline.effects_of(kernel)),
        fixed_(!kernel.work_group.empty()),
        // With no sign of a group, the author may mean a launch of one work-item.
        subject_{module, kernel, outline, symbols, doubts, fixed_ || cooperates(), false} {}

  /// Throws DslError at a race.
  void run() {
    constexpr std::int64_t most_items = 1 << 16;
    const Function& kernel = subject_.kernel;
    for (const Symbol* argument : kernel.arguments) {
      if (argument->is_pointer && argument->memory.space == Space::global && argument->memory.writable)
        subject_.doubts.note(Check::race, argument->where,
                             {"whether other groups use the same elements of '", argument->name, "' is not checked"});
    }
    if ((effects_ & touches_local) == 0 && !(subject_.checks_global && (effects_ & writes_global) != 0)) return;
    Sample sample = first_sample();
    const std::int64_t items = sample.items();
    if (items == 1 || items > most_items) return;
    subject_.frugal = static_cast<double>(kernel.operations) * static_cast<double>(items) > Run::budget / 20.0;
    Sources shortened = 0;
    for (Sources too_long = try_launch(sample); sample.shrink(too_long, 16) && cost_ < Run::budget;) {
      shortened |= too_long;
      too_long = try_launch(sample);
    }
    // Which of two buffers a loop ends on depends on whether its trips are odd.
    if (cost_ < Run::budget && sample.shrink(shortened, 2)) try_launch(sample);
    // An array that the group fills leaves the arguments no room, which a smaller group gives back.
    if (Sample roomy = first_sample(); !fixed_ && fitted_ && has_run_out(first_fit_)) {
      for (int d = 0; d < 3; d++) roomy.of[d] = first_fit_.of[d];
      if (roomy.shrink(from_sides, 4, 2)) try_launch(roomy);
    }
    // An argument in an index of memory that is sized at launch is often the size of the group.
    if (Sample tight = first_fit_; tight.shrink(astray_, INT32_MAX, first_fit_.items())) try_launch(tight);
    // At a ragged edge, loads are often clamped onto elements that another work-item stores to.
    constexpr Effects in_place = reads_global | writes_global;
    if (fitted_ && subject_.checks_global && (effects_ & in_place) == in_place && (effects_ & touches_local) != 0 &&
        kernel.requirements.empty() && cost_ < Run::budget / 4) {
      Sample ragged = varied(first_fit_, from_arguments, Variation::ragged);
      try_launch(ragged, Judging::global_memory);
    }
    if (fitted_) cover(subject_.outline.steps_of(kernel), first_fit_);
    note_unreached(subject_.outline.steps_of(kernel));
  }

 private:
  /// A sample that is unusual may break what the author relies on, so it is judged only where it adds something.
  enum class Judging { everything, new_code, global_memory };
  enum class Variation { ragged, descending, ascending };

  [[nodiscard]] bool cooperates() const { return (effects_ & (synchronises | 7 * uses_local_id)) != 0; }

  [[nodiscard]] Sample first_sample() const {
    constexpr std::int64_t large = 1 << 14;
    constexpr std::int64_t most_side = 1 << 17;
    Sample sample;
    for (int guess = first_argument; guess < guesses; guess++) sample.of[guess] = large;
    const Effects local_axes = effects_ / uses_local_id & 7U;
    const Effects axes = local_axes != 0 ? local_axes : (effects_ / uses_global_id & 7U) | 1U;
    const int count = __builtin_popcount(axes);
    bool sized_at_launch = false;
    for (const Symbol* argument : subject_.kernel.arguments)
      sized_at_launch |= argument->is_pointer && argument->memory.space == Space::local;
    const std::int64_t side = count == 3 ? 8 : count == 2 ? (sized_at_launch ? 16 : 32) : sized_at_launch ? 256 : 1024;
    for (int d = 0; d < 3; d++) {
      const std::int64_t size = fixed_ ? subject_.kernel.work_group[d]->number : (axes >> d & 1U) != 0 ? side : 1;
      sample.of[d] = size < most_side ? size : most_side;
    }
    return sample;
  }

  [[nodiscard]] bool has_run_out(const Sample& sample) const {
    for (std::size_t i = 0; i < subject_.kernel.arguments.size(); i++) {
      if (!subject_.kernel.arguments[i]->is_pointer && sample.of[guess_for(i)] == 1) return true;
    }
    return false;
  }

  /// Shrinks the sample until it is one that the author may have meant, and judges that. Gives `Run::too_long`.
  Sources try_launch(Sample& sample, Judging judging = Judging::everything) {
    constexpr int most_attempts = 200;
    const Sample start = sample;
    launches_++;
    for (int attempt = 0; attempt < most_attempts && cost_ < 3 * Run::budget; attempt++) {
      const Run run(subject_, sample, launches_);
      cost_ += run.cost();
      if (run.misfit().step != nullptr) {
        adjust(sample, start, run.misfit());
      } else if (!narrows_group(sample, run.ledger())) {
        if (!fitted_) first_fit_ = sample;
        fitted_ = true;
        astray_ = run.astray();
        for (const Conflict& conflict : run.ledger().conflicts()) {
          const bool is_new =
              conflict.earlier.step->first_launch == launches_ || conflict.later.step->first_launch == launches_;
          const bool is_global = memory_of(*conflict.later.place).space == Space::global;
          if (judging == Judging::everything || (judging == Judging::new_code ? is_new : is_global))
            judge(conflict, run.ledger(), sample);
        }
        return run.too_long();
      }
    }
    subject_.doubts.note(Check::race, subject_.kernel.where,
                         {"no sample launch was found that stays inside the arrays"});
    return 0;
  }

  /// Arguments shrink first, and then the work-group. If neither helps, the statement is passed over from now on.
  static void adjust(Sample& sample, const Sample& start, const Misfit& misfit) {
    if (sample.shrink(misfit.blamed & from_arguments, misfit.by)) return;
    int longest = -1;
    for (int d = 0; d < 3; d++) {
      if ((misfit.blamed & from_guess(d)) != 0 && sample.of[d] > 2 &&
          (longest < 0 || sample.of[d] >= sample.of[longest]))
        longest = d;
    }
    for (int guess = 0; guess < guesses; guess++) {
      if ((misfit.blamed & from_guess(guess)) != 0 && (guess > 2 || longest < 0)) sample.of[guess] = start.of[guess];
    }
    if (longest >= 0) sample.of[longest] /= 2;
    misfit.step->strays = longest < 0;
  }

  /// Stores that would not meet in a flatter or a smaller group show that the kernel is meant for such a one.
  bool narrows_group(Sample& sample, const Ledger& ledger) {
    for (const Conflict& conflict : ledger.conflicts()) {
      if (fixed_ || !conflict.of_stores()) continue;
      const Sources used = conflict.earlier.address | conflict.later.address;
      if (sample.of[0] > 1 && sample.shrink((from_guess(1) | from_guess(2)) & ~used, INT32_MAX)) return true;
      Sample least = sample;
      if (!conflict.certain || !least.shrink(used & from_sides, INT32_MAX, 2)) continue;
      if (ask(conflict, least) == Opinion::peaceful) return sample.shrink(used & from_sides, 2, 2);
    }
    return false;
  }

  /// Tries other values of the arguments that kept the runs out of code that uses local memory.
  void cover(Steps& steps, const Sample& sample) {
    for (Step& step : steps) {
      if ((step.effects & touches_local) == 0 || step.first_launch == 0) continue;
      for (Steps& arm : step.arms) {
        const Sample found = reach(arm, step, sample);
        cover(arm, found);
      }
      for (const Expr* operand : step.stmt->operands) {
        if (operand->op == Opcode::call) cover(subject_.outline.steps_of(*operand->callee), sample);
      }
      if (cost_ > Run::budget / 4) return;
      cost_++;
    }
  }

  static void add_constants(const Expr& expr, List<std::int64_t>& values) {
    constexpr std::size_t enough = 12;
    if (values.size() >= enough) return;
    if (expr.known) return values.push_back(expr.number);
    if (expr.op == Opcode::symbol && expr.symbol->role == Role::let) add_constants(*expr.symbol->value, values);
    for (const Expr* operand : expr.operands) add_constants(*operand, values);
  }

  Sample reach(const Steps& arm, const Step& owner, const Sample& sample) {
    const Sources chosen_by = owner.chosen_by;
    Effects effects = 0;
    for (const Step& step : arm) effects |= step.effects;
    if ((effects & touches_local) == 0 || (chosen_by & opaque) != 0) return sample;
    const Sources open = (chosen_by & from_arguments) | ((chosen_by & from_group) != 0 ? from_guess(group_number) : 0);
    Sample other = sample;
    List<std::int64_t> values = {0, 3, 1, 2};
    for (const Expr* operand : owner.stmt->operands) add_constants(*operand, values);
    for (std::size_t attempt = 0; attempt < (values.size() + 1) * guesses && arm[0].first_launch == 0; attempt++) {
      const auto guess = static_cast<int>(attempt % guesses);
      const std::int64_t value = attempt / guesses < values.size() ? values[attempt / guesses] : sample.of[guess] - 1;
      if ((open & from_guess(guess)) == 0 || value < 0 || value > INT32_MAX || value == sample.of[guess]) continue;
      if (cost_ > Run::budget / 4) return sample;
      (other = sample).of[guess] = value;
      try_launch(other, Judging::new_code);
    }
    return arm[0].first_launch != 0 ? other : sample;
  }

  void note_unreached(const Steps& steps) const {
    if (!subject_.doubts.wanted()) return;
    for (const Step& step : steps) {
      if ((step.effects & touches_local) == 0) continue;
      if (step.first_launch == 0) {
        subject_.doubts.note(Check::race, step.stmt->where, {"no sample launch reached this statement"});
      } else if ((step.chosen_by & (from_any_guess | from_group | from_data)) != 0 || step.arms[0].empty() ||
                 step.arms[0][0].first_launch != 0) {
        for (const Steps& arm : step.arms) note_unreached(arm);
      }
    }
  }

  void judge(const Conflict& conflict, const Ledger& ledger, const Sample& sample) {
    const Access& later = conflict.later;
    if (!is_excused(conflict, ledger) && is_confirmed(conflict, sample)) throw error(conflict, sample);
    subject_.doubts.note(
        Check::race, later.place->where,
        {"this use of '", later.object->name, "' may race with that at ",
         line_text(conflict.earlier.place->where, later.place->where), ", depending on the launch or on data"});
  }

  /// Whether made-up numbers sent a store's own work-items to one element, which real ones would not.
  static bool collides(const Access& store, const Access& other, const Ledger& ledger) {
    const bool by_data = (store.address & other.address & from_data) != 0;
    if (!by_data && ((store.address & from_any_guess) == 0 || (store.address & from_data) != 0)) return false;
    for (const Conflict& own : ledger.conflicts()) {
      if (own.is_between(store.place, store.place) && (own.at_once || by_data)) return true;
    }
    return false;
  }

  static bool is_excused(const Conflict& conflict, const Ledger& ledger) {
    const Access &a = conflict.earlier, &b = conflict.later;
    const auto by_data = [](const Access& access) { return ((access.address | access.control) & from_data) != 0; };
    if (!conflict.certain || (conflict.of_stores() && by_data(a) && by_data(b))) return true;
    if ((b.touch == Touch::update && ledger.peeks(a)) || (a.touch == Touch::update && ledger.peeks(b))) return true;
    if (conflict.at_once && (a.address & from_any_guess & ~from_sides) == 0) return false;
    return collides(a, b, ledger) || collides(b, a, ledger);
  }

  /// Asks other samples about a race that depends on guesses. One in which the two accesses meet peacefully clears it.
  bool is_confirmed(const Conflict& conflict, const Sample& sample) {
    const Access &a = conflict.earlier, &b = conflict.later;
    const Sources in_address = (a.address | b.address) & (from_arguments | from_guess(group_number));
    // No extent tells how far the guesses may go in a buffer, so there any of them may be too large.
    const bool is_global = memory_of(*b.place).space == Space::global;
    const Sources control = conflict.of_stores() || is_global ? a.control | b.control : 0;
    const Sources doubted = in_address | ((a.confining | b.confining | control) & from_arguments);
    List<Sample> others;
    if (is_global && (control & from_arguments) != 0 && ask(conflict, smallest(sample, control)) != Opinion::racing)
      return false;
    // Data may rule a store out where it would race, as distances that are not negative do in Floyd-Warshall.
    const Sources decides = (b.touch == Touch::read ? a : b).control;
    if (!is_global && (decides & from_data) != 0 && ask(conflict, not_negative(sample)) == Opinion::peaceful)
      return false;
    if (doubted != 0 && !is_global) others.push_back(smallest(sample, doubted));
    for (const Variation variation : {Variation::ragged, Variation::descending, Variation::ascending}) {
      if (in_address != 0) others.push_back(varied(sample, in_address, variation));
    }
    if (Sample halved = sample; !fixed_ && in_address != 0 && halved.shrink(from_guess(0), 2, 4))
      others.push_back(halved);
    // A kernel that never asks for its group's size may be written for one size. An array's extent would tell which.
    if (!fixed_ && (effects_ & uses_group_size) == 0 && (conflict.of_stores() || b.object->shape.empty())) {
      others.push_back(sample);
      others.back().shrink(from_sides, INT32_MAX, !cooperates() ? 1 : conflict.of_stores() ? 2 : 16);
    }
    bool seen_again = in_address == 0;
    for (const Sample& other : others) {
      const Opinion opinion = ask(conflict, other);
      if (opinion == Opinion::peaceful) return false;
      seen_again = seen_again || opinion == Opinion::racing;
    }
    return seen_again &&
           (in_address == 0 || is_global || ask(conflict, largest(sample, in_address)) != Opinion::peaceful);
  }

  /// Numbers of 4, which still leave room for a race, and data of 0 and 1.
  [[nodiscard]] Sample smallest(Sample sample, Sources which) const {
    for (std::size_t i = 0; i < subject_.kernel.arguments.size(); i++)
      sample.shrink(which & from_guess(guess_for(i)), INT32_MAX, subject_.kernel.arguments[i]->is_pointer ? 2 : 4);
    return sample;
  }

  static Sample not_negative(Sample sample) {
    sample.least_float = 0;
    return sample;
  }

  /// Makes the guesses differ from one another: by a little, and all odd; or by much, in either order.
  static Sample varied(Sample sample, Sources which, Variation variation) {
    constexpr std::int64_t few = 4;
    int rank = 0;
    for (int i = 0; i < guesses; i++) {
      const int guess = variation == Variation::ascending ? guesses - 1 - i : i;
      std::int64_t& value = sample.of[guess];
      if ((which & from_guess(guess)) == 0) continue;
      if (guess == group_number) {
        value = few + static_cast<int>(variation);
      } else if (value > few) {
        value -= variation == Variation::ragged ? (value % 2 == 0 ? 1 : 2) + value / 1024 * 2 * rank
                                                : value / 8 * (rank % 7);
        rank++;
      }
    }
    return sample;
  }

  /// The guesses raised as far as the arrays allow, which is often the very value that the author has in mind.
  Sample largest(const Sample& sample, Sources which) {
    constexpr std::int64_t steps = 256;
    const auto raised = [&](std::int64_t by) {
      Sample other = sample;
      for (int guess = first_argument; guess < guesses; guess++) {
        if ((which & from_guess(guess)) != 0) other.of[guess] += other.of[guess] * by / steps;
      }
      return other;
    };
    const Subject subject = quiet();
    std::int64_t by = 0;
    for (std::int64_t step = steps / 2; step > 0; step /= 2) {
      if (Run(subject, raised(by + step), 0).misfit().step == nullptr) by += step;
    }
    return raised(by);
  }

  enum class Opinion { none, peaceful, racing };

  Opinion ask(const Conflict& conflict, const Sample& sample) {
    if (cost_ > 10 * Run::budget) return Opinion::peaceful;
    const Subject subject = quiet();
    const Run run(subject, sample, 0);
    cost_ += run.cost();
    if (run.misfit().step != nullptr || (run.astray() & ~astray_) != 0) return Opinion::none;
    const Expr *first = conflict.earlier.place, *second = conflict.later.place;
    for (const Conflict& again : run.ledger().conflicts()) {
      if (again.is_between(first, second) || again.is_between(second, first))
        return is_excused(again, run.ledger()) ? Opinion::none : Opinion::racing;
    }
    return run.ledger().met(first, second) ? Opinion::peaceful : Opinion::none;
  }

  [[nodiscard]] Subject quiet() const {
    Subject copy = subject_;
    copy.doubts = Doubts();
    return copy;
  }

  [[nodiscard]] CheckError error(const Conflict& conflict, const Sample& sample) const {
    const Access &a = conflict.earlier, &b = conflict.later;
    const auto item = [&](std::size_t number) { return item_text(static_cast<std::int64_t>(number), sample.of); };
    const char* does = b.touch == Touch::read ? " reads" : b.touch == Touch::write ? " overwrites" : " updates";
    const char* did = a.touch == Touch::read ? " read" : a.touch == Touch::write ? " wrote" : " updated";
    const std::string cause =
        conflict.at_once
            ? cat({item(conflict.earlier_item), " and ", item(conflict.later_item),
                   " write different values to one element of '", b.object->name, "'", launch_text(conflict, sample),
                   ": let one of them write, use an atomic"})
            : cat({item(conflict.later_item), does, " an element of '", b.object->name, "' that ",
                   item(conflict.earlier_item), did, " at ", line_text(a.place->where, b.place->where), ", with no ",
                   memory_of(*b.place).space == Space::local ? "barrier" : "barrier(Fence::global)", " between",
                   launch_text(conflict, sample), ": add one"});
    return {Check::race, b.place->where, cause + ", or use unchecked(Check::race, ...)"};
  }

  /// The guesses that the race depends on.
  [[nodiscard]] std::string launch_text(const Conflict& conflict, const Sample& sample) const {
    const Sources used =
        conflict.earlier.address | conflict.earlier.confining | conflict.later.address | conflict.later.confining;
    std::vector<std::string> facts;
    if (!fixed_) facts.push_back(cat({"the group has ", std::to_string(sample.items()), " work-items"}));
    for (std::size_t i = 0; i < subject_.kernel.arguments.size(); i++) {
      const Symbol& argument = *subject_.kernel.arguments[i];
      const bool matters =
          (used & from_guess(guess_for(i))) != 0 || sample.of[guess_for(i)] != first_fit_.of[guess_for(i)];
      if (!argument.is_pointer && matters)
        facts.push_back(cat({argument.name, " is ", std::to_string(sample.of[guess_for(i)])}));
    }
    return facts.empty() ? "" : cat({" (when ", joined(facts, " and "), ")"});
  }

  Effects effects_;
  bool fixed_;
  Subject subject_;
  Sample first_fit_;
  bool fitted_ = false;
  Sources astray_ = 0;  // in the sample that is being judged
  int launches_ = 0;
  std::size_t cost_ = 0;
};

}  // namespace kgen::detail::races
