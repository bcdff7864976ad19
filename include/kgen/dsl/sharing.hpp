// Keeps printed expressions small: shared and deep parts of a large one become temporaries.
#pragma once

#include <cstdint>
#include <vector>

#include "kgen/dsl/value.hpp"
#include "kgen/ir/callback.hpp"

namespace kgen::detail {

/// Each distinct node once, operands first. It does not recurse, since an author's expression may be of any depth.
inline Exprs operands_first(Storage& storage, const Expr* root) {
  const std::uint64_t visit = ++storage.visits;
  Exprs order;
  Exprs path{root};
  root->visit = visit;
  root->position = 0;  // until a node is listed, this counts the operands that it has been through
  while (!path.empty()) {
    const Expr* node = path.back();
    if (node->position == node->operands.size()) {
      node->position = order.size();
      order.push_back(node);
      path.pop_back();
    } else if (const Expr* operand = node->operands[node->position++]; operand->visit != visit) {
      operand->visit = visit;
      operand->position = 0;
      path.push_back(operand);
    }
  }
  return order;
}

/// Passes and compilers recurse, so what reaches them is bounded.
inline const Expr* printable(const Expr* expr, Location where) {
  constexpr std::uint32_t max_depth = 100;
  constexpr std::uint32_t max_size = 100'000;
  if (expr->depth > max_depth || expr->size > max_size) {
    refuse(where, {"this expression passes the limit of 100 levels or 100000 operations, and its parts cannot ",
                   "safely be computed ahead of it: name some with let()"});
  }
  return expr;
}

/// `order` is from `operands_first`, and `name` declares a temporary.
inline const Expr* with_parts_named(Storage& storage, const Exprs& order, Callback<const Expr*(const Expr*)> name) {
  constexpr std::uint32_t comfortable_depth = 48;
  constexpr std::uint32_t comfortable_size = 200;
  constexpr std::uint32_t trivial_size = 4;
  const Expr* root = order.back();
  if (root->depth <= comfortable_depth && root->size <= comfortable_size) return root;

  // A guarded read or division must not move out from behind its guard.
  std::vector<std::int64_t> uses(order.size());
  std::vector<std::int64_t> certain_uses(order.size());
  certain_uses.back() = 1;
  for (std::size_t i = order.size(); i-- > 0;) {
    const Expr& node = *order[i];
    const bool guards = node.op == Opcode::select || node.op == Opcode::logical_and || node.op == Opcode::logical_or;
    for (std::size_t k = 0; k < node.operands.size(); k++) {
      uses[node.operands[k]->position]++;
      if (certain_uses[i] > 0 && (k == 0 || !guards)) certain_uses[node.operands[k]->position]++;
    }
  }

  Exprs rebuilt;
  for (std::size_t i = 0; i < order.size(); i++) {
    Expr& copy = storage.copy(*order[i]);
    for (const Expr*& operand : copy.operands) operand = rebuilt[operand->position];
    const Expr* part = storage.finish(copy);
    const bool worth_a_name = (uses[i] > 1 && part->size > trivial_size) || part->depth >= comfortable_depth;
    const bool movable = !part->is_place && (!part->may_trap || certain_uses[i] > 0);
    rebuilt.push_back(worth_a_name && movable && order[i] != root ? name(part) : part);
  }
  return rebuilt.back();
}

}  // namespace kgen::detail
