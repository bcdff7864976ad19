// Runs a kernel from the DSL beside its twin in plain OpenCL C. Both are checked, and then timed in turns.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <kgen/blocks.hpp>
#include <kgen/opencl.hpp>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../demo.hpp"

namespace gallery {

using kgen::Builder, kgen::Combine, kgen::Program, kgen::Team, kgen::Value, kgen::WorkGroup;
using kgen::f16, kgen::f32, kgen::i32, kgen::u32, kgen::u8;

/// A GPU wants large groups. A CPU wants one work-item to a group, and its own vector width.
struct Tuning {
  int group;
  int lanes;
  int groups;  // enough to fill the device, for the kernels that take any number
};

template <class T>
std::vector<T> random_values(int count, double low, double high) {
  std::minstd_rand engine(static_cast<unsigned>(count));
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + (high - low) * static_cast<double>(engine()) / 0x1p31);
  return values;
}

class Contest {
 public:
  using Launch = std::function<void(const kgen::Module&)>;

  Contest(const cl::CommandQueue& on, const kgen::DeviceInfo& info, bool large)
      : queue(on), device(info), large_(large) {}

  [[nodiscard]] Tuning tuning() const {
    if (device.is_gpu())
      return {static_cast<int>(std::min<std::size_t>(256, device.max_work_group_size)), 4, 8 * device.compute_units};
    return {1, std::clamp(device.float_lanes, 4, 16), 8 * device.compute_units};
  }

  /// The first size is for a quick check, and the others for timing on a CPU and on a GPU.
  [[nodiscard]] int size(int quick, int cpu, int gpu) const { return !large_ ? quick : device.is_gpu() ? gpu : cpu; }

  template <class T>
  [[nodiscard]] cl::Buffer upload(std::vector<T> values) const {
    return {queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()};
  }

  /// Whether each element is within `tolerance` of what is expected. It zeroes the buffer for the next contender.
  template <class T>
  [[nodiscard]] bool holds(const cl::Buffer& buffer, const std::vector<T>& expected, double tolerance = 0) const {
    std::vector<T> actual(expected.size());
    require(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, actual.size() * sizeof(T), actual.data()));
    require(queue.enqueueFillBuffer(buffer, T{}, 0, actual.size() * sizeof(T)));
    return close(actual, expected, tolerance);
  }

  template <class T>
  static bool close(const std::vector<T>& actual, const std::vector<T>& expected, double tolerance) {
    return std::equal(actual.begin(), actual.end(), expected.begin(),
                      [&](double a, double b) { return std::abs(a - b) <= tolerance; });
  }

  static void require(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error("an OpenCL call failed with status " + std::to_string(status));
  }

  /// The twin is NAME.cl, built with GROUP and LANES from `t`. `bytes` is the least that a launch must move.
  void run(const std::string& name, const Program& program, const Tuning& t, double bytes, const Launch& launch,
           const std::function<bool()>& is_right) const {
    const kgen::Source generated = kgen::generate(program, device.target());
    kgen::Source plain = generated;
    plain.text = read("vectors.h") + read(name + ".cl");
    plain.build_options = "-DGROUP=" + std::to_string(t.group) + " -DLANES=" + std::to_string(t.lanes);
    const std::array<kgen::Module, 2> modules = {kgen::Module(queue, generated), kgen::Module(queue, plain)};
    for (const int side : {0, 1}) {
      launch(modules[side]);
      if (!is_right()) throw std::runtime_error(name + (side == 0 ? " from kgen" : " in plain OpenCL C") + " is WRONG");
    }
    const auto [ours, theirs, ratio] = race(modules, launch);
    std::printf("%-17s right   kgen %8.2f GB/s   plain %8.2f GB/s   ratio %.2f\n", name.c_str(), bytes / ours / 1e9,
                bytes / theirs / 1e9, ratio);
  }

  cl::CommandQueue queue;
  kgen::DeviceInfo device;

 private:
  static std::string read(const std::string& file) {
    const std::string path = GALLERY_DIR "/" + file;
    std::ostringstream text;
    if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path);
    return text.str();
  }

  static double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
  }

  /// The median seconds of each side, and the median of their ratio in a round. They take turns at going first.
  [[nodiscard]] std::array<double, 3> race(const std::array<kgen::Module, 2>& modules, const Launch& launch) const {
    const int batch = size(1, 1, 10);
    std::array<std::vector<double>, 2> seconds;
    std::vector<double> ratios;
    for (int round = 0; round < size(9, 101, 21); round++) {
      for (const int side : {round % 2, 1 - round % 2}) {
        const double whole = demo::seconds_for([&] {
          for (int i = 0; i < batch; i++) launch(modules[side]);
          require(queue.finish());
        });
        seconds[side].push_back(whole / batch);
      }
      ratios.push_back(seconds[1].back() / seconds[0].back());
    }
    return {median(seconds[0]), median(seconds[1]), median(ratios)};
  }

  bool large_;
};

}  // namespace gallery
