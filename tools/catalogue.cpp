#include "tools/catalogue.hpp"

#include "kgen/kernels/catalogue.hpp"

const std::vector<kgen::Family>& kgen::tools::catalogue() {
  static const std::vector<Family> families = kernels::catalogue();
  return families;
}
