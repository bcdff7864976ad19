// NVIDIA's ldmatrix: a warp loads up to four matrices of 8 lines of 16 bytes, and each lane gets one word of each.
#pragma once

#include <string>
#include <vector>

#include "kgen/tile/local_tile.hpp"
#include "kgen/tile/packing.hpp"

namespace kgen::detail::tiles {

/// Whether lane l holds word l % 4 of line l / 4 of such matrices, where the lines run along `dim`.
inline bool is_in_matrices(const Tile& tile, Dim dim) {
  const TileLayout& layout = tile.layout();
  const int each = packing(tile.type());
  if (layout.item_count() % 32 != 0 || tile.type().bytes() > 4) return false;
  for (int lane = 0; lane < 32; ++lane) {
    for (int i = 0; i < each; ++i) {
      if (layout.index(dim, lane, i) != lane % 4 * each + i || layout.index(other(dim), lane, i) != lane / 4)
        return false;
    }
  }
  return true;
}

/// What the instruction does. `line(l)` is the address that lane l gives.
inline Value emulated_ldmatrix(const Value& lane, int matrix, bool transposes, Callback<Pointer(Value)> line) {
  if (!transposes) return line(8 * matrix + (lane >> 2)).as(u32)[lane & 3];
  const auto half = [&](int i) { return Value(line(8 * matrix + (lane & 3) * 2 + i).as(u16)[lane >> 2]); };
  return joined_bits({half(0), half(1)}, 4)[0];
}

/// False if the instruction cannot make this copy.
inline bool copy_by_ldmatrix(Builder& k, const Tile& to, const LocalTile& from) {
  const TileLayout& layout = to.layout();
  const int each = packing(to.type());
  if (!layout.isa.has_ldmatrix || to.type() != from.type() || from.kgen_granule() != 4 * each) return false;
  const bool transposes = !is_in_matrices(to, from.contiguous());
  if (transposes && (each != 2 || !is_in_matrices(to, other(from.contiguous())))) return false;

  const int words = layout.register_count() / each;
  const auto offset = [&](Dim dim, int word) { return offset_of(layout.registers, dim, word * each); };
  const auto repeats = [&](int matrices) {
    for (int word = 0; word < words; ++word) {
      for (const Dim dim : {Dim::row, Dim::column}) {
        if (offset(dim, word) != offset(dim, word % matrices) + offset(dim, word - word % matrices)) return false;
      }
    }
    return words % matrices == 0;
  };
  const int matrices = repeats(4) ? 4 : repeats(2) ? 2 : 1;

  k.comment("By ldmatrix");
  const Value lane = k.local_id(0) & 31;
  k.unroll("_m", words / matrices, [&](Value m) {
    const auto line = [&](Value giver) {
      const auto of_load = [&](Dim dim) {
        return tabulated(k, m, words / matrices, [&](int i) { return offset(dim, i * matrices); }).value();
      };
      const auto index = [&](Dim dim) {
        const Value of_warp = tabulated(k, k.local_id(0) >> 5, layout.item_count() / 32, [&](int warp) {
                                return offset_of(layout.items, dim, 32 * warp);
                              }).value();
        const Value of_matrix =
            tabulated(k, giver >> 3 & (matrices - 1), matrices, [&](int i) { return offset(dim, i); }).value();
        return of_warp + of_matrix + (dim == from.contiguous() ? of_load(dim) : giver & 7);
      };
      // Whole matrices of lines leave the swizzle as it is, so they stay outside it, as a constant.
      const Value lines = of_load(other(from.contiguous()));
      return from(index(Dim::row), index(Dim::column)).address() + lines * from.kgen_store().arrangement.line;
    };
    std::vector<Bind> operands;
    std::vector<std::string> results;
    for (int i = 0; i < matrices; ++i) {
      if (layout.isa.is_emulated)
        to.registers()[m * matrices + i] =
            bit_cast(emulated_ldmatrix(lane, i, transposes, line), to.registers().type());
      operands.push_back(Bind::out(to.registers()[m * matrices + i]));
      results.push_back("$" + std::to_string(i));
    }
    if (layout.isa.is_emulated) return;
    operands.push_back(Bind::in(line(lane)));
    k.assembly(cat({"ldmatrix.sync.aligned.m8n8.x", std::to_string(matrices), transposes ? ".trans" : "",
                    ".shared.b16 {", joined(results), "}, [$", std::to_string(matrices), "];"}),
               operands);
  });
  return true;
}

}  // namespace kgen::detail::tiles
