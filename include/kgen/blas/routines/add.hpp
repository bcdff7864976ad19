// Plans dest = alpha * src + beta * dest, on evenly spaced matrices or on a list of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "kgen/blas/routines/tiling.hpp"
#include "kgen/kernels/blas/matrix_add.hpp"

namespace kgen::detail::blas {

/// Element (i, j) is at `offset + i * step_i + j * step_j`.
struct Placed {
  Index rows = 0;
  Index columns = 0;
  Index offset = 0;
  Index step_i = 1;
  Index step_j = 0;

  static Placed of(const MatrixOperand& matrix, Index rows, Index columns) {
    return {rows, columns, matrix.offset, 1, matrix.ld};
  }
  static Placed of(const VectorOperand& vector, Index length) { return {length, 1, vector.offset, vector.inc}; }
};

/// A src that is smaller than dest is padded with zeros.
struct AddItem {
  Scalar alpha = 1;
  Placed src;
  Scalar beta = 0;
  Placed dest;

  /// In the order of MatrixAddParameters::fields.
  [[nodiscard]] std::array<Index, 10> fields() const {
    return {dest.rows,  dest.columns, src.rows,    src.columns, src.offset,
            src.step_i, src.step_j,   dest.offset, dest.step_i, dest.step_j};
  }
};

struct AddProblem {
  /// A buffer, its type, and the distance from one matrix to the next if they are not listed.
  struct End {
    Type type;
    Memory memory;
    Index stride = 0;
  };

  End src;
  End dest;
  Band band = {};
  bool real_diagonal = false;
};

/// No item is larger than `item`. With a table, that is all that `item` says.
inline void launch_add(Plan& plan, const AddProblem& add, AddItem item, Index batch,
                       const std::optional<VectorOperand>& table) {
  const Type type = add.src.type;
  blas_kernels::MatrixAddParameters p;
  p.wgs = plan.on_cpu() ? 1 : group_size(plan, 256);
  p.vw = widest_load(plan, plan.on_cpu() ? type : type.arithmetic());
  const auto& kernel =
      plan.kernels("matrix-add", blas_kernels::matrix_add_to, type, p, variant_of(add.dest.type), add.dest.type)[0];
  // A group reads its item's row of the table first, so it takes as many elements as leave the device enough groups.
  const Index share = item.dest.rows * item.dest.columns / (16 * Index{plan.device().compute_units}) * batch;
  const int elements = plan.on_cpu() ? 16384 : power_of_two_covering(share, 4 * p.wgs, 32 * p.wgs);
  const int tile_rows = power_of_two_covering(item.dest.rows, 1, elements);
  const Index down = ceil_div(item.dest.rows, tile_rows);
  const Index across = ceil_div(item.dest.columns, elements / tile_rows);
  const Index most_items = std::max<Index>(1, std::min<Index>(plan.most_groups(0), 1 << 30) / (down * across));
  for (Index first = 0; first < batch; first += most_items) {
    HostArguments arguments{add.src.memory, add.dest.memory, flag(table.has_value()), Memory{},
                            table ? table->offset + first * p.table_width : 0};
    for (const Index field : item.fields()) arguments.emplace_back(field);
    arguments.insert(arguments.end(), {scalar_argument(type, item.alpha), scalar_argument(type, item.beta),
                                       add.src.stride, add.dest.stride, add.band.least, add.band.most,
                                       flag(add.real_diagonal), tile_rows, elements / tile_rows, down, across});
    plan.launch(kernel, {std::min(most_items, batch - first) * down * across}, std::move(arguments));
    item.src.offset += most_items * add.src.stride;
    item.dest.offset += most_items * add.dest.stride;
  }
}

inline void plan_add(Plan& plan, const AddProblem& add, const AddItem& item, Index batch = 1) {
  if (item.dest.rows == 0 || item.dest.columns == 0) return;
  plan.fitted([&] { launch_add(plan, add, item, batch, {}); });
}

/// The bits of a real number in the precision that `type` is computed in.
inline std::int64_t table_word(Type type, double value) {
  std::int64_t wide = 0;
  std::uint32_t narrow = 0;
  const auto rounded = static_cast<float>(value);
  std::memcpy(&wide, &value, sizeof wide);
  std::memcpy(&narrow, &rounded, sizeof narrow);
  return type.real() == f64 ? wide : narrow;
}

/// Each item takes the groups of the largest, so they should be of like size. None may be empty.
inline void plan_listed_add(Plan& plan, const AddProblem& add, const std::vector<AddItem>& items) {
  const auto most = static_cast<std::size_t>(
      std::max<Index>(1, plan.scratch_left(i64) / blas_kernels::MatrixAddParameters::table_width));
  for (std::size_t first = 0; first < items.size(); first += most) {
    const std::size_t count = std::min(most, items.size() - first);
    std::vector<std::int64_t> table;
    AddItem largest;
    for (std::size_t i = first; i < first + count; ++i) {
      const AddItem& item = items[i];
      for (const Index field : item.fields()) table.push_back(field);
      for (const double part : {item.alpha.real(), item.alpha.imag(), item.beta.real(), item.beta.imag()})
        table.push_back(table_word(add.src.type, part));
      largest.dest.rows = std::max(largest.dest.rows, item.dest.rows);
      largest.dest.columns = std::max(largest.dest.columns, item.dest.columns);
    }
    plan.fitted([&] { launch_add(plan, add, largest, static_cast<Index>(count), plan.upload(table)); });
  }
}

}  // namespace kgen::detail::blas
