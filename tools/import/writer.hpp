// Writes a script as a whole C++ program.
#pragma once

#include <string>

#include "tools/import/term.hpp"

namespace kgen::tools::importer {

std::string cpp_text(const Script& script);

}  // namespace kgen::tools::importer
