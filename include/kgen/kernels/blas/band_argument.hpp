// One description of every storage of level 2: full, banded or packed, and a whole matrix or a triangle.
#pragma once

#include <utility>

#include "kgen/blocks/scaling.hpp"
#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

/// How a product uses the stored matrix, or its transpose.
enum class Pass { none, plain, conjugated };

/// The indices from `begin` up to `end`.
struct Range {
  Value begin;
  Value end;
};

/// Sharer number `way` of `ways` takes every so many terms of a sum.
struct Sharer {
  Value way;
  Value ways;
};

class BandArgument {
 public:
  BandArgument(Builder& k, Type real)
      : m(k.scalar("m", i64)),
        n(k.scalar("n", i64)),
        buffer(k.input("a", real)),
        offset(k.scalar("a_offset", i64)),
        ld(k.scalar("a_ld", i64)),
        growth(k.scalar("a_growth", i64)),
        least(k.scalar("least", i64)),
        most(k.scalar("most", i64)),
        straight(k.scalar("straight", i32)),
        transposed(k.scalar("transposed", i32)),
        k_(k) {
    k.describe(
        "A is m x n, and holds the elements with least <= i - j <= most. Element (i, j) is at\n"
        "a_offset + j * a_ld + a_growth * j * (j - 1) / 2 + i. `straight` says how A takes part, and `transposed` how\n"
        "its transpose does: 0 is not at all, 1 as it is, and 2 conjugated.");
  }

  /// Where element (0, j) is, or would be.
  [[nodiscard]] Value column(const Value& j) const { return offset + j * ld + growth * ((j * (j - 1)) >> 1); }
  [[nodiscard]] Value operator()(const Value& i, const Value& j) const { return buffer[column(j) + i]; }

  [[nodiscard]] Range columns_of_row(const Value& i) const { return {max(i - most, 0), min(i - least + 1, n)}; }
  [[nodiscard]] Range rows_of_columns(const Value& first, const Value& last) const {
    return {max(first + least, 0), min(last + most + 1, m)};
  }

  [[nodiscard]] static Value conjugated(const Value& pass, const Value& value) {
    return conj_if(pass == static_cast<int>(Pass::conjugated), value);
  }

  /// Adds a sharer's terms of element i of the product with x. Only the elements of x in `within` take part.
  void add_terms(const Var& sum, const Value& i, const VectorArgument& x, const Range& within,
                 const Sharer& sharer) const {
    const auto add = [&](const Value& pass, const Range& range, const auto& element) {
      k_.if_(pass != 0, [&] {
        const Value end = k_.let("end", min(range.end, within.end));
        k_.for_("p", max(range.begin, within.begin) + sharer.way, end, sharer.ways, [&](Value p) {
            sum = multiply_add(conjugated(pass, element(p)), x[p], sum);
          }).assume_no_overflow();
      });
    };
    add(straight, columns_of_row(i), [&](const Value& p) { return (*this)(i, p); });
    add(transposed, rows_of_columns(i, i), [&](const Value& p) { return (*this)(p, i); });
  }

  const Value m;
  const Value n;
  const Pointer buffer;
  const Value offset;
  const Value ld;
  const Value growth;
  const Value least;
  const Value most;
  const Value straight;
  const Value transposed;

 private:
  Builder& k_;
};

/// The sums that band-sweep leaves: of the rows within each panel of columns, and of the columns within each layer of
/// rows. The sizes of both are powers of two.
class SweptArgument {
 public:
  SweptArgument(Builder& k, Type real, Access access)
      : panel_shift(k.scalar("panel_shift", i32)),
        layer_shift(k.scalar("layer_shift", i32)),
        row_sums_(array_argument(k, "row_sums", real.arithmetic(), access)),
        row_sums_ld_(k.scalar("row_sums_ld", i64)),
        column_sums_(array_argument(k, "column_sums", real.arithmetic(), access)),
        column_sums_ld_(k.scalar("column_sums_ld", i64)) {}

  [[nodiscard]] Pointer of_panel(const Value& panel) const { return row_sums_ + panel * row_sums_ld_; }
  [[nodiscard]] Pointer of_layer(const Value& layer) const { return column_sums_ + layer * column_sums_ld_; }

  const Value panel_shift;
  const Value layer_shift;

 private:
  Pointer row_sums_;
  Value row_sums_ld_;
  Pointer column_sums_;
  Value column_sums_ld_;
};

}  // namespace kgen::blas_kernels
