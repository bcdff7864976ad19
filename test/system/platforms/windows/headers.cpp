// scripts/check-vendors compiles this for Windows. The macros of <windows.h> must not break kgen's headers.
#include <windows.h>

// Microsoft's headers have this, and MinGW's leave it out.
#define small char

#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <kgen/blas.hpp>
#include <kgen/blocks.hpp>
#include <kgen/checked.hpp>
#include <kgen/cuda.hpp>
#include <kgen/cuda_blas.hpp>
#include <kgen/kernels/catalogue.hpp>
#include <kgen/kernels/check_family.hpp>
#include <kgen/kgen.hpp>
#include <kgen/opencl.hpp>
#include <kgen/tune/file.hpp>

int main() {
  kgen::BlasOptions options;
  options.tuning = kgen::read_tuning("kgen-tuning.json");
  const kgen::Blas blas(kgen::make_queue(), options);
  const cl::Buffer x;
  blas.axpy<float>(0, 1, {x, 0, 1}, {x, 0, 1});
  kgen::cuda::Blas().axpy<float>(0, 1, {nullptr, 0, 1}, {nullptr, 0, 1});
}
