// Checks that need a whole function. The builder has already checked each statement by itself.
#pragma once

#include "kgen/ir/statement.hpp"
#include "kgen/passes/races/search.hpp"
#include "kgen/passes/trace/group_limit.hpp"
#include "kgen/support/text.hpp"

namespace kgen::detail {

inline bool always_returns(const Block& body) {
  for (const Stmt* stmt : body) {
    if (stmt->action == Action::return_value || (stmt->action == Action::block && always_returns(stmt->body)))
      return true;
    if (stmt->action == Action::branch && always_returns(stmt->body) && always_returns(stmt->otherwise)) return true;
    const bool tests_first_operand = stmt->action == Action::while_loop || stmt->action == Action::do_loop;
    if (tests_first_operand && stmt->operands[0]->known && stmt->operands[0]->number != 0 && !breaks_out(stmt->body)) {
      return true;
    }
  }
  return false;
}

/// Throws DslError at a mistake. Returns the largest work-group that each kernel's arrays allow.
inline List<GroupLimit> verify(const Module& module, std::size_t symbols, Doubts doubts = Doubts()) {
  for (const Function* function : module.functions) {
    if (function->result != Type() && !always_returns(function->body)) {
      throw DslError(function->where,
                     cat({"'", function->name, "' can end without returning a ", function->result.name()}));
    }
  }
  trace::Tracer tracer(module, symbols, doubts);
  races::Outline outline(module, symbols);
  List<GroupLimit> limits;
  for (const Function* kernel : module.functions) {
    if (!kernel->is_kernel) continue;
    tracer.run(*kernel);
    races::Search(module, *kernel, outline, symbols, doubts).run();
    limits.push_back(tracer.depends_on_group() ? trace::largest_group(module, *kernel, symbols) : GroupLimit());
  }
  return limits;
}

}  // namespace kgen::detail
