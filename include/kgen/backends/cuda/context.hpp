// CUDA contexts: finding the one to work in, keeping it alive, and making it current.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "kgen/backends/cuda/calls.hpp"

namespace kgen::detail {

/// The last of the default streams' handles.
inline constexpr std::uintptr_t per_thread_stream = 2;

/// The driver's handle for a device, numbered as by cudaSetDevice.
inline int cuda_device_numbered(int ordinal) {
  cuda_call("cuInit", 0U);
  int count = 0;
  cuda_call("cuDeviceGetCount", &count);
  if (ordinal < 0 || ordinal >= count) {
    throw DeviceError("there is no CUDA device " + std::to_string(ordinal) + " among " + std::to_string(count));
  }
  int device = 0;
  cuda_call("cuDeviceGet", &device, ordinal);
  return device;
}

/// Makes a context current on this thread while it lives, and then restores the caller's.
class CurrentContext {
 public:
  explicit CurrentContext(void* context) {
    static const auto push = cuda_library().function<void*>("cuCtxPushCurrent_v2");
    check_cuda(push(context), "entering a CUDA context");
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    static const auto pop = cuda_library().function<void**>("cuCtxPopCurrent_v2");
    pop(nullptr);
  }
};

/// Copies share the context.
class CudaContext {
 public:
  /// The context that the CUDA runtime uses on this device.
  static CudaContext primary(int device) {
    void* context = nullptr;
    cuda_call("cuDevicePrimaryCtxRetain", &context, device);
    return {device, {context, [device](void*) { cuda_library().call("cuDevicePrimaryCtxRelease_v2", device); }}};
  }

  static CudaContext created_on(int device) {
    void* context = nullptr;
    cuda_call("cuCtxCreate_v2", &context, 0U, device);
    cuda_call("cuCtxPopCurrent_v2", static_cast<void**>(nullptr));
    return {device, {context, [](void* own) { cuda_library().call("cuCtxDestroy_v2", own); }}};
  }

  /// A default stream belongs to the current context or, if there is none, to the primary context of device 0.
  static CudaContext of_stream(void* stream) {
    cuda_call("cuInit", 0U);
    void* context = nullptr;
    reinterpret_cast<std::uintptr_t>(stream) <= per_thread_stream ? cuda_call("cuCtxGetCurrent", &context)
                                                                  : cuda_call("cuStreamGetCtx", stream, &context);
    if (context == nullptr) return primary(cuda_device_numbered(0));

    const CurrentContext current(context);
    int device = 0;
    cuda_call("cuCtxGetDevice", &device);
    unsigned flags = 0;
    int primary_exists = 0;
    cuda_call("cuDevicePrimaryCtxGetState", device, &flags, &primary_exists);
    if (primary_exists != 0) {
      if (CudaContext held = primary(device); held.handle() == context) return held;
    }
    return {device, {context, [](void*) {}}};  // CUDA counts no references to a context that the caller created
  }

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] void* handle() const { return handle_.get(); }

  /// For a destructor. A failure means that the context is lost or the driver has shut down, and has freed everything.
  template <class Release>
  void release_with(const Release& release) const noexcept {
    try {
      const CurrentContext current(handle());
      release();
    } catch (const Error&) {
      return;
    }
  }

  /// Driver 580 can deadlock when a thread exits with work left on its per-thread stream, so this thread will first
  /// wait for that. A thread_local ends before the driver's own handler runs.
  void drain_at_thread_exit() const {
    struct Drain {
      std::map<void*, std::weak_ptr<void>> contexts;

      ~Drain() {
        for (const auto& each : contexts) {
          if (const std::shared_ptr<void> held = each.second.lock())
            CudaContext(0, held).release_with([] { cuda_call("cuStreamSynchronize", per_thread_stream); });
        }
      }
    };
    thread_local Drain drain;
    drain.contexts[handle()] = handle_;
  }

 private:
  CudaContext(int device, std::shared_ptr<void> handle) : device_(device), handle_(std::move(handle)) {}

  int device_;
  std::shared_ptr<void> handle_;
};

}  // namespace kgen::detail
