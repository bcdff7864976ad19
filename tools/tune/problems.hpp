// Inputs and right answers for kgen-tune. They are compiled apart, so that they are optimised in every build.
#pragma once

#include <string>
#include <vector>

#include "tools/common/cases/case.hpp"
#include "tools/common/cases/layout.hpp"

namespace kgen::tools {

/// A routine's operands, in the order of its arguments.
struct Operands {
  cases::Case problem;
  std::vector<cases::Matrix> layouts;
  cases::Number alpha;
  cases::Number beta;
};

// A request's seed 0 gives the plain problem. Any other adds offsets, gaps and a nonzero beta.
Operands gemm_operands(const cases::Request& request, const std::string& variant);
Operands gemv_operands(const cases::Request& request, const std::string& variant);
Operands ger_operands(const cases::Request& request, const std::string& variant);
Operands omatcopy_operands(const cases::Request& request, const std::string& variant);
Operands axpy_operands(const cases::Request& request, const std::string& variant);

cases::Numbers random_numbers(Type precision, std::size_t count);

bool has_kernel_problem(const std::string& family);
cases::Case kernel_problem(const std::string& family, const cases::Request& request);

std::string fault_in(const cases::Case& problem, const std::vector<cases::Numbers>& results);

}  // namespace kgen::tools
