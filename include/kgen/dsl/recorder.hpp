// Appends statements to a function, after checking that their operands are in scope and not stale.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/dsl/sharing.hpp"
#include "kgen/dsl/typing.hpp"

namespace kgen::detail {

/// Loops and branches inside one another. Each `else_if` is one more level.
inline constexpr int max_nesting = 200;

struct Scope : Owned {
  Function* function = nullptr;
  Block* block = nullptr;
  bool open = true;
  int depth = 0;
  std::uint64_t copies = 1;  // of each statement here, once loops are unrolled
  Scope* loop = nullptr;     // the innermost one, which may be this scope
  bool unrolled = false;
  std::uint64_t opened_at = 0;
  Exprs earlier_reads;  // made before this loop and used inside it
};

class Recorder {
 public:
  Recorder(Storage& storage, Function& function) : storage_(storage), function_(function) {}

  /// The recorder of the function that a place or a pointer belongs to.
  static Recorder of(const Expr& place, Location where) {
    const Scope* scope = place.object->scope;
    if (scope == nullptr) refuse(where, {"'", place.object->name, "' is read-only"});
    return {*place.owner, *scope->function};
  }

  [[nodiscard]] Storage& storage() const { return storage_; }
  [[nodiscard]] Function& function() const { return function_; }

  [[nodiscard]] Scope& scope(Location where) const {
    if (storage_.open_helper != nullptr && storage_.open_helper != &function_) {
      refuse(where, {"this goes into '", function_.name, "', but the body of '", storage_.open_helper->name,
                     "' is open: use that helper's own builder and arguments"});
    }
    if (function_.current == nullptr) refuse(where, {"the body of '", function_.name, "' has ended"});
    return *function_.current;
  }

  /// Checks an operand of the next statement, and returns what to put in it.
  const Expr* admit(const Expr* expr, Location where) const {
    const Exprs order = check(expr, where);
    const auto name = [&](const Expr* part) { return define(Role::let, "part", part, where); };
    return printable(with_parts_named(storage_, order, name), where);
  }

  /// Likewise, for an operand that is evaluated again at every turn of a loop.
  const Expr* admit_in_place(const Expr* expr, Location where) const {
    check(expr, where);
    return printable(expr, where);
  }

  void check_function(const Symbol& symbol, Location where) const {
    if (symbol.scope == nullptr || symbol.scope->function == &function_) return;
    refuse(where, {"'", symbol.name, "' belongs to '", symbol.scope->function->name, "', not to '", function_.name,
                   "': pass it as an argument"});
  }

  void append(Stmt& statement) const {
    std::uint64_t operations = 1;
    for (const Expr* operand : statement.operands) operations += operand->size;
    spend(operations, statement.where);
    statement.unchecked = function_.unchecked;
    function_.current->block->push_back(&statement);
  }

  void spend(std::uint64_t operations, Location where) const {
    const std::uint64_t unrolled = operations * scope(where).copies;
    storage_.operations += unrolled;
    function_.operations += unrolled;
    if (operations > max_operations || storage_.operations > max_operations) refuse_size();
  }

  Symbol& symbol(Role role, std::string_view name, Type type, Location where) const {
    Symbol& made = storage_.symbol(name, role, owned_by(storage_, type, where), where);
    made.scope = &scope(where);
    return made;
  }

  /// Declares a let or a variable, from an admitted value.
  const Expr* define(Role role, std::string_view name, const Expr* value, Location where) const {
    Symbol& made = symbol(role, name, value->type, where);
    made.is_pointer = value->is_pointer;
    if (value->is_pointer) made.memory = value->memory;
    if (role == Role::let) made.value = value;
    Stmt& declaration = storage_.statement(Action::declare, where, {value});
    declaration.symbol = &made;
    append(declaration);
    return storage_.refer_to(made);
  }

  /// Records a write to what `target` lies in or points to.
  void mark_written(const Expr& target, Location where) const {
    if (!target.memory.writable) {
      if (target.object->memory.writable) refuse(where, {"this pointer may point to an input, so it is read-only"});
      refuse(where, {"'", target.object->name, "' is read-only: declare it as an output"});
    }
    root_of(target.object)->written_at = ++storage_.clock;
  }

  void mark_barrier() const {
    function_.barrier_at = ++storage_.clock;
    function_.has_effects = true;
  }

  /// Runs `body` in a new scope whose statements go to `block`.
  void nest(Block& block, Location where, Callback<void()> body, int levels = 1) const {
    Scope& outer = scope(where);
    auto& inner = storage_.make<Scope>();
    inner.function = &function_;
    inner.block = &block;
    inner.depth = outer.depth + levels;
    inner.copies = outer.copies;
    inner.loop = outer.loop;
    if (inner.depth > max_nesting) refuse(where, {"loops and branches are nested past the limit of 200 levels"});
    const Restore restore{inner, outer};
    function_.current = &inner;
    body();
  }

  /// Likewise for a loop. Reads made before it may go stale on its second turn, so they are checked again.
  void nest_loop(Stmt& loop, Callback<void()> body) const {
    Exprs earlier_reads;
    nest(loop.body, loop.where, [&] {
      Scope& inner = *function_.current;
      inner.loop = &inner;
      inner.opened_at = ++storage_.clock;
      inner.unrolled = loop.trips > 0;
      if (static_cast<std::uint64_t>(loop.trips) > max_operations / inner.copies) refuse_size();
      if (inner.unrolled) inner.copies *= static_cast<std::uint64_t>(loop.trips);
      body();
      earlier_reads.swap(inner.earlier_reads);
    });
    for (const Expr* read : earlier_reads) check_read(*read, read->where);
  }

 private:
  struct Restore {
    Scope& inner;
    Scope& outer;
    ~Restore() {
      inner.open = false;
      outer.function->current = &outer;
    }
  };

  Exprs check(const Expr* expr, Location where) const {
    static_cast<void>(scope(where));
    Exprs order = operands_first(storage_, owned_by(storage_, expr, where));
    for (const Expr* node : order) {
      if (node->op == Opcode::symbol) check_scope(*node->symbol, where);
      if (node->op == Opcode::read && node->symbol != nullptr) check_read(*node, where);
    }
    return order;
  }

  void check_scope(const Symbol& symbol, Location where) const {
    if (symbol.role == Role::launch_size) refuse(where, {"'", symbol.name, "' exists only in global_size()"});
    check_function(symbol, where);
    if (symbol.scope != nullptr && !symbol.scope->open) {
      refuse(where, {"'", symbol.name, "' is used outside the scope where it was declared, at line ",
                     std::to_string(symbol.where.line)});
    }
  }

  void check_read(const Expr& read, Location where) const {
    const Symbol& object = *root_of(read.symbol);
    const Space space = object.memory.space;
    const bool shared = object.role != Role::variable && object.memory.writable && space != Space::private_;
    if (object.written_at > read.read_at || (shared && function_.barrier_at > read.read_at)) {
      refuse(where, {"stale read: '", read.symbol->name, "' was read at line ", std::to_string(read.where.line),
                     " and may have been written since. Keep the old value with let(), or read it again"});
    }
    Scope* loop = function_.current->loop;
    if (loop != nullptr && read.read_at < loop->opened_at) loop->earlier_reads.push_back(&read);
  }

  Storage& storage_;
  Function& function_;
};

}  // namespace kgen::detail
