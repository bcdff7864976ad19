// Runs a script on the DSL without compiling it. The program is the one that its C++ describes, but its lines are those
// of the OpenCL C.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kgen/dsl/program.hpp"
#include "kgen/family/parameter.hpp"
#include "tools/import/term.hpp"

namespace kgen::tools::importer {

struct Scene {
  /// Parameters that are left out keep their values.
  Settings settings = {};
  /// If not empty, the other kernels are left out.
  std::string kernel = {};
  /// If not empty, the work-group of a kernel that asks for none.
  std::vector<std::size_t> group = {};
};

std::vector<Parameter> parameters_of(const Script& script);

/// Where the DSL refuses a shortened operand, the script's choice is changed to the one that spells its type out.
/// Throws DslError if that does not help.
Program rehearsed(const Script& script, const Scene& scene = {});

}  // namespace kgen::tools::importer
