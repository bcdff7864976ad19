// BLAS on the caller's OpenCL queue and buffers. Define your CL_HPP_* settings before including this.
#pragma once

#include <memory>
#include <utility>

#include "kgen/blas/front.hpp"
#include "kgen/opencl.hpp"

namespace kgen {

// A buffer is a cl::Buffer or a cl_mem.
using BlasMatrix = detail::blas::Matrix<detail::OpenClApi::Buffer>;
using BlasBatch = detail::blas::Batch<detail::OpenClApi::Buffer>;
using BlasVector = detail::blas::Vector<detail::OpenClApi::Buffer>;
using BlasArray = detail::blas::Array<detail::OpenClApi::Buffer>;
using BlasPacked = BlasArray;

template <class T>
using AxpyItem = detail::blas::AxpyItem<detail::OpenClApi::Buffer, T>;
template <class T>
using GemmItem = detail::blas::GemmItem<detail::OpenClApi::Buffer, T>;
template <class T>
using FusedGemm = detail::blas::BasicFusedGemm<detail::OpenClApi, T>;

/// Its routines are in blas/front/. Each returns a cl::Event that completes when all of its work has.
class Blas : public detail::blas::BasicBlas<detail::OpenClApi> {
 public:
  /// `queue` is a cl::CommandQueue or a cl_command_queue, in order or not.
  explicit Blas(detail::QueueView queue, const BlasOptions& options = {})
      : BasicBlas(detail::blas::make_engine(device_of(queue), held(queue), options)) {}

  /// It holds no queue, and runs routines through `on`.
  Blas(const cl::Context& context, const cl::Device& device, const BlasOptions& options = {})
      : BasicBlas(detail::blas::make_engine(detail::OpenClDevice::of(context, device), nullptr, options)) {}

  /// A Blas with the same options and kernels, on any queue of the same context and device. It takes microseconds.
  [[nodiscard]] Blas on(detail::QueueView queue) const {
    return Blas(detail::blas::engine_on(engine_of(*this), *device_of(queue), held(queue)));
  }

  /// The same Blas, except that on an in-order queue its calls return empty events, which saves the driver's time.
  [[nodiscard]] Blas without_events() const { return Blas(detail::blas::engine_without_events(engine())); }

  /// Builds, side by side, the kernels of the calls that `calls(stand_in)` makes on that Blas, and runs none of them.
  template <class Calls>
  void prepare(const Calls& calls) const {
    rehearse(engine_of(*this), [&](const std::shared_ptr<detail::blas::Engine>& engine) { calls(Blas(engine)); });
  }

 private:
  explicit Blas(std::shared_ptr<detail::blas::Engine> engine) : BasicBlas(std::move(engine)) {}

  static std::shared_ptr<const detail::Device> device_of(detail::QueueView queue) {
    return detail::OpenClDevice::of(queue.context(), queue.device());
  }
  static std::shared_ptr<void> held(detail::QueueView queue) {
    return {queue.get(), [owner = cl::CommandQueue(queue.get(), true)](void*) {}};
  }
};

}  // namespace kgen
