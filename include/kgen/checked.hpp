// The checked mode: runs kernels through OpenCL with a bounds check on every access.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "kgen/checked/instrument.hpp"
#include "kgen/kgen.hpp"
#include "kgen/opencl.hpp"

namespace kgen {

class CheckedModule {
 public:
  /// Throws what `generate` and `Module` throw. The program need not outlive this.
  CheckedModule(detail::QueueView queue, const Program& program, Style style = Style::readable)
      : queue_(queue.get(), true),
        device_(device_info(queue.device())),
        entries_(generate(program, target(style)).entries),
        module_(queue, instrumented(program, target(style))) {}

  /// Takes what a Launcher takes, and waits for the kernel. An empty name stands for the only one.
  /// A bad write is dropped and a bad read gives zero; the first of them is then thrown as a DslError.
  void run(std::string_view kernel, std::vector<LaunchArgument> arguments, const Grid& grid = {}) const {
    const EntryPoint& entry = entries_[detail::find_entry(entries_, kernel)];
    const detail::Signature signature(entry);
    signature.check(arguments, device_);
    for (std::size_t i = 0; i < entry.arguments.size(); i++) {
      const ArgumentKind kind = entry.arguments[i].kind;
      std::int64_t scratch = 0;
      const auto [data, size] = signature.bytes_of(i, arguments[i], scratch);
      if (kind == ArgumentKind::local_memory) arguments.emplace_back(size);
      if (kind == ArgumentKind::global_buffer || kind == ArgumentKind::constant_buffer)
        arguments.emplace_back(bytes_behind(data, size));
    }
    detail::BadAccess bad;
    cl_int status = CL_SUCCESS;
    const cl::Buffer report(
        clCreateBuffer(detail::QueueView(queue_).context()(), CL_MEM_COPY_HOST_PTR, sizeof bad, &bad, &status));
    detail::check_status(status, "creating the checked mode's report");
    arguments.emplace_back(report);
    const cl::Event done = module_.kernel(entry.name)(queue_, arguments, grid);
    detail::check_status(clEnqueueReadBuffer(queue_(), report(), CL_TRUE, 0, sizeof bad, &bad, 1, &done(), nullptr),
                         "running a checked kernel");
    if (bad.happened != 0) throw sites_.error(bad);
  }

 private:
  [[nodiscard]] Target target(Style style) const {
    Target suited = device_.target();
    suited.style = style;
    return suited;
  }

  Source instrumented(const Program& program, const Target& target) {
    detail::Storage scratch;
    const detail::Module module = detail::specialised(program, target, scratch);
    detail::OpenClDialect dialect(target);
    return detail::printed(detail::Instrument(scratch, sites_).with_checks(module), dialect, scratch);
  }

  static std::size_t bytes_behind(const void* handle, std::size_t handle_size) {
    cl_mem memory = nullptr;
    std::memcpy(static_cast<void*>(&memory), handle, handle_size);
    return memory == nullptr ? 0 : detail::query<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE);
  }

  cl::CommandQueue queue_;
  DeviceInfo device_;
  std::vector<EntryPoint> entries_;  // as the author declared them
  detail::AccessSites sites_;
  Module module_;
};

}  // namespace kgen
