// Translates what can be stored to or pointed at. A pointer to an array is a pointer to that array's first element.
#include <algorithm>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

std::vector<int> lanes_named(const std::string& accessor, int width) {
  std::vector<int> lanes;
  const int half = (width + 1) / 2;
  if (detail::lists(" lo hi even odd ", accessor)) {
    for (int i = 0; i < half; i++)
      lanes.push_back(accessor == "lo" ? i : accessor == "hi" ? half + i : 2 * i + (accessor == "odd" ? 1 : 0));
    return lanes;
  }
  const std::string name = detail::in_lower_case(accessor);
  const bool is_numbered = name[0] == 's';
  const std::string_view alphabet = is_numbered ? "0123456789abcdef" : "xyzwrgba";
  for (const char letter : name.substr(is_numbered ? 1 : 0))
    lanes.push_back(static_cast<int>(alphabet.find(letter) % (is_numbered ? 16 : 4)));
  return lanes;
}

bool is_zero(const TermPtr& index) {
  const Term& plain = *shortest(index->is(Cpp::choice) ? index->parts[0] : index);
  return plain.is(Cpp::number) && plain.integer == 0;
}

std::int64_t bytes_of(const CType& type) {
  const CType& element = type.innermost();
  return type.elements() * (element.is(Kind::record) ? element.record->offset : detail::bytes_of(element.number));
}

}  // namespace

/// Volatile memory is volatile only where it `is_accessed`, so that every pointer suits every helper.
Translator::Place Translator::place(const Node& node, bool is_accessed) {
  if (node.is(Form::subscript) && node[0].type.is_vector()) {
    if (node[1].is_literal) return lanes(place(node[0], is_accessed), {static_cast<int>(node[1].integer)}, node.type);
    const TermPtr index = has_effects(node[0]) ? kept(value(node[1])) : value(node[1]);
    const TermPtr first = as(address(place(node[0], false)), type_term(node.type, true));
    return {at(first, index), node.type, {}, {}, first->reach};
  }
  if (node.is(Form::subscript) || node.is(Form::prefix, "*")) return element(node, is_accessed);
  if (node.is(Form::member)) return field(node, is_accessed);
  if (node.is(Form::swizzle)) {
    const bool is_pointer = node[0].type.is(Kind::pointer);
    const TermPtr pointer = is_pointer ? value(node[0]) : nullptr;
    const Place whole = is_pointer ? accessed({at(pointer, integer(0)), *node[0].type.inner, {}, {}, pointer->reach})
                                   : place(node[0], is_accessed);
    return lanes(whole, lanes_named(node.text, whole.type.number.lanes()), node.type);
  }
  if (!node.is(Form::reference)) return {wrapped(on_device(value(node))), node.type};
  const Declaration& variable = *node.declaration;
  Place made{handle(variable), node.type};
  if (node.type.is(Kind::pointer)) return made;
  made.reach = made.term->reach;
  if (node.type.is(Kind::truth) && (node.type.space != Space::private_ || frame_.survey[&variable].has_address))
    made.held_as = u8;
  // In constant memory, what is no named number is a table of one.
  if (node.type.space == Space::constant && made.term->reach) made.term = at(made.term, integer(0));
  return is_accessed ? accessed(made) : made;
}

/// For a node that is still an array, its first element.
Translator::Place Translator::element(const Node& node, bool is_accessed) {
  Nodes indices;
  const Node* whole = &node;
  const Node* pointer = nullptr;
  const Node zero = [&] {
    Node made;
    made.form = Form::literal;
    made.type.kind = Kind::number;
    made.type.number = i32;
    made.span = node.span;
    made.is_constant = made.is_literal = true;
    return made;
  }();
  while (pointer == nullptr && (whole->is(Form::subscript) || whole->is(Form::prefix, "*"))) {
    const std::size_t side = (*whole)[0].type.is(Kind::pointer) ? 0 : 1;
    indices.insert(indices.begin(), whole->is(Form::subscript) ? &(*whole)[1 - side] : &zero);
    const Node& base = (*whole)[side];
    is_decay(base) ? whole = &base[0] : pointer = &base;
  }
  for (const CType* rest = &node.type; rest->is(Kind::array); rest = rest->inner.get()) indices.push_back(&zero);
  if (pointer != nullptr) indices.insert(indices.begin(), pointer);
  Terms terms = values(indices);

  const CType& type = node.type.innermost();
  Place made{nullptr, type, {}, type.is(Kind::truth) ? u8 : Type()};
  const auto flat = [&](std::size_t first, const CType* row) {
    TermPtr sum;
    for (std::size_t i = first; i < terms.size(); i++, row = row->inner.get()) {
      if (is_zero(terms[i]) && (sum || i + 1 < terms.size())) continue;
      const TermPtr term = scaled(terms[i], *row);
      const Type wide = sum && (sum->type != i32 || term->type != i32) ? i64 : i32;
      sum = sum ? operation(Opcode::add, converted(sum, wide), converted(term, wide)) : term;
    }
    return sum;
  };
  if (pointer != nullptr) {
    made.term = at(terms[0], flat(1, pointer->type.inner.get()));
  } else if (whole->is(Form::member)) {
    const TermPtr index = flat(0, whole->type.inner.get());
    made.term = field(*whole, false, has_effects(*whole) ? kept(index) : index).term;
  } else if (!whole->is(Form::reference)) {
    value(*whole);
    refuse(node.span, {"this array cannot be imported"});
  } else if (type.is(Kind::pointer)) {
    const Terms pointers = handle(*whole->declaration)->parts;
    const TermPtr index = converted(terms[0], indices[0]->type.number.bytes() < 4 ? i32 : terms[0]->type);
    made.term = pointers.back();
    for (auto i = static_cast<std::int64_t>(pointers.size()) - 2; i >= 0; i--) {
      const TermPtr is_it = index->is(Cpp::number) ? integer(index->integer == i, boolean)
                                                   : operation(Opcode::equal, index, integer(i, index->type));
      made.term = choose(is_it, pointers[static_cast<std::size_t>(i)], made.term, Type());
    }
  } else if (terms.size() == 1) {
    made.term = at(handle(*whole->declaration), terms[0]);
  } else {
    for (TermPtr& index : terms) index = loose(index);
    made.term = method(handle(*whole->declaration), "", terms);
  }
  made.reach = made.term->reach;
  return is_accessed ? accessed(made) : made;
}

/// An array field takes an `index`.
Translator::Place Translator::field(const Node& node, bool is_accessed, const TermPtr& index) {
  const bool is_pointer = node[0].type.is(Kind::pointer);
  const CType& record = is_pointer ? *node[0].type.inner : node[0].type;
  const TermPtr whole = is_pointer ? at(value(node[0]), integer(0)) : place(node[0], false).term;
  const CType& type = node.type.innermost();
  Place made{whole, type, {}, type.is(Kind::truth) ? u8 : Type(), whole->reach};
  if (record.record->role == Role::structure) {
    Terms arguments{text(lasting_name(*node.declaration))};
    if (index) arguments.push_back(loose(index));
    made.term = method(whole, "field", arguments);
  } else if (const Type carrier = carrier_of(*record.record).type.number; index) {
    if (type.number.element() != carrier.element() && type.number.bytes() != 1)
      refuse(node.span, {"an array in a union can be imported only beside a vector of the same elements"});
    made.term = at(as(address(made), type_term(type, true)), index);
  } else if (type.number != carrier) {
    if (type.number.bytes() != carrier.bytes())
      refuse(node.span, {"a union's member can be imported only if it is a number as large as the union"});
    made.held_as = carrier;
  }
  return is_accessed ? accessed(made) : made;
}

/// The member that a union is held as.
const Declaration& Translator::carrier_of(const Declaration& union_) {
  for (const Declaration* member : union_.members) {
    if (member->type.is(Kind::number) && bytes_of(member->type) == union_.offset) return *member;
  }
  refuse(union_.span, {"a union can be imported only if one member is a number or a vector that fills it"});
}

Translator::Place Translator::lanes(Place whole, const std::vector<int>& picked, const CType& type) {
  if (whole.held_as != Type()) {
    whole.term = load(whole);
    whole.held_as = Type();
  }
  std::vector<int> own;
  for (const int lane : picked)
    own.push_back(whole.lanes.empty() ? lane : whole.lanes[static_cast<std::size_t>(lane) % whole.lanes.size()]);
  whole.type = type;
  whole.lanes = own;
  if (own.size() > 1) return whole;
  whole.term = method(whole.term, "lane", {integer(own[0])});
  whole.lanes.clear();
  return whole;
}

Translator::Place Translator::accessed(Place place) {
  if (!place.type.is_volatile || place.type.space == Space::private_) return place;
  const bool is_indexed = place.term->is(Cpp::index);
  const TermPtr pointer = method(is_indexed ? place.term->parts[0] : address(place), "as_volatile", {});
  place.term = make(Cpp::index, "", {pointer, is_indexed ? place.term->parts[1] : integer(0)});
  place.term->reach = place.reach;
  return place;
}

TermPtr Translator::load(const Place& place) {
  TermPtr made = std::make_shared<Term>(*place.term);
  made->where = where_;
  if (!place.lanes.empty()) {
    Terms picked;
    for (const int lane : place.lanes) picked.push_back(integer(lane));
    made = method(made, "lanes", {list(picked)});
  }
  made->type = place.held_as != Type() ? place.held_as : place.type.number;
  if (place.held_as == Type()) return made;
  return place.type.is(Kind::truth)
             ? truth(made)
             : make(Cpp::call, "bit_cast", {made, type_term(place.type, false)}, place.type.number);
}

void Translator::store(const Place& place, const TermPtr& value) {
  mark_written(place.reach);
  if (place.type.is(Kind::pointer)) Reach::join(place.term->reach, value->reach);
  if (place.term->is(Cpp::call) || (place.term->is(Cpp::method, "lane") && place.term->parts[0]->is(Cpp::call)))
    throw DslError(where_, "a store to part of a union's member cannot be imported");
  if (place.lanes.empty()) {
    const TermPtr stored =
        place.held_as == Type() ? value
        : place.type.is(Kind::truth)
            ? converted(value, u8)
            : make(Cpp::call, "bit_cast", {exact(on_device(value)), type_term(place.held_as)}, place.held_as);
    return emit(make(Cpp::store, "", {place.term, loose(stored)}));
  }
  // The place may depend on a lane that is stored first, as in `p[p[0].x].xy`.
  const bool is_steady = place.term->is(Cpp::name) || !place.reach;
  const TermPtr whole =
      is_steady ? place.term : at(kept(address({place.term, place.type, {}, {}, place.reach}), "place"), integer(0));
  const TermPtr lanes = kept(on_device(value), "lanes");
  for (std::size_t i = 0; i < place.lanes.size(); i++) {
    emit(make(Cpp::store, "",
              {method(whole, "lane", {integer(place.lanes[i])}),
               method(lanes, "lane", {integer(static_cast<std::int64_t>(i))})}));
  }
}

void Translator::mark_written(const std::shared_ptr<Reach>& reach) {
  if (reach) reach->root().writable = reach->root().written = true;
}

TermPtr Translator::address(const Place& place) {
  const TermPtr& term = place.term;
  TermPtr made =
      term->is(Cpp::index) ? moved(term->parts[0], Opcode::add, term->parts[1], CType()) : method(term, "address", {});
  if (place.held_as != Type() && !place.type.is(Kind::truth)) made = as(made, type_term(place.type, true));
  if (!made->reach) made->reach = std::make_shared<Reach>();
  return made;
}

TermPtr Translator::at(const TermPtr& pointer, const TermPtr& index) {
  if (is_zero(index)) {
    if (pointer->is(Cpp::infix) && pointer->op == Opcode::add) return at(pointer->parts[0], pointer->parts[1]);
    if (pointer->is(Cpp::method, "address") && !pointer->parts[0]->is(Cpp::name)) return pointer->parts[0];
  }
  TermPtr made = make(Cpp::index, "", {pointer, index->is(Cpp::choice) ? index : loose(index)});
  made->reach = pointer->reach;
  return made;
}

TermPtr Translator::moved(const TermPtr& pointer, Opcode op, const TermPtr& count, const CType& pointee) {
  if (is_zero(count)) return pointer;
  TermPtr made = make(Cpp::infix, "", {pointer, count->is(Cpp::choice) ? count : loose(scaled(count, pointee))});
  made->op = op;
  made->reach = pointer->reach;
  return made;
}

/// A pointer to the first element of an array. If it steps by `rows`, it will take their size as a plain number.
TermPtr Translator::first_element(const Node& array, bool by_rows) {
  if (const Declaration* variable = variable_of(array); by_rows && variable != nullptr) {
    for (const Node& extent : variable->extents) unit_.fix(extent, "a pointer steps over rows that it shapes");
  }
  if (!array.is(Form::reference)) return address(element(array, false));
  const TermPtr whole = handle(*array.declaration);
  return array.type.inner->is(Kind::array) ? method(whole, "flat", {}) : whole;
}

/// A count of arrays, as a count of their elements.
TermPtr Translator::scaled(const TermPtr& count, const CType& element) {
  if (!element.is(Kind::array) || is_zero(count)) return count;
  if (shortest(count)->is(Cpp::number)) return integer(shortest(count)->integer * element.elements());
  const Type type = count->type == i32 || detail::is_narrow(count->type) ? i32 : i64;
  return operation(Opcode::multiply, converted(count, type), integer(element.elements(), type));
}

TermPtr Translator::as(const TermPtr& pointer, const TermPtr& type) {
  const bool is_cast = pointer->is(Cpp::method, "as") || pointer->is(Cpp::method, "flat");
  return method(is_cast ? pointer->parts[0] : pointer, "as", {type});
}

}  // namespace kgen::tools::importer
