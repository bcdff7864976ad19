// Times products of random shapes on a device, each in several of its ways.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tools/tune/fit/times.hpp"
#include "tools/tune/routines.hpp"

namespace kgen::tools::fit {

/// Sides are even on a log scale. A third of the products have a few rows or columns, and two thirds are aligned.
inline Product random_product(std::mt19937_64& random, Type precision, bool on_gpu) {
  const auto between = [&](double least, double most) {
    return static_cast<std::size_t>(least * std::pow(most / least, static_cast<double>(random() >> 11U) * 0x1p-53));
  };
  const double longest = on_gpu ? 16384 : 4096;
  const double shortest = on_gpu ? 64 : 16;  // on smaller products, every way takes just the host's time
  for (;;) {
    std::vector<std::size_t> shape{between(2 * shortest, longest), between(16, longest), between(shortest, longest)};
    const std::size_t unit = random() % 3 == 0 ? 1 : 8;
    for (std::size_t& side : shape) side -= side % unit;
    if (random() % 3 == 0) shape[1] = between(1, 9);
    if (random() % 4 == 0) std::swap(shape[0], shape[1]);
    const auto [m, n, k] = std::tuple(shape[0], shape[1], shape[2]);
    if (std::max({m * n, m * k, n * k}) > (on_gpu ? 1U << 26U : 1U << 23U)) continue;
    if (m * n * k <= std::size_t{1} << (on_gpu ? 37U : 30U))
      return {precision, {"NT"[random() % 2], "NT"[random() % 2]}, shape};
  }
}

class Survey {
 public:
  /// No operand has more than `elements`.
  Survey(const cl::CommandQueue& queue, Type precision, std::size_t elements, std::mt19937_64& random)
      : queue_(queue),
        blas_(queue),
        random_(random),
        call_{"gemm", "", {}, gemm_operands({precision, {}, 0, 1, 1, 1}, "NN"), {}} {
    // A card runs faster on zeros than on real data.
    const cases::Numbers block = random_numbers(precision, std::min<std::size_t>(elements, 1 << 20));
    const std::size_t blocks = (elements + block.size() - 1) / block.size();
    for (int operand = 0; operand < 3; ++operand) {
      cl_int status = CL_SUCCESS;
      const cl::Buffer& buffer = call_.buffers.emplace_back(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE,
                                                            blocks * block.bytes(), nullptr, &status);
      for (std::size_t i = 0; i < blocks && status == CL_SUCCESS; ++i)
        status = queue.enqueueWriteBuffer(buffer, CL_TRUE, i * block.bytes(), block.bytes(), block.data());
      detail::check_status(status, "filling a buffer");
    }
  }

  /// Builds the products' kernels side by side, and times each way for a start.
  void add(const std::vector<Product>& products) {
    const std::size_t first = fields_.size();
    for (const Product& product : products) fields_.push_back({product, worth_timing(product)});
    blas_.prepare([&](const Blas& stand_in) {
      for (std::size_t i = first; i < fields_.size(); ++i) {
        for (const Entrant& entrant : fields_[i].entrants) enqueue(stand_in, fields_[i].product, entrant, 1);
      }
    });
    take_turns(first);
    const auto start = std::chrono::steady_clock::now();
    take_turns(first);
    owed_ += (std::chrono::steady_clock::now() - start) * later_turns;
  }

  /// About how long `finish` will take.
  [[nodiscard]] std::chrono::duration<double> owed() const { return owed_; }

  /// A way's best turn counts. These lie far apart, since other work may slow the host for many seconds.
  std::vector<Product> finish() {
    for (int turn = 0; turn < later_turns; ++turn) take_turns(0);
    std::vector<Product> products;
    products.reserve(fields_.size());
    for (const Field& field : fields_) products.push_back(field.product);
    return products;
  }

 private:
  struct Entrant {
    std::string name;
    std::int64_t place = 0;
    double cost = 0;
    double nanoseconds = 0;
    int calls = 1;
  };
  struct Field {
    Product product;
    std::vector<Entrant> entrants;
  };

  static constexpr int later_turns = 5;

  void take_turns(std::size_t first) {
    for (std::size_t i = first; i < fields_.size(); ++i) {
      for (Entrant& entrant : fields_[i].entrants) take_turn(fields_[i].product, entrant);
    }
  }

  /// Of each kind of kernel that is not far behind: the three that would be chosen first, the two others that look
  /// fastest, and three more that look good.
  std::vector<Entrant> worth_timing(const Product& product) {
    std::map<std::pair<detail::blas::KernelKind, bool>, std::vector<Entrant>> kinds;
    double least = HUGE_VAL;
    std::int64_t place = 0;
    for (const auto& [name, work] : product.ways(engine_of(blas_))) {
      const detail::blas::Rates& rates = facts_of(work.kind).rates;
      const double cost = cost_of(work, rates);
      kinds[{work.kind, work.type == product.precision}].push_back({name, place++, cost, nanoseconds(work, rates)});
      least = std::min(least, cost);
    }
    std::vector<Entrant> chosen;
    for (auto& [kind, all] : kinds) {
      const auto from = [&list = all](std::size_t rank) {
        return list.begin() + static_cast<std::ptrdiff_t>(std::min(rank, list.size()));
      };
      std::stable_sort(all.begin(), all.end(), [](const Entrant& a, const Entrant& b) { return a.cost < b.cost; });
      const double most = std::min(1.6 * all[0].cost, 4 * least);
      all.erase(std::find_if(all.begin(), all.end(), [&](const Entrant& each) { return each.cost > most; }), all.end());
      std::stable_sort(from(3), all.end(),
                       [](const Entrant& a, const Entrant& b) { return a.nanoseconds < b.nanoseconds; });
      std::shuffle(from(5), all.end(), random_);
      chosen.insert(chosen.end(), all.begin(), from(8));
    }
    return chosen;
  }

  /// False if the device cannot run it.
  bool enqueue(const Blas& blas, const Product& product, const Entrant& entrant, int calls) {
    call_.variant = product.variant;
    call_.shape = product.shape;
    const auto size = [&](std::size_t i) { return static_cast<int>(product.shape[i]); };
    call_.operands.layouts[0].ld = size(product.op(0) == Op::none ? 0 : 2);
    call_.operands.layouts[1].ld = size(product.op(1) == Op::none ? 2 : 1);
    call_.operands.layouts[2].ld = size(0);
    force_way(engine_of(blas), entrant.place);
    try {
      for (int call = 0; call < calls; ++call) call_.enqueue(blas);
      return true;
    } catch (const ParameterError&) {
      return false;
    }
  }

  /// As a program sees it: calls in a row, by the host's clock, after one that fills the caches.
  void take_turn(Product& product, Entrant& entrant) {
    const auto finish = [&] { detail::check_status(queue_.finish(), "waiting for a product"); };
    if (!enqueue(blas_, product, entrant, 1)) return;
    finish();
    const auto start = std::chrono::steady_clock::now();
    enqueue(blas_, product, entrant, entrant.calls);
    finish();
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    const double each = std::ceil(10 * taken.count() / entrant.calls) / 10;
    double& least = product.microseconds.try_emplace(entrant.name, each).first->second;
    least = std::min(least, each);
    entrant.calls = static_cast<int>(std::clamp(turn_microseconds_ / least, 1.0, 200.0));
  }

  cl::CommandQueue queue_;
  Blas blas_;
  std::mt19937_64& random_;
  RoutineCall call_;
  std::vector<Field> fields_;
  std::chrono::duration<double> owed_{};
  /// A CPU's times are the less steady.
  double turn_microseconds_ = device_info(queue_.getInfo<CL_QUEUE_DEVICE>()).is_gpu() ? 500 : 2000;
};

}  // namespace kgen::tools::fit
