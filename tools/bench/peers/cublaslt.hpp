// cuBLASLt as the peer for products of 8-bit operands.
#pragma once

#include "../data.hpp"

namespace bench {

/// C = A^T B, column-major without gaps. Adds nothing unless cuBLAS was built in, is wanted and suits the device.
/// It is defined for int8 with an int32 result, and for E4M3 with a half result.
template <class T, class Result>
void add_cublaslt_gemm(Comparison& comparison, const Session& session, const Shape& shape, const Random<T>& a,
                       const Random<T>& b, const Samples& right);

}  // namespace bench
