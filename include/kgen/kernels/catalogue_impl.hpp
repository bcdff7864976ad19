// The body of catalogue.hpp.
#pragma once

#include <vector>

#include "kgen/kernels/blas/band_product.hpp"
#include "kgen/kernels/blas/band_solve.hpp"
#include "kgen/kernels/blas/band_sweep.hpp"
#include "kgen/kernels/blas/convolution.hpp"
#include "kgen/kernels/blas/gemm_as_reals.hpp"
#include "kgen/kernels/blas/gemm_cpu.hpp"
#include "kgen/kernels/blas/gemm_pipelined.hpp"
#include "kgen/kernels/blas/gemm_split_sum.hpp"
#include "kgen/kernels/blas/gemm_tensor.hpp"
#include "kgen/kernels/blas/gemv.hpp"
#include "kgen/kernels/blas/givens.hpp"
#include "kgen/kernels/blas/matrix_add.hpp"
#include "kgen/kernels/blas/matrix_copy.hpp"
#include "kgen/kernels/blas/patches.hpp"
#include "kgen/kernels/blas/rank_update.hpp"
#include "kgen/kernels/blas/tf32_pack.hpp"
#include "kgen/kernels/blas/triangular_solve.hpp"
#include "kgen/kernels/blas/vector_map.hpp"
#include "kgen/kernels/blas/vector_search.hpp"
#include "kgen/kernels/blas/vector_sums.hpp"
#include "kgen/kernels/catalogue.hpp"
#include "kgen/kernels/copy_pad.hpp"
#include "kgen/kernels/gemm.hpp"
#include "kgen/kernels/gemm_direct.hpp"
#include "kgen/kernels/ger.hpp"
#include "kgen/kernels/her.hpp"
#include "kgen/kernels/invert_blocks.hpp"
#include "kgen/kernels/matmul.hpp"
#include "kgen/kernels/ml/families.hpp"
#include "kgen/kernels/symm_to_square.hpp"
#include "kgen/kernels/transpose.hpp"
#include "kgen/kernels/transpose_pad.hpp"

namespace kgen::detail {

inline std::vector<Family> every_family() {
  using namespace kernels;
  namespace own = blas_kernels;
  const std::vector<Type> all{f32, f64, f16, complex_f32, complex_f64};
  const std::vector<Type> real{f32, f64, f16};
  const std::vector<Type> complex{complex_f32, complex_f64};
  std::vector<Family> families;
  families.emplace_back("transpose", "Transposes and scales a square matrix of whole tiles", all, transpose);
  families.emplace_back("ger", "Rank-1 update of a general matrix", all, ger);
  families.emplace_back("her", "Rank-1 update of a Hermitian or symmetric matrix", all, her);
  families.emplace_back("her2", "Rank-2 update of a Hermitian or symmetric matrix", all, her2);
  families.emplace_back("gemm", "Matrix product on whole tiles", all, gemm);
  families.emplace_back("gemm-direct", "Matrix product of any size, offset and stride", all, gemm_direct);
  families.emplace_back("copy-pad", "Copies and scales a matrix, padding or cropping it", all, copy_pad);
  families.emplace_back("transpose-pad", "Transposes and scales a matrix, padding or cropping it", all, transpose_pad);
  families.emplace_back("symm-to-square", "Fills a square matrix from one triangle", all, symm_to_square);
  families.emplace_back("invert-blocks", "Inverts the diagonal blocks of a triangular matrix",
                        std::vector<Type>{f32, f64, complex_f32, complex_f64}, invert_blocks);
  families.emplace_back("matmul-naive", "The plainest matrix product, for teaching", all, matmul_naive);
  families.emplace_back("matmul-tiled", "The same through local memory, for teaching", all, matmul_tiled);
  families.emplace_back("axpy", "Adds a multiple of one vector to another", all, own::axpy);
  families.emplace_back("scal", "Scales a vector", all, own::scal);
  families.emplace_back("copy", "Copies a vector", all, own::copy);
  families.emplace_back("swap", "Exchanges two vectors", all, own::swap);
  families.emplace_back("had", "Multiplies two vectors, element by element", all, own::had);
  families.emplace_back("rot", "Applies a plane rotation", all, own::rot);
  families.emplace_back("rotm", "Applies a modified rotation", real, own::rotm);
  families.emplace_back("rotg", "Constructs a plane rotation", all, own::rotg);
  families.emplace_back("rotmg", "Constructs a modified rotation", real, own::rotmg);
  families.emplace_back("dot", "Dot product", all, own::dotu);
  families.emplace_back("dotc", "Dot product with the first vector conjugated", complex, own::dotc);
  families.emplace_back("sum", "Sum of a vector", all, own::sum);
  families.emplace_back("asum", "Sum of absolute values", all, own::asum);
  families.emplace_back("nrm2", "Euclidean norm, without overflow or underflow", all, own::nrm2);
  families.emplace_back("search", "Index of the greatest or least element", all, own::search);
  families.emplace_back("band-product", "Banded, packed, symmetric or triangular matrix times vector", all,
                        own::band_product);
  families.emplace_back("band-sweep", "One pass over a large such matrix, for band-product", all, own::band_sweep);
  families.emplace_back("band-solve", "Substitution with one vector, in any storage", all, own::band_solve);
  families.emplace_back("matrix-add", "Adds matrices of a batch or of a list, with any steps", all, own::matrix_add);
  families.emplace_back("im2col", "Writes out the patches of images", all, own::im2col);
  families.emplace_back("col2im", "Adds patches back to an image", all, own::col2im);
  families.emplace_back("gemv", "Matrix times vector, tall or wide", all, own::gemv);
  families.emplace_back("matrix-copy", "Copies or transposes, and scales, a matrix of any size", all, own::matrix_copy);
  families.emplace_back("rank-update", "Rank-1 or rank-2 update of a matrix or a triangle, packed or not", all,
                        own::rank_update);
  families.emplace_back("triangular-solve", "Substitution on a small triangle, for trsm; or a product, for trmm", all,
                        own::triangular_solve);
  families.emplace_back("gemm-pipelined", "Matrix product for GPUs: double-buffered tiles, any size", all,
                        own::gemm_pipelined);
  families.emplace_back("gemm-split-sum", "Adds the parts of a product under split-K", all, own::gemm_split_sum);
  families.emplace_back("gemm-cpu", "Matrix product for CPUs: packed panels and accumulators in vector registers", all,
                        own::gemm_cpu);
  families.emplace_back("gemm-tensor", "Matrix product on any vendor's matrix instructions, or on multiply-adds",
                        std::vector<Type>{f16, bf16, f32, f64}, own::gemm_tensor);
  families.emplace_back("tf32-pack", "Rounds or splits a float operand, for gemm-tensor", std::vector<Type>{f32},
                        own::tf32_pack);
  families.emplace_back("gemm-as-reals", "Writes a complex operand as a real one, for the real products",
                        std::vector<Type>{complex_f32, complex_f64}, own::gemm_as_reals);
  const std::vector<Type> narrow{f16, bf16};
  families.emplace_back("channels-last", "Pads images and puts their channels last, for convolution", narrow,
                        own::channels_last);
  families.emplace_back("convolution", "Convolution on any vendor's matrix instructions, with no matrix of patches",
                        narrow, own::convolution);
  families.emplace_back("attention", "Attention, forward, without storing the scores", narrow,
                        ml_kernels::attention_family);
  families.emplace_back("gemm-quantised", "Product with Q4_0 weights", narrow, ml_kernels::gemm_q4_0);
  return families;
}

}  // namespace kgen::detail

KGEN_DETAIL_BODY const std::vector<kgen::Family>& kgen::kernels::catalogue() {
  static const auto& families = *new auto(detail::every_family());
  return families;
}
