// The Device of OpenCL. It stays in headers, since it follows the user's CL_HPP_* settings.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kgen/backends/opencl/build.hpp"
#include "kgen/backends/opencl/discovery.hpp"
#include "kgen/backends/opencl/kernel.hpp"

namespace kgen::detail {

class OpenClDevice : public Device {
 public:
  OpenClDevice(cl::Context context, cl::Device device)
      : context_(std::move(context)), device_(std::move(device)), info_(device_info(device_)) {}

  /// The one that all users of this context and device share.
  static std::shared_ptr<const Device> of(const cl::Context& context, const cl::Device& device) {
    return shared_device(context(), device(), [&] { return std::make_shared<OpenClDevice>(context, device); });
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] BuiltProgram build(const Source& source, const BuildOptions& options) const override {
    const ProgramBuilder builder(context_, device_, source.build_options);
    BuiltProgram built;
    const auto adopt = [&](const cl::Program& program) {
      built.handle = {program(), [owner = program](void*) {}};
      built.log = builder.log_of(program);
      built.kernels = {};
      for (const EntryPoint& entry : source.entries)
        built.kernels.push_back(std::make_shared<OpenClKernel>(program(), device_(), info_, entry));
    };
    const auto load = [&](const std::string& binary) { adopt(builder.from_binary(binary)); };
    const auto compile = [&](const Source& fresh, bool wants_binary) {
      const cl::Program program = builder.from_text(fresh.text);
      adopt(program);  // first, since Mali compiles when a kernel is created
      return wants_binary ? builder.binary_of(program) : std::string();
    };
    build_for_opencl(info_, source, options, built, load, compile);
    return built;
  }

  [[nodiscard]] std::shared_ptr<Allocation> allocate(RawHandle queue, std::size_t bytes) const override {
    const auto made = std::make_shared<OwnBuffer>();
    const bool on_host = info_.type == DeviceType::cpu;
    const bool in_order = is_in_order(properties_of(queue));
    made->owner = new_buffer(context_, bytes, nullptr, on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
    made->buffer = made->owner();
    made->bytes = bytes;
    made->holds_queue = on_host || !in_order;  // PoCL's buffers keep their last event too
    if (on_host) return made;
    // A driver may allocate only at the first use, which must not come after a call has written half of its result.
    const cl_uchar zero = 0;
    check_status(clEnqueueFillBuffer(static_cast<cl_command_queue>(queue), made->owner(), &zero, 1, 0, 1, 0, nullptr,
                                     in_order ? nullptr : &made->last_use()),
                 "allocating device memory");
    return made;
  }

  [[nodiscard]] BufferFacts inspect(RawHandle buffer) const override {
    const cl_mem_flags flags = flags_of(buffer);
    BufferFacts facts{buffer_span(buffer, flags), nullptr, (flags & CL_MEM_WRITE_ONLY) == 0,
                      (flags & CL_MEM_READ_ONLY) == 0};
    if (buffer_property<cl_context>(buffer, CL_MEM_CONTEXT) != context_())
      facts.fault = facts.span.bytes == 0 ? "is not a buffer" : "is a buffer of another context than the queue's";
    return facts;
  }

  [[nodiscard]] RawHandle launch(const Submission& work) const override {
    auto* const queue = static_cast<cl_command_queue>(work.queue);
    auto after = ListView<cl_event>::of(reinterpret_cast<const cl_event*>(work.wait_for.begin()), work.wait_for.size());
    const cl_command_queue_properties properties = properties_of(queue);
    if (!is_in_order(properties) && work.launches.size() > 0) return chain(work, {after.begin(), after.end()});
    const bool wants_event = work.event != WantedEvent::none || !is_in_order(properties);
    if (work.launches.size() == 0) {
      cl::Event done(marker(queue, after));
      return wants_event ? std::exchange(done(), nullptr) : nullptr;
    }

    // On NVIDIA's driver a marker after a kernel costs the GPU less than the kernel's own event, but has no timings.
    const bool ends_with_marker =
        work.event == WantedEvent::any && info_.compute_capability > 0 && (properties & CL_QUEUE_PROFILING_ENABLE) == 0;
    cl_event done = nullptr;
    for (const Launch& each : work.launches) {
      const bool needs_event = wants_event && &each + 1 == work.launches.end() && !ends_with_marker;
      enqueue(work, each, std::exchange(after, {}), needs_event ? &done : nullptr);
    }
    return ends_with_marker ? marker(queue, {}) : done;
  }

  void run_isolated(const Source& source, const HostArguments& arguments, const Grid& grid, void* memory,
                    std::size_t bytes) const override {
    const OwnQueue own(device_);
    const cl::Buffer buffer = new_buffer(own.context, bytes, memory);
    const cl::Event done(static_cast<cl_event>(
        launch_once(OpenClDevice(own.context, device_), own.queue(), source, arguments, grid, buffer())));
    check_status(clEnqueueReadBuffer(own.queue(), buffer(), CL_TRUE, 0, bytes, memory, 1, &done(), nullptr),
                 "reading a result");
  }

 private:
  struct OwnBuffer : Allocation {
    cl::Buffer owner;
    /// On an out-of-order queue.
    cl::Event last_use;
  };

  static cl_command_queue_properties properties_of(RawHandle queue) {
    return query<cl_command_queue_properties>(clGetCommandQueueInfo, static_cast<cl_command_queue>(queue),
                                              CL_QUEUE_PROPERTIES);
  }
  static bool is_in_order(cl_command_queue_properties properties) {
    return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }

  static cl_event marker(cl_command_queue queue, ListView<cl_event> after) {
    cl_event done = nullptr;
    check_status(clEnqueueMarkerWithWaitList(queue, static_cast<cl_uint>(after.size()), after.begin(), &done),
                 "enqueuing a marker");
    return done;
  }

  void enqueue(const Submission& work, const Launch& launch, ListView<cl_event> after, cl_event* done) const {
    auto* const queue = static_cast<cl_command_queue>(work.queue);
    if (launch.kernel != nullptr) return static_cast<OpenClKernel*>(launch.kernel)->enqueue(queue, launch, after, done);
    // A write would block, or need the host's memory until it ran. A buffer takes its copy at once.
    const std::size_t bytes = launch.upload.words.size() * sizeof(std::int64_t);
    const cl::Buffer staged = new_buffer(context_, bytes, launch.upload.words.data());
    check_status(
        clEnqueueCopyBuffer(queue, staged(), static_cast<cl_mem>(work.scratch->buffer), 0, launch.upload.first_byte,
                            bytes, static_cast<cl_uint>(after.size()), after.begin(), done),
        "copying a table to the device");
  }

  /// On an out-of-order queue, each launch waits for the event of the one before.
  [[nodiscard]] cl_event chain(const Submission& work, std::vector<cl_event> after) const {
    auto* const scratch = static_cast<OwnBuffer*>(work.scratch);
    if (scratch != nullptr) {
      scratch->holds_queue = true;
      if (scratch->last_use() != nullptr) after.push_back(scratch->last_use());
    }
    cl::Event latest;
    for (const Launch& each : work.launches) {
      cl::Event done;
      enqueue(work, each, after, &done());
      latest = std::move(done);
      after.assign(1, latest());
      if (scratch != nullptr) scratch->last_use = latest;  // at once, since the driver may refuse the next launch
    }
    return std::exchange(latest(), nullptr);
  }

  cl::Context context_;
  cl::Device device_;
  DeviceInfo info_;
};

}  // namespace kgen::detail
