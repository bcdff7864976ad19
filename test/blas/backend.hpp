// One Blas and one Buffer for both back ends: kgen::Blas, or with KGEN_TEST_BACKEND=cuda, kgen::cuda::Blas.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "kgen/blas.hpp"
#include "kgen/cuda_blas.hpp"
#include "support/cuda_memory.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace blas_test {

using kgen::detail::Device;
using kgen::detail::RawHandle;
using kgen::detail::blas::Engine;
using kgen::test::on_cuda;

/// For a test of one back end alone. It says so if the test is skipped.
inline bool needs_opencl() {
  if (on_cuda()) kgen::test::skip("a test of OpenCL alone does not run through CUDA");
  return !on_cuda();
}
inline bool needs_cuda() {
  if (!on_cuda()) kgen::test::skip("this run is through OpenCL: scripts/test-gpu repeats it through NVRTC");
  return on_cuda();
}

struct Buffer {
  Buffer() = default;
  Buffer(const cl::Buffer& buffer)
      : handle(buffer()), bytes(buffer.getInfo<CL_MEM_SIZE>()), owner(std::make_shared<cl::Buffer>(buffer)) {}
  /// Null `data` leaves it unset.
  Buffer(const void* data, std::size_t size) : bytes(size) {
    if (on_cuda()) {
      const auto memory = std::make_shared<kgen::test::CudaMemory>(data, size);
      handle = memory->pointer();
      owner = memory;
    } else {
      *this = data != nullptr || size == 0 ? kgen::test::upload_bytes(data, size)
                                           : kgen::detail::new_buffer(kgen::test::context(), size);
    }
  }

  [[nodiscard]] cl::Buffer opencl() const { return cl::Buffer(static_cast<cl_mem>(handle), true); }

  /// A sub-buffer, or a pointer into the allocation.
  [[nodiscard]] Buffer part(std::size_t first_byte, std::size_t size) const {
    const cl_buffer_region region{first_byte, size};
    if (!on_cuda()) return opencl().createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    Buffer inner = *this;
    inner.handle = static_cast<char*>(handle) + first_byte;
    inner.bytes = size;
    return inner;
  }

  RawHandle handle = nullptr;
  std::size_t bytes = 0;
  std::shared_ptr<void> owner;
};

template <class T>
Buffer upload(const std::vector<T>& values) {
  return {values.data(), values.size() * sizeof(T)};
}

template <class T>
std::vector<T> download(const Buffer& buffer) {
  if (!on_cuda()) return kgen::test::download<T>(buffer.opencl());
  std::vector<T> values(buffer.bytes / sizeof(T));
  if (buffer.bytes > 0) kgen::test::call_cuda("cuMemcpyDtoH_v2", values.data(), buffer.handle, buffer.bytes);
  return values;
}

struct Argument : kgen::detail::HostArgument {
  using HostArgument::HostArgument;
  Argument(const Buffer& given) : HostArgument(buffer(given.handle)) {}
};

/// The queue is in order, and downloads follow it, so these tests need no events.
struct EitherApi {
  using Buffer = blas_test::Buffer;
  using Argument = blas_test::Argument;
  using Event = void;
  using Events = std::vector<RawHandle>;

  static const Events& handles(const Events& events) { return events; }
  static void event(RawHandle owned) { kgen::detail::OpenClApi::event(owned); }
};

using Blas = kgen::detail::blas::BasicBlas<EitherApi>;
using Matrix = kgen::detail::blas::Matrix<Buffer>;
using Batch = kgen::detail::blas::Batch<Buffer>;
using Vector = kgen::detail::blas::Vector<Buffer>;
using Packed = kgen::detail::blas::Array<Buffer>;
template <class T>
using FusedGemm = kgen::detail::blas::BasicFusedGemm<EitherApi, T>;

/// With flags of 0 it follows the legacy default stream, which uploads and downloads use.
inline CUstream_st* new_stream(unsigned flags = 0) {
  CUstream_st* made = nullptr;
  kgen::test::call_cuda("cuStreamCreate", &made, flags);
  return made;
}

inline CUstream_st* stream() {
  static CUstream_st* const shared = new_stream();
  return shared;
}

template <class PublicBlas>
Blas behind(PublicBlas front) {
  const auto owner = std::make_shared<PublicBlas>(std::move(front));
  return Blas({owner, &engine_of(*owner)});
}

/// The device's own. It lives to the end, so that each kernel is built once.
inline const Blas& blas() {
  static const auto* const shared =
      new Blas(on_cuda() ? behind(kgen::cuda::Blas(stream())) : behind(kgen::Blas(kgen::test::queue())));
  return *shared;
}

inline Blas new_blas(const kgen::BlasOptions& options = {}) {
  blas();
  return on_cuda() ? behind(kgen::cuda::Blas(stream(), options)) : behind(kgen::Blas(kgen::test::queue(), options));
}

inline std::shared_ptr<const Device> real_device() {
  if (on_cuda()) return kgen::detail::cuda_device_of(stream());
  return kgen::detail::OpenClDevice::of(kgen::test::context(), kgen::test::queue().getInfo<CL_QUEUE_DEVICE>());
}

inline const kgen::DeviceInfo& device() {
  static const kgen::DeviceInfo info = real_device()->info();
  return info;
}

/// The real device, posing as another. It has kernels of its own, and counts what is asked of it.
struct Disguise : Device {
  [[nodiscard]] const kgen::DeviceInfo& info() const override { return described; }

  [[nodiscard]] kgen::detail::BuiltProgram build(const kgen::Source& source,
                                                 const kgen::BuildOptions& options) const override {
    ++builds;
    if (before_build) before_build(source);
    kgen::detail::BuiltProgram built = real->build(source, options);
    for (const auto& kernel : built.kernels)
      kernel->limits.work_items = std::min(kernel->limits.work_items, work_items);
    return built;
  }

  [[nodiscard]] std::shared_ptr<kgen::detail::Allocation> allocate(RawHandle queue, std::size_t bytes) const override {
    auto made = real->allocate(queue, bytes);
    if (!made->pooled) ++allocations;
    largest_allocation = std::max<std::size_t>(largest_allocation, bytes);
    return made;
  }

  [[nodiscard]] kgen::detail::BufferFacts inspect(RawHandle buffer) const override { return real->inspect(buffer); }

  [[nodiscard]] RawHandle launch(const kgen::detail::Submission& work) const override {
    launches += static_cast<int>(work.launches.size());
    return real->launch(work);
  }

  void run_isolated(const kgen::Source& source, const kgen::detail::HostArguments& arguments, const kgen::Grid& grid,
                    void* memory, std::size_t bytes) const override {
    if (++trials > trials_to_fail) real->run_isolated(source, arguments, grid, memory, bytes);
  }

  std::shared_ptr<const Device> real = real_device();
  kgen::DeviceInfo described = real->info();
  /// The most that a built kernel allows.
  std::size_t work_items = SIZE_MAX;
  /// It may throw, as a compiler would.
  std::function<void(const kgen::Source&)> before_build;
  int trials_to_fail = 0;

  mutable std::atomic<int> builds = 0;
  mutable std::atomic<int> launches = 0;
  mutable std::atomic<int> trials = 0;
  mutable std::atomic<int> allocations = 0;
  mutable std::atomic<std::size_t> largest_allocation = 0;
};

inline std::shared_ptr<Disguise> disguised_as(kgen::DeviceType type = device().type) {
  auto made = std::make_shared<Disguise>();
  if (made->described.type == type) return made;
  made->described.type = type;
  made->described.compute_units = type == kgen::DeviceType::cpu ? 3 : 8;
  made->described.float_lanes = 8;
  return made;
}

inline Blas blas_on(const std::shared_ptr<const Device>& device, const kgen::BlasOptions& options = {}) {
  const RawHandle queue = on_cuda() ? RawHandle{stream()} : kgen::test::queue()();
  return Blas(kgen::detail::blas::make_engine(device, {queue, [](void*) {}}, options));
}

/// A Blas that plans as it would for a CPU or for a GPU, whatever the device is.
inline Blas blas_for(kgen::DeviceType type, const kgen::BlasOptions& options = {}) {
  if (type == device().type) return new_blas(options);
  // Each is kept with a Blas, so that its kernels are built once.
  static auto* const kept = new std::map<kgen::DeviceType, std::pair<std::shared_ptr<Disguise>, Blas>>;
  if (kept->count(type) == 0) {
    const auto made = disguised_as(type);
    kept->emplace(type, std::pair(made, blas_on(made)));
  }
  return blas_on(kept->at(type).first, options);
}

/// Every later call runs this choice.
inline Blas forced(const Blas& on, const kgen::Choice& choice) {
  kgen::detail::blas::force(engine_of(on), choice);
  return on;
}

}  // namespace blas_test
