// The parameters of gemm-tensor, and how its work-items share a tile.
#pragma once

#include <algorithm>
#include <string>

#include "kgen/tile.hpp"

namespace kgen::blas_kernels {

struct GemmTensorParameters {
  KGEN_PARAMETERS(
      (Instructions, instructions, "INSTRUCTIONS", Instructions::portable,
       tuned(Instructions::portable, Instructions::mma, Instructions::wgmma),
       "Multiply-adds (0), ARCHITECTURE's matrix instructions (1), or Hopper's (2)"),
      (int, bm, "BM", 64, tuned(32, 64, 96, 128, 160, 192, 224, 256), "Rows of a tile of C"),
      (int, bn, "BN", 64, tuned(16, 32, 64, 128, 256).only(), "Columns of a tile of C"),
      (int, k_bytes, "K_BYTES", 128, tuned(32, 64, 128).only(), "The length of a stage along K, in bytes"),
      (int, warps, "WARPS", 4, tuned(2, 4, 8), "Sets of 32 work-items that multiply a tile"),
      (int, teams, "TEAMS", 1, tuned(1, 2).only(),
       "Sets of those warps. With wgmma, one stores while the other multiplies"),
      (int, stages, "STAGES", 2, tuned(2, 3, 4, 5, 6, 8), "Tiles of each operand in local memory"),
      (int, band, "BAND", 8, tuned(4, 8, 16), "Tiles across a band"),
      (int, splits, "SPLITS", 1, tuned(1, 2, 4, 8, 16, 32, 64), "Split-K: the parts of K, at most its steps"),
      (int, interleave, "INTERLEAVE", 1, tuned(1, 2, 4, 8).only(),
       "Between a tile's columns. Above 1 it divides n, and the batch is 1"),
      (int, architecture, "ARCHITECTURE", 80, problem(80), "For INSTRUCTIONS=1, as in sm_80 or gfx1100"),
      (bool, transpose_a, "TRANSPOSE_A", true, problem(), "A is stored as k x m"),
      (bool, transpose_b, "TRANSPOSE_B", false, problem(), "B is stored as n x k"),
      (int, alignment, "ALIGNMENT", 16, problem(1, 2, 4, 8, 16).only(), "Of A and B, in bytes. TMA needs 16"),
      (bool, aligned, "ALIGNED", false, problem(), "C's columns start on and fill vectors of 16 bytes (8, of bytes)"),
      (bool, reads_c, "READS_C", true, problem(), "Without it, beta is taken for 0"),
      (bool, two_parts, "TWO_PARTS", false, problem(), "Floats come in high and low parts, as tf32-pack writes them"))

  static void constrain(const Terms& p, Rules& rules) {
    constrain_tile(p, rules);
    rules.require(p.interleave == 1 || !p.transpose_b,
                  "INTERLEAVE needs TRANSPOSE_B=0, since only columns along K can start early");
    rules.require(p.instructions != static_cast<int>(Instructions::wgmma) || p.alignment == 16,
                  "INSTRUCTIONS=2 needs ALIGNMENT=16");
    rules.require(!p.two_parts || p.k_bytes == 128, "TWO_PARTS=1 needs K_BYTES=128");
  }

  /// The rules of any family that has this tile.
  template <class TileTerms>
  static void constrain_tile(const TileTerms& p, Rules& rules) {
    const auto on_hopper = p.instructions == static_cast<int>(Instructions::wgmma);
    rules.power_of_two(p.warps);
    rules.multiple_of(p.bm, 16);
    rules.require(p.bm <= 256);
    rules.require(p.stages >= 2);
    rules.require(p.stages <= 16);
    rules.require(!on_hopper || (p.warps >= 4 && p.bn >= 16 * p.warps),
                  "INSTRUCTIONS=2 needs 4 or 8 WARPS, and a BN of at least 16 for each warp");
    rules.require(p.architecture != 90, "since INSTRUCTIONS=2 is what chooses Hopper's");
    rules.require(p.warps * p.teams <= 8);
    rules.require(p.teams == 1 || on_hopper, "TEAMS=2 needs INSTRUCTIONS=2, since only wgmma has teams");
    rules.require(p.bm * p.bn <= most_accumulator_registers(p.teams) * 32 * p.warps,
                  "so that the accumulators fit in registers");
    rules.require((p.bm + p.bn) * p.stages * p.k_bytes <= 224 * 1024, "so that the tiles fit in 224 KiB");
  }

  /// Of a work-item's 232. Two teams have time to store from more.
  template <class Count>
  static Count most_accumulator_registers(const Count& team_count) {
    return 64 + 64 * team_count;
  }

  static int aligned_lanes(Type result) { return std::min(8, 16 / static_cast<int>(result.bytes())); }

  [[nodiscard]] const MmaInstruction& instruction(Type real) const {
    return mma_instruction(instructions == Instructions::wgmma ? 90
                           : instructions == Instructions::mma ? architecture
                                                               : 0,
                           real);
  }

  /// The accumulator is BN x BM. Each set of work-items gets the squarest part of it, and so loads the least.
  [[nodiscard]] TiledMma tiled(const MmaInstruction& row) const {
    const int sets = 32 * warps / row.items();
    if (row.is_asynchronous) return {row, sets};
    int best = 0;
    const auto loads = [&](int down) { return bn / down + bm / (sets / down); };
    for (int down = sets; down >= 1; down /= 2) {
      const bool divides = bn % (down * row.m()) == 0 && bm % (sets / down * row.n()) == 0;
      if (divides && (best == 0 || loads(down) < loads(best))) best = down;
    }
    if (best == 0) throw ParameterError("WARPS=" + std::to_string(warps) + " cannot share this tile with " + row.name);
    return {row, best, sets / best};
  }

  [[nodiscard]] PingPong ping_pong() const { return teams == 2 ? PingPong::jobs : PingPong::none; }

  /// The rows of A in a stage. If they are contiguous, TMA is fastest on whole boxes of 128 bytes.
  [[nodiscard]] int loaded_rows(Type real) const {
    const int box = transpose_a || instructions != Instructions::wgmma ? 1 : 128 / static_cast<int>(real.bytes());
    return (bm + box - 1) / box * box;
  }
};

}  // namespace kgen::blas_kernels
