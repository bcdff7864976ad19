// The bodies of call.hpp.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/call.hpp"
#include "kgen/blas/calls/extensions.hpp"
#include "kgen/blas/calls/level1.hpp"
#include "kgen/blas/calls/level2.hpp"
#include "kgen/blas/calls/level3.hpp"

namespace kgen::detail::blas {

KGEN_DETAIL_BODY std::shared_ptr<Engine> make_engine(const std::shared_ptr<const Device>& device,
                                                     std::shared_ptr<void> queue, const BlasOptions& options) {
  return std::make_shared<Engine>(device, std::move(queue), options);
}

KGEN_DETAIL_BODY std::shared_ptr<Engine> engine_on(const Engine& parent, const Device& device,
                                                   std::shared_ptr<void> queue) {
  if (&device != &parent.device())
    throw ArgumentError("on", "queue", Cause::other, "belongs to another context or device than this Blas");
  return std::make_shared<Engine>(parent, std::move(queue));
}

KGEN_DETAIL_BODY std::shared_ptr<Engine> engine_without_events(const std::shared_ptr<Engine>& parent) {
  return parent->rehearsal != nullptr ? parent : std::make_shared<Engine>(*parent, WantedEvent::none);
}

KGEN_DETAIL_BODY void rehearse(const Engine& parent, Callback<void(const std::shared_ptr<Engine>&)> calls) {
  Rehearsal rehearsal;
  const auto engine = std::make_shared<Engine>(parent, nullptr);
  engine->rehearsal = &rehearsal;
  // It has no queue, so a copy that outlives this refuses every call.
  const std::shared_ptr<Engine> ends(engine.get(), [](Engine* ended) { ended->rehearsal = nullptr; });
  do {
    calls(engine);
  } while (!rehearsal.build(parent.kernels()));
}

KGEN_DETAIL_BODY std::shared_ptr<const PreparedEpilogue> prepare_epilogue(Engine& engine, Type type,
                                                                          const Epilogue& epilogue, Location where) {
  return std::make_shared<PreparedEpilogue>(engine.kernels(), type, epilogue, where);
}

KGEN_DETAIL_BODY Choice last_choice(const Engine& engine) {
  const BuiltFamily* latest = engine.latest;
  return latest != nullptr ? latest->choice : Choice{};
}

KGEN_DETAIL_BODY const EntryPoint& last_kernel(const Engine& engine) {
  return engine.latest.load()->entries[0]->entry();
}

KGEN_DETAIL_BODY void force(Engine& engine, const Choice& choice) { engine.forced.emplace(choice); }

KGEN_DETAIL_BODY std::vector<std::string> tunable_families(Engine& engine, const std::string& routine, Type precision) {
  if (routine == "axpy" || routine == "gemv") return {routine};
  if (routine == "ger") return {"rank-update"};
  if (routine == "omatcopy") return {"matrix-copy"};
  if (routine != "gemm") return {};
  if (Plan(engine).on_cpu()) return {"gemm-cpu"};
  if (precision.is_complex()) return {"gemm-pipelined", as_reals_family};
  const auto any = [](const MmaInstruction&) { return true; };
  if (tensor_cores_serve(engine, precision) && try_rows(engine, precision, gemm_trial, any, any))
    return {"gemm-tensor", "gemm-pipelined"};
  return {"gemm-pipelined"};
}

KGEN_DETAIL_BODY std::vector<NamedWork> gemm_ways(Engine& engine, Type type, Op op_a, Op op_b, Index m, Index n,
                                                  Index k) {
  const auto rows = [](Index count) { return MatrixOperand{{}, 0, count}; };
  const GemmProblem gemm{type, op_a,   op_b, m, n, k, 1, rows(op_a == Op::none ? m : k), rows(op_b == Op::none ? k : n),
                         0,    rows(m)};
  Plan plan(engine);
  std::vector<NamedWork> ways;
  for (const auto& [way, work] : all_offers(plan, gemm, offer_all))
    ways.push_back({cat({facts_of(work.kind).name, " ", way->name()}), work});
  return ways;
}

KGEN_DETAIL_BODY void force_way(Engine& engine, Index place) { engine.forced_way = place; }

}  // namespace kgen::detail::blas
