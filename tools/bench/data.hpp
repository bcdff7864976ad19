// Random inputs, arrays on the device, and checks that sample an output.
#pragma once

#include <CL/opencl.hpp>
#include <complex>
#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "harness.hpp"
#include "kgen/ir/half.hpp"

namespace bench {

/// References are computed in this, whatever the precision.
using Wide = std::complex<double>;

template <class T>
inline constexpr bool is_complex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T>
Wide widen(T value) {
  if constexpr (is_complex<T> || std::is_arithmetic_v<T>) {
    return Wide(value);
  } else {
    return static_cast<double>(static_cast<float>(value));
  }
}

/// The relative error that a sum of this many products may have. Half and bfloat16 are summed in float.
template <class T>
double tolerance(std::size_t terms = 1) {
  const bool in_double = std::is_same_v<T, double> || std::is_same_v<T, std::complex<double>>;
  const double storage = std::is_same_v<T, kgen::Half> ? 1e-3 : std::is_same_v<T, kgen::BFloat16> ? 8e-3 : 0;
  return storage + (in_double ? 2.3e-16 : 1.2e-7) * (4 + 2 * std::sqrt(static_cast<double>(terms)));
}

/// Calls `body` with a zero of each type that the letters name: s, d, h, b (bfloat16), c, z.
template <class Body>
void for_each_precision(const std::string& letters, Body body) {
  for (const char letter : letters) {
    if (letter == 's') body(float{}, letter);
    if (letter == 'd') body(double{}, letter);
    if (letter == 'h') body(kgen::Half{}, letter);
    if (letter == 'b') body(kgen::BFloat16{}, letter);
    if (letter == 'c') body(std::complex<float>{}, letter);
    if (letter == 'z') body(std::complex<double>{}, letter);
  }
}

/// Values between -1 and 1, or any int8: a window on a pool that is made once. Each seed has another window.
/// Cheap to copy.
template <class T>
class Random {
 public:
  Random(std::size_t count, unsigned seed);

  [[nodiscard]] const T* data() const { return pool_.get() + start_; }
  [[nodiscard]] std::size_t size() const { return count_; }
  T operator[](std::size_t index) const { return data()[index]; }

 private:
  std::shared_ptr<const T> pool_;
  std::size_t start_;
  std::size_t count_;
};

/// A copy of `values`, or full of NaN if that is null.
cl::Buffer make_buffer(const Session& session, const void* values, std::size_t bytes);

/// Copies share the buffer.
template <class T>
class DeviceArray {
 public:
  /// Full of NaN, so that an element left unwritten fails its check.
  DeviceArray(const Session& session, std::size_t count)
      : queue_(session.queue()), buffer_(make_buffer(session, nullptr, count * sizeof(T))) {}
  /// From anything with `data()` and `size()`.
  template <class Values, class = decltype(std::declval<Values>().data())>
  DeviceArray(const Session& session, const Values& values)
      : queue_(session.queue()), buffer_(make_buffer(session, values.data(), values.size() * sizeof(T))) {}

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }

  T operator[](std::size_t index) const {
    T value{};
    check_status(queue_.enqueueReadBuffer(buffer_, CL_TRUE, index * sizeof(T), sizeof(T), &value), "a read");
    return value;
  }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
};

/// The right values at the corners, on the edges and at random places of a column-major matrix without gaps.
class Samples {
 public:
  /// Where each value is a sum of very many `terms`, there are fewer samples.
  Samples(std::size_t rows, std::size_t columns, const std::function<Wide(std::size_t i, std::size_t j)>& expected,
          std::size_t terms = 1);

  /// The norm of the differences over the norm of the right values. `output[index]` reads an element.
  template <class Array>
  [[nodiscard]] double error(const Array& output) const {
    return error_of([&](std::size_t index) { return widen(output[index]); });
  }
  [[nodiscard]] double error_of(const std::function<Wide(std::size_t index)>& read) const;

 private:
  struct Sample {
    std::size_t index;
    Wide value;
  };

  std::vector<Sample> samples_;
};

}  // namespace bench
