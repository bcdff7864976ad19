// The Device of CUDA. Each call makes its context current, and leaves the thread's own as it found it.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "kgen/backends/cuda/context.hpp"
#include "kgen/backends/cuda/device.hpp"
#include "kgen/backends/cuda/kernel.hpp"
#include "kgen/backends/cuda/memory.hpp"
#include "kgen/backends/ptx/nvidia_driver.hpp"
#include "kgen/runtime/nvrtc.hpp"

namespace kgen::detail {

inline DeviceInfo describe_cuda_device(int device) {
  enum Attribute : int { threads = 1, block = 2, grid = 5, multiprocessors = 16, major = 75, minor = 76, shared = 97 };
  const auto get = [&](int attribute) {
    int value = 0;
    cuda_call("cuDeviceGetAttribute", &value, attribute, device);
    return value;
  };
  std::array<char, 256> name = {};
  cuda_call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
  std::size_t memory = 0;
  cuda_call("cuDeviceTotalMem_v2", &memory, device);
  int driver = 0;
  cuda_call("cuDriverGetVersion", &driver);

  DeviceInfo info;
  info.name = name.data();
  info.vendor = "NVIDIA Corporation";
  info.platform = "NVRTC " + nvrtc_version();
  info.driver = std::to_string(driver);
  info.language = Language::cuda;
  info.type = DeviceType::gpu;
  info.compute_units = get(multiprocessors);
  info.max_work_group_size = get(threads);
  for (int axis = 0; axis < 3; ++axis) {
    info.max_work_item_sizes[axis] = get(block + axis);
    info.max_groups[axis] = get(grid + axis);
  }
  info.local_bytes = get(shared);
  info.global_bytes = info.max_buffer_bytes = memory;
  info.has_double = true;
  info.compute_capability = 10 * get(major) + get(minor);
  return info;
}

class CudaDevice : public Device {
 public:
  explicit CudaDevice(const CudaContext& context)
      : context_(context), info_(describe_cuda_device(context.device())), pool_(context) {}

  /// The one that all users of this context share.
  static std::shared_ptr<const Device> of(const CudaContext& context) {
    return shared_device(context.handle(), nullptr, [&] { return std::make_shared<CudaDevice>(context); });
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] BuiltProgram build(const Source& source, const BuildOptions& options) const override {
    require_language(source, Language::cuda);
    check_tensor_maps(info_, source);
    const CurrentContext current(context_.handle());
    BuiltProgram built;
    const auto load = [&](const std::string& cubin) {
      built.handle = loaded(cubin);
      built.kernels = {};
      for (const EntryPoint& entry : source.entries)
        built.kernels.push_back(std::make_shared<CudaKernel>(built.handle, info_, entry));
    };
    built.from_cache = load_or_compile(info_, source, options, load, [&](const Source& fresh, bool /*wants_binary*/) {
      const Cubin cubin = compile_with_nvrtc(fresh, info_.compute_capability);
      built.log = cubin.log;
      if (!options.edit_binary) load(cubin.bytes);
      return cubin.bytes;
    });
    return built;
  }

  [[nodiscard]] std::shared_ptr<Allocation> allocate(RawHandle queue, std::size_t bytes) const override {
    const CurrentContext current(context_.handle());
    return pool_.allocate(queue, bytes);
  }

  [[nodiscard]] BufferFacts inspect(RawHandle buffer) const override {
    const CurrentContext current(context_.handle());
    return inspect_pointer(buffer);
  }

  [[nodiscard]] RawHandle launch(const Submission& work) const override {
    const CurrentContext current(context_.handle());
    if (reinterpret_cast<std::uintptr_t>(work.queue) == per_thread_stream) context_.drain_at_thread_exit();
    for (const Launch& each : work.launches) {
      // The graph would keep the address of the host's table, and not its numbers.
      if (each.kernel == nullptr && is_captured(work.queue))
        throw DeviceError("a batch whose items are not evenly spaced cannot be captured in a graph");
    }
    for (RawHandle event : work.wait_for) cuda_call("cuStreamWaitEvent", work.queue, event, 0U);
    for (const Launch& each : work.launches) {
      if (each.kernel != nullptr) {
        static_cast<CudaKernel*>(each.kernel)->enqueue(work.queue, each, info_);
        continue;
      }
      // The driver has taken its copy of pageable memory when this returns.
      void* const place = static_cast<char*>(work.scratch->buffer) + each.upload.first_byte;
      const std::vector<std::int64_t>& words = each.upload.words;
      cuda_call("cuMemcpyHtoDAsync_v2", place, words.data(), words.size() * sizeof(std::int64_t), work.queue);
    }
    return nullptr;
  }

  void run_isolated(const Source& source, const HostArguments& arguments, const Grid& grid, void* memory,
                    std::size_t bytes) const override {
    const CudaContext own = CudaContext::created_on(context_.device());
    const CurrentContext current(own.handle());
    void* buffer = nullptr;  // it goes with the context
    cuda_call("cuMemAlloc_v2", &buffer, bytes);
    cuda_call("cuMemcpyHtoD_v2", buffer, memory, bytes);
    launch_once(CudaDevice(own), nullptr, source, arguments, grid, buffer);
    cuda_call("cuMemcpyDtoH_v2", memory, buffer, bytes);
  }

 private:
  /// Its last user unloads it, once no kernel is running.
  [[nodiscard]] std::shared_ptr<void> loaded(const std::string& cubin) const {
    void* module = nullptr;
    cuda_call("cuModuleLoadData", &module, cubin.c_str());
    return {module, [context = context_](void* own) {
              context.release_with([&] {
                cuda_library().call("cuCtxSynchronize");  // even if a kernel has failed, the module must go
                cuda_call("cuModuleUnload", own);
              });
            }};
  }

  CudaContext context_;
  DeviceInfo info_;
  mutable CudaPool pool_;
};

KGEN_DETAIL_BODY DeviceInfo cuda_device_info(int ordinal) {
  return describe_cuda_device(cuda_device_numbered(ordinal));
}

KGEN_DETAIL_BODY std::shared_ptr<const Device> cuda_device(int ordinal) {
  return CudaDevice::of(CudaContext::primary(cuda_device_numbered(ordinal)));
}

KGEN_DETAIL_BODY std::shared_ptr<const Device> cuda_device_of(RawHandle stream) {
  return CudaDevice::of(CudaContext::of_stream(stream));
}

}  // namespace kgen::detail
