// Translates calls of helpers and of OpenCL's built-ins.
#include <algorithm>
#include <array>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

using detail::lists;
using detail::starts_with;
using detail::starts_with_any;

std::vector<const Node*> arguments_of(const Node& call) {
  std::vector<const Node*> arguments;
  for (const Node& part : call.parts) arguments.push_back(&part);
  return arguments;
}

const Node& without_casts(const Node& node) { return node.is(Form::cast) ? without_casts(node[0]) : node; }

bool is_in_the_dsl(std::string_view function) {
  return std::any_of(std::begin(detail::builtin_facts), std::end(detail::builtin_facts),
                     [&](const detail::BuiltinFacts& row) { return function == row.name; }) ||
         lists(" min max mad_hi upsample ", function);
}

bool is_collective(const Node& call) { return starts_with_any(call.text, {"async_work_group_", "wait_group_events"}); }

// The flags of a sampler, as clang defines them.
constexpr std::int64_t normalised_flag = 1, addressing_flags = 14, linear_flag = 32;

}  // namespace

bool Translator::builtin_has_effects(const Node& call) {
  const bool takes_pointer =
      std::any_of(call.parts.begin(), call.parts.end(), [](const Node& part) { return part.type.is(Kind::pointer); });
  return call.type.is(Kind::none) || (takes_pointer && !starts_with(call.text, "vload"));
}

TermPtr Translator::call(const Node& node, bool wants_value) {
  if (node.declaration != nullptr) return helper_call(node, wants_value);
  if (TermPtr id = work_item(node, u64)) return id;
  const std::string& function = node.text;
  if (starts_with(function, "convert_")) return conversion(node);
  if (starts_with_any(function, {"vload", "vstore"})) return transfer(node);
  if (starts_with_any(function, {"atomic_", "atom_"})) return atomic(node, wants_value);
  if (lists(" barrier mem_fence read_mem_fence write_mem_fence ", function) || is_collective(node))
    return synchronisation(node);
  if (starts_with_any(function, {"read_image", "write_image", "get_image_"})) return image_call(node);
  if (lists(" sincos fract modf frexp ", function)) return two_results(node);
  if (TermPtr made = relational(node)) return made;
  if (function == "printf") {
    if (wants_value || !without_casts(node[0]).is(Form::string)) refuse(node.span, {"this printf cannot be imported"});
    Nodes printed = arguments_of(node);
    printed.erase(printed.begin());
    Terms arguments{text(without_casts(node[0]).text)};
    for (const Node*& each : printed) {
      if (each->is(Form::cast, "") && (*each)[0].type.number == f32) each = &(*each)[0];  // which needs no doubles
    }
    if (!printed.empty()) arguments.push_back(list(values(printed)));
    frame_.has_effects = true;
    emit(on_builder("print", arguments));
    return integer(0);
  }
  if (!is_in_the_dsl(function)) return foreign_call(node);
  return function_call(function, values(arguments_of(node)), node.type.number);
}

TermPtr Translator::function_call(const std::string& function, Terms arguments, Type type) {
  const bool are_alike = std::all_of(arguments.begin(), arguments.end(),
                                     [&](const TermPtr& each) { return each->type == arguments[0]->type; });
  if (!are_alike) {
    for (TermPtr& each : arguments) each = exact(&each == arguments.data() ? on_device(each) : each);
  }
  return make(Cpp::call, function, are_alike ? side_by_side(arguments) : arguments, type);
}

TermPtr Translator::helper_call(const Node& node, bool wants_value) {
  const Callee& helper = callee(*node.declaration);
  Terms arguments = values(arguments_of(node));
  if (arguments.size() != node.declaration->members.size())
    refuse(node.span, {"'", node.text, "' takes other arguments"});
  if (node.type.is(Kind::pointer)) return inlined(*node.declaration, arguments);
  for (std::size_t i = 0; i < arguments.size(); i++) {
    if (helper.writes[i]) arguments[i]->reach->root().writable = true;
    if (helper.writes[i] && helper.has_effects) mark_written(arguments[i]->reach);
    const bool is_handle = node[i].type.is(Kind::image) || node[i].type.is(Kind::sampler);
    arguments[i] = is_handle ? method(arguments[i], "handle", {}) : loose(arguments[i]);
  }
  if (!helper.has_effects && wants_value) return method(name(helper.name), "", {list(arguments)}, node.type.number);
  frame_.has_effects = frame_.has_effects || helper.reaches_outside;
  if (wants_value && !node.type.is(Kind::none))
    return temporary("result", "call", {name(helper.name), list(arguments)}, node.type.number);
  emit(on_builder("call", {name(helper.name), list(arguments)}));
  return integer(0);
}

/// Null for any other call.
TermPtr Translator::work_item(const Node& node, Type type) {
  static const std::map<std::string, std::string> members{
      {"get_global_id", "global_id"},      {"get_local_id", "local_id"},      {"get_group_id", "group_id"},
      {"get_global_size", "global_count"}, {"get_local_size", "local_count"}, {"get_num_groups", "group_count"}};
  const auto member = members.find(node.text);
  if (member == members.end() || node.declaration != nullptr || !node[0].is_constant || node[0].integer > 2)
    return nullptr;
  Terms arguments{integer(constant(node[0], "a dimension"))};
  if (type != i32) arguments.push_back(type_term(type));
  TermPtr made = on_builder(member->second, arguments, type);
  made->is_stable = true;
  return made;
}

TermPtr Translator::conversion(const Node& node) {
  static const std::map<std::string, std::string> modes{
      {"_rte", "nearest_even"}, {"_rtz", "toward_zero"}, {"_rtp", "up"}, {"_rtn", "down"}};
  const TermPtr from = value(node[0]);
  const auto mode = modes.find(node.text.substr(node.text.size() - 4));
  const bool rounds = mode != modes.end() && (from->type.is_floating() || node.type.number.is_floating());
  const bool saturates = node.text.find("_sat") != std::string::npos;
  if (!rounds && !saturates) return converted(from, node.type.number, false);
  Terms arguments{exact(on_device(from)), type_term(node.type.number)};
  if (rounds) arguments.push_back(name("Rounding::" + mode->second));
  return make(Cpp::call, saturates ? "saturate" : "convert", arguments, node.type.number);
}

/// `vload4`, `vstorea_half2` and their kin.
TermPtr Translator::transfer(const Node& node) {
  const bool loads = starts_with(node.text, "vload");
  const bool of_halves = node.text.find("_half") != std::string::npos;
  const Type type = (loads ? node : node[0]).type.number;
  const bool rounds_otherwise = node.text.find("_rt") != std::string::npos && !detail::ends_with(node.text, "_rte");
  if (of_halves && (rounds_otherwise || type.element() != f32)) return foreign_call(node);
  if (node.parts.back().type.inner->number == f16_native && !of_halves) unit_.computes_in_half = true;
  const Terms arguments = values(arguments_of(node));
  const TermPtr& offset = arguments[arguments.size() - 2];
  TermPtr pointer = of_halves && unit_.computes_in_half ? as(arguments.back(), name("f16")) : arguments.back();
  const int lanes = type.lanes();
  const bool is_aligned = node.text.find("a_half") != std::string::npos;
  const int step = is_aligned && lanes == 3 ? 4 : lanes;
  const TermPtr first = step == 1                 ? offset
                        : offset->is(Cpp::number) ? integer(offset->integer * step, u64)
                                                  : operation(Opcode::multiply, offset, integer(step, u64));
  TermPtr place = at(pointer, first);
  if (lanes > 1) place = method(place, is_aligned ? "aligned_vector" : "vector", {integer(lanes)});
  place->type = type;
  if (loads) return place;
  mark_written(pointer->reach);
  emit(make(Cpp::store, "", {place, exact(arguments[0])}));
  return integer(0);
}

TermPtr Translator::atomic(const Node& node, bool wants_value) {
  static const std::map<std::string, std::string> operations{
      {"add", "add"},       {"inc", "add"},     {"sub", "subtract"}, {"dec", "subtract"},
      {"xchg", "exchange"}, {"min", "min"},     {"max", "max"},      {"and", "bit_and"},
      {"or", "bit_or"},     {"xor", "bit_xor"}, {"cmpxchg", ""}};
  const auto operation = operations.find(node.text.substr(node.text.find('_') + 1));
  if (operation == operations.end()) return foreign_call(node);
  Terms arguments = values(arguments_of(node));
  mark_written(arguments[0]->reach);
  if (arguments.size() == 1) arguments.push_back(integer(1));
  for (TermPtr& each : arguments) each = &each == arguments.data() ? at(each, integer(0)) : loose(each);
  if (operation->second.empty()) return temporary("before", "compare_exchange", arguments, node.type.number);
  arguments.insert(arguments.begin(), name("Atomic::" + operation->second));
  if (wants_value) return temporary("before", "atomic", arguments, node.type.number);
  emit(on_builder("atomic", arguments));
  return integer(0);
}

TermPtr Translator::synchronisation(const Node& node) {
  frame_.has_effects = true;
  if (is_collective(node)) {
    // The DSL has no events, so each copy is waited for at once.
    if (node.text == "wait_group_events") return integer(0);
    Nodes given = arguments_of(node);
    effect(*given.back());
    given.pop_back();
    Terms operands;
    std::string arguments;
    for (const TermPtr& each : values(given)) {
      if (operands.empty()) mark_written(each->reach);
      arguments += cat({"$", std::to_string(operands.size()), ", "});
      operands.push_back(make(Cpp::call, operands.empty() ? "Bind::out" : "Bind::in", {exact(each)}));
    }
    emit(on_builder(
        "raw",
        {text(cat({"{ event_t kgen_copy = ", node.text, "(", arguments, "0); wait_group_events(1, &kgen_copy); }"})),
         list(operands), name("Clobber::memory")}));
    return integer(0);
  }
  const std::int64_t flags = constant(node[0], "a barrier's flags") & 3;
  const TermPtr fence = name(flags == 3 ? "Fence::both" : flags == 2 ? "Fence::global" : "Fence::local");
  emit(node.text == "barrier" ? on_builder("barrier", flags < 2 ? Terms() : Terms{fence})
                              : on_builder("fence", {fence}));
  return integer(0);
}

/// What an image's pixels are first read or written as, here or in a helper; void if they never are.
Type Translator::channel_of(const Declaration& function, const Declaration* image) {
  Type channel;
  for_each_node(function.value, [&](const Node& node) {
    for (std::size_t i = 0; node.is(Form::call) && i < node.parts.size() && channel == Type(); i++) {
      if (!refers_to(without_casts(node[i]), image)) continue;
      if (node.declaration != nullptr) channel = channel_of(*node.declaration, node.declaration->members[i]);
      if (starts_with(node.text, "read_image") && node.declaration == nullptr) channel = node.type.number.element();
      if (starts_with(node.text, "write_image") && node.declaration == nullptr)
        channel = node.parts.back().type.number.element();
    }
  });
  return channel;
}

TermPtr Translator::image_call(const Node& node) {
  const Node& image = without_casts(node[0]);
  if (!image.is(Form::reference) || !image.type.is(Kind::image)) refuse(node.span, {"this image cannot be imported"});
  const std::string size = starts_with(node.text, "get_image_") ? node.text.substr(10) : "";
  if (lists(" width height depth ", size) && !size.empty()) return method(handle(*image.declaration), size, {}, i32);
  const bool writes = starts_with(node.text, "write_image");
  const Node& position = node[writes ? 1 : node.parts.size() - 1];
  const Type pixel = (writes ? node[2] : node).type.number;
  const Node& flags = without_casts(node[node.parts.size() > 2 && !writes ? 1 : 0]);
  const Node& known = flags.is(Form::reference) ? without_casts(flags.declaration->value) : flags;
  // The DSL refuses what OpenCL leaves undefined, and has one type for an image's pixels.
  const bool is_undefined = known.is_constant && ((known.integer & (linear_flag | normalised_flag)) != 0
                                                      ? position.type.number.is_integer() ||
                                                            ((known.integer & linear_flag) != 0 && pixel.is_integer())
                                                      : false);
  if (!size.empty() || is_undefined || pixel.element() != channel_of(*frame_.function, image.declaration) ||
      pixel.element() == f16_native)
    return foreign_call(node);
  Terms arguments = values(arguments_of(node));
  TermPtr& at = arguments[writes ? 1 : arguments.size() - 1];
  if (image.type.count == 3) at = method(at, "lanes", {list({integer(0), integer(1), integer(2)})}, at->type.vector(3));
  at = at->is(Cpp::call, "make_vector") ? at->parts[0] : list({exact(at)});
  if (writes) arguments[2] = loose(arguments[2]);
  TermPtr made = make(Cpp::method, writes ? "write" : "read", arguments, node.type.number);
  if (!writes) return made;
  frame_.has_effects = true;
  emit(made);
  return integer(0);
}

/// clang replaces a sampler at file scope with its flags.
TermPtr Translator::sampler(const Node& node) {
  const Node& given = without_casts(node);
  if (given.is(Form::reference) && given.type.is(Kind::sampler)) return handle(*given.declaration);
  const std::int64_t flags = constant(given, "a sampler");
  for (const Declaration& each : unit_.declarations) {
    const Node& own = without_casts(each.value);
    if (each.type.is(Kind::sampler) && each.at_file_scope && own.span.begin == given.span.begin && own.integer == flags)
      return handle(each);
  }
  TermPtr& unnamed = samplers_[flags];
  if (!unnamed) unnamed = add_global(nullptr, "sampler", sampler_constant("sampler", given));
  return unnamed;
}

TermPtr Translator::sampler_constant(const std::string& wanted, const Node& flags) {
  constexpr const char* modes[] = {"none", "clamp_to_edge", "border_colour", "repeat", "mirrored_repeat"};
  const std::int64_t bits = constant(without_casts(flags), "a sampler");
  Terms sampling{name(cat({"Addressing::", modes[std::min<std::int64_t>((bits & addressing_flags) / 2, 4)]}))};
  if ((bits & (linear_flag | normalised_flag)) != 0)
    sampling.push_back(name((bits & linear_flag) != 0 ? "Filter::linear" : "Filter::nearest"));
  if ((bits & normalised_flag) != 0) sampling.push_back(name("Coordinates::normalised"));
  return make(Cpp::call, "Sampler::constant", {name(script_.program), text(wanted), list(sampling)});
}

/// The functions that give or take conditions as numbers. Null for any other.
TermPtr Translator::relational(const Node& node) {
  static const std::map<std::string, Opcode> comparisons{
      {"isequal", Opcode::equal}, {"isnotequal", Opcode::not_equal},   {"isgreater", Opcode::greater},
      {"isless", Opcode::less},   {"islessequal", Opcode::less_equal}, {"isgreaterequal", Opcode::greater_equal}};
  const auto comparison = comparisons.find(node.text);
  const Type type = node.type.number;
  const bool picks_float_bits = node.text == "bitselect" && type.is_floating();
  if (comparison == comparisons.end() && !picks_float_bits &&
      !lists(" select any all isfinite isinf isnan isnormal signbit ", node.text))
    return nullptr;
  Terms arguments = values(arguments_of(node));
  if (comparison != comparisons.end()) return counted(operation(comparison->second, arguments[0], arguments[1]), type);
  if (node.text == "select")
    return choose(truth(arguments[2], type.lanes() > 1 ? Opcode::less : Opcode::not_equal), arguments[1], arguments[0],
                  type);
  if (node.text == "any" || node.text == "all")
    return counted(make(Cpp::call, node.text, {truth(arguments[0], Opcode::less)}, boolean), i32);
  if (!picks_float_bits)
    return counted(function_call(node.text, arguments, detail::mask_for(arguments[0]->type)), type);
  const Type bits = detail::unsigned_twin(type);
  for (TermPtr& each : arguments) each = make(Cpp::call, "bit_cast", {on_device(each), type_term(bits)}, bits);
  return make(Cpp::call, "bit_cast", {function_call(node.text, arguments, bits), type_term(type)}, type);
}

/// OpenCL's functions that store a second result.
TermPtr Translator::two_results(const Node& node) {
  const Terms arguments = values(arguments_of(node));
  const TermPtr x = kept(on_device(arguments[0]), "argument");
  const CType& stored = *node[1].type.inner;
  const auto result = [&](const char* function, const char* member, Type type) {
    const TermPtr whole = make(Cpp::call, function, {x}, *member == '\0' ? type : Type());
    return *member == '\0' ? whole : make(Cpp::member, member, {whole}, type);
  };
  static const std::map<std::string, std::array<const char*, 4>> rows{
      {"sincos", {"sin", "", "cos", ""}},
      {"fract", {"fract", "", "floor", ""}},
      {"modf", {"modf", "fraction", "modf", "whole"}},
      {"frexp", {"frexp", "mantissa", "frexp", "exponent"}}};
  const std::array<const char*, 4>& row = rows.at(node.text);
  const bool is_variable = arguments[1]->is(Cpp::method, "address");
  store({is_variable ? arguments[1]->parts[0] : at(arguments[1], integer(0)), stored, {}, {}, arguments[1]->reach},
        result(row[2], row[3], stored.number));
  return result(row[0], row[1], node.type.number);
}

/// A built-in that the DSL lacks is passed on by name.
TermPtr Translator::foreign_call(const Node& node) {
  if (!node.type.is(Kind::none) && !node.type.is(Kind::number))
    refuse(node.span, {"'", node.text, "' cannot be imported"});
  if (!detail::is_library_function(node.text) && !detail::is_reserved(node.text))
    refuse(node.span, {"'", node.text, "' has no body here, so it cannot be imported"});
  Terms arguments = values(arguments_of(node));
  for (std::size_t i = 0; i < arguments.size(); i++) {
    const bool is_handle = node[i].type.is(Kind::image) || node[i].type.is(Kind::sampler);
    if (is_handle) arguments[i] = method(arguments[i], "handle", {});
  }
  if (!builtin_has_effects(node))
    return on_builder("intrinsic", {type_term(node.type, false), text(node.text), list(arguments)}, node.type.number);
  frame_.has_effects = true;
  TermPtr result = node.type.is(Kind::none)
                       ? integer(0)
                       : temporary("result", "var", {type_term(node.type, false)}, node.type.number);
  std::vector<std::string> placeholders;
  for (std::size_t i = 0; i < arguments.size(); i++) {
    const bool writes = node[i].type.is(Kind::pointer) && !node[i].type.inner->is_const;
    if (writes) mark_written(arguments[i]->reach);
    arguments[i] = make(Cpp::call, writes ? "Bind::out" : "Bind::in", {arguments[i]});
    placeholders.push_back("$" + std::to_string(i));
  }
  const std::string stored = node.type.is(Kind::none) ? "" : cat({"$", std::to_string(arguments.size()), " = "});
  if (!stored.empty()) arguments.push_back(make(Cpp::call, "Bind::out", {result}));
  emit(on_builder("raw", {text(cat({stored, node.text, "(", detail::joined(placeholders), ");"})), list(arguments)}));
  return result;
}

}  // namespace kgen::tools::importer
