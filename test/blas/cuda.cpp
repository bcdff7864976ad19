// What only kgen::cuda::Blas has to mind: kinds of memory, contexts, streams and graphs.
#include <chrono>
#include <deque>
#include <thread>

#include "references.hpp"

namespace blas_cuda {

using namespace blas_test;
using doctest::Contains;
using kgen::ArgumentError;
using kgen::detail::cuda_call;
using kgen::test::call_cuda;
using Floats = std::vector<float>;

constexpr Layout layout = Layout::col_major;
constexpr unsigned non_blocking = 1;

void write(void* pointer, const Floats& values) {
  call_cuda("cuMemcpy", pointer, values.data(), values.size() * sizeof(float));
  call_cuda("cuCtxSynchronize");
}

Floats read(const void* pointer, std::size_t count) {
  Floats values(count);
  call_cuda("cuCtxSynchronize");
  call_cuda("cuMemcpy", values.data(), pointer, count * sizeof(float));
  return values;
}

/// A symm with a known result, on three parts of one allocation. It takes several kernels, and scratch memory.
class ConstantSymm {
 public:
  ConstantSymm(int n, float value) : n_(n), value_(value), count_(n * n), memory_(nullptr, 3 * count_ * sizeof(float)) {
    Floats values(3 * count_, 1);
    std::fill_n(values.begin(), count_, value);
    write(memory_.pointer(), values);
  }

  void start(const kgen::cuda::Blas& on, const std::vector<CUevent_st*>& wait_for = {}) const {
    on.symm<float>(layout, Side::left, Triangle::lower, n_, n_, 1, {part(0), 0, n_}, {part(1), 0, n_}, 0,
                   {part(2), 0, n_}, wait_for);
  }
  [[nodiscard]] bool is_done() const {
    return read(part(2), count_) == Floats(count_, static_cast<float>(n_) * value_);
  }

 private:
  [[nodiscard]] float* part(std::size_t index) const { return static_cast<float*>(memory_.pointer()) + index * count_; }

  int n_;
  float value_;
  std::size_t count_;
  kgen::test::CudaMemory memory_;
};

/// Two mappings that lie side by side in one reserved range, as PyTorch's expandable segments do.
void* mapped_in_two_pieces(std::size_t piece) {
  using Address = unsigned long long;
  alignas(8) const std::array<int, 8> pinned_on_device_0 = {1, 0, 1, 0};
  const std::array<int, 3> device_0_reads_and_writes = {1, 0, 3};
  char* start = nullptr;
  call_cuda("cuMemAddressReserve", &start, 2 * piece, std::size_t{0}, Address{0}, Address{0});
  for (char* at : {start, start + piece}) {
    Address memory = 0;
    call_cuda("cuMemCreate", &memory, piece, pinned_on_device_0.data(), Address{0});
    call_cuda("cuMemMap", at, piece, std::size_t{0}, memory, Address{0});
    call_cuda("cuMemSetAccess", at, piece, device_0_reads_and_writes.data(), std::size_t{1});
  }
  return start;
}

TEST_SUITE("device") {
  TEST_CASE("CUDA: every kind of memory works from any element, and is held to its allocation's end") {
    if (!needs_cuda()) return;
    constexpr std::size_t count = 1 << 20;
    constexpr std::size_t bytes = count * sizeof(float);
    const kgen::cuda::Blas on(stream());
    for (const std::string kind : {"device", "pool", "managed", "pinned", "mapped"}) {
      INFO(kind);
      void* memory = kind == "mapped" ? mapped_in_two_pieces(bytes / 2) : nullptr;
      if (kind == "device") call_cuda("cuMemAlloc_v2", &memory, bytes);
      if (kind == "pool") call_cuda("cuMemAllocAsync", &memory, bytes, static_cast<void*>(nullptr));
      if (kind == "managed") call_cuda("cuMemAllocManaged", &memory, bytes, 1U);
      if (kind == "pinned") call_cuda("cuMemAllocHost_v2", &memory, bytes);
      write(memory, Floats(count, 1));
      float* const y = static_cast<float*>(memory) + 3;
      on.axpy<float>(count - 3, 2, {memory, 1, 0}, {y, 0, 1});
      CHECK(read(y, count - 3) == Floats(count - 3, 3));
      CHECK_THROWS_WITH_AS(on.axpy<float>(count - 2, 2, {memory, 1, 0}, {y, 0, 1}),
                           Contains("y is too small: it holds 1048573 elements"), ArgumentError);
      CHECK_THROWS_WITH_AS(on.axpy<float>(4, 2, {memory, 0, 1}, {y, 0, 1}), Contains("y shares"), ArgumentError);
    }
    Floats host(4);
    const Buffer x = upload(host);
    CHECK_THROWS_WITH_AS(on.axpy<float>(4, 2, {x.handle, 0, 1}, {host.data(), 0, 1}),
                         "axpy: y is not a pointer to memory that the stream's device can use", ArgumentError);
    CHECK_THROWS_WITH_AS(on.axpy<float>(1, 2, {x.handle, 0, 1}, {static_cast<char*>(x.handle) + 6, 0, 1}),
                         Contains("must start on a multiple of 4 bytes"), ArgumentError);
  }

  TEST_CASE("CUDA: an epilogue's table may share an allocation with C, but may not start in it") {
    if (!needs_cuda()) return;
    const auto look_up = kgen::cuda::Blas(stream()).fuse<float>({[](kgen::Builder& k, const kgen::GemmElement& c) {
      return k.input("table", kgen::f32)[convert(c.value, kgen::i32)];
    }});
    const Buffer all = upload(Floats{10, 20, 1, 0, 1e9});
    float* const table = static_cast<float*>(all.handle);
    const auto run = [&](const float* from) {
      look_up(layout, Op::none, Op::none, 3, 1, 0, 1, {nullptr, 0, 3}, {nullptr, 0, 1}, 1, {table + 2, 0, 3}, {from});
    };
    CHECK_THROWS_WITH_AS(run(table + 3), Contains("may be read where c lies"), ArgumentError);
    run(table);
    CHECK(download<float>(all) == Floats{10, 20, 20, 10, 0});
  }

  TEST_CASE("CUDA: calls do not block, wait for their events, and may outgrow the scratch memory of those in flight") {
    if (!needs_cuda()) return;
    std::deque<ConstantSymm> calls;
    const kgen::cuda::Blas warm(stream());
    for (const int n : {64, 128, 1024, 2048}) {
      calls.emplace_back(n, static_cast<float>(n % 7));
      ConstantSymm(n, 1).start(warm);
    }

    std::atomic<bool> open = false;
    CUstream_st* const gated = new_stream(non_blocking);
    CUstream_st* const own = new_stream(non_blocking);
    void (*const wait_until_open)(void*) = [](void* gate) {
      for (int wait = 0; wait < 5000 && !*static_cast<std::atomic<bool>*>(gate); ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    CUevent_st* gate = nullptr;
    call_cuda("cuEventCreate", &gate, 0U);
    call_cuda("cuLaunchHostFunc", gated, wait_until_open, static_cast<void*>(&open));
    call_cuda("cuEventRecord", gate, gated);
    for (const ConstantSymm& call : calls) CHECK_NOTHROW(call.start(kgen::cuda::Blas(own), {gate}));
    CHECK_THROWS_WITH(call_cuda("cuStreamQuery", own), Contains("NOT_READY"));
    open = true;
    for (const ConstantSymm& call : calls) CHECK(call.is_done());
  }

  TEST_CASE("CUDA: threads with no current context share a Blas on each default stream") {
    if (!needs_cuda()) return;
    // Null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD. A deadlock as a thread exits shows only now and then.
    for (const std::uintptr_t handle : {0, 1, 2, 2, 2, 2, 2, 2}) {
      std::deque<ConstantSymm> calls;
      for (int i = 0; i < 16; ++i) calls.emplace_back(512, static_cast<float>(i));
      const kgen::cuda::Blas on(reinterpret_cast<CUstream_st*>(handle));
      std::vector<std::thread> threads;
      for (std::size_t first = 0; first < 4; ++first) {
        threads.emplace_back([&, first] {
          for (std::size_t i = first; i < calls.size(); i += 4) calls[i].start(on);
        });
      }
      for (std::thread& thread : threads) thread.join();
      for (const ConstantSymm& call : calls) CHECK(call.is_done());
    }
  }

  TEST_CASE("CUDA: a Blas works in its stream's context, leaves the current one alone, and may outlive its stream") {
    if (!needs_cuda()) return;
    const auto current = [] {
      void* context = nullptr;
      cuda_call("cuCtxGetCurrent", &context);
      return context;
    };
    const ConstantSymm call(256, 3);
    CUstream_st* const brief = new_stream();
    const auto other = kgen::detail::CudaContext::created_on(0);
    const kgen::detail::CurrentContext in_other(other.handle());
    {
      const kgen::cuda::Blas on(brief);
      call.start(on);
      call_cuda("cuStreamDestroy_v2", brief);
    }
    CHECK(current() == other.handle());
    CHECK(call.is_done());

    Floats values{1, 2};
    void* memory = nullptr;
    cuda_call("cuMemAlloc_v2", &memory, 2 * sizeof(float));
    cuda_call("cuMemcpy", memory, values.data(), 2 * sizeof(float));
    kgen::cuda::Blas().axpy<float>(1, 10, {memory, 0, 1}, {reinterpret_cast<std::uintptr_t>(memory), 1, 1});
    cuda_call("cuMemcpy", values.data(), memory, 2 * sizeof(float));
    CHECK(values == Floats{1, 12});
  }

  TEST_CASE("CUDA: a warm call can be captured in a graph, which has scratch memory of its own") {
    if (!needs_cuda()) return;
    CUstream_st* const own = new_stream(non_blocking);
    const kgen::cuda::Blas on(own);
    ConstantSymm(256, 1).start(on);
    const ConstantSymm call(256, 2);
    void* graph = nullptr;
    void* runnable = nullptr;
    call_cuda("cuStreamBeginCapture_v2", own, 0);
    call.start(on);
    call_cuda("cuStreamEndCapture", own, &graph);
    call_cuda("cuGraphInstantiateWithFlags", &runnable, graph, 0ULL);
    CHECK_FALSE(call.is_done());
    ConstantSymm(1024, 1).start(on);
    for (int run = 0; run < 2; ++run) call_cuda("cuGraphLaunch", runnable, own);
    CHECK(call.is_done());
  }
}

}  // namespace blas_cuda
