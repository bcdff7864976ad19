// Device memory for the tests that run through NVRTC.
#pragma once

#include <cstddef>

#include "kgen/cuda.hpp"

namespace kgen::test {

/// Held for the whole process, since creating the context takes about a second.
inline const detail::CudaContext& cuda_context() {
  static const auto* const shared = new detail::CudaContext(0);
  return *shared;
}

class CudaMemory {
 public:
  CudaMemory(const void* data, std::size_t bytes) : bytes_(bytes) {
    if (bytes == 0) return;
    cuda_context().with([&] {
      detail::cuda_call("cuMemAlloc_v2", &pointer_, bytes);
      detail::cuda_call("cuMemcpyHtoD_v2", pointer_, data, bytes);
    });
  }
  CudaMemory(const CudaMemory&) = delete;
  CudaMemory& operator=(const CudaMemory&) = delete;
  ~CudaMemory() {
    if (bytes_ > 0) cuda_context().with([&] { detail::cuda_library().call("cuMemFree_v2", pointer_); });
  }

  [[nodiscard]] void* pointer() const { return pointer_; }

  void download(void* data) const {
    if (bytes_ > 0) cuda_context().with([&] { detail::cuda_call("cuMemcpyDtoH_v2", data, pointer_, bytes_); });
  }

 private:
  void* pointer_ = nullptr;
  std::size_t bytes_;
};

}  // namespace kgen::test
