// A work-group fills a tile together.
//
//   kgen::load_tile(k, tile, {rows, columns, 16}, [&](Value row, Value column) { return src[row * ld + column]; });
//   k.barrier();
#pragma once

#include <optional>
#include <vector>

#include "kgen/blocks/share.hpp"
#include "kgen/kgen.hpp"

namespace kgen {

/// A tile's size in its own elements, which may be vectors, and how the work-group spreads over it. All are constants.
struct TileSpread {
  Operand rows;
  Operand columns;
  /// Whatever its own shape, the group forms rows of this many work-items.
  Operand across;
  /// How they divide a row of the tile. Its rows are always dealt in runs.
  Deal deal = Deal::interleaved;
  /// For a helper, which has no work-group of its own: that of the kernels that call it.
  std::optional<WorkGroup> group = {};
};

/// Calls `visit(row, column)` so that each element falls to exactly one work-item of the group. The loops are
/// unrolled, and guarded only if the sizes do not divide evenly. The kernel needs a fixed work-group size.
template <class Visit>
void for_each_in_tile(Builder& k, const TileSpread& spread, const Visit& visit) {
  const Location where = spread.rows.where();
  const auto sizes_of = [&](const WorkGroup& given) {
    return std::vector<Value>{k.literal(i32, given.x), k.literal(i32, given.y), k.literal(i32, given.z)};
  };
  const std::vector<Value> group = spread.group ? sizes_of(*spread.group) : k.work_group();
  if (group.empty()) throw DslError(where, "sharing a tile needs a WorkGroup: the kernel's, or TileSpread::group");
  const Value rows = k.literal(i32, spread.rows);
  const Value columns = k.literal(i32, spread.columns);
  const Value across = k.literal(i32, spread.across);
  const Value items = group[0] * group[1] * group[2];
  if (rows.known() < 1 || columns.known() < 1 || across.known() < 1 || across.known() > items.known()) {
    throw DslError(where, "a tile's rows, columns and `across` are positive constants, and `across` fits the group");
  }
  const Value down = items / across;
  const bool even_rows = (rows % down).known() == 0;
  const bool even_columns = (columns % across).known() == 0;
  const bool everyone_works = (items % across).known() == 0;
  const Value rows_each = even_rows ? rows / down : ceil_div(rows, down);
  const Value columns_each = even_columns ? columns / across : ceil_div(columns, across);

  const Value y = group[2].known() == 1 ? k.local_id(1) : k.local_id(2) * group[1] + k.local_id(1);
  k.unroll({"_c", columns_each}, {"_r", rows_each}, [&](Value c, Value r) {
    const Value item = k.let("item", y * group[0] + k.local_id(0));
    const Value row = k.let("row", Share{item / across, down, rows_each, Deal::runs}(r));
    const Value column = k.let("column", Share{item % across, across, columns_each, spread.deal}(c));
    k.if_(((even_rows && everyone_works) || row < rows) && (even_columns || column < columns),
          [&] { visit(row, column); });
  });
}

/// Stores `read(row, column)` to each element of a two-dimensional tile. The barrier is the caller's.
template <class Read>
void load_tile(Builder& k, const Pointer& tile, const TileSpread& spread, const Read& read) {
  for_each_in_tile(k, spread, [&](Value row, Value column) { tile(row, column) = read(row, column); });
}

}  // namespace kgen
