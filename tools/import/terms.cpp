// Numbers, types, conversions and operators, as C++.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "kgen/ir/evaluate.hpp"
#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

bool is_host(const TermPtr& term) { return shortest(term)->is(Cpp::number); }

/// Whether every value of one type is a value of the other.
bool loses_nothing(Type from, Type to) {
  if (from.is_mask() || to.is_mask() || from.lanes() != to.lanes()) return false;
  if (to.is_integer() && (!from.is_integer() || (to.is_unsigned() && !from.is_unsigned()))) return false;
  return detail::facts_of(detail::kind_of(from)).exact_bits <= detail::facts_of(detail::kind_of(to)).exact_bits;
}

template <class... Arguments>
std::string digits_of(Arguments... arguments) {
  char buffer[40];
  return {buffer, std::to_chars(buffer, buffer + sizeof buffer, arguments...).ptr};
}

}  // namespace

TermPtr Translator::make(Cpp form, std::string text, Terms parts, Type type) const {
  auto made = std::make_shared<Term>();
  made->form = form;
  made->text = std::move(text);
  made->parts = std::move(parts);
  made->where = where_;
  made->type = type;
  made->is_stable = form == Cpp::number;
  return made;
}

TermPtr Translator::name(const std::string& text, Type type) const { return make(Cpp::name, text, {}, type); }
TermPtr Translator::text(const std::string& value) const { return make(Cpp::text, value); }
TermPtr Translator::list(Terms parts) const { return make(Cpp::braces, "", std::move(parts)); }

TermPtr Translator::method(const TermPtr& object, std::string member, Terms arguments, Type type) const {
  arguments.insert(arguments.begin(), object);
  TermPtr made = make(Cpp::method, std::move(member), std::move(arguments), type);
  made->reach = object->reach;
  return made;
}

TermPtr Translator::on_builder(std::string member, Terms arguments, Type type) const {
  return method(name(frame_.builder), std::move(member), std::move(arguments), type);
}

/// `type` has at least 32 bits, or is `boolean`.
TermPtr Translator::integer(std::int64_t value, Type type, const std::string& hex_digits) const {
  const bool is_long = type.bytes() == 8;
  const bool negative = value < 0 && !type.is_unsigned();
  const bool in_hex =
      !negative && (!hex_digits.empty() || (type.is_unsigned() && value == detail::wrapped(~0ULL, type)));
  const auto bits = static_cast<std::uint64_t>(value);
  std::string spelt = in_hex     ? "0x" + (hex_digits.empty() ? digits_of(bits, 16) : hex_digits)
                      : negative ? std::to_string(value)
                                 : std::to_string(bits);
  spelt += cat({type.is_unsigned() ? (is_long ? "U" : "u") : "", is_long ? "LL" : ""});
  if (negative && value == (is_long ? INT64_MIN : INT32_MIN)) spelt = is_long ? "LLONG_MIN" : "INT_MIN";
  TermPtr made = make(Cpp::number, type.is_mask() ? (value != 0 ? "true" : "false") : spelt, {}, type);
  made->integer = value;
  made->in_hex = in_hex && !(type.is_unsigned() && bits >= 0xffff);  // the DSL prints those so unasked
  made->binding = spelt[0] == '-' ? detail::Binding::prefix : detail::Binding::postfix;
  if (type.is_integer() && type != i32 && (negative ? value > INT32_MIN : bits <= INT32_MAX) && made->in_hex == in_hex)
    made->shorter = integer(value, i32, hex_digits);
  return made;
}

TermPtr Translator::real(double value, Type type) const {
  std::string spelt = type == f32 ? digits_of(static_cast<float>(value)) : digits_of(value);
  spelt += cat({spelt.find_first_of(".e") == std::string::npos ? ".0" : "", type == f32 ? "f" : ""});
  if (!std::isfinite(value)) {
    spelt = std::isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    if (type == f64) spelt = cat({"double{", spelt, "}"});
  }
  TermPtr made = make(Cpp::number, spelt, {}, type);
  made->real = value;
  made->binding = spelt[0] == '-' ? detail::Binding::prefix : detail::Binding::postfix;
  return made;
}

/// A C++ number with the value of a node of literals. It keeps the author's spelling where C++ reads that as C does.
TermPtr Translator::number(const Node& node) {
  const Type own = node.type.number;
  const Type type = own.is_mask() || own.bytes() >= 4 ? own : own.is_integer() ? i32 : f32;
  const std::string spelt = node.is(Form::literal) ? detail::in_lower_case(node.text) : "";
  const bool in_hex = type.is_integer() && detail::starts_with(spelt, "0x");
  TermPtr made = type.is_floating()
                     ? real(node.real, type)
                     : integer(node.integer, type, in_hex ? node.text.substr(2, spelt.find_first_of("ul") - 2) : "");
  if (type != own || type.is_mask()) return made;
  constexpr std::size_t longest = 24;  // clang's own constants have more digits than anyone wants
  if (!spelt.empty() && spelt.size() <= longest &&
      (type.is_floating() || !(detail::is_digit(spelt[0]) || spelt[0] == '.'))) {
    made->text = node.text;
    made->binding = detail::Binding::postfix;
    made->shorter = nullptr;
  }
  if (!node.is(Form::cast) && !node.is(Form::binary) && !node.is(Form::prefix)) return made;
  Terms parts;
  for (const Node& part : node.parts) parts.push_back(number(part));
  const TermPtr& first = parts[0];
  if (node.is(Form::cast)) {
    if (node[0].type.number == type) return first;
    const bool same = first->type.is_integer() && (type.is_floating() ? node.real == static_cast<double>(first->integer)
                                                                      : node.integer == first->integer);
    if (!same || (type.is_unsigned() && first->integer < 0)) return made;
    if (first->in_hex && type.is_integer())
      return integer(node.integer, type, digits_of(static_cast<std::uint64_t>(node.integer), 16));
    if (first->type == i32 && node.text.empty()) made->shorter = first;
    return made;
  }
  if (first->type != type || (type.is_floating() && !std::isfinite(node.real))) return made;
  detail::Code code{first->text, type, first->binding};
  if (node.is(Form::prefix)) {
    if (node.text != "-" && node.text != "~") return made;
    code = detail::prefixed(node.text, type, code);
  } else {
    auto op = Opcode::multiply;
    while (op < Opcode::logical_and && node.text != detail::spelling(op))
      op = static_cast<Opcode>(static_cast<int>(op) + 1);
    std::int64_t same = 0;
    const std::int64_t second = parts[1]->integer;
    const bool is_defined = detail::is_shift(op)
                                ? second >= 0 && second < detail::lane_bits(type) && first->integer >= 0 &&
                                      node.integer >= first->integer >> second
                                : type.is_floating() || detail::evaluate(op, type, first->integer, second, same);
    if (op == Opcode::logical_and || detail::is_comparison(op) || !is_defined) return made;
    code = detail::infix(op, type, code, {parts[1]->text, type, parts[1]->binding});
  }
  made->text = code.text;
  made->binding = code.binding;
  made->in_hex = first->in_hex || parts.back()->in_hex;
  made->shorter = nullptr;
  return made;
}

TermPtr Translator::literal(const Node& node) {
  const TermPtr host = number(node);
  return host->type == node.type.number ? host : typed(host, node.type.number);
}

TermPtr Translator::typed(const TermPtr& host, Type type) {
  TermPtr made = on_builder("literal", {type_term(type), shortest(host)}, type);
  made->shorter = host;
  made->is_stable = true;
  return made;
}

/// An operation needs one operand that belongs to the program.
TermPtr Translator::on_device(const TermPtr& value) {
  return value->is(Cpp::number) ? typed(value, value->type) : value;
}

/// As an operand whose own type matters.
TermPtr Translator::exact(const TermPtr& value) {
  if (!value->type.is_number()) return value;
  const TermPtr spelt_out = value->is(Cpp::number)
                                ? on_device(value)
                                : make(Cpp::call, "convert", {value, type_term(value->type)}, value->type);
  return make(Cpp::choice, "", {value, spelt_out}, value->type);
}

/// As an operand that the DSL brings to its type anyway.
TermPtr Translator::loose(const TermPtr& value) {
  if (!value->shorter) return exact(value);
  return make(Cpp::choice, "", {shortest(value), on_device(value)}, value->type);
}

/// Says that a narrow vector's arithmetic is meant to wrap. Otherwise the DSL would ask at each use.
TermPtr Translator::wrapped(const TermPtr& value) {
  const bool computes = value->is(Cpp::infix) || value->is(Cpp::prefix) || value->is(Cpp::call, "select");
  return computes && value->type.lanes() > 1 && detail::is_narrow(value->type) ? exact(value)->parts[1] : value;
}

/// Operands of one type. One that is on the device keeps that type, and the others may follow it.
Terms Translator::side_by_side(const Terms& values) {
  std::size_t anchor = 0;
  const auto firmness = [](const TermPtr& term) { return is_host(term) ? 0 : term->shorter ? 1 : 2; };
  for (std::size_t i = 1; i < values.size(); i++) anchor = firmness(values[i]) > firmness(values[anchor]) ? i : anchor;
  Terms operands;
  for (std::size_t i = 0; i < values.size(); i++)
    operands.push_back(i == anchor ? exact(on_device(values[i])) : loose(values[i]));
  return operands;
}

TermPtr Translator::converted(const TermPtr& value, Type type, bool is_implicit, bool is_constant) {
  if (value->type == type) return value;
  if (type == boolean) return truth(value);
  if (value->type == boolean) return counted(value, type);
  if (value->type.lanes() < type.lanes()) {
    const TermPtr lane = converted(value, type.element(), is_implicit, is_constant);
    TermPtr all = lane->is(Cpp::number) || lane->is(Cpp::method, "literal")
                      ? on_builder("literal", {type_term(type), shortest(lane)}, type)
                      : make(Cpp::call, "broadcast", {exact(lane), integer(type.lanes())}, type);
    all->shorter = lane;
    return all;
  }
  if (value->mask && value->type.lanes() == 1) return counted(value->mask, type);
  // A conversion that loses nothing need not be made on the way to another.
  const bool is_widened =
      value->is(Cpp::call, "convert") && value->shorter && loses_nothing(value->shorter->type, value->type);
  const TermPtr& from = is_widened ? value->shorter : value;
  if (from->type == type) return from;
  TermPtr made = make(Cpp::call, "convert", {exact(on_device(from)), type_term(type)}, type);
  if (is_implicit && (loses_nothing(from->type, type) || (is_constant && from->type == i32))) made->shorter = from;
  return made;
}

/// Whether a value is true: by default, not zero. OpenCL's choices among lanes look at the sign instead.
TermPtr Translator::truth(const TermPtr& value, Opcode test) {
  if (value->type.is_mask()) return value;
  if (value->mask && (value->type.lanes() > 1 || test == Opcode::not_equal)) return value->mask;
  const Type type = value->type;
  if (value->is(Cpp::number) && test == Opcode::not_equal)
    return integer(value->integer != 0 || value->real != 0, boolean);
  const TermPtr tested =
      test == Opcode::less && type.is_unsigned()
          ? make(Cpp::call, "bit_cast", {exact(on_device(value)), type_term(detail::signed_twin(type))},
                 detail::signed_twin(type))
          : on_device(value);
  TermPtr mask = make(Cpp::infix, "", {exact(tested), integer(0)}, detail::mask_for(type));
  mask->op = test;
  return mask;
}

TermPtr Translator::opposite(const TermPtr& mask) {
  const bool tests_equality = mask->is(Cpp::infix) && (mask->op == Opcode::equal || mask->op == Opcode::not_equal);
  TermPtr made = tests_equality ? std::make_shared<Term>(*mask) : make(Cpp::prefix, "", {on_device(mask)}, mask->type);
  made->op = !tests_equality ? Opcode::logical_not : mask->op == Opcode::equal ? Opcode::not_equal : Opcode::equal;
  return made;
}

/// C's number for a condition: 1 where a scalar holds, and -1 where a lane does.
TermPtr Translator::counted(const TermPtr& mask, Type type) {
  const bool negates = mask->type.lanes() > 1;
  if (mask->type.lanes() < type.lanes()) {
    // As a vector, OpenCL's `true` is -1 too.
    return converted(converted(choose(mask, integer(-1), integer(0), i32), type.element()), type);
  }
  TermPtr made = make(Cpp::call, "convert", {on_device(mask), type_term(type)}, type);
  if (negates) {
    made = make(Cpp::prefix, "", {made}, type);
    made->op = Opcode::negate;
  }
  made->mask = mask;
  return made;
}

/// Both have the type that C computes in, except for a shift's count.
TermPtr Translator::operation(Opcode op, const TermPtr& a, const TermPtr& b) {
  const Type type = a->type;
  Terms operands = side_by_side({a, b});
  // The DSL promotes narrow scalars as C does.
  const auto promoted = [&](const TermPtr& term) {
    return type == i32 && term->shorter && detail::is_narrow(shortest(term)->type) && !is_host(term);
  };
  if (promoted(a)) operands[0] = loose(a);
  if (promoted(b)) operands[1] = loose(b);
  if (detail::is_shift(op)) {
    const int last = detail::lane_bits(type) - 1;
    TermPtr count;
    if (is_host(b)) {
      const std::int64_t given = shortest(b)->integer;
      count = loose(given < 0 || given > last ? integer(given & last) : b);
    } else {
      // OpenCL takes the count modulo the width. The DSL asks for the mask where it sees that this may matter.
      const TermPtr masked = make(Cpp::infix, "", {exact(b), integer(last)}, b->type);
      masked->op = Opcode::bit_and;
      count = make(Cpp::choice, "", {shortest(b), masked}, b->type);
    }
    operands = {promoted(a) ? loose(a) : exact(is_host(b) ? on_device(a) : a), count};
  }
  TermPtr made = make(Cpp::infix, "", operands, detail::is_comparison(op) ? detail::mask_for(type) : type);
  made->op = op;
  return made;
}

TermPtr Translator::type_term(Type number) {
  CType type;
  type.kind = Kind::number;
  type.number = number;
  return type_term(type, false);
}

TermPtr Translator::type_term(const CType& type, bool in_memory) {
  switch (type.kind) {
    case Kind::none: return name("u8");
    case Kind::truth: return name(in_memory ? "u8" : "boolean");
    case Kind::array: return type_term(*type.inner, true);
    case Kind::record:
      return type.record->role == Role::union_ ? type_term(carrier_of(*type.record).type, true) : handle(*type.record);
    case Kind::number: break;
    case Kind::pointer:
      throw DslError(where_, "a pointer cannot be imported here: only variables and arguments hold them");
    default: throw DslError(where_, cat({type.is(Kind::other) ? type.name : "this type", " cannot be imported"}));
  }
  const Type element = type.number.element();
  if (element.is_mask()) return name("boolean");
  const char* half = unit_.computes_in_half ? "f16_native" : "f16";
  TermPtr made = name(element == f16_native ? half
                                            : cat({element.is_floating()   ? "f"
                                                   : element.is_unsigned() ? "u"
                                                                           : "i",
                                                   std::to_string(detail::lane_bits(element))}));
  if (type.name.empty() && !type.is_vector()) return made;
  TermPtr& alias = aliases_[cat({type.name, " ", type.number.name()})];
  if (!alias) {
    if (type.is_vector()) made = method(made, "vector", {integer(type.number.lanes())});
    alias = add_global(nullptr, type.name.empty() ? type.number.name() : type.name, made);
    script_.body.back()->type = type.number;
    const auto place = script_.body.begin() + static_cast<std::ptrdiff_t>(next_alias_++);
    std::rotate(place, script_.body.end() - 1, script_.body.end());
  }
  return name(alias->text);
}

}  // namespace kgen::tools::importer
