// matmul and solve_triangular. The last two axes of a view are a matrix, and the others broadcast as NumPy's do.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "python/src/job.hpp"

namespace kgen::python {

/// A view's matrices as BLAS takes them.
struct Stored {
  Layout layout;
  Index ld;

  /// The steps along a column and along a row.
  [[nodiscard]] Index down() const { return layout == Layout::row_major ? ld : 1; }
  [[nodiscard]] Index across() const { return layout == Layout::row_major ? 1 : ld; }
};

/// In the layout `liked`, if both would do.
inline std::optional<Stored> stored(const View& view, Layout liked = Layout::row_major) {
  const Index rows = view.size_from_end(1);
  const Index columns = view.size_from_end(0);
  if (view.is_empty()) return Stored{liked, std::max<Index>({rows, columns, 1})};
  if (!view.is_aligned() || !view.runs_forwards()) return std::nullopt;
  for (const bool by_rows : {liked == Layout::row_major, liked != Layout::row_major}) {
    const Index length = by_rows ? columns : rows;
    const Index ld = (by_rows ? rows : columns) == 1 ? length : view.step_from_end(by_rows ? 1 : 0);
    if ((length == 1 || view.step_from_end(by_rows ? 0 : 1) == 1) && ld >= length)
      return Stored{by_rows ? Layout::row_major : Layout::col_major, ld};
  }
  return std::nullopt;
}

/// Stages the view if it must, or if BLAS cannot take it.
inline Stored make_stored(Job& job, View& view, Use use, Layout liked, bool must_stage = false) {
  if (const std::optional<Stored> found = stored(view, liked); found && !must_stage) return *found;
  job.stage(view, use);
  return stored(view, liked).value();  // NOLINT(bugprone-unchecked-optional-access): a dense view is stored
}

/// The shape of the axes before the matrices.
inline Shape batch_shape(const Job& job, const View& a, const View& b) {
  Shape shape;
  for (std::size_t axis = std::max(a.rank(), b.rank()); axis-- > 2;) {
    const Index x = a.size_from_end(axis);
    const Index y = b.size_from_end(axis);
    if (x != y && x != 1 && y != 1) job.refuse(a.text() + " and " + b.text() + ", whose batches do not broadcast");
    shape.push_back(x == 1 ? y : x);
  }
  return shape;
}

/// With strides in elements. `c` has the whole batch.
inline std::vector<Axis> batch_axes(const View& a, const View& b, const View& c) {
  std::vector<Axis> axes;
  for (std::size_t axis = c.rank(); axis-- > 2;)
    axes.push_back({c.size_from_end(axis), {a.step_from_end(axis), b.step_from_end(axis), c.step_from_end(axis)}});
  return merged(std::move(axes));
}

/// Calls `visit` with the three offsets of each point of the axes.
template <class Visit>
void for_each_item(const std::vector<Axis>& axes, const Visit& visit) {
  Index count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  for (Index item = 0; item < count; ++item) {
    std::array<Index, 3> offsets{};
    Index rest = item;
    for (const Axis& axis : axes) {
      for (std::size_t i = 0; i < 3; ++i) offsets[i] += rest % axis.size * axis.strides[i];
      rest /= axis.size;
    }
    visit(offsets);
  }
}

inline RawOperand operand(const View& view, Index further, Index step, Index stride = 0) {
  if (view.is_empty()) return {nullptr, 0, step, 0};
  return {view.buffer, view.offset / view.item() + further, step, stride};
}

inline Shape product_shape(const Job& job, const View& a, const View& b) {
  if (a.rank() == 0 || b.rank() == 0) job.refuse(a.text() + " and " + b.text() + ", but neither may be a scalar");
  const Index k = b.size_from_end(b.rank() == 1 ? 0 : 1);
  if (a.size_from_end(0) != k) {
    job.refuse(a.text() + " and " + b.text() + ", but the inner sizes " + std::to_string(a.size_from_end(0)) + " and " +
               std::to_string(k) + " differ");
  }
  Shape shape = batch_shape(job, a, b);
  if (a.rank() > 1) shape.push_back(a.size_from_end(1));
  if (b.rank() > 1) shape.push_back(b.size_from_end(0));
  return shape;
}

inline void matmul(Job& job, Scalar alpha, View a, View b, Scalar beta, View c) {
  job.require_suits("alpha", alpha, c.type);
  job.require_suits("beta", beta, c.type);
  if (c.is_empty()) return;
  if (b.rank() == 1) {
    b.insert_axis(1);
    c.insert_axis(c.rank());
  }
  if (a.rank() == 1) {
    a.insert_axis(0);
    c.insert_axis(c.rank() - 1);
  }
  Index m = c.size_from_end(1);
  const Index n = c.size_from_end(0);
  const Index k = a.size_from_end(0);
  const Stored in_a = make_stored(job, a, Use::read, Layout::row_major);
  const Stored in_b = make_stored(job, b, Use::read, Layout::row_major);
  const Stored in_c = make_stored(job, c, beta == 0.0 ? Use::written : Use::both, Layout::row_major,
                                  may_overlap(c, a) || may_overlap(c, b));
  const auto op = [](const Stored& matrix, Layout layout) {
    return matrix.layout == layout ? Op::none : Op::transpose;
  };

  // One call takes the longest axis of the batch.
  std::vector<Axis> axes = batch_axes(a, b, c);
  Axis batch{1, {}};
  if (!axes.empty()) {
    const auto longest = std::max_element(axes.begin(), axes.end(), [](auto& x, auto& y) { return x.size < y.size; });
    batch = *longest;
    axes.erase(longest);
  }
  const bool stacks_rows = in_a.layout == Layout::row_major && in_c.layout == Layout::row_major &&
                           batch.strides == std::array<Index, 3>{m * in_a.ld, 0, m * in_c.ld};
  if (stacks_rows) m *= std::exchange(batch.size, 1);
  for_each_item(axes, [&](const std::array<Index, 3>& at) {
    job.run(c.type, [&](const Call& call) {
      if (batch.size == 1 && k > 0 && n == 1) {
        return call.gemv(in_a.layout, Op::none, m, k, alpha, operand(a, at[0], in_a.ld), operand(b, at[1], in_b.down()),
                         beta, operand(c, at[2], in_c.down()));
      }
      if (batch.size == 1 && k > 0 && m == 1) {
        return call.gemv(in_b.layout, Op::transpose, k, n, alpha, operand(b, at[1], in_b.ld),
                         operand(a, at[0], in_a.across()), beta, operand(c, at[2], in_c.across()));
      }
      return call.gemm({in_c.layout, op(in_a, in_c.layout), op(in_b, in_c.layout), m, n, k, alpha,
                        operand(a, at[0], in_a.ld, batch.strides[0]), operand(b, at[1], in_b.ld, batch.strides[1]),
                        beta, operand(c, at[2], in_c.ld, batch.strides[2]), batch.size});
    });
  });
}

inline Shape solution_shape(const Job& job, const View& a, const View& b) {
  if (a.rank() < 2 || a.size_from_end(0) != a.size_from_end(1)) job.refuse(a.text() + ", which is not square");
  return product_shape(job, a, b);
}

inline void solve_triangular(Job& job, View a, View b, View x, Triangle triangle, Op op, Diagonal diagonal) {
  if (x.is_empty()) return;
  if (b.rank() == 1) {
    b.insert_axis(1);
    x.insert_axis(x.rank());
  }
  if (op == Op::conjugate_transpose && !a.type.is_complex()) op = Op::transpose;
  Stored in_a = make_stored(job, a, Use::read, Layout::row_major, may_overlap(a, x));
  Stored in_x = make_stored(job, x, Use::written, in_a.layout);
  // Seen in the other layout, A is its transpose. BLAS has no conjugate without one, so then both become row-major.
  if (op == Op::conjugate_transpose && in_a.layout != in_x.layout) {
    in_a = make_stored(job, a, Use::read, Layout::row_major, in_a.layout != Layout::row_major);
    in_x = make_stored(job, x, Use::written, Layout::row_major, in_x.layout != Layout::row_major);
  }
  if (in_a.layout != in_x.layout) {
    op = op == Op::none ? Op::transpose : Op::none;
    triangle = triangle == Triangle::upper ? Triangle::lower : Triangle::upper;
  }
  if (!is_same(b, x)) {
    if (may_overlap(b, x)) job.stage(b, Use::read);
    while (b.rank() < x.rank()) b.insert_axis(0);
    for (std::size_t i = 0; i < x.rank(); ++i) b.strides[i] = b.shape[i] == 1 ? 0 : b.strides[i];
    b.shape = x.shape;
    job.copy(b, x);
  }
  constexpr auto solve = detail::blas::Triangular::solve;
  const Index n = x.size_from_end(1);
  const Index columns = x.size_from_end(0);
  for_each_item(batch_axes(a, x, x), [&](const std::array<Index, 3>& at) {
    const RawOperand matrix = operand(a, at[0], in_a.ld);
    job.run(x.type, [&](const Call& call) {
      if (columns == 1) {
        return call.triangular_vector(solve, {detail::blas::Packing::full, in_x.layout, triangle, n, 0, matrix}, op,
                                      diagonal, operand(x, at[2], in_x.down()));
      }
      return call.triangular_matrix(solve, in_x.layout, Side::left, triangle, op, diagonal, n, columns, 1, matrix,
                                    operand(x, at[2], in_x.ld));
    });
  });
}

}  // namespace kgen::python
