// Replaces each unrolled loop with copies of its body.
#pragma once

#include "kgen/passes/rewriter.hpp"

namespace kgen::detail {

class Unroll : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  const Expr* expression(const Expr* expr) override { return bound(expr); }

  void statement(const Stmt& stmt, Block& out) override {
    if (stmt.trips == 0) return Rewriter::statement(stmt, out);
    std::int64_t counter = stmt.operands[0]->number;
    for (std::int64_t trip = 0; trip < stmt.trips; trip++) {
      binding(*stmt.symbol) = scratch().literal(stmt.symbol->type, counter, stmt.where);
      splice(block(stmt.body), out);
      counter = expression(stmt.operands[2])->number;
    }
  }
};

}  // namespace kgen::detail
