// Six kernels that are not BLAS, each checked against the host and timed beside a twin in plain OpenCL C.
//
//   example-gallery [--large] [NAME ...]     Without --large the problems are small, and the times say little.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "histogram.hpp"
#include "image_filter.hpp"
#include "prefix_sum.hpp"
#include "quantised_matvec.hpp"
#include "softmax.hpp"
#include "stencil.hpp"

int main(int argc, char** argv) try {
  using namespace gallery;
  const std::map<std::string, void (*)(const Contest&)> examples = {
      {"histogram", run_histogram},   {"image_filter", run_image_filter},
      {"prefix_sum", run_prefix_sum}, {"quantised_matvec", run_quantised_matvec},
      {"softmax", run_softmax},       {"stencil", run_stencil}};
  bool large = false;
  std::vector<std::string> chosen;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word == "--large") {
      large = true;
    } else if (examples.count(word) > 0) {
      chosen.push_back(word);
    } else {
      std::fprintf(stderr, "unknown argument '%s'. Give --large, or any of these:\n", word.c_str());
      for (const auto& example : examples) std::fprintf(stderr, "  %s\n", example.first.c_str());
      return 2;
    }
  }
  const cl::Device device = kgen::choose_device();
  const Contest contest(kgen::make_queue(device), kgen::device_info(device), large);
  std::printf("%s\n", contest.device.name.c_str());
  for (const auto& [name, run] : examples) {
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), name) > 0) run(contest);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
