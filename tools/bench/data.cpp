#include "data.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <future>
#include <map>
#include <random>
#include <thread>

namespace bench {
namespace {

/// A 64-bit linear congruential generator: inputs of a gigabyte must not take longer than the benchmark.
class QuickUniform {
 public:
  explicit QuickUniform(std::uint64_t seed) : state_(std::mt19937_64(seed)()) {}

  double operator()() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(static_cast<std::int64_t>(state_) >> 11) * 0x1p-52;
  }

 private:
  std::uint64_t state_;
};

template <class T>
T draw(QuickUniform& uniform) {
  if constexpr (is_complex<T>) {
    return T(Wide{uniform(), uniform()});
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<int>(uniform() * 128 + 128) % 256 - 128);
  } else {
    return static_cast<T>(uniform());
  }
}

/// Every core fills some of the pieces. Each piece has a seed of its own, so the values are the same on any machine.
template <class T>
void fill(T* values, std::size_t count) {
  constexpr std::size_t piece = 1U << 20U;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t first = 0; (first = next.fetch_add(piece)) < count;) {
      QuickUniform uniform(first);
      std::generate_n(values + first, std::min(piece, count - first), [&] { return draw<T>(uniform); });
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t core = 1; core < std::thread::hardware_concurrency() && core * piece < count; ++core)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

template <class T>
std::shared_ptr<const T> pool_of_at_least(std::size_t count) {
  static std::shared_ptr<T> pool;
  static std::size_t size = 0;
  if (size >= count) return pool;
  const std::size_t larger = count + count / 8;  // a little spare, for the next shape
  // A vector would first be zeroed by one core, which takes longer than filling it with many.
  pool.reset(std::allocator<T>().allocate(larger),
             [larger](T* values) { std::allocator<T>().deallocate(values, larger); });
  fill(pool.get(), larger);
  size = larger;
  return pool;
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
template class Random<kgen::Float8E4M3>;
template class Random<std::int8_t>;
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
