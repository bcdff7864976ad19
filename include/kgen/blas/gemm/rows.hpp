// Which rows of the table of matrix instructions a Blas may use. They rely on more than OpenCL promises, and most have
// run on no card of ours. So a row must first get a small problem exactly right on the user's own device, in a context
// where a fault harms nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kgen/blas/plan.hpp"
#include "kgen/blas/search_cache.hpp"
#include "kgen/runtime/program_cache.hpp"
#include "kgen/tile.hpp"

namespace kgen::detail::blas {

/// A launch on one buffer, which starts with the workspace of two groups and ends with the results.
struct Trial {
  using Bytes = std::vector<std::uint8_t>;
  static constexpr int groups = 2;

  Source source;
  HostArguments arguments;
  Bytes memory = Bytes(std::size_t{groups} * Pipeline::workspace_bytes);
  Bytes expected;

  /// Appends `count` small whole numbers, and returns the first one's offset in elements.
  static Index append(Bytes& bytes, Type type, int count, Callback<int(int)> number) {
    const std::size_t start = bytes.size();
    bytes.resize(start + count * type.bytes());
    const auto store_if = [&](auto zero) {
      for (int i = 0; i < count && type == type_of<decltype(zero)>(); ++i) {
        const auto value = static_cast<decltype(zero)>(number(i));
        std::memcpy(&bytes[start + i * sizeof value], &value, sizeof value);
      }
    };
    [&](auto... zeros) { (store_if(zeros), ...); }(Half{}, BFloat16{}, Float8E4M3{}, Float8E5M2{}, std::int8_t{}, 0,
                                                   0.0F, 0.0);
    return static_cast<Index>(start / type.bytes());
  }

  [[nodiscard]] bool passes_on(const Device& device) const {
    Bytes results = memory;
    results.resize(memory.size() + expected.size());
    try {
      device.run_isolated(source, arguments, Grid::from({{"groups", groups}}), results.data(), results.size());
    } catch (const Error&) {
      return false;
    }
    return std::equal(expected.rbegin(), expected.rend(), results.rbegin());
  }
};

/// It throws ParameterError if the row's tiles cannot fit the device.
using MakeTrial = Trial (*)(const DeviceInfo& device, const MmaInstruction& row);

/// The process caches every verdict, and the program cache a pass. A failure may be a temporary lack of memory.
inline bool passes_trial(const Device& device, const Trial& trial) {
  static auto& verdicts = *new SearchCache<std::string, bool>;
  const DeviceInfo& info = device.info();
  Source record;
  record.text = "passed its trial:\n" + trial.source.text;
  return verdicts.find(cat({info.platform, "\n", info.name, "\n", info.driver, "\n", record.text}), [&] {
    if (CacheSlot(info, record, {}).load_with([](const std::string&) {})) return true;
    const bool passed = trial.passes_on(device);
    if (passed) CacheSlot(info, record, {}).store("passed");
    return passed;
  });
}

inline Instructions allowed_by_environment() {
  const std::string given = environment_variable("KGEN_TENSOR_CORES");
  const std::string word = in_lower_case(given);
  if (word.empty() || lists(" wgmma on 1 true yes ", word)) return Instructions::wgmma;
  if (word == "mma") return Instructions::mma;
  if (lists(" portable off 0 false no ", word)) return Instructions::portable;
  throw ArgumentError("KGEN_TENSOR_CORES is wgmma, mma or off, not '" + given + "'");
}

using Rows = std::vector<const MmaInstruction*>;

/// The best row of each architecture that the device has and the options allow, best first, without multiply-adds.
/// For floats these are the rows of TF32.
inline Rows permitted_rows(const DeviceInfo& device, const BlasOptions& options, Type operands) {
  const Instructions most = std::min(options.tensor_cores, allowed_by_environment());
  Rows rows;
  for (const MmaInstruction& row : mma_instructions()) {
    if (row.is_plain() || row.operand_type != operands || row.is_tf32 != (operands == f32)) continue;
    if (row.isa.permission() <= most && row.isa.is_on(device) &&
        &row == &mma_instruction(row.isa.architecture, operands))
      rows.push_back(&row);
  }
  return rows;
}

/// As `Plan::fits`, and false too if no tile fits the device.
inline bool fits_with_tiles(Plan& plan, Plan::AddLaunches add_launches) {
  try {
    return plan.fits(add_launches);
  } catch (const ParameterError&) {
    return false;
  }
}

inline std::shared_ptr<const Rows> rows_of(Engine& engine, Type operands) {
  return engine.state<SearchCache<Kind, std::shared_ptr<const Rows>>>().find(
      kind_of(operands), [&] { return std::make_shared<Rows>(permitted_rows(engine.info, engine.options, operands)); });
}

inline bool row_works(Engine& engine, const MmaInstruction& row, MakeTrial trial) {
  return engine.state<SearchCache<std::pair<const MmaInstruction*, std::uintptr_t>, bool>>().find(
      {&row, reinterpret_cast<std::uintptr_t>(trial)}, [&] {
        try {
          return passes_trial(engine.device(), trial(engine.info, row));
        } catch (const ParameterError&) {
          return false;
        }
      });
}

/// Offers `use` each permitted row that `suits` the work and passes its trial, until it returns true.
inline bool try_rows(Engine& engine, Type operands, MakeTrial trial, Callback<bool(const MmaInstruction&)> suits,
                     Callback<bool(const MmaInstruction&)> use) {
  const auto rows = rows_of(engine, operands);
  return std::any_of(rows->begin(), rows->end(), [&](const MmaInstruction* row) {
    return suits(*row) && row_works(engine, *row, trial) && use(*row);
  });
}

}  // namespace kgen::detail::blas
