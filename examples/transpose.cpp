// Generates a transpose at run time, then runs, checks and times it.
#include <kgen/kernels/transpose.hpp>

#include "demo.hpp"

void transpose_example(const cl::CommandQueue& queue, const kgen::DeviceInfo& device) {
  kgen::kernels::TransposeParameters parameters;
  parameters.wpt = device.is_gpu() ? 4 : 8;
  parameters.dim = device.is_gpu() ? 16 : 4;
  const kgen::Program program = kgen::kernels::transpose(kgen::f32, parameters);
  const kgen::Launcher transpose = demo::build(queue, kgen::generate(program, device.target()));

  const int n = device.is_gpu() ? 4096 : 1024;
  const float alpha = 2;
  const demo::Array src(queue, n * n, 1);
  const demo::Array dest(queue, n * n, 2);
  // The kernel knows its own launch geometry, as a formula of n.
  const auto launch = [&] {
    return transpose(queue, {n, src.buffer(), dest.buffer(), alpha}, kgen::Grid::from({{"n", n}}));
  };

  launch();
  dest.check(0, [&](int index) { return alpha * src[index % n * n + index / n]; });
  demo::time(2.0 * sizeof(float) * n * n, "GB/s", launch);
}

int main() { return demo::run(transpose_example); }
