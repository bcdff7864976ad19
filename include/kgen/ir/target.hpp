// What to print for: the language, the style, and the quirks of the compiler that will read it.
#pragma once

#include <array>
#include <string>

#include "kgen/ir/source.hpp"
#include "kgen/support/text.hpp"

namespace kgen {

enum class Style {
  readable,  // named constants, `#pragma unroll` loops and register arrays
  expanded,  // constants folded, those loops unrolled, those arrays turned into scalars
};

/// Where an OpenCL device's sub-group functions come from.
enum class SubGroupApi {
  khr,    // the extension cl_khr_subgroups
  core,   // OpenCL C 3.0's feature __opencl_c_subgroups
  intel,  // the extension cl_intel_subgroups, which has shuffles of its own and works in OpenCL C 1.2
};

namespace detail {

enum class Vendor { other, amd, arm, intel, nvidia, qualcomm };

/// From CL_DEVICE_VENDOR.
inline Vendor vendor_named(const std::string& name) {
  const std::string vendor = in_lower_case(name);
  const auto mentions = [&](const char* word) { return vendor.find(word) != std::string::npos; };
  if (mentions("nvidia")) return Vendor::nvidia;
  if (mentions("amd") || mentions("advanced micro devices")) return Vendor::amd;
  if (mentions("intel")) return Vendor::intel;
  if (mentions("qualcomm")) return Vendor::qualcomm;
  return vendor == "arm" || starts_with(vendor, "arm ") ? Vendor::arm : Vendor::other;
}

struct SubGroupApiFacts {
  SubGroupApi api;
  int least_opencl_major;
  const char* extension;
  const char* shuffle_extension;
  const char* shuffle;
};

/// In the order of the enum, which is that of preference.
inline constexpr std::array<SubGroupApiFacts, 3> sub_group_apis{{
    {SubGroupApi::khr, 2, "cl_khr_subgroups", "cl_khr_subgroup_shuffle", "sub_group_shuffle"},
    {SubGroupApi::core, 3, "__opencl_c_subgroups", "cl_khr_subgroup_shuffle", "sub_group_shuffle"},
    {SubGroupApi::intel, 1, "cl_intel_subgroups", "cl_intel_subgroups", "intel_sub_group_shuffle"},
}};

}  // namespace detail

struct Target {
  Language language = Language::opencl;
  Style style = Style::readable;
  /// Print `multiply_add` as `mad()`, not as `a * b + c`.
  bool use_mad = false;
  /// Mark helper functions `inline`.
  bool inline_helpers = false;
  /// Put `__attribute__` before `__kernel`. Some compilers accept only the other order.
  bool attribute_first = false;
  /// Print `reqd_work_group_size`, or CUDA's launch bounds.
  bool require_work_group_size = true;
  /// What an OpenCL device has. The other languages always have warps.
  SubGroups sub_groups = SubGroups::none;
  /// Build a source that uses cl_khr_subgroups as OpenCL C 3.0, not 2.0. Any other source is OpenCL C 1.2.
  bool opencl_3 = false;
  /// How to reach sub-groups that are `khr` or `khr_shuffle`.
  SubGroupApi sub_group_api = SubGroupApi::khr;
  /// Let a pointer variable move along global memory. Otherwise it stays, and a new variable holds the offset from it.
  bool moving_pointers = true;
  /// In OpenCL, compute the indices that follow from a work-item's ids as `long`, which PoCL vectorises better.
  bool wide_ids = false;
  /// If not 0, every kernel asks for sub-groups of this size, with `intel_reqd_sub_group_size`.
  int intel_sub_group_size = 0;
  /// An NVIDIA device's, as 10 * major + minor. 0 if it is another's, or not known.
  int compute_capability = 0;
  /// The lanes of a warp: 32 or 64. Where the device chooses the size of its sub-groups, the search for races tries
  /// this.
  int warp_size = 32;
  /// Put `#line` before each statement, so that the device's compiler names the author's file and line.
  bool line_directives = false;
  /// In OpenCL, hold a complex vector as one vector of reals, and not as a struct. A CPU is several times faster so.
  bool complex_as_reals = false;

  /// The defaults for a device, from its CL_DEVICE_VENDOR and whether it is a GPU.
  static Target for_vendor(const std::string& vendor_name, bool is_gpu = true) {
    using detail::Vendor;
    const Vendor vendor = detail::vendor_named(vendor_name);
    const Vendor gpu = is_gpu ? vendor : Vendor::other;
    Target target;
    target.use_mad = gpu == Vendor::amd || gpu == Vendor::qualcomm;
    target.inline_helpers = vendor == Vendor::nvidia || vendor == Vendor::arm || vendor == Vendor::qualcomm;
    target.require_work_group_size = vendor != Vendor::qualcomm;
    target.moving_pointers = gpu != Vendor::intel;
    target.complex_as_reals = !is_gpu;
    if (gpu == Vendor::arm) target.style = Style::expanded;
    if (gpu == Vendor::nvidia) target.sub_groups = SubGroups::warps;
    return target;
  }
};

namespace detail {

/// No target's warps are narrower.
inline constexpr int least_warp_size = 32;

inline SubGroups sub_groups_of(const Target& target) {
  return facts_of(target.language).always_has_warps ? SubGroups::warps : target.sub_groups;
}

}  // namespace detail

}  // namespace kgen
