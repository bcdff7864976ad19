// Y = X W^T, where each row of W is a run of quantised blocks. The blocks go to local memory as they are, and each
// work-item unpacks its own part of operand A, so a few tokens fill the narrow side of an instruction.
#pragma once

#include <algorithm>
#include <optional>

#include "kgen/kernels/ml/tiling.hpp"
#include "kgen/kernels/ml/weight_formats.hpp"

namespace kgen::ml_kernels {

struct QuantisedOperands {
  WeightFormat format;
  /// Of X, and of Y.
  Type type;
  Type result;
  /// Of the addresses and the rows of W and X. W's is at least 2 if a block's size is even.
  Align w_alignment = {};
  Align x_alignment = {};
  /// The tiling's `bk` divides k.
  bool has_whole_stages = false;
};

/// The tiling's `bm` counts rows of W and its `bn` tokens. Its `bk` is whole blocks.
inline Program gemm_quantised(const QuantisedOperands& operands, const Tiling& tiling) {
  const TiledMma& mma = tiling.mma;
  const WeightFormat& format = operands.format;
  const int bm = tiling.bm;
  const int bn = tiling.bn;
  const int bk = tiling.bk;
  if (bk % format.weights != 0)
    throw ParameterError("a stage of " + std::to_string(bk) + " weights is not whole blocks of " +
                         std::to_string(format.weights));
  const Type unit = format.unit();
  const int block_units = format.bytes / static_cast<int>(unit.bytes());
  const int stage_units = bk / format.weights * block_units;
  const int stage_bytes = bk / format.weights * format.bytes;
  // NVIDIA's instructions multiply one slice while the next is unpacked. Elsewhere unrolling only spills registers.
  const bool unrolls = mma.instruction().isa.has_ldmatrix;
  const int slice = !unrolls ? mma.instruction().k() : bk % 64 == 0 ? 64 : bk;
  // Few stages of many tokens fit in local memory, so each slice of them is handed back as soon as it has been read.
  const bool loads_slices = mma.instruction().is_asynchronous && bn >= 64 && bk / slice < Pipeline::most_streams;

  Program program;
  Builder& k = program.kernel("GemmQuantised", WorkGroup{Pipeline::work_items(mma)});
  k.describe("W's offset and ld count elements of its pointer's type. `zero` is 0.");
  const Value tokens = k.scalar("tokens", i32);
  const Value n = k.scalar("n", i32);
  const Value size_k = k.scalar("k", i32);
  const Value zero = k.scalar("zero", i32);
  const Align w_alignment{std::min<std::size_t>(operands.w_alignment.bytes, stage_bytes & -stage_bytes)};
  const Tensor w = matrix_argument(k, "w", unit, Access::read_only, n, size_k / format.weights * block_units,
                                   Dim::column, w_alignment);
  const Tensor x =
      matrix_argument(k, "x", operands.type, Access::read_only, tokens, size_k, Dim::column, operands.x_alignment);
  const Tensor y = matrix_argument(k, "y", operands.result, Access::read_write, tokens, n, Dim::column, {});
  Pipeline pipe(k, mma, tiling.stages, buffer_argument(k, "workspace", u8, Access::read_write));
  k.require(size_k % (operands.has_whole_stages ? bk : format.weights) == 0);

  const Value across = k.let("across", ceil_div(tokens, bn));
  const Tensor all_blocks = w.read_once(across == 1);
  pipe.run_as_grid(ceil_div(n, bm) * across, 1, [&](Value job) {
    const Value i = k.let("i", job / across * bm);
    const Value j = k.let("j", job % across * bn);
    const Tile sum(k, "sum", f32, mma.c(bm, bn), 0);
    pipe.for_("p", 0, size_k, bk, [&](Value p) {
      const LocalTile blocks = pipe.load("blocks", all_blocks.tile({i, p / bk * stage_units}, {bm, stage_units}));
      std::optional<LocalTile> whole;
      if (!loads_slices) whole.emplace(pipe.load("inputs", x.tile({j, p}, {bn, bk})));
      const auto add_slice = [&](Value first) {
        const auto weight = [&](At e) {
          const Value at = first + e.column;
          return format.weight({k, blocks, e.row, at / format.weights * format.bytes, zero}, at % format.weights);
        };
        Computed unpacked{{bm, slice}, [&](At e) {
                            const Value value = convert(weight(e).value, f32);
                            return operands.has_whole_stages ? value : select(p + first + e.column < size_k, value, 0);
                          }};
        // Past the end of k these have a scale of zero, and need no guard.
        if (operands.type == f16 && has_half_pairs(mma.instruction().isa) && weight({zero, zero}).parts)
          unpacked.pair = [&](At low, At high) {
            return half_pair(k, weight(low).parts.value(), weight(high).parts.value());
          };
        const Tile weights(k, "weights", mma.instruction().operand_type, mma.a(bm, slice));
        copy(k, weights, unpacked);
        const LocalTile inputs =
            whole ? whole->tile({0, first}, {bn, slice}) : pipe.load("inputs", x.tile({j, p + first}, {bn, slice}));
        mma(k, sum, weights, inputs.transposed());
      };
      if (!unrolls) return k.for_("first", 0, bk, slice, add_slice).unroll_by(1);
      for (int first = 0; first < bk; first += slice) add_slice(k.literal(i32, first));
    });
    copy(k, y.tile({j, i}, {bn, bm}).transposed(), sum);
  });
  return program;
}

}  // namespace kgen::ml_kernels
