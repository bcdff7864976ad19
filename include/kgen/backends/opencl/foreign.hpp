// OpenCL C that kgen did not generate, so that all it knows of a kernel comes from the driver.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "kgen/backends/opencl/build.hpp"
#include "kgen/backends/opencl/discovery.hpp"
#include "kgen/ir/source.hpp"

namespace kgen::detail {

struct ForeignKernel {
  cl::Kernel handle;
  std::string name;
  /// Each has a name, a kind and a type, which may be a typedef's name.
  std::vector<Argument> arguments;
  /// Zeros if any will do.
  std::array<std::size_t, 3> work_group;
  std::size_t most_work_items;
};

class ForeignProgram {
 public:
  ForeignProgram(const cl::Context& context, const cl::Device& device, const std::string& text,
                 const std::string& options)
      : device_(device) {
    const ProgramBuilder builder(context, device, trimmed("-cl-kernel-arg-info " + options));
    program_ = builder.from_text(text);
    log_ = builder.log_of(program_);
  }

  [[nodiscard]] const std::string& log() const { return log_; }

  [[nodiscard]] std::vector<std::string> kernel_names() const {
    if (query<std::size_t>(clGetProgramInfo, program_(), CL_PROGRAM_NUM_KERNELS) == 0) return {};
    return words_of(query_text(clGetProgramInfo, program_(), CL_PROGRAM_KERNEL_NAMES), ";");
  }

  /// A new one, with arguments of its own.
  [[nodiscard]] ForeignKernel kernel(const std::string& name) const {
    cl_int status = CL_SUCCESS;
    const cl::Kernel made(clCreateKernel(program_(), name.c_str(), &status));
    if (status != CL_SUCCESS) throw BuildError("creating kernel '" + name + "' failed: " + status_name(status));
    std::vector<Argument> arguments;
    const auto count = query<cl_uint>(clGetKernelInfo, made(), CL_KERNEL_NUM_ARGS);
    for (cl_uint i = 0; i < count; ++i) arguments.push_back(argument(made(), i));
    return {made, name, arguments,
            query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, made(), device_(),
                                              CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
            query<std::size_t>(clGetKernelWorkGroupInfo, made(), device_(), CL_KERNEL_WORK_GROUP_SIZE)};
  }

 private:
  static Argument argument(cl_kernel kernel, cl_uint index) {
    Argument found;
    found.name = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
    const std::string type = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    found.type = trimmed(type.substr(0, type.find('*')));
    const auto space = query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto access = query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    if (access != CL_KERNEL_ARG_ACCESS_NONE && found.type.find("image") != std::string::npos) {
      found.kind = ArgumentKind::image;
    } else if (found.type == "sampler_t") {
      found.kind = ArgumentKind::sampler;
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
      found.kind = ArgumentKind::local_memory;
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
      found.kind = ArgumentKind::global_buffer;
    }
    return found;
  }

  cl::Device device_;
  cl::Program program_;
  std::string log_;
};

}  // namespace kgen::detail
