// Translates statements, and keeps the comments among them.
#include <algorithm>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

bool is_empty(const Node& statement) {
  return statement.is(Form::block) && std::all_of(statement.parts.begin(), statement.parts.end(), is_empty);
}

}  // namespace

void Translator::emit(const TermPtr& statement) {
  constexpr std::size_t most = 1'000'000;
  if (++statements_ > most) throw DslError(where_, "the C++ would pass the limit of 1000000 statements");
  if (frame_.out == nullptr) throw DslError(where_, "this initialiser cannot be imported");
  frame_.out->push_back(statement);
}

/// The statements that `describe` emits, in a scope of their own.
Terms Translator::nested(const Action& describe) {
  Terms body;
  Terms* const outer = std::exchange(frame_.out, &body);
  const std::size_t scope = names_.open_scope();
  const std::size_t known = frame_.declared.size();
  describe();
  for (; frame_.declared.size() > known; frame_.declared.pop_back()) frame_.handles.erase(frame_.declared.back());
  names_.close_scope(scope);
  frame_.out = outer;
  return body;
}

TermPtr Translator::lambda(const Action& describe) {
  TermPtr made = make(Cpp::lambda, "");
  made->body = nested(describe);
  return made;
}

/// Emits the function's comments that start before this byte. One that ends a statement's line stays there.
void Translator::comments_until(unsigned offset) {
  const std::vector<Comment>& all = unit_.comments[frame_.function->span.where.file];
  auto comment = std::partition_point(all.begin(), all.end(),
                                      [&](const Comment& each) { return each.span.begin < frame_.commented_to; });
  for (; comment != all.end() && comment->span.begin < offset; ++comment) {
    Terms& out = *frame_.out;
    const int line = comment->span.where.line;
    const bool trails = line <= frame_.last_line && !out.empty() && out.back()->remark.empty() &&
                        !out.back()->is(Cpp::blank) && comment->text.find('\n') == std::string::npos;
    if (line > frame_.last_line + 1 && !out.empty()) emit(make(Cpp::blank, ""));
    if (trails) out.back()->remark = comment->text;
    if (!trails && !comment->text.empty()) emit(on_builder("comment", {text(comment->text)}));
    frame_.last_line = std::max(frame_.last_line, comment->span.last_line);
  }
  frame_.commented_to = std::max(frame_.commented_to, offset);
}

void Translator::statement(const Node& node) {
  const bool is_here = node.span.where.file == frame_.function->span.where.file;
  if (is_here) comments_until(node.span.begin);
  if (is_here && node.span.where.line > frame_.last_line + 1 && !frame_.out->empty()) emit(make(Cpp::blank, ""));
  frame_.last_line = node.span.where.line;
  where_ = node.span.where;
  plain_statement(node);
  frame_.last_line = node.span.last_line;
}

void Translator::plain_statement(const Node& node) {
  switch (node.form) {
    case Form::absent: return;
    case Form::block: {
      const bool declares =
          std::any_of(node.parts.begin(), node.parts.end(), [](const Node& part) { return part.is(Form::block, ","); });
      if (!declares) return inside(node);
      TermPtr block = make(Cpp::block, "");
      block->body = nested([&] { inside(node); });
      return emit(block);
    }
    case Form::declaration: {
      const Declaration& variable = *node.declaration;
      if (frame_.survey.is_declared_late(&variable) || only_counts(&variable)) return;
      return with_steps_after(variable.value, [&] { declare_variable(variable, variable.value); });
    }
    case Form::if_: return branch(node);
    case Form::for_:
    case Form::while_:
    case Form::do_: return loop(node, nullptr);
    case Form::hint: return loop(node[0], &node);
    case Form::switch_: return cases(node);
    case Form::case_: refuse(node.span, {"a case inside another statement cannot be imported"});
    case Form::break_: return emit(on_builder("break_", {}));
    case Form::continue_:
      if (const Action before = frame_.before_continue.back()) before();
      return emit(on_builder("continue_", {}));
    case Form::return_: {
      const bool gives = !node.parts.empty() && !frame_.function->type.is(Kind::none);
      if (!gives && !node.parts.empty()) effect(node[0]);
      return emit(on_builder("return_", gives ? Terms{loose(value(node[0]))} : Terms()));
    }
    default:
      with_steps_after(
          node, [&] { frame_.survey.declares(node) ? declare_variable(*node[0].declaration, node[1]) : effect(node); });
  }
}

/// The statements of a body, with or without braces.
void Translator::inside(const Node& body) {
  if (!body.is(Form::block)) return statement(body);
  for (const Node& part : body.parts) statement(part);
  if (body.text.empty() && body.span.where.file == frame_.function->span.where.file) comments_until(body.span.end);
}

/// In `*out++ = in[i++]`, the steps can be statements that follow the rest.
void Translator::with_steps_after(const Node& expression, const Action& describe) {
  Nodes steps;
  const std::function<void(const Node&)> find = [&](const Node& node) {
    if (node.is(Form::postfix) && &node != &expression && node[0].is(Form::reference)) {
      const Declaration* variable = node[0].declaration;
      if (variable->type.space == Space::private_ && !frame_.survey[variable].has_address &&
          mentions(expression, variable) == 1)
        steps.push_back(&node);
    }
    if (node.is(Form::size_of) || node.is(Form::enclosed) || node.is(Form::binary, ",")) return;
    const bool guards = node.is(Form::ternary) || node.is(Form::binary, "&&") || node.is(Form::binary, "||");
    for (std::size_t i = 0; i < (guards ? 1 : node.parts.size()); i++) find(node[i]);
  };
  find(expression);
  frame_.deferred.insert(steps.begin(), steps.end());
  describe();
  for (const Node* step : steps) {
    frame_.deferred.erase(step);
    effect(*step);
  }
}

TermPtr Translator::enclosed(const Node& node) {
  const std::vector<Node>& statements = node[0].parts;
  if (jumps_out(node[0], Form::break_) || jumps_out(node[0], Form::continue_))
    refuse(node.span, {"a jump out of an expression cannot be imported"});
  const bool gives = !node.type.is(Kind::none);
  for (std::size_t i = 0; i + (gives ? 1 : 0) < statements.size(); i++) plain_statement(statements[i]);
  return gives ? kept(value(statements.back()), "result") : integer(0);
}

void Translator::branch(const Node& node) {
  const TermPtr first = condition(node[0]);
  TermPtr chain = on_builder("if_", {first, lambda([&] { inside(node[1]); })});
  for (const Node* rest = &node; rest->parts.size() > 2;) {
    rest = &(*rest)[2];
    if (!rest->is(Form::if_) || has_effects((*rest)[0])) {
      frame_.last_line = rest->span.where.line - 1;
      chain = method(chain, "else_", {lambda([&] { inside(*rest); })});
      break;
    }
    where_ = rest->span.where;
    const TermPtr test = condition((*rest)[0]);
    chain = method(chain, "else_if", {test, lambda([&] { inside((*rest)[1]); })});
  }
  emit(chain);
}

/// A case that falls through gets a copy of the statements that it falls into.
void Translator::cases(const Node& node) {
  struct Arm {
    Nodes labels;
    std::size_t start;
    bool is_default;
  };
  std::vector<Arm> arms;
  Nodes statements;
  const Node* const first = node[1].is(Form::block) ? node[1].parts.data() : &node[1];
  for (const Node* each = first; each != first + (node[1].is(Form::block) ? node[1].parts.size() : 1); each++) {
    const Node* inner = each;
    for (; inner->is(Form::case_); inner = &inner->parts.back()) {
      if (inner->parts.size() > 2) refuse(inner->span, {"a range of cases cannot be imported"});
      if (arms.empty() || arms.back().start != statements.size()) arms.push_back({{}, statements.size(), false});
      (*inner)[0].is(Form::absent) ? void(arms.back().is_default = true) : arms.back().labels.push_back(&(*inner)[0]);
    }
    if (arms.empty() && !is_empty(*inner))
      refuse(inner->span, {"a statement before the first case cannot be imported"});
    if (!is_empty(*inner)) statements.push_back(inner);
  }
  if (arms.empty()) return effect(node[0]);
  TermPtr chain = on_builder("switch_", {exact(value(node[0]))});
  TermPtr otherwise;
  for (const Arm& arm : arms) {
    Terms labels;
    for (const Node* label : arm.labels) labels.push_back(loose(value(*label)));
    const TermPtr body = lambda([&] {
      until_break({statements.rbegin(), statements.rend() - static_cast<std::ptrdiff_t>(arm.start)});
    });
    if (arm.is_default) otherwise = body;
    if (!arm.is_default) chain = method(chain, "case_", {labels.size() == 1 ? labels[0] : list(labels), body});
  }
  emit(otherwise ? method(chain, "default_", {otherwise}) : chain);
}

/// The statements of a case; the last in `pending` comes first. What follows an `if` with a `break` goes into its arms.
void Translator::until_break(Nodes pending) {
  while (!pending.empty()) {
    const Node& next = *pending.back();
    pending.pop_back();
    if (next.is(Form::break_)) return;
    if (next.is(Form::block)) {
      for (auto part = next.parts.rbegin(); part != next.parts.rend(); ++part) pending.push_back(&*part);
    } else if (next.is(Form::if_) && jumps_out(next, Form::break_)) {
      comments_until(next.span.begin);
      where_ = next.span.where;
      const auto arm = [&](std::size_t index) {
        Nodes rest = pending;
        if (index < next.parts.size()) rest.push_back(&next[index]);
        return lambda([&] { until_break(rest); });
      };
      const TermPtr test = condition(next[0]);
      const TermPtr first = arm(1);
      const TermPtr second = arm(2);
      if (first->body.empty()) return emit(on_builder("if_", {opposite(test), second}));
      const TermPtr chain = on_builder("if_", {test, first});
      return emit(second->body.empty() ? chain : method(chain, "else_", {second}));
    } else {
      statement(next);
      if (next.is(Form::return_) || next.is(Form::continue_)) return;
    }
  }
}

}  // namespace kgen::tools::importer
