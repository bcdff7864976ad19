// A first kernel: y = alpha * x + y. It prints the source, so it needs no device and no OpenCL header.
#include <cstdio>
#include <kgen/kgen.hpp>

// The precision, the vector width and the work of one work-item are ordinary C++ values.
kgen::Program axpy(kgen::Type real, int width, int work) {
  kgen::Program program;
  const auto wpt = program.constant("WPT", work);  // prints as a #define

  auto& k = program.kernel("axpy", kgen::WorkGroup{64});
  const auto vectors = k.scalar("vectors", kgen::i32);
  const auto alpha = k.scalar("alpha", real);
  const auto x = k.input("x", real.vector(width));
  const auto y = k.output("y", real.vector(width));
  k.global_size({kgen::round_up(kgen::ceil_div(vectors, wpt), 64)});

  k.unroll("_w", wpt, [&](kgen::Value w) {
    const auto i = k.let("i", k.global_id(0) + w * k.global_count(0));
    k.if_(i < vectors, [&] { y[i] += x[i] * alpha; });
  });
  return program;
}

int main() try {
  std::fputs(kgen::to_opencl(axpy(kgen::f32, 4, 2)).c_str(), stdout);
} catch (const kgen::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());  // names the line of this file that is at fault
  return 1;
}
