// Attention and the product with quantised weights, as families of the catalogue.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>

#include "kgen/kernels/ml/attention.hpp"
#include "kgen/kernels/ml/gemm_quantised.hpp"

namespace kgen::ml_kernels {

template <class Terms>
void constrain_tiling(const Terms& p, Rules& rules) {
  rules.require(p.items <= 1024);
  rules.require(p.bm <= 256);
  rules.require(p.bn <= 256);
  rules.require(p.stages <= 16);
}

/// ITEMS work-items go down a tile of BM rows as far as it reaches, and then across.
template <class Parameters>
Tiling tiling_of(const Parameters& p, const MmaInstruction& row, int columns_unit) {
  const int sets = p.items / row.items();
  const int down = std::min(sets, p.bm / row.m());
  if (down < 1 || p.items % (down * row.items()) != 0 || p.bm % (down * row.m()) != 0 ||
      p.bn % std::lcm(sets / down * row.n(), columns_unit) != 0 || (row.is_asynchronous && (sets > down || down > 2)))
    throw ParameterError("ITEMS=" + std::to_string(p.items) + " cannot share this tile with " + row.name);
  if (row.isa.has_tma && p.stages < 2) throw ParameterError("TMA needs STAGES of 2 or more");
  return {TiledMma(row, down, sets / down), p.bm, p.bn, p.bk, p.stages};
}

/// The inverse, for a planner.
template <class Parameters>
Parameters parameters_of(const Tiling& tiling) {
  Parameters p;
  p.architecture = tiling.mma.instruction().isa.architecture;
  p.items = tiling.mma.work_items();
  p.bm = tiling.bm;
  p.bn = tiling.bn;
  p.bk = tiling.bk;
  p.stages = tiling.stages;
  return p;
}

struct AttentionParameters {
  KGEN_PARAMETERS(
      (int, architecture, "ARCHITECTURE", 0, problem(0, 80, 90), "As in sm_90 or gfx1100; 0 for multiply-adds"),
      (int, items, "ITEMS", 128, tuned(64, 128, 256), "Work-items that multiply"),
      (int, bm, "BM", 16, tuned(16, 32, 64, 128), "Queries in a tile"),
      (int, bn, "BN", 32, tuned(32, 64, 128), "Keys in a tile"),
      (int, bk, "COLUMNS", 0, problem(0, 64, 128).only(), "Of O that one job makes, or 0 for all"),
      (int, stages, "STAGES", 2, tuned(1, 2, 3), "Tiles of keys, and of values, in local memory"),
      (int, head_size, "HEAD_SIZE", 64, problem(64, 80, 128), "The length of a query"),
      (int, alignment, "ALIGNMENT", 16, problem(2, 4, 8, 16).only(), "Of every address and stride, in bytes"),
      (bool, split, "SPLIT", false, problem(), "The keys are cut into parts, which a second kernel joins"),
      (bool, heads_as_rows, "HEADS_AS_ROWS", false, problem(), "The rows are one token's heads that share their keys"))

  static void constrain(const Terms& p, Rules& rules) {
    constrain_tiling(p, rules);
    rules.require(p.head_size >= 1);
    rules.require(p.head_size <= 256);
    rules.require(p.architecture != 90 || p.alignment == 16, "ARCHITECTURE=90 needs ALIGNMENT=16");
  }

  [[nodiscard]] AttentionProblem problem_in(Type real, const AttentionProblem::Rules& user_rules) const {
    return {real, head_size, Align{static_cast<std::size_t>(alignment)}, split, heads_as_rows, user_rules};
  }
};

inline Program attention_with_rules(Type real, const AttentionParameters& p, const AttentionProblem::Rules& rules) {
  p.validate();
  const MmaInstruction row = for_chaining(mma_instruction(p.architecture, real));
  const Tiling tiling = tiling_of(p, row, row.k());
  if (p.bk % tiling.mma.least_shape().columns != 0)
    throw ParameterError("ITEMS=" + std::to_string(p.items) + " cannot share COLUMNS=" + std::to_string(p.bk));
  return attention(p.problem_in(real, rules), tiling);
}

inline Program attention_family(Type real, const AttentionParameters& p) { return attention_with_rules(real, p, {}); }

/// A few tokens leave the tensor cores idle, and what counts is to share W evenly among the compute units. So on Hopper
/// they take mma.sync, with its blocks of 16 rows rather than wgmma's 64, and keep TMA.
inline MmaInstruction for_tokens(const MmaInstruction& row, std::int64_t tokens) {
  if (!row.is_asynchronous || tokens > 16) return row;
  MmaInstruction by_warps = mma_instruction(80, row.operand_type);
  by_warps.isa = row.isa;
  return by_warps;
}

struct GemmQuantisedParameters {
  KGEN_PARAMETERS((int, architecture, "ARCHITECTURE", 0, problem(0, 80, 90),
                   "As in sm_90 or gfx1100; 0 for multiply-adds"),
                  (int, items, "ITEMS", 64, tuned(64, 128, 256), "Work-items that multiply"),
                  (int, bm, "BM", 64, tuned(64, 128, 256), "Rows of W in a tile"),
                  (int, bn, "BN", 8, tuned(8, 16, 32, 64, 128), "Tokens in a tile"),
                  (int, bk, "BK", 64, tuned(64, 256), "Weights of each row in a stage"),
                  (int, stages, "STAGES", 2, tuned(1, 2, 3, 4), "Tiles of each operand in local memory"),
                  (int, w_alignment, "W_ALIGNMENT", 16, problem(1, 2, 4, 8, 16).only(),
                   "Of W's address and rows, in bytes"),
                  (int, x_alignment, "X_ALIGNMENT", 16, problem(2, 4, 8, 16).only(), "Likewise of X's"),
                  (bool, whole_stages, "WHOLE_STAGES", false, problem(), "BK divides k"))

  static void constrain(const Terms& p, Rules& rules) {
    rules.multiple_of(p.bk, 16);
    rules.require(p.bk <= 4096);
    constrain_tiling(p, rules);
    rules.require(p.architecture != 90 || (p.w_alignment == 16 && p.x_alignment == 16 && p.bk % 256 == 0),
                  "ARCHITECTURE=90 needs alignments of 16, and BK in multiples of 256");
  }
};

inline Program gemm_quantised_with(Type real, const GemmQuantisedParameters& p, const WeightFormat& format,
                                   Type result) {
  p.validate();
  const auto align = [](int bytes) { return Align{static_cast<std::size_t>(bytes)}; };
  return gemm_quantised({format, real, result, align(p.w_alignment), align(p.x_alignment), p.whole_stages},
                        tiling_of(p, for_tokens(mma_instruction(p.architecture, real), p.bn), 1));
}

inline Program gemm_q4_0(Type real, const GemmQuantisedParameters& p) {
  return gemm_quantised_with(real, p, q4_0(), real);
}

}  // namespace kgen::ml_kernels
