// BLAS on the caller's CUDA stream and device pointers. Building this needs neither the CUDA toolkit nor OpenCL.
#pragma once

#include <memory>

#include "kgen/blas/front.hpp"
#include "kgen/cuda.hpp"

namespace kgen::cuda {

// A buffer is a device pointer or a CUdeviceptr, anywhere inside an allocation.
using BlasMatrix = detail::blas::Matrix<detail::CudaApi::Buffer>;
using BlasBatch = detail::blas::Batch<detail::CudaApi::Buffer>;
using BlasVector = detail::blas::Vector<detail::CudaApi::Buffer>;
using BlasArray = detail::blas::Array<detail::CudaApi::Buffer>;
using BlasPacked = BlasArray;

template <class T>
using AxpyItem = detail::blas::AxpyItem<detail::CudaApi::Buffer, T>;
template <class T>
using GemmItem = detail::blas::GemmItem<detail::CudaApi::Buffer, T>;
template <class T>
using FusedGemm = detail::blas::BasicFusedGemm<detail::CudaApi, T>;

/// Its routines are in blas/front/. Each enqueues its work on the stream, and returns nothing.
class Blas : public detail::blas::BasicBlas<detail::CudaApi> {
 public:
  /// `stream` is a cudaStream_t or a CUstream, and must live until the last call. Null is the legacy default stream.
  /// A default stream is that of the context which is current now.
  explicit Blas(CUstream_st* stream = nullptr, const BlasOptions& options = {})
      : BasicBlas(detail::blas::make_engine(detail::cuda_device_of(stream), {stream, [](void*) {}}, options)) {}

  /// Builds, side by side, the kernels of the calls that `calls(stand_in)` makes on that Blas, and runs none of them.
  template <class Calls>
  void prepare(const Calls& calls) const {
    rehearse(engine_of(*this), [&](const std::shared_ptr<detail::blas::Engine>& engine) { calls(Blas(engine)); });
  }

 private:
  explicit Blas(const std::shared_ptr<detail::blas::Engine>& engine) : BasicBlas(engine) {}
};

}  // namespace kgen::cuda
