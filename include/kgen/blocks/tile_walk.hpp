// How a work-group divides a column-major tile into vectors, for kernels that memory bounds.
//
//             j = 0   1   2   3        8 work-items with VW = 2, on a tile of 8 x 4.
//   i = 0, 1      0   4   0   4        Neighbours take neighbouring runs of a column, so that their accesses
//       2, 3      1   5   1   5        coalesce. A larger tile gives each work-item more steps, in either
//       4, 5      2   6   2   6        direction, and so more loads in flight.
//       6, 7      3   7   3   7
#pragma once

#include <optional>

#include "kgen/blocks/scaling.hpp"
#include "kgen/blocks/vectors.hpp"
#include "kgen/kgen.hpp"

namespace kgen {

/// The rules of a family whose parameters have `wgs` and `vw`, and a tile of `rows` x `columns`.
template <class Terms, class Term>
void constrain_walk(const Terms& p, const Term& rows, const Term& elements, Rules& rules) {
  rules.power_of_two(p.wgs);
  rules.power_of_two(elements);
  rules.multiple_of(rows, p.vw);
  rules.multiple_of(elements, p.wgs * p.vw);
  rules.require(elements <= 256 * p.wgs);
}

/// What a work-item may touch, counted from its first element, so that a guard compares a register with a constant.
class Reach {
 public:
  /// From what is left of the matrix, which may be less than nothing.
  Reach(Builder& k, const Value& rows, const Value& columns)
      : rows_(k.let("rows_left", within_int(rows))), columns_(k.let("columns_left", within_int(columns))) {}

  /// Keeps only the elements with `least <= i - j <= most`.
  void limit_to_band(Builder& k, const Value& least, const Value& most) {
    least_.emplace(k.let("band_least", within_int(least)));
    most_.emplace(k.let("band_most", within_int(most)));
  }

  [[nodiscard]] Value rows() const { return rows_; }
  [[nodiscard]] Value columns() const { return columns_; }

  /// Whether it holds the block of `height` x `width` at (i, j).
  [[nodiscard]] Value holds(const Value& i, const Value& j, const Operand& height = 1, const Operand& width = 1) const {
    const Value last_i = height.known() == 1 ? i : i + height - 1;
    const Value last_j = width.known() == 1 ? j : j + width - 1;
    const Value inside = last_i < rows_ && last_j < columns_;
    return least_ ? inside && i - last_j >= *least_ && last_i - j <= *most_ : inside;
  }

  /// Whether it holds any of the `height` elements from (i, j) down.
  [[nodiscard]] Value touches(const Value& i, const Value& j, const Value& height) const {
    const Value inside = i < rows_ && j < columns_;
    return least_ ? inside && i + height - j > *least_ && i - j <= *most_ : inside;
  }

  /// No tile is so large that it could tell the difference.
  static Value within_int(const Value& distance) { return convert(clamp(distance, -(1 << 30), 1 << 30), i32); }

 private:
  Value rows_;
  Value columns_;
  std::optional<Value> least_;
  std::optional<Value> most_;
};

class TileWalk {
 public:
  /// One of a work-item's vectors: its steps, which may index registers, and how far it is from the first.
  struct Run {
    Value step_i;
    Value step_j;
    Value i;
    Value j;
  };

  TileWalk(Builder& k, const Value& rows, const Value& columns, const Value& wgs, const Value& vw)
      : items_i(k.let("items_i", min(wgs, rows / vw))),
        items_j(k.let("items_j", wgs / items_i)),
        steps_i(k.let("steps_i", rows / (items_i * vw))),
        steps_j(k.let("steps_j", columns / items_j)),
        item_i(k.let("item_i", k.local_id(0) % items_i)),
        first_i(k.let("first_i", item_i * vw)),
        first_j(k.let("first_j", k.local_id(0) / items_i)),
        k_(k),
        vw_(vw) {}

  [[nodiscard]] Value down(const Value& step) const { return step * items_i * vw_; }
  [[nodiscard]] Value along(const Value& step) const { return step * items_j; }

  /// Unrolled.
  template <class Visit>
  void each_run(const Visit& visit) const {
    k_.unroll({"_j", steps_j}, {"_i", steps_i}, [&](Value j, Value i) { visit(Run{i, j, down(i), along(j)}); });
  }

  /// The runs that lie wholly within reach, unrolled.
  template <class Visit>
  void whole_runs(const Reach& reach, const Visit& visit) const {
    each_run([&](const Run& run) { k_.if_(reach.holds(run.i, run.j, vw_), [&] { visit(run); }); });
  }

  /// The elements within reach that `whole_runs` leaves out, one at a time.
  template <class Visit>
  void leftovers(const Reach& reach, const Visit& visit) const {
    const auto lanes_of_run = [&](Value step) {
      const Value start = k_.let("start", down(step % steps_i));
      const Value j = k_.let("j", along(step / steps_i));
      k_.if_(reach.holds(start, j, vw_) || !reach.touches(start, j, vw_), [&] { k_.continue_(); });
      const auto lane = [&](Value i) { k_.if_(reach.holds(i, j), [&] { visit(i, j); }); };
      k_.for_("i", start, start + vw_, lane).unroll_by(1);
    };
    const Value zero = k_.literal(i32, 0);
    k_.if_(vw_ > 1 && !reach.holds(zero, zero, down(steps_i - 1) + vw_, along(steps_j - 1) + 1),
           [&] { k_.for_("step", 0, steps_i * steps_j, lanes_of_run).unroll_by(1); });
  }

  /// The work-items down a column and along a row, and the steps that each takes.
  const Value items_i;
  const Value items_j;
  const Value steps_i;
  const Value steps_j;
  /// This work-item's number among those of a column, and its first element's place in the tile.
  const Value item_i;
  const Value first_i;
  const Value first_j;

 private:
  Builder& k_;
  Value vw_;
};

}  // namespace kgen
