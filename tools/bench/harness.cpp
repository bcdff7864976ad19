#include "harness.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "data.hpp"
#include "kgen/support/error.hpp"

namespace bench {
namespace {

const Suite*& newest_suite() {
  static const Suite* newest = nullptr;
  return newest;
}

template <class List>
List chosen_or(const List& chosen, List defaults) {
  return chosen.empty() ? std::move(defaults) : chosen;
}

}  // namespace

std::string settings_text(const kgen::Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += (text.empty() ? "" : " ") + name + "=" + std::to_string(value);
  return text;
}

Session::Session(cl::Device device, Choices choices, std::function<void(const Comparison&)> measure)
    : device_(std::move(device)),
      context_(device_),
      queue_(context_, device_, choices.clock == Clock::events ? CL_QUEUE_PROFILING_ENABLE : 0),
      ballast_(choices.clock == Clock::events ? cl::Buffer(context_, CL_MEM_READ_WRITE, 2 * ballast_bytes)
                                              : cl::Buffer()),
      choices_(std::move(choices)),
      measure_(std::move(measure)) {}

bool Session::on_gpu() const { return (device_.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0; }

std::vector<Shape> Session::shapes(std::vector<Shape> defaults) const {
  return chosen_or(choices_.shapes, std::move(defaults));
}

std::string Session::precisions(std::string defaults) const {
  return chosen_or(choices_.precisions, std::move(defaults));
}

std::vector<std::string> Session::ops(std::vector<std::string> defaults) const {
  return chosen_or(choices_.ops, std::move(defaults));
}

kgen::BlasOptions Session::blas_options() const {
  kgen::BlasOptions options;
  options.tuning = choices_.tuning;
  if (choices_.tensor_cores == "off") options.tensor_cores = kgen::Instructions::portable;
  if (choices_.tensor_cores == "mma") options.tensor_cores = kgen::Instructions::mma;
  return options;
}

bool Session::wants(const std::string& peer) const {
  return std::find(choices_.without.begin(), choices_.without.end(), peer) == choices_.without.end();
}

std::size_t Session::fitting(std::size_t element_bytes, std::initializer_list<std::size_t> sizes) const {
  const cl_ulong most_bytes = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  std::size_t count = 1;
  for (const std::size_t size : sizes) {
    if (size > most_bytes / element_bytes / count) {
      throw kgen::ArgumentError("the shape is too large for this device's buffers of at most " +
                                std::to_string(most_bytes) + " bytes");
    }
    count *= size;
  }
  return count;
}

Contender Session::on_queue(std::string name, std::function<void()> run, std::function<double()> error) const {
  const auto finish = [this] { check_status(queue_.finish(), "clFinish"); };
  Contender contender{std::move(name), std::move(run), finish, std::move(error)};
  contender.between_events = [this, finish](const std::function<void()>& batch, std::size_t runs) {
    const auto copy = [&](std::size_t bytes) {
      cl::Event event;
      check_status(queue_.enqueueCopyBuffer(ballast_, ballast_, 0, ballast_bytes, bytes, nullptr, &event), "a copy");
      return event;
    };
    for (std::size_t left = on_gpu() ? runs : 0; left > 0; --left) copy(ballast_bytes);
    const cl::Event before = copy(sizeof(float));
    batch();
    const cl::Event after = copy(sizeof(float));
    finish();
    return 1e-9 * static_cast<double>(after.getProfilingInfo<CL_PROFILING_COMMAND_START>() -
                                      before.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  };
  return contender;
}

void Session::add_buffer_copy(Comparison& comparison, std::size_t bytes_moved) const {
  if (!wants("copy")) return;
  const std::size_t count = std::max<std::size_t>(1, bytes_moved / 2 / sizeof(float));
  const Random<float> values(count, 1);
  const DeviceArray<float> from(*this, values);
  const DeviceArray<float> to(*this, count);
  const Samples samples(count, 1, [&](std::size_t i, std::size_t) { return widen(values[i]); });
  const auto copy = [=, queue = queue_] {
    check_status(queue.enqueueCopyBuffer(from.buffer(), to.buffer(), 0, 0, count * sizeof(float)), "a copy");
  };
  Contender contender = on_queue("copy", copy, [=] { return samples.error(to); });
  contender.work = static_cast<double>(2 * count * sizeof(float));
  comparison.contenders.push_back(std::move(contender));
}

Suite::Suite(const char* routine, const char* what, void (*body)(const Session&)) noexcept
    : name(routine), summary(what), run(body), next(std::exchange(newest_suite(), this)) {}

std::vector<const Suite*> Suite::all() {
  std::vector<const Suite*> suites;
  for (const Suite* suite = newest_suite(); suite != nullptr; suite = suite->next) suites.push_back(suite);
  std::sort(suites.begin(), suites.end(), [](auto* a, auto* b) { return std::strcmp(a->name, b->name) < 0; });
  return suites;
}

}  // namespace bench
