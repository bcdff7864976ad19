// What the driver knows of a pointer, and memory that is allocated in stream order. The context must be current.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "kgen/backends/cuda/context.hpp"
#include "kgen/runtime/device.hpp"

namespace kgen::detail {

inline BufferFacts inspect_pointer(void* pointer) {
  static const auto get = cuda_library().function<unsigned, const int*, void**, void*>("cuPointerGetAttributes");
  // The range is all that was reserved, so it also serves memory that is mapped in pieces.
  enum Attribute : int { device_pointer = 3, range_start = 11, range_size = 12, access_flags = 16 };
  constexpr std::array<int, 4> attributes = {device_pointer, range_start, range_size, access_flags};
  constexpr unsigned read_only = 1;
  void* on_device = nullptr;
  std::int64_t start = 0;
  std::int64_t size = 0;
  std::uint64_t access = 0;
  std::array<void*, 4> answers = {&on_device, &start, &size, &access};
  if (pointer == nullptr) return {{}, "is not a buffer"};
  if (get(attributes.size(), attributes.data(), answers.data(), pointer) != 0 || on_device != pointer)
    return {{}, "is not a pointer to memory that the stream's device can use"};
  const std::int64_t address = address_number(pointer);
  return {{nullptr, address, start + size - address}, nullptr, true, access != read_only, true};
}

inline bool is_captured(void* stream) {
  int status = 0;
  cuda_call("cuStreamIsCapturing", stream, &status);
  return status != 0;
}

/// A call takes its scratch memory from here, and gives it back in stream order. So the driver keeps calls apart, on
/// any stream and in a graph that is being captured.
class CudaPool {
 public:
  explicit CudaPool(CudaContext context) : context_(std::move(context)) {}
  CudaPool(const CudaPool&) = delete;
  CudaPool& operator=(const CudaPool&) = delete;
  /// The driver puts this off until the last block is back.
  ~CudaPool() {
    context_.release_with([&] {
      if (pool_ != nullptr) cuda_call("cuMemPoolDestroy", pool_);
    });
  }

  std::shared_ptr<Allocation> allocate(RawHandle stream, std::size_t bytes) {
    static const auto take = cuda_library().function<void**, std::size_t, void*, void*>("cuMemAllocFromPoolAsync");
    void* buffer = nullptr;
    check_cuda(take(&buffer, bytes, pool(), stream), "allocating device memory");
    const auto release = [this, stream](const Allocation* block) {
      static const auto give_back = cuda_library().function<void*, void*>("cuMemFreeAsync");
      context_.release_with([&] { give_back(block->buffer, stream); });
      delete block;
    };
    return {new Allocation{buffer, bytes, true}, release};
  }

 private:
  /// Made on first use, so that a Module also runs on a device that has no pools.
  void* pool() {
    const std::lock_guard lock(mutex_);
    if (pool_ != nullptr) return pool_;
    // CUmemPoolProps: pinned memory, with no handle for other processes, on this device. The rest must be zero.
    alignas(8) const std::array<int, 22> properties = {1, 0, 1, context_.device()};
    cuda_call("cuMemPoolCreate", &pool_, properties.data());
    // Otherwise the pool frees its memory at each synchronisation.
    constexpr int release_threshold = 4;
    std::uint64_t never = UINT64_MAX;
    cuda_call("cuMemPoolSetAttribute", pool_, release_threshold, &never);
    return pool_;
  }

  CudaContext context_;
  std::mutex mutex_;
  void* pool_ = nullptr;
};

}  // namespace kgen::detail
