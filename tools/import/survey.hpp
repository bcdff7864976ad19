// How a function uses its variables, which decides between `let`, `var` and a loop's counter.
#pragma once

#include <map>
#include <set>

#include "tools/import/syntax.hpp"

namespace kgen::tools::importer {

inline bool is_decay(const Node& node) { return node.is(Form::cast) && node[0].type.is(Kind::array); }
inline bool is_step(const Node& node) {
  return node.is(Form::postfix) || node.is(Form::prefix, "++") || node.is(Form::prefix, "--");
}
inline bool stores(const Node& node) { return node.is(Form::assignment) || is_step(node); }
inline bool refers_to(const Node& node, const Declaration* variable) {
  return node.is(Form::reference) && node.declaration == variable;
}

/// Without the casts that only read it.
inline const Node& bare(const Node& node) {
  const bool reads = node.is(Form::cast, "") && node.type.kind == node[0].type.kind &&
                     node.type.number == node[0].type.number && !node.type.is(Kind::pointer);
  return reads ? bare(node[0]) : node;
}

/// The variable that a place lies in. Null if a pointer leads to it.
inline const Declaration* variable_of(const Node& place) {
  if (place.is(Form::reference)) return place.declaration;
  if (!place.is(Form::member) && !place.is(Form::swizzle) && !place.is(Form::subscript)) return nullptr;
  if (is_decay(place[0])) return variable_of(place[0][0]);
  return place[0].type.is(Kind::pointer) ? nullptr : variable_of(place[0]);
}

inline int count_of(const Node& tree, const std::function<bool(const Node&)>& is_wanted) {
  int count = 0;
  for_each_node(tree, [&](const Node& node) { count += is_wanted(node) ? 1 : 0; });
  return count;
}

inline int mentions(const Node& tree, const Declaration* variable) {
  return count_of(tree, [&](const Node& node) { return refers_to(node, variable); });
}

inline bool assigns(const Node& tree, const Declaration* variable) {
  return count_of(tree, [&](const Node& node) { return stores(node) && variable_of(node[0]) == variable; }) > 0;
}

/// Whether a statement has a `break` or a `continue` that belongs to what is around it.
inline bool jumps_out(const Node& statement, Form jump) {
  if (statement.is(jump)) return true;
  const bool is_loop = statement.is(Form::for_) || statement.is(Form::while_) || statement.is(Form::do_);
  if (is_loop || (statement.is(Form::switch_) && jump == Form::break_) || statement.form < Form::block) return false;
  for (const Node& part : statement.parts) {
    if (jumps_out(part, jump)) return true;
  }
  return false;
}

class Survey {
 public:
  struct Uses {
    int references = 0;
    int stores = 0;
    bool has_address = false;
    std::vector<const Node*> loops;  // that start by setting it
    const Node* first = nullptr;     // reference
    const Node* source = nullptr;    // the first value that it is given, other than a null pointer
  };

  Survey() = default;
  explicit Survey(const Node& body) {
    look_at(body, false);
    const Node* in_expression = nullptr;
    for_each_node(body, [&](const Node& node) {
      if (node.is(Form::enclosed)) in_expression = &node[0];
      if (node.is(Form::block, "") && &node != in_expression) find_late_declarations(node);
    });
  }

  const Uses& operator[](const Declaration* variable) { return uses_[variable]; }
  [[nodiscard]] bool changes(const Declaration* variable) {
    return uses_[variable].has_address || uses_[variable].stores > (is_declared_late(variable) ? 1 : 0);
  }

  /// Old C declares a variable at the top of its block. It is declared here by the statement that first sets it.
  [[nodiscard]] bool is_declared_late(const Declaration* variable) const { return late_.count(variable) > 0; }
  [[nodiscard]] bool declares(const Node& assignment) {
    return assignment.is(Form::assignment, "=") && is_declared_late(assignment[0].declaration) &&
           uses_[assignment[0].declaration].first == &assignment[0];
  }

 private:
  void look_at(const Node& node, bool is_indexed) {
    if (node.is(Form::reference) && uses_[node.declaration].references++ == 0) uses_[node.declaration].first = &node;
    if (node.is(Form::for_) && node[0].is(Form::assignment, "=")) uses_[node[0][0].declaration].loops.push_back(&node);
    if (stores(node)) uses_[variable_of(node[0])].stores++;
    const bool picks_any_lane = node.is(Form::subscript) && node[0].type.is_vector() && !node[1].is_literal;
    const bool is_union_array = node.is(Form::member) && node.type.is(Kind::array) && node[0].type.is(Kind::record) &&
                                node[0].type.record->role == Role::union_;
    if (node.is(Form::prefix, "&") || (is_decay(node) && !is_indexed) || picks_any_lane || is_union_array)
      uses_[variable_of(node[0])].has_address = true;
    if (node.is(Form::assignment, "=") && node[0].is(Form::reference)) note_source(node[0].declaration, node[1]);
    if (node.is(Form::declaration)) {
      note_source(node.declaration, node.declaration->value);
      look_at(node.declaration->value, false);
    }
    for (const Node& part : node.parts) look_at(part, node.is(Form::subscript));
  }

  void note_source(const Declaration* variable, const Node& value) {
    if (uses_[variable].source == nullptr &&
        count_of(value, [](const Node& node) { return node.is(Form::reference); }) > 0)
      uses_[variable].source = &value;
  }

  void find_late_declarations(const Node& block) {
    std::set<const Declaration*> unset;
    for (const Node& statement : block.parts) {
      if (statement.is(Form::case_)) return;
      for (const Node& each : statement.parts) {
        if (each.is(Form::declaration) && each.declaration->value.is(Form::absent) &&
            each.declaration->type.space == Space::private_)
          unset.insert(each.declaration);
      }
      if (!statement.is(Form::assignment, "=") || !statement[0].is(Form::reference)) continue;
      const Declaration* variable = statement[0].declaration;
      if (unset.count(variable) > 0 && uses_[variable].first == &statement[0] && mentions(statement[1], variable) == 0)
        late_.insert(variable);
    }
  }

  std::map<const Declaration*, Uses> uses_;
  std::set<const Declaration*> late_;
};

}  // namespace kgen::tools::importer
