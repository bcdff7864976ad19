// A built OpenCL kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kgen/backends/opencl/buffer.hpp"
#include "kgen/backends/opencl/calls.hpp"
#include "kgen/runtime/device.hpp"

namespace kgen::detail {

class OpenClKernel : public BuiltKernel {
 public:
  OpenClKernel(cl_program program, cl_device_id device, const DeviceInfo& info, const EntryPoint& entry)
      : BuiltKernel(entry), held_(entry.arguments.size()) {
    cl_int status = CL_SUCCESS;
    kernel_ = cl::Kernel(clCreateKernel(program, entry.name.c_str(), &status));
    if (status != CL_SUCCESS) throw BuildError("creating kernel '" + entry.name + "' failed: " + status_name(status));
    limits.work_items = query<std::size_t>(clGetKernelWorkGroupInfo, kernel_(), device, CL_KERNEL_WORK_GROUP_SIZE);
    // NVIDIA's driver answers 256 whatever the kernel, and launches larger groups.
    if (info.compute_capability > 0 && limits.work_items == 256) limits.work_items = info.max_work_group_size;
    limits.local_bytes = static_cast<std::size_t>(
        query<cl_ulong>(clGetKernelWorkGroupInfo, kernel_(), device, CL_KERNEL_LOCAL_MEM_SIZE));
    // It also adds a few bytes here that a launch does not need. Its assembler has refused what is really too large.
    if (info.compute_capability > 0) limits.local_bytes = std::min(limits.local_bytes, info.local_bytes);
  }

  /// The usual answer costs one query.
  [[nodiscard]] std::int64_t address_of(RawHandle buffer) const override {
    return (flags_of(buffer) & CL_MEM_USE_HOST_PTR) == 0 ? 0 : span_of(buffer).start;
  }
  [[nodiscard]] MemorySpan span_of(RawHandle buffer) const override { return buffer_span(buffer, flags_of(buffer)); }

  /// A null `done` spares the driver an event.
  void enqueue(cl_command_queue queue, const Launch& launch, ListView<cl_event> wait_for, cl_event* done) {
    const LaunchGeometry& geometry = launch.geometry;
    const std::lock_guard lock(mutex_);  // a cl_kernel holds one set of arguments
    set(launch.arguments);
    const cl_int status = clEnqueueNDRangeKernel(queue, kernel_(), geometry.dimensions, nullptr, geometry.global.data(),
                                                 geometry.has_group() ? geometry.group.data() : nullptr,
                                                 static_cast<cl_uint>(wait_for.size()), wait_for.begin(), done);
    if (status != CL_SUCCESS) throw_status(status, "launching kernel '" + entry().name + "'");
  }

 private:
  void set(const HostArguments& arguments) {
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const std::optional<std::int64_t> integer = signature.integer_of(i, arguments[i]);
      if (integer && integer == held_[i]) continue;
      std::int64_t room = 0;
      const auto [data, size] = signature.bytes_of(i, arguments[i], room);
      const cl_int status = clSetKernelArg(kernel_(), i, size, data);
      held_[i] = status == CL_SUCCESS ? integer : std::nullopt;
      if (status == CL_SUCCESS) continue;
      throw ArgumentError("the driver refused argument " + std::to_string(i) + " '" + entry().arguments[i].name +
                          "' of kernel '" + entry().name + "': " + status_name(status));
    }
  }

  cl::Kernel kernel_;
  /// The integer that the kernel holds for each argument, if it is one. Setting it again would cost the host time.
  /// A buffer is always set, since a new one may get the handle of one that was released.
  std::vector<std::optional<std::int64_t>> held_;
  std::mutex mutex_;
};

}  // namespace kgen::detail
