#include "gemm_case.hpp"

#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "peers/clblast.hpp"
#include "peers/cublas.hpp"

#ifdef KGEN_BENCH_OPENBLAS
#include <cblas.h>
#endif

namespace bench {
namespace {

#ifdef KGEN_BENCH_CUBLAS
template <class T>
void add_cublas_gemm(Comparison& comparison, const Session& session, const GemmCase<T>& gemm) {
  cublasHandle_t handle = cublas_for(session);
  if (handle == nullptr) return;
  const CudaArray<T> a(gemm.host_a);
  const CudaArray<T> b(gemm.host_b);
  const CudaArray<T> c(gemm.c_count());
  const auto run = [=] {
    using Scalar = std::conditional_t<sizeof(T) == 2, float, T>;
    const Scalar one(1);
    const Scalar zero(0);
    const auto op = [&](int which) { return gemm.ops[which] == 'N' ? CUBLAS_OP_N : CUBLAS_OP_T; };
    const auto wide = [](std::size_t size) { return static_cast<std::int64_t>(size); };
    const auto [m, n, k] = std::array{wide(gemm.shape.m), wide(gemm.shape.n), wide(gemm.shape.k)};
    constexpr cudaDataType type = cuda_type<T>;
    constexpr auto compute = type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    require_success(gemm.shape.batch == 1
                        ? cublasGemmEx_64(handle, op(0), op(1), m, n, k, &one, a.data(), type, wide(gemm.lda), b.data(),
                                          type, wide(gemm.ldb), &zero, c.data(), type, m, compute, CUBLAS_GEMM_DEFAULT)
                        : cublasGemmStridedBatchedEx_64(handle, op(0), op(1), m, n, k, &one, a.data(), type,
                                                        wide(gemm.lda), m * k, b.data(), type, wide(gemm.ldb), k * n,
                                                        &zero, c.data(), type, m, m * n, wide(gemm.shape.batch),
                                                        compute, CUBLAS_GEMM_DEFAULT));
  };
  comparison.contenders.push_back(on_cuda(run, [c, samples = gemm.samples] { return samples.error(c); }));
}
#endif

#ifdef KGEN_BENCH_OPENBLAS
template <class T>
void add_openblas_gemm(Comparison& comparison, const Session& session, const GemmCase<T>& gemm) {
  if (session.on_gpu() || !session.wants("openblas")) return;
  openblas_set_num_threads(static_cast<int>(session.device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()));
  const auto c = std::make_shared<std::vector<T>>(gemm.c_count());
  const auto run = [=] {
    const auto narrow = [](std::size_t size) { return static_cast<blasint>(size); };
    const auto op = [&](int which) { return gemm.ops[which] == 'N' ? CblasNoTrans : CblasTrans; };
    const Shape& s = gemm.shape;
    const auto call = [&](auto routine, auto alpha, auto beta) {
      for (std::size_t item = 0; item < s.batch; ++item) {
        routine(CblasColMajor, op(0), op(1), narrow(s.m), narrow(s.n), narrow(s.k), alpha,
                gemm.host_a.data() + item * s.m * s.k, narrow(gemm.lda), gemm.host_b.data() + item * s.k * s.n,
                narrow(gemm.ldb), beta, c->data() + item * s.m * s.n, narrow(s.m));
      }
    };
    const T one(1);
    const T zero(0);
    if constexpr (std::is_same_v<T, float>) call(cblas_sgemm, one, zero);
    if constexpr (std::is_same_v<T, double>) call(cblas_dgemm, one, zero);
    if constexpr (is_complex<T>) call(sizeof(T) == 8 ? cblas_cgemm : cblas_zgemm, &one, &zero);
  };
  Contender openblas{"openblas", run, [] {}, [c, samples = gemm.samples] { return samples.error(*c); }};
  openblas.note =
      std::string(openblas_get_corename()) + " kernels, " + std::to_string(openblas_get_num_threads()) + " threads";
  // Its threads spin for up to 2^28 cycles after a call, which would take cores from the next contender.
  openblas.settle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(130)); };
  comparison.contenders.push_back(std::move(openblas));
}
#endif

#ifdef KGEN_HAVE_CLBLAST
template <class T>
void add_clblast_gemm(Comparison& comparison, const Session& session, const GemmCase<T>& gemm) {
  if (!session.wants("clblast")) return;
  // CLBlast may read C even though beta is 0, so it gets numbers and not NaN.
  const DeviceArray<T> c(session, Random<T>(gemm.c_count(), 3));
  const auto layout = clblast::Layout::kColMajor;
  const auto op_a = clblast_op(gemm.ops[0]);
  const auto op_b = clblast_op(gemm.ops[1]);
  const kgen::Settings& tuned = session.choices().clblast_gemm;
  if (!tuned.empty()) {
    const auto status =
        clblast::OverrideParameters(session.device()(), "Xgemm", clblast_precision<T>, {tuned.begin(), tuned.end()});
    check_status(static_cast<cl_int>(status), "giving CLBlast its parameters");
  }
  // Without a buffer of ours for its padded copies, CLBlast would allocate one in every call.
  cl_command_queue own_queue = session.queue()();
  std::size_t scratch_bytes = 0;
  clblast::GemmTempBufferSize<T>(layout, op_a, op_b, gemm.shape.m, gemm.shape.n, gemm.shape.k, 0, gemm.lda, 0, gemm.ldb,
                                 0, gemm.shape.m, &own_queue, scratch_bytes);
  const cl::Buffer scratch =
      scratch_bytes > 0 ? cl::Buffer(session.context(), CL_MEM_READ_WRITE, scratch_bytes) : cl::Buffer();
  const auto call = [=](cl_command_queue* queue) {
    const auto [m, n, k, batch] = gemm.shape;
    cl_mem a = gemm.a.buffer()();
    cl_mem b = gemm.b.buffer()();
    return batch == 1 ? clblast::Gemm(layout, op_a, op_b, m, n, k, T(1), a, 0, gemm.lda, b, 0, gemm.ldb, T(0),
                                      c.buffer()(), 0, m, queue, nullptr, scratch())
                      : clblast::GemmStridedBatched(layout, op_a, op_b, m, n, k, T(1), a, 0, gemm.lda, m * k, b, 0,
                                                    gemm.ldb, k * n, T(0), c.buffer()(), 0, m, m * n, batch, queue);
  };
  add_clblast(comparison, session, call, [c, samples = gemm.samples] { return samples.error(c); });
  comparison.contenders.back().note = settings_text(tuned);
}
#endif

template <class T>
Shape fitting(const Session& session, const Shape& shape) {
  for (const auto& [rows, columns] :
       {std::pair(shape.m, shape.k), std::pair(shape.k, shape.n), std::pair(shape.m, shape.n)}) {
    static_cast<void>(session.fitting(sizeof(T), {rows, columns, shape.batch}));
  }
  return shape;
}

}  // namespace

template <class T>
GemmCase<T>::GemmCase(const Session& session, Shape size, std::string transpositions)
    : shape(fitting<T>(session, size)),
      ops(std::move(transpositions)),
      lda(ops[0] == 'N' ? shape.m : shape.k),
      ldb(ops[1] == 'N' ? shape.k : shape.n),
      host_a(shape.m * shape.k * shape.batch, 1),
      host_b(shape.k * shape.n * shape.batch, 2),
      a(session, host_a),
      b(session, host_b),
      samples(
          shape.m, shape.n * shape.batch, [this](std::size_t i, std::size_t j) { return expected(i, j); }, shape.k) {}

template <class T>
Wide GemmCase<T>::expected(std::size_t i, std::size_t j) const {
  const std::size_t item = j / shape.n;
  const T* row = host_a.data() + item * shape.m * shape.k + i * (ops[0] == 'N' ? 1 : lda);
  const T* column = host_b.data() + item * shape.k * shape.n + j % shape.n * (ops[1] == 'N' ? ldb : 1);
  const std::size_t row_step = ops[0] == 'N' ? lda : 1;
  const std::size_t column_step = ops[1] == 'N' ? 1 : ldb;
  Wide sum = 0;
  for (std::size_t p = 0; p < shape.k; ++p) sum += widen(row[p * row_step]) * widen(column[p * column_step]);
  return sum;
}

template <class T>
Comparison GemmCase<T>::comparison(std::string routine, char precision) const {
  const double flops = (is_complex<T> ? 8 : 2) * static_cast<double>(c_count()) * static_cast<double>(shape.k);
  return {std::move(routine), precision, shape.text() + " " + ops, Unit::flops, flops, tolerance<T>(shape.k)};
}

template <class T>
void GemmCase<T>::add_peers([[maybe_unused]] Comparison& comparison, [[maybe_unused]] const Session& session) const {
#ifdef KGEN_BENCH_CUBLAS
  add_cublas_gemm(comparison, session, *this);
#endif
#ifdef KGEN_BENCH_OPENBLAS
  if constexpr (sizeof(T) > 2) add_openblas_gemm(comparison, session, *this);
#endif
#ifdef KGEN_HAVE_CLBLAST
  if constexpr (clblast_has<T>) add_clblast_gemm(comparison, session, *this);
#endif
}

template class GemmCase<float>;
template class GemmCase<double>;
template class GemmCase<kgen::Half>;
template class GemmCase<kgen::BFloat16>;
template class GemmCase<std::complex<float>>;
template class GemmCase<std::complex<double>>;

}  // namespace bench
