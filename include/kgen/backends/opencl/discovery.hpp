// Finding, describing and opening OpenCL devices.
#pragma once

#include <algorithm>
#include <iterator>
#include <mutex>
#include <string>
#include <vector>

#include "kgen/backends/opencl/calls.hpp"
#include "kgen/backends/opencl/plain.hpp"

namespace kgen {

/// The devices of all platforms, in the order that `choose_device` numbers them. It may be empty.
inline std::vector<cl::Device> all_devices() {
  static std::mutex mutex;  // drivers start up in these calls, and some cannot do so on two threads
  const std::lock_guard lock(mutex);
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  detail::check_status(clGetPlatformIDs(count, platforms.data(), nullptr), "listing OpenCL platforms");
  std::vector<cl::Device> devices;
  for (cl_platform_id platform : platforms) {
    // A driver whose hardware is absent must not hide the other platforms.
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) continue;
    std::vector<cl_device_id> ids(count);
    detail::check_status(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "listing devices");
    for (cl_device_id id : ids) devices.emplace_back(id);
  }
  return devices;
}

inline DeviceInfo device_info(const cl::Device& device) {
  const auto text = [&](cl_device_info key) { return detail::query_text(clGetDeviceInfo, device(), key); };
  const auto word = [&](cl_device_info key) { return detail::query<cl_int>(clGetDeviceInfo, device(), key); };
  const auto wide = [&](cl_device_info key) { return detail::query<cl_ulong>(clGetDeviceInfo, device(), key); };
  detail::driver_started = true;
  DeviceInfo info;
  info.name = text(CL_DEVICE_NAME);
  info.vendor = text(CL_DEVICE_VENDOR);
  info.platform = detail::query_text(clGetPlatformInfo,
                                     detail::query<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM),
                                     CL_PLATFORM_NAME);
  info.driver = text(CL_DRIVER_VERSION);
  const cl_device_type type = wide(CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) info.type = DeviceType::cpu;
  if ((type & CL_DEVICE_TYPE_GPU) != 0) info.type = DeviceType::gpu;
  info.compute_units = word(CL_DEVICE_MAX_COMPUTE_UNITS);
  info.max_work_group_size = detail::query<std::size_t>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto sides =
      detail::query_list<std::vector<std::size_t>>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sides.begin(), std::min<std::size_t>(sides.size(), 3), info.max_work_item_sizes.begin());
  info.local_bytes = wide(CL_DEVICE_LOCAL_MEM_SIZE);
  info.global_bytes = wide(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = wide(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.float_lanes = std::max(1, word(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
  info.has_images = word(CL_DEVICE_IMAGE_SUPPORT) != 0;
  // OpenCL C 3.0's optional features. The query is spelt out, since the user may include the headers of OpenCL 1.2.
  constexpr cl_device_info opencl_c_features = 0x106F;
  std::size_t bytes = 0;
  const bool has_features = clGetDeviceInfo(device(), opencl_c_features, 0, nullptr, &bytes) == CL_SUCCESS;
  detail::read_capabilities(
      info, text(CL_DEVICE_VERSION), text(CL_DEVICE_EXTENSIONS),
      has_features ? detail::query_list<std::string>(clGetDeviceInfo, device(), opencl_c_features) : "");
  if (info.has_extension("cl_intel_required_subgroup_size")) {
    constexpr cl_device_info sub_group_sizes = 0x4108;
    const auto sizes = detail::query_list<std::vector<std::size_t>>(clGetDeviceInfo, device(), sub_group_sizes);
    if (!sizes.empty()) info.least_sub_group_size = static_cast<int>(*std::min_element(sizes.begin(), sizes.end()));
  }
  if (info.has_extension("cl_nv_device_attribute_query")) {
    constexpr cl_device_info capability_major = 0x4000;
    constexpr cl_device_info capability_minor = 0x4001;
    info.compute_capability = 10 * word(capability_major) + word(capability_minor);
  }
  return info;
}

/// `selector` is an index into `all_devices()`, `gpu`, `cpu`, or part of a device's, vendor's or platform's name, in
/// any letter case. Without one, KGEN_DEVICE is the selector; without that, a GPU on any platform comes first.
inline cl::Device choose_device(const std::string& selector = "") {
  const std::vector<cl::Device> devices = all_devices();
  return devices[detail::pick_device(
      devices.size(), [&](std::size_t i) { return device_info(devices[i]); }, selector)];
}

namespace detail {

/// A new context and a queue on it. Intel's runtime does not let a queue keep its context usable, so hold both.
struct OwnQueue {
  explicit OwnQueue(const cl::Device& device, cl_command_queue_properties properties = 0) {
    cl_int status = CL_SUCCESS;
    context = cl::Context(clCreateContext(nullptr, 1, &device(), nullptr, nullptr, &status));
    check_status(status, "creating a context");
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // its successor is missing from OpenCL 1.2
    queue = cl::CommandQueue(clCreateCommandQueue(context(), device(), properties, &status));
#pragma GCC diagnostic pop
    check_status(status, "creating a command queue");
  }

  cl::Context context;
  cl::CommandQueue queue;
};

/// Holds a context for as long as anyone holds its queue. OpenCL tells nobody when a queue is released, so those that
/// were abandoned are let go at the next call.
inline void hold_context(const OwnQueue& own) {
  static std::mutex mutex;
  static auto* const held = new std::vector<OwnQueue>;  // never destroyed: the driver may be gone by then
  const auto is_abandoned = [](const OwnQueue& old) {
    return query<cl_uint>(clGetCommandQueueInfo, old.queue(), CL_QUEUE_REFERENCE_COUNT) == 1;
  };
  const std::lock_guard lock(mutex);
  std::vector<OwnQueue> in_use{own};
  std::remove_copy_if(held->begin(), held->end(), std::back_inserter(in_use), is_abandoned);
  held->swap(in_use);
}

}  // namespace detail

/// A queue on a new context, which stays usable for as long as the queue does.
inline cl::CommandQueue make_queue(const cl::Device& device = choose_device(),
                                   cl_command_queue_properties properties = 0) {
  const detail::OwnQueue own(device, properties);
  const bool queue_holds_it = detail::query<cl_uint>(clGetContextInfo, own.context(), CL_CONTEXT_REFERENCE_COUNT) > 1;
  if (!queue_holds_it) detail::hold_context(own);
  return own.queue;
}

}  // namespace kgen
