// Checks a routine's arguments, and turns them into column-major operands.
#pragma once

#include <CL/opencl.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "kgen/blas/arguments.hpp"
#include "kgen/blas/operand.hpp"
#include "kgen/ir/error.hpp"

namespace kgen::detail::blas {

enum class Use { read, written };

/// Every message is "ROUTINE: ARGUMENT ...", with CBLAS's name for the argument.
class ArgumentChecks {
 public:
  ArgumentChecks(const char* routine, cl_context context, std::size_t element_bytes)
      : routine_(routine), context_(context), element_bytes_(element_bytes) {}

  [[noreturn]] void refuse(const std::string& argument, const std::string& cause) const {
    throw ArgumentError(std::string(routine_) + ": " + argument + " " + cause);
  }

  /// The same checks, for a buffer of another type.
  [[nodiscard]] ArgumentChecks of_elements(std::size_t bytes) const {
    ArgumentChecks other = *this;
    other.element_bytes_ = bytes;
    return other;
  }

  /// `last` is the type's last enumerator.
  template <class Enum>
  void enumerator(const char* name, Enum value, Enum last) const {
    if (value < Enum{} || value > last) {
      refuse(name, "is " + std::to_string(static_cast<int>(value)) + ", which is none of its type's enumerators");
    }
  }

  void layout(Layout value) {
    enumerator("layout", value, Layout::row_major);
    row_major_ = value == Layout::row_major;
  }

  void size(const char* name, Index value) const {
    if (value < 0) refuse(name, negative(value));
  }

  /// `rows` and `columns` are those of the matrix as the caller stores it.
  [[nodiscard]] MatrixOperand matrix(const char* name, const BlasMatrix& given, Index rows, Index columns,
                                     Use use) const {
    return batch(name, alone(given), rows, columns, 1, use);
  }

  [[nodiscard]] MatrixOperand batch(const char* name, const BlasBatch& given, Index rows, Index columns, Index count,
                                    Use use) const {
    const auto [length, lines] = row_major_ ? std::pair(columns, rows) : std::pair(rows, columns);
    const Index ld = given.ld;
    const Index stride = count > 1 ? Index{given.stride} : 0;
    if (ld < std::max<Index>(1, length)) {
      refuse(std::string("ld") + name, "is " + std::to_string(ld) + ", but must be at least " +
                                           std::to_string(std::max<Index>(1, length)) + " for a " +
                                           (row_major_ ? "row" : "column") + "-major matrix of " +
                                           std::to_string(rows) + " x " + std::to_string(columns));
    }
    if (stride < 0) refuse(std::string(name) + "_stride", negative(stride));
    const bool empty = length == 0 || lines == 0 || count == 0;
    const Index one = empty ? 0 : reach(lines, ld, length);
    const bool apart = empty || count == 1 || stride >= one || (stride >= length && ld >= reach(count, stride, length));
    if (use == Use::written && !apart) {
      refuse(std::string(name) + "_stride", "is " + std::to_string(stride) + ", so the matrices of the batch, of " +
                                                std::to_string(one) + " elements each, overlap");
    }
    const Memory where = memory(name, given.buffer, given.offset, empty ? 0 : reach(count, stride, one), use);
    return {where, given.offset, lines > 1 ? ld : std::min(ld, round_up(length, widest_vector)), stride};
  }

  /// Only axpy's x may have an increment of 0.
  [[nodiscard]] VectorOperand vector(const char* name, const BlasVector& given, Index length, Use use,
                                     bool may_repeat = false) const {
    const Index inc = given.inc;
    if (inc == 0 && !may_repeat) refuse(std::string("inc") + name, "is 0");
    const Index step = inc >= 0 ? inc : inc < -too_many ? too_many : -inc;
    const Index extent = length == 0 ? 0 : reach(length, step, 1);
    const Memory where = memory(name, given.buffer, given.offset, extent, use);
    if (length <= 1) return {where, given.offset, 1};
    return {where, given.offset + (inc < 0 ? extent - 1 : 0), inc};
  }

  [[nodiscard]] MatrixOperand packed(const char* name, const BlasPacked& given, Index n) const {
    const Index extent = n < std::numeric_limits<std::int32_t>::max() ? n * (n + 1) / 2 : too_many;
    return {memory(name, given.buffer, given.offset, extent, Use::written), given.offset, 0, 0};
  }

  /// A product in place would read what it has written. Only a common first element is sure to be shared.
  template <class Checked>
  void apart(const char* output_name, const Checked& output, const char* input_name, const Checked& input) const {
    if (output.memory.handle != input.memory.handle || output.offset != input.offset) return;
    refuse(output_name, std::string("starts where ") + input_name + " does, but a product cannot work in place");
  }

 private:
  /// Stands for every count that no buffer holds.
  static constexpr Index too_many = Index{1} << 61;
  /// The ld of a single column means nothing and may be huge, so it is cut down to a multiple of this.
  static constexpr Index widest_vector = 16;

  static std::string negative(Index value) { return "is " + std::to_string(value) + ", and cannot be negative"; }

  /// The elements from the first of `count` runs, `step` apart, to the end of the last.
  static Index reach(Index count, Index step, Index run) {
    Index start = 0;
    if (__builtin_mul_overflow(count - 1, step, &start) || start >= too_many || run >= too_many) return too_many;
    return std::min(too_many, start + run);
  }

  template <class Info>
  static bool query(cl_mem handle, cl_mem_info what, Info& info) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): one of the answers is a handle
    return clGetMemObjectInfo(handle, what, sizeof(Info), &info, nullptr) == CL_SUCCESS;
  }

  [[nodiscard]] Memory memory(const char* name, AnyBuffer buffer, Index offset, Index extent, Use use) const {
    if (offset < 0) refuse(std::string(name) + "_offset", negative(offset));
    cl_mem handle = buffer.handle();
    if (extent == 0) return {handle};
    std::size_t bytes = 0;
    cl_mem_flags flags = 0;
    cl_context context = nullptr;
    if (handle == nullptr || !query(handle, CL_MEM_SIZE, bytes) || !query(handle, CL_MEM_FLAGS, flags) ||
        !query(handle, CL_MEM_CONTEXT, context)) {
      refuse(name, "is not a buffer");
    }
    if (context != context_) refuse(name, "is a buffer of another context than the queue's");
    if (use == Use::written && (flags & CL_MEM_READ_ONLY) != 0) refuse(name, "is written, but is CL_MEM_READ_ONLY");
    if (use == Use::read && (flags & CL_MEM_WRITE_ONLY) != 0) refuse(name, "is read, but is CL_MEM_WRITE_ONLY");
    const auto held = static_cast<Index>(bytes / element_bytes_);
    if (extent > held - offset) {
      refuse(name, "is too small: it holds " + std::to_string(held) + " elements of " + std::to_string(element_bytes_) +
                       " bytes, and the call needs " + (extent < too_many ? std::to_string(extent) : "over 2^61") +
                       " from offset " + std::to_string(offset));
    }
    return {handle, (flags & CL_MEM_USE_HOST_PTR) == 0};
  }

  const char* routine_;
  cl_context context_;
  std::size_t element_bytes_;
  bool row_major_ = false;
};

}  // namespace kgen::detail::blas
