// Owns the nodes of a tree, which point to one another with plain pointers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kgen/ir/evaluate.hpp"
#include "kgen/ir/range.hpp"
#include "kgen/ir/statement.hpp"

namespace kgen::detail {

class Storage {
 public:
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() {
    while (newest_ != nullptr) {
      const Owned* node = newest_;
      newest_ = node->older;
      delete node;
    }
  }

  template <class Node>
  Node& make() {
    return adopt(new Node());
  }
  template <class Node>
  Node& copy(const Node& original) {
    return adopt(new Node(original));
  }

  Symbol& symbol(std::string_view name, Role role, Type type, Location where) {
    auto& made = make<Symbol>();
    made.name = name;
    made.role = role;
    made.type = type;
    made.where = where;
    made.id = symbols++;
    return made;
  }

  Stmt& statement(Action action, Location where, std::initializer_list<const Expr*> operands = {}) {
    auto& made = make<Stmt>();
    made.action = action;
    made.where = where;
    made.operands = operands;
    return made;
  }

  Stmt& declaration(Symbol& symbol, std::initializer_list<const Expr*> operands = {}) {
    Stmt& made = statement(Action::declare, symbol.where, operands);
    made.symbol = &symbol;
    return made;
  }

  /// An expression to fill in, and then to pass to `finish`.
  Expr& start(Opcode op, Type type, Location where, std::initializer_list<const Expr*> operands = {}) {
    auto& made = make<Expr>();
    made.op = op;
    made.type = type;
    made.where = where;
    made.operands = operands;
    return made;
  }

  /// Derives all that follows from the operands.
  const Expr* finish(Expr& expr) {
    if (!expr.operands.empty()) derive(expr);
    expr.range = device_range(expr);
    expr.is_size = is_size(expr);
    return &expr;
  }

  const Expr* node(Opcode op, Type type, Location where, std::initializer_list<const Expr*> operands) {
    return finish(start(op, type, where, operands));
  }

  /// An integer or a truth value.
  const Expr* literal(Type type, std::int64_t number, Location where, bool in_hex = false) {
    Expr& made = start(Opcode::literal, type, where);
    made.in_hex = in_hex;
    made.number = number;
    made.known = made.is_static = true;
    return finish(made);
  }

  const Expr* refer_to(Symbol& symbol) {
    Expr& made = start(Opcode::symbol, symbol.type, symbol.where);
    made.symbol = made.object = &symbol;
    made.memory = symbol.memory;
    made.is_pointer = symbol.is_pointer;
    made.is_place = symbol.role == Role::variable;
    made.is_static = symbol.role == Role::unrolled_counter;
    made.written = symbol.written;
    if (const Expr* value = symbol.value) {
      made.written = value->written;
      made.sound_bits = value->sound_bits;
      made.known = value->known;
      made.number = value->number;
      made.is_static = value->is_static;
      if (value->is_pointer) made.object = value->object;
      if (symbol.role == Role::constant && !value->known) {  // the expanded style prints its definition in its place
        made.size = value->size;
        made.depth = value->depth;
      }
    }
    return finish(made);
  }

  const char* keep(std::string_view text) {
    auto& kept = make<KeptText>();
    kept.text = text;
    return kept.text.c_str();
  }

  Module module;
  std::size_t symbols = 0;

 protected:
  std::uint64_t next_serial() { return ++serial_; }

 private:
  struct KeptText : Owned {
    std::string text;
  };

  template <class Node>
  Node& adopt(Node* node) {
    node->owner = this;
    node->serial = next_serial();
    node->older = newest_;
    newest_ = node;
    return *node;
  }

  static void derive(Expr& expr) {
    std::uint64_t size = 1;
    bool all_known = true;
    expr.depth = 1;
    expr.is_static = is_foldable(expr);
    expr.may_trap = traps_itself(expr);
    for (const Expr* operand : expr.operands) {
      size += operand->size;
      if (operand->depth >= expr.depth) expr.depth = operand->depth + 1;
      all_known = all_known && operand->known;
      expr.is_static = expr.is_static && operand->is_static;
      expr.may_trap = expr.may_trap || operand->may_trap;
    }
    expr.size = static_cast<std::uint32_t>(size < UINT32_MAX ? size : UINT32_MAX);
    const Expr* second = expr.operands[expr.operands.size() > 1 ? 1 : 0];
    expr.known = expr.is_static && all_known && evaluate(expr, expr.operands[0]->number, second->number, expr.number);
  }

  static bool traps_itself(const Expr& expr) {
    if (is_division(expr.op)) return expr.type.is_integer() && expr.operands[1]->range.least <= 0;
    if (expr.op == Opcode::field) return expr.operands.size() > 1;
    return expr.op == Opcode::element || expr.op == Opcode::vector_at || expr.op >= Opcode::intrinsic;
  }

  Owned* newest_ = nullptr;
  std::uint64_t serial_ = 0;
};

}  // namespace kgen::detail
