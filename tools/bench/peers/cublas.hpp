// cuBLAS as a peer, on the card that the session uses, with TF32 off. Empty unless KGEN_BENCH_CUBLAS is defined.
#pragma once
#ifdef KGEN_BENCH_CUBLAS

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <string>

#include "../data.hpp"
#include "kgen/support/error.hpp"

namespace bench {

inline void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw kgen::DeviceError(std::string("CUDA: ") + cudaGetErrorString(status));
}

inline void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw kgen::DeviceError(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// Null if the user left cuBLAS out, or CUDA has no card with the name of the session's device.
inline cublasHandle_t cublas_for(const Session& session) {
  const auto open = [&]() -> cublasHandle_t {
    int cards = 0;
    if (!session.wants("cublas") || !session.on_gpu() || cudaGetDeviceCount(&cards) != cudaSuccess) return nullptr;
    for (int card = 0; card < cards; ++card) {
      cudaDeviceProp properties{};
      require_success(cudaGetDeviceProperties(&properties, card));
      if (session.device().getInfo<CL_DEVICE_NAME>() != properties.name) continue;
      require_success(cudaSetDevice(card));
      cublasHandle_t opened = nullptr;
      require_success(cublasCreate(&opened));
      require_success(cublasSetMathMode(opened, CUBLAS_DEFAULT_MATH));
      return opened;
    }
    return nullptr;
  };
  static cublasHandle_t handle = open();
  return handle;
}

template <class T>
inline constexpr cudaDataType cuda_type = std::is_same_v<T, float>                 ? CUDA_R_32F
                                          : std::is_same_v<T, double>              ? CUDA_R_64F
                                          : std::is_same_v<T, kgen::Half>          ? CUDA_R_16F
                                          : std::is_same_v<T, kgen::BFloat16>      ? CUDA_R_16BF
                                          : std::is_same_v<T, kgen::Float8E4M3>    ? CUDA_R_8F_E4M3
                                          : std::is_same_v<T, std::int8_t>         ? CUDA_R_8I
                                          : std::is_same_v<T, std::int32_t>        ? CUDA_R_32I
                                          : std::is_same_v<T, std::complex<float>> ? CUDA_C_32F
                                                                                   : CUDA_C_64F;

/// As DeviceArray, in CUDA's memory.
template <class T>
class CudaArray {
 public:
  explicit CudaArray(std::size_t count) {
    void* memory = nullptr;
    require_success(cudaMalloc(&memory, count * sizeof(T)));
    data_.reset(static_cast<T*>(memory), cudaFree);
    require_success(cudaMemset(memory, 0xFF, count * sizeof(T)));
  }
  template <class Values, class = decltype(std::declval<Values>().data())>
  explicit CudaArray(const Values& values) : CudaArray(values.size()) {
    require_success(cudaMemcpy(data(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  }

  [[nodiscard]] T* data() const { return data_.get(); }

  T operator[](std::size_t index) const {
    T value{};
    require_success(cudaMemcpy(&value, data() + index, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
  }

 private:
  std::shared_ptr<T> data_;
};

inline Contender on_cuda(std::function<void()> run, std::function<double()> error) {
  Contender contender{"cublas", std::move(run), [] { require_success(cudaDeviceSynchronize()); }, std::move(error)};
  contender.between_events = [](const std::function<void()>& batch, std::size_t runs) {
    const auto record = [] {
      cudaEvent_t event = nullptr;
      require_success(cudaEventCreate(&event));
      std::shared_ptr<CUevent_st> held(event, cudaEventDestroy);
      require_success(cudaEventRecord(event));
      return held;
    };
    static const CudaArray<char> ballast(2 * ballast_bytes);
    for (std::size_t left = runs; left > 0; --left)
      require_success(
          cudaMemcpyAsync(ballast.data() + ballast_bytes, ballast.data(), ballast_bytes, cudaMemcpyDefault));
    const auto before = record();
    batch();
    const auto after = record();
    require_success(cudaEventSynchronize(after.get()));
    float milliseconds = 0;
    require_success(cudaEventElapsedTime(&milliseconds, before.get(), after.get()));
    return 1e-3 * milliseconds;
  };
  return contender;
}

}  // namespace bench

#endif
