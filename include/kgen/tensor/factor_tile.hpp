// A factor's tile in local memory, and the fragments that are loaded from it.
#pragma once

#include <optional>
#include <string>

#include "kgen/tensor/product.hpp"
#include "kgen/tensor/ptx.hpp"

namespace kgen {
namespace detail::tensor {

/// Lines of 128 bytes, whose 16-byte chunks are permuted by the line's number so that no access pattern has bank
/// conflicts. A line runs along the depth; or along the extent, in square boxes that follow one another.
struct SwizzledTile {
  Team team;
  Factor factor;
  Contiguous contiguous;
  Pointer memory;
  /// For wgmma: where this warpgroup's first block lies, as the low word of a descriptor.
  Value descriptor;
  /// One of a Pipeline's, which fences and commits the wgmma instructions of a stage together.
  bool is_stage = false;

  /// With room for `stages` tiles, one after another.
  static SwizzledTile declare(const Team& team, Name name, Factor factor, Contiguous contiguous, int stages) {
    const TileProduct& product = team.product;
    if (product.type == f32 && contiguous != Contiguous::depth) {
      refuse(name.where(), {"a factor of floats must be contiguous along the depth"});
    }
    const Pointer memory =
        team.k.local_tile(name, product.type, stages * team.extent(factor, contiguous) * product.depth(), {},
                          Align{team.on_hopper() ? 1024U : 16U});
    if (!team.uses_wgmma()) return {team, factor, contiguous, memory, team.k.literal(i32, 0)};
    const bool shares_rows = factor == Factor::left && product.warps > warpgroup_warps;
    const Value row = shares_rows ? team.warp() / warpgroup_warps * 64 : team.k.literal(i32, 0);
    const Value address = ptx::shared_address(team.k, "address", memory + row * product.depth());
    return {team, factor, contiguous, memory,
            ptx::uniform(team.k, "descriptor", ptx::descriptor_start(address, product.depth() * 128))};
  }

  [[nodiscard]] int line_length() const { return team.product.depth(); }
  [[nodiscard]] int lines() const { return team.extent(factor, contiguous); }
  [[nodiscard]] int elements() const { return lines() * line_length(); }
  [[nodiscard]] bool transposed() const { return contiguous == Contiguous::extent; }

  [[nodiscard]] SwizzledTile stage(const Value& number) const {
    return {team, factor, contiguous, memory + number * elements(), descriptor_at(number * lines(), 0), true};
  }
  /// A descriptor counts in chunks.
  [[nodiscard]] Value descriptor_at(const Value& line, const Operand& chunk) const {
    return descriptor + line * 8 + chunk;
  }
  [[nodiscard]] Value offset_in_line(const Value& line, const Value& position) const {
    return line * line_length() + (position ^ (line & 7) * team.chunk());
  }
  [[nodiscard]] Value offset(const Value& index, const Value& depth) const {
    if (!transposed()) return offset_in_line(index, depth);
    return (index & -line_length()) * line_length() + offset_in_line(depth, index & (line_length() - 1));
  }
};

/// A block's four registers hold its quarters, in the order that mma.sync takes them.
struct Quarter {
  Value along_extent;
  Value along_depth;

  static Quarter numbered(const Value& number, Factor factor) {
    return factor == Factor::left ? Quarter{number & 1, number >> 1} : Quarter{number >> 1, number & 1};
  }
};

inline void load_by_ldmatrix(const SwizzledTile& tile, const Value& slice, const Pointer& blocks) {
  const Team& team = tile.team;
  const Quarter quarter = Quarter::numbered(team.lane() >> 3, tile.factor);
  const Value line = team.lane() & 7;
  team.k.unroll("_b", team.blocks(tile.factor), [&](Value b) {
    const Value index = team.block_start(tile.factor, b) + quarter.along_extent * 8;
    const Value depth = slice * team.slice_depth() + quarter.along_depth * team.chunk();
    const Value offset = tile.transposed() ? tile.offset(index, depth + line) : tile.offset(index + line, depth);
    ptx::Binds results;
    for (int r = 0; r < 4; ++r) results.push_back(Bind::out(blocks(b, r)));
    ptx::ldmatrix(team.k, results, tile.memory + offset, tile.transposed());
  });
}

/// Any order of the depth gives the same product. In this one, neither layout has bank conflicts.
inline void load_doubles(const SwizzledTile& tile, const Value& slice, const Pointer& blocks) {
  const Team& team = tile.team;
  const Value q = team.lane_in_quad();
  team.k.unroll({"_b", team.blocks(tile.factor)}, {"_r", 4}, [&](Value b, Value r) {
    const Quarter quarter = Quarter::numbered(r, tile.factor);
    const Value depth = (q & 2) * 4 | ((slice * 2 + quarter.along_depth) ^ q) * 2 | (q & 1);
    const Value within = tile.offset(quarter.along_extent * 8 | team.quad(), depth);
    blocks(b, r) = tile.memory[within + team.block_start(tile.factor, b) * tile.line_length()];
  });
}

}  // namespace detail::tensor

/// One slice of a tile's depth, spread over a team's warps. It may refer to the tile rather than copy it, so the tile
/// must not change until the products that use it have finished.
class Fragment {
 private:
  friend class Accumulator;
  friend class FactorTile;

  Fragment(const detail::tensor::SwizzledTile& tile, const Value& slice, Name name) : tile_(tile), slice_(slice) {
    using namespace detail::tensor;
    const detail::tensor::Team& team = tile.team;
    if (team.is_portable() || team.uses_wgmma()) return;
    const bool doubles = team.product.type == f64;
    blocks_.emplace(team.k.registers(name, doubles ? f64 : u32, {team.blocks(tile.factor), 4}));
    (doubles ? load_doubles : load_by_ldmatrix)(tile, slice, *blocks_);
  }

  detail::tensor::SwizzledTile tile_;
  Value slice_;
  std::optional<Pointer> blocks_;  // for mma.sync
};

/// A factor's rows or columns by `product.depth()`, in local memory. A Pipeline fills its own; or fill one by hand.
class FactorTile {
 public:
  FactorTile(Builder& k, Name name, const TileProduct& product, Factor factor,
             Contiguous contiguous = Contiguous::depth)
      : tile_(detail::tensor::SwizzledTile::declare({k, product, name.where()}, name, factor, contiguous, 1)) {
    if (product.teams != 1) detail::refuse(name.where(), {"two teams cannot share a tile that is filled by hand"});
  }

  /// The element at this row (of a left factor) or column (of a right one), and this depth.
  Ref operator()(const Operand& index, const Operand& depth) const {
    const Builder& k = tile_.team.k;
    return tile_.memory[{tile_.offset(k.literal(i32, index), k.literal(i32, depth)), index.where()}];
  }

  /// A barrier, after which fragments see what was stored to this tile and to any other.
  void publish() const {
    const detail::tensor::Team& team = tile_.team;
    if (!team.on_hopper()) return team.k.barrier();
    detail::ptx::fence_async_proxy(team.k);
    detail::ptx::sync_first(team.k, team.size());
  }

  /// Slice number `slice` of `product.slices()`. They divide the depth in order, except that doubles are interleaved.
  [[nodiscard]] Fragment load(Name name, const Operand& slice) const {
    const int slices = tile_.team.product.slices();
    if (const auto number = slice.known(); number && (*number < 0 || *number >= slices)) {
      detail::refuse(slice.where(), {"this tile has ", std::to_string(slices), " slices, so there is no slice ",
                                     std::to_string(*number)});
    }
    return {tile_, tile_.team.k.literal(i32, slice), name};
  }

 private:
  friend class Pipeline;

  explicit FactorTile(const detail::tensor::SwizzledTile& tile) : tile_(tile) {}

  detail::tensor::SwizzledTile tile_;
};

}  // namespace kgen
