// Generates the rank-1 update A += alpha * x * transpose(y) at run time, then runs, checks and times it.
#include <kgen/kernels/ger.hpp>

#include "demo.hpp"

void ger_example(const cl::CommandQueue& queue, const kgen::DeviceInfo& device) {
  const kgen::Program program = kgen::kernels::ger(kgen::f32, {});
  const kgen::Launcher ger = demo::build(queue, kgen::generate(program, device.target()));

  const int m = device.is_gpu() ? 4000 : 1000;  // any size will do
  const int n = m + 1;
  const float alpha = 0.5F;
  const demo::Array x(queue, m, 1);
  const demo::Array y(queue, n, 2);
  const demo::Array a(queue, m * n, 3);
  // Each buffer is followed by its offset and its stride. The launch geometry follows from m and n.
  const auto launch = [&] {
    return ger(queue, {m, n, alpha, x.buffer(), 0, 1, y.buffer(), 0, 1, a.buffer(), 0, m, 0});
  };

  launch();
  a.check(1e-6, [&](int index) { return a[index] + alpha * x[index % m] * y[index / m]; });
  demo::time(2.0 * sizeof(float) * m * n, "GB/s", launch);
}

int main() { return demo::run(ger_example); }
