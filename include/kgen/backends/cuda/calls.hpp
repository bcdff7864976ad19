// The few calls that kgen makes to NVIDIA's driver and to NVRTC. Both are loaded on first use, so that a program builds
// without the CUDA toolkit and starts without a GPU.
#pragma once

#include <string>
#include <string_view>

#include "kgen/runtime/shared_library.hpp"
#include "kgen/support/error.hpp"

namespace kgen::detail {

inline const SharedLibrary& nvrtc_library() {
  static const SharedLibrary library(
      {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "/usr/local/cuda/lib64/libnvrtc.so",
       "nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"},
      "install the CUDA toolkit, or add its library folder to LD_LIBRARY_PATH");
  return library;
}

inline const SharedLibrary& cuda_library() {
  static const SharedLibrary library({"libcuda.so.1", "nvcuda.dll"}, "CUDA needs an NVIDIA GPU and its driver");
  return library;
}

inline void check_cuda(int status, const char* action, std::string_view subject = {}) {
  if (status == 0) return;
  const char* name = nullptr;
  cuda_library().call("cuGetErrorName", status, &name);
  throw DeviceError(action + (subject.empty() ? "" : " '" + std::string(subject) + "'") +
                    " failed: " + (name != nullptr ? name : "CUDA error " + std::to_string(status)));
}

/// A driver call that must succeed. It looks the function up each time, so a launch's own calls do not use it.
template <class... Arguments>
void cuda_call(const char* name, Arguments... arguments) {
  check_cuda(cuda_library().call(name, arguments...), name);
}

}  // namespace kgen::detail
