// A way to compute a product, and the list in which every path offers its own.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "kgen/blas/gemm/estimate.hpp"
#include "kgen/blas/gemm/gpu_facts.hpp"
#include "kgen/blas/gemm/problem.hpp"
#include "kgen/blas/plan.hpp"
#include "kgen/tile/instruction.hpp"

namespace kgen::detail::blas {

/// A family, with its tile and its split-K.
struct GemmWay {
  GemmWay() = default;
  GemmWay(const GemmWay&) = default;
  GemmWay& operator=(const GemmWay&) = default;
  virtual ~GemmWay() = default;

  /// Tells it from the product's other ways of its kind.
  [[nodiscard]] virtual std::string name() const = 0;
  /// False, with nothing added, if it needs a row of matrix instructions that proves not to work.
  virtual bool add_launches(Plan& plan, const GemmProblem& gemm) const = 0;

  /// That row, if it has one.
  const MmaInstruction* row = nullptr;
};

class Offers {
 public:
  struct Offer {
    std::shared_ptr<const GemmWay> way;
    Work work;
  };

  /// There may be hundreds of offers, so only those that `wanted` accepts are kept.
  explicit Offers(Callback<bool(const Work&)> wanted, int failed = 0) : failed_rows(failed), wanted_(wanted) {}

  template <class Way>
  void add(const Way& way, const Work& work) {
    if (wanted_(work)) kept.push_back({std::make_shared<Way>(way), work});
  }

  /// How many of the best rows of matrix instructions to pass over.
  const int failed_rows;
  std::vector<Offer> kept;

 private:
  Callback<bool(const Work&)> wanted_;
};

/// The part of the work that does not depend on the way.
inline Work work_of(const Plan& plan, const GemmProblem& gemm, KernelKind kind) {
  const auto bytes = [](Index rows, Index columns, Index count, Type type) {
    return static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(count * bytes_of(type));
  };
  Work work{kind, gemm.type};
  work.cores = std::max(1, plan.device().compute_units / plan.engine().gpu_facts.units_in_core);
  work.matrix_bytes = bytes(gemm.m, gemm.k, gemm.count_of(gemm.a), gemm.type) +
                      bytes(gemm.k, gemm.n, gemm.count_of(gemm.b), gemm.type) +
                      bytes(gemm.m, gemm.n, gemm.batch, gemm.result_type());
  return work;
}

/// As `128x64x8`.
inline std::string shape_name(const std::vector<Index>& sides) {
  return joined(texts_of(sides, [](Index side) { return std::to_string(side); }), "x");
}

/// A multiply-add on the ordinary units, as so many of float's. The cores of an A100 or a V100, and AMD's, have half
/// as many of those units as the ones that the rates are from.
inline double multiply_add_weight(const Plan& plan, Type type) {
  const int capability = plan.device().compute_capability;
  const bool has_half = (capability >= 70 && capability <= 80) || plan.engine().gpu_facts.vendor == Vendor::amd;
  return static_cast<double>(bytes_of(type.arithmetic())) / 4 * (type.is_complex() ? 2 : 1) * (has_half ? 2 : 1);
}

}  // namespace kgen::detail::blas
