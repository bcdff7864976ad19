// Finds the chains of branches that print as a `switch`.
#pragma once

#include "kgen/ir/statement.hpp"

namespace kgen::detail {

constexpr bool is_jump(Action action) { return action >= Action::break_loop && action <= Action::return_value; }

/// What a case compares with its labels. Null for any other statement, and where a pass has folded the comparison.
inline const Expr* selector_of(const Stmt& branch) {
  if (branch.switch_id == 0) return nullptr;
  const Expr* test = branch.operands[0];
  if (test->op == Opcode::logical_or) test = test->operands[1];
  return test->op == Opcode::equal && test->operands[1]->known ? test->operands[0] : nullptr;
}

inline Exprs labels_of(const Stmt& branch) {
  Exprs labels;
  for_each_expression(branch.operands, [&](const Expr& test) {
    if (test.op == Opcode::equal && test.operands[0]->op == Opcode::symbol && !test.known)
      labels.push_back(test.operands[1]);
  });
  return labels;
}

/// The next case of the same switch, if there is one.
inline const Stmt* next_case(const Stmt& branch) {
  if (branch.otherwise.size() != 1 || branch.otherwise[0]->action != Action::branch) return nullptr;
  const Stmt* next = branch.otherwise[0];
  return next->switch_id == branch.switch_id && selector_of(*next) != nullptr ? next : nullptr;
}

/// Inside C's `switch`, a `break` could not leave the loop, so a chain that has one stays a chain.
inline bool is_switch(const Stmt& first) {
  const Expr* selector = selector_of(first);
  return selector != nullptr && selector->op == Opcode::symbol && !selector->known && !breaks_out(first.body) &&
         !breaks_out(first.otherwise);
}

}  // namespace kgen::detail
