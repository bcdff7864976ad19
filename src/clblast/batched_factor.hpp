// A or B of GemmBatched. There alone CLBlast takes an ld that is shorter than a line, so that a program can slide a
// window over a signal. BLAS does not, so such matrices are first written out in full.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "src/clblast/arguments.hpp"

namespace kgen::drop_in {

/// The vectors or matrices of a batch, which share a buffer and an increment or ld.
struct AtOffsets {
  cl_mem buffer;
  const size_t* offsets;
  size_t step;

  [[nodiscard]] BlasMatrix matrix(size_t item) const { return {buffer, offsets[item], step}; }
};

/// Each matrix has `lines` columns, or in a row-major call rows, of `length` elements.
struct BatchedFactor {
  const char* name;
  AtOffsets given;
  size_t length;
  size_t lines;
  cl::Buffer copies = {};

  [[nodiscard]] BlasMatrix matrix(size_t item) const {
    return copies() == nullptr ? given.matrix(item) : BlasMatrix{copies, item * length * lines, length};
  }

  /// Returns the event of its copies, which is empty if it makes none or `blas` gives none.
  template <class T>
  cl::Event part_lines(const Blas& blas, cl_command_queue queue, size_t count) {
    if (given.step >= length || count == 0 || static_cast<Index>(length) < 0 || static_cast<Index>(lines) <= 0)
      return {};
    size_t bytes = sizeof(T);
    for (const size_t factor : {length, lines, count})
      require(!__builtin_mul_overflow(bytes, factor, &bytes), StatusCode::kTempBufferAllocFailure);
    copies = detail::new_buffer(detail::QueueView(queue).context(), bytes);
    const T zero{};
    cl::Event cleared;
    require_success(clEnqueueFillBuffer(queue, copies(), &zero, sizeof zero, 0, bytes, 0, nullptr, &cleared()));

    // Each matrix is cut into as few vectors as it can be.
    std::vector<AxpyItem<T>> vectors;
    for (size_t item = 0; item < count; ++item) {
      const size_t to = item * length * lines;
      for (size_t i = 0; i < std::min(length, lines); ++i) {
        const auto from = [&](size_t step) {
          return last_offset(given.offsets[item], static_cast<Index>(step), i + 1);
        };
        if (lines <= length) {
          vectors.push_back({length, 1, {given.buffer, from(given.step), 1}, {copies, to + i * length, 1}});
        } else {
          vectors.push_back({lines, 1, {given.buffer, from(1), given.step}, {copies, to + i, length}});
        }
      }
    }
    try {
      return blas.axpy_batched<T>(vectors, {cleared});
    } catch (const ArgumentError& error) {
      throw ArgumentError("gemm_batched", name, error.cause(), std::string("cannot be copied: ") + error.what());
    }
  }
};

}  // namespace kgen::drop_in
