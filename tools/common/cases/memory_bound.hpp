// The problems for `axpy`, `gemv`, `matrix-copy` and `rank-update`.
#pragma once

#include <complex>
#include <cstddef>

#include "case.hpp"
#include "layout.hpp"

namespace kgen::cases {

/// Offsets and strides are multiples of this.
inline int grain(const Request& request) { return request["ALIGNED"] != 0 ? request["VW"] : 1; }

inline Matrix gapped_matrix(const Request& request, int rows, int columns) {
  const int unit = grain(request);
  return {rows, columns, round_up(rows, unit) + request.awkward(unit), request.awkward(3 * unit)};
}

/// A vector is a matrix of one row.
inline Matrix as_row(const Vector& vector) { return {1, vector.length, vector.inc, vector.offset}; }

inline Number conj_if(bool conjugate, Number value) { return conjugate ? std::conj(value) : value; }

/// Flag 0: increments other than 1.
inline Case axpy(const Request& request) {
  const int n = size_or(request.m, 2 * request["TILE"] + 5);
  const Vector xs{n, request.awkward(grain(request)), request.flag(0) ? 2 : 1};
  const Vector ys{n, request.awkward(3 * grain(request)), request.flag(0) ? 3 : 1};
  Case problem(request);
  const Number alpha = problem.scalar();
  const Numbers x = problem.random(xs.size());
  const Numbers y = problem.random(ys.size());
  const auto sum = [=](int, int i) { return y[ys.at(i)] + alpha * x[xs.at(i)]; };
  problem.launches = {{"Axpy",
                       {Long{n}, alpha, problem.add("x", x), Long{xs.offset}, Long{xs.inc},
                        problem.add("y", y, as_row(ys).becomes(y, sum)), Long{ys.offset}, Long{ys.inc}},
                       {ceil_div(n, request["TILE"]) * request["WGS"], 1},
                       {request["WGS"], 1}}};
  problem.count(n, 3.0 * n);
  return problem;
}

/// Flag 0: the sums are cut into slices. Flag 1: A is conjugated, and beta is 0. Flag 2: x is conjugated, and the
/// results are rows.
inline Case gemv(const Request& request) {
  const bool transpose = request["TRANSPOSE"] != 0;
  const int rows =
      round_up(std::max(request["VW"], size_or(request.m, 2 * request["TILE_M"] + 5)), transpose ? 1 : grain(request));
  const Matrix matrix = gapped_matrix(request, rows, size_or(request.n, 2 * request["TILE_N"] + 3));
  const int terms = transpose ? matrix.one : matrix.two;
  const int length = transpose ? matrix.two : matrix.one;
  const int vectors = std::max(1, request["VECTORS"] - (request.flag(1) ? 1 : 0));
  const int x_grain = request["ALIGNED_X"] != 0 ? request["VW"] : 1;
  const Vector xs{terms, request.awkward(x_grain), request["ALIGNED_X"] != 0 ? 1 : 1 + request.awkward(1)};
  const int x_ld = round_up(terms * xs.inc, x_grain);
  const int step = request[transpose ? "TILE_M" : "TILE_N"];
  const int slice = request.flag(0) ? step : round_up(terms, step);
  const int slices = ceil_div(terms, slice);
  const bool conjugate = request.flag(1);
  const bool mirrored = request.flag(2);
  const Matrix cs = mirrored ? Matrix{vectors, length, vectors + 2, 2}
                             : Matrix{length, vectors, length + request.awkward(1), request.awkward(2)};

  Case problem(request);
  const Number alpha = problem.scalar();
  const Number beta = conjugate ? 0 : problem.scalar();
  const Numbers a = problem.random(matrix.size());
  const Numbers x = problem.random(xs.size() + static_cast<std::size_t>(vectors - 1) * x_ld);
  const Numbers c = conjugate ? problem.poisoned(cs.size()) : problem.random(cs.size());
  const auto product = [=](int row, int column) {
    const int i = mirrored ? column : row;
    const auto vector = static_cast<std::size_t>(mirrored ? row : column);
    Number sum = 0;
    for (int p = 0; p < terms; ++p) {
      sum += conj_if(conjugate, a[transpose ? matrix.at(p, i) : matrix.at(i, p)]) *
             conj_if(mirrored, x[vector * x_ld + xs.at(p)]);
    }
    return alpha * sum + (conjugate ? 0 : beta * c[cs.at(row, column)]);
  };
  const BufferId result = problem.add("c", c, cs.becomes(c, product));
  const BufferId parts = problem.add_scratch("parts", static_cast<std::size_t>(slices) * length * vectors);
  const auto with_result = [&](std::vector<Argument> arguments) {
    arguments.insert(arguments.end(),
                     {parts, Long{0}, mirrored ? 1 : 0, alpha, beta, result, Long{cs.offset}, Long{cs.ld}, Long{0}});
    return arguments;
  };
  const int wgs = request["WGS"];
  problem.launches = {
      {"Gemv",
       with_result({Long{length}, vectors, Long{terms}, Long{slice}, problem.add("a", a), Long{matrix.offset},
                    Long{matrix.ld}, Long{0}, conjugate ? 1 : 0, problem.add("x", x), Long{xs.offset}, Long{x_ld},
                    Long{0}, Long{xs.inc}, mirrored ? 1 : 0}),
       {ceil_div(length, request[transpose ? "TILE_N" : "TILE_M"]) * wgs, slices},
       {wgs, 1},
       {{"batch", 1}}}};
  if (slices > 1) {
    problem.launches.push_back({"GemvSum",
                                with_result({Long{length}, vectors, Long{slices}}),
                                {ceil_div(length, std::min(wgs, 8)) * wgs, vectors},
                                {wgs, 1},
                                {{"batch", 1}}});
  }
  problem.terms = terms + 1;
  problem.count(matrix.elements() * vectors, matrix.elements());
  return problem;
}

inline Launch tiled_launch(const Request& request, const char* entry, const Matrix& matrix,
                           std::vector<Argument> arguments, int most_early = 0) {
  const Extent global{ceil_div(matrix.one + most_early, request["TILE_M"]) * request["WGS"],
                      ceil_div(matrix.two, request["TILE_N"])};
  return {entry, std::move(arguments), global, {request["WGS"], 1}, {{"batch", 1}}};
}

/// Flag 0: conjugate. Flag 1: a band above the diagonal, and not one across it.
inline Case matrix_copy(const Request& request) {
  const bool transpose = request["TRANSPOSE"] != 0;
  const bool banded = request["BANDED"] != 0;
  const int m = size_or(request.m, 2 * request["TILE_M"] + 5);
  const int n = size_or(request.n, 2 * request["TILE_N"] + 3);
  const Matrix from = gapped_matrix(request, transpose ? n : m, transpose ? m : n);
  const Matrix to = gapped_matrix(request, m, n);
  const int least = request.flag(1) ? -n : -2;
  const int most = request.flag(1) ? -1 : m / 2;
  const bool conjugate = request.flag(0);

  Case problem(request);
  const Number alpha = problem.scalar();
  const Numbers src = problem.random(from.size());
  const Numbers dest = problem.poisoned(to.size());
  const auto copied = [=](int i, int j) {
    if (banded && (i - j < least || i - j > most)) return dest[to.at(i, j)];
    return alpha * conj_if(conjugate, src[transpose ? from.at(j, i) : from.at(i, j)]);
  };
  problem.launches = {tiled_launch(request, "MatrixCopy", to,
                                   {Long{m}, Long{n}, alpha, problem.add("src", src), Long{from.offset}, Long{from.ld},
                                    Long{0}, problem.add("dest", dest, to.becomes(dest, copied)), Long{to.offset},
                                    Long{to.ld}, Long{0}, conjugate ? 1 : 0, Long{least}, Long{most}},
                                   request["SKEWED"] * (32 / static_cast<int>(request.precision.bytes()) - 1))};
  problem.count(0, 2 * to.elements());
  return problem;
}

/// Flag 0: conjugate the factors of the columns, so that a triangle is Hermitian. Flag 1: the upper triangle.
inline Case rank_update(const Request& request) {
  const bool triangle = request["TRIANGLE"] != 0;
  const bool twice = request["RANK"] == 2;
  const int m = size_or(request.m, 2 * request["TILE_M"] + 5);
  const Matrix matrix =
      gapped_matrix(request, m, triangle || twice ? m : size_or(request.n, 2 * request["TILE_N"] + 3));
  const Vector xs{m, request.awkward(1), 1 + request.awkward(1)};
  const Vector ys{matrix.two, request.awkward(4), 1 + request.awkward(2)};
  const bool conjugate = request.flag(0);
  const bool hermitian = conjugate && triangle;
  const int least = request.flag(1) ? -m : 0;
  const int most = request.flag(1) ? 0 : m;

  Case problem(request);
  const Number alpha = problem.scalar();
  const Numbers x = problem.random(xs.size());
  const Numbers y = problem.random(ys.size());
  const Numbers a = problem.random(matrix.size());
  const auto updated = [=](int i, int j) {
    Number sum = a[matrix.at(i, j)];
    if (triangle && (i - j < least || i - j > most)) return sum;
    sum += alpha * x[xs.at(i)] * conj_if(conjugate, y[ys.at(j)]);
    if (twice) sum += conj_if(hermitian, alpha) * y[ys.at(i)] * conj_if(conjugate, x[xs.at(j)]);
    return hermitian && i == j ? sum.real() : sum;
  };
  problem.launches = {tiled_launch(
      request, "RankUpdate", matrix,
      {Long{m}, Long{matrix.two}, alpha, problem.add("x", x), Long{xs.offset}, Long{xs.inc}, problem.add("y", y),
       Long{ys.offset}, Long{ys.inc}, problem.add("a", a, matrix.becomes(a, updated)), Long{matrix.offset},
       Long{matrix.ld}, 0, 0, conjugate ? 1 : 0, hermitian ? 1 : 0, Long{least}, Long{most}})};
  problem.terms = 3;
  problem.count(matrix.elements(), 2 * matrix.elements());
  return problem;
}

}  // namespace kgen::cases
