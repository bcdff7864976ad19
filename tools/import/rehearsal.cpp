#include "tools/import/rehearsal.hpp"

#include <algorithm>
#include <any>
#include <map>

#include "kgen/dsl/builtins.hpp"
#include "kgen/dsl/image.hpp"
#include "kgen/family/parameter_space.hpp"

namespace kgen::tools::importer {
namespace {

using detail::cat;
using detail::Opcode;

/// What a term comes to. It holds the DSL's own object, or one of the three below where that cannot be copied.
using Object = std::any;
using Objects = std::vector<Object>;
using Pointers = std::shared_ptr<const Pointer>;
using PointerVars = std::shared_ptr<const PointerVar>;
struct Stored {
  const detail::Expr* place;
};

template <class T>
const T* if_is(const Object& object) {
  return std::any_cast<T>(&object);
}

/// The evaluated parts of one term, as whatever the DSL's function takes.
class Given {
 public:
  Given(Objects objects, Location where) : objects_(std::move(objects)), where_(where) {}

  [[nodiscard]] std::size_t size() const { return objects_.size(); }
  [[nodiscard]] Location where() const { return where_; }

  template <class T>
  [[nodiscard]] bool is(std::size_t i) const {
    return i < size() && if_is<T>(objects_[i]) != nullptr;
  }
  template <class T>
  [[nodiscard]] const T& get(std::size_t i) const {
    if (!is<T>(i)) throw DslError(where_, "the DSL has no such operation");
    return *if_is<T>(objects_[i]);
  }
  template <class T>
  [[nodiscard]] T get(std::size_t i, T otherwise) const {
    return i < size() ? get<T>(i) : otherwise;
  }

  [[nodiscard]] bool is_pointer(std::size_t i) const { return is<Pointers>(i) || is<PointerVars>(i); }
  [[nodiscard]] const Pointer& pointer(std::size_t i) const {
    return is<PointerVars>(i) ? *get<PointerVars>(i) : *get<Pointers>(i);
  }
  [[nodiscard]] Ref ref(std::size_t i) const { return {get<Stored>(i).place, where_}; }
  [[nodiscard]] Value value(std::size_t i) const { return is<Stored>(i) ? Value(ref(i), where_) : get<Value>(i); }
  [[nodiscard]] Name name(std::size_t i) const { return {get<std::string>(i), where_}; }
  [[nodiscard]] Type type(std::size_t i) const { return get<Type>(i); }
  [[nodiscard]] int number(std::size_t i) const { return static_cast<int>(detail::data_of(get<Operand>(i)).number); }
  [[nodiscard]] Given list(std::size_t i) const { return {get<Objects>(i, {}), where_}; }

  Operand operator[](std::size_t i) const {
    if (is<Operand>(i)) return get<Operand>(i);
    return is_pointer(i) ? Operand(pointer(i), where_) : Operand(value(i), where_);
  }

  [[nodiscard]] std::vector<Operand> operands(std::size_t first = 0) const {
    std::vector<Operand> all;
    for (std::size_t i = first; i < size(); i++) all.push_back((*this)[i]);
    return all;
  }

  /// The DSL takes some lists only in braces.
  template <class Element, class Use>
  static auto in_braces(const std::vector<Element>& all, Location where, const Use& use) {
    const std::vector<Element>& e = all;
    switch (all.size()) {
      case 1: return use({e[0]});
      case 2: return use({e[0], e[1]});
      case 3: return use({e[0], e[1], e[2]});
      case 4: return use({e[0], e[1], e[2], e[3]});
      case 8: return use({e[0], e[1], e[2], e[3], e[4], e[5], e[6], e[7]});
      case 16:
        return use(
            {e[0], e[1], e[2], e[3], e[4], e[5], e[6], e[7], e[8], e[9], e[10], e[11], e[12], e[13], e[14], e[15]});
      default: throw DslError(where, "an array has one to four extents");
    }
  }

  [[nodiscard]] Shape shape(std::size_t i) const {
    if (!is<Objects>(i)) return (*this)[i];
    return in_braces(list(i).operands(), where_, [](std::initializer_list<Operand> extents) { return Shape(extents); });
  }

 private:
  Objects objects_;
  Location where_;
};

Object held(Ref&& place) { return Stored{detail::place_of(place)}; }
Object held(const Var& variable) { return Stored{detail::place_of(variable)}; }
Object held(const Pointer& pointer) { return Pointers(new Pointer(pointer)); }

const std::map<std::string, Object>& dsl_names() {
#define KGEN_NAMED(object) \
  { #object, object }
  static const std::map<std::string, Object> names{KGEN_NAMED(boolean),
                                                   KGEN_NAMED(i8),
                                                   KGEN_NAMED(u8),
                                                   KGEN_NAMED(i16),
                                                   KGEN_NAMED(u16),
                                                   KGEN_NAMED(i32),
                                                   KGEN_NAMED(u32),
                                                   KGEN_NAMED(i64),
                                                   KGEN_NAMED(u64),
                                                   KGEN_NAMED(f16),
                                                   KGEN_NAMED(f16_native),
                                                   KGEN_NAMED(f32),
                                                   KGEN_NAMED(f64),
                                                   KGEN_NAMED(Space::private_),
                                                   KGEN_NAMED(Space::local),
                                                   KGEN_NAMED(Space::constant),
                                                   KGEN_NAMED(Access::read_only),
                                                   KGEN_NAMED(Access::read_write),
                                                   KGEN_NAMED(Aliasing::none),
                                                   KGEN_NAMED(Clobber::memory),
                                                   KGEN_NAMED(Fence::local),
                                                   KGEN_NAMED(Fence::global),
                                                   KGEN_NAMED(Fence::both),
                                                   KGEN_NAMED(Rounding::nearest_even),
                                                   KGEN_NAMED(Rounding::toward_zero),
                                                   KGEN_NAMED(Rounding::up),
                                                   KGEN_NAMED(Rounding::down),
                                                   KGEN_NAMED(Atomic::add),
                                                   KGEN_NAMED(Atomic::subtract),
                                                   KGEN_NAMED(Atomic::exchange),
                                                   KGEN_NAMED(Atomic::min),
                                                   KGEN_NAMED(Atomic::max),
                                                   KGEN_NAMED(Atomic::bit_and),
                                                   KGEN_NAMED(Atomic::bit_or),
                                                   KGEN_NAMED(Atomic::bit_xor),
                                                   KGEN_NAMED(Check::bounds),
                                                   KGEN_NAMED(Check::barrier),
                                                   KGEN_NAMED(Check::race),
                                                   KGEN_NAMED(Check::uninitialised),
                                                   KGEN_NAMED(Addressing::none),
                                                   KGEN_NAMED(Addressing::clamp_to_edge),
                                                   KGEN_NAMED(Addressing::border_colour),
                                                   KGEN_NAMED(Addressing::repeat),
                                                   KGEN_NAMED(Addressing::mirrored_repeat),
                                                   KGEN_NAMED(Filter::nearest),
                                                   KGEN_NAMED(Filter::linear),
                                                   KGEN_NAMED(Coordinates::normalised)};
#undef KGEN_NAMED
  return names;
}

Operand host_number(const Term& term) {
  const auto as = [&](auto number) { return Operand(number, term.where); };
  const Type type = term.type;
  if (type.is_floating()) return type == f32 ? as(static_cast<float>(term.real)) : as(term.real);
  if (type.is_mask()) return as(term.integer != 0);
  const Operand whole = type == i32   ? as(static_cast<std::int32_t>(term.integer))
                        : type == u32 ? as(static_cast<std::uint32_t>(term.integer))
                        : type == i64 ? as(term.integer)
                                      : as(static_cast<std::uint64_t>(term.integer));
  return term.in_hex ? in_hex(whole) : whole;
}

Object free_function(const std::string& function, const Given& a) {
  if (function == "convert") return convert(a[0], a.type(1), a.get(2, Rounding::standard));
  if (function == "saturate") return saturate(a[0], a.type(1), a.get(2, Rounding::standard));
  if (function == "bit_cast") return bit_cast(a[0], a.type(1));
  if (function == "broadcast") return broadcast(a[0], a.number(1));
  if (function == "make_vector") return make_vector(a.list(0).operands(), a.where());
  if (function == "select")
    return a.is_pointer(1) ? held(select(a[0], a.pointer(1), a.pointer(2))) : select(a[0], a[1], a[2]);
  if (function == "address_bits") return address_bits(a.pointer(0), a.where());
  if (function == "Value") return a.value(0);
  if (function == "min") return min(a[0], a[1]);
  if (function == "max") return max(a[0], a[1]);
  if (function == "mad_hi") return mad_hi(a[0], a[1], a[2]);
  if (function == "upsample") return upsample(a[0], a[1]);
  if (function == "fract") return fract(a[0]);
  if (function == "modf") return modf(a[0]);
  if (function == "frexp") return frexp(a[0]);
  if (function == "Bind::in") return Bind::in(a[0]);
  if (function == "Bind::out")
    return a.is_pointer(0) ? Bind::out(a.pointer(0), a.where()) : Bind::out(a.ref(0), a.where());
  if (function == "Sampler::argument") return Sampler::argument(*a.get<Builder*>(0), a.name(1));
  if (function == "Sampler::constant") {
    const Given how = a.list(2);
    return Sampler::constant(*a.get<Program*>(0), a.name(1),
                             {how.get<Addressing>(0), how.get(1, Filter::nearest), how.get(2, Coordinates::pixels)});
  }
  if (detail::starts_with(function, "Image::"))
    return (function == "Image::input" ? Image::input : Image::output)(*a.get<Builder*>(0), a.name(1), a.get(2, f32),
                                                                       a.size() > 3 ? a.number(3) : 2);
  const auto* row = std::find_if(std::begin(detail::builtin_facts), std::end(detail::builtin_facts),
                                 [&](const auto& each) { return function == each.name; });
  return Value(detail::typed_call(static_cast<detail::Builtin>(row - detail::builtin_facts), a.operands()));
}

/// Of a value, a place or a pointer.
Object memory_method(const std::string& member, const Given& a) {
  const Location where = a.where();
  const bool is_place = a.is<Stored>(0);
  if (member == "lane") return is_place ? held(a.ref(0).lane(a.number(1), where)) : a.value(0).lane(a.number(1), where);
  if (member == "lanes") {
    std::vector<int> lanes;
    for (std::size_t i = 0; i < a.list(1).size(); i++) lanes.push_back(a.list(1).number(i));
    return Given::in_braces(lanes, where,
                            [&](std::initializer_list<int> picked) { return a.value(0).lanes(picked, where); });
  }
  if (member == "field" && a.size() > 2)
    return is_place ? held(a.ref(0).field(a.name(1), a[2])) : a.value(0).field(a.name(1), a[2]);
  if (member == "field") return is_place ? held(a.ref(0).field(a.name(1))) : a.value(0).field(a.name(1));
  if (member == "address") return held(a.ref(0).address());
  if (member == "vector") return held(a.ref(0).vector(a.number(1)));
  if (member == "aligned_vector") return held(a.ref(0).aligned_vector(a.number(1)));
  if (member == "flat") return held(a.pointer(0).flat(where));
  if (member == "as") return held(a.pointer(0).as(a.type(1), where));
  if (member == "as_volatile") return held(a.pointer(0).as_volatile(where));
  return Stored{detail::element_of(detail::data_of(a[0]).expr, a.operands(1))};
}

Object image_method(const std::string& member, const Given& a) {
  const auto& image = a.get<Image>(0);
  if (member == "handle") return image.handle();
  if (member == "read" && a.size() > 2) return image.read(a.get<Sampler>(1), a.list(2).operands(), a.where());
  if (member == "read") return image.read(a.list(1).operands(), a.where());
  if (member != "write")
    return member == "width"    ? image.width(a.where())
           : member == "height" ? image.height(a.where())
                                : image.depth(a.where());
  image.write(a.list(1).operands(), a[2]);
  return {};
}

/// The builder's members that declare something or give a value. Empty for the others.
Object builder_value(Builder& k, const std::string& member, const Given& a) {
  static const std::map<std::string, Value (Builder::*)(int, Type, Location) const> queries{
      {"global_id", &Builder::global_id},     {"local_id", &Builder::local_id},
      {"group_id", &Builder::group_id},       {"global_count", &Builder::global_count},
      {"local_count", &Builder::local_count}, {"group_count", &Builder::group_count}};
  if (const auto query = queries.find(member); query != queries.end())
    return (k.*query->second)(a.number(1), a.get(2, i32), a.where());
  if (member == "let") return a.is_pointer(2) ? held(k.let(a.name(1), a.pointer(2))) : k.let(a.name(1), a[2]);
  if (member == "var" && a.is_pointer(2)) return PointerVars(new PointerVar(k.var(a.name(1), a.pointer(2))));
  if (member == "var" && !a.is<Type>(2)) return held(k.var(a.name(1), a[2]));
  if (member == "var")
    return a.size() > 3 ? held(k.var(a.name(1), a.type(2), a[3])) : held(k.var(a.name(1), a.type(2)));
  if (member == "literal") return k.literal(a.type(1), a[2]);
  if (member == "scalar") return k.scalar(a.name(1), a.type(2));
  if (member == "input") return held(k.input(a.name(1), a.type(2), a.get(3, Aliasing::possible)));
  if (member == "output") return held(k.output(a.name(1), a.type(2), a.get(3, Aliasing::possible)));
  if (member == "pointer")
    return held(k.pointer(a.name(1), a.type(2), a.get<Space>(3), a.get<Access>(4), a.get(5, Aliasing::possible)));
  if (member == "local_var") return held(k.local_var(a.name(1), a.type(2)));
  if (member == "local_tile")
    return held(k.local_tile(a.name(1), a.type(2), a.shape(3), {},
                             {a.size() > 5 ? static_cast<std::size_t>(a.list(5).number(0)) : 0}));
  if (member == "array" && a.size() > 4) return held(k.array(a.name(1), a.type(2), a.shape(3), a.list(4).operands()));
  if (member == "array") return held(k.array(a.name(1), a.type(2), a.shape(3)));
  if (member == "intrinsic") return k.intrinsic(a.type(1), a.name(2), a.list(3).operands());
  if (member == "compare_exchange") return k.compare_exchange(a.name(1), a.ref(2), a[3], a[4]);
  if (member == "atomic" && a.is<std::string>(1)) return k.atomic(a.name(1), a.get<Atomic>(2), a.ref(3), a[4]);
  if (member == "call" && a.is<std::string>(1)) return k.call(a.name(1), a.get<Helper>(2), a.list(3).operands());
  if (member == "switch_") return k.switch_(a[1]);
  return {};
}

void builder_statement(Builder& k, const std::string& member, const Given& a) {
  const Location where = a.where();
  if (member == "comment") return k.comment(a.get<std::string>(1), where);
  if (member == "describe") return k.describe(a.get<std::string>(1));
  if (member == "attribute") return k.attribute(a.get<std::string>(1), where);
  if (member == "barrier") return k.barrier(a.get(1, Fence::local), where);
  if (member == "fence") return k.fence(a.get<Fence>(1), where);
  if (member == "break_") return k.break_(where);
  if (member == "continue_") return k.continue_(where);
  if (member == "return_") return a.size() > 1 ? k.return_(a[1]) : k.return_(where);
  if (member == "atomic") return k.atomic(a.get<Atomic>(1), a.ref(2), a[3]);
  if (member == "call") return k.call(a.get<Helper>(1), a.list(2).operands(), where);
  if (member == "print") return k.print(a.get<std::string>(1), a.list(2).operands(), where);
  const Given operands = a.list(2);
  std::vector<Bind> binds;
  for (std::size_t i = 0; i < operands.size(); i++) binds.push_back(operands.get<Bind>(i));
  k.raw(a.get<std::string>(1), binds, a.get(3, Clobber::nothing), where);
}

void store(Opcode op, const Given& a) {
  if (!a.is<PointerVars>(0)) {
    const detail::Expr* place = a.get<Stored>(0).place;
    return op == Opcode::literal ? detail::store(place, a[1]) : detail::update(place, op, a[1]);
  }
  const PointerVar& pointer = *a.get<PointerVars>(0);
  op == Opcode::literal ? pointer = a[1] : op == Opcode::add ? pointer += a[1] : pointer -= a[1];
}

class Rehearsal {
 public:
  Rehearsal(const Script& script, const Scene& scene, Program& program) : scene_(scene), names_(dsl_names()) {
    names_[script.program] = &program;
    const std::vector<Parameter> declared = parameters_of(script);
    const std::vector<int> values = detail::values_from(declared, scene.settings);
    if (!declared.empty()) program.comment(detail::parameters_comment(declared, values));
    for (std::size_t i = 0; i < declared.size(); i++)
      names_[cat({script.constants, ".", script.parameters[i].field})] = program.constant(declared[i].name, values[i]);
    for (const TermPtr& each : script.body) {
      if (!each->is(Cpp::block) || scene.kernel.empty() || scene.kernel == each->text) evaluate(*each);
    }
  }

 private:
  /// Gives what the last statement does.
  Object run(const Terms& statements) {
    Object last;
    for (const TermPtr& each : statements) last = evaluate(*each);
    return last;
  }

  Object evaluate(const Term& term) {
    switch (term.form) {
      case Cpp::name: return names_.at(term.text);
      case Cpp::number: return host_number(term);
      case Cpp::text: return term.text;
      case Cpp::lambda: return &term;
      case Cpp::choice: return evaluate(*term.chosen());
      case Cpp::braces: return parts_of(term);
      case Cpp::declaration: return names_[term.text] = evaluate(*term.parts[0]);
      case Cpp::block: return run(term.body);
      case Cpp::result: return evaluate(*term.parts[0]);
      case Cpp::comment:
      case Cpp::blank: return {};
      default: break;
    }
    const Given given(parts_of(term), term.where);
    if (!term.parts.empty() && term.parts.back()->is(Cpp::lambda)) return with_bodies(term.text, given);
    try {
      return checked(term, given);
    } catch (const DslError&) {
      if (std::optional<Object> made = with_types_spelt_out(term)) return *made;
      throw;
    }
  }

  Objects parts_of(const Term& term) {
    Objects objects;
    for (const TermPtr& part : term.parts) objects.push_back(evaluate(*part));
    return objects;
  }

  static void list_choices(const Term& term, std::vector<Term*>& choices) {
    for (const TermPtr& part : term.parts) {
      if (part->is(Cpp::choice) && !part->is_refused) choices.push_back(part.get());
      if (part->is(Cpp::braces)) list_choices(*part, choices);
    }
  }

  /// Tries each operand alone, and then all of them.
  std::optional<Object> with_types_spelt_out(const Term& term) {
    constexpr std::size_t few = 16;
    std::vector<Term*> choices;
    list_choices(term, choices);
    for (std::size_t only = choices.size() > few ? choices.size() : 0; only <= choices.size() && !choices.empty();
         only++) {
      for (std::size_t i = 0; i < choices.size(); i++) choices[i]->is_refused = only == i || only == choices.size();
      try {
        return checked(term, {parts_of(term), term.where});
      } catch (const DslError&) {
        for (Term* choice : choices) choice->is_refused = false;
      }
    }
    return std::nullopt;
  }

  Object checked(const Term& term, const Given& given) {
    Object made = apply(term, given);
    const auto* value = if_is<Value>(made);
    if (value == nullptr || !term.type.is_number() || value->type() == term.type) return made;
    throw DslError(term.where,
                   cat({"the DSL makes this a ", value->type().name(), ", where C has a ", term.type.name()}));
  }

  Object apply(const Term& term, const Given& a) {
    switch (term.form) {
      case Cpp::infix:
        if (a.is_pointer(0)) return held(term.op == Opcode::add ? a.pointer(0) + a[1] : a.pointer(0) - a[1]);
        return Value(detail::binary(term.op, a[0], a[1]));
      case Cpp::prefix: return Value(detail::unary(term.op, a[0]));
      case Cpp::store: store(term.op, a); return {};
      case Cpp::index: return held(a.pointer(0)[a[1]]);
      case Cpp::call: return free_function(term.text, a);
      case Cpp::member:
        if (a.is<FractionAndWhole>(0))
          return term.text == "whole" ? a.get<FractionAndWhole>(0).whole : a.get<FractionAndWhole>(0).fraction;
        return term.text == "exponent" ? a.get<MantissaAndExponent>(0).exponent
                                       : a.get<MantissaAndExponent>(0).mantissa;
      default: return method(term.text, a);
    }
  }

  Object method(const std::string& member, const Given& a) {
    if (a.is<Builder*>(0)) {
      Object made = builder_value(*a.get<Builder*>(0), member, a);
      if (!made.has_value()) builder_statement(*a.get<Builder*>(0), member, a);
      return made;
    }
    if (a.is<Program*>(0)) return program_method(*a.get<Program*>(0), member, a);
    if (a.is<Type>(0)) return a.type(0).vector(a.number(1), a.where());
    if (a.is<Helper>(0)) return a.get<Helper>(0)(a.list(1).operands(), a.where());
    if (a.is<Image>(0)) return image_method(member, a);
    if (a.is<Sampler>(0)) return a.get<Sampler>(0).handle();
    if (!a.is<Loop>(0)) return memory_method(member, a);
    if (member == "assume_no_overflow") return a.get<Loop>(0).assume_no_overflow();
    member == "unroll_by" ? a.get<Loop>(0).unroll_by(a[1]) : a.get<Loop>(0).unroll_fully();
    return {};
  }

  Object program_method(Program& program, const std::string& member, const Given& a) const {
    if (member == "constant") return program.constant(a.name(1), a[2]);
    if (member == "table") return held(program.table(a.name(1), a.type(2), a.shape(3), a.list(4).operands()));
    if (member == "structure") {
      std::vector<Field> fields;
      for (std::size_t i = 0; i < a.list(2).size(); i++) {
        const Given field = a.list(2).list(i);
        fields.push_back({field.name(0), field.type(1), field.size() > 2 ? field.number(2) : 0});
      }
      return program.structure(a.name(1), fields);
    }
    if (member == "raw") {
      program.raw(a.get<std::string>(1));
      return {};
    }
    std::vector<Operand> sides = a.list(2).operands();
    for (std::size_t i = 0; a.size() == 2 && i < scene_.group.size(); i++)
      sides.emplace_back(scene_.group[i], a.where());
    if (sides.empty()) return &program.kernel(a.name(1));
    sides.resize(3, Operand(1, a.where()));
    return &program.kernel(a.name(1), {sides[0], sides[1], sides[2]});
  }

  /// Calls lambda number `i`.
  Object enter(const Given& a, std::size_t i, const Object& argument = {}) {
    const Term& lambda = *a.get<const Term*>(i);
    if (!lambda.parts.empty()) names_[lambda.parts[0]->text] = argument;
    return run(lambda.body);
  }

  Object with_bodies(const std::string& member, const Given& a) {
    const std::size_t last = a.size() - 1;
    const auto body = [&] { enter(a, last); };
    const auto turn = [&](const Value& counter) { enter(a, last, counter); };
    const auto result = [&](std::size_t i, const Object& argument) {
      return Given({enter(a, i, argument)}, a.where()).value(0);
    };
    if (member == "function")
      return a.get<Program*>(0)->function(a.name(1), last > 2 ? a.type(2) : Type(),
                                          [&](Builder& f) { enter(a, last, &f); });
    if (member == "else_if") return Branch(a.get<Branch>(0)).else_if(a[1], body);
    if (member == "case_")
      return a.is<Objects>(1) ? Switch(a.get<Switch>(0)).case_(a.list(1).operands(), body)
                              : Switch(a.get<Switch>(0)).case_(a[1], body);
    if (member == "else_") Branch(a.get<Branch>(0)).else_(body, a.where());
    if (member == "default_") Switch(a.get<Switch>(0)).default_(body, a.where());
    if (!a.is<Builder*>(0)) return {};
    Builder& k = *a.get<Builder*>(0);
    if (member == "if_") return k.if_(a[1], body);
    if (member == "while_") return k.while_([&] { return result(1, {}); }, body, a.where());
    if (member == "do_while") return k.do_while([&] { enter(a, 1); }, [&] { return result(2, {}); }, a.where());
    if (member == "for_" && a.is<const Term*>(3))
      return k.for_(
          a.name(1), a[2], [&](const Value& i) { return result(3, i); }, [&](const Value& i) { return result(4, i); },
          turn);
    if (member == "for_")
      return last > 4 ? k.for_(a.name(1), a[2], a[3], a[4], turn) : k.for_(a.name(1), a[2], a[3], turn);
    if (member == "unchecked") k.unchecked(a.get<Check>(1), body);
    if (member == "unroll") last > 3 ? k.unroll(a.name(1), a[2], a[3], a[4], turn) : k.unroll(a.name(1), a[2], turn);
    return {};
  }

  const Scene& scene_;
  std::map<std::string, Object> names_;  // no name hides another, so one scope does for all
};

}  // namespace

std::vector<Parameter> parameters_of(const Script& script) {
  std::vector<Parameter> declared;
  for (const ScriptParameter& each : script.parameters)
    declared.push_back(
        detail::describe_integer(each.name.c_str(), each.value, {!each.candidates.empty(), each.candidates}, ""));
  return declared;
}

Program rehearsed(const Script& script, const Scene& scene) {
  Program program;
  const Rehearsal rehearsal(script, scene, program);
  return program;
}

}  // namespace kgen::tools::importer
