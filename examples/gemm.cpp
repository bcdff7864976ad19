// Generates a matrix product for the device at hand, then runs, checks and times it.
#include <kgen/kernels/gemm.hpp>

#include "demo.hpp"

kgen::kernels::GemmParameters parameters_for(const kgen::DeviceInfo& device) {
  kgen::kernels::GemmParameters p;
  if (device.is_gpu()) {
    p.mwg = p.nwg = 128;
    p.mdimc = p.ndimc = p.mdima = p.ndimb = 16;
    p.vwm = p.vwn = 4;
    p.kwi = 8;
  } else {  // a CPU wants wide vectors, and gains nothing from local memory
    p.vwm = 16;
    p.vwn = 4;
    p.mdimc = p.mdima = 4;
    p.ndimc = 16;
    p.sa = p.sb = false;
  }
  return p;
}

void gemm_example(const cl::CommandQueue& queue, const kgen::DeviceInfo& device) {
  const kgen::Program program = kgen::kernels::gemm(kgen::f32, parameters_for(device));
  const kgen::Launcher gemm = demo::build(queue, kgen::generate(program, device.target()));

  const int n = device.is_gpu() ? 4096 : 576;
  const demo::Array a(queue, n * n, 1);
  const demo::Array b(queue, n * n, 2);
  const demo::Array c(queue, n * n, 3);
  const auto launch = [&] { return gemm(queue, {n, n, n, 1.0F, 0.0F, a.buffer(), b.buffer(), c.buffer(), 0, 0}); };

  launch();
  c.check(1e-6 * n, [&](int index) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += a[k * n + index % n] * b[k * n + index / n];
    return sum;
  });
  demo::time(2.0 * n * n * n, "GFLOP/s", launch);
}

int main() { return demo::run(gemm_example); }
