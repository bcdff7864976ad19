// The tile of a matrix product that one work-group computes, and how its warps share it.
#pragma once

#include <algorithm>
#include <string>

#include "kgen/kgen.hpp"
#include "kgen/tensor/instructions.hpp"

namespace kgen {

/// sums(row, column) += left(row, d) * right(column, d), for each d along the depth.
struct TileProduct {
  Instructions instructions = Instructions::portable;
  /// Of the factors: half or bfloat16, summed in float; float, of which only TF32's 11 bits count; or double.
  Type type = f16;
  /// Up to 256 each. Rows come in 16 for each warp, and columns in multiples of 16.
  int rows = 64;
  int columns = 64;
  /// 4 or 8, of 32 work-items each. They share the tile, as a team.
  int warps = 4;
  /// With wgmma and 4 warps, a Pipeline can have 2 such teams. They take its jobs in turn, so that one multiplies while
  /// the other stores. The other instruction sets have one team, whatever this says.
  int teams = 1;

  /// Of a FactorTile: 128 bytes.
  [[nodiscard]] int depth() const { return 128 / static_cast<int>(type.bytes()); }
  /// The fragments that make up that depth.
  [[nodiscard]] int slices() const { return type == f64 ? 2 : 4; }

  friend bool operator==(const TileProduct& a, const TileProduct& b) {
    return a.instructions == b.instructions && a.type == b.type && a.rows == b.rows && a.columns == b.columns &&
           a.warps == b.warps && a.teams == b.teams;
  }
};

/// The left factor extends along the rows, and the right one along the columns.
enum class Factor { left, right };

/// The index of a factor along which its elements are neighbours in memory.
enum class Contiguous { depth, extent };

namespace detail::tensor {

inline constexpr int warp_size = 32;
inline constexpr int warpgroup_warps = 4;

/// The warps of a group that multiply. They are its first.
inline int multiplying_warps(const TileProduct& product) {
  return product.warps * (product.instructions == Instructions::wgmma ? product.teams : 1);
}

/// The `32 * warps` work-items that share a tile, as a grid of warps. Sums and fragments come in blocks of 16 rows or
/// columns. Blocks of rows are dealt to the warps in turn, and blocks of columns in runs, as wgmma demands.
class Team {
 public:
  Team(Builder& builder, const TileProduct& tile, Location where) : k(builder), product(tile) {
    check(where);
    while (!uses_wgmma() && across_ < product.warps && columns_each() > product.rows / down() &&
           columns_each() % 32 == 0) {
      across_ *= 2;
    }
  }

  Builder& k;
  const TileProduct product;

  [[nodiscard]] bool is_portable() const { return product.instructions == Instructions::portable; }
  [[nodiscard]] bool on_hopper() const { return product.instructions == Instructions::wgmma; }
  /// There is no wgmma on doubles.
  [[nodiscard]] bool uses_wgmma() const { return on_hopper() && product.type != f64; }

  [[nodiscard]] bool takes_turns() const { return multiplying_warps(product) > product.warps; }

  [[nodiscard]] int size() const { return product.warps * warp_size; }
  /// Of a factor's tile in local memory, which is padded to whole boxes, or to whole passes of a copy.
  [[nodiscard]] int extent(Factor factor, Contiguous contiguous) const {
    const int unit = std::max(contiguous == Contiguous::extent ? product.depth() : 1, on_hopper() ? 16 : 32);
    return ((factor == Factor::left ? product.rows : product.columns) + unit - 1) / unit * unit;
  }
  /// The elements in 16 bytes, which is the unit of copies and of the swizzle.
  [[nodiscard]] int chunk() const { return product.depth() / 8; }
  [[nodiscard]] int slice_depth() const { return product.depth() / product.slices(); }
  /// How many blocks a warp has.
  [[nodiscard]] int blocks(Factor factor) const {
    return (factor == Factor::left ? product.rows / down() : columns_each()) / 16;
  }

  [[nodiscard]] Value lane() const { return k.local_id(0) & (warp_size - 1); }
  [[nodiscard]] Value warp_in_group() const { return k.local_id(0) >> 5; }
  [[nodiscard]] Value warp() const { return warp_in_group() & (product.warps - 1); }
  /// Four neighbouring lanes share a row of an 8 x 8 matrix.
  [[nodiscard]] Value quad() const { return lane() >> 2; }
  [[nodiscard]] Value lane_in_quad() const { return k.local_id(0) & 3; }

  /// The first row or column of one of this warp's blocks.
  [[nodiscard]] Value block_start(Factor factor, const Operand& block) const {
    if (factor == Factor::left) return (warp_in_group() & (down() - 1)) * 16 + k.literal(i32, block) * (16 * down());
    return (across_ == 1 ? k.literal(i32, 0) : warp() / down() * columns_each()) + k.literal(i32, block) * 16;
  }

 private:
  [[nodiscard]] int down() const { return product.warps / across_; }
  [[nodiscard]] int columns_each() const { return product.columns / across_; }

  void check(Location where) const {
    if (!product.type.is_floating() || product.type.lanes() > 1) {
      refuse(where, {"a TileProduct is of half, bfloat16, float or double, not ", product.type.name()});
    }
    if (product.warps != 4 && product.warps != 8) {
      refuse(where, {"a TileProduct has 4 or 8 warps, not ", std::to_string(product.warps)});
    }
    if (product.teams != 1 && (product.teams != 2 || product.warps != 4)) {
      refuse(where, {"a TileProduct has 1 team, or 2 of 4 warps, not ", std::to_string(product.teams), " of ",
                     std::to_string(product.warps)});
    }
    const auto require_side = [&](const char* name, int side, int step) {
      if (side > 0 && side <= 256 && side % step == 0) return;
      refuse(where, {"this TileProduct's ", name, " are a multiple of ", std::to_string(step), " up to 256, not ",
                     std::to_string(side)});
    };
    require_side("rows", product.rows, 16 * product.warps);
    require_side("columns", product.columns, 16);
    const std::vector<Value> group = k.work_group();
    if (group.empty() || group[0].known() < size() || (group[1] * group[2]).known() != 1) {
      refuse(where,
             {"this TileProduct needs a kernel whose WorkGroup is one row of ", std::to_string(size()), " work-items"});
    }
  }

  int across_ = 1;
};

}  // namespace detail::tensor
}  // namespace kgen
