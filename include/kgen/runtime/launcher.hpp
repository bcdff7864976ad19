// Launching one kernel, with its arguments checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kgen/runtime/opencl_calls.hpp"
#include "kgen/runtime/signature.hpp"

namespace kgen {

class LaunchArgument;
class Launcher;

namespace detail {

/// A launch whose event is optional: a null `done` spares the driver one.
inline void enqueue_kernel(const Launcher& kernel, QueueView queue, ListView<LaunchArgument> arguments,
                           const Grid& grid, const std::vector<cl::Event>& wait_for, cl_event* done);

}  // namespace detail

/// A number, a struct or vector, LocalBytes, a buffer, an image or a sampler. It copies values, and does not retain
/// OpenCL objects. An integer may have any type if its value fits; other numbers must have the kernel's type.
class LaunchArgument : public detail::HostArgument {
 public:
  using HostArgument::HostArgument;
  LaunchArgument(const cl::Buffer& buffer) : HostArgument(Form::buffer, buffer()) {}
  LaunchArgument(const cl::Image& image) : HostArgument(Form::image, image()) {}
  LaunchArgument(const cl::Sampler& sampler) : HostArgument(Form::sampler, sampler()) {}
  LaunchArgument(cl_mem memory) : HostArgument(Form::buffer_or_image, memory) {}
  LaunchArgument(cl_sampler sampler) : HostArgument(Form::sampler, sampler) {}
  LaunchArgument(std::nullptr_t) : HostArgument(Form::buffer, cl_mem{}) {}
  LaunchArgument(cl::LocalSpaceArg local) : HostArgument(LocalBytes{local.size_}) {}
};

/// One kernel of a Module. Copies share the kernel and keep it alive, and any thread may launch it.
class Launcher {
 public:
  /// Enqueues the kernel after `wait_for`, and does not block. A global size of 0 runs nothing.
  cl::Event operator()(detail::QueueView queue, detail::ListView<LaunchArgument> arguments, const Grid& grid = {},
                       const std::vector<cl::Event>& wait_for = {}) const {
    cl::Event done;
    enqueue(queue, arguments, grid, wait_for, &done());
    return done;
  }

  [[nodiscard]] const EntryPoint& entry() const { return state_->signature.entry(); }

 private:
  friend class Module;
  friend void detail::enqueue_kernel(const Launcher& kernel, detail::QueueView queue,
                                     detail::ListView<LaunchArgument> arguments, const Grid& grid,
                                     const std::vector<cl::Event>& wait_for, cl_event* done);
  using Signature = detail::Signature;

  struct State {
    State(const EntryPoint& entry, std::shared_ptr<const DeviceInfo> info)
        : signature(entry), device(std::move(info)), held(entry.arguments.size()) {}

    Signature signature;
    std::shared_ptr<const DeviceInfo> device;
    cl::Kernel kernel;
    /// The integer that the kernel holds for each argument, if it is one. Setting it again would cost the host time.
    /// A buffer is always set, since a new one may get the handle of one that was released.
    std::vector<std::optional<std::int64_t>> held;
    std::mutex mutex;
  };

  Launcher(const cl::Program& program, const EntryPoint& entry, std::shared_ptr<const DeviceInfo> device)
      : state_(std::make_shared<State>(entry, std::move(device))) {
    cl_int status = CL_SUCCESS;
    state_->kernel = cl::Kernel(clCreateKernel(program(), entry.name.c_str(), &status));
    if (status != CL_SUCCESS) {
      throw BuildError("creating kernel '" + entry.name + "' failed: " + detail::status_name(status));
    }
  }

  void enqueue(detail::QueueView queue, detail::ListView<LaunchArgument> arguments, const Grid& grid,
               const std::vector<cl::Event>& wait_for, cl_event* done) const {
    const Signature& signature = state_->signature;
    signature.check(arguments, *state_->device);
    const detail::LaunchGeometry geometry = signature.geometry(grid, arguments, *state_->device);

    static_assert(sizeof(cl::Event) == sizeof(cl_event), "an array of cl::Event serves as one of handles");
    const auto waits = static_cast<cl_uint>(wait_for.size());
    const cl_event* events = wait_for.empty() ? nullptr : &wait_for.front()();
    if (geometry.is_empty()) {
      detail::check_status(clEnqueueMarkerWithWaitList(queue.get(), waits, events, done), "enqueuing a marker");
      return;
    }

    const std::lock_guard lock(state_->mutex);  // a cl_kernel holds one set of arguments
    set(arguments);
    const cl_int status =
        clEnqueueNDRangeKernel(queue.get(), state_->kernel(), geometry.dimensions, nullptr, geometry.global.data(),
                               geometry.has_group() ? geometry.group.data() : nullptr, waits, events, done);
    if (status != CL_SUCCESS) detail::throw_status(status, "launching kernel '" + entry().name + "'");
  }

  void set(detail::ListView<LaunchArgument> arguments) const {
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const std::optional<std::int64_t> integer = state_->signature.integer_of(i, arguments[i]);
      if (integer && integer == state_->held[i]) continue;
      std::int64_t scratch = 0;
      const auto [data, size] = state_->signature.bytes_of(i, arguments[i], scratch);
      const cl_int status = clSetKernelArg(state_->kernel(), i, size, data);
      state_->held[i] = status == CL_SUCCESS ? integer : std::nullopt;
      if (status == CL_SUCCESS) continue;
      throw ArgumentError("the driver refused argument " + std::to_string(i) + " '" + entry().arguments[i].name +
                          "' of kernel '" + entry().name + "': " + detail::status_name(status));
    }
  }

  std::shared_ptr<State> state_;
};

inline void detail::enqueue_kernel(const Launcher& kernel, QueueView queue, ListView<LaunchArgument> arguments,
                                   const Grid& grid, const std::vector<cl::Event>& wait_for, cl_event* done) {
  kernel.enqueue(queue, arguments, grid, wait_for, done);
}

}  // namespace kgen
