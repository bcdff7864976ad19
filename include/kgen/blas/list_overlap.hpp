// Finds two operands of a long list that overlap, without comparing every pair.
//
// The list is split wherever a gap parts its operands: a gap in their addresses, or in their addresses modulo their
// common ld, which parts the rows of one matrix. Only the operands that stay together are compared.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "kgen/blas/checks.hpp"

namespace kgen::detail::blas {

struct ListedOperand : Touched {
  std::size_t item = 0;
};

class ListOverlap {
 public:
  /// An output, and an operand of another item that it overlaps.
  using Clash = std::optional<std::pair<const ListedOperand*, const ListedOperand*>>;

  static Clash find(const std::vector<ListedOperand>& operands) {
    std::map<const void*, Group> by_root;
    for (const ListedOperand& operand : operands) {
      if (!operand.footprint.is_empty()) by_root[operand.footprint.root].push_back(&operand);
    }
    std::vector<Group> pending;
    for (auto& [root, group] : by_root) pending.push_back(std::move(group));
    while (!pending.empty()) {
      const Group group = std::move(pending.back());
      pending.pop_back();
      const auto is_written = [](const ListedOperand* operand) { return operand->use == Use::written; };
      if (group.size() < 2 || std::none_of(group.begin(), group.end(), is_written)) continue;
      std::vector<Group> parts = split(group, 0);
      if (parts.size() == 1) parts = split(group, common_step(group));
      if (parts.size() > 1) {
        std::move(parts.begin(), parts.end(), std::back_inserter(pending));
      } else if (const Clash clash = compare_pairs(group)) {
        return clash;
      }
    }
    return {};
  }

 private:
  using Group = std::vector<const ListedOperand*>;

  struct Interval {
    Index begin;
    Index end;
    const ListedOperand* operand;
  };

  static Index common_step(const Group& group) {
    Index common = 0;
    for (const ListedOperand* operand : group) {
      Index longest = 0;
      for (const Repeat& axis : {operand->footprint.rows, operand->footprint.columns})
        longest = std::max(longest, axis.count > 1 ? std::abs(axis.step) : 0);
      if (longest > operand->footprint.bytes) common = std::gcd(common, longest);
    }
    return common;
  }

  /// A modulus of 0 leaves the addresses as they are.
  static Interval interval_of(const ListedOperand* operand, Index modulus) {
    const Footprint& footprint = operand->footprint;
    Index begin = footprint.start;
    Index length = footprint.bytes;
    for (const Repeat& axis : {footprint.rows, footprint.columns}) {
      if (modulus > 0 && axis.step % modulus == 0) continue;
      begin += std::min<Index>(0, axis.reach());
      length += std::abs(axis.reach());
    }
    if (modulus > 0) begin %= modulus;
    return {begin, begin + length, operand};
  }

  static std::vector<Group> split(const Group& group, Index modulus) {
    std::vector<Interval> intervals;
    Index furthest = 0;
    for (const ListedOperand* operand : group)
      furthest = std::max(furthest, intervals.emplace_back(interval_of(operand, modulus)).end);
    std::stable_sort(intervals.begin(), intervals.end(),
                     [](const Interval& a, const Interval& b) { return a.begin < b.begin; });
    // What passes the modulus comes round to the start, and joins the last part to the first.
    const Index wrapped = modulus > 0 ? furthest - modulus : 0;
    std::vector<Group> parts(1);
    Index reach = std::max(wrapped, intervals[0].end);
    for (const Interval& interval : intervals) {
      if (interval.begin >= reach) parts.emplace_back();
      parts.back().push_back(interval.operand);
      reach = std::max(reach, interval.end);
    }
    if (wrapped > intervals[0].begin && parts.size() > 1) {
      parts[0].insert(parts[0].end(), parts.back().begin(), parts.back().end());
      parts.pop_back();
    }
    return parts;
  }

  static Clash compare_pairs(const Group& group) {
    for (const ListedOperand* written : group) {
      if (written->use != Use::written) continue;
      for (const ListedOperand* other : group) {
        if (other->item != written->item && overlap(other->footprint, written->footprint)) return {{written, other}};
      }
    }
    return {};
  }
};

}  // namespace kgen::detail::blas
