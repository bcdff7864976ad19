// A program: its kernels, and the constants, types and helpers that they share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kgen/dsl/control_flow.hpp"
#include "kgen/dsl/declarations.hpp"
#include "kgen/dsl/effects.hpp"
#include "kgen/dsl/structs.hpp"
#include "kgen/dsl/switch.hpp"

namespace kgen {

class Program;

namespace detail {

const Storage& storage_of(const Program& program);

/// Gives the name that it declares.
inline const Expr* add_global(Stmt& declaration) {
  declaration.symbol->is_global = true;
  declaration.owner->module.globals.push_back(&declaration);
  return declaration.owner->refer_to(*declaration.symbol);
}

/// The scalars that make up one element of a table, in order.
inline void list_scalars(Type type, List<Type>& scalars, Location where) {
  if (const Record* record = data_of(type).record) {
    for (const RecordField& field : record->fields) {
      for (int i = 0; i == 0 || i < field.count; i++) list_scalars(field.type, scalars, where);
    }
    return;
  }
  if (type.is_storage_only() || !(type.is_integer() || type.is_floating()))
    refuse(where,
           {"a table holds scalar integers, floats or doubles, or vectors or structs of them, not ", type.name()});
  for (int lane = 0; lane < type.lanes(); lane++) scalars.push_back(type.element());
}

/// A Program's Builder. The author holds it by reference, so its memory is never freed, and a late use finds that the
/// Program has gone. That memory serves another Builder only after many more have been retired.
class LentBuilder : public Owned {
 public:
  LentBuilder() {
    constexpr std::size_t rest = 1024;
    const SharedLock lock;
    slot_ = retired > rest ? oldest : new Slot();
    if (slot_ != oldest) return;
    oldest = std::exchange(slot_->next, nullptr);
    retired--;
  }
  LentBuilder(const LentBuilder&) = delete;
  LentBuilder& operator=(const LentBuilder&) = delete;
  ~LentBuilder() override {
    const SharedLock lock;
    (retired++ == 0 ? oldest : newest->next) = slot_;
    newest = slot_;
  }

  Builder& open(Function& function) { return slot_->builder.emplace(function); }

 private:
  struct Slot {
    std::optional<Builder> builder;
    Slot* next = nullptr;
  };

  static inline Slot* oldest = nullptr;
  static inline Slot* newest = nullptr;
  static inline std::size_t retired = 0;
  Slot* slot_;
};

}  // namespace detail

/// Owns all that its handles point to. When it is moved they go with it, and it is empty again.
class Program {
 public:
  Program() = default;
  Program(Program&& other) noexcept : storage_(other.storage_) { other.storage_ = nullptr; }
  Program& operator=(Program&& other) noexcept {
    Program taken(std::move(other));
    std::swap(storage_, taken.storage_);
    return *this;
  }
  ~Program() { delete storage_; }

  /// A number that prints as a `#define`, and by name. It keeps its C++ type, and may be derived from other constants.
  Value constant(Name name, const Operand& value) {
    using namespace detail;
    const Expr* definition = constant_expression(value);
    const Type given = value.type();
    if (data_of(value).expr == nullptr && definition->type == i32 && given != i32 && !is_narrow(given))
      definition = labelled(converted(storage(), definition, given, name.where()), Kind::i32, 0);
    if (definition->op == Opcode::literal && definition->type.is_mask())
      definition = storage().literal(i32, definition->number, name.where());
    Symbol& symbol = storage().symbol(name.text(), Role::constant, definition->type, name.where());
    symbol.value = definition;
    return Value(add_global(storage().declaration(symbol, {definition})));
  }

  /// An initialised `__constant` array. The last index runs fastest through `values`, which are scalars: a vector takes
  /// one for each lane, and a struct those of its fields.
  Pointer table(Name name, Type type, const Shape& shape, const std::vector<Operand>& values) {
    using namespace detail;
    const Location where = name.where();
    List<Type> scalars;
    list_scalars(owned_by(storage(), type, where), scalars, where);
    Symbol& table = storage().symbol(name.text(), Role::array, type, where);
    table.memory = {Space::constant, false, false};
    Stmt& declaration = array_declaration(storage(), table, shape, 0);
    const std::size_t count = static_cast<std::size_t>(stored_elements(table)) * scalars.size();
    if (values.size() != count) {
      refuse(where, {"'", table.name, "' has ", std::to_string(count), scalars.size() > 1 ? " scalars" : " elements",
                     ", but ", std::to_string(values.size()), " values are given"});
    }
    for (std::size_t i = 0; i < count; i++) {
      const Value value(coerce(storage(), values[i], scalars[i % scalars.size()]));
      declaration.operands.push_back(as_initialiser(constant_expression({value, where})));
    }
    return Pointer(add_global(declaration));
  }

  /// A one-dimensional table of these numbers.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Pointer table(Name name, const std::vector<Number>& numbers) {
    std::vector<Operand> values;
    values.reserve(numbers.size());
    for (const Number number : numbers) values.emplace_back(number, name.where());
    return table(name, detail::natural_type<Number>(), Operand(numbers.size(), name.where()), values);
  }

  /// A struct, laid out as OpenCL C lays it out. `check_layout` compares that with the host's.
  Type structure(Name name, const std::vector<Field>& fields) { return detail::define_record(storage(), name, fields); }

  /// A kernel that works with any work-group size.
  Builder& kernel(Name name) {
    const std::string_view entry = name.text();
    if (detail::is_reserved(entry) || detail::is_library_function(entry)) {
      detail::refuse(name.where(), {"a kernel cannot be called '", entry, "': OpenCL C or CUDA has taken that name"});
    }
    detail::require_unused_name(storage().module, name);
    Builder& builder = open(name, Type());
    detail::Function& kernel = detail::recorder_of(builder).function();
    kernel.is_kernel = true;
    storage().module.functions.push_back(&kernel);
    return builder;
  }

  Builder& kernel(Name name, const WorkGroup& size) {
    detail::Exprs sizes;
    for (const Operand& extent : {size.x, size.y, size.z}) {
      const Value constant(detail::constant_of(storage(), extent, "a work-group size", 1));
      sizes.push_back(constant_expression({constant, name.where()}));
    }
    Builder& builder = kernel(name);
    detail::recorder_of(builder).function().work_group = sizes;
    return builder;
  }

  /// A helper function. `body` declares its arguments and its statements, on the builder that it is given.
  Helper function(Name name, Type result, detail::Callback<void(Builder&)> body) {
    using namespace detail;
    Builder& builder = open(name, result.arithmetic());
    const Recorder& recorder = recorder_of(builder);
    Function& helper = recorder.function();
    Workspace& own = storage();
    Function* const outer = std::exchange(own.open_helper, &helper);
    recorder.run([&] { body(builder); }, name.where(), [&] { own.open_helper = outer; });
    for (Symbol* argument : helper.arguments) {
      if (state_of(*root_of(argument)).written_at > 0) helper.has_effects = true;
    }
    std::exchange(state_of(helper).current, nullptr)->open = false;
    own.module.functions.push_back(&helper);
    return {own, helper};
  }

  /// A helper that returns nothing.
  Helper function(Name name, detail::Callback<void(Builder&)> body) { return function(name, Type(), body); }

  /// Lines for the comment at the head of the source.
  void comment(detail::Text text) { add_line(storage().module.comment, text); }
  /// Text in the target's language that precedes the functions, such as an `#include` of the user's own header.
  void raw(detail::Text text) { add_line(storage().module.preamble, text); }
  /// Enables an OpenCL extension. Those that doubles and 64-bit atomics need are enabled unasked.
  void extension(Name name) { detail::add_once(storage().module.extensions, name.text()); }
  void build_option(detail::Text option) { detail::add_once(storage().module.build_options, option); }

 private:
  friend class Sampler;
  friend const detail::Storage& detail::storage_of(const Program& program);

  static void add_line(std::string& lines, std::string_view text) {
    lines += detail::cat({lines.empty() ? "" : "\n", text});
  }

  Builder& open(const Name& name, Type result) {
    using namespace detail;
    auto& function = storage().make<Function>();
    function.name = name.text();
    function.id = storage().symbols++;
    function.result = result;
    function.where = name.where();
    auto& scope = storage().make<Scope>();
    scope.function = &function;
    scope.history = &storage().make<History>();
    scope.block = &function.body;
    state_of(function).current = &scope;
    return storage().make<LentBuilder>().open(function);
  }

  /// PoCL's NAN and NVIDIA's INFINITY are no constants to their compilers, but divisions by zero are.
  const detail::Expr* as_initialiser(const detail::Expr* value) {
    using namespace detail;
    const Expr* defined = value->op == Opcode::symbol ? value->symbol->value : value;
    const double real = defined->real;
    if (real >= -DBL_MAX && real <= DBL_MAX) return value;
    const auto literal = [&](double number) { return real_literal(storage(), value->type, number, value->where); };
    return storage().node(Opcode::divide, value->type, value->where,
                          {literal(real > 0   ? 1
                                   : real < 0 ? -1
                                              : 0),
                           literal(0)});
  }

  const detail::Expr* constant_expression(const Operand& value) {
    using namespace detail;
    const bool whole = value.type().is_integer() && value.type().lanes() == 1;
    const Expr* expr =
        printable(whole ? integer_of(storage(), value, "a constant") : value_of(storage(), value), value.where());
    if (expr->known) return without_lets(storage(), expr);
    for (const Expr* node : operands_first(expr)) {
      const bool constant =
          node->op == Opcode::symbol ? node->symbol->role == Role::constant : node->op <= Opcode::convert;
      if (!constant || node->type.lanes() > 1 || node->type.is_complex()) {
        refuse(value.where(), {"a constant is a real scalar, made of numbers and other constants"});
      }
    }
    return expr;
  }

  detail::Workspace& storage() {
    if (storage_ == nullptr) storage_ = new detail::Workspace();
    return *storage_;
  }

  detail::Workspace* storage_ = nullptr;  // owned; <memory> alone would be a tenth of the compile time
};

inline const detail::Storage& detail::storage_of(const Program& program) {
  static const Storage& empty = *new Storage;
  return program.storage_ != nullptr ? *program.storage_ : empty;
}

}  // namespace kgen
