// dest = alpha * src + beta * dest, on a band of each matrix of a batch, with any steps. The matrices may be evenly
// spaced, or each may have its own place, size and factors in a table. It gathers, scatters and merges for other
// routines.
#pragma once

#include <array>
#include <vector>

#include "kgen/blocks/scaling.hpp"
#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

struct MatrixAddParameters {
  KGEN_PARAMETERS((int, wgs, "WGS", 256, tuned(1, 64, 128, 256), "Work-items in a group"),
                  (int, vw, "VW", 1, tuned(1, 2, 4, 8, 16).only(), "Elements at once, where columns have no gaps"))

  static void constrain(const Terms& p, Rules& rules) { rules.power_of_two(p.wgs); }

  /// What describes an item. A row of the table has these, and then the bits of the parts of alpha and of beta.
  static constexpr std::array<const char*, 10> fields = {"rows",        "columns",    "src_rows",   "src_columns",
                                                         "src_offset",  "src_step_i", "src_step_j", "dest_offset",
                                                         "dest_step_i", "dest_step_j"};
  static constexpr int table_width = fields.size() + 4;
};

/// dest holds `result`, which is computed in the same type as `real`.
inline Program matrix_add_to(Type real, const MatrixAddParameters& p, Type result) {
  Program program;
  const auto c = p.define(program);
  Builder& k = program.kernel("MatrixAdd", WorkGroup{c.wgs});
  k.describe(
      "src is zero beyond its own rows and columns, and a matrix whose factor is 0 is not read. Only elements with\n"
      "least <= i - j <= most change. With real_diagonal, the diagonal must be an edge of that band, and becomes "
      "real.\n"
      "tile_rows is a power of two. With `listed`, an item's row of the table replaces the arguments from `rows` to "
      "`beta`.");
  const Pointer src = k.input("src", real);
  const Pointer dest = k.output("dest", result);
  const Value listed = k.scalar("listed", i32);
  const Pointer table = array_argument(k, "table", i64, Access::read_only);
  std::vector<Value> given;
  for (const char* name : p.fields) given.push_back(k.scalar(name, i64));
  const Value given_alpha = k.scalar("alpha", real);
  const Value given_beta = k.scalar("beta", real);
  const Value src_stride = k.scalar("src_stride", i64);
  const Value dest_stride = k.scalar("dest_stride", i64);
  const Value least = k.scalar("least", i64);
  const Value most = k.scalar("most", i64);
  const Value real_diagonal = k.scalar("real_diagonal", i32);
  const Value tile_rows = k.scalar("tile_rows", i32);
  const Value tile_columns = k.scalar("tile_columns", i32);
  const Value down = k.scalar("tiles_down", i32);
  const Value across = k.scalar("tiles_across", i32);
  k.global_size({k.launch_size("batch") * down * across * c.wgs});

  const Value item = k.let("item", k.group_id(0) / (down * across));
  const Pointer row = k.let("row", table + convert(item, i64) * p.table_width);
  const auto field = [&](int f) { return k.let(p.fields.at(f), select(listed, row[f], given[f])); };
  const auto factor = [&](const char* name, int f, const Value& otherwise) {
    const auto part = [&](int at) {
      return real.real() == f64 ? bit_cast(row[at], f64) : bit_cast(convert(row[at], u32), f32);
    };
    return k.let(name, select(listed, real.is_complex() ? make_complex(part(f), part(f + 1)) : part(f), otherwise));
  };
  const Value rows = field(0);
  const Value columns = field(1);
  const Value src_rows = field(2);
  const Value src_columns = field(3);
  const Value src_offset = field(4);
  const Value src_step_i = field(5);
  const Value src_step_j = field(6);
  const Value dest_offset = field(7);
  const Value dest_step_i = field(8);
  const Value dest_step_j = field(9);
  const Value alpha = factor("alpha", p.fields.size(), given_alpha);
  const Value beta = factor("beta", p.fields.size() + 2, given_beta);

  const Value first_i = k.let("first_i", convert(k.group_id(0) % down, i64) * tile_rows);
  const Value first_j = k.let("first_j", convert(k.group_id(0) / down % across, i64) * tile_columns);
  const Value items_i = k.let("items_i", min(c.wgs, tile_rows));
  const Value member = k.let("member", k.local_id(0) % items_i);
  const auto add_column = [&](Value j) {
    const Value from = k.let("from", src_offset + item * src_stride + j * src_step_j);
    const Value to = k.let("to", dest_offset + item * dest_stride + j * dest_step_j);
    // In a group, neighbouring work-items take neighbouring elements, so a vector's lanes lie apart.
    const Value apart = p.wgs > 1 ? items_i : k.literal(i32, 1);
    const auto run_at = [&](const Pointer& first, int lanes) {
      return p.wgs > 1 ? make_vector(lanes, [&](int lane) { return Value(first[lane * apart]); })
                       : Value(first[0].vector(lanes));
    };
    const auto sum_at = [&](const Value& i, int lanes, const Value& term) {
      const Var sum = k.var("sum", term);
      k.if_(beta != 0, [&] { sum = add_scaled(beta, run_at(dest + (to + i * dest_step_i), lanes), sum); });
      return Value(sum);
    };
    const auto term_at = [&](const Value& i, int lanes) {
      return scaled_by(alpha, run_at(src + (from + i * src_step_i), lanes));
    };
    const Value filled = k.let("filled", select(alpha != 0 && j < src_columns, src_rows, 0));
    const auto any_sum_at = [&](const Value& i) { return sum_at(i, 1, select(i < filled, term_at(i, 1), 0)); };
    const Var begin = k.var("begin", max(first_i, j + least));
    const Var end = k.var("end", min(min(first_i + tile_rows, rows), j + most + 1));
    if (real.is_complex()) {
      k.if_(real_diagonal != 0 && j >= begin && j < end, [&] {
        k.if_(member == 0, [&] { dest[to + j * dest_step_i] = make_complex(real_part(any_sum_at(j)), 0); });
        k.if_(j == begin, [&] { begin += 1; }).else_([&] { end -= 1; });
      });
    }
    k.if_(c.vw > 1 && src_step_i == 1 && dest_step_i == 1, [&] {
      const Value stop = k.let("stop", begin + (max(min(end, filled) - begin, 0) & -(c.vw * apart)));
      k.for_("i", begin + member, stop, c.vw * apart,
             [&](Value i) {
               const Value sum = sum_at(i, p.vw, term_at(i, p.vw));
               if (p.wgs == 1) return void(dest[to + i].vector(p.vw) = sum);
               for (int lane = 0; lane < p.vw; ++lane) dest[to + i + lane * apart] = sum.lane(lane);
             })
          .assume_no_overflow()
          .unroll_by(1);
      begin = stop;
    });
    k.for_("i", begin + member, end, items_i, [&](Value i) {
       const Value sum = any_sum_at(i);
       dest[to + i * dest_step_i] = sum;
     }).assume_no_overflow();
  };
  k.for_("j", first_j + k.local_id(0) / items_i, min(first_j + tile_columns, columns), c.wgs / items_i, add_column)
      .assume_no_overflow();
  return program;
}

inline Program matrix_add(Type real, const MatrixAddParameters& p) { return matrix_add_to(real, p, real); }

}  // namespace kgen::blas_kernels
