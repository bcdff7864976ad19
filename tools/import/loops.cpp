// Translates loops: to `unroll` or a counted `for_` where that is the same loop, and otherwise to the general forms.
#include <algorithm>
#include <cstdlib>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {

void Translator::loop(const Node& node, const Node* hint) {
  const Node& body = node.is(Form::do_) ? node[0] : node.parts.back();
  const bool has_count = hint != nullptr && hint->parts.size() > 1;
  TermPtr made;
  if (node.is(Form::while_)) {
    made = while_loop(node[0], body, nullptr);
  } else if (node.is(Form::do_)) {
    const Node& test = node[1];
    if (test.is_literal && test.integer == 0 && !jumps_out(body, Form::break_) && !jumps_out(body, Form::continue_))
      return plain_statement(body);  // as a macro has it
    if (has_effects(test)) {
      made = while_loop(Node(), body, [&] {
        const TermPtr stops = opposite(condition(test));
        emit(on_builder("if_", {stops, lambda([&] { emit(on_builder("break_", {})); })}));
      });
    } else {
      frame_.before_continue.emplace_back();
      const TermPtr turn = lambda([&] { inside(body); });
      frame_.before_continue.pop_back();
      made = on_builder("do_while", {turn, clause(nullptr, [&] { return condition(test); })});
    }
  } else if (const Counted header = counted_form(node); header.counter != nullptr) {
    made = for_loop(node, header, hint != nullptr && !has_count);
  } else {
    plain_statement(node[0]);
    made = while_loop(node[1], body, [&] { effect(node[2]); });
  }
  if (hint != nullptr && !made->is(Cpp::method, "unroll"))
    made = has_count ? method(made, "unroll_by", {loose(value((*hint)[1]))}) : method(made, "unroll_fully", {});
  emit(made);
}

/// `after` ends each turn, one that `continue` ends included.
TermPtr Translator::while_loop(const Node& test, const Node& body, const Action& after) {
  const TermPtr goes_on =
      clause(nullptr, [&] { return test.is(Form::absent) ? integer(1, boolean) : condition(test); });
  frame_.before_continue.push_back(after);
  const TermPtr turn = lambda([&] {
    inside(body);
    if (after) after();
  });
  frame_.before_continue.pop_back();
  return on_builder("while_", {goes_on, turn});
}

/// A lambda that gives a value. It takes the loop's counter, if there is one.
TermPtr Translator::clause(const Declaration* counter, const std::function<TermPtr()>& result) {
  Terms parameters;
  TermPtr made = lambda([&] {
    if (counter != nullptr) parameters.push_back(bind(*counter, "", {}, true));
    TermPtr given = on_device(result());
    // A variable or an element would leave the lambda as itself.
    if (!given->is(Cpp::infix) && !given->is(Cpp::prefix) && !given->is(Cpp::call) && !given->is_stable)
      given = make(Cpp::call, "Value", {given});
    emit(make(Cpp::result, "", {given}));
  });
  made->text = "Value";
  made->parts = parameters;
  return made;
}

/// The header as it stands, whoever else uses the variable.
Translator::Counted Translator::counted_header(const Node& loop) {
  const Node& first = loop[0];
  Counted header;
  if (first.is(Form::block) && first.parts.size() == 1) header = {first[0].declaration, &first[0].declaration->value};
  if (first.is(Form::assignment, "=") && first[0].is(Form::reference)) header = {first[0].declaration, &first[1]};
  const Declaration* counter = header.counter;
  const Node& step = loop[2];
  const bool is_plain =
      counter != nullptr && counter->type.is(Kind::number) && counter->type.space == Space::private_ &&
      !header.first->is(Form::absent) && !frame_.survey[counter].has_address && mentions(*header.first, counter) == 0 &&
      !loop[1].is(Form::absent) && !has_effects(loop[1]) && stores(step) && refers_to(step[0], counter) &&
      !(step.is(Form::assignment) && has_effects(step[1])) && !assigns(loop[3], counter);
  return is_plain ? header : Counted();
}

Translator::Counted Translator::counted_form(const Node& loop) {
  const Counted header = counted_header(loop);
  return header.counter != nullptr && (loop[0].is(Form::block) || only_counts(header.counter)) ? header : Counted();
}

/// Whether a variable is only ever the counter of loops, so that each of them can declare its own.
bool Translator::only_counts(const Declaration* variable) {
  const Survey::Uses& uses = frame_.survey[variable];
  if (variable->role != Role::variable || uses.loops.empty() || has_effects(variable->value)) return false;
  int references = 0;
  for (const Node* loop : uses.loops)
    references += counted_header(*loop).counter == variable ? mentions(*loop, variable) : 0;
  return references == uses.references;
}

/// Whether no turn can change a bound. The DSL works out a counted loop's bounds as if once.
bool Translator::is_invariant(const Node& bound, const Node& loop) {
  return count_of(bound, [&](const Node& node) {
           if (node.is(Form::reference)) {
             const Declaration* variable = node.declaration;
             return node.type.space == Space::local || frame_.survey[variable].has_address || assigns(loop, variable);
           }
           const bool reads_memory = node.is(Form::call) ? node.declaration != nullptr : node.is(Form::subscript);
           return reads_memory || node.type.is(Kind::pointer);
         }) == 0;
}

/// Whether it is known once loops are unrolled.
bool Translator::is_static(const Node& node) {
  if (!node.type.number.is_integer() || node.type.is_vector()) return false;
  if (node.is_constant) return true;
  if (node.is(Form::reference)) return frame_.unrolled.count(node.declaration) > 0;
  const bool is_arithmetic = node.is(Form::cast) || node.is(Form::prefix, "-") ||
                             (node.is(Form::binary) && detail::lists(" + - * / % << >> & ", node.text));
  return is_arithmetic &&
         std::all_of(node.parts.begin(), node.parts.end(), [&](const Node& part) { return is_static(part); });
}

/// The end and the step of a loop that counts to an end by a constant step; otherwise nothing.
Terms Translator::range_of(const Node& node, const Counted& header, bool& is_constant) {
  const Node& test = node[1];
  const Node& step = node[2];
  const Type type = header.counter->type.number;
  if (!test.is(Form::binary) || !detail::lists(" < <= > >= ", test.text) || !refers_to(bare(test[0]), header.counter) ||
      !type.is_integer() || type.lanes() > 1 || detail::is_narrow(type) || !is_invariant(test[1], node))
    return {};
  const bool rises = test.text[0] == '<';
  const bool includes_end = test.text.size() == 2;
  const bool by_one = is_step(step);
  if (step.text[0] != (rises ? '+' : '-') || (type.is_unsigned() && (!rises || includes_end)) ||
      (includes_end && !is_static(test[1])) ||
      (includes_end && (type != i32 || (test[1].is_constant && std::abs(test[1].integer) >= INT32_MAX))))
    return {};
  if (!by_one && !(step[1].is_constant && step[1].type.number == type && step[1].integer > 0)) return {};
  TermPtr end = value(test[1]);
  if (includes_end) {
    end = test[1].is_literal ? integer(test[1].integer + (rises ? 1 : -1))
                             : operation(rises ? Opcode::add : Opcode::subtract, end, integer(1));
  }
  TermPtr stride = by_one ? integer(1) : value(step[1]);
  if (!rises && stride->is(Cpp::number)) {
    stride = integer(-stride->integer);
  } else if (!rises) {
    stride = make(Cpp::prefix, "", {exact(stride)}, type);
    stride->op = Opcode::negate;
  }
  is_constant = type == i32 && is_static(*header.first) && is_static(test[1]);
  return {end, stride};
}

TermPtr Translator::for_loop(const Node& node, const Counted& header, bool unrolls) {
  const Declaration& counter = *header.counter;
  const Node& body = node[3];
  const TermPtr first = value(*header.first);
  bool is_constant = false;
  const Terms range = range_of(node, header, is_constant);
  unrolls = unrolls && is_constant && !jumps_out(body, Form::break_) && !jumps_out(body, Form::continue_);
  const bool by_one = !range.empty() && range[1]->is(Cpp::number) && range[1]->integer == 1;

  // The counter takes its type from these, so the first of them spells it out.
  const Type type = counter.type.number;
  Terms arguments{text(counter.name), type == i32 ? first : on_device(first)};
  if (range.empty()) {
    arguments.push_back(clause(&counter, [&] { return condition(node[1]); }));
    arguments.push_back(clause(&counter, [&] {
      const Node& step = node[2];
      return step.text == "=" ? value(step[1]) : stepped(step, value(step[0]), step_operand(step));
    }));
  } else {
    arguments.push_back(range[0]->is(Cpp::number) ? shortest(range[0]) : range[0]);
    const bool is_count = unrolls && by_one && first->is(Cpp::number) && first->integer == 0 && node[1][1].integer >= 0;
    if (is_count) arguments.erase(arguments.begin() + 1);
    if (!by_one || (unrolls && !is_count))
      arguments.push_back(range[1]->is(Cpp::number) ? shortest(range[1]) : range[1]);
  }
  unrolls ? void(frame_.unrolled.insert(&counter)) : void(frame_.unrolled.erase(&counter));
  frame_.before_continue.emplace_back();
  TermPtr own;
  TermPtr turn = lambda([&] {
    own = bind(counter, "", {}, true);
    inside(body);
  });
  frame_.before_continue.pop_back();
  turn->text = "Value";
  turn->parts = {own};
  arguments.push_back(turn);
  where_ = node.span.where;
  TermPtr made = on_builder(unrolls ? "unroll" : "for_", arguments);
  // Otherwise the DSL would keep the last step from overflowing, and C does not.
  const bool is_plain =
      unrolls || range.empty() || (range[1]->is(Cpp::number) && std::abs(range[1]->integer) == 1) ||
      (node[1][1].is_constant && node[1][1].integer < 1 << 24 && node[1][1].integer > -(1 << 24) && is_constant);
  return is_plain ? made : method(made, "assume_no_overflow", {});
}

}  // namespace kgen::tools::importer
