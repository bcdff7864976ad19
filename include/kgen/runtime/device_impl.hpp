// The bodies of device.hpp: the program cache, and the checks of a launch.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "kgen/runtime/device.hpp"
#include "kgen/runtime/program_cache.hpp"
#include "kgen/runtime/weak_cache.hpp"

namespace kgen::detail {

KGEN_DETAIL_BODY BuiltKernel::BuiltKernel(const EntryPoint& entry) : signature(entry) {}
KGEN_DETAIL_BODY BuiltKernel::~BuiltKernel() = default;

KGEN_DETAIL_BODY std::shared_ptr<const Device> shared_device(RawHandle context, RawHandle device,
                                                             Callback<std::shared_ptr<const Device>()> make) {
  return find_living<const Device>(std::pair(context, device), make);
}

KGEN_DETAIL_BODY bool load_or_compile(const DeviceInfo& device, const Source& source, const BuildOptions& options,
                                      Callback<void(const std::string&)> load,
                                      Callback<std::string(const Source&, bool)> compile) {
  check_limits(device, source, options.check_local_bytes);
  const auto load_edited = [&](const std::string& binary) {
    load(options.edit_binary ? options.edit_binary(binary) : binary);
  };
  const CacheSlot slot(device, source, options);
  if (slot.load_with(load_edited)) return true;
  // NVIDIA's driver has a cache of its own, which knows a source by its text, and would miss an edited header.
  Source fresh = source;
  if (!is_self_contained(source.text, source.build_options))
    fresh.text += "\n// " + std::to_string(std::random_device()()) + "\n";
  const std::string binary = compile(fresh, slot.is_enabled() || options.edit_binary);
  slot.store(binary);
  if (options.edit_binary) load_edited(binary);
  return false;
}

KGEN_DETAIL_BODY RawHandle launch_once(const Device& device, RawHandle queue, const Source& source,
                                       const HostArguments& arguments, const Grid& grid, RawHandle buffer) {
  HostArguments placed = arguments;
  put_scratch(placed, buffer);
  return launch_checked(device, queue, *device.build(source, {}).kernels[0], std::move(placed), grid);
}

// A source promises its compiler that buffers are aligned, and that `restrict` ones are separate. A launch that broke
// either promise would crash or compute rubbish.

inline void check_alignments(const BuiltKernel& kernel, const HostArguments& given) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Argument& argument = kernel.entry().arguments[i];
    const std::size_t alignment = std::min(argument.alignment, kernel.limits.widest_access);
    if (!is_buffer(argument) || alignment <= 1) continue;
    const std::int64_t address = kernel.address_of(given[i].handle());
    if (static_cast<std::uint64_t>(address) % alignment == 0) continue;
    throw ArgumentError("argument " + std::to_string(i) + " '" + argument.name + "' of kernel '" + kernel.entry().name +
                        "' " + misalignment_text(address, alignment));
  }
}

/// C's rule: what a `restrict` pointer reaches may be shared only if nothing writes it.
inline bool must_lie_apart(const Argument& a, const Argument& b) {
  return is_buffer(a) && is_buffer(b) && (a.restricted || b.restricted) && (a.writable || b.writable);
}

inline void check_restrict(const BuiltKernel& kernel, const HostArguments& given) {
  const std::vector<Argument>& arguments = kernel.entry().arguments;
  if (std::none_of(arguments.begin(), arguments.end(), [](const Argument& each) { return each.restricted; })) return;
  std::vector<MemorySpan> spans(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_buffer(arguments[i])) continue;
    spans[i] = kernel.span_of(given[i].handle());
    for (std::size_t j = 0; j < i; ++j) {
      if (!must_lie_apart(arguments[j], arguments[i]) || !spans[j].meets(spans[i])) continue;
      throw ArgumentError("kernel '" + kernel.entry().name + "' is given the same memory for '" + arguments[j].name +
                          "' and '" + arguments[i].name + "', but '" + arguments[arguments[j].restricted ? j : i].name +
                          "' is restrict, and the kernel writes that memory");
    }
  }
}

inline void check_local_memory(const BuiltKernel& kernel, const HostArguments& given, const DeviceInfo& device) {
  // NVIDIA's driver runs more than it reports, and so does any that was trusted with a larger declaration.
  if (device.compute_capability > 0 || kernel.entry().local_bytes > device.local_bytes) return;
  std::size_t local_bytes = kernel.limits.local_bytes;
  for (const HostArgument& argument : given) local_bytes += argument.local_bytes();
  check_local_bytes(device, kernel.entry(), local_bytes);
}

KGEN_DETAIL_BODY RawHandle launch_checked(const Device& device, RawHandle queue, BuiltKernel& kernel,
                                          HostArguments arguments, const Grid& grid, ListView<RawHandle> wait_for) {
  const LaunchGeometry geometry = kernel.signature.checked(arguments, grid, device.info(), kernel.limits.work_items);
  if (geometry.is_empty()) return device.launch({queue, {}, wait_for});
  check_alignments(kernel, arguments);
  check_restrict(kernel, arguments);
  check_local_memory(kernel, arguments, device.info());
  const Launch launch{&kernel, geometry, std::move(arguments)};
  return device.launch({queue, ListView<Launch>::of(&launch, 1), wait_for, nullptr, WantedEvent::of_kernel});
}

}  // namespace kgen::detail
