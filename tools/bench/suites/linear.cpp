// A half-precision linear layer with bias and GELU in one kernel, beside cuBLASLt's and beside two kernels.
#include <cmath>

#include "blas_contender.hpp"
#include "gemm_case.hpp"
#include "kgen/cuda.hpp"
#include "peers/cublas.hpp"
#include "peers/cublaslt.hpp"

namespace bench::linear_suite {
namespace {

using kgen::Half;
using kgen::Value;

/// As in examples/linear_layer.cpp. Every contender but cuBLASLt uses it.
Value gelu(const Value& x) {
  const Value a = fabs(x);
  return fmax(x, 0) - a * native_exp2(((-0.02764564F * a - 0.48822164F) * a - 1.14093672F) * a - 1);
}

double gelu(double x) { return 0.5 * x * std::erfc(-x / std::sqrt(2.0)); }

/// y = gelu(y + bias), in place, 16 bytes at a time.
kgen::Source second_kernel(const kgen::Target& target) {
  kgen::Program program;
  kgen::Builder& k = program.kernel("bias_gelu", kgen::WorkGroup{256});
  const Value row_vectors = k.scalar("row_vectors", kgen::i32);
  const Value vectors = k.scalar("vectors", kgen::i32);
  const kgen::Pointer bias = k.input("bias", kgen::f16);
  const kgen::Pointer y = k.output("y", kgen::f16);
  k.global_size({round_up(vectors, 256)});
  const Value i = k.let("i", k.global_id(0));
  k.if_(i < vectors, [&] {
    const kgen::Type vector = kgen::f16.vector(8);
    y.as(vector)[i] = gelu(k.let("x", y.as(vector)[i] + bias.as(vector)[i % row_vectors]));
  });
  return kgen::generate(program, target);
}

/// Row-major Y (rows x outputs) = X (rows x inputs) * W^T, which as column-major is the TN product of W and X.
class Layer {
 public:
  Layer(const Session& session, const Shape& shape)
      : session_(session),
        rows_(shape.m),
        outputs_(shape.n),
        inputs_(shape.k),
        gemm_(session, {outputs_, rows_, inputs_}, "TN"),
        host_bias_(outputs_, 3),
        bias_(session, host_bias_),
        right_(outputs_, rows_, [&](std::size_t i, std::size_t j) {
          return Wide(gelu(gemm_.expected(i, j).real() + widen(host_bias_[i]).real()));
        }) {}

  void compare(const kgen::Blas& blas) const {
    Comparison comparison = gemm_.comparison("linear", 'h');
    comparison.label = Shape{rows_, outputs_, inputs_}.text();
    add_fused(comparison, blas);
    if (outputs_ % 8 == 0) {
      add_unfused(comparison, blas);
      add_cublas(comparison);
    }
    add_cublaslt_layer(comparison, session_, gemm_, host_bias_, right_);
    session_.compare(comparison);
  }

 private:
  void add_fused(Comparison& comparison, const kgen::Blas& blas) const {
    const auto linear = blas.fuse<Half>({[](kgen::Builder& k, const kgen::GemmElement& c) {
      return gelu(k.let("x", c.value + k.input("bias", kgen::f16, kgen::Aliasing::none)[c.column]));
    }});
    const DeviceArray<Half> y(session_, gemm_.c_count());
    const auto run = [=] {
      linear(kgen::Layout::row_major, kgen::Op::none, kgen::Op::transpose, rows_, outputs_, inputs_, 1,
             {gemm_.b.buffer(), 0, inputs_}, {gemm_.a.buffer(), 0, inputs_}, 0, {y.buffer(), 0, outputs_},
             {bias_.buffer()});
    };
    add_kgen(comparison, session_, blas, run, [=] { return right_.error(y); });
  }

  void add_unfused(Comparison& comparison, const kgen::Blas& blas) const {
    const kgen::Target target = kgen::device_info(session_.device()).target();
    const kgen::Launcher second = kgen::Module(session_.queue(), second_kernel(target)).kernel();
    const DeviceArray<Half> y(session_, gemm_.c_count());
    const auto run = [=] {
      blas.gemm<Half>(kgen::Layout::col_major, kgen::Op::transpose, kgen::Op::none, outputs_, rows_, inputs_, 1,
                      {gemm_.a.buffer(), 0, inputs_}, {gemm_.b.buffer(), 0, inputs_}, 0, {y.buffer(), 0, outputs_});
      second(session_.queue(), {outputs_ / 8, gemm_.c_count() / 8, bias_.buffer(), y.buffer()});
    };
    comparison.contenders.push_back(session_.on_queue("unfused", run, [=] { return right_.error(y); }));
  }

  void add_cublas([[maybe_unused]] Comparison& comparison) const {
#ifdef KGEN_BENCH_CUBLAS
    cublasHandle_t handle = cublas_for(session_);
    if (handle == nullptr) return;
    int card = 0;
    require_success(cudaGetDevice(&card));
    const auto second = kgen::cuda::Module(second_kernel({kgen::Language::cuda}), card).kernel();
    const CudaArray<Half> w(gemm_.host_a);
    const CudaArray<Half> x(gemm_.host_b);
    const CudaArray<Half> bias(host_bias_);
    const CudaArray<Half> y(gemm_.c_count());
    const auto run = [=] {
      const float one = 1;
      const float zero = 0;
      const auto [m, n, k] = std::array{static_cast<int>(outputs_), static_cast<int>(rows_), static_cast<int>(inputs_)};
      require_success(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, w.data(), CUDA_R_16F, k, x.data(),
                                   CUDA_R_16F, k, &zero, y.data(), CUDA_R_16F, m, CUBLAS_COMPUTE_32F,
                                   CUBLAS_GEMM_DEFAULT));
      second(nullptr, {outputs_ / 8, gemm_.c_count() / 8, bias.data(), y.data()});
    };
    comparison.contenders.push_back(on_cuda(run, [=] { return right_.error(y); }));
    comparison.contenders.back().note = "then one element-wise kernel";
#endif
  }

  const Session& session_;
  std::size_t rows_;
  std::size_t outputs_;
  std::size_t inputs_;
  GemmCase<Half> gemm_;
  Random<Half> host_bias_;
  DeviceArray<Half> bias_;
  Samples right_;
};

void run(const Session& session) {
  if (session.precisions("h").find('h') == std::string::npos) return;
  const kgen::Blas blas = blas_for(session);
  for (const Shape& shape : session.shapes({session.on_gpu() ? Shape{8192, 4096, 512} : Shape{1024, 1024, 256}})) {
    Layer(session, shape).compare(blas);
  }
}

const Suite suite("linear", "A half layer with bias and GELU fused, beside cuBLASLt and two kernels", run);

}  // namespace
}  // namespace bench::linear_suite
