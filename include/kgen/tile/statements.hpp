// Questions about recorded statements, and cutting some of them out.
#pragma once

#include <algorithm>
#include <set>
#include <string>

#include "kgen/kgen.hpp"

namespace kgen::detail::tiles {

using Symbols = std::set<const Symbol*>;

inline Block& open_block(const Builder& k) { return *recorder_of(k).scope(recorder_of(k).function().where).block; }

/// The array that a pointer reaches, or the variable that a value reads.
inline const Symbol* symbol_of(const Operand& operand) { return data_of(operand).expr->object; }

/// Adds the names that a statement uses, and the memory that it reaches through them.
inline void add_mentions(Symbols& symbols, Stmt* stmt) {
  for_each_statement({stmt}, [&](const Stmt& each) {
    for_each_expression(each.operands, [&](const Expr& expr) { symbols.insert({expr.symbol, expr.object}); });
  });
}

inline Symbols mentions_of(Stmt* stmt) {
  Symbols symbols;
  add_mentions(symbols, stmt);
  return symbols;
}

inline bool is_let(const Stmt& stmt) { return stmt.action == Action::declare && stmt.symbol->role == Role::let; }

/// The statements of `body`, which are not added to the kernel. They may use whatever is in scope here.
inline Block recorded_apart(Builder& k, Body body) {
  Block block;
  recorder_of(k).nest(block, recorder_of(k).function().where, body);
  return block;
}

/// Leaves the statements that are wanted, and the lets that they need.
inline void slice(Block& block, const std::set<const Stmt*>& wanted) {
  Symbols needed;
  Block kept;
  for (std::size_t i = block.size(); i-- > 0;) {
    if (wanted.count(block[i]) == 0 && !(is_let(*block[i]) && needed.count(block[i]->symbol) != 0)) continue;
    add_mentions(needed, block[i]);
    kept.push_back(block[i]);
  }
  std::reverse(kept.begin(), kept.end());
  block = kept;
}

/// Whether every work-item gets the same value, from arguments and from memory that the kernel cannot write.
/// `uniform` is a variable of which that is known.
inline bool is_independent(const Expr& expr, const Symbol* uniform = nullptr) {
  if (expr.op == Opcode::symbol) {
    const Symbol& symbol = *expr.symbol;
    if (symbol.role == Role::let) return is_independent(*symbol.value, uniform);
    return symbol.role != Role::variable && symbol.role != Role::registers && !is_tile(symbol);
  }
  if (uniform != nullptr && expr.op == Opcode::read && expr.object == uniform) return true;
  const bool reads_results = expr.op == Opcode::read && !expr.is_pointer && expr.operands[0]->memory.writable;
  const bool has_effects = expr.op == Opcode::atomic || expr.op == Opcode::sub_group || expr.op == Opcode::call;
  if (reads_results || has_effects || asks(expr, Query::local_id) || asks(expr, Query::global_id)) return false;
  return std::all_of(expr.operands.begin(), expr.operands.end(),
                     [&](const Expr* each) { return is_independent(*each, uniform); });
}

inline bool is_arithmetic(const Stmt& let) {
  bool reads = false;
  for_each_expression(let.operands,
                      [&](const Expr& expr) { reads |= expr.op == Opcode::read || expr.op == Opcode::intrinsic; });
  return !reads && is_independent(*let.symbol->value);
}

/// Moves to the end of a block the arithmetic that nothing in it uses yet, so that it delays no other statement.
inline void postpone_lets(Block& block) {
  Symbols needed;
  std::string texts;  // of raw code, which may use any name
  auto end = block.end();
  for (auto next = end; next != block.begin();) {
    Stmt* const stmt = *--next;
    if (is_let(*stmt) && needed.count(stmt->symbol) == 0 && texts.find(stmt->symbol->name) == std::string::npos &&
        is_arithmetic(*stmt)) {
      end = std::rotate(next, next + 1, end);
    } else {
      add_mentions(needed, stmt);
      for_each_statement({stmt}, [&](const Stmt& each) { texts += each.action == Action::raw ? each.text : ""; });
    }
  }
}

inline bool depends_on_item(const Expr& expr) {
  if (expr.op == Opcode::symbol) return expr.symbol->role == Role::let && depends_on_item(*expr.symbol->value);
  return asks(expr, Query::local_id) || asks(expr, Query::global_id) ||
         std::any_of(expr.operands.begin(), expr.operands.end(),
                     [](const Expr* each) { return depends_on_item(*each); });
}

/// Refuses a call that the work-items make together, if it stands in a branch on their ids.
inline void require_whole_group(const Builder& k, Location where) {
  if ((state_of(recorder_of(k).function()).unchecked & bit_of(Check::barrier)) != 0) return;
  for (const Scope* scope = &recorder_of(k).scope(where); scope->outer != nullptr; scope = scope->outer) {
    const Block& around = *scope->outer->block;
    const Stmt* branch = around.empty() ? nullptr : around.back();
    if (branch == nullptr || (&branch->body != scope->block && &branch->otherwise != scope->block)) continue;
    if (branch->action != Action::branch || !depends_on_item(*branch->operands[0])) continue;
    refuse(where,
           {"every work-item must reach this call, but the condition at line ", std::to_string(branch->where.line),
            " depends on its id: move the call out, or use unchecked(Check::barrier, ...)"});
  }
}

}  // namespace kgen::detail::tiles
