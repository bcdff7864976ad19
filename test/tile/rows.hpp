// Which rows of the table a test can run, and small tilings for them.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kgen/kernels/ml/tiling.hpp"
#include "on_hopper_model.hpp"
#include "support/data.hpp"
#include "support/runner.hpp"

namespace tile_test {

using namespace kgen;
using namespace kgen::ml_kernels;
using namespace kgen::test;

inline bool device_has(const MmaInstruction& row) {
  return row.isa.is_on == nullptr || row.isa.is_on(on_cuda() ? cuda::device_info(0) : device());
}

/// The instruction itself if the device has it, and otherwise its emulation.
inline MmaInstruction runnable(const MmaInstruction& row) { return device_has(row) ? row : row.emulated(); }
inline MmaInstruction runnable(const std::string& name) { return runnable(mma_instruction(name)); }

/// PoCL takes seconds to optimise a kernel that has many barriers. Oclgrind is slow on any that is not optimised,
/// but cannot run the instruction that its optimiser makes of a reversal of bits.
inline Runner runner_for(const Program& program, Style style = Style::readable, bool reverses_bits = false) {
  Source source = generate(program, target(style));
  if (on_oclgrind() ? reverses_bits : !wide_grid() && !must_optimise()) source.build_options += " -cl-opt-disable";
  return Runner(source);
}

inline constexpr int groups = 2;

/// A pipeline's kernel, which is launched in two groups if it leaves their number open. PTX that the device lacks runs
/// on the host's model.
class Built {
 public:
  Built(const Program& program, const MmaInstruction& row, Style style = Style::readable) {
    if (row.isa.is_ptx && !row.isa.is_emulated && !device_has(row)) {
      model_.emplace(generate(program, {Language::cuda, style}));
      return;
    }
    runner_.emplace(runner_for(program, style, row.isa.has_tma && row.operand_type == f64));
  }

  void run(const std::vector<RunArgument>& arguments) const {
    model_ ? model_->run(arguments, Grid::from({{"groups", groups}}))
           : runner_.value().run("", arguments, Grid::from({{"groups", groups}}));
  }

 private:
  std::optional<Runner> runner_;
  std::optional<OnHopperModel> model_;
};

inline std::vector<std::uint8_t> workspace() { return std::vector<std::uint8_t>(groups * Pipeline::workspace_bytes); }

/// Calls `body(T{})` with the host's type.
template <class Body>
void with_host_type(Type type, const Body& body) {
  if (type == f16) return body(Half{});
  if (type == bf16) return body(BFloat16{});
  if (type == f8_e4m3) return body(Float8E4M3{});
  if (type == f8_e5m2) return body(Float8E5M2{});
  if (type == f32) return body(float{});
  if (type == f64) return body(double{});
  if (type == i8) return body(std::int8_t{});
  body(int{});
}

}  // namespace tile_test
