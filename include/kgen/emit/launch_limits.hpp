// What a kernel's code says about the launches that it can serve.
#pragma once

#include <cstdint>

#include "kgen/ir/source.hpp"
#include "kgen/ir/statement.hpp"

namespace kgen::detail {

class LaunchSurvey {
 public:
  explicit LaunchSurvey(const Function& kernel) : kernel_(kernel) { look_at(kernel.body, true); }

  /// The most work-items along a dimension that the kernel's `int` ids, and their plain multiples, can count.
  [[nodiscard]] std::size_t most_items(std::size_t dimension) const {
    constexpr double ints = 0x1p31;
    const double slope = slopes_[dimension];
    if (counts_items_[dimension] && slope <= 1) return INT32_MAX;
    return slope > 0 && ints / slope < 0x1p62 ? static_cast<std::size_t>(ints / slope) : SIZE_MAX;
  }
  [[nodiscard]] std::size_t most_groups(std::size_t dimension) const {
    return counts_groups_[dimension] ? INT32_MAX : SIZE_MAX;
  }

  /// Whether the kernel seems to see to what is left over when this size is divided: it takes a remainder of the size,
  /// or strides over the whole launch.
  [[nodiscard]] bool handles_rest_of(const Expr& size) const {
    for (const Expr* rounded : rounded_) {
      if (shares_a_name(*rounded, size)) return true;
    }
    return strides_;
  }

  static const Expr& behind_lets(const Expr& expr) {
    if (expr.op == Opcode::convert) return behind_lets(*expr.operands[0]);
    const Expr* at = &expr;
    while (at->op == Opcode::symbol && at->symbol->role == Role::let) at = at->symbol->value;
    return at != &expr && at->op == Opcode::convert ? *at->operands[0] : *at;
  }

 private:
  struct Slopes {
    double of[3] = {};
    bool counts_launch = false;  // it is made from the launch's size
    bool seen = false;           // of a helper
  };

  Slopes& known(std::size_t id) {
    if (id >= by_id_.size()) by_id_.resize(2 * id + 1);
    return by_id_[id];
  }

  static bool shares_a_name(const Expr& a, const Expr& b, int depth = 0) {
    const Expr& first = behind_lets(a);
    const Expr& second = behind_lets(b);
    if (first.op == Opcode::symbol && second.op == Opcode::symbol) return first.symbol == second.symbol && !first.known;
    const bool opens_first = !first.operands.empty();
    for (const Expr* operand : opens_first ? first.operands : second.operands) {
      if (depth < 6 && shares_a_name(*operand, opens_first ? second : first, depth + 1)) return true;
    }
    return false;
  }

  /// `always` says that every work-item runs these statements.
  void look_at(const Block& block, bool always) {
    for (const Stmt* stmt : block) {
      for (const Expr* operand : stmt->operands) {
        const Slopes slopes = look_at(*operand, always);
        if (stmt->action == Action::declare && stmt->symbol->role == Role::let) known(stmt->symbol->id) = slopes;
        // A stride advances a loop's counter, or a variable.
        const bool advances = stmt->action == Action::for_loop ||
                              (stmt->action == Action::assign && stmt->operands[0]->op == Opcode::symbol);
        strides_ = strides_ || (advances && slopes.counts_launch);
      }
      const bool nests = !stmt->body.empty() || !stmt->otherwise.empty();
      const bool fixed_trips = stmt->trips > 0 && stmt->operands[0]->known && stmt->operands[1]->operands[1]->known;
      look_at(stmt->body, always && (fixed_trips || stmt->action == Action::block));
      look_at(stmt->otherwise, false);
      always = always && !(nests && may_return_);
      may_return_ = may_return_ || stmt->action == Action::return_value;
    }
  }

  /// How fast an integer grows with the work-items along each dimension, where that is plain.
  Slopes look_at(const Expr& expr, bool always) {
    Slopes parts[2];
    for (std::size_t i = 0; i < expr.operands.size(); i++) {
      const Slopes part = look_at(*expr.operands[i], always && (i == 0 || !short_circuits(expr.op)));
      if (i < 2) parts[i] = part;
    }
    if (expr.op == Opcode::call && !known(expr.callee->id).seen) {
      known(expr.callee->id).seen = true;
      const bool returned = may_return_;
      look_at(expr.callee->body, false);
      may_return_ = returned;
    }
    note_rounding(expr);
    const Slopes slopes = slopes_of(expr, parts[0], parts[1]);
    for (int d = 0; d < 3 && (expr.op == Opcode::work_item ? lane_bits(expr.type) == 32 : always && expr.type == i32);
         d++) {
      if (slopes.of[d] > slopes_[d]) slopes_[d] = slopes.of[d];
    }
    return slopes;
  }

  Slopes slopes_of(const Expr& expr, const Slopes& a, const Slopes& b) {
    Slopes slopes;
    if (expr.op == Opcode::symbol) return known(expr.symbol->id);
    if (expr.op == Opcode::work_item) {
      const Query query = expr.query;
      const std::size_t d = expr.option;
      if (query == Query::global_id) slopes.of[d] = 1;
      if (query == Query::group_id && !kernel_.work_group.empty())
        slopes.of[d] = 1 / static_cast<double>(kernel_.work_group[d]->number);
      slopes.counts_launch = query == Query::global_size;
      const bool is_short = lane_bits(expr.type) == 32;
      counts_items_[d] = counts_items_[d] || (is_short && query == Query::global_size);
      counts_groups_[d] = counts_groups_[d] || (is_short && (query == Query::group_id || query == Query::group_count));
    }
    slopes.counts_launch = slopes.counts_launch || a.counts_launch || b.counts_launch;
    if (!expr.type.is_integer() || expr.is_pointer) return slopes;
    for (std::size_t d = 0; d < 3; d++) {
      if (expr.op == Opcode::convert) slopes.of[d] = a.of[d];
      if (expr.op == Opcode::add) slopes.of[d] = a.of[d] + b.of[d];
      if (expr.op != Opcode::multiply) continue;
      const Expr& left = behind_lets(*expr.operands[0]);
      const Expr& right = behind_lets(*expr.operands[1]);
      if (left.known || right.known)
        slopes.of[d] =
            left.known ? static_cast<double>(left.number) * b.of[d] : a.of[d] * static_cast<double>(right.number);
      const auto is = [&](const Expr& id, Query query) { return asks(id, query) && id.option == d; };
      if ((is(left, Query::group_id) && is(right, Query::local_size)) ||
          (is(right, Query::group_id) && is(left, Query::local_size)))
        slopes.of[d] = 1;
    }
    return slopes;
  }

  /// `n % 4`, `n & ~3` or `n / 4 * 4`.
  void note_rounding(const Expr& expr) {
    if (expr.op == Opcode::remainder || expr.op == Opcode::bit_and) rounded_.push_back(expr.operands[0]);
    for (std::size_t i = 0; expr.op == Opcode::multiply && i < 2; i++) {
      const Expr& quotient = behind_lets(*expr.operands[i]);
      const Expr& factor = behind_lets(*expr.operands[1 - i]);
      if (quotient.op == Opcode::divide && factor.known && quotient.operands[1]->known &&
          quotient.operands[1]->number == factor.number)
        rounded_.push_back(quotient.operands[0]);
    }
  }

  const Function& kernel_;
  double slopes_[3] = {};
  bool counts_items_[3] = {}, counts_groups_[3] = {};
  bool strides_ = false;
  bool may_return_ = false;
  Exprs rounded_;
  List<Slopes> by_id_;  // of lets
};

}  // namespace kgen::detail
