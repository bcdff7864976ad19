// What wgmma needs beyond its row: descriptors of its operands in local memory, and a wait for its tiles.
#pragma once

#include <cstdint>
#include <vector>

#include "kgen/tile/instructions/ptx.hpp"
#include "kgen/tile/local_tile.hpp"
#include "kgen/tile/tile.hpp"

namespace kgen::detail::tiles {

/// Until at most `pending` products are unfinished. Naming the accumulators keeps a compiler from reading them earlier.
inline void wgmma_wait(Builder& k, std::size_t pending, const std::vector<const Tile*>& finished) {
  std::vector<Bind> registers;
  for (const Tile* tile : finished) {
    for (int r = 0; r < tile->layout().register_count(); ++r) registers.push_back(Bind::in_out(tile->registers()[r]));
  }
  ptx::wgmma_wait(k, static_cast<int>(pending), registers);
}

/// An operand in local memory, turned so that its columns run along k.
class Descriptors {
 public:
  Descriptors(Builder& k, const LocalTile& tile, const MmaInstruction& row, Location where)
      : k_(k), tile_(tile), arrangement_(tile.kgen_store().arrangement), start_(start_of(k, tile.kgen_store())) {
    const bool fits = arrangement_.is_swizzled && tile.kgen_store().isa.has_tma;
    const bool starts_a_box = tile.shape().rows % arrangement_.line == 0 || tile.kgen_starts_its_lines();
    if (!fits || (is_transposed() && (arrangement_.bytes != 2 || !starts_a_box))) {
      refuse(where,
             {row.name, " reads a LocalTile that was made for it, with a multiple of 8 lines of a multiple of 32 ",
              "bytes. Unless its elements have 16 bits and it starts a box, it must be contiguous along k"});
    }
  }

  [[nodiscard]] bool is_transposed() const { return tile_.contiguous() == Dim::row; }

  /// Of the slice whose first element is (row, column). Addresses and strides count chunks of 16 bytes.
  [[nodiscard]] Value at(const Operand& row, const Operand& column) const {
    const auto line = static_cast<std::uint64_t>(arrangement_.line_bytes());
    const int box = is_transposed() ? arrangement_.lines * arrangement_.line_bytes() / 16 : 1;
    const std::uint64_t swizzle = line == 128 ? 1 : line == 64 ? 2 : 3;
    const Value chunks = tile_.kgen_chunk(row, column);
    return convert(convert(start_ + chunks + (box << 16), u32), u64) | (8 * line / 16 << 32U | swizzle << 62U);
  }

  /// What the instruction reads as element (row, column) of a descriptor's slice, by the PTX manual's rules.
  [[nodiscard]] Value emulated_element(const Value& descriptor, const Value& row, const Value& column) const {
    const auto field = [&](int first) { return convert(descriptor >> first & 0x3fff, i32) * 16; };
    const Value line = 256 >> convert(descriptor >> 62, i32);
    const int bytes = arrangement_.bytes;
    const Value across = is_transposed() ? column : row;
    const Value along = (is_transposed() ? row : column) * bytes;
    const Value in_lines = is_transposed() ? along / line * field(16) + along % line : along;
    const Value address = k_.let("address", field(0) + across / 8 * field(32) + across % 8 * line + in_lines);
    return tile_.kgen_store().memory[(address ^ (address >> 7 & (line / 16 - 1)) << 4) / bytes];
  }

 private:
  static Value start_of(Builder& k, const LocalStore& store) {
    if (store.isa.is_emulated) return k.literal(i32, 0);
    return (store.address ? *store.address : ptx::shared_address(k, "tile_address", store.memory)) >> 4 & 0x3fff;
  }

  Builder& k_;
  LocalTile tile_;
  Arrangement arrangement_;
  Value start_;
};

}  // namespace kgen::detail::tiles
