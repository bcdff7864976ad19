#include "data.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <random>

namespace bench {
namespace {

/// A 64-bit linear congruential generator: inputs of a gigabyte must not take longer than the benchmark.
class QuickUniform {
 public:
  double operator()() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(static_cast<std::int64_t>(state_) >> 11) * 0x1p-52;
  }

 private:
  std::uint64_t state_ = 1;
};

template <class T>
std::shared_ptr<const std::vector<T>> pool_of_at_least(std::size_t count) {
  static auto pool = std::make_shared<const std::vector<T>>();
  if (pool->size() >= count) return pool;
  std::vector<T> values(count + count / 8);  // a little spare, for the next shape
  QuickUniform uniform;
  for (T& value : values) {
    if constexpr (is_complex<T>) {
      value = T(Wide{uniform(), uniform()});
    } else {
      value = T(static_cast<std::conditional_t<std::is_same_v<T, double>, double, float>>(uniform()));
    }
  }
  return pool = std::make_shared<const std::vector<T>>(std::move(values));
}

}  // namespace

template <class T>
Random<T>::Random(std::size_t count, unsigned seed) : start_(std::size_t{seed % 16} * 4099), count_(count) {
  pool_ = pool_of_at_least<T>(start_ + count);
}

template class Random<float>;
template class Random<double>;
template class Random<kgen::Half>;
template class Random<kgen::BFloat16>;
template class Random<std::complex<float>>;
template class Random<std::complex<double>>;

cl::Buffer make_buffer(const Session& session, const void* values, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(session.context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check_status(status, ("allocating " + std::to_string(bytes) + " bytes").c_str());
  const cl_uchar all_bits = 0xFF;  // NaN in every precision
  check_status(values != nullptr ? session.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, values)
                                 : session.queue().enqueueFillBuffer(buffer, all_bits, 0, bytes),
               "filling a buffer");
  return buffer;
}

Samples::Samples(std::size_t rows, std::size_t columns, const std::function<Wide(std::size_t, std::size_t)>& expected,
                 std::size_t terms) {
  const auto count = static_cast<int>(std::clamp<std::size_t>((std::size_t{1} << 22U) / terms, 13, 200));
  std::mt19937_64 random(rows * 31 + columns);
  // Two places in five are the first or the last: edges are where kernels fail.
  const auto place = [&](std::size_t size, int kind) { return kind == 0 ? 0 : kind == 1 ? size - 1 : random() % size; };
  std::map<std::size_t, Wide> known;  // edges come up again and again, and a reference may be a long sum
  for (int sample = 0; sample < count; ++sample) {
    const std::size_t i = place(rows, sample % 5);
    const std::size_t j = place(columns, sample / 5 % 5);
    if (known.count(j * rows + i) == 0) known[j * rows + i] = expected(i, j);
  }
  for (const auto& [index, value] : known) samples_.push_back({index, value});
}

double Samples::error_of(const std::function<Wide(std::size_t)>& read) const {
  double difference = 0;
  double size = 0;
  for (const Sample& sample : samples_) {
    difference += std::norm(read(sample.index) - sample.value);
    size += std::norm(sample.value);
  }
  return std::sqrt(difference / size);
}

}  // namespace bench
