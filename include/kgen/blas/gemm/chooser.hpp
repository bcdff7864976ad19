// Chooses among all the ways to compute a product, by their estimated times.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kgen/blas/gemm/cpu.hpp"
#include "kgen/blas/gemm/gpu.hpp"
#include "kgen/blas/gemm/narrow.hpp"
#include "kgen/blas/gemm/tensor.hpp"
#include "kgen/blas/gemm/tuned_rates.hpp"

namespace kgen::detail::blas {

inline Rates rates_of(Engine& engine, Type type, KernelKind kind) {
  return engine.state<SearchCache<std::pair<Kind, KernelKind>, Rates>>().find(
      {kind_of(type), kind}, [&] { return tuned_rates(engine.options.tuning, engine.info.name, type, kind); });
}

/// Adds the ways that the plan allows.
using OfferWays = void (*)(Plan&, const GemmProblem&, Offers&);

/// The ways that run one family on the product as it stands.
inline void offer_kernels(Plan& plan, const GemmProblem& gemm, Offers& offers) {
  offer_tensor_cores(plan, gemm, offers);
  if (bytes_of(gemm.type) == 1) return;
  offer_gemv(plan, gemm, offers);
  if (!offer_pipelined(plan, gemm, offers)) offer_cpu(plan, gemm, offers);
}

/// It has no way if none is offered.
inline Offers::Offer fastest(Plan& plan, const GemmProblem& gemm, OfferWays offer, int failed_rows = 0) {
  double least = std::numeric_limits<double>::infinity();
  std::optional<std::pair<Type, KernelKind>> rated;
  Rates rates;
  const auto improves = [&](const Work& work) {
    if (rated != std::pair(work.type, work.kind)) rates = rates_of(plan.engine(), work.type, work.kind);
    rated = {work.type, work.kind};
    const double cost = cost_of(work, rates);
    return cost < std::exchange(least, std::min(least, cost));
  };
  Offers offers(improves, failed_rows);
  offer(plan, gemm, offers);
  return offers.kept.empty() ? Offers::Offer{} : offers.kept.back();
}

inline std::vector<Offers::Offer> all_offers(Plan& plan, const GemmProblem& gemm, OfferWays offer) {
  const auto any = [](const Work&) { return true; };
  Offers offers(any);
  offer(plan, gemm, offers);
  return std::move(offers.kept);
}

/// Adds the launches of the fastest way that works. False if the plan allows none.
inline bool plan_fastest(Plan& plan, const GemmProblem& gemm, OfferWays offer) {
  const Index forced = gemm.is_part_of_complex ? -1 : plan.engine().forced_way;
  const auto facts = [](const MatrixOperand& matrix) { return 2 * matrix.alignment() + flag(matrix.stride == 0); };
  for (int failed_rows = 0;; ++failed_rows) {
    const auto search = [&] {
      if (forced < 0) return fastest(plan, gemm, offer, failed_rows).way;
      // After a failure the offers are others, in other places.
      if (failed_rows > 0 || &plan.device() != &plan.engine().info)
        throw ParameterError("this way of multiplying does not work on " + plan.device().name);
      return all_offers(plan, gemm, offer).at(forced).way;
    };
    const std::shared_ptr<const GemmWay> way =
        plan.is_tuned() ? search()
                        : plan.engine().state<ModelCache<std::shared_ptr<const GemmWay>, 20>>().find(
                              {gemm.m,
                               gemm.n,
                               gemm.k,
                               gemm.batch,
                               static_cast<Index>(kind_of(gemm.type)),
                               bytes_of(gemm.result_type()),
                               flag(gemm.op_a == Op::none),
                               flag(gemm.op_b == Op::none),
                               facts(gemm.a),
                               facts(gemm.b),
                               facts(gemm.c),
                               flag(gemm.alpha.imag() == 0),
                               flag(gemm.beta.imag() == 0),
                               flag(gemm.fusion.code != nullptr) + flag(gemm.fusion.has_body()),
                               flag(gemm.is_part_of_complex),
                               plan.scratch_left(u8),
                               static_cast<Index>(plan.device().max_work_group_size),
                               static_cast<Index>(plan.device().local_bytes),
                               failed_rows,
                               forced},
                              search);
    if (!way) return false;
    if (way->add_launches(plan, gemm)) return true;
  }
}

}  // namespace kgen::detail::blas
