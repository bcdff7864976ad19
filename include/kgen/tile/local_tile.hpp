// A matrix in local memory, arranged so that its usual readers have no bank conflicts.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "kgen/tile/tensor.hpp"
#include "kgen/tile/tiled_mma.hpp"

namespace kgen {
namespace detail::tiles {

struct ProductLog;

/// How a tile avoids bank conflicts. A row whose bytes are no multiple of 32 spreads over the banks as it is.
///
/// For ldmatrix, wgmma and TMA, any other is swizzled. The contiguous axis is cut into boxes, which follow one another,
/// and a box has one line for each index of the other axis. A line's 16-byte chunks are permuted by its number.
///
/// Elsewhere it is padded by 16 bytes, which keeps addresses at constant distances and so saves registers.
struct Arrangement {
  Arrangement(Type type, TileShape shape, Dim contiguous, const Isa& isa)
      : bytes(static_cast<int>(type.bytes())), lines(shape.along(other(contiguous))), line(shape.along(contiguous)) {
    const int line_bytes = std::min(128, line * bytes & -(line * bytes));
    if (line_bytes >= 32 && !isa.has_ldmatrix) line += 16 / bytes;
    elements = lines * line;
    is_swizzled = line_bytes >= 32 && isa.has_ldmatrix && lines % 8 == 0;
    if (is_swizzled) line = line_bytes / bytes;
  }

  int bytes;
  int lines;
  /// The elements in a line.
  int line;
  int elements = 0;
  bool is_swizzled = false;

  [[nodiscard]] int line_bytes() const { return line * bytes; }
  [[nodiscard]] int boxes() const { return elements / (lines * line); }
  /// From one stage of a pipeline to the next.
  [[nodiscard]] int stage_elements() const { return (elements * bytes + 127) / 128 * 128 / bytes; }

  [[nodiscard]] Value offset(const Value& number, const Value& position) const {
    if (!is_swizzled) return number * line + position;
    const Value in_line = boxes() == 1 ? position : position & (line - 1);
    const Value turn = (number >> __builtin_ctz(128 / line_bytes()) & (line_bytes() / 16 - 1)) * (16 / bytes);
    const Value in_box = number * line + (in_line ^ turn);
    return boxes() == 1 ? in_box : (position & -line) * lines + in_box;
  }
};

/// What a LocalTile is a view of.
struct LocalStore {
  Pointer memory;
  Value start;
  Arrangement arrangement;
  Isa isa;
  int items;
  /// Where a pipeline with TMA notes the products that read this.
  ProductLog* log = nullptr;
  /// For wgmma: the address of `memory`, if that has been worked out ahead.
  std::optional<Value> address = std::nullopt;
};

inline Pointer declare_local(Builder& k, const Name& name, Type type, int elements, const Isa& isa) {
  // The hardware permutes chunks by their address, in a pattern of 1,024 bytes.
  return k.local_tile(name, type, elements, {}, Align{isa.has_tma && !isa.is_emulated ? 1024U : 16U});
}

}  // namespace detail::tiles

/// Copies and views share its memory. As with any local memory, put a barrier between writing it and reading it.
class LocalTile {
 public:
  /// `mma` says which work-items share it, and which instructions may read it.
  LocalTile(Builder& k, const Name& name, Type type, TileShape shape, const TiledMma& mma, Dim contiguous = Dim::column)
      : LocalTile(declare(k, name, type, shape, mma, contiguous), contiguous, shape) {}

  LocalTile(const detail::tiles::LocalStore& store, Dim contiguous, TileShape shape)
      : store_(store), contiguous_(contiguous), shape_(shape) {}

  [[nodiscard]] Type type() const { return store_.memory.type(); }
  [[nodiscard]] TileShape shape() const { return shape_; }
  /// The index along which runs of 16 bytes are neighbours in memory.
  [[nodiscard]] Dim contiguous() const { return contiguous_; }

  Ref operator()(const Operand& row, const Operand& column) const {
    return store_.memory[{kgen_offset(row, column), row.where()}];
  }

  [[nodiscard]] LocalTile transposed() const {
    LocalTile view = *this;
    view.contiguous_ = detail::tiles::other(contiguous_);
    view.shape_ = {shape_.columns, shape_.rows};
    return view;
  }

  /// A part of it. The origin is a multiple of the shape.
  [[nodiscard]] LocalTile tile(const Origin& origin, TileShape shape) const {
    for (const Dim dim : {Dim::row, Dim::column}) {
      const std::int64_t first = (dim == Dim::row ? origin.row : origin.column).known().value_or(0);
      if (shape.along(dim) < 1 || first < 0 || first % shape.along(dim) != 0 ||
          first + shape.along(dim) > shape_.along(dim)) {
        detail::refuse(origin.row.where(), {"a part of ", shape.text(), " must lie inside this tile of ", shape_.text(),
                                            ", at a multiple of its own shape"});
      }
    }
    LocalTile view(store_, contiguous_, shape);
    view.origin_.emplace(in_memory_order(origin.row, origin.column));
    view.granule_ = std::min(kgen_granule(), shape.along(contiguous_) & -shape.along(contiguous_));
    return view;
  }

  [[nodiscard]] const detail::tiles::LocalStore& kgen_store() const { return store_; }
  [[nodiscard]] Value kgen_offset(const Operand& row, const Operand& column) const {
    const std::array<Value, 2> at = in_memory_order(row, column);
    return store_.start + store_.arrangement.offset(at[0], at[1]);
  }
  /// The same in chunks of 16 bytes, before the swizzle. Each term is divided apart, so that constants stay constants.
  [[nodiscard]] Value kgen_chunk(const Operand& row, const Operand& column) const {
    const detail::tiles::Arrangement& arrangement = store_.arrangement;
    const std::array<Value, 2> at = in_memory_order(row, column);
    const int shift = __builtin_ctz(16 / arrangement.bytes);
    const Value along = (at[1] & -arrangement.line) * arrangement.lines + (at[1] & (arrangement.line - 1));
    return (store_.start >> shift) + at[0] * (arrangement.line >> shift) + (along >> shift);
  }
  [[nodiscard]] bool kgen_starts_its_lines() const { return !origin_ || (*origin_)[1].known() == 0; }
  /// The most elements that are aligned neighbours, from any multiple of that number on.
  [[nodiscard]] int kgen_granule() const {
    const detail::tiles::Arrangement& arrangement = store_.arrangement;
    return std::min({granule_, 16 / arrangement.bytes, arrangement.line & -arrangement.line});
  }

 private:
  static detail::tiles::LocalStore declare(Builder& k, const Name& name, Type type, TileShape shape,
                                           const TiledMma& mma, Dim contiguous) {
    using namespace detail::tiles;
    const Isa& isa = mma.instruction().isa;
    require_items(k, mma.work_items(), isa, name.where());
    if (type.lanes() > 1 || !(type.is_integer() || type.is_floating()) || contiguous == Dim::none || shape.rows < 1 ||
        shape.columns < 1 || shape.rows > 4096 || shape.columns > 4096)
      detail::refuse(name.where(),
                     {"a LocalTile holds real scalars, by rows or by columns, with sides from 1 to 4096"});
    const Arrangement arrangement(type, shape, contiguous, isa);
    return {declare_local(k, name, type, arrangement.elements, isa), k.literal(i32, 0), arrangement, isa,
            mma.work_items()};
  }

  /// The line, and the position along it, in the whole tile.
  [[nodiscard]] std::array<Value, 2> in_memory_order(const Operand& row, const Operand& column) const {
    const auto index = [&](const Operand& given, std::size_t side) {
      const Value own(detail::coerce(*detail::data_of(Operand(store_.start)).expr->owner, given, i32));
      return origin_ ? (*origin_)[side] + own : own;
    };
    const bool by_rows = contiguous_ == Dim::column;
    return {index(by_rows ? row : column, 0), index(by_rows ? column : row, 1)};
  }

  detail::tiles::LocalStore store_;
  Dim contiguous_;
  TileShape shape_;
  std::optional<std::array<Value, 2>> origin_;
  int granule_ = 16;
};

}  // namespace kgen
