// A matrix product as the paths receive it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "kgen/blas/operand.hpp"
#include "kgen/blocks/gemm_epilogue.hpp"

namespace kgen::detail::blas {

/// The code at the end of a product. The default adds nothing.
struct Fusion {
  /// It takes the rows and columns of the column-major problem. Null if there is none.
  const Epilogue* code = nullptr;
  /// Tells its kernels from those of other epilogues.
  std::uint64_t variant = 0;
  ListView<HostArgument> arguments = {};

  [[nodiscard]] bool has_body() const { return code != nullptr && code->body; }
  [[nodiscard]] const Epilogue& epilogue() const {
    static const Epilogue& none = *new Epilogue;
    return code != nullptr ? *code : none;
  }
};

/// C = alpha * op(A) * op(B) + beta * C for each matrix of a batch: column-major, checked, and not empty. When beta is
/// 0, C must not be read. Real types never have `Op::conjugate_transpose`.
struct GemmProblem {
  Type type;
  Op op_a = Op::none;
  Op op_b = Op::none;
  Index m = 0;
  Index n = 0;
  Index k = 0;
  Scalar alpha = 1;
  MatrixOperand a;
  MatrixOperand b;
  Scalar beta = 0;
  MatrixOperand c;
  Index batch = 1;
  /// The caller's matrices are row-major, so A and B have changed places, and this C's rows are the caller's columns.
  bool mirrored = false;
  Fusion fusion = {};
  /// It holds the parts of complex numbers, to which BlasOptions::float_math does not apply.
  bool is_part_of_complex = false;

  /// How many different matrices an operand has.
  [[nodiscard]] Index count_of(const MatrixOperand& matrix) const { return matrix.stride == 0 ? 1 : batch; }
  [[nodiscard]] Type result_type() const { return fusion.epilogue().result.value_or(type); }

  /// A kernel's own arguments, those of its `counts` that are above 1, and then those that its GemmResult declares.
  [[nodiscard]] HostArguments with_result(std::initializer_list<HostArgument> first,
                                          std::initializer_list<int> counts = {}) const {
    const std::initializer_list<HostArgument> result = {
        scalar_argument(type, alpha), scalar_argument(type, beta), c.memory, c.offset, c.ld, c.stride};
    HostArguments all;
    all.reserve(first.size() + counts.size() + result.size() + fusion.arguments.size());
    all.insert(all.end(), first);
    for (const int count : counts) {
      if (count > 1) all.emplace_back(count);
    }
    all.insert(all.end(), result);
    all.insert(all.end(), fusion.arguments.begin(), fusion.arguments.end());
    return all;
  }

  /// Whether an `int` may fail to hold a size, or the index of an element in or near one of the matrices.
  [[nodiscard]] bool needs_long_indices() const {
    constexpr Index tile_overhang = 512;
    const auto reach = [&](const MatrixOperand& matrix, Index columns) {
      return static_cast<double>(matrix.offset + (batch - 1) * matrix.stride + tile_overhang) +
             static_cast<double>(columns + tile_overhang) * static_cast<double>(matrix.ld);
    };
    return std::max({reach(a, op_a == Op::none ? k : m), reach(b, op_b == Op::none ? n : k), reach(c, n)}) >= 0x1p31;
  }
};

}  // namespace kgen::detail::blas
