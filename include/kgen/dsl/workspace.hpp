// What a Program knows while it is built. The tree is plain data, so the builder's state for each node is
// kept beside it, here.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/dsl/lifetime.hpp"
#include "kgen/ir/storage.hpp"

namespace kgen::detail {

struct Scope;

/// Operations in a program once its loops are unrolled. A large GEMM has a tenth of this.
inline constexpr std::uint64_t max_operations = 5'000'000;

[[noreturn]] inline void refuse_size() {
  throw ParameterError("the kernel is too large: it passes the limit of " + std::to_string(max_operations) +
                       " operations after unrolling");
}

// The times below are readings of the Workspace's clock.

struct ExprState : Owned {
  std::uint64_t made_at = 0;  // a read gives what memory held then
  std::uint64_t visit = 0;    // the last walk that listed this node, and where
  std::size_t position = 0;
  const Expr* temporary = nullptr;     // a let that holds its value
  const Scope* computed_in = nullptr;  // a scope that surely computes it, unless it jumps first
  std::uint64_t jumped_at = 0;         // the last jump before that
};

struct SymbolState : Owned {
  Scope* scope = nullptr;         // null at file scope
  Symbol* same_memory = nullptr;  // set once a pointer may point into either object
  Symbol* next_choice = nullptr;  // a ring of all such objects, those that are only read included
  std::uint64_t written_at = 0;
};

struct StmtState : Owned {
  std::uint64_t recorded_at = 0;
};

struct FunctionState : Owned {
  Scope* current = nullptr;  // where the next statement goes; null once the body has ended
  std::uint64_t barrier_at = 0;
  unsigned unchecked = 0;              // for the next statement
  int team_items = 0;                  // while a group works as teams of this many, `local_id` counts within each
  bool has_producer = false;           // a pipeline's, after which the warps never meet again
  std::int64_t spare_local_bytes = 0;  // known only inside a pipeline's job, which is the rest of its kernel
};

class Workspace : public Storage {
 public:
  /// The clock orders statements, scopes and writes against reads. It counts nodes too, so a node's serial number is
  /// the time at which it was made.
  std::uint64_t tick() { return next_serial(); }

  /// It is made at first use.
  template <class State>
  State& state(const Owned& node) {
    if (node.serial >= states_.size()) states_.resize(2 * node.serial);
    Owned*& state = states_[node.serial];
    if (state == nullptr) state = &make<State>();
    return static_cast<State&>(*state);
  }

  Lifetime lifetime;
  std::uint64_t visits = 0;
  std::uint64_t operations = 0;
  Function* open_helper = nullptr;

 private:
  List<Owned*> states_;  // by serial number
};

/// Every node that the DSL is given was made in a Program. Those of passes, in a plain Storage, never come here.
inline Workspace& workspace_of(const Owned& node) { return static_cast<Workspace&>(*node.owner); }

inline SymbolState& state_of(const Symbol& symbol) { return workspace_of(symbol).state<SymbolState>(symbol); }
inline StmtState& state_of(const Stmt& stmt) { return workspace_of(stmt).state<StmtState>(stmt); }
inline FunctionState& state_of(const Function& function) {
  return workspace_of(function).state<FunctionState>(function);
}
inline ExprState& state_of(const Expr& expr) {
  auto& state = workspace_of(expr).state<ExprState>(expr);
  if (state.made_at == 0) state.made_at = expr.serial;
  return state;
}

/// A copy to change, which counts as made when the original was.
inline Expr& copy_of(const Expr& original) {
  Expr& copy = original.owner->copy(original);
  const ExprState& from = state_of(original);
  ExprState& to = state_of(copy);
  to.made_at = from.made_at;
  to.temporary = from.temporary;
  to.computed_in = from.computed_in;
  to.jumped_at = from.jumped_at;
  return copy;
}

}  // namespace kgen::detail
