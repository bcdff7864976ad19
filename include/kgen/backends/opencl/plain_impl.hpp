// The bodies of plain.hpp.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kgen/backends/opencl/plain.hpp"
#include "kgen/backends/ptx/assembler.hpp"
#include "kgen/backends/ptx/deferred.hpp"
#include "kgen/backends/ptx/nvidia_driver.hpp"
#include "kgen/runtime/program_cache.hpp"
#include "kgen/support/environment.hpp"
#include "kgen/support/text.hpp"

namespace kgen::detail {

KGEN_DETAIL_BODY void read_capabilities(DeviceInfo& info, const std::string& version, const std::string& extensions,
                                        const std::string& features) {
  // "OpenCL 3.0", and then whatever the vendor likes.
  const auto major = std::find_if(version.begin(), version.end(), is_digit);
  if (major != version.end()) info.opencl_major = *major - '0';
  info.extensions = words_of(extensions);
  constexpr std::size_t version_bytes = 4;  // each feature is a cl_name_version
  constexpr std::size_t name_bytes = 64;
  for (std::size_t at = version_bytes; info.opencl_major >= 3 && at < features.size(); at += version_bytes + name_bytes)
    add_once(info.extensions, features.substr(at, std::min(name_bytes, features.find('\0', at) - at)));
  info.has_double = info.has_extension("cl_khr_fp64");
}

inline bool device_matches(const DeviceInfo& device, std::size_t index, const std::string& wanted) {
  if (wanted == "gpu") return device.is_gpu();
  if (wanted == "cpu") return device.type == DeviceType::cpu;
  // Longer numbers are parts of names, as in "4090".
  if (is_short_number(wanted, 2)) return std::stoul(wanted) == index;
  const bool pocl = device.platform == "Portable Computing Language";
  const std::string words = device.name + '\n' + device.vendor + '\n' + device.platform + (pocl ? "\npocl" : "");
  return in_lower_case(words).find(wanted) != std::string::npos;
}

KGEN_DETAIL_BODY std::size_t pick_device(std::size_t count, Callback<DeviceInfo(std::size_t)> describe,
                                         const std::string& selector) {
  if (count == 0) {
    throw DeviceError(
        "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to run on the CPU "
        "(on Debian and Ubuntu: apt install pocl-opencl-icd)");
  }
  std::vector<DeviceInfo> devices;
  for (std::size_t i = 0; i < count; ++i) devices.push_back(describe(i));
  const std::string given = selector.empty() ? environment_variable("KGEN_DEVICE") : selector;
  const std::string wanted = in_lower_case(trimmed(given));
  for (const bool gpus_only : {true, false}) {
    for (std::size_t i = 0; i < count; ++i) {
      if ((devices[i].is_gpu() || !gpus_only) && device_matches(devices[i], i, wanted)) return i;
    }
  }
  std::string message =
      "no OpenCL device matches '" + given + (selector.empty() ? "' (from KGEN_DEVICE)" : "'") + ". The devices are:";
  for (std::size_t i = 0; i < count; ++i)
    message += "\n  " + std::to_string(i) + ": " + devices[i].name + " (" + devices[i].platform + ")";
  throw DeviceError(message);
}

inline void check_features(const DeviceInfo& device, const Source& source) {
  for (const std::string& extension : source.extensions) {
    if (extension == "cl_khr_fp64") {
      if (!device.has_double) throw DeviceError(device.name + " has no double precision (cl_khr_fp64)");
    } else if (!device.has_extension(extension)) {
      throw DeviceError(device.name + " lacks the extension " + extension);
    }
  }
  for (const EntryPoint& entry : source.entries) {
    for (const Argument& argument : entry.arguments) {
      if (argument.kind != ArgumentKind::image || device.has_images) continue;
      throw DeviceError(device.name + " has no images, and kernel '" + entry.name + "' takes one");
    }
  }
}

KGEN_DETAIL_BODY void build_for_opencl(const DeviceInfo& device, const Source& source, const BuildOptions& options,
                                       BuiltProgram& built, Callback<void(const std::string&)> load,
                                       Callback<std::string(const Source&, bool)> compile) {
  require_language(source, Language::opencl);
  check_features(device, source);
  const bool for_hopper = has_deferred_ptx(source.text);
  if (for_hopper && device.compute_capability != 90)
    throw DeviceError(device.name + " lacks the wgmma instruction set, which only NVIDIA's Hopper GPUs have");
  check_tensor_maps(device, source);
  if (!for_hopper) {
    built.from_cache = load_or_compile(device, source, options, load, compile);
    return;
  }
  const auto finished = [&](const std::string& binary) {
    if (!is_machine_code(binary))
      return options.edit_binary ? options.edit_binary(retargeted(binary)) : retargeted(binary);
    if (options.edit_binary) throw BuildError("edit_binary takes PTX");  // so the source is compiled again
    return binary;
  };
  // The edited PTX must be assembled in any case. If that is done here, the cache can keep the result. Options are for
  // the driver to pass on.
  const auto compile_and_assemble = [&](const Source& fresh, bool wants_binary) {
    std::string ptx = compile(fresh, wants_binary);
    if (options.edit_binary || !source.build_options.empty() || !options.cache || cache_mode() != CacheMode::disk)
      return ptx;
    try {
      std::string code = assembled_for_hopper(retargeted(ptx));
      load(code);
      return code;
    } catch (const Error&) {
      return ptx;
    }
  };
  // Code for sm_90a may declare all of a compute unit's local memory, which is more than the driver reports.
  built.from_cache = load_or_compile(device, source, {options.cache, false, finished}, load, compile_and_assemble);
  for (const std::shared_ptr<BuiltKernel>& kernel : built.kernels) kernel->limits.local_bytes = 0;
}

}  // namespace kgen::detail
