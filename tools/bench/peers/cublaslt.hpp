// cuBLASLt as the peer for products of 8-bit operands, and for a fused layer.
#pragma once

#include "../gemm_case.hpp"

namespace bench {

/// C = A^T B, column-major without gaps. Adds nothing unless cuBLAS was built in, is wanted and suits the device.
/// It is defined for int8 with an int32 result, and for E4M3 with a half result.
template <class T, class Result>
void add_cublaslt_gemm(Comparison& comparison, const Session& session, const Shape& shape, const Random<T>& a,
                       const Random<T>& b, const Samples& right);

/// GELU(A^T B + bias), by cuBLASLt's own epilogue. The bias has an element for each row.
void add_cublaslt_layer(Comparison& comparison, const Session& session, const GemmCase<kgen::Half>& gemm,
                        const Random<kgen::Half>& bias, const Samples& right);

}  // namespace bench
