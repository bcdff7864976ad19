// The routines that kgen-tune knows, and how it calls each through kgen::Blas.
#pragma once

#include <complex>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "kgen/blas.hpp"
#include "kgen/family/typed_text.hpp"
#include "tools/tune/problems.hpp"

namespace kgen::tools {

using Sizes = std::vector<std::size_t>;

struct Routine {
  std::string name;
  /// As a user writes its shape: `MxNxK`.
  std::string sizes;
  /// The first is the default.
  std::vector<std::string> variants;
  Sizes gpu_shape;
  Sizes cpu_shape;
  Operands (*operands)(const cases::Request& request, const std::string& variant);
};

inline const std::vector<Routine>& routines() {
  static const std::vector<Routine> all{
      {"gemm", "MxNxK", {"NN", "NT", "TN", "TT"}, {4096, 4096, 4096}, {1024, 1024, 1024}, gemm_operands},
      {"gemv", "MxN", {"N", "T"}, {8192, 8192}, {2048, 2048}, gemv_operands},
      {"ger", "MxN", {""}, {8192, 8192}, {2048, 2048}, ger_operands},
      {"omatcopy", "MxN", {"T", "N"}, {8192, 8192}, {2048, 2048}, omatcopy_operands},
      {"axpy", "N", {""}, {1U << 25U}, {1U << 22U}, axpy_operands},
  };
  return all;
}

inline const Routine& gemm_routine() { return routines()[0]; }

/// `advice` ends the refusal of a shape that is too large.
inline Sizes checked_shape(const std::string& text, const Routine& routine, const std::string& advice = "") {
  Sizes shape = detail::parse_shape(text);
  const std::size_t rank = routine.gpu_shape.size();
  if (shape.size() == 1) shape.resize(rank, shape[0]);
  if (shape.size() != rank)
    throw ArgumentError("the shape of " + routine.name + " is " + routine.sizes + ", not " + text);
  constexpr std::size_t most_elements = std::size_t{1} << 28U;  // the host holds several copies of each matrix
  for (std::size_t i = 0; i < rank; ++i) {
    if (shape[i] * (rank == 1 ? 1 : shape[(i + 1) % rank]) <= most_elements) continue;
    throw ArgumentError("the shape " + text + " has an operand past the limit of 2^28 elements" + advice);
  }
  return shape;
}

/// One problem, with its buffers on the device.
struct RoutineCall {
  std::string routine;
  std::string variant;
  Sizes shape;
  Operands operands;
  std::vector<cl::Buffer> buffers;

  void enqueue(const Blas& blas) const {
    const Type precision = operands.problem.precision;
    if (precision == f32) return enqueue_as<float>(blas);
    if (precision == f64) return enqueue_as<double>(blas);
    if (precision == f16) return enqueue_as<Half>(blas);
    if (precision == bf16) return enqueue_as<BFloat16>(blas);
    if (precision == complex_f32) return enqueue_as<std::complex<float>>(blas);
    return enqueue_as<std::complex<double>>(blas);
  }

 private:
  template <class T>
  static auto scalar(cases::Number value) {
    if constexpr (type_of<T>().is_complex()) {
      return T(value);
    } else {
      return static_cast<std::conditional_t<std::is_same_v<T, double>, double, float>>(value.real());
    }
  }

  [[nodiscard]] Op op(std::size_t i) const { return variant[i] == 'T' ? Op::transpose : Op::none; }
  [[nodiscard]] BlasVector vector(std::size_t i) const { return {buffers[i], operands.layouts[i].offset, 1}; }
  [[nodiscard]] BlasMatrix matrix(std::size_t i) const {
    return {buffers[i], operands.layouts[i].offset, operands.layouts[i].ld};
  }

  template <class T>
  void enqueue_as(const Blas& blas) const {
    constexpr Layout layout = Layout::col_major;
    const auto alpha = scalar<T>(operands.alpha);
    const auto beta = scalar<T>(operands.beta);
    if (routine == "gemm") {
      blas.gemm<T>(layout, op(0), op(1), shape[0], shape[1], shape[2], alpha, matrix(0), matrix(1), beta, matrix(2));
    } else if (routine == "gemv") {
      blas.gemv<T>(layout, op(0), shape[0], shape[1], alpha, matrix(0), vector(1), beta, vector(2));
    } else if (routine == "omatcopy") {
      blas.omatcopy<T>(layout, op(0), shape[0], shape[1], alpha, matrix(0), matrix(1));
    } else if (routine == "axpy") {
      blas.axpy<T>(shape[0], alpha, vector(0), vector(1));
    } else if constexpr (type_of<T>().is_complex()) {
      blas.geru<T>(layout, shape[0], shape[1], alpha, vector(0), vector(1), matrix(2));
    } else {
      blas.ger<T>(layout, shape[0], shape[1], alpha, vector(0), vector(1), matrix(2));
    }
  }
};

}  // namespace kgen::tools
