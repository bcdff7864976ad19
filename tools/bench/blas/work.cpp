#include "work.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

namespace bench::blas {
namespace {

using Entry = std::function<Wide(size_t i, size_t j)>;

Wide sum_of(size_t count, const std::function<Wide(size_t)>& term) {
  Wide sum = 0;
  for (size_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}

std::string square(size_t n) { return Shape{n, n}.text(2); }
std::string square(const LowerTriangle& where) {
  return square(where.n) + (where.storage == Storage::band ? " k=" + std::to_string(where.k) : "");
}

Wide mirrored(Form form, Wide value) { return form == Form::hermitian ? std::conj(value) : value; }

struct Matrix {
  Numbers stored;
  size_t elements;
  std::string label;
  Entry entry;
};

Matrix matrix(const Case& c, Form form, Storage storage) {
  const size_t n = c.n;
  if (form == Form::general) {
    const size_t k = storage == Storage::band ? band_width(n) : n - 1;
    const size_t ld = storage == Storage::band ? 2 * k + 1 : n;
    const Numbers a = c.random({ld, n}, 1);
    if (storage == Storage::full) return {a, n * n, square(n), [=](size_t i, size_t j) { return a[j * n + i]; }};
    return {a, ld * n - k * (k + 1), square(n) + " kl=ku=" + std::to_string(k),
            [=](size_t i, size_t j) { return i + k >= j && j + k >= i ? a[j * ld + i + k - j] : 0; }};
  }
  const LowerTriangle where{storage, n};
  const Numbers a = c.near_identity(where);
  return {a, where.elements(), square(where), [=](size_t i, size_t j) {
            if (where.holds(i, j)) return a[where.index(i, j)];
            return form != Form::triangular && where.holds(j, i) ? mirrored(form, a[where.index(j, i)]) : 0;
          }};
}

/// `columns` of b, or of the output for a triangle, are multiplied by the matrix.
Work product(const Case& c, Form form, Storage storage, size_t columns, Unit unit) {
  const size_t n = c.n;
  const Matrix a = matrix(c, form, storage);
  const Numbers b = c.random({n, columns}, 2);
  const size_t amount = unit == Unit::bytes ? a.elements + 2 * n : (form == Form::triangular ? a.elements : n * n) * n;
  return {a.label, unit, amount, n, a.stored, b, b, c.sampled(n, columns, n, [&](size_t i, size_t j) {
            return sum_of(n, [&](size_t p) { return a.entry(i, p) * b[j * n + p]; });
          })};
}

/// The pixel that a tap of the window covers when the window stands at `place`, or zero.
Wide under_window(const Numbers& image, size_t n, size_t plane, size_t tap, size_t place) {
  const size_t row = place / n + tap / 3 - 1;
  const size_t column = place % n + tap % 3 - 1;
  return row < n && column < n ? image[(plane * n + row) * n + column] : 0;
}

}  // namespace

Maker elementwise(size_t passes, Wide (*result)(Wide, Wide, Wide)) {
  return [=](const Case& c) -> Work {
    const Numbers a = c.random({c.n}, 1);
    const Numbers b = c.random({c.n}, 2);
    const Numbers out = c.random({c.n}, 3);
    return {std::to_string(c.n), Unit::bytes, passes * c.n, 1, a, b, out, c.sampled(c.n, 1, 1, [&](size_t i, size_t) {
              return result(a[i], b[i], out[i]);
            })};
  };
}

Work modified_rotation(const Case& c) {
  Work work = elementwise(4, [](Wide x, Wide, Wide y) { return double{cosine} * y - double{sine} * x; })(c);
  const float parameters[] = {-1, cosine, -sine, sine, cosine};
  work.b = c.numbers(std::size(parameters), [&](size_t i) { return parameters[i]; });
  return work;
}

Maker reduction(size_t passes, Wide (*term)(Wide, Wide), double (*finish)(double)) {
  return [=](const Case& c) -> Work {
    // Mostly above zero, so that the sum does not cancel to less than its rounding errors.
    const auto positive = [&](unsigned seed) {
      return c.numbers(c.n, [random = c.random({c.n}, seed)](size_t i) { return random[i] + 0.5; });
    };
    const Numbers a = positive(1);
    const Numbers b = positive(2);
    const Wide sum = sum_of(c.n, [&](size_t i) { return term(a[i], b[i]); });
    return {std::to_string(c.n),
            Unit::bytes,
            passes * c.n,
            c.n,
            a,
            b,
            c.numbers(1, [](size_t) { return 0; }),
            c.sampled(1, 1, c.n, [&](size_t, size_t) { return finish != nullptr ? finish(sum.real()) : sum; })};
  };
}

Maker search(double (*key)(Wide)) {
  return [=](const Case& c) -> Work {
    const Numbers a = c.random({c.n}, 1);
    double best = key(a[0]);
    for (size_t i = 1; i < c.n; ++i) best = std::max(best, key(a[i]));
    const Numbers out = c.numbers(1, [](size_t) { return -0.1; });
    return {std::to_string(c.n), Unit::bytes, c.n, 1, a, out, out, [=, n = c.n](const Read& read) {
              std::uint32_t index = 0;
              read(0, sizeof index, &index);
              return index < n ? best - key(a[index]) : 1;
            }};
  };
}

Maker matrix_vector(Form form, Storage storage) {
  return [=](const Case& c) { return product(c, form, storage, 1, Unit::bytes); };
}

Maker matrix_matrix(Form form) {
  return [=](const Case& c) { return product(c, form, Storage::full, c.n, Unit::flops); };
}

Maker outer_product(bool conjugate) {
  return [=](const Case& c) -> Work {
    const size_t n = c.n;
    const Numbers x = c.random({n}, 1);
    const Numbers y = c.random({n}, 2);
    const Numbers out = c.random({n, n}, 3);
    return {square(n), Unit::bytes, 2 * n * n + 2 * n, 1, x, y, out, c.sampled(n, n, 1, [&](size_t i, size_t j) {
              return out[j * n + i] + x[i] * (conjugate ? std::conj(y[j]) : y[j]);
            })};
  };
}

Maker rank_update(Form form, Storage storage, size_t rank) {
  return [=](const Case& c) -> Work {
    const LowerTriangle where{storage, c.n};
    const Numbers x = c.random({c.n}, 2);
    const Numbers y = rank == 1 ? x : c.random({c.n}, 3);
    const Numbers out = c.near_identity(where);
    const auto expected = [&](size_t index, size_t) {
      size_t j = 0;
      while (j + 1 < c.n && where.index(j + 1, j + 1) <= index) ++j;
      const size_t i = j + index - where.index(j, j);
      if (i >= c.n) return out[index];
      return out[index] + x[i] * mirrored(form, y[j]) + (rank == 1 ? 0 : y[i] * mirrored(form, x[j]));
    };
    return {square(where),
            Unit::bytes,
            2 * where.elements() + rank * c.n,
            rank,
            x,
            y,
            out,
            c.sampled(where.size(), 1, 1, expected)};
  };
}

Maker solve(Storage storage, bool many_columns) {
  return [=](const Case& c) -> Work {
    const size_t n = c.n;
    const size_t columns = many_columns ? n : 1;
    const Matrix a = matrix(c, Form::triangular, storage);
    const Numbers b = c.random({n, columns}, 2);
    std::map<size_t, std::vector<Wide>> solved;
    const auto expected = [&](size_t i, size_t j) {
      std::vector<Wide>& x = solved[j];
      for (size_t row = x.size(); row <= i; ++row)
        x.push_back((b[j * n + row] - sum_of(row, [&](size_t p) { return a.entry(row, p) * x[p]; })) /
                    a.entry(row, row));
      return x[i];
    };
    return {a.label,
            many_columns ? Unit::flops : Unit::bytes,
            many_columns ? a.elements * n : a.elements + 2 * n,
            n,
            a.stored,
            b,
            b,
            c.sampled(n, columns, n * columns, expected)};
  };
}

Maker rank_k_update(Form form, size_t rank) {
  return [=](const Case& c) -> Work {
    const size_t n = c.n;
    const Numbers a = c.random({n, n}, 1);
    const Numbers b = rank == 1 ? a : c.random({n, n}, 2);
    const Numbers out = c.random({n, n}, 3);
    const auto term = [&](size_t i, size_t j) {
      return sum_of(n, [&](size_t p) { return a[p * n + i] * mirrored(form, b[p * n + j]); });
    };
    return {square(n),
            Unit::flops,
            rank * n * (n + 1) / 2 * n,
            rank * n,
            a,
            b,
            out,
            c.sampled(n, n, n, [&](size_t i, size_t j) {
              return i < j ? out[j * n + i] : term(i, j) + (rank == 1 ? 0 : mirrored(form, term(j, i)));
            })};
  };
}

Work transposition(const Case& c) {
  const size_t n = c.n;
  const Numbers a = c.random({n, n}, 1);
  return {
      square(n) + " T", Unit::bytes, 2 * n * n, 1, a, c.random({1}, 2), a, c.sampled(n, n, 1, [&](size_t i, size_t j) {
        return a[i * n + j];
      })};
}

Work batch_of_sums(const Case& c) {
  const Numbers x = c.random({c.n, batch_count}, 1);
  const Numbers y = c.random({c.n, batch_count}, 2);
  return {Shape{c.n, 1, 1, batch_count}.text(1),
          Unit::bytes,
          3 * c.n * batch_count,
          1,
          x,
          c.random({1}, 3),
          y,
          c.sampled(c.n * batch_count, 1, 1, [&](size_t i, size_t) { return x[i] + y[i]; }),
          c.n};
}

Work batch_of_products(const Case& c) {
  const size_t n = c.n;
  const Numbers a = c.random({n, n, batch_count}, 1);
  const Numbers b = c.random({n, n, batch_count}, 2);
  const auto expected = [&](size_t i, size_t j) {
    return sum_of(n, [&](size_t p) { return a[(j - j % n + p) * n + i] * b[j * n + p]; });
  };
  return {Shape{n, n, n, batch_count}.text(),         Unit::flops, n * n * n * batch_count, n, a, b, b,
          c.sampled(n, n * batch_count, n, expected), n * n};
}

Work image_to_columns(const Case& c) {
  const size_t n = c.n;
  const Numbers image = c.random({n, n, channels}, 1);
  return {
      square(n),
      Unit::bytes,
      10 * n * n * channels,
      1,
      image,
      c.random({1}, 2),
      c.random({n, n, 9 * channels}, 3),
      c.sampled(n * n, 9 * channels, 1, [&](size_t i, size_t j) { return under_window(image, n, j / 9, j % 9, i); })};
}

Work columns_to_image(const Case& c) {
  const size_t n = c.n;
  const Numbers columns = c.random({n, n, 9 * channels}, 1);
  const Numbers image = c.random({n, n, channels}, 2);
  // The window whose tap covers a pixel stands where the opposite tap of that pixel's own window lies.
  const auto expected = [&](size_t i, size_t j) {
    return image[j * n * n + i] +
           sum_of(9, [&](size_t tap) { return under_window(columns, n, 9 * j + tap, 8 - tap, i); });
  };
  return {square(n),
          Unit::bytes,
          11 * n * n * channels,
          9,
          columns,
          c.random({1}, 3),
          image,
          c.sampled(n * n, channels, 9, expected)};
}

Work convolution(const Case& c) {
  const size_t n = c.n;
  const size_t taps = 9 * channels;
  const Numbers input = c.random({n, n, channels, images}, 1);
  const Numbers weights = c.random({taps, filters}, 2);
  const auto expected = [&](size_t i, size_t j) {
    return sum_of(taps, [&](size_t p) {
      return weights[j % filters * taps + p] * under_window(input, n, j / filters * channels + p / 9, p % 9, i);
    });
  };
  return {
      square(n), Unit::flops, n * n * filters * images * taps,      taps,
      input,     weights,     c.random({n, n, filters, images}, 3), c.sampled(n * n, filters * images, taps, expected)};
}

}  // namespace bench::blas
