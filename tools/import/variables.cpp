// Declares a function's variables and arrays, and gives them their first values.
#include <algorithm>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {

/// Declares a variable by this member of the builder. With no member it is a lambda's parameter.
TermPtr Translator::bind(const Declaration& variable, const std::string& member, Terms arguments, bool is_stable) {
  TermPtr made = name(names_.declare(variable.name), variable.type.number);
  made->is_stable = is_stable;
  if (variable.type.is(Kind::array) || variable.type.is(Kind::record)) made->reach = std::make_shared<Reach>();
  frame_.handles[&variable] = made;
  frame_.declared.push_back(&variable);
  arguments.insert(arguments.begin(), text(variable.name));
  if (!member.empty()) emit(make(Cpp::declaration, made->text, {on_builder(member, arguments)}));
  return made;
}

void Translator::declare_variable(const Declaration& variable, const Node& initial) {
  const CType& type = variable.type;
  if (type.is(Kind::event) || type.innermost().is(Kind::event)) return effect(initial);
  if (type.space == Space::constant || type.is(Kind::sampler))
    return;  // these are declared at file scope, on first use
  if (type.is(Kind::pointer)) return declare_pointer(variable, initial);
  if (type.is(Kind::array) && type.inner->is(Kind::pointer)) return declare_pointers(variable);
  if (type.is(Kind::array)) return declare_array(variable);
  if (type.space == Space::local) {
    bind(variable, "local_var", {type_term(type, true)}, false);
    return;
  }
  if (type.is_volatile)
    emit(make(Cpp::comment, cat({"'", variable.name, "' was volatile, which a private variable cannot be."})));
  const bool is_byte = type.is(Kind::truth) && frame_.survey[&variable].has_address;
  if (initial.is(Form::list) && type.is(Kind::record)) {
    const Terms leaves = leaves_of(type, initial);
    std::size_t next = 0;
    return initialise(bind(variable, "var", {type_term(type, false)}, false), type, leaves, next);
  }
  if (initial.is(Form::absent) || mentions(initial, &variable) > 0) {
    const TermPtr made = bind(variable, "var", {type_term(type, is_byte)}, false);
    if (!initial.is(Form::absent)) store({made, type, {}, is_byte ? u8 : Type()}, value(initial));
    return;
  }
  const TermPtr given = is_byte ? converted(value(initial), u8) : value(initial);
  if (frame_.survey.changes(&variable)) {
    bind(variable, "var", {type_term(type, is_byte), loose(given)}, false);
    return;
  }
  if (is_static(initial)) frame_.unrolled.insert(&variable);
  const bool is_latest =
      !frame_.out->empty() && frame_.out->back() == frame_.temporary && given->is(Cpp::name, frame_.temporary->text);
  if (!is_latest || !given->is_stable) {
    bind(variable, "let", {exact(wrapped(given))}, true);
    return;
  }
  // The result of a call or an atomic takes the variable's name.
  frame_.temporary->text = bind(variable, "", {}, true)->text;
  frame_.temporary->parts[0]->parts[1] = text(variable.name);
  frame_.temporary = nullptr;
}

void Translator::declare_pointer(const Declaration& variable, const Node& initial) {
  const Survey::Uses& uses = frame_.survey[&variable];
  if (uses.has_address) refuse(variable.span, {"a pointer to the pointer '", variable.name, "' cannot be imported"});
  const bool starts_null = count_of(initial, [](const Node& node) { return node.is(Form::reference); }) == 0;
  if (starts_null && uses.references == 0) return;
  // The DSL's pointers always point somewhere, so this one starts at the memory that it will point into.
  TermPtr given = !starts_null ? value(initial) : uses.source != nullptr ? origin_of(*uses.source, 0) : nullptr;
  const auto tests_it = [&](const Node& node) {
    const bool tests = node.is(Form::if_) || node.is(Form::while_) || node.is(Form::ternary) ||
                       node.is(Form::prefix, "!") ||
                       (node.is(Form::binary) && detail::lists(" == != && || ", node.text)) ||
                       (node.is(Form::cast) && !node.type.is(Kind::pointer));
    return tests &&
           std::any_of(node.parts.begin(), node.is(Form::ternary) ? node.parts.begin() + 1 : node.parts.end(),
                       [&](const Node& part) { return part.type.is(Kind::pointer) && mentions(part, &variable) > 0; });
  };
  if (!given || (starts_null && !initial.is(Form::absent) && count_of(frame_.function->value, tests_it) > 0))
    refuse(variable.span, {"'", variable.name, "' cannot be imported unless it starts by pointing somewhere"});
  if (starts_null) given = as(given, type_term(*variable.type.inner, true));
  const bool changes = starts_null || frame_.survey.changes(&variable);
  bind(variable, changes ? "var" : "let", {given}, !changes)->reach = given->reach;
}

/// The DSL has no arrays of pointers. One that never changes is a list of them, from which an index selects.
void Translator::declare_pointers(const Declaration& array) {
  const Node& given = array.value;
  if (frame_.survey.changes(&array) || static_cast<std::int64_t>(given.parts.size()) != array.type.count)
    refuse(array.span, {"an array of pointers can be imported only if it starts full and never changes"});
  Terms pointers;
  for (const Node& each : given.parts) pointers.push_back(kept(value(each), array.name));
  frame_.handles[&array] = list(pointers);
  frame_.declared.push_back(&array);
}

/// An argument, an array or a pointer in scope that `source` points into. Null if there is none.
TermPtr Translator::origin_of(const Node& source, int depth) {
  constexpr int deepest = 16;
  if (source.is(Form::reference) && (source.type.is(Kind::pointer) || source.type.is(Kind::array))) {
    if (frame_.handles.count(source.declaration) > 0 || source.type.space == Space::constant)
      return source.type.inner->is(Kind::pointer) ? handle(*source.declaration)->parts[0] : handle(*source.declaration);
    const Node* earlier = frame_.survey[source.declaration].source;
    return earlier != nullptr && depth < deepest ? origin_of(*earlier, depth + 1) : nullptr;
  }
  if (source.is(Form::reference)) {
    const bool has_place =
        frame_.handles.count(source.declaration) > 0 && frame_.survey[source.declaration].has_address;
    return has_place ? address(place(source, false)) : nullptr;
  }
  for (const Node& part : source.parts) {
    const bool leads_there = part.type.is(Kind::pointer) || part.type.is(Kind::array) || source.is(Form::prefix, "&") ||
                             source.is(Form::member);
    if (TermPtr origin = leads_there ? origin_of(part, depth) : nullptr) return origin;
  }
  return nullptr;
}

TermPtr Translator::shape_of(const Declaration& array) {
  Terms extents;
  for (const Node& extent : array.extents) extents.push_back(shortest(value(extent)));
  return extents.size() == 1 ? extents[0] : extents.empty() ? integer(1) : list(extents);
}

void Translator::declare_array(const Declaration& array) {
  const CType& type = array.type;
  Terms arguments{type_term(type, true), shape_of(array)};
  if (type.space == Space::local) {
    if (array.alignment > 0)
      arguments.insert(arguments.end(), {list({}), make(Cpp::braces, "Align", {integer(array.alignment)})});
    bind(array, "local_tile", arguments, true);
    return;
  }
  if (array.value.is(Form::absent)) {
    bind(array, "array", arguments, true);
    return;
  }
  Terms leaves = leaves_of(type, array.value);
  if (type.innermost().is(Kind::record)) {
    const TermPtr first = method(bind(array, "array", arguments, true), "flat", {});
    std::size_t next = 0;
    for (std::int64_t i = 0; i < type.elements(); i++)
      initialise(at(first, integer(i)), type.innermost(), leaves, next);
    return;
  }
  while (!leaves.empty() && !leaves.back()) leaves.pop_back();
  for (TermPtr& leaf : leaves) leaf = leaf ? loose(leaf) : integer(0);
  arguments.push_back(list(leaves.empty() ? Terms{integer(0)} : leaves));
  bind(array, "array", arguments, true);
}

/// A term for each number and vector in an object, in order: null for one that is left out, and so is zero.
Terms Translator::leaves_of(const CType& type, const Node& initial) {
  constexpr std::int64_t most = 1 << 20;
  if (type.elements() > most) refuse(initial.span, {"this initialiser passes the limit of 1048576 elements"});
  if (!initial.is(Form::list) && !initial.is(Form::unsupported) && !type.is(Kind::number) && !type.is(Kind::truth))
    refuse(initial.span, {"this initialiser cannot be imported"});
  if (!initial.is(Form::list) || type.is(Kind::number)) return {value(initial)};
  // C does not say in which order the values are computed, so an effect in one need not wait for the others.
  std::size_t next = 0;
  Terms leaves;
  list_members(type, initial, next, leaves, true);
  return leaves;
}

/// Takes one object's values from a list, in which C lets inner braces be left out.
void Translator::list_leaves(const CType& type, const Node& list, std::size_t& next, Terms& leaves) {
  const Node* given = next < list.parts.size() ? &list[next] : nullptr;
  if (given != nullptr && given->is(Form::unsupported)) value(*given);
  if (!type.is(Kind::array) && !type.is(Kind::record)) {
    TermPtr leaf;
    if (given != nullptr && type.is_vector() && !given->type.is_vector() && given->type.is(Kind::number) &&
        !given->is(Form::list)) {
      Terms lanes;
      while (static_cast<int>(lanes.size()) < type.number.lanes() && next < list.parts.size())
        lanes.push_back(value(list[next++]));
      leaf = vector_of(lanes, type.number);
    } else if (given != nullptr) {
      leaf = converted(value(list[next++]), type.number);
    }
    if (leaf && type.is(Kind::truth)) leaf = leaf->is(Cpp::number) ? integer(leaf->integer) : converted(leaf, u8);
    return leaves.push_back(leaf && has_effects(*given) ? kept(leaf) : leaf);
  }
  if (given != nullptr && given->is(Form::list)) {
    std::size_t inner = 0;
    next++;
    return list_members(type, *given, inner, leaves, true);
  }
  if (given != nullptr && given->is(Form::string)) value(*given);
  if (given != nullptr && type.is(Kind::record) && given->type.record == type.record)
    return list_fields(kept(value(list[next++]), "part"), type, leaves);
  list_members(type, list, next, leaves, false);
}

/// A list that `has_braces` of its own may name members, in any order.
void Translator::list_members(const CType& type, const Node& list, std::size_t& next, Terms& leaves, bool has_braces) {
  const std::vector<const Declaration*> fields =
      type.is(Kind::record) ? type.record->members : std::vector<const Declaration*>();
  const bool is_union = type.is(Kind::record) && type.record->role == Role::union_;
  std::vector<Terms> members(is_union               ? 1
                             : type.is(Kind::array) ? static_cast<std::size_t>(type.count)
                                                    : fields.size());
  const auto type_of = [&](std::size_t i) -> const CType& { return fields.empty() ? *type.inner : fields[i]->type; };
  for (std::size_t i = 0; next < list.parts.size(); i++) {
    const Node& given = list[next];
    const bool is_named = given.is(Form::designated);
    if (is_named ? !has_braces : i >= members.size()) break;
    if (is_named)
      i = fields.empty() ? static_cast<std::size_t>(given.integer)
                         : std::find(fields.begin(), fields.end(), given.declaration) - fields.begin();
    if (i >= members.size() || (is_union && &carrier_of(*type.record) != fields[0]) ||
        (is_named && !given[0].is(Form::list) && !given[0].type.is(type_of(i).kind)))
      refuse(given.span, {"this initialiser cannot be imported"});
    std::size_t first = 0;
    members[i].clear();
    list_leaves(type_of(i), is_named ? given : list, is_named ? first : next, members[i]);
    if (is_named) next++;
  }
  for (std::size_t i = 0; i < members.size(); i++) {
    std::size_t first = 0;
    if (members[i].empty())
      list_leaves(is_union ? carrier_of(*type.record).type : type_of(i), Node(), first, members[i]);
    leaves.insert(leaves.end(), members[i].begin(), members[i].end());
  }
}

/// The numbers and vectors in a struct that is there already.
void Translator::list_fields(const TermPtr& whole, const CType& type, Terms& leaves) {
  if (!type.is(Kind::record) || type.record->role == Role::union_) {
    whole->type = type.is(Kind::record)  ? carrier_of(*type.record).type.number
                  : type.is(Kind::truth) ? u8
                                         : type.number;
    return leaves.push_back(whole);
  }
  for (const Declaration* member : type.record->members) {
    for (std::int64_t i = 0; i < member->type.elements(); i++) {
      Terms arguments{text(lasting_name(*member))};
      if (member->type.is(Kind::array)) arguments.push_back(integer(i));
      list_fields(method(whole, "field", arguments), member->type.innermost(), leaves);
    }
  }
}

void Translator::initialise(const TermPtr& place, const CType& type, const Terms& leaves, std::size_t& next) {
  Terms fields;
  list_fields(std::make_shared<Term>(*place), type, fields);
  for (const TermPtr& each : fields) {
    const TermPtr& leaf = leaves[next++];
    emit(make(Cpp::store, "", {each, leaf ? loose(leaf) : integer(0)}));
  }
}

TermPtr Translator::record_value(const Node& list) {
  const Terms leaves = leaves_of(list.type, list);
  TermPtr made = temporary("made", "var", {type_term(list.type, false)}, Type());
  std::size_t next = 0;
  initialise(made, list.type, leaves, next);
  return made;
}

}  // namespace kgen::tools::importer
