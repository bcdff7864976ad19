// Runs a kernel's integer arithmetic and control flow for one work-group in lockstep, with its arguments and memory
// unknown. Both arms of an unknown condition run. What the trace cannot decide passes.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/passes/trace/values.hpp"

namespace kgen::detail::trace {

class Tracer : public Values {
 public:
  using Values::Values;

  /// Throws DslError at the first bad index, race or divergent barrier.
  void run(const Function& kernel) {
    items_ = Items(kernel);
    flow_ = {{1}};
    steps_ = 0;
    races_.forget();
    for (const Symbol* argument : kernel.arguments) {
      const bool local = argument->is_pointer && argument->memory.space == Space::local;
      symbols_[argument->id] = local ? Facts{0, false, {0}, false, argument} : Facts{from_argument};
    }
    Exits exits;
    block(kernel.body, exits);
  }

 private:
  /// Past this many steps a loop runs once and helpers are not entered, so the rest takes linear time.
  static constexpr std::size_t budget = 400'000;

  struct Exits {
    Flow broke, continued, returned;

    [[nodiscard]] bool any() const { return broke.reached() || continued.reached() || returned.reached(); }
  };

  /// What statements that were not traced may do.
  struct Skipped {
    bool jumps = false;
    bool returns = false;
  };

  void block(const Block& statements, Exits& exits) {
    for (std::size_t i = 0; i < statements.size() && flow_.reached(); i++) statement(*statements[i], exits);
  }

  void statement(const Stmt& stmt, Exits& exits) {
    const unsigned outer = unchecked_;
    unchecked_ |= stmt.unchecked;
    switch (stmt.action) {
      case Action::declare:
        if (stmt.symbol->shape.empty())
          symbols_[stmt.symbol->id] = stmt.operands.empty() ? Facts() : value(*stmt.operands[0]);
        break;
      case Action::assign: assign(*stmt.operands[0], value(*stmt.operands[1])); break;
      case Action::evaluate: value(*stmt.operands[0]); break;
      case Action::branch: branch(stmt, exits); break;
      case Action::for_loop:
      case Action::while_loop:
      case Action::do_loop: loop(stmt, exits); break;
      case Action::block: block(stmt.body, exits); break;
      case Action::break_loop: leave(exits.broke); break;
      case Action::continue_loop: leave(exits.continued); break;
      case Action::return_value:
        if (!stmt.operands.empty()) result_ = value(*stmt.operands[0]);
        leave(exits.returned);
        break;
      case Action::barrier: barrier(stmt.where, stmt.fence != Fence::global); break;
      case Action::raw:
      case Action::assembly: raw(stmt); break;
      default: break;
    }
    unchecked_ = outer;
  }

  void assign(const Expr& place, const Facts& stored) {
    if (place.op != Opcode::symbol) {
      access(place, true);
      return;
    }
    Facts& variable = symbols_[place.symbol->id];
    variable = merged(flow_.active, stored, variable);
    variable.sources |= from_loop(loops_) - from_loop(0);  // every loop around this
  }

  void leave(Flow& exit) {
    exit.join(flow_);
    flow_.active.clear();
  }

  /// The text may synchronise in ways of its own.
  void raw(const Stmt& stmt) {
    races_.forget();
    for (const Expr* operand : stmt.operands) operand->is_place ? access(*operand, true) : value(*operand);
    races_.forget();
  }

  void barrier(Location where, bool orders_tiles) {
    if (flow_.split != nullptr && checks(Check::barrier)) {
      throw DslError(where,
                     cat({"not every work-item reaches this barrier, since the condition at line ",
                          std::to_string(flow_.split->where.line), " varies within the group: move the barrier out, ",
                          "or use unchecked(Check::barrier, ...)"}));
    }
    if (orders_tiles) races_.forget();
  }

  /// Makes unknown whatever these statements assign. If they were not all traced, they may also have synchronised.
  void forget(const Block& statements, Skipped* skipped = nullptr) {
    steps_ += statements.size();
    for (const Stmt* stmt : statements) {
      const Action action = stmt->action;
      if (action == Action::assign && stmt->operands[0]->op == Opcode::symbol)
        symbols_[stmt->operands[0]->symbol->id] = Facts();
      forget(stmt->body, skipped);
      forget(stmt->otherwise, skipped);
      if (skipped == nullptr) continue;
      const bool calls = !stmt->operands.empty() && stmt->operands[0]->op == Opcode::call;
      if (calls || action >= Action::barrier) races_.forget();
      skipped->returns = skipped->returns || action == Action::return_value;
      skipped->jumps = skipped->returns || skipped->jumps || action == Action::break_loop;
    }
  }

  void branch(const Stmt& stmt, Exits& exits) {
    const Facts test = value(*stmt.operands[0]);
    const Flow before = flow_;
    Flow after{{}, before.confined, before.split};
    for (const std::int64_t truth : {1, 0}) {
      const Block& arm = truth == 1 ? stmt.body : stmt.otherwise;
      Exits inner;
      flow_ = before.where(*stmt.operands[0], test, truth);
      if (!test.exact()) races_.enter_region(test.inland == truth);
      block(arm, inner);
      if (!test.exact()) {
        races_.leave_region();
        forget(arm);
        if (inner.any()) races_.forget();
      }
      after.join({flow_.active});
      for (Flow Exits::*const exit : {&Exits::broke, &Exits::continued, &Exits::returned}) {
        after.inherit(inner.*exit);
        (exits.*exit).join(inner.*exit);
      }
    }
    flow_ = after;
  }

  void loop(const Stmt& stmt, Exits& exits) {
    const bool counted = stmt.action == Action::for_loop;
    const Expr& condition = *stmt.operands[counted ? 1 : 0];
    const Flow before = flow_;
    const Sources own = from_loop(loops_++);
    Flow done;
    Flow returned;
    int doubtful_trips = 0;
    for (int trip = 0, last = patience(stmt); flow_.reached(); trip++) {
      if (counted) (symbols_[stmt.symbol->id] = value(*stmt.operands[trip == 0 ? 0 : 2])).sources |= own;
      if (trip > 0 || stmt.action != Action::do_loop) {
        if (trip == last && doubtful_trips == 0 && steps_ < budget && skip_to_last_trip(stmt, own)) last += 2;
        const Facts test = value(condition);
        done.join(flow_.where(condition, test, 0));
        flow_ = flow_.where(condition, test, 1);
        if (!flow_.reached()) break;
        if ((doubtful_trips > 0 || !test.exact()) && doubtful_trips++ == 0) races_.enter_region(test.inland == 1);
      }
      if (trip >= last || doubtful_trips > 2 || (trip > 0 && steps_ >= budget)) {
        Skipped skipped;
        forget(stmt.body, &skipped);
        if (skipped.returns) returned.confined = from_anything;
        leave(done);
      } else {
        one_trip(stmt.body, done, returned);
      }
    }
    loops_--;
    if (doubtful_trips > 0) {
      races_.leave_region();
      forget(stmt.body);
    }
    flow_ = {done.active, before.confined, before.split};
    flow_.inherit(returned);
    exits.returned.join(returned);
  }

  void one_trip(const Block& body, Flow& done, Flow& returned) {
    Flow next{{}, flow_.confined, flow_.split};
    Exits inner;
    block(body, inner);
    if (inner.any()) forget(body);
    next.join({flow_.active});
    next.join({inner.continued.active});
    next.inherit(inner.broke);
    next.inherit(inner.returned);
    done.join(inner.broke);
    returned.join(inner.returned);
    flow_ = next;
  }

  /// The trips to trace before skipping. A second one shows a barrier that is missing at the end of the first.
  [[nodiscard]] int patience(const Stmt& loop) const {
    if (items_.thorough() && steps_ < budget / 4) return 32;
    return loop.trips > 0 ? 1 : 2;
  }

  /// For `i < end; i += step` and its kin, where an affine index is extreme.
  bool skip_to_last_trip(const Stmt& loop, Sources own) {
    if (loop.action != Action::for_loop) return false;
    const Expr& condition = *loop.operands[1];
    const Expr& next = *loop.operands[2];
    const auto on_counter = [&](const Expr& expr) {
      return expr.operands[0]->op == Opcode::symbol && expr.operands[0]->symbol == loop.symbol;
    };
    if (condition.op < Opcode::less || condition.op > Opcode::greater_equal || !on_counter(condition)) return false;
    if ((next.op != Opcode::add && next.op != Opcode::subtract) || !on_counter(next)) return false;
    const Facts end = value(*condition.operands[1]);
    const Facts step = value(*next.operands[1]);
    Facts& counter = symbols_[loop.symbol->id];
    if (!counter.exact() || !end.exact() || step.numbers.size() != 1 || ((end.sources | step.sources) & own) != 0)
      return false;
    const auto modest = [](std::int64_t number) { return number >= INT32_MIN && number <= INT32_MAX; };
    if (!modest(step.numbers[0])) return false;
    const std::int64_t stride = next.op == Opcode::add ? step.numbers[0] : -step.numbers[0];
    const bool upwards = condition.op <= Opcode::less_equal;
    if (stride == 0 || (stride > 0) != upwards) return false;
    const std::int64_t margin = condition.op == Opcode::less ? -1 : condition.op == Opcode::greater ? 1 : 0;
    std::int64_t trips = INT64_MAX;
    for (std::size_t i = 0; i < larger(end.numbers.size(), counter.numbers.size()); i++) {
      if (!modest(at(end.numbers, i)) || !modest(at(counter.numbers, i))) return false;
      const std::int64_t left = (at(end.numbers, i) + margin - at(counter.numbers, i)) / stride;
      if (left < trips) trips = left;
    }
    if (trips <= 0) return true;
    Skipped skipped;
    forget(loop.body, &skipped);
    if (skipped.jumps) return false;
    for (std::int64_t& number : counter.numbers) number += trips * stride;
    return true;
  }

  Facts call(const Expr& expr) override {
    constexpr int deepest = 8;
    const Function& helper = *expr.callee;
    List<Facts> arguments;
    for (const Expr* operand : expr.operands) arguments.push_back(value(*operand));
    if (calls_ == deepest || steps_ >= budget) {
      if (helper.has_effects) races_.forget();
      return {};
    }
    for (std::size_t i = 0; i < arguments.size(); i++) symbols_[helper.arguments[i]->id] = arguments[i];
    const Flow before = flow_;
    Exits exits;
    calls_++;
    block(helper.body, exits);
    calls_--;
    flow_ = before;
    return helper.result != Type() && !helper.returns_early ? result_ : Facts();
  }

  int loops_ = 0;
  int calls_ = 0;
  Facts result_;  // of the latest return
};

}  // namespace kgen::detail::trace
