// What only kgen::Blas has to mind: events, queues that are out of order, and contexts.
#include <chrono>
#include <thread>

#include "references.hpp"

namespace blas_opencl {

using namespace blas_test;

constexpr Layout layout = Layout::col_major;

cl::Device cl_device() { return kgen::test::queue().getInfo<CL_QUEUE_DEVICE>(); }

/// A symm with a known result, on any context. It takes several kernels, and scratch memory.
class ConstantSymm {
 public:
  ConstantSymm(const cl::Context& context, float value)
      : value_(value), a_(filled(context, value)), b_(filled(context, 1)), c_(filled(context, NAN)) {}

  cl::Event start(const kgen::Blas& on, const std::vector<cl::Event>& wait_for = {}) const {
    return on.symm<float>(layout, Side::left, Triangle::lower, n, n, 1, {a_, 0, n}, {b_, 0, n}, 0, {c_, 0, n},
                          wait_for);
  }

  /// Reads on a queue of its own, so that only the caller's wait orders it.
  [[nodiscard]] bool is_done() const {
    std::vector<float> c(count);
    const cl::CommandQueue reader(c_.getInfo<CL_MEM_CONTEXT>(), cl_device());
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
  const cl::Device device = cl_device();
  const cl_command_queue_properties wanted = in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return {context, device, wanted & device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>()};
}

TEST_SUITE("device") {
  TEST_CASE("one Blas serves many queues, makes none wait for another, and holds none") {
    if (!needs_opencl()) return;
    const cl::Context context = kgen::test::context();
    const kgen::Blas shared(context, cl_device());
    CHECK_THROWS_WITH_AS(ConstantSymm(context, 1).start(shared), doctest::Contains("is for on(queue)"),
                         kgen::ArgumentError);
    CHECK_THROWS_WITH_AS(static_cast<void>(shared.on(queue_on(cl::Context(cl_device()), true))),
                         doctest::Contains("another context"), kgen::ArgumentError);

    cl::UserEvent gate(context);
    const ConstantSymm blocked(context, 20);
    const cl::Event unblocked = blocked.start(shared.on(queue_on(context, true)), {gate});
    for (int round = 1; round <= 12; ++round) {
      const cl::CommandQueue queue = queue_on(context, round % 3 != 0);
      {
        const ConstantSymm call(context, static_cast<float>(round));
        call.start(shared.on(queue)).wait();
        CHECK(call.is_done());
      }
      // A driver may let go of its finished commands a moment later.
      const auto holders = [&] { return queue.getInfo<CL_QUEUE_REFERENCE_COUNT>(); };
      for (int wait = 0; wait < 2000 && holders() > 1; ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      CHECK(holders() == 1);
    }
    gate.setStatus(CL_COMPLETE);
    unblocked.wait();
    CHECK(blocked.is_done());
  }

  TEST_CASE("calls do not block, wait for their events, and do not share scratch memory while in flight") {
    if (!needs_opencl()) return;
    for (const bool in_order : {true, false}) {
      CAPTURE(in_order);
      const cl::Context context = kgen::test::context();
      const kgen::Blas on(queue_on(context, in_order));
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
    if (!needs_opencl()) return;
    const cl::Context context = kgen::test::context();
    const kgen::Blas on(cl::CommandQueue(context, cl_device(), CL_QUEUE_PROFILING_ENABLE));
    const cl::Event done = ConstantSymm(context, 1).start(on);
    REQUIRE(done.wait() == CL_SUCCESS);
    CHECK(done.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL);
    CHECK(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() > done.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  }

  TEST_CASE("without events, a call returns one only on an out-of-order queue") {
    if (!needs_opencl()) return;
    const cl::Context context = kgen::test::context();
    const cl::CommandQueue queue(context, cl_device());
    const kgen::Blas usual(queue);
    const kgen::Blas quiet = usual.without_events();
    const ConstantSymm call(context, 3);
    CHECK(call.start(quiet)() == nullptr);
    CHECK(quiet.scal<float>(0, 2, {nullptr, 0, 1})() == nullptr);
    REQUIRE(queue.finish() == CL_SUCCESS);
    CHECK(call.is_done());
    CHECK(call.start(usual).wait() == CL_SUCCESS);

    const cl::CommandQueue other = queue_on(context, false);
    const bool is_in_order = (other.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    CHECK((call.start(quiet.on(other))() == nullptr) == is_in_order);
    CHECK(other.finish() == CL_SUCCESS);
  }

  TEST_CASE("threads share a cold Blas, on each of two contexts") {
    if (!needs_opencl()) return;
    const std::array<cl::Context, 2> contexts{kgen::test::context(), cl::Context(cl_device())};
    const std::array<kgen::Blas, 2> shared{kgen::Blas(queue_on(contexts[0], true)),
                                           kgen::Blas(queue_on(contexts[1], false))};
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
  }

  TEST_CASE("a dropped Blas holds nothing of its context") {
    if (!needs_opencl()) return;
    for (int round = 0; round < 2; ++round) {
      const cl::Context context(cl_device());
      ConstantSymm(context, 1).start(kgen::Blas(queue_on(context, round == 0))).wait();
      // A driver may let go of a finished command a moment after its event completes.
      for (int wait = 0; wait < 500 && context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() > 1; ++wait) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      CHECK(context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() == 1);
    }
  }

  TEST_CASE("raw handles are accepted, and buffers that the queue cannot use are named") {
    if (!needs_opencl()) return;
    const kgen::Blas raw(kgen::test::queue()());
    const cl::Buffer x = kgen::test::upload(std::vector<float>{1, 2});
    const auto add_to = [&](const cl::Buffer& y, int offset) { raw.axpy<float>(1, 10, {x(), 0, 1}, {y(), offset, 1}); };
    add_to(x, 1);
    CHECK(kgen::test::download<float>(x) == std::vector<float>{1, 12});
    CHECK_THROWS_WITH_AS(add_to({kgen::test::context(), CL_MEM_READ_ONLY, 4}, 0),
                         "axpy: y is written, but is read-only", kgen::ArgumentError);
    CHECK_THROWS_WITH_AS(add_to({cl::Context(cl_device()), CL_MEM_READ_WRITE, 4}, 0),
                         "axpy: y is a buffer of another context than the queue's", kgen::ArgumentError);
  }
}

}  // namespace blas_opencl
