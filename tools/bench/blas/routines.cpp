#include "routines.hpp"

#include "drop_in/routines.hpp"
#include "work.hpp"

namespace bench::blas {
namespace {

constexpr auto layout = clblast::Layout::kColMajor;
constexpr auto plain = clblast::Transpose::kNo;
constexpr auto left = clblast::Side::kLeft;
constexpr auto lower = clblast::Triangle::kLower;
constexpr auto stored = clblast::Diagonal::kNonUnit;
constexpr float one = 1;
constexpr float zero = 0;

template <class Caller, class Function>
Calls both(char precision, const Caller& call, Function* ours, decltype(ours) theirs) {
  const auto bound = [&](Function* function) -> Call {
    if (function == nullptr) return {};
    return [call, function](const Arguments& arguments) { return call(function, arguments); };
  };
  return {precision, bound(ours), bound(theirs)};
}

/// The scalars of a batch, as any routine's precision.
struct Scalars {
  const void* values;

  template <class T>
  operator const T*() const {
    return static_cast<const T*>(values);
  }
};

double size_of(Wide value) { return std::abs(value.real()) + std::abs(value.imag()); }

}  // namespace

#ifdef KGEN_HAVE_CLBLAST
#define IN(letter, ...) both(letter, call, kgen::drop_in::__VA_ARGS__, clblast::__VA_ARGS__)
#else
#define IN(letter, ...) OURS_IN(letter, __VA_ARGS__)
#endif
#define OURS_IN(letter, ...) both(letter, call, kgen::drop_in::__VA_ARGS__, nullptr)
#define REAL(name) IN('s', name<float>), IN('d', name<double>)
#define COMPLEX(name) IN('c', name<std::complex<float>>), IN('z', name<Wide>)
#define ANY(name) REAL(name), COMPLEX(name)
#define BY_PARTS(name) IN('c', name<float>), IN('z', name<double>)
#define WITH_PARTS(name) IN('c', name<std::complex<float>, float>), IN('z', name<Wide, double>)
// CLBlast declares these routines, but lacks them.
#define OUR_REAL(name) OURS_IN('s', name<float>), OURS_IN('d', name<double>)
#define OUR_ANY(name) OUR_REAL(name), OURS_IN('c', name<std::complex<float>>), OURS_IN('z', name<Wide>)
#define CALL(versions, ...)                                                                   \
  [] {                                                                                        \
    const auto call = [](auto* routine, const Arguments& w) { return routine(__VA_ARGS__); }; \
    return std::vector<Calls>{versions};                                                      \
  }()
#define VECTOR(buffer) w.buffer, 0, 1
#define MATRIX(buffer) w.buffer, 0, w.n
#define BAND LowerTriangle{Storage::band, w.n}.k, one, w.a, 0, LowerTriangle{Storage::band, w.n}.ld()
#define UNSCALED_BAND LowerTriangle{Storage::band, w.n}.k, w.a, 0, LowerTriangle{Storage::band, w.n}.ld()
#define WINDOW clblast::KernelMode::kCrossCorrelation, channels, w.n, w.n, 3, 3, 1, 1, 1, 1, 1, 1
#define END w.queue, nullptr

const std::vector<Routine>& routines() {
  constexpr Sizes level1{1024, 1000003, 1U << 24U, 1U << 26U};
  constexpr Sizes level2{64, 1001, 4096, 8192};
  constexpr Sizes level3{64, 333, 1024, 4096};
  constexpr Sizes short_vectors{64, 10007, 1U << 18U, 1U << 20U};
  constexpr Sizes small_matrices{8, 33, 128, 512};
  constexpr Sizes pictures{8, 27, 112, 448};
  constexpr auto copy = Ceiling::copy;
  constexpr auto cublas = Ceiling::cublas;
  constexpr auto none = Ceiling::none;
  constexpr auto full = Storage::full;
  constexpr auto band = Storage::band;
  constexpr auto packed = Storage::packed;
  const auto products = [](Wide x, Wide y) { return x * y; };

  // clang-format off
  static const std::vector<Routine> all{
    {"swap", level1, copy, elementwise(4, [](Wide x, Wide, Wide) { return x; }),
     CALL(ANY(Swap), w.n, VECTOR(a), VECTOR(out), END)},
    {"scal", level1, copy, elementwise(2, [](Wide, Wide, Wide x) { return -x; }),
     CALL(ANY(Scal), w.n, -one, VECTOR(out), END)},
    {"copy", level1, copy, elementwise(2, [](Wide x, Wide, Wide) { return x; }),
     CALL(ANY(Copy), w.n, VECTOR(a), VECTOR(out), END)},
    {"axpy", level1, copy, elementwise(3, [](Wide x, Wide, Wide y) { return x + y; }),
     CALL(ANY(Axpy), w.n, one, VECTOR(a), VECTOR(out), END)},
    {"rot", level1, copy, modified_rotation, CALL(OUR_REAL(Rot), w.n, VECTOR(a), VECTOR(out), cosine, sine, END)},
    {"rotm", level1, copy, modified_rotation, CALL(OUR_REAL(Rotm), w.n, VECTOR(a), VECTOR(out), w.b, 0, END)},
    {"dot", level1, copy, reduction(2, products), CALL(REAL(Dot), w.n, w.out, 0, VECTOR(a), VECTOR(b), END)},
    {"dotu", level1, copy, reduction(2, products), CALL(COMPLEX(Dotu), w.n, w.out, 0, VECTOR(a), VECTOR(b), END)},
    {"dotc", level1, copy, reduction(2, [](Wide x, Wide y) { return std::conj(x) * y; }),
     CALL(COMPLEX(Dotc), w.n, w.out, 0, VECTOR(a), VECTOR(b), END)},
    {"nrm2", level1, copy, reduction(1, [](Wide x, Wide) -> Wide { return std::norm(x); }, [](double sum) { return std::sqrt(sum); }),
     CALL(ANY(Nrm2), w.n, w.out, 0, VECTOR(a), END)},
    {"asum", level1, copy, reduction(1, [](Wide x, Wide) -> Wide { return size_of(x); }),
     CALL(ANY(Asum), w.n, w.out, 0, VECTOR(a), END)},
    {"sum", level1, copy, reduction(1, [](Wide x, Wide) { return x; }), CALL(ANY(Sum), w.n, w.out, 0, VECTOR(a), END)},
    {"amax", level1, copy, search(size_of), CALL(ANY(Amax), w.n, w.out, 0, VECTOR(a), END)},
    {"amin", level1, copy, search([](Wide x) { return -size_of(x); }), CALL(ANY(Amin), w.n, w.out, 0, VECTOR(a), END)},
    {"max", level1, copy, search([](Wide x) { return x.real(); }), CALL(ANY(Max), w.n, w.out, 0, VECTOR(a), END)},
    {"min", level1, copy, search([](Wide x) { return -x.real(); }), CALL(ANY(Min), w.n, w.out, 0, VECTOR(a), END)},

    {"gemv", level2, copy, matrix_vector(Form::general, full),
     CALL(ANY(Gemv), layout, plain, w.n, w.n, one, MATRIX(a), VECTOR(b), zero, VECTOR(out), END)},
    {"gbmv", level2, copy, matrix_vector(Form::general, band),
     CALL(ANY(Gbmv), layout, plain, w.n, w.n, band_width(w.n), band_width(w.n), one, w.a, 0, 2 * band_width(w.n) + 1,
          VECTOR(b), zero, VECTOR(out), END)},
    {"symv", level2, copy, matrix_vector(Form::symmetric, full),
     CALL(REAL(Symv), layout, lower, w.n, one, MATRIX(a), VECTOR(b), zero, VECTOR(out), END)},
    {"sbmv", level2, copy, matrix_vector(Form::symmetric, band),
     CALL(REAL(Sbmv), layout, lower, w.n, BAND, VECTOR(b), zero, VECTOR(out), END)},
    {"spmv", level2, copy, matrix_vector(Form::symmetric, packed),
     CALL(REAL(Spmv), layout, lower, w.n, one, w.a, 0, VECTOR(b), zero, VECTOR(out), END)},
    {"hemv", level2, copy, matrix_vector(Form::hermitian, full),
     CALL(COMPLEX(Hemv), layout, lower, w.n, one, MATRIX(a), VECTOR(b), zero, VECTOR(out), END)},
    {"hbmv", level2, copy, matrix_vector(Form::hermitian, band),
     CALL(COMPLEX(Hbmv), layout, lower, w.n, BAND, VECTOR(b), zero, VECTOR(out), END)},
    {"hpmv", level2, copy, matrix_vector(Form::hermitian, packed),
     CALL(COMPLEX(Hpmv), layout, lower, w.n, one, w.a, 0, VECTOR(b), zero, VECTOR(out), END)},
    {"trmv", level2, copy, matrix_vector(Form::triangular, full),
     CALL(ANY(Trmv), layout, lower, plain, stored, w.n, MATRIX(a), VECTOR(out), END)},
    {"tbmv", level2, copy, matrix_vector(Form::triangular, band),
     CALL(ANY(Tbmv), layout, lower, plain, stored, w.n, UNSCALED_BAND, VECTOR(out), END)},
    {"tpmv", level2, copy, matrix_vector(Form::triangular, packed),
     CALL(ANY(Tpmv), layout, lower, plain, stored, w.n, w.a, 0, VECTOR(out), END)},
    {"trsv", level2, none, solve(full, false),
     CALL(ANY(Trsv), layout, lower, plain, stored, w.n, MATRIX(a), VECTOR(out), END)},
    {"tbsv", level2, none, solve(band, false),
     CALL(OUR_ANY(Tbsv), layout, lower, plain, stored, w.n, UNSCALED_BAND, VECTOR(out), END)},
    {"tpsv", level2, none, solve(packed, false),
     CALL(OUR_ANY(Tpsv), layout, lower, plain, stored, w.n, w.a, 0, VECTOR(out), END)},
    {"ger", level2, copy, outer_product(false),
     CALL(REAL(Ger), layout, w.n, w.n, one, VECTOR(a), VECTOR(b), MATRIX(out), END)},
    {"geru", level2, copy, outer_product(false),
     CALL(COMPLEX(Geru), layout, w.n, w.n, one, VECTOR(a), VECTOR(b), MATRIX(out), END)},
    {"gerc", level2, copy, outer_product(true),
     CALL(COMPLEX(Gerc), layout, w.n, w.n, one, VECTOR(a), VECTOR(b), MATRIX(out), END)},
    {"syr", level2, copy, rank_update(Form::symmetric, full, 1),
     CALL(REAL(Syr), layout, lower, w.n, one, VECTOR(a), MATRIX(out), END)},
    {"spr", level2, copy, rank_update(Form::symmetric, packed, 1),
     CALL(REAL(Spr), layout, lower, w.n, one, VECTOR(a), w.out, 0, END)},
    {"syr2", level2, copy, rank_update(Form::symmetric, full, 2),
     CALL(REAL(Syr2), layout, lower, w.n, one, VECTOR(a), VECTOR(b), MATRIX(out), END)},
    {"spr2", level2, copy, rank_update(Form::symmetric, packed, 2),
     CALL(REAL(Spr2), layout, lower, w.n, one, VECTOR(a), VECTOR(b), w.out, 0, END)},
    {"her", level2, copy, rank_update(Form::hermitian, full, 1),
     CALL(BY_PARTS(Her), layout, lower, w.n, one, VECTOR(a), MATRIX(out), END)},
    {"hpr", level2, copy, rank_update(Form::hermitian, packed, 1),
     CALL(BY_PARTS(Hpr), layout, lower, w.n, one, VECTOR(a), w.out, 0, END)},
    {"her2", level2, copy, rank_update(Form::hermitian, full, 2),
     CALL(COMPLEX(Her2), layout, lower, w.n, one, VECTOR(a), VECTOR(b), MATRIX(out), END)},
    {"hpr2", level2, copy, rank_update(Form::hermitian, packed, 2),
     CALL(COMPLEX(Hpr2), layout, lower, w.n, one, VECTOR(a), VECTOR(b), w.out, 0, END)},

    {"gemm", level3, cublas, matrix_matrix(Form::general),
     CALL(ANY(Gemm), layout, plain, plain, w.n, w.n, w.n, one, MATRIX(a), MATRIX(b), zero, MATRIX(out), END, w.scratch)},
    {"symm", level3, cublas, matrix_matrix(Form::symmetric),
     CALL(ANY(Symm), layout, left, lower, w.n, w.n, one, MATRIX(a), MATRIX(b), zero, MATRIX(out), END)},
    {"hemm", level3, none, matrix_matrix(Form::hermitian),
     CALL(COMPLEX(Hemm), layout, left, lower, w.n, w.n, one, MATRIX(a), MATRIX(b), zero, MATRIX(out), END)},
    {"syrk", level3, cublas, rank_k_update(Form::symmetric, 1),
     CALL(ANY(Syrk), layout, lower, plain, w.n, w.n, one, MATRIX(a), zero, MATRIX(out), END)},
    {"herk", level3, none, rank_k_update(Form::hermitian, 1),
     CALL(BY_PARTS(Herk), layout, lower, plain, w.n, w.n, one, MATRIX(a), zero, MATRIX(out), END)},
    {"syr2k", level3, cublas, rank_k_update(Form::symmetric, 2),
     CALL(ANY(Syr2k), layout, lower, plain, w.n, w.n, one, MATRIX(a), MATRIX(b), zero, MATRIX(out), END)},
    {"her2k", level3, none, rank_k_update(Form::hermitian, 2),
     CALL(WITH_PARTS(Her2k), layout, lower, plain, w.n, w.n, one, MATRIX(a), MATRIX(b), zero, MATRIX(out), END)},
    {"trmm", level3, cublas, matrix_matrix(Form::triangular),
     CALL(ANY(Trmm), layout, left, lower, plain, stored, w.n, w.n, one, MATRIX(a), MATRIX(out), END)},
    {"trsm", level3, cublas, solve(full, true),
     CALL(ANY(Trsm), layout, left, lower, plain, stored, w.n, w.n, one, MATRIX(a), MATRIX(out), END)},

    {"had", level1, copy, elementwise(3, [](Wide x, Wide y, Wide) { return x * y; }),
     CALL(ANY(Had), w.n, one, VECTOR(a), VECTOR(b), zero, VECTOR(out), END)},
    {"omatcopy", level2, copy, transposition,
     CALL(ANY(Omatcopy), layout, clblast::Transpose::kYes, w.n, w.n, one, MATRIX(a), MATRIX(out), END)},
    {"im2col", pictures, none, image_to_columns, CALL(ANY(Im2col), WINDOW, w.a, 0, w.out, 0, END)},
    {"col2im", pictures, none, columns_to_image, CALL(ANY(Col2im), WINDOW, w.a, 0, w.out, 0, END)},
    {"convgemm", pictures, none, convolution,
     CALL(REAL(Convgemm), WINDOW, filters, images, w.a, 0, w.b, 0, w.out, 0, END)},
    {"axpy-batched", short_vectors, copy, batch_of_sums,
     CALL(ANY(AxpyBatched), w.n, Scalars{w.ones}, w.a, w.offsets, 1, w.out, w.offsets, 1, batch_count, END)},
    {"gemm-batched", small_matrices, none, batch_of_products,
     CALL(ANY(GemmBatched), layout, plain, plain, w.n, w.n, w.n, Scalars{w.ones}, w.a, w.offsets, w.n, w.b, w.offsets,
          w.n, Scalars{w.zeros}, w.out, w.offsets, w.n, batch_count, END)},
    {"gemm-strided-batched", small_matrices, none, batch_of_products,
     CALL(ANY(GemmStridedBatched), layout, plain, plain, w.n, w.n, w.n, one, MATRIX(a), w.n * w.n, MATRIX(b), w.n * w.n,
          zero, MATRIX(out), w.n * w.n, batch_count, END)},
  };
  // clang-format on
  return all;
}

#undef IN
#undef OURS_IN
#undef REAL
#undef COMPLEX
#undef ANY
#undef BY_PARTS
#undef WITH_PARTS
#undef OUR_REAL
#undef OUR_ANY
#undef CALL
#undef VECTOR
#undef MATRIX
#undef BAND
#undef UNSCALED_BAND
#undef WINDOW
#undef END

}  // namespace bench::blas
