// symm and trsm through kgen::Blas, with a lower triangle on the left, beside cuBLAS and CLBlast.
#include <algorithm>
#include <map>

#include "blas_contender.hpp"
#include "data.hpp"
#include "peers/clblast.hpp"
#include "peers/cublas.hpp"

namespace bench::triangles_suite {
namespace {

/// B is m x n. Both routines start from random values, and trsm writes its output over them.
template <class T>
class TriangleCase {
 public:
  TriangleCase(const Session& session, const Shape& shape, bool solves)
      : session_(session),
        m_(shape.m),
        n_(shape.n),
        solves_(solves),
        host_a_(triangle()),
        host_b_(session.fitting(sizeof(T), {m_, n_}), 2),
        a_(session, host_a_),
        b_(session, host_b_),
        samples_(
            m_, n_, [this](std::size_t i, std::size_t j) { return expected(i, j); }, solves ? m_ * m_ : m_) {}

  void compare(const kgen::Blas& blas, char precision) const {
    const double flops = (solves_ ? 1 : 2) * static_cast<double>(m_ * n_) * static_cast<double>(m_);
    Comparison comparison{solves_ ? "trsm" : "symm", precision, Shape{m_, n_}.text(2), Unit::flops, flops,
                          tolerance<T>(m_)};
    const DeviceArray<T> c(session_, host_b_);
    const auto run = [&] {
      using namespace kgen;
      const BlasMatrix a{a_.buffer(), 0, m_};
      const BlasMatrix out{c.buffer(), 0, m_};
      if (solves_) {
        blas.trsm<T>(Layout::col_major, Side::left, Triangle::lower, Op::none, Diagonal::non_unit, m_, n_, 1, a, out);
      } else {
        blas.symm<T>(Layout::col_major, Side::left, Triangle::lower, m_, n_, 1, a, {b_.buffer(), 0, m_}, 0, out);
      }
    };
    add_kgen(comparison, session_, blas, run, [&] { return samples_.error(c); });
    add_peers(comparison);
    session_.compare(comparison);
  }

 private:
  /// Near the identity, so that repeated solves in place neither overflow nor sink to denormals.
  [[nodiscard]] std::vector<T> triangle() const {
    const Random<T> random(session_.fitting(sizeof(T), {m_, m_}), 1);
    std::vector<T> a(random.data(), random.data() + random.size());
    for (T& value : a) value /= static_cast<T>(solves_ ? 8 * m_ : 1);
    for (std::size_t i = 0; i < m_; ++i) a[i * m_ + i] += 1;
    return a;
  }

  /// For trsm, each sampled column is solved in full, once.
  [[nodiscard]] double expected(std::size_t i, std::size_t j) const {
    const T* b = host_b_.data() + j * m_;
    if (!solves_) {
      double sum = 0;
      for (std::size_t p = 0; p < m_; ++p) sum += double{host_a_[std::min(i, p) * m_ + std::max(i, p)]} * b[p];
      return sum;
    }
    std::vector<double>& x = solved_[j];
    if (!x.empty()) return x[i];
    x.assign(b, b + m_);
    for (std::size_t p = 0; p < m_; ++p) {
      const T* column = host_a_.data() + p * m_;
      x[p] /= column[p];
      for (std::size_t row = p + 1; row < m_; ++row) x[row] -= column[row] * x[p];
    }
    return x[i];
  }

  void add_peers([[maybe_unused]] Comparison& comparison) const {
#ifdef KGEN_BENCH_CUBLAS
    if (cublasHandle_t handle = cublas_for(session_)) {
      const CudaArray<T> a(host_a_);
      const CudaArray<T> b(host_b_);
      const CudaArray<T> c(host_b_);
      const auto run = [=, m = static_cast<int>(m_), n = static_cast<int>(n_)] {
        const T one = 1;
        const T zero = 0;
        const auto trsm = std::get<sizeof(T) / 8>(std::pair(&cublasStrsm, &cublasDtrsm));
        const auto symm = std::get<sizeof(T) / 8>(std::pair(&cublasSsymm, &cublasDsymm));
        require_success(solves_ ? trsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                                       CUBLAS_DIAG_NON_UNIT, m, n, &one, a.data(), m, c.data(), m)
                                : symm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, m, n, &one, a.data(), m,
                                       b.data(), m, &zero, c.data(), m));
      };
      comparison.contenders.push_back(on_cuda(run, [this, c] { return samples_.error(c); }));
    }
#endif
#ifdef KGEN_HAVE_CLBLAST
    const DeviceArray<T> c(session_, host_b_);
    const auto call = [this, c](cl_command_queue* queue) {
      using namespace clblast;
      cl_mem a = a_.buffer()();
      return solves_ ? Trsm(Layout::kColMajor, Side::kLeft, Triangle::kLower, Transpose::kNo, Diagonal::kNonUnit, m_,
                            n_, T(1), a, 0, m_, c.buffer()(), 0, m_, queue)
                     : Symm(Layout::kColMajor, Side::kLeft, Triangle::kLower, m_, n_, T(1), a, 0, m_, b_.buffer()(), 0,
                            m_, T(0), c.buffer()(), 0, m_, queue);
    };
    add_clblast(comparison, session_, call, [this, c] { return samples_.error(c); });
#endif
  }

  const Session& session_;
  std::size_t m_;
  std::size_t n_;
  bool solves_;
  std::vector<T> host_a_;
  Random<T> host_b_;
  DeviceArray<T> a_;
  DeviceArray<T> b_;
  mutable std::map<std::size_t, std::vector<double>> solved_;
  Samples samples_;
};

template <bool solves>
void run(const Session& session) {
  const kgen::Blas blas = blas_for(session);
  const std::size_t side = session.on_gpu() ? 4096 : 1024;
  for (const char precision : session.precisions(solves ? "sd" : "s")) {
    for (const Shape& shape : session.shapes({{side, side}})) {
      if (precision == 's') TriangleCase<float>(session, shape, solves).compare(blas, precision);
      if (precision == 'd') TriangleCase<double>(session, shape, solves).compare(blas, precision);
    }
  }
}

const Suite symm("symm", "Blas::symm in s and d, beside cuBLAS and CLBlast", run<false>);
const Suite trsm("trsm", "Blas::trsm in s and d, beside cuBLAS and CLBlast", run<true>);

}  // namespace
}  // namespace bench::triangles_suite
