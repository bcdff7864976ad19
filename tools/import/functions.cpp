// Translates kernels and helpers.
#include <algorithm>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

bool always_returns(const Node& statement) {
  if (statement.is(Form::if_))
    return statement.parts.size() > 2 && always_returns(statement[1]) && always_returns(statement[2]);
  if (statement.is(Form::block)) return std::any_of(statement.parts.begin(), statement.parts.end(), always_returns);
  return statement.is(Form::return_);
}

}  // namespace

const Translator::Callee& Translator::callee(const Declaration& function) {
  const auto [known, is_new] = callees_.try_emplace(&function);
  if (is_new) declare_function(function, false);
  if (known->second.name.empty())
    refuse(function.span, {"'", function.name, "' calls itself, which OpenCL does not allow"});
  return known->second;
}

void Translator::declare_function(const Declaration& function, bool as_kernel) {
  for_each_node(function.value, [&](const Node& node) {
    if (node.is(Form::call) && node.declaration != nullptr) callee(*node.declaration);
  });
  if (function.type.is(Kind::pointer)) {
    callees_[&function] = {function.name, true, false, {}};
    script_.body.push_back(
        make(Cpp::comment, cat({"'", function.name, "' returns a pointer, so it is written out at each call."})));
    return;
  }
  std::string description;
  const std::vector<Comment>& comments = unit_.comments[function.span.where.file];
  int line = function.span.where.line;
  for (auto each = comments.rbegin(); each != comments.rend(); ++each) {
    if (each->span.begin >= function.span.begin) continue;
    if (each->span.last_line + 1 < line || !used_comments_.insert(&*each).second) break;
    description = cat({each->text, description.empty() ? "" : "\n", description});
    line = each->span.where.line;
  }

  frame_ = Frame();
  frame_.function = &function;
  frame_.survey = Survey(function.value);
  frame_.commented_to = function.span.begin;
  where_ = function.span.where;
  Callee made;
  Terms body = nested([&] {
    frame_.builder =
        names_.declare(as_kernel ? free_name({"k", "kernel"}, &function) : free_name({"f", "helper"}, &function));
    if (!description.empty()) emit(on_builder("describe", {text(description)}));
    for (const std::string& attribute : function.attributes) emit(on_builder("attribute", {text(attribute)}));
    const Terms pointers = declare_arguments(function);
    frame_.last_line = function.value.span.where.line - (function.members.empty() ? 0 : 2);
    inside(function.value);
    if (!function.type.is(Kind::none) && !always_returns(function.value)) {
      const TermPtr any = function.type.is(Kind::record)
                              ? on_builder("var", {text("unset"), type_term(function.type, false)})
                              : integer(0, function.type.is(Kind::truth) ? boolean : i32);
      emit(on_builder("return_", {any}));
      frame_.out->back()->remark = "the original returns nothing here";
    }
    made.has_effects = made.reaches_outside = frame_.has_effects;
    for (std::size_t i = 0; i < pointers.size(); i++) {
      made.writes.push_back(pointers[i] && complete_pointer(*pointers[i], *function.members[i]));
      made.has_effects = made.has_effects || (pointers[i] && pointers[i]->reach->root().written);
    }
  });
  where_ = function.span.where;
  const TermPtr program = name(script_.program);
  TermPtr whole = make(as_kernel ? Cpp::block : Cpp::lambda, as_kernel ? function.name : "Builder&");
  whole->body = body;
  if (as_kernel) {
    Terms arguments{text(lasting_name(function))};
    if (arguments[0]->text != function.name) {
      script_.warnings.push_back(cat({"The kernel '", function.name, "' is called '", arguments[0]->text,
                                      "' here, since a compiler has taken its name."}));
      script_.notes.push_back(script_.warnings.back());
    }
    Terms sides;
    for (const Node& side : function.extents) sides.push_back(shortest(value(side)));
    while (sides.size() > 1 && sides.back()->is(Cpp::number, "1")) sides.pop_back();
    if (!sides.empty()) arguments.push_back(make(Cpp::braces, "WorkGroup", sides));
    whole->body.insert(whole->body.begin(),
                       make(Cpp::declaration, frame_.builder, {method(program, "kernel", arguments)}));
    script_.body.push_back(whole);
    return;
  }
  whole->parts = {name(frame_.builder)};
  Terms arguments{text(function.name), whole};
  if (!function.type.is(Kind::none)) arguments.insert(arguments.begin() + 1, type_term(function.type, false));
  made.name = add_global(nullptr, function.name, method(program, "function", arguments))->text;
  callees_[&function] = made;
}

/// The DSL's helpers cannot return a pointer, so the statements of one that does take the place of its call.
TermPtr Translator::inlined(const Declaration& function, const Terms& arguments) {
  const Node& body = function.value;
  if (body.parts.empty() || !body.parts.back().is(Form::return_) ||
      count_of(body, [](const Node& node) { return node.is(Form::return_); }) > 1)
    refuse(function.span, {"a function that returns a pointer can be imported only if its one return comes last"});
  const Declaration* const caller = std::exchange(frame_.function, &function);
  Survey survey = std::exchange(frame_.survey, Survey(body));
  const unsigned commented_to = std::exchange(frame_.commented_to, body.span.begin);
  const int last_line = std::exchange(frame_.last_line, body.span.where.line);
  for (std::size_t i = 0; i < arguments.size(); i++) {
    const Declaration& argument = *function.members[i];
    const bool changes = frame_.survey.changes(&argument);
    if (frame_.survey[&argument].has_address && (argument.type.is(Kind::pointer) || argument.type.is(Kind::truth)))
      refuse(argument.span, {"a pointer to '", argument.name, "' cannot be imported"});
    if (!changes && arguments[i]->is(Cpp::name) && arguments[i]->is_stable) {
      frame_.handles[&argument] = arguments[i];
    } else if (argument.type.is(Kind::pointer)) {
      bind(argument, changes ? "var" : "let", {arguments[i]}, !changes)->reach = arguments[i]->reach;
    } else if (changes) {
      bind(argument, "var", {type_term(argument.type, false), loose(arguments[i])}, false);
    } else {
      bind(argument, "let", {exact(wrapped(arguments[i]))}, true);
    }
  }
  for (std::size_t i = 0; i + 1 < body.parts.size(); i++) statement(body[i]);
  TermPtr result = kept(value(body.parts.back()[0]), function.name);
  frame_.function = caller;
  frame_.survey = std::move(survey);
  frame_.commented_to = commented_to;
  frame_.last_line = last_line;
  return result;
}

/// Gives the call that declares each pointer, which `complete_pointer` finishes; null for the other arguments.
Terms Translator::declare_arguments(const Declaration& function) {
  Terms pointers;
  for (const Declaration* argument : function.members) {
    comments_until(argument->span.begin);
    frame_.last_line = argument->span.last_line;
    where_ = argument->span.where;
    const CType& type = argument->type;
    const TermPtr own = text(argument->name.empty() ? "unnamed" + std::to_string(pointers.size()) : argument->name);
    if (type.is(Kind::pointer) && frame_.survey[argument].has_address)
      refuse(argument->span, {"a pointer to the pointer '", argument->name, "' cannot be imported"});
    TermPtr call;
    if (type.is(Kind::image)) {
      call = make(Cpp::call, type.is_const ? "Image::input" : "Image::output", {name(frame_.builder), own});
      const Type channel = channel_of(function, argument);
      if (channel.is_integer() || type.count == 3)
        call->parts.push_back(type_term(channel.is_integer() ? channel : f32));
      if (type.count == 3) call->parts.push_back(integer(3));
    } else if (type.is(Kind::sampler)) {
      call = make(Cpp::call, "Sampler::argument", {name(frame_.builder), own});
    } else {
      call =
          on_builder("scalar", {own, type_term(type.is(Kind::pointer) ? *type.inner : type, type.is(Kind::pointer))});
    }
    const bool changes = frame_.survey.changes(argument);
    const TermPtr bound = bind(*argument, "", {}, !changes);
    pointers.push_back(type.is(Kind::pointer) ? call : nullptr);
    if (type.is(Kind::pointer))
      (call->reach = bound->reach = std::make_shared<Reach>())->writable = !type.inner->is_const;
    // An argument of the DSL's cannot change, so one that does is copied.
    if (changes && type.is(Kind::truth) && frame_.survey[argument].has_address)
      call = make(Cpp::call, "convert", {call, name("u8")});
    emit(make(Cpp::declaration, bound->text, {changes ? on_builder("var", {own, call}) : call}));
  }
  comments_until(function.value.span.begin);
  return pointers;
}

/// Says whether it is writable.
bool Translator::complete_pointer(Term& call, const Declaration& argument) {
  const Space space = argument.type.inner->space;
  const bool writable = space != Space::constant && call.reach->root().writable;
  constexpr const char* spaces[] = {"Space::private_", "Space::global", "Space::local", "Space::constant"};
  call.text = space != Space::global ? "pointer" : writable ? "output" : "input";
  if (space != Space::global)
    call.parts.insert(call.parts.end(), {name(spaces[static_cast<int>(space)]),
                                         name(writable ? "Access::read_write" : "Access::read_only")});
  if (argument.type.is_restrict) call.parts.push_back(name("Aliasing::none"));
  return writable;
}

}  // namespace kgen::tools::importer
