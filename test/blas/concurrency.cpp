// Events, threads, contexts, and what a Blas keeps between calls.
#include <chrono>
#include <thread>

#include "references.hpp"

namespace blas_concurrency {

using namespace blas_test;
using kgen::detail::engine_of;

constexpr Layout layout = Layout::col_major;

/// A symm with a known result, on any context. It takes several kernels, and scratch memory.
class ConstantSymm {
 public:
  ConstantSymm(const cl::Context& context, float value)
      : value_(value), a_(filled(context, value)), b_(filled(context, 1)), c_(filled(context, NAN)) {}

  cl::Event start(const Blas& on, const std::vector<cl::Event>& wait_for = {}) const {
    return on.symm<float>(layout, Side::left, Triangle::lower, n, n, 1, {a_, 0, n}, {b_, 0, n}, 0, {c_, 0, n},
                          wait_for);
  }

  /// Reads on a queue of its own, so that only the caller's wait orders it.
  [[nodiscard]] bool is_done() const {
    std::vector<float> c(count);
    const cl::CommandQueue reader(c_.getInfo<CL_MEM_CONTEXT>(), engine_of(blas()).cl_device);
    reader.enqueueReadBuffer(c_, CL_TRUE, 0, count * sizeof(float), c.data());
    return c == std::vector<float>(count, n * value_);
  }

 private:
  static constexpr int n = 128;
  static constexpr std::size_t count = std::size_t{n} * n;

  static cl::Buffer filled(const cl::Context& context, float value) {
    std::vector<float> values(count, value);
    return {context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), values.data()};
  }

  float value_;
  cl::Buffer a_;
  cl::Buffer b_;
  cl::Buffer c_;
};

cl::CommandQueue queue_on(const cl::Context& context, bool in_order) {
  const cl::Device& device = engine_of(blas()).cl_device;
  const cl_command_queue_properties wanted = in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return {context, device, wanted & device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>()};
}

TEST_SUITE("device") {
  TEST_CASE("calls do not block, wait for their events, and do not share scratch memory while in flight") {
    for (const bool in_order : {true, false}) {
      CAPTURE(in_order);
      const cl::Context context = kgen::test::context();
      const Blas on(queue_on(context, in_order));
      std::vector<ConstantSymm> calls;
      for (int i = 1; i <= 8; ++i) calls.emplace_back(context, static_cast<float>(i));
      ConstantSymm(context, 9).start(on).wait();

      cl::UserEvent gate(context);
      std::vector<cl::Event> events;
      for (const ConstantSymm& call : calls) events.push_back(call.start(on, {gate}));
      events.push_back(on.axpy<float>(0, 1, {cl::Buffer(), 0, 1}, {cl::Buffer(), 0, 1}, {gate}));
      for (const cl::Event& event : events) CHECK(event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING);
      gate.setStatus(CL_COMPLETE);
      for (std::size_t i = calls.size(); i-- > 0;) {
        REQUIRE(events[i].wait() == CL_SUCCESS);
        CHECK(calls[i].is_done());
      }
      CHECK(events.back().wait() == CL_SUCCESS);
    }
  }

  TEST_CASE("on a profiling queue, a call's event is that of its last kernel") {
    const cl::Context context = kgen::test::context();
    const Blas on(cl::CommandQueue(context, engine_of(blas()).cl_device, CL_QUEUE_PROFILING_ENABLE));
    const cl::Event done = ConstantSymm(context, 1).start(on);
    REQUIRE(done.wait() == CL_SUCCESS);
    CHECK(done.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL);
    CHECK(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() > done.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  }

  TEST_CASE("threads share a cold Blas, on each of two contexts") {
    const std::array<cl::Context, 2> contexts{kgen::test::context(), cl::Context(engine_of(blas()).cl_device)};
    const std::array<Blas, 2> shared{Blas(queue_on(contexts[0], true)), Blas(queue_on(contexts[1], false))};
    std::atomic<int> right = 0;
    std::vector<std::thread> threads;
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        for (int round = 0; round < 5; ++round) {
          const ConstantSymm call(contexts[thread % 2], static_cast<float>(10 * thread + round));
          call.start(shared[thread % 2]).wait();
          right += call.is_done() ? 1 : 0;
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(right == 20);

    const Blas alone(kgen::test::queue());
    ConstantSymm(contexts[0], 1).start(alone).wait();
    for (const Blas& each : shared) CHECK(engine_of(each).kernels.builds() == engine_of(alone).kernels.builds());
  }

  TEST_CASE("a dropped Blas holds nothing of its context") {
    for (int round = 0; round < 2; ++round) {
      const cl::Context context(engine_of(blas()).cl_device);
      ConstantSymm(context, 1).start(Blas(queue_on(context, round == 0))).wait();
      // A driver may let go of a finished command a moment after its event completes.
      for (int wait = 0; wait < 500 && context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() > 1; ++wait) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      CHECK(context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() == 1);
    }
  }

  TEST_CASE("warm calls generate nothing and allocate no more scratch memory") {
    const ConstantSymm call(kgen::test::context(), 2);
    call.start(blas());
    const int builds = engine_of(blas()).kernels.builds();
    const auto scratch = engine_of(blas()).scratch_allocated();
    for (int i = 0; i < 200; ++i) call.start(blas());
    call.start(blas()).wait();
    CHECK(call.is_done());
    CHECK(engine_of(blas()).kernels.builds() == builds);
    CHECK(engine_of(blas()).scratch_allocated() == scratch);
  }

  TEST_CASE("scratch memory stays within its limit, and symm then works in panels") {
    kgen::BlasOptions options;
    options.scratch_bytes = 1 << 20;
    const Blas frugal(kgen::test::queue(), options);
    check_symm<double>(frugal, layout, Side::left, Triangle::upper, 401, 2, awkward);
    check_symm<double>(frugal, layout, Side::right, Triangle::lower, 2, 401, awkward);
    CHECK(engine_of(frugal).scratch_allocated() <= 1 << 20);
  }
}

}  // namespace blas_concurrency
