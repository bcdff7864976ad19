// Tunes that family for five seconds, into the tuning file that the command line names, if any.
#include <iostream>
#include <kgen/opencl.hpp>
#include <kgen/tune.hpp>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "scale.hpp"

class ScaleTrial : public kgen::Trial {
 public:
  std::string device() override { return kgen::device_info(device_).name; }

  kgen::Candidate prepare(const kgen::Choice& choice, const std::vector<std::size_t>& shape) override {
    const kgen::Launcher kernel = kgen::Module(queue_, scale_family().generate(kgen::f32, choice.settings)).kernel();
    const std::size_t n = shape[0];
    const cl::Buffer x(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, n * sizeof(float));
    const auto run = [this, kernel, n, x](int calls) {
      for (int call = 0; call < calls; ++call) kernel(queue_, {n, -1.0F, x});
      queue_.finish();
    };
    const auto check = [this, run, n, x]() -> std::string {
      std::vector<float> values(n);
      std::iota(values.begin(), values.end(), 1.0F);
      queue_.enqueueWriteBuffer(x, CL_TRUE, 0, n * sizeof(float), values.data());
      run(1);
      queue_.enqueueReadBuffer(x, CL_TRUE, 0, n * sizeof(float), values.data());
      for (std::size_t i = 0; i < n; ++i) {
        if (values[i] != -static_cast<float>(i + 1)) return "x[" + std::to_string(i) + "] is wrong";
      }
      return "";
    };
    return {check, run};
  }

 private:
  cl::Device device_ = kgen::choose_device();
  cl::CommandQueue queue_ = kgen::make_queue(device_);
};

int main(int argc, char** argv) try {
  kgen::TuningJob job;
  job.routine = "scale";
  job.shape = {1 << 20};
  job.families = {scale_family()};
  job.open = [] { return std::make_unique<ScaleTrial>(); };  // runs in each worker

  kgen::TuningOptions options;
  options.budget_seconds = 5;
  options.progress = &std::cerr;
  if (argc > 1) options.file = argv[1];  // such as scale.json

  const kgen::TuningResult result = kgen::tune(job, options);
  for (const auto& [name, value] : result.best.choice.settings) std::cout << name << "=" << value << " ";
  std::cout << "is " << result.untuned_seconds / result.best.seconds << " times as fast as the defaults\n";
  return result.failed == 0 ? 0 : 1;
} catch (const kgen::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
