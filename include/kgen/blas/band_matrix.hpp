// A matrix of level 2 once it is checked, whether it is stored in full, as a band or packed.
#pragma once

#include <algorithm>

#include "kgen/blas/operand.hpp"

namespace kgen::detail::blas {

/// Element (i, j) is at `column(j) + i`, if the band holds it.
struct BandMatrix {
  /// Only the band's elements need lie in the buffer.
  MatrixOperand stored;
  Index m = 0;
  Index n = 0;
  Band band = {};
  /// Each step from one column to the next is this much longer than the one before.
  Index growth = 0;

  static BandMatrix packed(MatrixOperand stored, Index n, Triangle triangle) {
    const bool upper = triangle == Triangle::upper;
    stored.ld = upper ? 1 : n - 1;
    return {stored, n, n, Band::of(triangle), upper ? 1 : -1};
  }

  /// From BLAS's storage, in which each diagonal is a row.
  static BandMatrix banded(const MatrixOperand& stored, Index m, Index n, Index below, Index above) {
    return {{stored.memory, stored.offset + above, stored.ld - 1}, m, n, {-above, below}};
  }

  [[nodiscard]] Index column(Index j) const { return stored.offset + j * stored.ld + growth * (j * (j - 1) / 2); }

  /// The band's limits, no further out than the matrix reaches.
  [[nodiscard]] Index least() const { return std::max(band.least, -n); }
  [[nodiscard]] Index most() const { return std::min(band.most, m); }
  /// No row or column has more elements.
  [[nodiscard]] Index width() const { return std::clamp<Index>(most() - least() + 1, 0, std::max(m, n)); }

  [[nodiscard]] BandMatrix block(Index row, Index first_column, Index rows, Index columns) const {
    const Index shift = first_column - row;
    return {{stored.memory, column(first_column) + row, stored.ld + growth * first_column},
            rows,
            columns,
            {band.least + shift, band.most + shift},
            growth};
  }

  /// Of a square, the part of this triangle that lies off the diagonal.
  [[nodiscard]] BandMatrix strictly(Triangle triangle) const {
    BandMatrix part = *this;
    part.band = triangle == Triangle::lower ? Band{1, band.most} : Band{band.least, -1};
    return part;
  }

  /// The indices of the first and the last element that it holds. It must have one.
  [[nodiscard]] Index lowest() const {
    const Index j = std::max<Index>(0, -most());
    return column(j) + std::max<Index>(0, j + least());
  }
  [[nodiscard]] Index highest() const {
    const Index j = std::min(n - 1, m - 1 - least());
    return column(j) + std::min(m - 1, j + most());
  }
};

}  // namespace kgen::detail::blas
