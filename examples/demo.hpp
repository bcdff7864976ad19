// What the examples share: data, a check and a clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <kgen/opencl.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace demo {

/// Random numbers, on the host and on the device.
template <class T>
class ArrayOf {
 public:
  ArrayOf(const cl::CommandQueue& queue, int count, unsigned seed)
      : queue_(queue), host_(static_cast<std::size_t>(count)) {
    std::minstd_rand engine(seed);
    for (T& value : host_) value = T(static_cast<float>(engine() % 2001) / 1000 - 1);
    buffer_ = cl::Buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_COPY_HOST_PTR, bytes(), host_.data());
  }

  /// The value that the array started with.
  double operator[](int index) const { return host_[static_cast<std::size_t>(index)]; }
  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }

  /// Compares elements spread over the device's array with `expected(index)`. Throws if one is wrong.
  void check(double tolerance, const std::function<double(int)>& expected) const {
    std::vector<T> result(host_.size());
    if (queue_.enqueueReadBuffer(buffer_, CL_TRUE, 0, bytes(), result.data()) != CL_SUCCESS) {
      throw std::runtime_error("cannot read the result");
    }
    constexpr int samples = 4096;
    std::minstd_rand picker;
    double worst = 0;
    for (int sample = 0; sample < samples; sample++) {
      const std::size_t index = picker() % result.size();
      const double error = std::abs(result[index] - expected(static_cast<int>(index)));
      if (!(error <= tolerance)) throw std::runtime_error("WRONG result at element " + std::to_string(index));
      worst = std::max(worst, error);
    }
    std::printf("checked    right at %d sampled elements, with a greatest error of %.1e\n", samples, worst);
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  cl::CommandQueue queue_;
  std::vector<T> host_;
  cl::Buffer buffer_;
};

using Array = ArrayOf<float>;

inline double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline kgen::Launcher build(const cl::CommandQueue& queue, const kgen::Source& source) {
  std::printf("generated  %s, %td lines of OpenCL C\n", source.entries.front().name.c_str(),
              std::count(source.text.begin(), source.text.end(), '\n'));
  return kgen::Module(queue, source).kernel();
}

/// Prints the median time of a launch, and `work` a second in thousands of millions.
inline void time(double work, const char* unit, const std::function<cl::Event()>& launch) {
  std::vector<double> times(9);
  for (double& seconds : times) seconds = seconds_for([&] { launch().wait(); });
  std::sort(times.begin(), times.end());
  const double median = times[times.size() / 2];
  std::printf("timed      %.3f ms, %.1f %s\n", median * 1e3, work / median / 1e9, unit);
}

/// Runs an example on the default device, or on the one that KGEN_DEVICE names. Returns the exit status.
inline int run(void (*example)(const cl::CommandQueue&, const kgen::DeviceInfo&)) try {
  const cl::Device device = kgen::choose_device();
  const kgen::DeviceInfo info = kgen::device_info(device);
  std::printf("device     %s\n", info.name.c_str());
  example(kgen::make_queue(device), info);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace demo
