// A work-group copies a window of a matrix to or from a tile, minding the matrix's edges.
//
//   h h h h h     The tile holds the window and a halo all round it, so that
//   h w w w h     tile(halo + y, halo + x) is matrix(window.i + x, window.j + y).
//   h w w w h     A window that lies inside the matrix moves as vectors, with no guards.
//   h h h h h     One at an edge moves an element at a time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kgen/blocks/guarded.hpp"
#include "kgen/blocks/share.hpp"
#include "kgen/blocks/vectors.hpp"
#include "kgen/dsl/sub_group.hpp"

namespace kgen {

/// Where a tile lies in a matrix. Its size is the tile's, less the halo.
struct Window {
  /// The first element that is not halo. Both are the same throughout the work-group.
  Operand i;
  Operand j;
  int halo = 0;
  int lanes = 1;
  /// The author's promise that each row of the tile, halo included, starts at an address that suits the vectors.
  bool aligned = false;
};

/// Stands for "the nearest element of the matrix", as what a tile holds where it overhangs.
inline constexpr struct NearestElement {
} nearest_element;

namespace detail {

/// Copies the part of a tile that is at least `margin` from its sides.
class WindowCopy {
 public:
  WindowCopy(Builder& k, const Pointer& tile, const GuardedMatrix& matrix, const Window& window, int margin)
      : k_(k), tile_(tile), matrix_(matrix), window_(window), where_(window.i.where()), margin_(margin) {
    const std::vector<std::int64_t> shape = tile.shape();
    if (shape.size() != 2 || tile.space() != Space::local)
      refuse(where_, {"a window needs a two-dimensional local tile"});
    if (window.halo < 0 || window.halo >= (shape[0] + 1) / 2 || window.halo >= (shape[1] + 1) / 2)
      refuse(where_, {"a halo of ", std::to_string(window.halo), " does not fit inside this tile"});
    if (k.work_group().empty()) refuse(where_, {"a window needs a kernel with a WorkGroup"});
    static_cast<void>(tile.type().vector(window.lanes, where_));
    rows_ = static_cast<int>(shape[0]) - 2 * margin;
    columns_ = static_cast<int>(shape[1]) - 2 * margin;
    const std::int64_t pitch = shape[1] + data_of(Operand(tile)).expr->symbol->padding;
    tile_aligned_ = pitch % window.lanes == 0 && margin % window.lanes == 0;
  }

  /// Calls `inside(tile's place, matrix's place)` if all is within the matrix, or else `at_edge(tile's place, i, j)`.
  template <class Inside, class AtEdge>
  void run(const Inside& inside, const AtEdge& at_edge) const {
    const Value i = k_.let("first_i", k_.literal(i32, window_.i) - (window_.halo - margin_));
    const Value j = k_.let("first_j", k_.literal(i32, window_.j) - (window_.halo - margin_));
    const auto in_tile = [&](const Value& x, const Value& y) { return tile_({y + margin_, where_}, x + margin_); };
    const auto unguarded = [&](int first, int end, int lanes) {
      for_each(first, end, lanes, [&](Value x, Value y) {
        inside(vector_in(in_tile(x, y), lanes, tile_aligned_),
               vector_in(matrix_({i + x, where_}, j + y), lanes, window_.aligned && margin_ % lanes == 0));
      });
    };
    k_.if_(i >= 0 && j >= 0 && i <= matrix_.one - columns_ && j <= matrix_.two - rows_, [&] {
        const int in_vectors = columns_ / window_.lanes * window_.lanes;
        unguarded(0, in_vectors, window_.lanes);
        unguarded(in_vectors, columns_, 1);
      }).else_([&] {
      for_each(0, columns_, 1, [&](Value x, Value y) {
        const Value at_i = k_.let("i", i + x);
        at_edge(in_tile(x, y), at_i, k_.let("j", j + y));
      });
    });
  }

 private:
  /// Deals out these columns of every row as one long row, so that a halo leaves no work-item idle.
  void for_each(int first, int end, int lanes, Callback<void(Value, Value)> visit) const {
    const int across = (end - first) / lanes;
    if (across == 0) return;
    const int count = rows_ * across;
    const Value items = items_in_group(k_);
    const Share share{item_in_group(k_), items, ceil_div(count, items)};
    k_.unroll({"_w", where_}, share.each, [&](Value w) {
      const Value n = k_.let("n", share(w));
      k_.if_((count % items).known() == 0 || n < count, [&] {
        const Value x = k_.let("x", first + n % across * lanes);
        visit(x, k_.let("y", n / across));
      });
    });
  }

  Builder& k_;
  const Pointer& tile_;
  const GuardedMatrix& matrix_;
  const Window& window_;
  Location where_;
  int margin_;
  int rows_ = 0;
  int columns_ = 0;
  bool tile_aligned_ = false;
};

inline void copy_place(Ref&& to, Ref&& from) { static_cast<Ref&&>(to) = static_cast<Ref&&>(from); }

inline Value holds_signed(const GuardedMatrix& matrix, const Value& i, const Value& j) {
  return i >= 0 && j >= 0 && matrix.holds(i, j);
}

}  // namespace detail

/// Fills the whole tile, with `outside` where it overhangs the matrix. The barrier is the caller's.
inline void load_window(Builder& k, const Pointer& tile, const GuardedMatrix& matrix, const Window& window,
                        const Operand& outside = 0) {
  detail::WindowCopy(k, tile, matrix, window, 0).run(detail::copy_place, [&](Ref&& place, Value i, Value j) {
    static_cast<Ref&&>(place) =
        Operand(select(detail::holds_signed(matrix, i, j), matrix(i, j), outside), outside.where());
  });
}

/// Likewise, repeating the edges of a matrix that is not empty.
inline void load_window(Builder& k, const Pointer& tile, const GuardedMatrix& matrix, const Window& window,
                        NearestElement /*outside*/) {
  detail::WindowCopy(k, tile, matrix, window, 0).run(detail::copy_place, [&](Ref&& place, Value i, Value j) {
    static_cast<Ref&&>(place) = matrix(clamp(i, 0, matrix.one - 1), clamp(j, 0, matrix.two - 1));
  });
}

/// Stores the tile without its halo, as far as the matrix reaches. The barrier before it is the caller's.
inline void store_window(Builder& k, const Pointer& tile, const GuardedMatrix& matrix, const Window& window) {
  detail::WindowCopy(k, tile, matrix, window, window.halo)
      .run([](Ref&& from, Ref&& to) { static_cast<Ref&&>(to) = static_cast<Ref&&>(from); },
           [&](Ref&& place, Value i, Value j) {
             k.if_(detail::holds_signed(matrix, i, j), [&] { matrix(i, j) = static_cast<Ref&&>(place); });
           });
}

}  // namespace kgen
