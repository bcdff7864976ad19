// The catalogue, compiled once for all tools and tests.
#pragma once

#include <vector>

#include "kgen/kernels/family.hpp"

namespace kgen::tools {

const std::vector<Family>& catalogue();

}  // namespace kgen::tools
