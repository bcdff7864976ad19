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

  /// Throws DslError at the first bad index, unset variable or divergent barrier. Given the `sides` of a group, it
  /// looks only at indices.
  void run(const Function& kernel, const std::int64_t* sides = nullptr) {
    items_ = Items(kernel, sides);
    flow_ = {{1}};
    steps_ = 0;
    loops_ = calls_ = doubtful_in_loop_ = 0;
    indexed_by_item_ = false;
    unchecked_ = sides != nullptr ? ~bit_of(Check::bounds) : 0;
    for (const Symbol* argument : kernel.arguments) {
      symbols_[argument->id] = {from_argument};
      if (argument->is_pointer) symbols_[argument->id].object = argument;
    }
    if (!items_.thorough())
      doubts_.note(Check::bounds, kernel.where,
                   {"the kernel is large, so only some work-items and trips were followed"});
    Exits exits;
    block(kernel.body, exits);
  }

  /// Whether the last kernel has no fixed work-group, and indexes an array with the work-item's number.
  [[nodiscard]] bool depends_on_group() const { return indexed_by_item_; }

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
        for (std::size_t i = stmt.symbol->shape.size(); i > 0 && i < stmt.operands.size(); i++)
          value(*stmt.operands[i]);
        if (stmt.operands.size() == stmt.symbol->shape.size() && stmt.symbol->memory.space == Space::private_)
          unset_.declare(*stmt.symbol, flow_);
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
      case Action::barrier: barrier(stmt.where); break;
      case Action::raw:
      case Action::assembly: raw(stmt); break;
      default: break;
    }
    unchecked_ = outer;
  }

  void assign(const Expr& place, const Facts& stored) {
    if (!place.is_pointer) store(place);
    if (place.op != Opcode::symbol) return;
    Facts& variable = symbols_[place.symbol->id];
    Facts next = merged(flow_.active, stored, variable);
    if (loops_ > 0) repeat_stride(next.multiple, variable.multiple);
    variable = next;
    variable.sources |= from_loop(loops_) - from_loop(0);  // every loop around this
  }

  void leave(Flow& exit) {
    exit.join(flow_);
    flow_.active.clear();
  }

  void raw(const Stmt& stmt) {
    for (const Expr* operand : stmt.operands)
      operand->is_place ? store(*operand) : hand_over(*operand, value(*operand));
  }

  void barrier(Location where) {
    if (flow_.split != nullptr && checks(Check::barrier)) {
      throw CheckError(Check::barrier, where,
                       cat({"not every work-item reaches this barrier, since the condition at line ",
                            std::to_string(flow_.split->where.line), " varies within the group: move the barrier out, ",
                            "or use unchecked(Check::barrier, ...)"}));
    }
    if (flow_.split != nullptr || (flow_.confined & (from_item | presumed_shared)) != 0)
      doubts_.note(Check::barrier, where,
                   {"whether every work-item reaches this barrier depends on the launch or on data"});
  }

  /// Makes unknown whatever these statements assign. `skipped` says that they were not all traced.
  void forget(const Block& statements, Skipped* skipped = nullptr) {
    for_each_statement(statements, [&](const Stmt& stmt) {
      steps_++;
      const Action action = stmt.action;
      const Expr* first = stmt.operands.empty() ? nullptr : stmt.operands[0];
      if (action == Action::assign && first->op == Opcode::symbol) symbols_[first->symbol->id] = Facts();
      if (skipped == nullptr) return;
      if (action == Action::assign && !first->is_pointer && first->memory.space == Space::private_)
        unset_.store_unseen(named_object(*first));
      if (action >= Action::raw || (first != nullptr && first->op >= Opcode::intrinsic)) unset_.store_unseen(nullptr);
      skipped->returns = skipped->returns || action == Action::return_value;
      skipped->jumps = skipped->returns || skipped->jumps || action == Action::break_loop;
    });
  }

  void branch(const Stmt& stmt, Exits& exits) {
    const Facts test = value(*stmt.operands[0]);
    const Flow before = flow_;
    const std::int64_t start = unset_.now();
    const int doubt = loops_ > 0 && !test.exact() ? 1 : 0;
    Flow after{{}, before.confined, before.split};
    for (const std::int64_t truth : {1, 0}) {
      const Block& arm = truth == 1 ? stmt.body : stmt.otherwise;
      Exits inner;
      flow_ = before.where(*stmt.operands[0], test, truth);
      if (truth == 0) unset_.hide_since(start);
      doubtful_in_loop_ += doubt;
      block(arm, inner);
      if (!inner.any()) doubtful_in_loop_ -= doubt;  // what follows a jump is under its condition too
      if (truth == 0) unset_.show();
      if (!test.exact()) forget(arm);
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
    const int doubtful_outside = doubtful_in_loop_;
    int doubtful_trips = 0;
    for (int trip = 0, last = patience(stmt); flow_.reached(); trip++) {
      if (counted) {
        Facts counter = value(*stmt.operands[trip == 0 ? 0 : 2]);
        if (trip > 0) repeat_stride(counter.multiple, symbols_[stmt.symbol->id].multiple);
        (symbols_[stmt.symbol->id] = counter).sources |= own;
      }
      if (trip > 0 || stmt.action != Action::do_loop) {
        if (trip == last && doubtful_trips == 0 && steps_ < budget && skip_to_last_trip(stmt, own)) last += 2;
        const Facts test = value(condition);
        done.join(flow_.where(condition, test, 0));
        flow_ = flow_.where(condition, test, 1);
        if (!flow_.reached()) break;
        if (doubtful_trips > 0 || !test.exact()) doubtful_trips++;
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
    doubtful_in_loop_ = doubtful_outside;
    if (doubtful_trips > 0) forget(stmt.body);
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

  /// The trips to trace before skipping.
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
      if (helper.has_effects) unset_.store_unseen(nullptr);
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

  int calls_ = 0;
  Facts result_;  // of the latest return
};

}  // namespace kgen::detail::trace
