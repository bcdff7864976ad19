// A linear layer in half precision, Y = gelu(X * W^T + bias), as one kernel. On NVIDIA's GPUs it uses the tensor cores.
#include <kgen/blas.hpp>

#include "demo.hpp"

using kgen::Half;

/// x * P(X < x) for a standard normal X, to within 1e-4. A cubic gives log2 of the tail, P(X > |x|).
kgen::Value gelu(const kgen::Value& x) {
  const kgen::Value a = fabs(x);
  return fmax(x, 0) - a * native_exp2(((-0.02764564F * a - 0.48822164F) * a - 1.14093672F) * a - 1);
}

kgen::Value bias_and_gelu(kgen::Builder& k, const kgen::GemmElement& y) {
  const kgen::Pointer bias = k.input("bias", kgen::f16, kgen::Aliasing::none);
  return gelu(k.let("x", y.value + bias[y.column]));
}

void example(const cl::CommandQueue& queue, const kgen::DeviceInfo& device) {
  const int rows = device.is_gpu() ? 8192 : 256;
  const int outputs = device.is_gpu() ? 4096 : 384;
  const int inputs = 512;
  const demo::ArrayOf<Half> x(queue, rows * inputs, 1);
  const demo::ArrayOf<Half> w(queue, outputs * inputs, 2);
  const demo::ArrayOf<Half> bias(queue, outputs, 3);
  const demo::ArrayOf<Half> y(queue, rows * outputs, 4);

  const kgen::Blas blas(queue);
  const kgen::FusedGemm<Half> linear = blas.fuse<Half>({bias_and_gelu});
  const auto launch = [&] {
    return linear(kgen::Layout::row_major, kgen::Op::none, kgen::Op::transpose, rows, outputs, inputs, 1,
                  {x.buffer(), 0, inputs}, {w.buffer(), 0, inputs}, 0, {y.buffer(), 0, outputs}, {bias.buffer()});
  };

  launch();
  std::printf("ran        %s\n", blas.last_choice().family.c_str());
  y.check(0.02, [&](int index) {  // results reach 40, where halves are 1/32 apart
    double sum = bias[index % outputs];
    for (int i = 0; i < inputs; i++) sum += x[index / outputs * inputs + i] * w[index % outputs * inputs + i];
    return 0.5 * sum * (1 + std::erf(sum / std::sqrt(2.0)));
  });
  demo::time(2.0 * rows * outputs * inputs, "GFLOP/s", launch);
}

int main() { return demo::run(example); }
