// How far an epilogue reaches into its buffers in one call. It is run on the host, on ranges in place of numbers, over
// all of C at once. That settles the usual indices. Otherwise C is halved, and each half is run, until every access is
// known to be inside, or one is known to be outside, or the answer is seen to depend on the device's data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <unordered_map>
#include <vector>

#include "kgen/blas/epilogue/index_range.hpp"
#include "kgen/blas/epilogue/record.hpp"

namespace kgen::detail::blas {

/// An access that the epilogue may make.
struct Touch {
  /// Among the arguments that the user declared.
  std::size_t argument = 0;
  bool writes = false;
  /// In bytes.
  IndexRange offset;
  Index width = 0;
  Location where;
  /// Every element makes it, at an offset that the host can work out.
  bool is_certain = false;
};

/// One run over a box of elements.
class EpilogueRun {
 public:
  /// `given` holds the value of each integer argument, and the size in bytes of each buffer. `steps_left` is spent.
  EpilogueRun(const Function& epilogue, const std::vector<Index>& given, const Box& box, Index& steps_left)
      : epilogue_(epilogue), given_(given), ranges_(box), steps_left_(steps_left) {
    for (std::size_t i = 0; i < epilogue.arguments.size(); ++i) {
      const Symbol& argument = *epilogue.arguments[i];
      Known& known = values_[&argument];
      if (i < first_argument) {
        if (i > 0) known.range = ranges_.coordinate(i - 1);
      } else if (argument.is_pointer) {
        known = {IndexRange::of(0), i - first_argument};
      } else if (is_whole(argument.type)) {
        known.range = IndexRange::of(given[i - first_argument]);
      }
    }
    run(epilogue.body);
  }

  std::vector<Touch> touches;
  /// An access that every element of the box makes outside its buffer.
  std::optional<Touch> outside;
  /// What the accesses that may be outside depend on: those that smaller boxes could settle, and the rest.
  Sources worth_halving = 0;
  bool needs_guards = false;

 private:
  static constexpr std::size_t first_argument = EpilogueRecord::element_parts;
  static constexpr std::size_t any_buffer = SIZE_MAX;

  /// An integer; or a pointer, as an offset in bytes.
  struct Known {
    IndexRange range = {};
    std::size_t buffer = any_buffer;
  };
  enum class Exit { none, next_turn, loop, function };

  static bool is_whole(Type type) { return type.lanes() == 1 && (type.is_integer() || type.is_mask()); }

  /// What it depends on whether the present statement runs. Zero if it surely does.
  [[nodiscard]] Sources doubt() const { return branches_ | jumps_; }

  template <class Action>
  void perhaps(const IndexRange& condition, const Action& action) {
    const Sources outer = branches_;
    branches_ |= condition.sources != 0 ? condition.sources : from_device;
    action();
    branches_ = outer;
  }

  [[nodiscard]] Known either(const Known& a, const Known& b, Sources chooser) const {
    return {ranges_.either(a.range, b.range, chooser), a.buffer == b.buffer ? a.buffer : any_buffer};
  }

  void touch(const Known& at, Index width, bool writes, Location where) {
    const Range offsets = ranges_.bounds(at.range);
    for (std::size_t buffer = 0; buffer < given_.size(); ++buffer) {
      if (at.buffer == any_buffer ? !epilogue_.arguments[first_argument + buffer]->is_pointer : buffer != at.buffer)
        continue;
      const bool happens = doubt() == 0 && at.buffer == buffer;
      note({buffer, writes, at.range, width, where, happens && (at.range.sources & from_device) == 0});
      const Range allowed{0, given_[buffer] - width};
      if (within(offsets, allowed)) continue;
      const bool surely = happens && (offsets.most < 0 || offsets.least > allowed.most);
      if (surely && !outside) outside = {buffer, writes, {offsets}, width, where};
      const Sources sources = doubt() | at.range.sources;
      if (sources == 0 || (sources & from_device) != 0) {
        needs_guards = true;
      } else {
        worth_halving |= sources;
      }
    }
  }

  /// The turns of a loop make one Touch.
  void note(const Touch& next) {
    for (Touch& known : touches) {
      if (known.argument != next.argument || known.writes != next.writes || known.width != next.width ||
          known.offset.slopes != next.offset.slopes || known.where.line != next.where.line) {
        continue;
      }
      known.offset.rest = hull(known.offset.rest, next.offset.rest);
      known.is_certain = known.is_certain && next.is_certain;
      return;
    }
    touches.push_back(next);
  }

  /// `place` may also be the address of an atomic.
  void access(const Expr& place, bool writes) {
    const Known at = value(place);
    if (in_buffer(place)) touch(at, bytes_touched(whole_place(place)), writes, place.where);
  }

  /// Raw text may use a pointer in any way, and its author vouches for the bounds.
  void escape(const Expr& pointer, bool writes) {
    const Known at = value(pointer);
    if (in_buffer(pointer) && at.buffer != any_buffer) note({at.buffer, writes, {}, 1, pointer.where});
  }

  Known choice(const Expr& expr) {
    const IndexRange condition = value(*expr.operands[0]).range;
    const Range truth = ranges_.bounds(condition);
    if (is_point(truth)) return value(*expr.operands[truth.least != 0 ? 1 : 2]);
    Known result;
    perhaps(condition, [&] {
      const Known first = value(*expr.operands[1]);
      result = either(first, value(*expr.operands[2]), condition.sources);
    });
    return result;
  }

  Known logic(const Expr& expr) {
    const IndexRange first = value(*expr.operands[0]).range;
    const Range truth = ranges_.bounds(first);
    if (is_point(truth))
      return (truth.least != 0) == (expr.op == Opcode::logical_or) ? Known{first} : value(*expr.operands[1]);
    Known result;
    perhaps(first, [&] { result.range = ranges_.apply(expr, first, value(*expr.operands[1]).range); });
    return result;
  }

  /// Of a place, its address.
  Known value(const Expr& expr) {
    --steps_left_;
    if (expr.known) return {IndexRange::of(expr.number)};
    const Known unknown{RangeArithmetic::anything(expr.is_pointer ? Type() : expr.type, from_device)};
    const Exprs& operands = expr.operands;
    switch (expr.op) {
      case Opcode::symbol: {
        const auto known = values_.find(expr.symbol);
        return known == values_.end() || expr.symbol->has_address ? unknown : known->second;
      }
      case Opcode::select: return choice(expr);
      case Opcode::read:
        if (expr.is_pointer || operands[0]->op == Opcode::symbol) return value(*operands[0]);
        access(*operands[0], false);
        return unknown;
      case Opcode::atomic:
        access(*operands[0], true);
        for (std::size_t i = 1; i < operands.size(); ++i) value(*operands[i]);
        return unknown;
      default: break;
    }
    if (in_buffer(expr)) {
      Known at = value(*operands[0]);
      if (expr.op == Opcode::offset || expr.op == Opcode::element)
        at.range = ranges_.sum(at.range, bytes_of(expr.type), value(*operands[1]).range);
      return at;
    }
    const auto whole = [](const Expr* each) { return !each->is_pointer && !each->is_place && is_whole(each->type); };
    if (whole(&expr) && !operands.empty() && std::all_of(operands.begin(), operands.end(), whole)) {
      if (expr.op == Opcode::logical_and || expr.op == Opcode::logical_or) return logic(expr);
      if (is_foldable(expr)) {
        const IndexRange first = value(*operands[0]).range;
        return {ranges_.apply(expr, first, operands.size() > 1 ? value(*operands[1]).range : first)};
      }
      if (expr.op == Opcode::builtin && operands.size() == 3)
        return {ranges_.call(expr, {value(*operands[0]).range, value(*operands[1]).range, value(*operands[2]).range})};
    }
    for (const Expr* operand : operands) escape(*operand, false);
    return unknown;
  }

  void assign(const Symbol& variable, const Known& next) {
    Known& held = values_[&variable];
    held = doubt() == 0 ? next : either(held, next, doubt());
  }

  /// Follows its turns for as long as they are certain. One more, on unknown values, then stands for all that are left.
  Exit loop(const Stmt& stmt) {
    const bool counts = stmt.action == Action::for_loop;
    const Expr& test = *stmt.operands[counts ? 1 : 0];
    if (counts) values_[stmt.symbol] = value(*stmt.operands[0]);
    IndexRange going = stmt.action == Action::do_loop ? IndexRange::of(1) : value(test).range;
    const Sources jumps_before = jumps_;
    while (is_point(ranges_.bounds(going)) && steps_left_ > 0) {
      if (ranges_.bounds(going).least == 0) return Exit::none;
      const Exit exit = run(stmt.body);
      if (exit == Exit::loop) return Exit::none;
      if (exit == Exit::function) return exit;
      if (counts) values_[stmt.symbol] = value(*stmt.operands[2]);
      going = value(test).range;
      if (jumps_ != jumps_before && !counts) going = {{0, 1}, going.sources | jumps_};
    }
    if (steps_left_ <= 0) going.sources = from_device;
    for_each_statement(stmt.body, [&](const Stmt& inner) {
      if (inner.action == Action::assign && inner.operands[0]->op == Opcode::symbol)
        values_[inner.operands[0]->symbol] = {{{}, going.sources}};
    });
    if (counts) values_[stmt.symbol] = {{{}, going.sources}};
    perhaps(going, [&] {
      for (std::size_t i = counts ? 1 : 0; i < stmt.operands.size(); ++i) value(*stmt.operands[i]);
      run(stmt.body);
    });
    return Exit::none;
  }

  /// A jump that may not happen is not followed, and puts all that comes after it in doubt.
  Exit jump(Exit exit) {
    jumps_ |= branches_;
    return doubt() == 0 ? exit : Exit::none;
  }

  Exit run(const Stmt& stmt) {
    const Exprs& operands = stmt.operands;
    switch (stmt.action) {
      case Action::declare:
        if (stmt.symbol->shape.empty()) values_[stmt.symbol] = operands.empty() ? Known{} : value(*operands[0]);
        // An array's values follow its extents.
        for (std::size_t i = stmt.symbol->shape.size(); i > 0 && i < operands.size(); ++i) value(*operands[i]);
        break;
      case Action::assign: {
        const Known next = value(*operands[1]);
        operands[0]->op == Opcode::symbol ? assign(*operands[0]->symbol, next) : access(*operands[0], true);
        break;
      }
      case Action::branch: {
        const IndexRange condition = value(*operands[0]).range;
        const Range truth = ranges_.bounds(condition);
        if (is_point(truth)) return run(truth.least != 0 ? stmt.body : stmt.otherwise);
        for (const Block* arm : {&stmt.body, &stmt.otherwise}) perhaps(condition, [&] { run(*arm); });
        break;
      }
      case Action::for_loop:
      case Action::while_loop:
      case Action::do_loop: return loop(stmt);
      case Action::block: return run(stmt.body);
      case Action::break_loop: return jump(Exit::loop);
      case Action::continue_loop: return jump(Exit::next_turn);
      case Action::return_value: value(*operands[0]); return jump(Exit::function);
      default:
        for (std::size_t i = 0; i < operands.size(); ++i) {
          const bool written = i < stmt.uses.size() && writes(stmt.uses[i]);
          operands[i]->is_place ? access(*operands[i], written) : escape(*operands[i], written);
        }
    }
    return Exit::none;
  }

  Exit run(const Block& block) {
    for (const Stmt* stmt : block) {
      if (const Exit exit = run(*stmt); exit != Exit::none) return exit;
    }
    return Exit::none;
  }

  const Function& epilogue_;
  const std::vector<Index>& given_;
  const RangeArithmetic ranges_;
  Index& steps_left_;
  std::unordered_map<const Symbol*, Known> values_;
  Sources branches_ = 0;
  Sources jumps_ = 0;
};

struct EpilogueReach {
  EpilogueReach(const Function& epilogue, const std::vector<Index>& given, const Box& whole) {
    Index steps_left = 100'000;  // a few milliseconds, after which the device checks instead
    std::vector<Box> boxes{whole};
    for (bool first = true; !boxes.empty() && !outside; first = false) {
      Box box = boxes.back();
      boxes.pop_back();
      EpilogueRun run(epilogue, given, box, steps_left);
      if (first) touches = std::move(run.touches);
      outside = run.outside;
      needs_guards = needs_guards || run.needs_guards;
      if (run.worth_halving == 0) continue;
      if (steps_left <= 0) {
        needs_guards = true;
        return;
      }
      const auto length = [&](std::size_t side) {
        return (run.worth_halving >> side & 1U) != 0 ? box[side].most - box[side].least : 0;
      };
      const std::size_t side = length(0) >= std::max(length(1), length(2)) ? 0 : length(1) >= length(2) ? 1 : 2;
      const Index middle = box[side].least + length(side) / 2;
      boxes.push_back(box);
      boxes.back()[side].most = middle;
      box[side].least = middle + 1;
      boxes.push_back(box);
    }
  }

  /// Over all of C.
  std::vector<Touch> touches;
  /// An access that is sure to happen, and to lie outside its buffer.
  std::optional<Touch> outside;
  /// Whether any might.
  bool needs_guards = false;
};

}  // namespace kgen::detail::blas
