// The work-items that a trace follows: the whole group where that is cheap, and otherwise a sample.
#pragma once

#include <string>

#include "kgen/passes/doubts.hpp"
#include "kgen/passes/trace/facts.hpp"

namespace kgen::detail::trace {

class Items {
 public:
  Items() = default;

  /// `sides` is the group's size, if the kernel does not fix it. With neither, two neighbours stand for the group.
  Items(const Function& kernel, const std::int64_t* sides) : fixed_(!kernel.work_group.empty() || sides != nullptr) {
    constexpr double affordable = 200'000;  // operations times work-items
    for (std::size_t d = 0; fixed_ && d < 3; d++)
      extents_[d] = sides != nullptr ? sides[d] : kernel.work_group[d]->number;
    const auto size = [&](int d) { return static_cast<double>(extents_[d]); };
    thorough_ =
        sides == nullptr && size(0) * size(1) * size(2) * static_cast<double>(kernel.operations + 1) <= affordable;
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
  [[nodiscard]] bool fixed() const { return fixed_; }
  [[nodiscard]] bool thorough() const { return thorough_; }

  /// In a group of fixed size, exact numbers show whether a value varies.
  void settle(Facts& facts) const {
    compact(facts.numbers);
    if (fixed_ && facts.exact()) facts.varies = facts.numbers.size() > 1;
  }

  [[nodiscard]] Facts query(const Expr& work_item) const {
    const Query asked = work_item.query;
    const std::int64_t extent = extents_[work_item.option];
    if (asked == Query::group_id) return {from_group};
    if (asked == Query::global_id)
      return in_groups({from_item | from_group, extent > 1}, extent, ids_[work_item.option]);
    if (asked == Query::global_size) return in_groups({from_argument | not_linear}, extent, {0});
    if (asked == Query::local_size && fixed_) return {0, false, {extent}};
    if (asked != Query::local_id) return {from_argument | not_linear};
    return {from_item, extent > 1, fixed_ || extent > 1 ? ids_[work_item.option] : Numbers()};
  }

  [[nodiscard]] std::string name(std::size_t item) const {
    return item_text({ids_[0][item], ids_[1][item], ids_[2][item]}, extents_[2] > 1 ? 3 : extents_[1] > 1 ? 2 : 1);
  }

 private:
  /// A number of whole groups, and then `offsets`.
  [[nodiscard]] Facts in_groups(Facts facts, std::int64_t extent, const Numbers& offsets) const {
    if (fixed_) facts.multiple = {extent, offsets};
    compact(facts.multiple.offsets);
    return facts;
  }

  /// A sample has both ends, where affine indices are extreme, the second work-item and the middle one.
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
