// Writes a tile of sums to a matrix in global memory.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/tensor/accumulator.hpp"

namespace kgen {

/// Where a tile of results goes: (row, column) is at `corner[row * ld + column]`. The address, `ld` and `columns` are
/// multiples of 8 elements, or of 2 if those are wider than 16 bits.
struct GlobalTile {
  Pointer corner;
  Value ld;
  /// How much of the matrix lies from the corner on: `int`, and positive. The rest of the tile is not written.
  /// Constants that cover the tile give faster code.
  Value rows;
  Value columns;
};

/// The fast way to store an Accumulator. A lane's own sums make only 4 bytes of a 16-bit matrix, so with wgmma each
/// warp regroups them in 4 KiB of local memory, and writes whole lines.
class TileWriter {
 public:
  /// Takes a vector of sums that are neighbours in a row, with the first one's place, and gives what to store.
  using Finish = detail::Callback<Value(Value row, Value column, Value sums)>;

  TileWriter(Builder& k, const TileProduct& product, Type result, Location where = Location::here())
      : team_(k, product, where), result_(result) {
    if (!team_.uses_wgmma() || result.bytes() > 2) return;
    strips_.emplace(
        k.local_tile("strips", f32, detail::tensor::multiplying_warps(product) * 16 * strip_width, {}, Align{16}));
  }

  /// `finish` only computes. In place of what lies past the edge it is given a place on the edge again, so that there
  /// is no branch between its loads.
  void write(const Accumulator& sums, const GlobalTile& to, Finish finish, Location where = Location::here()) const {
    sums.require_same_product(team_, where);
    if (to.corner.type() != result_) {
      detail::refuse(where, {"this TileWriter is for ", result_.name(), ", not ", to.corner.type().name()});
    }
    sums.finish();
    team_.k.unroll("_i", sums.sums_.row_blocks(), [&](Value i) {
      if (!strips_) return write_pairs(sums.sums_, i, to, finish);
      for (int first = 0; first < team_.product.columns; first += strip_width)
        write_strip(sums.sums_, i, first, to, finish);
    });
  }

 private:
  static constexpr int strip_width = 64;

  [[nodiscard]] bool covers(const GlobalTile& to) const {
    return to.rows.known() >= team_.product.rows && to.columns.known() >= team_.product.columns;
  }
  [[nodiscard]] Value clamped(const GlobalTile& to, const Value& index, const Value& last) const {
    return covers(to) ? index : min(index, last);
  }

  void write_pairs(const detail::tensor::Sums& sums, const Value& i, const GlobalTile& to, Finish finish) const {
    Builder& k = team_.k;
    const Pointer results = k.registers("results", result_.vector(2), {2, sums.pairs()});
    k.unroll({"_h", 2}, {"_j", sums.pairs()}, [&](Value lower, Value j) {
      const Value row = k.let("row", clamped(to, sums.row_of(i, lower), to.rows - 1));
      const Value column = k.let("column", clamped(to, sums.column_of(j), to.columns - 2));
      const Value result = finish(row, column, k.let("pair", sums.pair(i, j, lower)));
      results(lower, j) = result;
    });
    k.unroll({"_h", 2}, {"_j", sums.pairs()}, [&](Value lower, Value j) {
      const Value row = sums.row_of(i, lower);
      k.if_(covers(to) || (row < to.rows && sums.column_of(j) < to.columns),
            [&] { to.corner[row * to.ld + sums.column_of(j)].aligned_vector(2) = results(lower, j); });
    });
  }

  /// 16 rows, 4 at a time. Lanes past the edge repeat the work of those on it, and store the same values.
  void write_strip(const detail::tensor::Sums& sums, const Value& i, int first, const GlobalTile& to,
                   Finish finish) const {
    Builder& k = team_.k;
    const int width = std::min(strip_width, team_.product.columns - first);
    const Value start = team_.block_start(Factor::left, i);
    const Value top = covers(to) ? k.let("top", start) : detail::ptx::uniform(k, "top", start);
    const auto at = [&](const Value& y, const Value& x) {  // permuted, against bank conflicts
      return strips_.value()[(team_.warp_in_group() * 16 + y) * strip_width + (x ^ (y & 3) * 8 ^ (x >> 3 & 4))];
    };
    k.unroll({"_j", width / 8}, {"_h", 2}, [&](Value j, Value lower) {
      at(lower * 8 + team_.quad(), j * 8 + team_.lane_in_quad() * 2).aligned_vector(2) =
          sums.pair(i, first / 8 + j, lower);
    });
    detail::ptx::sync_warp(k);
    k.if_(covers(to) || (top < to.rows && first < to.columns), [&] {
      const Value x = k.let("x", min((team_.lane() & 7) * 8, min(to.columns - first, width) - 8));
      const auto y_of = [&](const Value& pass) {
        return clamped(to, pass * 4 + (team_.lane() >> 3), to.rows - top - 1);
      };
      const Pointer results = k.registers("results", result_.vector(8), 4);
      k.unroll("_p", 4, [&](Value pass) {
        const Value y = k.let("y", y_of(pass));
        const Value low = k.let("low", at(y, x).aligned_vector(4));
        const Value high = k.let("high", at(y, x + 4).aligned_vector(4));
        const Value result = finish(top + y, first + x, k.let("run", make_vector({low, high})));
        results[pass] = result;
      });
      detail::ptx::sync_warp(k);  // frees the strip, and no lane's `finish` now reads what another has stored
      k.unroll("_p", 4, [&](Value pass) {
        to.corner[(top + y_of(pass)) * to.ld + (first + x)].aligned_vector(8) = results[pass];
      });
    });
  }

  detail::tensor::Team team_;
  Type result_;
  std::optional<Pointer> strips_;
};

}  // namespace kgen
