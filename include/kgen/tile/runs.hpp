// Reads and writes runs of neighbouring elements of a tile in global or local memory, and minds a tensor's edges.
#pragma once

#include <optional>

#include "kgen/tile/local_tile.hpp"
#include "kgen/tile/packing.hpp"

namespace kgen::detail::tiles {

class Runs {
 public:
  /// The elements are taken for `as`, which has their size.
  Runs(Builder& k, const LocalTile& tile, Type as)
      : type(as), contiguous(tile.contiguous()), longest(tile.kgen_granule()), k_(k), local_(&tile) {}
  Runs(Builder& k, const TensorTile& tile, Type as)
      : type(as),
        contiguous(tile.contiguous()),
        longest(tile.tensor().alignment() / static_cast<int>(type.bytes())),
        k_(k),
        global_(&tile),
        matrix_(k.let("matrix", typed(tile.matrix()))) {}

  const Type type;
  const Dim contiguous;
  /// A power of two. A run may be as long, if it starts on a multiple of its length.
  const int longest;

  /// A run's first element, and where it lies.
  struct Run {
    Pointer first;
    int length;
    /// Of a tensor: whether the run's line is inside, and how many elements lie from its start to the edge.
    std::optional<Value> is_inside = std::nullopt;
    std::optional<Value> room = std::nullopt;
  };

  // These three are for a tensor's tile.

  [[nodiscard]] Value is_inside() const {
    const auto fits = [&](Dim dim) {
      return is_not_negative(global_->origin(dim)) &&
             global_->origin(dim) <= global_->size(dim) - global_->shape().along(dim);
    };
    return fits(Dim::row) && fits(Dim::column);
  }
  [[nodiscard]] Value is_whole(const At& first, int length) const {
    const Run run = at(first, length);
    return run.is_inside.value() && run.room.value() >= length;
  }
  /// For runs that are known to lie inside.
  [[nodiscard]] Runs unguarded() const {
    Runs inside = *this;
    inside.corner_.emplace(
        k_.let("corner", matrix_.value() + offset(global_->origin(Dim::row), global_->origin(Dim::column))));
    return inside;
  }

  [[nodiscard]] Run at(const At& at, int length) const {
    if (local_ != nullptr) return {in_local_tile(at), length};
    if (corner_) return {*corner_ + offset(at.row, at.column), length};
    const auto index = [&](const char* name, Dim dim) {
      return k_.let(name, global_->origin(dim) + (dim == Dim::row ? at.row : at.column));
    };
    const Value line = index("line", other(contiguous));
    const Value position = index("position", contiguous);
    const Value inside = is_not_negative(line) && is_not_negative(position) && line < global_->size(other(contiguous));
    return {matrix_.value() + (line * global_->stride(other(contiguous)) + position), length, inside,
            global_->size(contiguous) - position};
  }

  /// A vector of its values or, `as_bits`, of the words that hold them.
  [[nodiscard]] Value load(const Run& run, bool as_bits) const {
    const Type result = as_bits ? bits_of_size(bytes(run)) : type.arithmetic().vector(run.length);
    if (!run.is_inside) return k_.let("run", whole(run, as_bits));
    if (!as_bits && packing(type) > 1) return unpacked_run(load(run, true), run.length);  // outside the guard
    const Var value = k_.var("run", result, 0);
    at_edges(
        run, [&] { value = whole(run, as_bits); },
        [&] {
          const Pointer first = as_bits ? run.first.as(unsigned_twin(type)) : run.first;
          Values lanes;
          for (int i = 0; i < run.length; ++i)
            lanes.push_back(k_.literal(first.type(), select(i < run.room.value(), first[i], 0)));
          value = vector_of(as_bits ? joined_bits(lanes, std::min(bytes(run), 4)) : lanes);
        });
    return value;
  }

  void store(const Run& run, const Operand& value, bool as_bits) const {
    if (!run.is_inside) return whole(run, as_bits) = value;
    const Value lanes = k_.let("run", k_.literal(as_bits ? bits_of_size(bytes(run)) : type.vector(run.length), value));
    const auto some = [&] {
      const Type bits = as_bits ? unsigned_twin(type) : type;
      const int each = as_bits ? packing(type) : 1;
      const Pointer first = as_bits ? run.first.as(bits) : run.first;
      for (int i = 0; i < run.length - 1; ++i) {
        k_.if_(i < run.room.value(),
               [&] { first[i] = as_bits ? unpacked(lanes.lane(i / each), i % each, bits) : lanes.lane(i); });
      }
    };
    at_edges(
        run, [&] { whole(run, as_bits) = lanes; }, some);
  }

  [[nodiscard]] int bytes(const Run& run) const { return run.length * static_cast<int>(type.bytes()); }

 private:
  [[nodiscard]] Pointer typed(const Pointer& memory) const { return memory.type() == type ? memory : memory.as(type); }

  /// Whole boxes, and multiples of 8 lines, leave a swizzle as it is. Outside it they become constants in addresses.
  [[nodiscard]] Pointer in_local_tile(const At& at) const {
    const Arrangement& arrangement = local_->kgen_store().arrangement;
    const auto whole = [&](Dim dim) {
      if (!arrangement.is_swizzled || !at.kgen_slot) return k_.literal(i32, 0);
      const Slot& slot = *at.kgen_slot;
      const int unit = dim == contiguous ? arrangement.line : 8;
      const auto table = [&](int i) {
        return offset_of(slot.layout->registers, dim, i * slot.stride + slot.first) & -unit;
      };
      return tabulated(k_, slot.counter, slot.count, table).value_or(k_.literal(i32, 0));
    };
    const Value row = k_.let("row", at.row - whole(Dim::row));
    const Value column = k_.let("column", at.column - whole(Dim::column));
    return typed(local_->kgen_store().memory) + local_->kgen_offset(row, column) +
           (whole(contiguous) * arrangement.lines + whole(other(contiguous)) * arrangement.line);
  }

  [[nodiscard]] Value unpacked_run(const Value& bits, int length) const {
    const int each = packing(type);
    return k_.let("elements", make_vector(length, [&](int i) {
                    return unpacked(convert(bits.lane(i / each), u32), i % each, type);
                  }));
  }

  [[nodiscard]] Value offset(const Value& row, const Value& column) const {
    const bool by_rows = contiguous == Dim::column;
    return (by_rows ? row : column) * global_->stride(other(contiguous)) + (by_rows ? column : row);
  }

  [[nodiscard]] Value is_not_negative(const Value& index) const {
    return data_of(Operand(index)).expr->range.least >= 0 ? k_.literal(boolean, true) : index >= 0;
  }

  [[nodiscard]] Ref whole(const Run& run, bool as_bits) const {
    if (as_bits) return run.first.as(bits_of_size(bytes(run)))[0];
    return run.first[0].aligned_vector(run.length);
  }

  void at_edges(const Run& run, Body all, Body some) const {
    k_.if_(run.is_inside.value() && run.room.value() >= run.length, all)
        .else_if(run.length > 1 && !global_->tensor().has_whole_runs() && *run.is_inside && *run.room > 0, some);
  }

  Builder& k_;
  const LocalTile* local_ = nullptr;
  const TensorTile* global_ = nullptr;
  std::optional<Pointer> matrix_;
  std::optional<Pointer> corner_;  // if there are no guards
};

/// The longest run, up to `longest`, that divides `length`.
inline int run_dividing(int length, int longest) { return std::min(longest, length & -length); }

/// The work-items take turns at a tile's runs, so that neighbours reach neighbouring memory.
inline void share_runs(Builder& k, TileShape shape, Dim contiguous, int length, int items, int unrolled_by,
                       Callback<void(At)> body) {
  const int in_line = shape.along(contiguous) / length;
  const int count = in_line * shape.along(other(contiguous));
  const auto pass = [&](Value number) {
    const Value item = k.local_id(0);
    k.if_(count % items == 0 || number * items + item < count, [&] {
      const Digits digits{{in_line, Dim::column, length}, {count, Dim::row, 1}};
      // Where whole lines make up a pass, a work-item keeps its position from one pass to the next.
      const bool is_regular = items % in_line == 0;
      const Value run = is_regular ? item : number * items + item;
      const Value line =
          is_regular ? number * (items / in_line) + own_offset(k, {digits[0], {items / in_line, Dim::row, 1}}, Dim::row)
                     : run / in_line;
      const Value position = offset_of(k, {digits[0]}, Dim::column, run, count + items);
      body(contiguous == Dim::column ? At{line, position} : At{position, line});
    });
  };
  const int turns = (count + items - 1) / items;
  if (turns == 1) return k.unroll("_pass", turns, pass);
  k.for_("pass", 0, turns, pass).unroll_by(unrolled_by);
}

}  // namespace kgen::detail::tiles
