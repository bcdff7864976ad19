#include "cold_process.hpp"

#include <memory>
#include <nlohmann/json.hpp>

#include "kgen/golden/shell.hpp"

namespace bench {
namespace {

/// Read before OpenCL starts, since the loader that comes with CUDA cuts this list short in place.
const std::string drivers = kgen::detail::environment_variable("OCL_ICD_FILENAMES");

}  // namespace

Contender in_cold_process(const Session& session, const std::string& name, const std::string& arguments,
                          const std::filesystem::path& program_cache) {
  using kgen::detail::golden::shell_word;
  const auto answer = std::make_shared<nlohmann::json>();
  const auto run = [=, device = session.device().getInfo<CL_DEVICE_NAME>()] {
    const kgen::detail::golden::Scratch scratch;
    std::string command = "env -u KGEN_CACHE KGEN_CACHE_DIR=" +
                          shell_word(program_cache.empty() ? scratch.folder() / "programs" : program_cache);
    for (const char* cache : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "XDG_CACHE_HOME"})
      command += std::string(" ") + cache + "=" + shell_word(scratch.folder() / cache);
    if (!drivers.empty()) command += " OCL_ICD_FILENAMES=" + shell_word(drivers);
    command += " " + shell_word(std::filesystem::read_symlink("/proc/self/exe")) + " " + arguments +
               " --json --device " + shell_word(device) + " --first-call-of " + shell_word(name);
    *answer = nlohmann::json::parse(scratch.run(command))["results"][0]["contenders"][0];
  };
  Contender contender{name, run, [] {}, [answer] { return answer->at("error").get<double>(); }};
  contender.seconds = [answer] { return answer->at("seconds").get<double>(); };
  contender.note_after_run = [answer] { return answer->at("note").get<std::string>(); };
  return contender;
}

}  // namespace bench
