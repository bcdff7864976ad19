// Runs kgen's checks on an imported file.
#pragma once

#include <string>
#include <vector>

#include "kgen/passes/doubts.hpp"
#include "tools/import/rehearsal.hpp"

namespace kgen::tools::importer {

struct Findings {
  /// Each `reason` is in OpenCL's terms.
  std::vector<Undecided> mistakes;
  std::vector<Undecided> doubts;
  std::size_t kernels = 0;
};

/// Puts each statement with a mistake inside `unchecked`, with a comment, so that the script then generates.
Findings check(Script& script, const Scene& scene = {});

/// `FILE:LINE: CHECK: reason`.
std::string finding_text(const Undecided& finding);

}  // namespace kgen::tools::importer
