#include "src/clblast/run.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace kgen::drop_in {
namespace {

struct Place {
  Blas blas;
  Blas without_events;
  bool has_double;
};

/// A Blas for each context and device. It holds the context, so no other can come to have the same handle.
class Places {
 public:
  /// Never destroyed: drivers may be gone by the time static destructors run.
  static Places& all() {
    static auto* const places = new Places;
    return *places;
  }

  Place of(cl_context context, cl_device_id device) {
    const std::lock_guard lock(mutex_);
    auto found = places_.find({context, device});
    if (found == places_.end()) {
      const cl::Device held(device, true);
      const Blas blas(cl::Context(context, true), held, options_);
      const Place place{blas, blas.without_events(), device_info(held).has_double};
      found = places_.emplace(std::pair(context, device), place).first;
    }
    return found->second;
  }

  void clear() {
    decltype(places_) released;  // after the lock, since a context's end may call back into the program
    const std::lock_guard lock(mutex_);
    released.swap(places_);
  }

  void set(const BlasOptions& options) {
    const std::lock_guard lock(mutex_);
    options_ = options;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<cl_context, cl_device_id>, Place> places_;
  BlasOptions options_;
};

}  // namespace

StatusCode run(cl_command_queue* queue, cl_event* event, Type type, detail::Callback<cl::Event(const Routines&)> call) {
  return status_of([&] {
    cl_device_id device = device_of(queue);
    const Place place =
        Places::all().of(detail::query<cl_context>(clGetCommandQueueInfo, *queue, CL_QUEUE_CONTEXT), device);
    require(place.has_double || (type != f64 && type != complex_f64), StatusCode::kNoDoublePrecision);
    cl::Event done = call(Routines(event != nullptr ? place.blas : place.without_events, *queue));
    if (event != nullptr) *event = std::exchange(done(), nullptr);
  });
}

StatusCode clear_cache() {
  return status_of([] { Places::all().clear(); });
}

StatusCode set_options(const BlasOptions& options) {
  return status_of([&] {
    Places::all().set(options);
    Places::all().clear();
  });
}

StatusCode temp_buffer_size(cl_command_queue* queue, size_t* bytes) {
  return status_of([&] {
    device_of(queue);
    require(bytes != nullptr, StatusCode::kInvalidValue);
    // kgen has scratch memory of its own. But a program may allocate whatever it is told, and OpenCL refuses 0 bytes.
    *bytes = sizeof(cl_double2);
  });
}

}  // namespace kgen::drop_in
