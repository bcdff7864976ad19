// libclblast as a program sees it. Debian's testers cover the ordinary calls: see scripts/test-clblast, which also runs
// the cases named "as CLBlast" on CLBlast itself.
#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <future>
#include <iostream>
#include <limits>
#include <thread>
#include <vector>

#include "support/device.hpp"
#include "support/process.hpp"
// After OpenCL's C++ header, which sets the version.
#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>

namespace clblast_library {

using kgen::test::download;
using kgen::test::upload;
using Floats = std::vector<float>;
using Complex = std::complex<float>;
using Complexes = std::vector<Complex>;
using Indices = std::vector<cl_uint>;

constexpr auto back = static_cast<size_t>(-1);
constexpr auto columns = CLBlastLayoutColMajor;
constexpr auto plain = CLBlastTransposeNo;

cl_command_queue* queue() {
  static cl_command_queue handle = kgen::test::queue()();
  return &handle;
}
cl::Device device() { return kgen::test::queue().getInfo<CL_QUEUE_DEVICE>(); }

/// A sum long enough to need scratch memory, with the queue, the buffers and the event all made and dropped here.
float sum_on_new_queue(const cl::Context& context, float value, cl_command_queue_properties properties = 0) {
  const cl::CommandQueue own(context, device(), properties);
  Floats values(1U << 18U, value);
  const cl::Buffer x(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data());
  const cl::Buffer sum(context, CL_MEM_READ_WRITE, sizeof(float));
  cl_command_queue handle = own();
  std::vector<cl::Event> done(1);
  float result = 0;
  if (CLBlastSasum(values.size(), sum(), 0, x(), 0, 1, &handle, &done[0]()) == CLBlastSuccess)
    own.enqueueReadBuffer(sum, CL_TRUE, 0, sizeof result, &result, &done);
  return result / static_cast<float>(values.size());
}

#define CHECK_DONE(call) CHECK(static_cast<int>(call) == 0)

TEST_CASE("as CLBlast: floats become halves by truncation, and come back exactly") {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const auto value = static_cast<cl_half>(bits);
    const float exact = kgen::Half::from_bits(value);
    const float beyond = std::nextafter(HalfToFloat(static_cast<cl_half>(bits + 1)), 0.0F);
    const bool right = std::isnan(exact) ? std::isnan(HalfToFloat(FloatToHalf(HalfToFloat(value))))
                                         : HalfToFloat(value) == exact && FloatToHalf(exact) == value &&
                                               ((bits & 0x7fffU) >= 0x7bff || FloatToHalf(beyond) == value);
    if (!right) FAIL(bits);
  }
  CHECK(FloatToHalf(65535) == 0x7bff);
  CHECK(FloatToHalf(-65536) == 0xfc00);
}

TEST_SUITE("device") {
  TEST_CASE("as CLBlast: a negative increment walks down from the offset") {
    const cl::Buffer x = upload(Floats{9, 1, 2, 3, 9});
    const cl::Buffer y = upload(Floats{4, 5, 6});
    const cl::Buffer result = upload(Floats{0, 0, 0});
    CHECK_DONE(CLBlastSdot(3, result(), 1, x(), 3, back, y(), 0, 1, queue(), nullptr));
    CHECK_DONE(CLBlastSasum(3, result(), 2, x(), 3, back, queue(), nullptr));
    CHECK(download<float>(result) == Floats{0, 28, 6});
    CHECK_DONE(CLBlastSscal(2, 10, x(), 3, 2 * back, queue(), nullptr));
    CHECK(download<float>(x) == Floats{9, 10, 2, 30, 9});

    // x has 3 elements and y has 2, so each needs its own length.
    const cl::Buffer a = upload(Floats{1, 2, 3, 4, 5, 6});
    CHECK_DONE(CLBlastSgemv(columns, CLBlastTransposeYes, 3, 2, 1, a(), 0, 3, y(), 2, back, 0, result(), 1, back,
                            queue(), nullptr));
    CHECK(download<float>(result) == Floats{73, 28, 6});
  }

  TEST_CASE("as CLBlast: a batch has its own scalars and offsets, and a stride may be negative") {
    const cl::Buffer a = upload(Floats{2, 3});
    const cl::Buffer b = upload(Floats{5, 7});
    const cl::Buffer c = upload(Floats{1, 1});
    CHECK_DONE(CLBlastSgemmStridedBatched(columns, plain, plain, 1, 1, 1, 1, a(), 1, 1, back, b(), 0, 1, 1, 0, c(), 0,
                                          1, 1, 2, queue(), nullptr));
    CHECK(download<float>(c) == Floats{15, 14});

    const cl::Buffer x = upload(Complexes{{1, 0}, {0, 1}});
    const cl::Buffer y = upload(Complexes(2));
    const cl_float2 alphas[] = {{{2, 3}}, {{4, 5}}};
    const size_t up[] = {0, 1};
    const size_t down[] = {1, 0};
    CHECK_DONE(CLBlastCaxpyBatched(1, alphas, x(), up, 1, y(), down, 1, 2, queue(), nullptr));
    CHECK(download<Complex>(y) == Complexes{{-5, 4}, {2, 3}});
  }

  TEST_CASE("as CLBlast: the lines of a batch's factors may overlap") {
    const cl::Buffer signal = upload(Floats{1, 2, 3, 4, 5});
    const cl::Buffer taps = upload(Floats{1, 10, 100});
    const float ones[] = {1, 1};
    const size_t starts[] = {0, 1};
    const size_t same[] = {0, 0};
    const size_t apart[] = {0, 3};
    // Each result is `k` taps times `n` windows on the signal, which are `ld` apart.
    const auto slide = [&](size_t n, size_t k, size_t ld, CLBlastStatusCode expected = CLBlastSuccess) {
      const cl::Buffer c = upload(Floats(6));
      CHECK(CLBlastSgemmBatched(columns, plain, plain, 1, n, k, ones, taps(), same, 1, signal(), starts, ld, ones, c(),
                                apart, 1, 2, queue(), nullptr) == expected);
      const cl::Buffer mirrored = upload(Floats(6));
      CLBlastSgemmBatched(CLBlastLayoutRowMajor, plain, CLBlastTransposeYes, n, 1, k, ones, signal(), starts, ld,
                          taps(), same, k, ones, mirrored(), apart, 1, 2, queue(), nullptr);
      CHECK(download<float>(mirrored) == download<float>(c));
      return download<float>(c);
    };
    CHECK(slide(3, 2, 1) == Floats{21, 32, 43, 32, 43, 54});
    CHECK(slide(2, 3, 1) == Floats{321, 432, 0, 432, 543, 0});
    CHECK(slide(3, 2, 0) == Floats{21, 21, 21, 32, 32, 32});
    CHECK(slide(3, 3, 1, CLBlastInsufficientMemoryB) == Floats(6));
  }

  TEST_CASE("as CLBlast: complex scalars and results") {
    const cl::Buffer x = upload(Complexes{{1, -2}, {-3, 4}});
    const cl::Buffer result = upload(Complexes(2, {7, 7}));
    CHECK_DONE(CLBlastScsum(2, result(), 0, x(), 0, 1, queue(), nullptr));
    CHECK_DONE(CLBlastScasum(2, result(), 1, x(), 0, 1, queue(), nullptr));
    CHECK(download<Complex>(result) == Complexes{{-2, 2}, {10, 7}});

    const cl::Buffer index = upload(Indices{9, 9});
    CHECK_DONE(CLBlastiCmax(2, index(), 0, x(), 0, 1, queue(), nullptr));
    CHECK_DONE(CLBlastiCmin(2, index(), 1, x(), 0, 1, queue(), nullptr));
    CHECK(download<cl_uint>(index) == Indices{0, 1});

    CHECK_DONE(CLBlastCscal(1, {{0, 2}}, x(), 0, 1, queue(), nullptr));
    CHECK(download<Complex>(x)[0] == Complex{4, 2});
  }

  TEST_CASE("as CLBlast: a wrong argument has its status code, and nothing is written") {
    const Floats before{1, 2, 3, 4};
    const cl::Buffer in = upload(before);
    const cl::Buffer out = upload(before);
    cl_event event = nullptr;
    const auto gemm = [&](size_t a_offset, size_t lda, size_t b_offset, size_t ldb, size_t c_offset, size_t ldc) {
      return CLBlastSgemm(columns, plain, plain, 2, 2, 2, 1, in(), a_offset, lda, in(), b_offset, ldb, 0, out(),
                          c_offset, ldc, queue(), &event);
    };
    CHECK(gemm(0, 1, 0, 2, 0, 2) == CLBlastInvalidLeadDimA);
    CHECK(gemm(0, 2, 0, 1, 0, 2) == CLBlastInvalidLeadDimB);
    CHECK(gemm(0, 2, 0, 2, 0, 1) == CLBlastInvalidLeadDimC);
    CHECK(gemm(1, 2, 0, 2, 0, 2) == CLBlastInsufficientMemoryA);
    CHECK(gemm(0, 2, 1, 2, 0, 2) == CLBlastInsufficientMemoryB);
    CHECK(gemm(0, 2, 0, 2, 1, 2) == CLBlastInsufficientMemoryC);
    CHECK(CLBlastSaxpy(4, 1, in(), 0, 0, out(), 0, 1, queue(), &event) == CLBlastInvalidIncrementX);
    CHECK(CLBlastSaxpy(4, 1, in(), 0, 1, out(), 0, 0, queue(), &event) == CLBlastInvalidIncrementY);
    CHECK(CLBlastSaxpy(4, 1, in(), 1, 1, out(), 0, 1, queue(), &event) == CLBlastInsufficientMemoryX);
    CHECK(CLBlastSaxpy(4, 1, in(), 0, 1, out(), 0, 2, queue(), &event) == CLBlastInsufficientMemoryY);
    CHECK(CLBlastSaxpy(2, 1, in(), 0, 2 * back, out(), 0, 1, queue(), &event) == CLBlastInsufficientMemoryX);
    CHECK(CLBlastSasum(4, out(), 4, in(), 0, 1, queue(), &event) == CLBlastInsufficientMemoryScalar);
    CHECK(CLBlastiSamax(4, out(), 4, in(), 0, 1, queue(), &event) == CLBlastInsufficientMemoryScalar);
    CHECK(CLBlastSspr(columns, CLBlastTriangleLower, 3, 1, in(), 0, 1, out(), 0, queue(), &event) ==
          CLBlastInsufficientMemoryA);
    CHECK(CLBlastSaxpy(4, 1, nullptr, 0, 1, out(), 0, 1, queue(), &event) == CLBlastInvalidVectorX);

    const float ones[] = {1, 1};
    const size_t fit[] = {0, 1};
    const size_t beyond[] = {0, 4};
    CHECK(CLBlastSaxpyBatched(1, ones, in(), fit, 1, out(), beyond, 1, 2, queue(), &event) ==
          CLBlastInsufficientMemoryY);
    CHECK(CLBlastSgemmBatched(columns, plain, plain, 1, 1, 1, ones, in(), fit, 1, in(), beyond, 1, ones, out(), fit, 1,
                              2, queue(), &event) == CLBlastInsufficientMemoryB);
    CHECK(CLBlastSgemmBatched(columns, plain, plain, 1, 1, 1, ones, in(), fit, 1, in(), fit, 1, ones, out(), fit, 0, 2,
                              queue(), &event) == CLBlastInvalidLeadDimC);
    CHECK(CLBlastSgemmStridedBatched(columns, plain, plain, 1, 1, 1, 1, in(), 0, 1, 1, in(), 0, 1, 1, 0, out(), 0, 1, 0,
                                     2, queue(), &event) == CLBlastInvalidDimension);
    const auto convgemm = [&](size_t image, size_t filter, size_t result) {
      return CLBlastSconvgemm(CLBlastKernelModeConvolution, 1, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, in(), image, in(),
                              filter, out(), result, queue(), &event);
    };
    CHECK(convgemm(0, 4, 0) == CLBlastInsufficientMemoryB);
    CHECK(convgemm(0, 0, 1) == CLBlastInsufficientMemoryC);
    CHECK(event == nullptr);
    CHECK(download<float>(out) == before);
  }

  TEST_CASE("as CLBlast: parameters are checked and kept, and GEMM takes the scratch buffer that it asks for") {
    using clblast::Precision;
    std::unordered_map<std::string, size_t> parameters;
    CHECK_DONE(clblast::RetrieveParameters(device()(), "Xger", Precision::kDouble, parameters));
    CHECK(parameters.size() == 3);
    const char* names[] = {"WGS1", "WGS2", "WPT"};
    const size_t values[] = {4, 2, 1};
    const auto override_with = [&](const char* kernel, size_t count) {
      return CLBlastOverrideParameters(device()(), kernel, CLBlastPrecisionDouble, count, names, values);
    };
    CHECK(override_with("Xger", 2) == CLBlastMissingOverrideParameter);
    CHECK(override_with("Xnone", 3) == CLBlastDatabaseError);
    CHECK_DONE(override_with("Xger", 3));
    CHECK_DONE(clblast::RetrieveParameters(device()(), "Xger", Precision::kDouble, parameters));
    CHECK(parameters == decltype(parameters){{"WGS1", 4}, {"WGS2", 2}, {"WPT", 1}});

    size_t bytes = back;
    CHECK_DONE(CLBlastSGemmTempBufferSize(columns, plain, plain, 1, 1, 1, 0, 1, 0, 1, 0, 1, queue(), &bytes));
    const cl::Buffer scratch = upload(std::vector<char>(bytes));
    const cl::Buffer a = upload(Floats{3});
    const cl::Buffer c = upload(Floats{1});
    CHECK_DONE(CLBlastSgemmWithTempBuffer(columns, plain, plain, 1, 1, 1, 1, a(), 0, 1, a(), 0, 1, 0, c(), 0, 1,
                                          queue(), nullptr, scratch()));
    CHECK(download<float>(c) == Floats{9});
  }

  TEST_CASE("a tuner answers with the parameters in force") {
    std::unordered_map<std::string, size_t> parameters{{"WGS1", 16}, {"WGS2", 8}};
    CHECK_DONE(clblast::OverrideParameters(device()(), "Xdot", clblast::Precision::kComplexDouble, parameters));
    decltype(parameters) tuned;
    CHECK_DONE(clblast::TuneXdot<std::complex<double>>(queue(), 100, 1, tuned));
    CHECK(tuned == parameters);
  }

  TEST_CASE("an index counts the vector's elements, in the order that the increment gives") {
    const cl::Buffer x = upload(Floats{9, 3, -7, 7, 1, -7, 2});
    const cl::Buffer index = upload(Indices{9, 9, 9});
    CHECK_DONE(CLBlastiSamax(6, index(), 0, x(), 1, 1, queue(), nullptr));
    CHECK_DONE(CLBlastiSamax(6, index(), 1, x(), 6, back, queue(), nullptr));
    CHECK_DONE(CLBlastiSamax(4, index(), 2, x(), 6, 2 * back, queue(), nullptr));
    CHECK(download<cl_uint>(index) == Indices{1, 1, 3});
  }

  TEST_CASE("the routines that CLBlast declares and lacks") {
    const cl::Buffer scalars = upload(Floats{3, 4, 0, 0});
    CHECK_DONE(CLBlastSrotg(scalars(), 0, scalars(), 1, scalars(), 2, scalars(), 3, queue(), nullptr));
    const Floats found = download<float>(scalars);
    CHECK(found[0] == doctest::Approx(5));
    CHECK(found[2] == doctest::Approx(0.6));
    CHECK(found[3] == doctest::Approx(0.8));

    const cl::Buffer xy = upload(Floats{1, 2});
    CHECK_DONE(CLBlastSrot(1, xy(), 0, 1, xy(), 1, 1, 3, 5, queue(), nullptr));
    CHECK(download<float>(xy) == Floats{13, 1});

    // The rotation that rotmg makes for (x1, y1) takes y1 to zero.
    const cl::Buffer modified = upload(Floats{1, 1, 4, 2, 0, 0, 0, 0, 0});
    const cl::Buffer pair = upload(Floats{4, 2});
    CHECK_DONE(
        CLBlastSrotmg(modified(), 0, modified(), 1, modified(), 2, modified(), 3, modified(), 4, queue(), nullptr));
    CHECK_DONE(CLBlastSrotm(1, pair(), 0, 1, pair(), 1, 1, modified(), 4, queue(), nullptr));
    CHECK(download<float>(pair) == Floats{5, 0});

    const cl::Buffer a = upload(Floats{2, 1, 4, 0});
    const cl::Buffer x = upload(Floats{4, 22});
    CHECK_DONE(CLBlastStpsv(columns, CLBlastTriangleLower, plain, CLBlastDiagonalNonUnit, 2, a(), 0, x(), 0, 1, queue(),
                            nullptr));
    CHECK_DONE(CLBlastStbsv(columns, CLBlastTriangleLower, plain, CLBlastDiagonalNonUnit, 2, 1, a(), 0, 2, x(), 0, 1,
                            queue(), nullptr));
    CHECK(download<float>(x) == Floats{1, 1});
  }

  TEST_CASE("empty sizes succeed, a zero factor hides NaN, overlaps are refused, and half needs no extension") {
    const cl::Buffer nan = upload(Floats{std::numeric_limits<float>::quiet_NaN()});
    const cl::Buffer c = upload(Floats{3});
    cl::Event done;
    CHECK_DONE(CLBlastSaxpy(0, 1, nullptr, 0, back, nullptr, 0, 1, queue(), &done()));
    CHECK_DONE(done.wait());
    CHECK_DONE(CLBlastSaxpyBatched(1, nullptr, c(), nullptr, 1, c(), nullptr, 1, 0, queue(), nullptr));
    CHECK_DONE(
        CLBlastSgemm(columns, plain, plain, 1, 1, 1, 0, nan(), 0, 1, nan(), 0, 1, 2, c(), 0, 1, queue(), nullptr));
    CHECK(CLBlastSgemm(columns, plain, plain, 1, 1, 1, 1, c(), 0, 1, nan(), 0, 1, 0, c(), 0, 1, queue(), nullptr) ==
          CLBlastInvalidMatrixC);
    CHECK(download<float>(c) == Floats{6});

    const cl::Buffer halves = upload(std::vector{FloatToHalf(1.5F)});
    CHECK_DONE(CLBlastHscal(1, FloatToHalf(-3), halves(), 0, 1, queue(), nullptr));
    CHECK(HalfToFloat(download<cl_half>(halves)[0]) == -4.5F);
  }

  TEST_CASE("null pointers, strange enumerators and huge numbers get a status code") {
    const cl::Buffer x = upload(Floats{1, 2, 3, 4});
    const cl::Buffer y = upload(Floats{1, 2, 3, 4});
    cl_command_queue none = nullptr;
    CHECK(CLBlastSscal(1, 2, x(), 0, 1, nullptr, nullptr) == CLBlastInvalidCommandQueue);
    CHECK(CLBlastSscal(1, 2, x(), 0, 1, &none, nullptr) == CLBlastInvalidCommandQueue);
    CHECK(CLBlastSaxpyBatched(1, nullptr, x(), nullptr, 1, y(), nullptr, 1, 1, queue(), nullptr) ==
          CLBlastInvalidValue);
    CHECK(CLBlastSaxpyBatched(1, nullptr, x(), nullptr, 1, y(), nullptr, 1, back, queue(), nullptr) ==
          CLBlastInvalidBatchCount);
    CHECK(CLBlastSGemmTempBufferSize(columns, plain, plain, 1, 1, 1, 0, 1, 0, 1, 0, 1, queue(), nullptr) ==
          CLBlastInvalidValue);
    CHECK(CLBlastOverrideParameters(device()(), nullptr, CLBlastPrecisionSingle, 0, nullptr, nullptr) ==
          CLBlastInvalidValue);
    CHECK(static_cast<int>(CLBlastFillCache(nullptr)) == CL_INVALID_DEVICE);
    for (const int layout : {0, 100, 103}) {
      CHECK(clblast::Omatcopy(static_cast<clblast::Layout>(layout), clblast::Transpose::kNo, 1, 1, 1.0F, x(), 0, 1, y(),
                              0, 1, queue()) == clblast::StatusCode::kInvalidValue);
    }
    CHECK(CLBlastSscal(back, 2, x(), 0, 1, queue(), nullptr) == CLBlastInvalidDimension);
    CHECK(CLBlastiSamax(back, y(), 0, x(), 3, back, queue(), nullptr) == CLBlastInvalidDimension);
    CHECK(CLBlastiSamax(back / 16, y(), 0, x(), 3, back, queue(), nullptr) == CLBlastInsufficientMemoryX);
    for (const size_t huge : {back / 4, back / 2, back / 2 + 1, back / 2 + 2, back - 4}) {
      CAPTURE(huge);
      CHECK(CLBlastSscal(3, 2, x(), 3, huge, queue(), nullptr) == CLBlastInsufficientMemoryX);
      CHECK(CLBlastSscal(2, 2, x(), huge, back, queue(), nullptr) == CLBlastInsufficientMemoryX);
      CHECK(CLBlastScnrm2(1, y(), huge, x(), 0, 1, queue(), nullptr) == CLBlastInsufficientMemoryScalar);
    }
    CHECK(download<float>(x) == download<float>(y));
  }

  TEST_CASE("threads share contexts, each with queues of its own, while the cache is cleared") {
    const std::array contexts{cl::Context(device()), cl::Context(device())};
    const cl_command_queue_properties disorder =
        device().getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    std::vector<std::future<bool>> threads;
    for (int thread = 0; thread < 6; ++thread) {
      threads.push_back(std::async(std::launch::async, [&, thread] {
        bool right = true;
        for (int call = 1; call <= 10; ++call) {
          const auto value = static_cast<float>(thread * 10 + call);
          right &= sum_on_new_queue(contexts[thread % 2], value, thread < 4 ? 0 : disorder) == value;
          if (thread == 0 && call == 5) right &= CLBlastClearCache() == CLBlastSuccess;
        }
        return right;
      }));
    }
    for (std::future<bool>& thread : threads) CHECK(thread.get());
  }

  /// A driver may drop the references of finished work a little later.
  template <class Count>
  bool falls_to(cl_uint expected, const Count& count) {
    for (int wait = 0; wait < 500 && count() != expected; ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return count() == expected;
  }

  TEST_CASE("no queue is held, a new one is cheap, and ClearCache lets go of the context") {
    const cl::Context context(device());
    const auto context_count = [&] { return context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(); };
    const cl_uint before = context_count();
    auto quickest = std::chrono::steady_clock::duration::max();
    for (int round = 0; round < 20; ++round) {
      const cl::CommandQueue own(context, device());
      const auto queue_count = [&] { return own.getInfo<CL_QUEUE_REFERENCE_COUNT>(); };
      const cl_uint unused = queue_count();
      {
        Floats values(1U << 18U, 1);
        const cl::Buffer x(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data());
        const cl::Buffer sum(context, CL_MEM_READ_WRITE, sizeof(float));
        cl_command_queue handle = own();
        const auto start = std::chrono::steady_clock::now();
        CHECK_DONE(CLBlastSasum(values.size(), sum(), 0, x(), 0, 1, &handle, nullptr));
        quickest = std::min(quickest, std::chrono::steady_clock::now() - start);
        own.finish();
      }
      REQUIRE(falls_to(unused, queue_count));
    }
    CHECK(std::chrono::duration<double, std::milli>(quickest).count() < 1);
    CHECK_DONE(CLBlastClearCache());
    CHECK(falls_to(before, context_count));
  }

  TEST_CASE("a queue that waits for the program holds up no other") {
    const cl::Context context = kgen::test::context();
    const cl::CommandQueue waiting(context, device());
    cl::UserEvent gate(context);
    const std::vector<cl::Event> gates{gate};
    const cl::Buffer x = upload(Floats(1U << 18U, 2));
    const cl::Buffer sum = upload(Floats{0});
    cl_command_queue handle = waiting();
    waiting.enqueueBarrierWithWaitList(&gates);
    CHECK_DONE(CLBlastSasum(1U << 18U, sum(), 0, x(), 0, 1, &handle, nullptr));
    std::future<float> other = std::async(std::launch::async, [&] { return sum_on_new_queue(context, 3); });
    CHECK(other.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
    gate.setStatus(CL_COMPLETE);
    waiting.finish();
    CHECK(other.get() == 3);
    CHECK(download<float>(sum) == Floats{1U << 19U});
  }

  TEST_CASE("a routine still works while the program exits") {
    const kgen::test::CommandResult child =
        kgen::test::run_command("MALLOC_PERTURB_=165 " + kgen::test::this_program() + " '--test-case=sums at exit'");
    CHECK(child.status == 0);
    CHECK(child.out.find("The mean at exit is 5") != std::string::npos);
  }
}

TEST_SUITE("child") {
  TEST_CASE("sums at exit") {
    const cl::Context context = kgen::test::context();
    // It runs after the destructors of the statics that are made later.
    REQUIRE(std::atexit([] {
              const float mean = sum_on_new_queue(kgen::test::context(), 5);
              std::ios::sync_with_stdio(false);  // so the text is lost if the library keeps std::cout from its end
              std::cout << "The mean at exit is " << mean;
            }) == 0);
    CHECK(sum_on_new_queue(context, 3) == 3);
  }
}

#undef CHECK_DONE

}  // namespace clblast_library
