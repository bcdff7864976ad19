// CLHPP's classes own the handles, and the C API makes the calls. A failure is then a kgen::Error whether the user has
// CLHPP's exceptions on or off.
#pragma once

#include <CL/opencl.hpp>
#include <cstddef>
#include <string>

#include "kgen/support/environment.hpp"
#include "kgen/support/error.hpp"

namespace kgen::detail {

inline std::string status_name(cl_int status) {
  switch (status) {
#define KGEN_NAME_STATUS(name) \
  case name: return #name
    KGEN_NAME_STATUS(CL_DEVICE_NOT_AVAILABLE);
    KGEN_NAME_STATUS(CL_COMPILER_NOT_AVAILABLE);
    KGEN_NAME_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    KGEN_NAME_STATUS(CL_OUT_OF_RESOURCES);
    KGEN_NAME_STATUS(CL_OUT_OF_HOST_MEMORY);
    KGEN_NAME_STATUS(CL_BUILD_PROGRAM_FAILURE);
    KGEN_NAME_STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    KGEN_NAME_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    KGEN_NAME_STATUS(CL_INVALID_VALUE);
    KGEN_NAME_STATUS(CL_INVALID_DEVICE);
    KGEN_NAME_STATUS(CL_INVALID_CONTEXT);
    KGEN_NAME_STATUS(CL_INVALID_QUEUE_PROPERTIES);
    KGEN_NAME_STATUS(CL_INVALID_COMMAND_QUEUE);
    KGEN_NAME_STATUS(CL_INVALID_MEM_OBJECT);
    KGEN_NAME_STATUS(CL_INVALID_SAMPLER);
    KGEN_NAME_STATUS(CL_INVALID_BINARY);
    KGEN_NAME_STATUS(CL_INVALID_BUILD_OPTIONS);
    KGEN_NAME_STATUS(CL_INVALID_PROGRAM_EXECUTABLE);
    KGEN_NAME_STATUS(CL_INVALID_KERNEL_NAME);
    KGEN_NAME_STATUS(CL_INVALID_ARG_INDEX);
    KGEN_NAME_STATUS(CL_INVALID_ARG_VALUE);
    KGEN_NAME_STATUS(CL_INVALID_ARG_SIZE);
    KGEN_NAME_STATUS(CL_INVALID_KERNEL_ARGS);
    KGEN_NAME_STATUS(CL_INVALID_WORK_GROUP_SIZE);
    KGEN_NAME_STATUS(CL_INVALID_WORK_ITEM_SIZE);
    KGEN_NAME_STATUS(CL_INVALID_EVENT_WAIT_LIST);
    KGEN_NAME_STATUS(CL_INVALID_EVENT);
    KGEN_NAME_STATUS(CL_INVALID_OPERATION);
    KGEN_NAME_STATUS(CL_INVALID_BUFFER_SIZE);
    KGEN_NAME_STATUS(CL_INVALID_GLOBAL_WORK_SIZE);
#undef KGEN_NAME_STATUS
    default: return "OpenCL error " + std::to_string(status);
  }
}

[[noreturn]] inline void throw_status(cl_int status, const std::string& action) {
  throw DeviceError(action + " failed: " + status_name(status), status);
}

inline void check_status(cl_int status, const char* action) {
  if (status != CL_SUCCESS) throw_status(status, action);
}

/// A property of fixed size. `get` is clGetDeviceInfo or one of its kin, and `keys` are its leading arguments.
template <class T, class Get, class... Keys>
T query(Get get, Keys... keys) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle
  check_status(get(keys..., sizeof(T), &value, nullptr), "asking OpenCL for a property");
  return value;
}

/// A property that is a vector or a string.
template <class List, class Get, class... Keys>
List query_list(Get get, Keys... keys) {
  std::size_t bytes = 0;
  check_status(get(keys..., 0, nullptr, &bytes), "asking OpenCL for a property");
  List list(bytes / sizeof(typename List::value_type), {});  // NOLINT(bugprone-sizeof-expression)
  if (bytes > 0) check_status(get(keys..., bytes, list.data(), nullptr), "asking OpenCL for a property");
  return list;
}

template <class Get, class... Keys>
std::string query_text(Get get, Keys... keys) {
  return trimmed(query_list<std::string>(get, keys...));
}

/// Holds a copy of `initial`, if that is given.
inline cl::Buffer new_buffer(const cl::Context& context, std::size_t bytes, const void* initial = nullptr,
                             cl_mem_flags flags = 0) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(clCreateBuffer(context(), flags | (initial != nullptr ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE),
                                   bytes, const_cast<void*>(initial), &status));
  check_status(status, "allocating device memory");
  return buffer;
}

/// A queue, as CLHPP's class or as a raw handle, for the length of a call.
class QueueView {
 public:
  QueueView(cl_command_queue queue) : queue_(queue) {
    if (queue == nullptr) throw ArgumentError("the command queue is null");
  }
  QueueView(const cl::CommandQueue& queue) : QueueView(queue()) {}

  [[nodiscard]] cl_command_queue get() const { return queue_; }
  [[nodiscard]] cl::Context context() const {
    return cl::Context(query<cl_context>(clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT), true);
  }
  [[nodiscard]] cl::Device device() const {
    return cl::Device(query<cl_device_id>(clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE), true);
  }

 private:
  cl_command_queue queue_;
};

}  // namespace kgen::detail
