// Runs one work-group of a sample launch in lockstep. It may leave work out, which can hide a race but not invent one.
#pragma once

#include <cstdint>

#include "kgen/passes/races/expressions.hpp"

namespace kgen::detail::races {

class Run : public Expressions {
 public:
  /// The most that one run may cost. A unit is about one operation of one work-item.
  static constexpr std::size_t budget = 6'000'000;

  /// `launch` numbers the sample, for `Step::first_launch`; 0 leaves that as it is.
  Run(const Subject& subject, const Sample& sample, int launch) : Expressions(subject, sample), launch_(launch) {
    for (const Stmt* global : subject.module.globals) objects_[global->symbol->id].table = global;
    for (std::size_t i = 0; i < subject.kernel.arguments.size(); i++) pass(*subject.kernel.arguments[i], guess_for(i));
    Exits exits;
    block(subject.outline.steps_of(subject.kernel), exits);
    if (cost_ > budget)
      subject.doubts.note(Check::race, subject.kernel.where, {"the kernel is too long to follow to its end"});
  }

 private:
  struct Exits {
    Mask broke, continued;
  };

  void pass(const Symbol& argument, int guess) {
    if (argument.is_pointer) {
      if (argument.memory.space != Space::local) objects_[argument.id].guess = guess;
      return;
    }
    declare(argument);
    constexpr std::int64_t large_byte = 64;
    const std::int64_t given = sample_.of[guess];
    const std::int64_t number = lane_bytes(argument.type) == 1 && given > large_byte ? large_byte : given;
    for (int lane = 0; lane < argument.type.lanes(); lane++) hold(argument, lane, {from_guess(guess), {number}});
  }

  [[nodiscard]] bool going() const { return !active_.empty() && misfit_.step == nullptr && cost_ <= budget; }

  void block(Steps& steps, Exits& exits) {
    Step* const outer = step_;
    const unsigned unchecked = unchecked_;
    for (std::size_t i = 0; i < steps.size() && going(); i++) {
      step_ = &steps[i];
      if (step_->first_launch == 0) step_->first_launch = launch_;
      unchecked_ = unchecked | step_->stmt->unchecked;
      last_call_ = nullptr;
      statement(steps[i], exits);
    }
    step_ = outer;
    unchecked_ = unchecked;
  }

  void statement(Step& step, Exits& exits) {
    const Stmt& stmt = *step.stmt;
    const bool idle = subject_.frugal && (step.effects & (touches_shared | cannot_be_skipped)) == 0;
    switch (stmt.action) {
      case Action::declare:
        if (!stmt.symbol->shape.empty() && stmt.operands.size() > stmt.symbol->shape.size()) return fill(stmt);
        return define(*stmt.symbol, stmt.symbol->shape.empty() && !stmt.operands.empty() ? stmt.operands[0] : nullptr);
      case Action::assign: return assign(*stmt.operands[0], *stmt.operands[1]);
      case Action::evaluate: value(*stmt.operands[0]); return;
      case Action::branch: return idle ? skip(step) : branch(step, exits);
      case Action::for_loop:
      case Action::while_loop:
      case Action::do_loop: return idle ? skip(step) : loop(step);
      case Action::block: return block(step.arms[0], exits);
      case Action::break_loop: return leave(exits.broke);
      case Action::continue_loop: return leave(exits.continued);
      case Action::return_value: return give(stmt.operands.empty() ? nullptr : stmt.operands[0]);
      case Action::barrier: cut_by_ = 0; return ledger_.synchronise(stmt.fence);
      case Action::raw:
      case Action::assembly:
        if (may_synchronise(stmt))
          subject_.doubts.note(Check::race, stmt.where, {"this text is taken to be a barrier"});
        return skip(step);
      default: return;
    }
  }

  void define(const Symbol& symbol, const Expr* initial) {
    if (is_tile(symbol)) return;
    List<Lane> lanes = initial != nullptr ? all_lanes(*initial) : List<Lane>();
    declare(symbol);
    for (std::size_t i = 0; i < lanes.size(); i++) hold(symbol, i, static_cast<Lane&&>(lanes[i]));
  }

  /// Declares an array that has first values.
  void fill(const Stmt& stmt) {
    const Symbol& array = *stmt.symbol;
    const std::size_t rank = array.shape.size();
    const auto room = static_cast<std::size_t>(room_of(array.type));
    declare(array);
    for (std::size_t i = 0; i < objects_[array.id].lanes.size(); i++) hold(array, i, {0, {0}});
    for (std::size_t i = rank; i < stmt.operands.size(); i++) {
      const List<Lane> lanes = all_lanes(*stmt.operands[i]);
      for (std::size_t lane = 0; lane < lanes.size() && keeps(array); lane++)
        hold(array, (i - rank) * room + lane, lanes[lane]);
    }
  }

  void assign(const Expr& place, const Expr& stored) {
    if (place.is_pointer) return hold(*place.symbol, 0, picked(active_, value(stored), held(*place.symbol, 0)));
    const Symbol* named = named_object(place);
    if (named != nullptr && place.memory.space == Space::private_ && !keeps(*named)) return glance(stored);
    List<Lane> lanes = all_lanes(stored);
    const Lane address = locate(place);
    // A running count grows with the trips of the loops around it, as their counters do.
    if (step_->stmt->compound && stored.op == Opcode::add && stored.type.is_integer())
      lanes[0].sources |= from_loop(loops_) - from_loop(0);
    for (int lane = 0; lane < place.type.lanes(); lane++) store(place, address, lane, lanes[lane]);
  }

  void leave(Mask& exit) {
    exit = either(exit, active_);
    active_.clear();
  }

  void give(const Expr* result) {
    List<Lane> lanes = result != nullptr ? all_lanes(*result) : List<Lane>();
    for (std::size_t i = 0; i < lanes.size(); i++) {
      if (!result_.empty()) lanes[i] = picked(active_, lanes[i], result_[i]);
      lanes[i].sources |= guards_sources_ & (opaque | from_data);
    }
    result_.swap(lanes);
    active_.clear();
  }

  /// Forgets whatever a statement that is not run may change.
  void skip(const Step& step) {
    if ((step.effects & synchronises) != 0) ledger_.synchronise(Fence::both);
    if ((step.effects & writes_local) != 0 || may_synchronise(*step.stmt)) blur(nullptr, Space::local);
    if ((step.effects & writes_global) != 0) blur(nullptr, Space::global);
    if ((step.effects & touches_local) != 0)
      subject_.doubts.note(Check::race, step.stmt->where,
                           {"the accesses in this loop or branch were not all followed"});
    blur_private(*step.stmt);
    for (const Block* arm : {&step.stmt->body, &step.stmt->otherwise})
      for_each_statement(*arm, [&](const Stmt& inner) { blur_private(inner); });
  }

  void blur_private(const Stmt& stmt) {
    cost_ += 4;
    const Expr* first = stmt.operands.empty() ? nullptr : stmt.operands[0];
    if (stmt.action == Action::assign && (first->is_pointer || first->memory.space == Space::private_))
      blur(named_object(*first), Space::private_);
    if (stmt.action >= Action::raw || (first != nullptr && first->op == Opcode::call && first->callee->has_effects))
      blur(nullptr, Space::private_);
  }

  void branch(Step& step, Exits& exits) {
    const Lane test = value(*step.stmt->operands[0]);
    const Guards outer = guards();
    step.chosen_by |= test.sources;
    guard(test);
    if (test.is_opaque()) {
      skip(step);
    } else {
      const Mask before = active_;
      Mask after;
      for (const int arm : {0, 1}) {
        active_ = those(before, test.numbers, arm == 0);
        block(step.arms[arm], exits);
        after = either(after, active_);
      }
      active_.swap(after);
    }
    if ((step.effects & (jumps | returns)) == 0) restore(outer);
  }

  /// Whether a loop has had its share. One that the kernel's own numbers end, and that matters, gets the most.
  [[nodiscard]] bool has_had_enough(const Step& loop, bool is_guessed, int trips, std::size_t spent) const {
    const bool matters = (loop.effects & cannot_be_skipped) != 0;
    if (matters && !is_guessed) return trips >= 2 && spent > budget / 6;
    const int least = (loop.effects & synchronises) != 0 ? 3 : subject_.frugal && !is_guessed ? 1 : 2;
    return trips >= least && spent > (subject_.frugal ? 0 : budget / 60);
  }

  void loop(Step& step) {
    const Stmt& stmt = *step.stmt;
    const bool counted = stmt.action == Action::for_loop;
    const Guards outer = guards();
    const std::size_t start = cost_;
    const Sources own = from_loop(loops_++);
    Mask done;
    for (int trip = 0; going(); trip++) {
      if (counted) {
        define(*stmt.symbol, stmt.operands[trip == 0 ? 0 : 2]);
        objects_[stmt.symbol->id].lanes[0].lane.sources |= own;
      }
      if (trip > 0 || stmt.action != Action::do_loop) {
        const Lane test = value(*stmt.operands[counted ? 1 : 0]);
        step.chosen_by |= test.sources;
        guard(test);
        if (!test.is_opaque()) {
          done = either(done, those(active_, test.numbers, false));
          active_ = those(active_, test.numbers, true);
        }
        if (active_.empty()) break;
        const Sources guessed =
            (test.sources | ((step.effects & jumps) != 0 ? guards_sources_ : 0)) & (from_arguments | from_data);
        if (test.is_opaque() || has_had_enough(step, guessed != 0, trip, cost_ - start)) {
          skip(step);
          if ((step.effects & synchronises) != 0) cut_by_ = guessed & from_arguments;
          if (test.is_opaque() && (step.effects & returns) == 0) restore(outer);
          break;
        }
      }
      Exits exits;
      block(step.arms[0], exits);
      active_ = either(active_, exits.continued);
      done = either(done, exits.broke);
    }
    loops_--;
    active_ = either(active_, done);
    if ((step.effects & returns) == 0) restore(outer);
  }

  Lane call(const Expr& expr, int lane) override {
    constexpr int deepest = 16;
    if (calls_ == deepest || cost_ > budget) {
      skip(*step_);
      return {};
    }
    if (last_call_ != &expr) enter(expr);
    last_call_ = &expr;
    return static_cast<std::size_t>(lane) < last_result_.size() ? last_result_[lane] : Lane();
  }

  void enter(const Expr& call) {
    const Function& helper = *call.callee;
    List<List<Lane>> arguments;
    for (const Expr* operand : call.operands) arguments.push_back(all_lanes(*operand));
    for (std::size_t i = 0; i < arguments.size(); i++) {
      declare(*helper.arguments[i]);
      for (std::size_t lane = 0; lane < arguments[i].size(); lane++)
        hold(*helper.arguments[i], lane, arguments[i][lane]);
    }
    const Mask before = active_;
    const Guards outer = guards();
    List<Lane> result;
    result_.swap(result);
    Exits exits;
    calls_++;
    block(subject_.outline.steps_of(helper), exits);
    calls_--;
    result_.swap(result);
    last_result_.swap(result);
    restore(outer);
    active_ = before;
  }

  int launch_;
  int loops_ = 0;
  int calls_ = 0;
  List<Lane> result_;                // of the helper that is running, for the work-items that have returned
  const Expr* last_call_ = nullptr;  // in this statement. Its other lanes need no second run
  List<Lane> last_result_;
};

}  // namespace kgen::detail::races
