// A matrix whose elements are spread over the registers of a work-group.
#pragma once

#include <optional>
#include <string>

#include "kgen/tile/layout.hpp"

namespace kgen {

class Tile;

namespace detail::tiles {

/// One register of a layout in an unrolled loop: number `counter * stride + first`, with `counter` below `count`.
struct Slot {
  const TileLayout* layout;
  Value counter;
  int count;
  int stride = 1;
  int first = 0;
  /// The author's line, for errors.
  Location where = {};
  /// It is looked up in a larger tile, this many rows and columns further on.
  std::optional<TileShape> shift = std::nullopt;
};

/// The elements of this type that a register holds.
inline int packing(Type type) { return type.bytes() < 4 ? 4 / static_cast<int>(type.bytes()) : 1; }

/// The register of `to` that holds a slot's element. An extent of 1 is broadcast. Nothing if another work-item has it.
inline std::optional<Value> register_for(const Builder& k, const TileLayout& to, const Slot& slot) {
  const TileLayout& from = *slot.layout;
  const TileShape shape = to.shape();
  if (from.item_count() != to.item_count()) return std::nullopt;
  std::vector<int> numbers(slot.count);
  for (const Dim dim : {Dim::row, Dim::column}) {
    if (shape.along(dim) == 1) continue;
    const int extent = from.shape().along(dim);
    const int shift = slot.shift ? slot.shift->along(dim) : 0;
    if (shape.along(dim) != extent && !slot.shift) return std::nullopt;
    for (int item = 0; item < to.item_count(); ++item) {
      if (offset_of(from.items, dim, item) != offset_of(to.items, dim, item)) return std::nullopt;
    }
    const Digits to_register = inverse(to.registers, to.items, dim);
    for (int i = 0; i < slot.count; ++i) {
      const int index = shift + offset_of(from.registers, dim, i * slot.stride + slot.first);
      const int number = offset_of(to_register, dim, index);
      if (index < 0 || offset_of(to.registers, dim, number) != index) return std::nullopt;
      numbers[i] += number;
    }
  }
  return tabulated(k, slot.counter, slot.count, [&](int i) { return numbers[i]; });
}

}  // namespace detail::tiles

/// The element that `for_each` or `copy` has reached, counted from the tile's corner.
struct At {
  Value row;
  Value column;
  /// Lets `tile[at]` find the element's register. There is none if no tile of registers is being visited.
  std::optional<detail::tiles::Slot> kgen_slot = std::nullopt;

  /// The same element of a larger tile, in which the visited one starts at this row and column.
  [[nodiscard]] At shifted(int rows, int columns) const {
    std::optional<detail::tiles::Slot> slot = kgen_slot;
    if (slot) {
      const TileShape before = slot->shift.value_or(TileShape{0, 0});
      slot->shift = {before.rows + rows, before.columns + columns};
    }
    return {row + rows, column + columns, slot};
  }
};

/// Copies share its registers. Every work-item of the group must reach each call that takes one.
class Tile {
 public:
  /// Its elements are not set.
  Tile(Builder& k, const Name& name, Type type, const TileLayout& layout)
      : k_(k), type_(type), layout_(layout), registers_(declare(k, name, type, layout)) {}

  Tile(Builder& k, const Name& name, Type type, const TileLayout& layout, const Operand& initial)
      : Tile(k, name, type, layout) {
    require_unpacked(name.where());
    k.unroll("_r", layout.register_count(), [&](Value r) { registers_[r] = initial; });
    const detail::OperandData& number = detail::data_of(initial);
    if (number.expr == nullptr && number.real == 0) zeroing_ = detail::recorder_of(k).scope(name.where()).block->back();
  }

  /// A new tile with the same elements.
  Tile(Builder& k, const Name& name, const Tile& other) : Tile(k, name, other.type_, other.layout_) {
    k.unroll("_r", registers_.shape()[0], [&](Value r) { registers_[r] = other.registers_[r]; });
  }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const TileLayout& layout() const { return layout_; }
  [[nodiscard]] TileShape shape() const { return layout_.shape(); }
  /// The layout of a tile with one element for each row, or for each column.
  [[nodiscard]] TileLayout per_row() const { return layout_.without(Dim::column); }
  [[nodiscard]] TileLayout per_column() const { return layout_.without(Dim::row); }
  /// That of a tile in which each work-item has an element for its own part of each row.
  [[nodiscard]] TileLayout per_part_of_row() const { return layout_.one_each(Dim::column); }
  /// In the layout's order. A type narrower than 32 bits is packed into `uint`s.
  [[nodiscard]] const Pointer& registers() const { return registers_; }
  [[nodiscard]] bool is_packed() const { return type_.bytes() < 4; }

  /// The same registers, with rows and columns exchanged.
  [[nodiscard]] Tile transposed() const {
    Tile view = *this;
    view.layout_ = layout_.transposed();
    return view;
  }

  /// The same element of this tile. If it has one row or one column, that serves them all.
  Ref operator[](const At& at) const {
    const Location where = at.kgen_slot ? at.kgen_slot->where : detail::data_of(Operand(at.row)).expr->where;
    require_unpacked(where);
    if (!at.kgen_slot) detail::refuse(where, {"a Tile can be indexed only while another Tile is being visited"});
    const std::optional<Value> number = detail::tiles::register_for(k_, layout_, *at.kgen_slot);
    if (!number) {
      detail::refuse(where, {"'", name(), "' does not hold this element in this work-item: its layout is ",
                             layout_.text(), ", and that of the tile being visited is ", at.kgen_slot->layout->text()});
    }
    return registers_[{*number, where}];
  }

  [[nodiscard]] const detail::Symbol* kgen_symbol() const { return detail::data_of(Operand(registers_)).expr->object; }
  /// The statement that set every element to zero, if it started so.
  [[nodiscard]] const detail::Stmt* kgen_zeroing() const { return zeroing_; }

 private:
  static Pointer declare(Builder& k, const Name& name, Type type, const TileLayout& layout) {
    using namespace detail::tiles;
    layout.check(name.where());
    require_items(k, layout.item_count(), layout.isa, name.where());
    if (type.lanes() > 1 || !(type.is_integer() || type.is_floating()))
      detail::refuse(name.where(), {"a Tile holds real scalars, not ", type.name()});
    if (layout.register_count() % packing(type) != 0) {
      detail::refuse(name.where(), {"a Tile of ", type.name(), " is packed into words, which the layout ",
                                    layout.text(), " does not fill"});
    }
    return k.registers(name, packing(type) > 1 ? u32 : type, layout.register_count() / packing(type));
  }

  [[nodiscard]] const std::string& name() const { return kgen_symbol()->name; }
  void require_unpacked(Location where) const {
    if (is_packed()) detail::refuse(where, {"'", name(), "' is packed, so only copy() and mma() reach its elements"});
  }

  Builder& k_;
  Type type_;
  TileLayout layout_;
  Pointer registers_;
  const detail::Stmt* zeroing_ = nullptr;
};

namespace detail::tiles {

/// Where this work-item's first element lies.
inline At first_element(const Builder& k, const TileLayout& layout) {
  return {own_offset(k, layout.items, Dim::row), own_offset(k, layout.items, Dim::column)};
}

inline At element_at(const Builder& k, const At& first, Slot slot, Location where) {
  const auto index = [&](Dim dim) {
    const std::optional<Value> in_item = tabulated(k, slot.counter, slot.count, [&](int i) {
      return offset_of(slot.layout->registers, dim, i * slot.stride + slot.first);
    });
    if (!in_item) refuse(where, {"the layout ", slot.layout->text(), " splits a word between two of its digits"});
    return (dim == Dim::row ? first.row : first.column) + *in_item;
  };
  slot.where = where;
  return {index(Dim::row), index(Dim::column), slot};
}

}  // namespace detail::tiles

/// Visits each element that this work-item holds, in an unrolled loop.
inline void for_each(Builder& k, const Tile& tile, detail::Callback<void(At)> body, Location where = Location::here()) {
  const int count = tile.layout().register_count();
  const At first = detail::tiles::first_element(k, tile.layout());
  k.unroll({"_r", where}, count, [&](Value r) {
    body(detail::tiles::element_at(k, first, {&tile.layout(), r, count}, where));
  });
}

}  // namespace kgen
