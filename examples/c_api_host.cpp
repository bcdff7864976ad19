// A host written on OpenCL's C API. It takes only plain data from kgen, and uses none of kgen's runtime.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <kgen/kgen.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

static kgen::Source square_source() {
  kgen::Program program;
  auto& k = program.kernel("square", kgen::WorkGroup{64});
  auto n = k.scalar("n", kgen::i32);
  auto x = k.output("x", kgen::f32);
  k.global_size({kgen::round_up(n, 64)});
  auto i = k.let("i", k.global_id(0));
  k.if_(i < n, [&] { x[i] = x[i] * x[i]; });
  return kgen::generate(program);
}

static void require(cl_int status, const char* step) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", step, status);
  std::exit(1);
}

static cl_device_id first_device() {
  std::array<cl_platform_id, 16> platforms = {};
  require(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr), "finding a platform");
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && device == nullptr) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  }
  return device;
}

int main() {
  const kgen::Source source = square_source();
  const kgen::EntryPoint& entry = source.entries.front();

  cl_int status = CL_SUCCESS;
  cl_device_id device = first_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  require(status, "creating a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  const char* text = source.text.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  require(clBuildProgram(program, 1, &device, source.build_options.c_str(), nullptr, nullptr), "building");
  cl_kernel kernel = clCreateKernel(program, entry.name.c_str(), nullptr);

  const cl_int n = 1000;
  std::vector<float> values(n, 3.0F);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof(float), values.data(), nullptr);

  // Arguments are matched by name, so the kernel may reorder them, or leave one out in some variants.
  const std::map<std::string, std::pair<std::size_t, const void*>> given = {{"n", {sizeof(cl_int), &n}},
                                                                            {"x", {sizeof(cl_mem), &buffer}}};
  for (cl_uint i = 0; i < entry.arguments.size(); ++i) {
    const auto [size, value] = given.at(entry.arguments[i].name);
    require(clSetKernelArg(kernel, i, size, value), "setting an argument");
  }
  const std::size_t global = entry.global_size[0].evaluate({{"n", n}});
  require(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, entry.work_group->data(), 0, nullptr, nullptr),
          "launching");
  require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, n * sizeof(float), values.data(), 0, nullptr, nullptr),
          "reading");

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  const bool right = values == std::vector<float>(n, 9.0F);
  std::printf("%s ran on %zu work-items: %s\n", entry.name.c_str(), global, right ? "correct" : "WRONG");
  return right ? 0 : 1;
}
