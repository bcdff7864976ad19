// y = alpha * op(A) * x + beta * y, for a column-major A of any shape, and for up to eight pairs of x and y at once.
//
// A work-group owns some elements of each y, and moves a tile along the rows or down the columns that they sum. Each
// work-item keeps accumulators of its own, which meet in local memory at the end. When y is too short to occupy the
// device, the second dimension of the launch cuts the sums into slices, and GemvSum adds those up in a fixed order.
#pragma once

#include <algorithm>

#include "kgen/blocks/tile_walk.hpp"
#include "kgen/kernels/blas/gemv_sum.hpp"
#include "kgen/kernels/blas/run_stream.hpp"

namespace kgen::blas_kernels {

struct GemvParameters {
  KGEN_PARAMETERS(
      (int, tile_m, "TILE_M", 128, tuned(8, 32, 64, 128, 256, 512, 1024), "Rows of a tile of A"),
      (int, tile_n, "TILE_N", 32, tuned(2, 4, 8, 16, 32, 64, 128, 512), "Columns of that tile"),
      (int, wgs, "WGS", 256, tuned(1, 64, 128, 256, 512, 1024), "Work-items in a group"),
      (int, vw, "VW", 4, tuned(1, 2, 4, 8, 16).only(), "Vector width, down the columns"),
      (int, fill, "FILL", 4, tuned(1, 2, 4, 6, 8, 16), "The host slices until a compute unit has this many groups"),
      (int, ahead, "AHEAD", 0, tuned(0, 1, 2).only(), "What is loaded a step early: nothing, A, or A and x"),
      (int, vectors, "VECTORS", 1, problem(1, 3, 8), "The most vectors x that a pass over A can multiply"),
      (bool, transpose, "TRANSPOSE", false, problem(), "Multiply by A^T. Otherwise A needs VW rows or more"),
      (bool, aligned, "ALIGNED", false, problem(), "VW divides A's offset and strides, and its rows unless TRANSPOSE"),
      (bool, aligned_x, "ALIGNED_X", false, problem(), "x_inc is 1, and VW divides x's offset and other strides"))

  static constexpr int most_vectors = 8;

  static void constrain(const Terms& p, Rules& rules) {
    constrain_walk(p, p.tile_m, p.tile_m * p.tile_n, rules);
    rules.require(p.vectors <= most_vectors);
  }

  /// The elements of y for each work-group of GemvSum.
  [[nodiscard]] int sum_outputs() const { return std::min(wgs, 8); }
};

class GemvKernel {
 public:
  GemvKernel(Program& program, Type real, const GemvParameters& parameters, const GemvParameters::Constants& constants,
             const Epilogue& epilogue)
      : p_(parameters),
        c_(constants),
        k_(program.kernel("Gemv", WorkGroup{c_.wgs})),
        real_(real),
        result_(program, k_, real, epilogue) {}

  void describe() const {
    k_.describe(
        "Each y has `length` elements, each a sum of `terms` products. Each group adds `slice` of them, a multiple of\n"
        "the tile's side. With several slices, the sums go to `parts` and C is left to GemvSum. Element i of vector v\n"
        "is at v * x_ld + i * x_inc, and there are 1 to VECTORS `vectors`. The vectors y are the columns of C, or its\n"
        "rows if `mirrored` is set.");
    if (p_.vectors > 1) k_.require(vectors_ >= 1 && vectors_ <= c_.vectors);
    const Value outputs = p_.transpose ? c_.tile_n : c_.tile_m;
    k_.global_size({ceil_div(length_, outputs) * c_.wgs, max(1, ceil_div(terms_, slice_)), k_.launch_size("batch")});
    const Value first = k_.let("first", k_.group_id(0, i64) * outputs);
    const TileWalk walk(k_, c_.tile_m, c_.tile_n, c_.wgs, c_.vw);
    const Pointer shared = p_.transpose ? sum_down_columns(walk, first) : sum_along_rows(walk, first);

    sum_columns(k_, shared, p_.wgs, [&](const Value& output, const Value& total) {
      const Value vector = k_.let("vector", convert(output / outputs, i64));
      const Value lane = p_.transpose ? k_.literal(i32, 0) : output % c_.vw;
      const Value wanted = k_.let("wanted", first + output % outputs - lane);
      const Value i = k_.let("i", p_.transpose ? wanted : run_start(wanted) + lane);
      k_.if_(i >= wanted && i < length_ && vector < vectors(), [&] {
        const Value sum = k_.let("sum", conj_if(conjugate_a_, total));
        const Value part = (item() * vectors() + vector) * k_.group_count(1, i64) + k_.group_id(1, i64);
        const auto keep_part = [&] { parts_[parts_offset_ + part * length_ + i] = sum; };
        k_.if_(terms_ > slice_, keep_part).else_([&] { result_.store(item(), vector, i, sum); });
      });
    });
  }

 private:
  /// The terms that a work-item takes from a tile's side: `runs` runs of `width`, which alternate with those of the
  /// other `items`. It is number `own` of them.
  struct Share {
    Value own;
    Value items;
    Value runs;
    int width;

    /// How far its term number `n` is from its first.
    [[nodiscard]] Value place(const Value& n) const { return n / width * items * width + n % width; }
  };

  /// Goes through this work-item's share of the slice, whose sums begin at `a_start` in A. While it has
  /// a whole share of a tile left, it loads each `run_at(a_at, j, i)` and calls `add_tile(held, xs)`. Then it calls
  /// `add_term(a_at, xs)` for each other term.
  template <class RunAt, class AddTile, class AddTerm>
  void each_term(const TileWalk& walk, const Share& share, const Value& a_start, const RunAt& run_at,
                 const AddTile& add_tile, const AddTerm& add_term) const {
    const Value a_inc = p_.transpose ? k_.literal(i64, 1) : a_.ld;
    const Value x_inc = p_.aligned_x ? k_.literal(i64, 1) : x_inc_;
    const Value side = p_.transpose ? c_.tile_m : c_.tile_n;
    const Value begin = k_.let("begin", k_.group_id(1, i64) * slice_);
    const Value start = k_.let("start", begin + share.own * share.width);
    const Var left = k_.var("left", min(begin + slice_, terms_) - start);
    const PointerVar a_at = k_.var("a_at", a_.buffer + (a_.offset + item() * a_.stride + a_start + start * a_inc));
    const PointerVar x_at = k_.var("x_at", x_.buffer + (x_.offset + item() * x_.stride + start * x_inc));
    const auto a_run = [&](const Value& j, const Value& i, const Value& distance) {
      return run_at(a_at + distance * a_inc, j, i);
    };
    const auto x_run = [&](const Value& v, const Value& run, const Value& distance) {
      return x_at + (x_start(v) + (distance + run * share.items * share.width) * x_inc);
    };
    const RunStream a(k_, "held", real_,
                      {walk.steps_j, walk.steps_i, p_.vw, k_.literal(i64, 1), p_.aligned, !p_.aligned, a_run},
                      p_.ahead > 0);
    const RunStream x(k_, "xs", real_, {c_.vectors, share.runs, share.width, x_inc, p_.aligned_x, !p_.aligned, x_run},
                      p_.ahead > 1);
    const auto prefetch = [&](const Value& distance) {
      a.prefetch(distance);
      x.prefetch(distance);
    };
    // conj(A) * x is conj(A * conj(x)), which leaves the elements of A alone.
    const Value conjugate = conjugate_a_ != conjugate_x_;
    const Value last = k_.let("last", share.place(share.runs * share.width - 1));

    // All the loads of a tile come before its multiply-adds, so that they are in flight together.
    const auto whole_tile = [&] {
      const Pointer held = a.take();
      const Pointer xs = x.take();
      // The last step loads its own tile again, so no load needs a guard.
      if (p_.ahead > 0) prefetch(k_.let("distance", select(left - side > last, side, 0)));
      add_tile(held, [&](const Value& v, const Value& run) { return conj_if(conjugate, xs(v, run)); });
      a_at += side * a_inc;
      x_at += side * x_inc;
      left -= side;
    };
    if (p_.ahead > 0) k_.if_(left > last, [&] { prefetch(k_.literal(i32, 0)); });
    k_.while_([&] { return left > last; }, whole_tile).unroll_by(1);
    const auto one_term = [&](Value n) {
      const Value place = k_.let("place", share.place(n));
      k_.if_(place >= left, [&] { k_.break_(); });
      const Pointer xs = k_.registers("xs", real_.arithmetic(), c_.vectors);
      k_.unroll("_v", c_.vectors, [&](Value v) { xs[v] = conj_if(conjugate, x_at[x_start(v) + place * x_inc]); });
      add_term(a_at + place * a_inc, xs);
    };
    k_.for_("n", 0, share.runs * share.width, one_term).unroll_by(1);
  }

  // These two return a local tile, in each column of which are the parts of one sum.

  [[nodiscard]] Pointer sum_down_columns(const TileWalk& walk, const Value& first) const {
    // A CPU needs a sum for each lane. On a GPU, more than a few would take the registers of loads in flight.
    const int lanes = p_.aligned && p_.vectors * p_.vw > 4 ? 1 : p_.vw;
    const Pointer sums = k_.registers("sums", real_.arithmetic().vector(lanes), {c_.vectors, walk.steps_j}, 0);
    const auto each_sum = [&](const auto& visit) { k_.unroll({"_j", walk.steps_j}, {"_v", c_.vectors}, visit); };
    const Pointer columns = k_.registers("columns", i64, walk.steps_j);
    k_.comment("Past the last column, that one is read again, so no load needs a guard");
    k_.unroll("_j", walk.steps_j,
              [&](Value j) { columns[j] = min(first + walk.first_j + walk.along(j), length_ - 1) * a_.ld; });

    const auto run_at = [&](const Pointer& a_at, const Value& j, const Value& i) {
      return a_at + columns[j] + walk.down(i);
    };
    const auto add_tile = [&](const Pointer& held, const auto& xs) {
      k_.unroll("_i", walk.steps_i, [&](Value i) {
        for (int lane = 0; lane < p_.vw; lane += lanes) {
          const auto part = [&](const Value& run) { return lanes == p_.vw ? run : run.lane(lane); };
          each_sum([&](Value j, Value v) { sums(v, j) = multiply_add(part(held(j, i)), part(xs(v, i)), sums(v, j)); });
        }
      });
    };
    const auto add_term = [&](const Pointer& a_at, const Pointer& xs) {
      each_sum([&](Value j, Value v) { sums(v, j).lane(0) += a_at[columns[j]] * xs[v]; });
    };
    each_term(walk, {walk.item_i, walk.items_i, walk.steps_i, p_.vw}, k_.literal(i64, 0), run_at, add_tile, add_term);

    const Pointer shared =
        k_.local_tile("shared_sums", real_.arithmetic(), {walk.items_i, c_.vectors * c_.tile_n}, Pad{1});
    each_sum([&](Value j, Value v) {
      shared(walk.item_i, v * c_.tile_n + walk.first_j + walk.along(j)) = reduce_lanes(sums(v, j), Combine::add);
    });
    return shared;
  }

  [[nodiscard]] Pointer sum_along_rows(const TileWalk& walk, const Value& first) const {
    // A work-item takes neighbouring columns if one load can fetch their elements of x.
    const int width = p_.aligned_x ? std::min(p_.vw, static_cast<int>(*walk.steps_j.known())) : 1;
    const Share share{walk.first_j, walk.items_j, walk.steps_j / width, width};
    const Pointer sums = k_.registers("sums", real_.arithmetic().vector(p_.vw), {c_.vectors, walk.steps_i}, 0);
    const auto each_sum = [&](const auto& visit) { k_.unroll({"_i", walk.steps_i}, {"_v", c_.vectors}, visit); };
    const Value row = k_.let("row", run_start(first + walk.first_i));
    const Pointer rows = k_.registers("rows", i32, walk.steps_i, 0);
    k_.unroll("_i", 1, walk.steps_i, 1, [&](Value i) { rows[i] = convert(run_start(row + walk.down(i)) - row, i32); });

    const auto run_at = [&](const Pointer& a_at, const Value& j, const Value& i) {
      return a_at + (share.place(j) * a_.ld + rows[i]);
    };
    const auto add_tile = [&](const Pointer& held, const auto& xs) {
      k_.unroll("_r", share.runs, [&](Value run) {
        for (int lane = 0; lane < width; lane++) {
          each_sum([&](Value i, Value v) {
            sums(v, i) = multiply_add(held(run * width + lane, i), xs(v, run).lane(lane), sums(v, i));
          });
        }
      });
    };
    const auto add_term = [&](const Pointer& a_at, const Pointer& xs) {
      each_sum([&](Value i, Value v) {
        sums(v, i) = multiply_add(vector_in(a_at[rows[i]], p_.vw, p_.aligned), xs[v], sums(v, i));
      });
    };
    each_term(walk, share, row, run_at, add_tile, add_term);

    const Pointer shared = k_.local_tile("shared_sums", real_.arithmetic(), {walk.items_j, c_.vectors * c_.tile_m});
    each_sum([&](Value i, Value v) {
      shared(walk.first_j, v * c_.tile_m + walk.first_i + walk.down(i)).aligned_vector(p_.vw) = sums(v, i);
    });
    return shared;
  }

  /// A run that would pass the last row moves back over rows that another computes too, so no load needs a guard.
  [[nodiscard]] Value run_start(const Value& row) const { return min(row, length_ - c_.vw); }
  /// Past the last vector, that one is read again, for the same reason.
  [[nodiscard]] Value x_start(const Value& v) const { return (p_.vectors == 1 ? v : min(v, vectors_ - 1)) * x_.ld; }
  [[nodiscard]] Value vectors() const { return p_.vectors == 1 ? c_.vectors : vectors_; }
  [[nodiscard]] Value item() const { return k_.group_id(2, i64); }

  const GemvParameters& p_;
  const GemvParameters::Constants& c_;
  Builder& k_;
  Type real_;
  // The arguments, in their order.
  Value length_ = k_.scalar("length", i64);
  Value vectors_ = k_.scalar("vectors", i32);
  Value terms_ = k_.scalar("terms", i64);
  Value slice_ = k_.scalar("slice", i64);
  MatrixArgument a_{k_, "a", real_, i64, Access::read_only, Aliasing::none};
  Value conjugate_a_ = k_.scalar("conjugate_a", i32);
  MatrixArgument x_{k_, "x", real_, i64, Access::read_only, Aliasing::none};
  Value x_inc_ = k_.scalar("x_inc", i64);
  Value conjugate_x_ = k_.scalar("conjugate_x", i32);
  Pointer parts_ = k_.output("parts", real_.arithmetic());
  Value parts_offset_ = k_.scalar("parts_offset", i64);
  GemvResult result_;
};

inline Program gemv_with(Type real, const GemvParameters& p, const Epilogue& epilogue) {
  Program program;
  const auto c = p.define(program);
  const Value sum_outputs = program.constant("SUM_OUTPUTS", p.sum_outputs());
  GemvKernel(program, real, p, c, epilogue).describe();
  describe_gemv_sum(program, real, c.wgs, sum_outputs, epilogue);
  return program;
}

inline Program gemv(Type real, const GemvParameters& p) { return gemv_with(real, p, {}); }

}  // namespace kgen::blas_kernels
