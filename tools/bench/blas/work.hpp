// The kinds of work in BLAS: operands, and the right result as sums in double. Matrices are square and column-major,
// and a triangle is the lower one, on the left. Alpha is 1, and beta is 0 unless the routine updates its output.
#pragma once

#include <functional>

#include "case.hpp"

namespace bench::blas {

using Maker = std::function<Work(const Case&)>;

/// What a stored triangle stands for. Symmetric is Hermitian only where that is said.
enum class Form { general, symmetric, hermitian, triangular };

/// out = result(a, b, out) for each element, with this many passes over memory.
Maker elementwise(size_t passes, Wide (*result)(Wide a, Wide b, Wide out));
/// rotm, whose parameters are in b: the same rotation as rot's.
Work modified_rotation(const Case& c);
inline constexpr float cosine = 0.6F;
inline constexpr float sine = 0.8F;
/// out = finish(the sum of term(a, b)).
Maker reduction(size_t passes, Wide (*term)(Wide a, Wide b), double (*finish)(double) = nullptr);
/// out is the index of an element of a with the greatest key.
Maker search(double (*key)(Wide));

/// out = a b, or a out for a triangle. A general band has band_width(n) diagonals on each side.
Maker matrix_vector(Form form, Storage storage);
constexpr size_t band_width(size_t n) { return n / 8; }
/// out += a b^T, or b^H, on all of out or on its triangle. Rank 1 on a triangle takes a for b, and rank 2 adds the
/// mirror.
Maker rank_update(Form form, Storage storage, size_t rank);
Maker outer_product(bool conjugate);
/// out is replaced by the x for which a x = out.
Maker solve(Storage storage, bool many_columns);

/// out = a b, or a out for a triangle.
Maker matrix_matrix(Form form);
/// The triangle of a a^T, or of a b^T + b a^T.
Maker rank_k_update(Form form, size_t rank);
Work transposition(const Case& c);
Work batch_of_sums(const Case& c);
Work batch_of_products(const Case& c);

// Images of n x n, under a window of 3 x 3 with a padding of 1.
inline constexpr size_t channels = 32;
inline constexpr size_t filters = 32;
inline constexpr size_t images = 4;
Work image_to_columns(const Case& c);
Work columns_to_image(const Case& c);
Work convolution(const Case& c);

}  // namespace bench::blas
