// How gemv's sums end: added up across a work-group, then across slices, and stored as a product's elements are.
#pragma once

#include <algorithm>

#include "kgen/blocks/gemm_epilogue.hpp"

namespace kgen::blas_kernels {

/// Declares a kernel's last arguments. The vectors y are the columns of C, or its rows where `mirrored` is set.
class GemvResult {
 public:
  GemvResult(Program& program, Builder& k, Type real, const Epilogue& epilogue)
      : mirrored_(k.scalar("mirrored", i32)), result_(program, k, real, i64, epilogue) {}

  void store(const Value& item, const Value& vector, const Value& i, const Value& sum) const {
    result_.store(item, select(mirrored_, vector, i), select(mirrored_, i, vector), sum, true);
  }

 private:
  Value mirrored_;
  GemmResult result_;
};

/// Adds up each column of a local tile, and hands it to `use(column, sum)`. A tall tile is first folded into a few
/// rows.
template <class Use>
void sum_columns(Builder& k, const Pointer& tile, int wgs, const Use& use) {
  const auto rows = static_cast<int>(tile.shape()[0]);
  const auto columns = static_cast<int>(tile.shape()[1]);
  const auto sum_of = [&](const Value& first, int end, int step, const Value& column) {
    const Var total = k.var("total", tile(first, column));
    k.for_("way", first + step, end, step, [&](Value way) { total += tile(way, column); });
    return Value(total);
  };
  const int folded = rows >= 32 && wgs > columns ? std::min({wgs / columns, rows / 8, 16}) : rows;
  k.barrier();
  if (folded < rows) {
    k.if_(k.local_id(0) < folded * columns, [&] {
      const Value first = k.let("first_way", k.local_id(0) / columns);
      const Value column = k.let("output", k.local_id(0) % columns);
      tile(first, column) = sum_of(first, rows, folded, column);
    });
    k.barrier();
  }
  const auto finish = [&](Value column) { use(column, sum_of(k.literal(i32, 0), folded, 1, column)); };
  k.for_("output", k.local_id(0), columns, wgs, finish).unroll_by(1);
}

inline void describe_gemv_sum(Program& program, Type real, const Value& wgs, const Value& outputs,
                              const Epilogue& epilogue) {
  Builder& k = program.kernel("GemvSum", WorkGroup{wgs});
  k.describe("Adds up the slices that Gemv left in `parts`.");
  const Value length = k.scalar("length", i64);
  const Value vectors = k.scalar("vectors", i32);
  const Value slices = k.scalar("slices", i64);
  const Pointer parts = k.input("parts", real.arithmetic());
  const Value parts_offset = k.scalar("parts_offset", i64);
  const GemvResult result(program, k, real, epilogue);
  k.global_size({ceil_div(length, outputs) * wgs, vectors, k.launch_size("batch")});

  const Value first = k.let("first", k.group_id(0, i64) * outputs);
  const Value vector = k.let("vector", k.group_id(1, i64));
  const Value item = k.let("item", k.group_id(2, i64));
  const Value way = k.let("way", k.local_id(0) / outputs);
  const Value mine = k.let("mine", k.local_id(0) % outputs);
  const Value start =
      k.let("start", parts_offset + (item * vectors + vector) * slices * length + min(first + mine, length - 1));
  const Var sum = k.var("sum", real.arithmetic(), 0);
  k.for_("slice", way, slices, wgs / outputs, [&](Value slice) { sum += parts[start + slice * length]; })
      .assume_no_overflow()
      .unroll_by(4);
  const Pointer shared = k.local_tile("shared_sums", real.arithmetic(), {wgs / outputs, outputs});
  shared(way, mine) = sum;
  sum_columns(k, shared, static_cast<int>(*wgs.known()), [&](const Value& output, const Value& total) {
    k.if_(first + output < length, [&] { result.store(item, vector, first + output, total); });
  });
}

}  // namespace kgen::blas_kernels
