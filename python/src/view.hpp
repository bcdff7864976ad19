// A strided array in an OpenCL buffer, as NumPy describes one. Nothing here knows Python.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "kgen/blas.hpp"

namespace kgen::python {

using detail::blas::Index;
using Shape = std::vector<Index>;

inline std::string shape_text(const Shape& shape) {
  const std::vector<std::string> sizes = detail::texts_of(shape, [](Index size) { return std::to_string(size); });
  return "(" + detail::joined(sizes) + (shape.size() == 1 ? ",)" : ")");
}

/// The bytes that a view lies between.
struct Extent {
  Index first;
  Index end;
};

struct View {
  /// The argument's, for messages.
  const char* name = "";
  Type type;
  /// Null if the view is empty.
  cl_mem buffer = nullptr;
  detail::MemorySpan span = {};
  /// The offset and the strides count bytes.
  Index offset = 0;
  Shape shape;
  Shape strides;

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] Index item() const { return static_cast<Index>(type.bytes()); }
  [[nodiscard]] std::string text() const { return name + (" is " + shape_text(shape)); }

  /// Axis 0 is the last, and the axes before the first have one element.
  [[nodiscard]] Index size_from_end(std::size_t axis) const { return axis < rank() ? shape[rank() - 1 - axis] : 1; }
  /// In elements, and 0 along an axis that has only one.
  [[nodiscard]] Index step_from_end(std::size_t axis) const {
    return size_from_end(axis) > 1 ? strides[rank() - 1 - axis] / item() : 0;
  }

  [[nodiscard]] bool is_empty() const { return std::find(shape.begin(), shape.end(), 0) != shape.end(); }

  [[nodiscard]] Index size() const {
    Index all = is_empty() ? 0 : 1;
    for (const Index each : shape) all *= each;
    return all;
  }

  [[nodiscard]] Extent extent() const {
    Extent found{offset, offset + item()};
    for (std::size_t i = 0; i < rank(); ++i) (strides[i] < 0 ? found.first : found.end) += (shape[i] - 1) * strides[i];
    return found;
  }

  /// Whether a kernel can reach it as whole elements.
  [[nodiscard]] bool is_aligned() const {
    Index bits = offset | span.start;
    for (std::size_t i = 0; i < rank(); ++i) bits |= shape[i] > 1 ? strides[i] : 0;
    return bits % item() == 0;
  }

  [[nodiscard]] bool runs_forwards() const {
    for (std::size_t i = 0; i < rank(); ++i) {
      if (shape[i] > 1 && strides[i] < 0) return false;
    }
    return true;
  }

  void insert_axis(std::size_t position) {
    shape.insert(shape.begin() + static_cast<Index>(position), 1);
    strides.insert(strides.begin() + static_cast<Index>(position), 0);
  }
};

/// Row-major, without gaps.
inline Shape dense_strides(const Shape& shape, Index item) {
  Shape strides(shape.size(), item);
  for (std::size_t i = shape.size(); i > 1; --i) strides[i - 2] = strides[i - 1] * std::max<Index>(shape[i - 1], 1);
  return strides;
}

/// False only if they surely share no byte.
inline bool may_overlap(const View& a, const View& b) {
  if (a.is_empty() || b.is_empty() || a.span.root != b.span.root) return false;
  const Extent x = a.extent();
  const Extent y = b.extent();
  return a.span.start + x.first < b.span.start + y.end && b.span.start + y.first < a.span.start + x.end;
}

inline bool is_same(const View& a, const View& b) {
  return a.buffer == b.buffer && a.offset == b.offset && a.shape == b.shape && a.strides == b.strides;
}

/// One axis of a loop over up to three views, with a stride for each.
struct Axis {
  Index size;
  std::array<Index, 3> strides;
};

/// Drops the axes of one element, and joins each to the one before it where every view allows.
inline std::vector<Axis> merged(std::vector<Axis> axes) {
  std::size_t kept = 0;
  for (const Axis axis : axes) {
    if (axis.size == 1) continue;
    bool joins = kept > 0;
    for (std::size_t i = 0; joins && i < 3; ++i) joins = axes[kept - 1].strides[i] == axis.size * axis.strides[i];
    if (joins) {
      axes[kept - 1] = {axes[kept - 1].size * axis.size, axis.strides};
    } else {
      axes[kept++] = axis;
    }
  }
  axes.resize(kept);
  return axes;
}

/// The elements of two views of one shape, in step.
struct Walk {
  std::array<Index, 2> offsets;
  std::vector<Axis> axes;
};

enum class Order { row_major, of_memory };

/// The memory's order is that of `first`.
inline Walk walk(const View& first, const View& second, Order order) {
  Walk found{{first.offset, second.offset}, {}};
  found.axes.reserve(first.rank() + 1);
  for (std::size_t i = 0; i < first.rank(); ++i) {
    Axis axis{first.shape[i], {first.strides[i], second.strides[i], 0}};
    if (order == Order::of_memory && axis.strides[0] < 0) {
      for (std::size_t view = 0; view < 2; ++view) {
        found.offsets[view] += (axis.size - 1) * axis.strides[view];
        axis.strides[view] = -axis.strides[view];
      }
    }
    found.axes.push_back(axis);
  }
  if (order == Order::of_memory) {
    std::sort(found.axes.begin(), found.axes.end(),
              [](const Axis& a, const Axis& b) { return a.strides[0] > b.strides[0]; });
  }
  return found;
}

/// False only if its elements are surely apart, as those of every slice and transpose are.
inline bool may_overlap_itself(const View& view) {
  const std::vector<Axis> axes = walk(view, view, Order::of_memory).axes;
  Index extent = view.item();
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (axis->size > 1 && axis->strides[0] < extent) return true;
    extent += (axis->size - 1) * axis->strides[0];
  }
  return false;
}

}  // namespace kgen::python
