// The work-items that a trace follows: the whole group where that is cheap, and otherwise a sample.
#pragma once

#include <string>

#include "kgen/ir/statement.hpp"
#include "kgen/ir/text.hpp"
#include "kgen/passes/trace/facts.hpp"

namespace kgen::detail::trace {

class Items {
 public:
  Items() = default;

  /// With no fixed size, two neighbours stand for the group.
  explicit Items(const Function& kernel) : fixed_(!kernel.work_group.empty()) {
    constexpr double affordable = 200'000;  // operations times work-items
    for (std::size_t d = 0; d < kernel.work_group.size(); d++) extents_[d] = kernel.work_group[d]->number;
    const auto size = [&](int d) { return static_cast<double>(extents_[d]); };
    thorough_ = size(0) * size(1) * size(2) * static_cast<double>(kernel.operations + 1) <= affordable;
    for (std::int64_t z = 0; z < extents_[2]; z = after(z, extents_[2], false)) {
      for (std::int64_t y = 0; y < extents_[1]; y = after(y, extents_[1], extents_[2] == 1)) {
        for (std::int64_t x = 0; x < extents_[0]; x = after(x, extents_[0], true)) {
          ids_[0].push_back(x);
          ids_[1].push_back(y);
          ids_[2].push_back(z);
        }
      }
    }
  }

  [[nodiscard]] std::size_t count() const { return ids_[0].size(); }
  [[nodiscard]] bool thorough() const { return thorough_; }
  [[nodiscard]] std::int64_t row() const { return fixed_ ? extents_[0] : 0; }

  /// In a group of fixed size, exact numbers show whether a value varies.
  void settle(Facts& facts) const {
    compact(facts.numbers);
    if (fixed_ && facts.exact()) facts.varies = facts.numbers.size() > 1;
  }

  [[nodiscard]] Facts query(const Expr& work_item) const {
    const std::string_view name = work_item.text;
    const std::int64_t extent = extents_[work_item.option];
    if (name == "get_group_id") return {from_group};
    if (name == "get_global_id") return {from_item | from_group, extent > 1};
    if (name == "get_local_size" && fixed_) return {0, false, {extent}};
    if (name != "get_local_id") return {from_argument | not_linear};
    return {from_item, extent > 1, fixed_ || extent > 1 ? ids_[work_item.option] : Numbers()};
  }

  [[nodiscard]] std::string name(std::size_t item) const {
    const auto id = [&](int d) { return std::to_string(ids_[d][item]); };
    if (extents_[1] == 1 && extents_[2] == 1) return cat({"work-item ", id(0)});
    return cat({"work-item (", id(0), ", ", id(1), extents_[2] > 1 ? ", " : "", extents_[2] > 1 ? id(2) : "", ")"});
  }

 private:
  /// A sample has both ends, where affine indices are extreme, and the partners of the usual exchanges.
  [[nodiscard]] std::int64_t after(std::int64_t id, std::int64_t extent, bool with_partners) const {
    if (thorough_ || id == extent - 1 || (with_partners && id == 0)) return id + 1;
    return with_partners && id < extent / 2 ? extent / 2 : extent - 1;
  }

  bool fixed_ = false;
  bool thorough_ = false;
  std::int64_t extents_[3] = {2, 1, 1};
  Numbers ids_[3];
};

}  // namespace kgen::detail::trace
