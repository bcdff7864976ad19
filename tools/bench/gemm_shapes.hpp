// The products that the project's targets are stated for.
#pragma once

#include <string>
#include <vector>

#include "harness.hpp"

namespace bench {

struct GemmWork {
  Shape shape;
  std::vector<std::string> ops;
  /// Products with the same group are summed up together.
  std::string group;
};

std::vector<GemmWork> standard_products(bool on_gpu, char precision);
/// The 243 distinct products of Baidu's DeepBench, from its lists for training and for inference.
std::vector<GemmWork> deepbench_products();

}  // namespace bench
