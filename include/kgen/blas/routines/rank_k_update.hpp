// Plans syrk, herk, syr2k and her2k. The triangle is halved again and again. The squares between the halves, which are
// nearly all of the work, go straight to GEMM, those of one size as one batch. The blocks on the diagonal are computed
// in scratch memory, from which only their triangles are taken.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "kgen/blas/routines/add.hpp"
#include "kgen/blas/routines/gemm.hpp"

namespace kgen::detail::blas {

/// Column-major. C is n x n, and A and B are n x k unless they are transposed.
struct RankKProblem {
  Type type;
  bool hermitian = false;
  Triangle triangle = Triangle::upper;
  bool transposed = false;
  Index n = 0;
  Index k = 0;
  Scalar alpha = 1;
  MatrixOperand a;
  std::optional<MatrixOperand> b;
  Scalar beta = 0;
  MatrixOperand c;
};

class RankKPlanner {
 public:
  RankKPlanner(Plan& plan, const RankKProblem& problem) : plan_(plan), update_(problem) {}

  void update_all() {
    const Index n = update_.n;
    if (update_.k == 0 || update_.alpha == 0.0) {
      if (update_.beta != 1.0) merge({0, 0, n, n}, update_.type, 0, update_.c);
      return;
    }
    const Index side = std::min(wanted_side(), largest_side());
    each_batch(side, [&](Index first, Index count, Index batch) {
      through_scratch({first, first, count, count, batch, side});
    });
    for (Index half = side; half < n; half *= 2) {
      each_batch(2 * half, [&](Index first, Index count, Index batch) {
        if (count <= half) return;
        between(update_.triangle == Triangle::lower ? Blocks{first + half, first, count - half, half, batch, 2 * half}
                                                    : Blocks{first, first + half, half, count - half, batch, 2 * half});
      });
    }
  }

 private:
  /// Equal blocks of C, each `step` further down the diagonal than the one before.
  struct Blocks {
    Index row;
    Index column;
    Index rows;
    Index columns;
    Index batch = 1;
    Index step = 0;
  };

  /// Cuts the diagonal into pieces, and calls `visit(first, size, how_many)` for the whole ones and for the last.
  template <class Visit>
  void each_batch(Index size, const Visit& visit) const {
    const Index whole = update_.n / size;
    if (whole > 0) visit(0, size, whole);
    if (update_.n % size != 0) visit(whole * size, update_.n % size, 1);
  }

  /// Half of each diagonal block is wasted work, but a smaller one means more launches.
  [[nodiscard]] Index wanted_side() const {
    if (plan_.on_cpu()) return power_of_two_covering(update_.n / 16, 128, 512);
    constexpr Index terms_for_a_launch = 1 << 30;
    return power_of_two_covering(terms_for_a_launch / std::max<Index>(1, update_.n) / update_.k, 128, 512);
  }

  /// GEMM keeps half of the scratch memory.
  [[nodiscard]] Index room() const { return plan_.scratch_left(update_.type.arithmetic()) / 2; }
  [[nodiscard]] Index largest_side() const {
    return power_of_two_covering(static_cast<Index>(std::sqrt(room())) / 2, 8, 1 << 14);
  }

  [[nodiscard]] MatrixOperand in_c(const Blocks& blocks) const {
    MatrixOperand c = update_.c.from(blocks.row, blocks.column);
    c.stride = blocks.batch > 1 ? blocks.step * (c.ld + 1) : 0;
    return c;
  }

  [[nodiscard]] GemmProblem product(const Blocks& blocks, const MatrixOperand& left, const MatrixOperand& right) const {
    const auto rows_from = [&](const MatrixOperand& factor, Index first) {
      MatrixOperand part = factor.op_from(update_.transposed, first, 0);
      part.stride = blocks.batch > 1 ? blocks.step * (update_.transposed ? factor.ld : 1) : 0;
      return part;
    };
    const Op turned = update_.hermitian ? Op::conjugate_transpose : Op::transpose;
    return {update_.type,
            update_.transposed ? turned : Op::none,
            update_.transposed ? Op::none : turned,
            blocks.rows,
            blocks.columns,
            update_.k,
            update_.alpha,
            rows_from(left, blocks.row),
            rows_from(right, blocks.column),
            update_.beta,
            in_c(blocks),
            blocks.batch};
  }

  /// Runs `first`, and adds to its result the second product, if there is one.
  void multiply(const Blocks& blocks, const GemmProblem& first) const {
    plan_gemm(plan_, first);
    if (!update_.b) return;
    GemmProblem second = product(blocks, *update_.b, update_.a);
    if (update_.hermitian) second.alpha = std::conj(second.alpha);
    second.beta = 1;
    second.c = first.c;
    second.fusion = first.fusion;
    plan_gemm(plan_, second);
  }

  [[nodiscard]] GemmProblem first_product(const Blocks& blocks) const {
    return product(blocks, update_.a, update_.b.value_or(update_.a));
  }

  void merge(const Blocks& blocks, Type type, Scalar factor, const MatrixOperand& sums) const {
    const bool on_diagonal = blocks.row == blocks.column;
    const MatrixOperand c = in_c(blocks);
    plan_add(plan_,
             {{type, sums.memory, sums.stride},
              {update_.type, c.memory, c.stride},
              on_diagonal ? Band::of(update_.triangle) : Band{},
              on_diagonal && update_.hermitian},
             {factor, Placed::of(sums, blocks.rows, blocks.columns), update_.beta,
              Placed::of(c, blocks.rows, blocks.columns)},
             blocks.batch);
  }

  void through_scratch(Blocks blocks) const {
    const Index most = std::max<Index>(1, room() / round_up(blocks.rows, 8) / blocks.columns);
    for (Index left = blocks.batch; left > 0; left -= most) {
      blocks.batch = std::min(most, left);
      plan_.fitted([&] {
        GemmProblem sums = into_partials(plan_, first_product(blocks), 1);
        sums.alpha = update_.alpha;
        multiply(blocks, sums);
        merge(blocks, update_.type.arithmetic(), 1, sums.c);
      });
      blocks.row += most * blocks.step;
      blocks.column += most * blocks.step;
    }
  }

  void between(const Blocks& blocks) const {
    if (!update_.b || !update_.type.is_storage_only()) return multiply(blocks, first_product(blocks));
    // A 16-bit C would round the first product.
    const Index side = largest_side();
    for (Index j = 0; j < blocks.columns; j += side) {
      for (Index i = 0; i < blocks.rows; i += side) {
        through_scratch({blocks.row + i, blocks.column + j, std::min(side, blocks.rows - i),
                         std::min(side, blocks.columns - j), blocks.batch, blocks.step});
      }
    }
  }

  Plan& plan_;
  const RankKProblem& update_;
};

inline void plan_rank_k_update(Plan& plan, const RankKProblem& update) { RankKPlanner(plan, update).update_all(); }

}  // namespace kgen::detail::blas
