// NVIDIA's stmatrix, with which a warp passes its 16-bit results through local memory to regroup them. A lane puts in
// one word of each of four matrices of 8 x 8, and takes out a whole line of one. Shuffles need ten times as many
// instructions for that.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/tile/exchange.hpp"
#include "kgen/tile/instructions/ptx.hpp"
#include "kgen/tile/local_tile.hpp"

namespace kgen::detail::tiles {

/// For each warp: 8 lines of 128 bytes.
inline constexpr int staging_bytes = 1024;

/// The warp's part of the kernel's staging buffer. Nothing unless local memory is known to have room for one.
inline std::optional<Pointer> own_staging(Builder& k, const TileLayout& layout) {
  Function& kernel = recorder_of(k).function();
  const int team = state_of(kernel).team_items;
  const int bytes = (team > 0 ? 2 : 1) * layout.item_count() / 32 * staging_bytes;
  if (bytes > state_of(kernel).spare_local_bytes) return std::nullopt;
  state_of(kernel).team_items = 0;
  const Value warp = k.local_id(0) >> 5;  // in the whole group, since the teams store side by side
  state_of(kernel).team_items = team;
  const Pointer all = kernel_buffer(k, "staging", "the warps' staging buffer", bytes);
  return k.let("own_staging", all.as(u16) + warp * (staging_bytes / 2));
}

/// The tile with runs of 16 bytes along `dim`, and with neighbouring lanes on one line. Nothing if the instruction
/// cannot do that.
inline std::optional<Tile> regrouped_by_stmatrix(Builder& k, const Tile& from, Dim dim, Location where) {
  const TileLayout& layout = from.layout();
  const Isa& isa = layout.isa;
  const Digits digits = joined_up(layout.registers);
  const auto along = std::find_if(digits.begin(), digits.end(), [&](const Digit& digit) {
    return digit.dim == dim && digit.step == 8 && digit.size % 4 == 0;
  });
  if (!isa.has_tma || isa.is_emulated || from.type().bytes() != 2 || along == digits.end()) return std::nullopt;
  const Digits in_matrix{{4, dim, 2}, {8, other(dim), 1}};
  if (!(digits[0] == Digit{2, dim, 1}) || layout.items.size() < 2 ||
      !std::equal(in_matrix.begin(), in_matrix.end(), layout.items.begin()))
    return std::nullopt;
  const std::optional<Pointer> staging = own_staging(k, layout);
  if (!staging) return std::nullopt;

  // A pass takes the matrices that lie side by side on the same 8 lines.
  const int matrices = along->size % 8 == 0 ? 8 : 4;
  const int lines = 32 / matrices;  // of one load
  TileLayout turned = layout;
  turned.items[0] = {matrices, dim, 8};
  turned.items[1].size = lines;
  turned.registers = digits;
  turned.registers[along - digits.begin()] = {along->size / matrices, dim, 8 * matrices};
  turned.registers[0].size = 8;
  turned.registers.insert(turned.registers.begin() + 1, {8 / lines, other(dim), lines});
  const Tile to(k, {"regrouped", where}, from.type(), turned);

  const Arrangement arrangement(u16, {8, 8 * matrices}, Dim::column, isa);
  const auto place = [&](const Value& line, const Value& matrix) {
    return *staging + arrangement.offset(line, matrix * 8);
  };
  const Value lane = k.let("lane", k.local_id(0) & 31);
  const int apart = count_of({digits.begin(), along}) / 2;
  k.comment("By stmatrix");
  k.unroll("_p", layout.register_count() / 2 / matrices, [&](Value pass) {
    for (int first = 0; first < matrices; first += 4) {
      ptx::Binds operands{Bind::out(place(lane & 7, (lane >> 3) + first))};
      for (int i = first; i < first + 4; ++i)
        operands.push_back(Bind::in(from.registers()[pass % apart + (pass / apart * matrices + i) * apart]));
      k.assembly("stmatrix.sync.aligned.m8n8.x4.shared.b16 [$0], {$1, $2, $3, $4};", operands);
    }
    ptx::sync_warp(k);
    for (int first = 0; first < matrices; first += 4) {
      ptx::Binds operands;
      for (int i = first; i < first + 4; ++i) operands.push_back(Bind::out(to.registers()[pass * matrices + i]));
      operands.push_back(Bind::in(place((lane >> __builtin_ctz(matrices)) + first, lane & (matrices - 1))));
      k.assembly("ld.shared.v4.b32 {$0, $1, $2, $3}, [$4];", operands);
    }
    ptx::sync_warp(k);
  });
  return to;
}

}  // namespace kgen::detail::tiles
