// Names that OpenCL C or CUDA has taken, in the headers of clang, PoCL, Apple or NVRTC. All targets avoid these,
// so that a kernel's names do not vary. A dialect may add its own: see `Dialect::has_taken`.
#pragma once

#include <string_view>

#include "kgen/support/text.hpp"

namespace kgen::detail {

inline bool is_identifier(std::string_view name) {
  for (const char letter : name) {
    if (!is_word_letter(letter)) return false;
  }
  return !name.empty() && !is_digit(name[0]);
}

inline bool is_type_name(std::string_view name) {
  for (const std::string_view lanes : {"16", "2", "3", "4", "8"}) {
    if (ends_with(name, lanes)) {
      name.remove_suffix(lanes.size());
      break;
    }
  }
  return lists(" bool char uchar short ushort int uint long ulong half float double cfloat cdouble quad ", name);
}

/// Keywords, macros, and the functions that the printers call of their own accord.
inline bool is_keyword(std::string_view name) {
  return lists(
      " alignas alignof and and_eq asm auto bitand bitor break case catch char8_t char16_t char32_t class compl concept"
      " const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype default defined"
      " delete do dynamic_cast else enum explicit export extern false for friend goto if inline mutable namespace new"
      " noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
      " restrict return signed sizeof static static_assert static_cast struct switch template this thread_local throw"
      " true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq"
      " main kernel global local constant generic read_only write_only read_write uniform pipe vec_step complex"
      " imaginary size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t queue_t clk_event_t ndrange_t reserve_id_t"
      " image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t image3d_t kernel_exec"
      " barrier mem_fence printf select mad min max fmin fmax fminf fmaxf get_global_id get_local_id get_group_id"
      " get_global_size get_local_size get_num_groups threadIdx blockIdx blockDim gridDim warpSize dim3 atomicAdd"
      " atomicSub atomicExch atomicMin atomicMax atomicAnd atomicOr atomicXor atomicCAS NULL NAN INFINITY MAXFLOAT"
      " HUGE_VAL HUGE_VALF CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX"
      " INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX LLONG_MIN ULLONG_MAX M_E M_LOG2E M_LOG10E M_LN2 M_LN10"
      " M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 EOF BUFSIZ RAND_MAX assert errno stdin stdout"
      " stderr linux unix CL_VERSION_1_1 CL_VERSION_1_2 ALIGN4 ALIGN8 INTTYPE ATOMIC_FLAG_INIT ATOMIC_VAR_INIT"
      " MAX_WORK_DIM MAX_KERNEL_ARGS MAX_KERNEL_NAME_LENGTH IMG_RO_AQ IMG_RW_AQ IMG_WO_AQ va_arg va_copy va_end "
      "va_start"
      " as_size_t as_ptrdiff_t as_intptr_t as_uintptr_t ",
      name);
}

/// A name that nothing of the author's may have.
inline bool is_reserved(std::string_view name) {
  if (starts_with_any(name, {"kgen_", "__", "_cl_", "CL_", "CLK_", "FLT_", "DBL_", "HALF_", "FP_", "vload", "vstore",
                             "atomic_", "atom_", "POCL_", "LLVM_", "CLANG_", "SPIR_ADDRESS_", "cles_"}))
    return true;
  if (starts_with_any(name, {"cl_khr_", "cl_ext_", "cl_exp_", "cl_amd_", "cl_APPLE_", "cl_apple_", "cl_arm_",
                             "cl_clang_", "cl_img_", "cl_intel_", "cl_nv_", "cl_pocl_", "cl_qcom_", "cl_mem_"}))
    return true;
  if (starts_with(name, "convert_") && is_type_name(name.substr(8, name.find('_', 8) - 8))) return true;
  if (name.size() > 1 && name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z') return true;
  if (starts_with(name, "M_") &&
      (ends_with(name, "_F") || (ends_with(name, "_H") && is_keyword(name.substr(0, name.size() - 2)))))
    return true;
  return is_keyword(name) || is_type_name(starts_with(name, "as_") ? name.substr(3) : name);
}

/// `float5`, `int32` and `double4x4`, which OpenCL sets aside and Apple declares.
inline bool is_future_type(std::string_view name) {
  const std::size_t digit = name.find_first_of("123456789");
  if (digit == std::string_view::npos || !is_type_name(name.substr(0, digit))) return false;
  const std::string_view lanes = name.substr(digit);
  return lists(" 5 6 7 9 10 11 12 13 14 15 32 2x2 2x3 2x4 3x2 3x3 3x4 4x2 4x3 4x4 8x8 16x16 ", lanes);
}

/// A library function. A variable may hide one that the program does not call; a function or a macro may not.
inline bool is_library_function(std::string_view name) {
  if (starts_with_any(
          name, {"native_", "sub_group_", "work_group_", "get_sub_group_", "get_image_", "read_image", "write_image",
                 "async_work_group_", "half_recip", "half_divide", "intel_sub_group_", "memory_order", "memory_scope"}))
    return true;
  constexpr std::string_view functions =
      " abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi bitselect cbrt"
      " ceil clamp clock clz copysign cos cosh cospi cross ctz degrees distance div dot erf erfc erfinv exit exp exp10"
      " exp2 expm1 fabs fast_distance fast_length fast_normalize fdim floor fma fmod fract free frexp gamma"
      " get_global_offset get_work_dim hadd hypot ilogb index isequal isfinite isgreater isgreaterequal isinf isless"
      " islessequal islessgreater isnan isnormal isnotequal isordered isunordered j0 j1 jn ldexp length lgamma lgamma_r"
      " log log10 log1p log2 logb mad24 mad_hi mad_sat malloc maxmag memcpy memset minmag mix modf mul24 mul_hi nan"
      " nextafter norm normalize popcount pow pown powr prefetch radians rand random read_mem_fence remainder"
      " remquo rhadd rint rootn rotate round rsqrt shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt"
      " step sub_sat tan tanh tanpi tgamma time trunc upsample wait_group_events write_mem_fence y0 y1 yn"
      " dbg_print get_enqueued_local_size get_global_linear_id get_local_linear_id get_max_sub_group_size get_fence"
      " get_num_sub_groups get_enqueued_num_sub_groups get_default_queue enqueue_marker retain_event release_event"
      " create_user_event is_valid_event set_user_event_status capture_event_profiling_info is_valid_reserve_id"
      " ndrange_1D ndrange_2D ndrange_3D dot_acc_sat ";
  // Apple has a macro such as make_float2 for each vector.
  const std::string_view made = starts_with(name, "make_") ? name.substr(5) : "";
  if ((is_type_name(made) && is_digit(made.back())) || made == "float3_SPI" || is_future_type(name)) return true;
  if (starts_with(name, "half_")) name.remove_prefix(5);
  return lists(functions, name) || (ends_with(name, "f") && lists(functions, name.substr(0, name.size() - 1)));
}

/// A word that the printers put after a dot or inside a pragma or an attribute, where a macro would replace it.
inline bool is_unsafe_as_macro(std::string_view name) {
  const bool named_lanes = name.size() <= 4 && name.find_first_not_of("xyzw") == std::string_view::npos;
  const bool numbered_lanes =
      name.size() > 1 && name[0] == 's' && name.find_first_not_of("0123456789ABCDEF", 1) == std::string_view::npos;
  return named_lanes || numbered_lanes || lists(" unroll promote_to_registers reqd_work_group_size aligned ", name);
}

}  // namespace kgen::detail
