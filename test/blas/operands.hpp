// Matrices and vectors on the host and the device at once, in buffers that end with their last element.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "backend.hpp"
#include "support/data.hpp"

namespace blas_test {

using kgen::Diagonal;
using kgen::Layout;
using kgen::Op;
using kgen::Side;
using kgen::Triangle;
using Number = std::complex<double>;
using Element = std::function<Number(int i, int j)>;

inline constexpr Number not_a_number{NAN, NAN};

/// What lies before a matrix, and between its columns or rows.
struct Gaps {
  int offset = 0;
  int padding = 0;
};

inline constexpr Gaps awkward{1, 3};

/// A buffer in which `index` places each element (i, j), or gives -1 if it is not stored. All the rest is NaN, which
/// must neither change nor reach a result.
template <class T>
class Stored {
 public:
  using Index = std::function<int(int i, int j)>;

  Stored(int rows, int columns, int offset, int step, Index index)
      : rows_(rows), columns_(columns), offset_(offset), step_(step), index_(std::move(index)) {
    static std::uint32_t seed = 0;
    const std::vector<T> random = kgen::test::random_vector<T>(static_cast<std::size_t>(rows) * columns, ++seed, -1, 1);
    assign([&](int i, int j) { return Number(kgen::test::widen(random[j * rows + i])); });
  }

  /// Replaces the values, and the buffer.
  void assign(const Element& element) {
    std::vector<T> values(values_.size(), kgen::test::number<T>(NAN, NAN));
    each([&](int i, int j, std::size_t at) {
      if (values.size() <= at) values.resize(at + 1, kgen::test::number<T>(NAN, NAN));
      const Number value = element(i, j);
      values[at] = kgen::test::number<T>(value.real(), value.imag());
    });
    values_ = values;
    buffer = upload(values_);
  }

  void lengthen(std::size_t elements) {
    values_.resize(elements, kgen::test::number<T>(NAN, NAN));
    buffer = upload(values_);
  }

  [[nodiscard]] bool stores(int i, int j) const { return index_(i, j) >= 0; }

  void poison() {
    assign([](int, int) { return not_a_number; });
  }

  /// As it was before the call.
  Number operator()(int i, int j = 0) const { return kgen::test::widen(values_.at(index_(i, j))); }
  [[nodiscard]] Number under(Op op, int i, int j) const {
    return op == Op::none ? (*this)(i, j) : op == Op::transpose ? (*this)(j, i) : std::conj((*this)(j, i));
  }

  /// Whether the buffer now holds these elements, each a sum of `terms`, and is otherwise unchanged.
  [[nodiscard]] kgen::test::Comparison holds(const Element& element, int terms = 1) const {
    std::vector<Number> expected;
    for (const T& value : values_) expected.emplace_back(kgen::test::widen(value));
    each([&](int i, int j, std::size_t at) { expected[at] = element(i, j); });
    std::vector<Number> actual;
    for (const T& value : download<T>(buffer)) actual.emplace_back(kgen::test::widen(value));
    actual.resize(expected.size());
    return kgen::test::all_close(actual, expected, kgen::test::tolerance<T>(terms));
  }
  [[nodiscard]] kgen::test::Comparison unchanged() const {
    return holds([this](int i, int j) { return (*this)(i, j); }, 0);
  }

  // NOLINTBEGIN(*-explicit-*)
  operator Matrix() const { return {buffer, offset_, step_}; }
  operator Vector() const { return {buffer, offset_, step_}; }
  operator Packed() const { return {buffer, offset_}; }
  // NOLINTEND(*-explicit-*)

  Buffer buffer;

 private:
  template <class Visit>
  void each(const Visit& visit) const {
    for (int j = 0; j < columns_; ++j) {
      for (int i = 0; i < rows_; ++i) {
        if (index_(i, j) >= 0) visit(i, j, static_cast<std::size_t>(index_(i, j)));
      }
    }
  }

  int rows_;
  int columns_;
  int offset_;
  int step_;
  Index index_;
  std::vector<T> values_;
};

inline bool in_triangle(Triangle triangle, int i, int j) { return triangle == Triangle::upper ? i <= j : i >= j; }

template <class T>
Stored<T> matrix(Layout layout, int rows, int columns, Gaps gaps = {}, const std::function<bool(int, int)>& kept = {}) {
  const bool by_rows = layout == Layout::row_major;
  const int ld = std::max(1, by_rows ? columns : rows) + gaps.padding;
  return {rows, columns, gaps.offset, ld,
          [=](int i, int j) { return kept && !kept(i, j) ? -1 : gaps.offset + (by_rows ? i * ld + j : j * ld + i); }};
}

/// One whose `op` is rows x columns.
template <class T>
Stored<T> operand(Layout layout, Op op, int rows, int columns, Gaps gaps = {}) {
  if (op != Op::none) std::swap(rows, columns);
  return matrix<T>(layout, rows, columns, gaps);
}

template <class T>
Stored<T> triangular(Layout layout, Triangle triangle, int n, Gaps gaps = {}) {
  return matrix<T>(layout, n, n, gaps, [=](int i, int j) { return in_triangle(triangle, i, j); });
}

template <class T>
Stored<T> packed(Layout layout, Triangle triangle, int n, int offset) {
  std::vector<int> places(static_cast<std::size_t>(n) * n, -1);
  int next = offset;
  for (int line = 0; line < n; ++line) {
    for (int along = 0; along < n; ++along) {
      const auto [i, j] = layout == Layout::row_major ? std::pair(line, along) : std::pair(along, line);
      if (in_triangle(triangle, i, j)) places[j * n + i] = next++;
    }
  }
  return {n, n, offset, 0, [=](int i, int j) { return places[j * n + i]; }};
}

/// Each column, or each row of a row-major matrix, holds its diagonals in turn.
template <class T>
Stored<T> banded(Layout layout, int rows, int columns, int below, int above, Gaps gaps = {}) {
  const int ld = below + above + 1 + gaps.padding;
  Stored<T> band(rows, columns, gaps.offset, ld, [=](int i, int j) {
    if (i - j > below || j - i > above) return -1;
    return gaps.offset + (layout == Layout::row_major ? i * ld + below + j - i : j * ld + above + i - j);
  });
  band.lengthen(gaps.offset + (layout == Layout::row_major ? rows : columns) * ld - gaps.padding);
  return band;
}

template <class T>
Stored<T> vector(int length, int inc = 1, int offset = 0) {
  return {length, 1, offset, inc, [=](int i, int) { return offset + (inc < 0 ? length - 1 - i : i) * std::abs(inc); }};
}

/// Scalars that every precision holds exactly.
template <class T>
inline const T alpha = kgen::test::number<T>(1.25, -0.5);
template <class T>
inline const T beta = kgen::test::number<T>(-0.75, 0.25);

template <class T>
Number wide(const T& value) {
  return kgen::test::widen(value);
}

inline Number sum(int terms, const std::function<Number(int)>& term) {
  Number total = 0;
  for (int p = 0; p < terms; ++p) total += term(p);
  return total;
}

inline constexpr std::array layouts{Layout::col_major, Layout::row_major};
inline constexpr std::array ops{Op::none, Op::transpose, Op::conjugate_transpose};
inline constexpr std::array triangles{Triangle::upper, Triangle::lower};
inline constexpr std::array sides{Side::left, Side::right};

}  // namespace blas_test
