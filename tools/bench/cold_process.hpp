// A contender that runs in a process of its own, whose caches start empty.
#pragma once

#include <filesystem>
#include <string>

#include "harness.hpp"

namespace bench {

/// Runs kgen-bench with these arguments and `--first-call-of NAME`, and reports what its first contender measured.
/// The drivers' caches are empty folders. So is kgen's, unless `program_cache` names another.
Contender in_cold_process(const Session& session, const std::string& name, const std::string& arguments,
                          const std::filesystem::path& program_cache = {});

}  // namespace bench
