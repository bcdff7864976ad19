// A context of its own for running foreign kernels: memory between guard bands, and timed launches.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "kgen/backends/opencl/foreign.hpp"
#include "kgen/ir/type.hpp"

namespace kgen::detail {

class Rig {
 public:
  struct Memory {
    /// What a kernel gets.
    cl::Memory inner;
    /// A buffer with its bands, or an image.
    cl::Memory whole;
    std::size_t bytes = 0;
    /// Zeros for a buffer.
    std::array<std::size_t, 3> sides = {};
  };

  struct Launch {
    ForeignKernel kernel;
    std::vector<std::size_t> global;
    std::vector<std::size_t> local;
  };

  explicit Rig(QueueView queue)
      : device_(queue.device()), own_(device_, CL_QUEUE_PROFILING_ENABLE), info_(device_info(device_)) {}

  [[nodiscard]] const DeviceInfo& info() const { return info_; }

  [[nodiscard]] ForeignProgram build(const std::string& text, const std::string& options) const {
    return {own_.context, device_, text, options};
  }

  /// `band` bytes lie on each side. It must be a multiple of the device's alignment.
  [[nodiscard]] Memory buffer(std::size_t bytes, std::size_t band) const {
    const cl::Buffer whole = new_buffer(own_.context, bytes + 2 * band);
    if (band == 0) return {whole, whole, bytes};
    const cl_buffer_region region{band, bytes};
    cl_int status = CL_SUCCESS;
    const cl::Memory inner(clCreateSubBuffer(whole(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status), false);
    check_status(status, "creating a sub-buffer");
    return {inner, whole, bytes + 2 * band};
  }

  /// It has two or three sides.
  [[nodiscard]] Memory image(Type pixel, const std::vector<std::size_t>& sides) const {
    cl_image_desc shape{};
    shape.image_type = sides.size() == 3 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = sides[0];
    shape.image_height = sides[1];
    shape.image_depth = sides.size() == 3 ? sides[2] : 1;
    const cl_image_format format = format_of(pixel);
    cl_int status = CL_SUCCESS;
    const cl::Memory made(clCreateImage(own_.context(), CL_MEM_READ_WRITE, &format, &shape, nullptr, &status), false);
    if (status != CL_SUCCESS)
      throw ArgumentError("the device has no image of " + pixel.name() + " of that size: " + status_name(status));
    return {
        made, made, sides[0] * sides[1] * shape.image_depth * pixel.bytes(), {sides[0], sides[1], shape.image_depth}};
  }

  void write(const Memory& memory, const std::vector<unsigned char>& bytes) const {
    check_status(memory.sides[0] == 0
                     ? clEnqueueWriteBuffer(own_.queue(), memory.whole(), CL_TRUE, 0, memory.bytes, bytes.data(), 0,
                                            nullptr, nullptr)
                     : clEnqueueWriteImage(own_.queue(), memory.whole(), CL_TRUE, origin.data(), memory.sides.data(), 0,
                                           0, bytes.data(), 0, nullptr, nullptr),
                 "writing an input");
  }

  [[nodiscard]] std::vector<unsigned char> read(const Memory& memory) const {
    std::vector<unsigned char> bytes(memory.bytes);
    check_status(memory.sides[0] == 0
                     ? clEnqueueReadBuffer(own_.queue(), memory.whole(), CL_TRUE, 0, memory.bytes, bytes.data(), 0,
                                           nullptr, nullptr)
                     : clEnqueueReadImage(own_.queue(), memory.whole(), CL_TRUE, origin.data(), memory.sides.data(), 0,
                                          0, bytes.data(), 0, nullptr, nullptr),
                 "reading a result");
    return bytes;
  }

  /// A null `value` asks for local memory.
  static void set(const ForeignKernel& kernel, std::size_t index, std::size_t bytes, const void* value) {
    const cl_int status = clSetKernelArg(kernel.handle(), static_cast<cl_uint>(index), bytes, value);
    if (status != CL_SUCCESS) throw ArgumentError("the driver refused it: " + status_name(status));
  }
  static void set(const ForeignKernel& kernel, std::size_t index, const Memory& memory) {
    set(kernel, index, sizeof(cl_mem), &memory.inner());
  }

  /// It reads the nearest pixel, by whole coordinates that are clamped to the edge.
  void set_sampler(const ForeignKernel& kernel, std::size_t index) {
    cl_int status = CL_SUCCESS;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // its successor is missing from OpenCL 1.2
    samplers_.emplace_back(
        clCreateSampler(own_.context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status));
#pragma GCC diagnostic pop
    check_status(status, "creating a sampler");
    set(kernel, index, sizeof(cl_sampler), &samplers_.back()());
  }

  /// With its arguments. Some drivers abort at a launch that needs more than they have.
  [[nodiscard]] std::size_t local_bytes(const ForeignKernel& kernel) const {
    return query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.handle(), device_(), CL_KERNEL_LOCAL_MEM_SIZE);
  }

  /// Waits for them, and returns the seconds that they took on the device. A launch that the driver refuses is an
  /// ArgumentError, and one that fails a DeviceError.
  double run(const std::vector<Launch>& launches) const {
    double seconds = 0;
    for (const Launch& launch : launches) {
      cl::Event done;
      const cl_int status =
          clEnqueueNDRangeKernel(own_.queue(), launch.kernel.handle(), static_cast<cl_uint>(launch.global.size()),
                                 nullptr, launch.global.data(), launch.local.data(), 0, nullptr, &done());
      if (status != CL_SUCCESS)
        throw ArgumentError("the driver refused to launch " + launch.kernel.name + ": " + status_name(status));
      check_status(clWaitForEvents(1, &done()), ("running " + launch.kernel.name).c_str());
      const auto time = [&](cl_profiling_info key) { return query<cl_ulong>(clGetEventProfilingInfo, done(), key); };
      seconds += 1e-9 * static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
    }
    return seconds;
  }

 private:
  static constexpr std::array<std::size_t, 3> origin = {};

  static cl_image_format format_of(Type pixel) {
    struct Channel {
      Type type;
      cl_channel_type code;
    };
    const int lanes = pixel.lanes();
    const cl_channel_order order = lanes == 1 ? CL_R : lanes == 2 ? CL_RG : CL_RGBA;
    for (const Channel& channel :
         {Channel{f32, CL_FLOAT}, Channel{f16, CL_HALF_FLOAT}, Channel{i8, CL_SIGNED_INT8},
          Channel{u8, CL_UNSIGNED_INT8}, Channel{i16, CL_SIGNED_INT16}, Channel{u16, CL_UNSIGNED_INT16},
          Channel{i32, CL_SIGNED_INT32}, Channel{u32, CL_UNSIGNED_INT32}}) {
      if (channel.type == pixel.element() && (lanes <= 2 || lanes == 4)) return {order, channel.code};
    }
    throw ArgumentError("there are no images of " + pixel.name());
  }

  cl::Device device_;
  OwnQueue own_;
  DeviceInfo info_;
  std::vector<cl::Sampler> samplers_;
};

}  // namespace kgen::detail
