// Translates expressions. Their effects are emitted as statements, in the order in which clang would make them.
#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

Opcode operator_named(std::string_view spelt) {
  auto op = Opcode::multiply;
  while (op < Opcode::logical_or && spelt != detail::spelling(op)) op = static_cast<Opcode>(static_cast<int>(op) + 1);
  return op;
}

/// Of `+=`, `++` and their kin.
Opcode operator_of_store(const Node& store) {
  return operator_named(std::string_view(store.text).substr(0, store.text.size() - 1));
}

Type promoted(Type type) { return type.lanes() == 1 && (type.is_mask() || detail::is_narrow(type)) ? i32 : type; }

bool is_null(const Node& pointer) {
  return pointer.is(Form::cast) ? is_null(pointer[0]) : pointer.is_literal && pointer.integer == 0;
}

}  // namespace

/// A number, a struct or a pointer.
TermPtr Translator::value(const Node& node) {
  const Location outer = std::exchange(where_, node.span.where);
  const auto translated = [&]() -> TermPtr {
    if (node.is_literal) return literal(node);
    switch (node.form) {
      case Form::cast: return cast(node);
      case Form::bit_cast: return reinterpreted(value(node[0]), node.type);
      case Form::prefix: return is_step(node) ? assignment(node, true) : prefix(node);
      case Form::postfix:
      case Form::assignment: return assignment(node, true);
      case Form::binary: return binary(node);
      case Form::ternary: return ternary(node);
      case Form::call: return call(node, true);
      case Form::list: {
        if (node.type.is(Kind::record)) return record_value(node);
        if (!node.type.is(Kind::number) || node.parts.empty()) refuse(node.span, {"this list cannot be imported"});
        Nodes parts;
        for (const Node& part : node.parts) parts.push_back(&part);
        return vector_of(values(parts), node.type.number);
      }
      case Form::string: refuse(node.span, {"a string cannot be imported, other than as printf's format"});
      case Form::designated: refuse(node.span, {"this designator cannot be imported"});
      case Form::enclosed: return enclosed(node);
      case Form::size_of: refuse(node.span, {"this size cannot be imported"});
      case Form::unsupported: refuse(node.span, {node.text, " cannot be imported"});
      default: return load(place(node));
    }
  };
  TermPtr made = translated();
  where_ = outer;
  return made;
}

TermPtr Translator::condition(const Node& node) {
  if (!node.type.is(Kind::pointer)) return truth(value(node));
  return truth(make(Cpp::call, "address_bits", {value(node)}, u64));
}

/// From left to right. What a later one's effects could change is kept first.
Terms Translator::values(const Nodes& nodes) {
  std::size_t last_effect = nodes.size();
  while (last_effect > 1 && !has_effects(*nodes[last_effect - 1])) last_effect--;
  Terms terms;
  for (const Node* node : nodes) {
    const TermPtr term = node->type.is(Kind::sampler) ? sampler(*node) : value(*node);
    terms.push_back(terms.size() + 1 < last_effect ? kept(term) : term);
  }
  return terms;
}

TermPtr Translator::cast(const Node& node) {
  const Node& from = node[0];
  if (from.type.is(Kind::array)) {
    if (from.is(Form::string) || from.is(Form::list)) return value(from);
    return first_element(from, from.type.inner->is(Kind::array));
  }
  if (node.type.is(Kind::pointer)) {
    if (!from.type.is(Kind::pointer))
      refuse(node.span, {is_null(from) ? "a null pointer can only be compared, or start a variable"
                                       : "a pointer that is made from a number cannot be imported"});
    const CType& to = node.type.inner->innermost();
    const CType& own = from.type.inner->innermost();
    const bool flattens = (is_decay(from) || (from.is(Form::prefix, "&") && from[0].type.is(Kind::array))) &&
                          !node.type.inner->is(Kind::array) && !from[0].is(Form::string) && !from[0].is(Form::list);
    const TermPtr pointer = flattens ? first_element(from[0], false) : value(from);
    return to.number == own.number && to.record == own.record && to.kind == own.kind ? pointer
                                                                                     : as(pointer, type_term(to, true));
  }
  if (from.type.is(Kind::pointer))
    return converted(make(Cpp::call, "address_bits", {value(from)}, u64), node.type.number);
  if (node.type.number == Type()) return value(from);
  if (from.type.is_vector() && from.type.number != node.type.number)
    return make(Cpp::call, "bit_cast", {exact(value(from)), type_term(node.type, false)}, node.type.number);
  if (node.type.number == u32 || node.type.number == i32 || node.type.number == i64) {
    if (TermPtr id = from.is(Form::call) ? work_item(from, node.type.number) : nullptr) return id;
  }
  return converted(value(from), node.type.number, node.text.empty(), from.is_constant);
}

/// Three lanes take the room of four, and what the fourth holds is undefined.
TermPtr Translator::reinterpreted(const TermPtr& value, const CType& type) {
  const Type from = value->type;
  const Type to = type.number;
  if (from == to) return value;
  if ((from.lanes() == 3) == (to.lanes() == 3))
    return make(Cpp::call, "bit_cast", {exact(on_device(value)), type_term(type, false)}, to);
  Terms lanes{integer(0), integer(1), integer(2)};
  if (from.lanes() == 3) {
    lanes.push_back(integer(2));
    return reinterpreted(method(wrapped(value), "lanes", {list(lanes)}, from.vector(4)), type);
  }
  CType four = type;
  four.name.clear();
  four.number = to.vector(4);
  return method(wrapped(reinterpreted(value, four)), "lanes", {list(lanes)}, to);
}

TermPtr Translator::prefix(const Node& node) {
  if (node.text == "*") return load(place(node));
  if (node.text == "&") {
    if (node[0].is(Form::prefix, "*")) return value(node[0][0]);
    return node[0].type.is(Kind::array) ? first_element(node[0], true) : address(place(node[0], false));
  }
  if (node.text == "+" || node.text == "__extension__") return value(node[0]);
  if (node.text == "!") {
    const TermPtr mask = opposite(condition(node[0]));
    return node.type.is(Kind::truth) ? mask : counted(mask, node.type.number);
  }
  if (node.text != "-" && node.text != "~") refuse(node.span, {"'", node.text, "' cannot be imported"});
  TermPtr made = make(Cpp::prefix, "", {exact(on_device(value(node[0])))}, node.type.number);
  made->op = node.text == "-" ? Opcode::negate : Opcode::bit_not;
  return made;
}

TermPtr Translator::binary(const Node& node) {
  if (node.text == ",") {
    effect(node[0]);
    return value(node[1]);
  }
  const Opcode op = operator_named(node.text);
  if (op >= Opcode::logical_and) return logic(node, op);
  if (node[0].type.is(Kind::pointer) || node[1].type.is(Kind::pointer)) return on_pointers(node, op);
  const Terms both = values({&node[0], &node[1]});
  const bool joins_masks =
      (op == Opcode::bit_and || op == Opcode::bit_or) && node.type.is_vector() && both[0]->mask && both[1]->mask;
  if (joins_masks) {
    TermPtr mask = make(Cpp::infix, "", {both[0]->mask, both[1]->mask}, both[0]->mask->type);
    mask->op = op == Opcode::bit_and ? Opcode::logical_and : Opcode::logical_or;
    return counted(mask, node.type.number);
  }
  const TermPtr made = operation(op, both[0], both[1]);
  return detail::is_comparison(op) ? counted(made, node.type.number) : made;
}

TermPtr Translator::on_pointers(const Node& node, Opcode op) {
  const auto bits = [&](const TermPtr& pointer) { return make(Cpp::call, "address_bits", {pointer}, u64); };
  if (detail::is_comparison(op) && (is_null(node[0]) || is_null(node[1]))) {
    const auto side = [&](const Node& pointer) { return is_null(pointer) ? integer(0, u64) : bits(value(pointer)); };
    return counted(operation(op, side(node[0]), side(node[1])), i32);
  }
  const Terms both = values({&node[0], &node[1]});
  if (node.type.is(Kind::pointer)) {
    const bool is_first = node[0].type.is(Kind::pointer);
    return moved(both[is_first ? 0 : 1], op, both[is_first ? 1 : 0], *node.type.inner);
  }
  const TermPtr made = operation(op, bits(both[0]), bits(both[1]));
  if (op != Opcode::subtract) return counted(made, i32);
  const CType& element = node[0].type.inner->innermost();
  const std::int64_t bytes =
      element.is(Kind::record) ? element.record->offset : std::max<std::int64_t>(1, detail::bytes_of(element.number));
  return operation(Opcode::divide, converted(made, i64), scaled(integer(bytes, i64), *node[0].type.inner));
}

TermPtr Translator::logic(const Node& node, Opcode op) {
  TermPtr mask = condition(node[0]);
  if (node.type.is_vector() || !has_effects(node[1])) {
    if (has_effects(node[1])) mask = kept(mask);
    const TermPtr second = condition(node[1]);
    mask = make(Cpp::infix, "", {second->is(Cpp::number) ? on_device(mask) : mask, second}, mask->type);
    mask->op = op;
  } else {
    mask = temporary("holds", "var", {name("boolean"), mask}, boolean);
    const TermPtr goes_on = op == Opcode::logical_and ? mask : opposite(mask);
    emit(on_builder("if_", {goes_on, lambda([&] { emit(make(Cpp::store, "", {mask, condition(node[1])})); })}));
  }
  return node.type.is(Kind::truth) ? mask : counted(mask, node.type.number);
}

TermPtr Translator::choose(const TermPtr& mask, const TermPtr& a, const TermPtr& b, Type type) {
  if (mask->is(Cpp::number)) return mask->integer != 0 ? a : b;
  const bool are_numbers = a->is(Cpp::number) && b->is(Cpp::number);
  const Terms arms = !type.is_number() ? Terms{a, b} : are_numbers ? Terms{exact(a), exact(b)} : side_by_side({a, b});
  TermPtr made = make(Cpp::call, "select", {mask, arms[0], arms[1]}, type);
  if (a->reach && b->reach) Reach::join(made->reach = a->reach, b->reach);
  return made;
}

TermPtr Translator::ternary(const Node& node) {
  if (node[0].is_literal) return value(node[node[0].integer != 0 || node[0].real != 0 ? 1 : 2]);
  if (node[0].type.is_vector()) {
    const Terms all = values({&node[0], &node[1], &node[2]});
    return choose(truth(all[0], Opcode::less), all[1], all[2], node.type.number);
  }
  const TermPtr mask = condition(node[0]);
  if (!has_effects(node[1]) && !has_effects(node[2])) {
    const TermPtr first = value(node[1]);
    return choose(mask, first, value(node[2]), node.type.number);
  }
  TermPtr result = temporary("chosen", "var", {type_term(node.type, false)}, node.type.number);
  const auto arm = [&](const Node& source) {
    return lambda([&] { emit(make(Cpp::store, "", {result, loose(value(source))})); });
  };
  const TermPtr first = on_builder("if_", {mask, arm(node[1])});
  emit(method(first, "else_", {arm(node[2])}));
  return result;
}

TermPtr Translator::vector_of(const Terms& parts, Type type) {
  Terms lanes;
  int count = 0;
  for (const TermPtr& part : parts) {
    lanes.push_back(converted(part, type.vector(part->type.lanes())));
    count += part->type.lanes();
  }
  if (lanes.size() == 1 && count == type.lanes()) return lanes[0];
  for (; count < type.lanes(); count++) lanes.push_back(typed(integer(0), type.element()));
  Terms operands = side_by_side(lanes);
  for (std::size_t i = 0; i < lanes.size(); i++) {
    if (lanes[i]->type.lanes() > 1) operands[i] = exact(lanes[i]);  // as a scalar it would be one lane
  }
  return make(Cpp::call, "make_vector", {list(operands)}, type);
}

/// The right side of `+=`, or the 1 of `++`.
TermPtr Translator::step_operand(const Node& node) {
  if (node.is(Form::assignment)) return value(node[1]);
  const Type type = node.type.is(Kind::pointer) ? i32 : promoted(node[0].type.number);
  return type == i32 ? integer(1) : typed(integer(1), type);
}

/// What `+=`, `++` or one of their kin stores. clang has converted `operand` to the type that is computed in.
TermPtr Translator::stepped(const Node& node, const TermPtr& before, const TermPtr& operand) {
  const Opcode op = operator_of_store(node);
  if (node.type.is(Kind::pointer)) return moved(before, op, operand, *node.type.inner);
  const Type own = node[0].type.number;
  const Type computed = detail::is_shift(op) ? promoted(own) : operand->type;
  return converted(operation(op, converted(before, computed), operand), own);
}

TermPtr Translator::assignment(const Node& node, bool wants_value) {
  if (frame_.deferred.count(&node) > 0) return load(place(node[0]));
  if (node.type.is(Kind::event)) {
    effect(node[1]);
    return integer(0);
  }
  TermPtr operand = step_operand(node);
  if (has_effects(node[0])) operand = kept(operand);
  const Place target = place(node[0]);
  const bool is_variable = node[0].is(Form::reference) && node[0].type.space == Space::private_;
  const bool is_read_back = wants_value && is_variable && !node.is(Form::postfix);
  TermPtr result = operand;
  if (node.text != "=") {
    TermPtr before = load(target);
    if (wants_value && node.is(Form::postfix))
      before = kept(before, is_variable ? node[0].declaration->name + "_before" : "before");
    result = stepped(node, before, operand);
    const bool has_short_form = result->is(Cpp::infix) && result->op == operator_of_store(node) &&
                                target.lanes.empty() && target.held_as == Type() && (!wants_value || is_variable);
    if (has_short_form) {
      TermPtr update = make(Cpp::store, "", {target.term, result->parts[1]});
      update->op = result->op;
      mark_written(target.reach);
      emit(update);
      return node.is(Form::postfix) ? before : load(target);
    }
    if (node.is(Form::postfix)) {
      store(target, result);
      return before;
    }
  }
  if (wants_value && !is_read_back) result = kept(result, "stored");
  store(target, result);
  return is_read_back ? load(target) : result;
}

/// An expression whose value is not wanted.
void Translator::effect(const Node& node) {
  if (node.is(Form::unsupported)) value(node);
  if (!has_effects(node)) return;
  const Location outer = std::exchange(where_, node.span.where);
  if (stores(node)) {
    assignment(node, false);
  } else if (node.is(Form::call)) {
    call(node, false);
  } else if (node.is(Form::cast) || node.is(Form::binary, ",")) {
    for (const Node& part : node.parts) effect(part);
  } else if (node.is(Form::ternary) && !node[0].type.is_vector()) {
    const TermPtr mask = condition(node[0]);
    const TermPtr first = on_builder("if_", {mask, lambda([&] { effect(node[1]); })});
    emit(method(first, "else_", {lambda([&] { effect(node[2]); })}));
  } else {
    value(node);
  }
  where_ = outer;
}

bool Translator::has_effects(const Node& node) {
  if (node.is_constant) return false;
  if ((stores(node) && frame_.deferred.count(&node) == 0) || node.is(Form::unsupported) || node.is(Form::enclosed))
    return true;
  if (node.is(Form::list) && node.type.is(Kind::record)) return true;  // it needs a variable
  if (node.is(Form::call) &&
      (node.declaration != nullptr ? callee(*node.declaration).has_effects : builtin_has_effects(node)))
    return true;
  for (const Node& part : node.parts) {
    if (has_effects(part)) return true;
  }
  return false;
}

/// The value that it has now, whatever follows.
TermPtr Translator::kept(const TermPtr& value, const std::string& stem) {
  if (value->is_stable) return value;
  TermPtr made = temporary(stem, "let", {exact(wrapped(value))}, value->type);
  made->reach = value->reach;
  return made;
}

TermPtr Translator::temporary(const std::string& stem, const std::string& member, Terms arguments, Type type) {
  arguments.insert(arguments.begin(), text(stem));
  TermPtr made = name(names_.declare(stem), type);
  made->is_stable = member != "var";
  emit(frame_.temporary = make(Cpp::declaration, made->text, {on_builder(member, arguments)}));
  return made;
}

/// A value that the C++ cannot compute from parameters.
std::int64_t Translator::constant(const Node& node, const std::string& what) {
  if (!node.is_constant) refuse(node.span, {what, " must be a constant to be imported"});
  unit_.fix(node, cat({"it is part of ", what}));
  return node.integer;
}

}  // namespace kgen::tools::importer
