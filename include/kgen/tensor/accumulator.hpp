// The sums of a tile product, in the registers of a team.
#pragma once

#include "kgen/tensor/factor_tile.hpp"
#include "kgen/tensor/sums.hpp"

namespace kgen {

/// Starts at zero. All of a team's work-items must reach each call together.
class Accumulator {
 public:
  Accumulator(Builder& k, Name name, const TileProduct& product) : sums_({k, product, name.where()}, name) {}
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  ~Accumulator() = default;

  /// sums += left * right. Tensor cores round these additions towards zero, except in double.
  void multiply_add(const Fragment& left, const Fragment& right, Location where = Location::here()) const {
    product(left, right, true, where);
  }
  /// sums = left * right.
  void multiply(const Fragment& left, const Fragment& right, Location where = Location::here()) const {
    product(left, right, false, where);
  }

  /// sums += other, rounded to nearest.
  void add(const Accumulator& other, Location where = Location::here()) const {
    require_same_product(other.team_, where);
    other.finish();
    sums_.for_each([&](Value i, Value j, Value r) { sums_.registers(i, j, r) += other.sums_.registers(i, j, r); });
  }

  /// Waits for this work-item's products. Call it, and then a barrier, before refilling a tile by hand.
  void finish() const {
    if (!team_.uses_wgmma()) return;
    detail::ptx::wgmma_commit(team_.k);
    team_.k.unroll("_i", sums_.row_blocks(), [&](Value i) { detail::ptx::wgmma_wait(team_.k, 0, row_of_sums(i)); });
  }

  /// Hands each sum to `visit` on one work-item, in a vector with its neighbour in the next column.
  void store(detail::Callback<void(Value row, Value column, Value pair)> visit) const {
    Builder& k = team_.k;
    finish();
    k.unroll({"_i", sums_.row_blocks()}, {"_h", 2}, {"_j", sums_.pairs()}, [&](Value i, Value lower, Value j) {
      const Value row = k.let("row", sums_.row_of(i, lower));
      const Value column = k.let("column", sums_.column_of(j));
      visit(row, column, k.let("pair", sums_.pair(i, j, lower)));
    });
  }

 private:
  friend class TileWriter;

  [[nodiscard]] detail::ptx::Binds row_of_sums(const Value& i) const {
    detail::ptx::Binds binds;
    for (int sum = 0; sum < 4 * sums_.pairs(); ++sum)
      binds.push_back(Bind::in_out(sums_.registers(i, sum / 4, sum % 4)));
    return binds;
  }

  void require_same_product(const detail::tensor::Team& other, Location where) const {
    if (!(other.product == team_.product)) detail::refuse(where, {"these belong to different TileProducts"});
  }

  void product(const Fragment& left, const Fragment& right, bool adds, Location where) const {
    require_same_product(left.tile_.team, where);
    require_same_product(right.tile_.team, where);
    if (left.tile_.factor != Factor::left || right.tile_.factor != Factor::right) {
      detail::refuse(where, {"a product takes a fragment of a left factor, then one of a right factor"});
    }
    if (team_.uses_wgmma()) return by_warpgroup(left, right, adds);
    if (!adds) sums_.for_each([&](Value i, Value j, Value r) { sums_.registers(i, j, r) = 0; });
    team_.is_portable() ? by_loops(left, right) : by_warp(left.blocks_.value(), right.blocks_.value());
  }

  void by_loops(const Fragment& left, const Fragment& right) const {
    Builder& k = team_.k;
    k.for_("d", 0, team_.slice_depth(), [&](Value d) {
       const auto element = [&](const Fragment& of, const Value& index) {
         const Value value = of.tile_.memory[of.tile_.offset(index, of.slice_ * team_.slice_depth() + d)];
         return team_.product.type == f32 ? bit_cast(bit_cast(value, u32) & 0xffffe000U, f32) : value;
       };
       k.unroll({"_i", sums_.row_blocks()}, {"_h", 2}, [&](Value i, Value lower) {
         const Value x = k.let("x", element(left, sums_.row_of(i, lower)));
         k.unroll({"_j", sums_.pairs()}, {"_e", 2}, [&](Value j, Value e) {
           sums_.registers(i, j, lower * 2 + e) += x * element(right, sums_.column_of(j) + e);
         });
       });
     }).unroll_by(1);
  }

  void by_warp(const Pointer& left, const Pointer& right) const {
    Builder& k = team_.k;
    const Type type = team_.product.type;
    k.unroll({"_i", sums_.row_blocks()}, {"_j", sums_.pairs()}, [&](Value i, Value j) {
      const auto sum = [&](int r) { return Bind::in_out(sums_.registers(i, j, r)); };
      const auto a = [&](int r) { return Bind::in(left(i, r)); };
      const auto b = [&](int r) { return Bind::in(right(j / 2, j % 2 * 2 + r)); };
      if (type != f64 || team_.on_hopper()) {
        return detail::ptx::mma(k, type, {sum(0), sum(1), sum(2), sum(3)}, {a(0), a(1), a(2), a(3)}, {b(0), b(1)});
      }
      // Before Hopper, doubles have only the 8 x 8 x 4 shape.
      for (int r = 0; r < 4; ++r) detail::ptx::mma(k, type, {sum(r % 2 * 2), sum(r % 2 * 2 + 1)}, {a(r)}, {b(r / 2)});
    });
  }

  void by_warpgroup(const Fragment& left, const Fragment& right, bool adds) const {
    const auto factor = [&](const Fragment& of, const Value& line) -> detail::ptx::WgmmaFactor {
      const Value depth = of.slice_ * team_.slice_depth();
      const Value start =
          of.tile_.transposed() ? of.tile_.descriptor_at(line + depth, 0) : of.tile_.descriptor_at(line, of.slice_ * 2);
      return {detail::ptx::wgmma_descriptor(start), of.tile_.transposed()};
    };
    Builder& k = team_.k;
    if (!adds || !left.tile_.is_stage) detail::ptx::wgmma_fence(k);
    k.unroll("_i", sums_.row_blocks(), [&](Value i) {
      detail::ptx::wgmma(k, team_.product.type, row_of_sums(i), factor(left, i * (16 * team_.product.warps)),
                         factor(right, k.literal(i32, 0)), adds);
    });
  }

  const detail::tensor::Sums sums_;
  const detail::tensor::Team& team_ = sums_.team;
};

}  // namespace kgen
