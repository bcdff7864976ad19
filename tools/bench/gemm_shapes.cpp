#include "gemm_shapes.hpp"

#include <cmath>
#include <random>

namespace bench {
namespace {

using Sizes = std::initializer_list<std::size_t>;

/// Ten shapes, the same on every machine: each size is a multiple of `step`, log-uniform between the bounds.
std::vector<Shape> seeded_shapes(std::size_t least, std::size_t most, std::size_t step) {
  std::mt19937 random(1);  // its output is fixed by the standard; that of the distributions is not
  const auto size = [&] {
    const double fraction = static_cast<double>(random()) * 0x1p-32;
    const double growth = static_cast<double>(most) / static_cast<double>(least);
    return static_cast<std::size_t>(static_cast<double>(least) * std::pow(growth, fraction)) / step * step;
  };
  std::vector<Shape> shapes(10);
  for (Shape& shape : shapes) shape = {size(), size(), size()};
  return shapes;
}

std::vector<Shape> every_shape_of(Sizes ms, Sizes ns, Sizes ks) {
  std::vector<Shape> shapes;
  for (const std::size_t m : ms) {
    for (const std::size_t k : ks) {
      for (const std::size_t n : ns) shapes.push_back({m, n, k});
    }
  }
  return shapes;
}

struct WorkList {
  std::vector<GemmWork> work;

  void add(const std::string& group, const std::vector<std::string>& ops, const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) work.push_back({shape, ops, group});
  }
};

}  // namespace

std::vector<GemmWork> standard_products(bool on_gpu, char precision) {
  WorkList list;
  const auto add_cube = [&](std::size_t size) {
    const Shape cube{size, size, size};
    list.add(cube.text(), {"NN", "NT", "TN", "TT"}, {cube});
  };
  if (!on_gpu) {
    add_cube(1024);
    list.add("awkward shapes", {"NN"}, {{1000, 1000, 1000}, {1023, 1025, 1021}, {1211, 877, 949}, {2000, 2000, 64}});
    list.add("narrow shapes", {"NN", "TN"}, every_shape_of({2048}, {1, 4, 16, 64}, {2048}));
    return list.work;
  }
  add_cube(precision == 'c' || precision == 'z' ? 2048 : 4096);
  if (precision == 's') {
    list.add("awkward shapes", {"NN"},
             {{256, 256, 256},
              {1024, 1024, 1024},
              {4097, 4095, 4093},
              {4096, 16, 4096},
              {128, 128, 65536},
              {8192, 8192, 64},
              {128, 128, 128, 1000}});
    list.add("seeded shapes", {"NN"}, seeded_shapes(64, 8192, 1));
  }
  if (precision == 'd') {
    list.add("awkward shapes", {"NN"}, {{1000, 1000, 1000}, {3001, 2999, 3003}});
    list.add("awkward shapes", {"NT"}, {{8000, 8000, 128}});
  }
  if (precision == 'h') {
    add_cube(8192);
    list.add("seeded shapes", {"TN"}, seeded_shapes(256, 8192, 8));
    const Sizes tokens = {1, 8, 32, 128, 512};
    list.add("layers of a language model", {"TN"}, every_shape_of({14336}, tokens, {4096}));
    list.add("layers of a language model", {"TN"}, every_shape_of({4096}, tokens, {14336}));
  }
  return list.work;
}

std::vector<GemmWork> deepbench_products() {
  WorkList list;
  const auto add = [&](const std::vector<std::string>& ops, Sizes ms, Sizes ns, Sizes ks) {
    list.add("DeepBench", ops, every_shape_of(ms, ns, ks));
  };
  const std::vector<std::string> forward = {"NN"};
  const std::vector<std::string> both_ways = {"NN", "TN"};
  const Sizes plain_states = {1760, 2048, 2560, 4096};
  for (const std::size_t state : plain_states) {
    add(both_ways, {state}, {16, 32, 64, 128, 7000}, {state});
    add({"NT"}, {state}, {7133}, {state});
  }
  add(both_ways, {5124}, {9124}, plain_states);
  add(both_ways, {35}, {8457}, plain_states);
  add(forward, {35, 5124}, {700, 1500}, {2048, 2560});
  // A gated recurrent layer has three rows for each element of its state.
  for (const std::size_t state : {1024, 1536, 2048, 2560, 2816}) {
    add(both_ways, {3 * state}, {16, 32, 24000, 48000}, {state});
    add(forward, {3 * state}, {1, 2, 4, 1500, 3000, 6000}, {state});
  }
  for (const std::size_t state : {1024, 2560}) add(both_ways, {3 * state}, {64, 128}, {state});
  add({"NT"}, {3072}, {7435}, {1024});
  add({"NT"}, {7680}, {5481}, {2560});
  const Sizes outputs = {512, 1024};
  add(both_ways, outputs, {24000, 48000}, {1536, 2048, 2560, 2816});
  add(forward, outputs, {1500, 3000, 6000}, {1536, 2048, 2560, 2816});
  add(both_ways, outputs, {8, 16}, {500000});
  add({"NN", "NT"}, outputs, {16, 32}, {512});
  add(forward, outputs, {1, 2, 4}, {512, 500000});
  add(both_ways, {1024}, {700}, {512});
  add(forward, {3072}, {1, 1500}, {128});
  add(forward, {128}, {1}, {1024, 1408});
  list.add("DeepBench", forward,
           {{64, 1, 1216}, {128, 1500, 1280}, {176, 1500, 1408}, {4224, 1500, 176}, {4224, 1, 128}});
  return list.work;
}

}  // namespace bench
