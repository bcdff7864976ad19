// What a warm call costs the host, beside the driver's own share: setting as many arguments, and one enqueue.
#include "blas_contender.hpp"
#include "data.hpp"

namespace bench::host_time_suite {
namespace {

constexpr std::size_t side = 16;

/// A kernel with the arguments of another, which only writes 1 to each output, launched through the C API.
class BareLaunch {
 public:
  BareLaunch(const Session& session, const kgen::EntryPoint& like)
      : queue_(session.queue()), arguments_(like.arguments), output_(session, 1) {
    kgen::Program program;
    kgen::Builder& k = program.kernel("bare", kgen::WorkGroup{1});
    for (const kgen::Argument& argument : arguments_) {
      if (argument.kind == kgen::ArgumentKind::scalar) {
        k.scalar(argument.name, kgen::u8.vector(static_cast<int>(argument.bytes)));
      } else {
        k.output(argument.name, kgen::f32)[0] = 1;
      }
    }
    kernel_ = cl::Kernel(kgen::Module(queue_, kgen::generate(program)).program(), "bare");
  }

  void enqueue(cl_event* done) const {
    const cl_ulong2 zeros{};
    for (cl_uint i = 0; i < arguments_.size(); ++i) {
      const bool scalar = arguments_[i].kind == kgen::ArgumentKind::scalar;
      const void* value = scalar ? static_cast<const void*>(&zeros) : &output_.buffer()();
      clSetKernelArg(kernel_(), i, scalar ? arguments_[i].bytes : sizeof(cl_mem), value);
    }
    const std::size_t one = 1;
    check_status(clEnqueueNDRangeKernel(queue_(), kernel_(), 1, nullptr, &one, &one, 0, nullptr, done), "a launch");
  }

  [[nodiscard]] double error() const { return std::abs(output_[0] - 1); }

 private:
  cl::CommandQueue queue_;
  std::vector<kgen::Argument> arguments_;
  DeviceArray<float> output_;
  cl::Kernel kernel_;
};

/// `call` takes its output, which starts as `initial`.
void compare(const Session& session, const kgen::Blas& blas, const std::string& routine, const Random<float>& initial,
             const Samples& samples, const std::function<void(const cl::Buffer&)>& call) {
  call(DeviceArray<float>(session, initial).buffer());
  const BareLaunch bare(session, last_kernel(engine_of(blas)));
  const DeviceArray<float> output(session, initial);
  Comparison comparison{"host-time", 's', routine, Unit::host_time, 1, tolerance<float>(side)};
  comparison.group = "host-time " + routine;
  add_kgen(
      comparison, session, blas, [&] { call(output.buffer()); }, [&] { return samples.error(output); });
  const auto error = [&] { return bare.error(); };
  comparison.contenders.push_back(session.on_queue(
      "bare", [&] { bare.enqueue(nullptr); }, error));
  comparison.contenders.push_back(session.on_queue(
      "bare+event", [&] { bare.enqueue(&cl::Event()()); }, error));
  session.compare(comparison);
}

void compare_routines(const Session& session, const kgen::Blas& blas, const std::string& how) {
  const Random<float> host(side * side, 1);
  const DeviceArray<float> a(session, host);
  const Samples doubled(side, 1, [&](std::size_t i, std::size_t) { return 2.0 * host[i]; });
  compare(session, blas, "axpy" + how, host, doubled, [&](const cl::Buffer& y) {
    blas.axpy<float>(side, 1, {a.buffer(), 0, 1}, {y, 0, 1});
  });

  const Samples squared(side, side, [&](std::size_t i, std::size_t j) {
    double sum = 0;
    for (std::size_t p = 0; p < side; ++p) sum += double{host[p * side + i]} * host[j * side + p];
    return sum;
  });
  compare(session, blas, "gemm" + how, host, squared, [&](const cl::Buffer& c) {
    const kgen::BlasMatrix factor{a.buffer(), 0, side};
    blas.gemm<float>(kgen::Layout::col_major, kgen::Op::none, kgen::Op::none, side, side, side, 1, factor, factor, 0,
                     {c, 0, side});
  });
}

void run(const Session& session) {
  const kgen::Blas blas(session.queue(), session.blas_options());
  compare_routines(session, blas, "");
  compare_routines(session, blas.without_events(), " without events");
}

const Suite suite("host-time", "The host's time for a warm call, beside a bare enqueue with as many arguments", run);

}  // namespace
}  // namespace bench::host_time_suite
