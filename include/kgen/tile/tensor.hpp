// An array of any rank in global memory, and the tiles that are cut from it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kgen/tile/layout.hpp"

namespace kgen {

class TensorTile;

/// A tile's first row and column.
struct Origin {
  Operand row;
  Operand column;
};

/// What lies past its sizes reads as zero, and is not written.
class Tensor {
 public:
  /// Sizes are `int`s, and strides count elements. One of the last two strides is the constant 1.
  ///
  /// `alignment` is the author's promise: the address, the other strides, and each tile's origin along the contiguous
  /// axis are all multiples of that many bytes. With 16, tiles move in the widest vectors, or by TMA.
  Tensor(const Builder& k, const Pointer& data, const std::vector<Operand>& sizes, const std::vector<Operand>& strides,
         Align alignment = {}, Location where = Location::here())
      : data_(data), alignment_(static_cast<int>(std::clamp<std::size_t>(alignment.bytes, data.type().bytes(), 16))) {
    const std::size_t rank = sizes.size();
    if (rank < 2 || rank > 5 || strides.size() != rank)
      detail::refuse(where, {"a Tensor has two to five sizes, and as many strides"});
    if (strides[rank - 1].known() != 1 && strides[rank - 2].known() != 1)
      detail::refuse(where, {"one of a Tensor's last two strides must be the constant 1"});
    if (data.space() != Space::global || data.type().lanes() > 1 || !(type().is_integer() || type().is_floating()))
      detail::refuse(where, {"a Tensor holds real scalars in global memory"});
    if (!detail::tiles::is_power_of_two(alignment_)) detail::refuse(where, {"an alignment is a power of two"});
    for (const Operand& size : sizes) sizes_.push_back(k.literal(i32, size));
    for (const Operand& stride : strides) strides_.push_back(k.literal(i64, stride));
  }

  [[nodiscard]] Type type() const { return data_.type(); }
  [[nodiscard]] const Pointer& data() const { return data_; }
  [[nodiscard]] int alignment() const { return alignment_; }
  /// Of all its axes, those that are fixed included.
  [[nodiscard]] const std::vector<Value>& sizes() const { return sizes_; }
  [[nodiscard]] const std::vector<Value>& strides() const { return strides_; }
  /// The indices of its first axes.
  [[nodiscard]] const std::vector<Value>& fixed() const { return fixed_; }

  /// Without the last elements of each line that do not fill `alignment()` bytes. No vector then straddles its edge.
  [[nodiscard]] Tensor trimmed() const {
    Tensor whole = *this;
    whole.is_trimmed_ = true;
    std::vector<Value> sizes;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis)
      sizes.push_back(axis == contiguous_axis() && run() > 1 ? sizes_[axis] & -run() : sizes_[axis]);
    whole.sizes_ = std::move(sizes);
    return whole;
  }
  [[nodiscard]] bool has_whole_runs() const {
    return is_trimmed_ || sizes_[contiguous_axis()].known().value_or(1) % run() == 0;
  }

  /// With a hint: `when` this holds, the launch reads each element only once, so a cache need not keep it.
  [[nodiscard]] Tensor read_once(const Operand& when) const {
    Tensor hinted = *this;
    hinted.is_read_once_.emplace(as(boolean, when));
    return hinted;
  }
  [[nodiscard]] const std::optional<Value>& is_read_once() const { return is_read_once_; }

  /// Fixes the first axis that is still free. The index must be inside it.
  Tensor operator[](const Operand& index) const {
    if (fixed_.size() + 2 == sizes_.size())
      detail::refuse(index.where(), {"this Tensor is a matrix already: cut a tile() from it"});
    const std::int64_t number = index.known().value_or(0);
    if (number < 0 || (number > 0 && number >= sizes_[fixed_.size()].known().value_or(INT64_MAX)))
      detail::refuse(index.where(), {"index ", std::to_string(number), " is outside this axis of the Tensor"});
    Tensor rest = *this;
    rest.fixed_.push_back(as(i32, index));
    return rest;
  }

  /// A part of this matrix, which may overhang any edge.
  [[nodiscard]] TensorTile tile(const Origin& origin, TileShape shape) const;

 private:
  [[nodiscard]] std::size_t contiguous_axis() const { return sizes_.size() - (strides_.back().known() == 1 ? 1 : 2); }
  [[nodiscard]] int run() const { return alignment_ / static_cast<int>(type().bytes()); }
  [[nodiscard]] Value as(Type type, const Operand& operand) const {
    return Value(detail::coerce(*detail::data_of(Operand(data_)).expr->owner, operand, type));
  }

  Pointer data_;
  int alignment_;
  bool is_trimmed_ = false;
  std::optional<Value> is_read_once_;
  std::vector<Value> sizes_;
  std::vector<Value> strides_;
  std::vector<Value> fixed_;
};

class TensorTile {
 public:
  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  [[nodiscard]] Type type() const { return tensor_.type(); }
  [[nodiscard]] TileShape shape() const { return is_transposed_ ? TileShape{shape_.columns, shape_.rows} : shape_; }
  [[nodiscard]] const Value& origin(Dim dim) const { return origin_[side(dim)]; }
  /// Of the whole matrix.
  [[nodiscard]] const Value& size(Dim dim) const { return tensor_.sizes()[tensor_.fixed().size() + side(dim)]; }
  [[nodiscard]] const Value& stride(Dim dim) const { return tensor_.strides()[tensor_.fixed().size() + side(dim)]; }
  /// The index whose neighbours are neighbours in memory.
  [[nodiscard]] Dim contiguous() const {
    return (tensor_.strides().back().known() == 1) != is_transposed_ ? Dim::column : Dim::row;
  }

  [[nodiscard]] TensorTile transposed() const {
    TensorTile view = *this;
    view.is_transposed_ = !is_transposed_;
    return view;
  }

  /// The matrix's first element.
  [[nodiscard]] Pointer matrix() const {
    std::optional<Value> offset;
    for (std::size_t axis = 0; axis < tensor_.fixed().size(); ++axis) {
      const Value term = tensor_.fixed()[axis] * tensor_.strides()[axis];
      offset.emplace(offset ? *offset + term : term);
    }
    return offset ? tensor_.data() + *offset : tensor_.data();
  }

 private:
  friend class Tensor;

  TensorTile(const Tensor& tensor, const std::array<Value, 2>& origin, TileShape shape)
      : tensor_(tensor), origin_(origin), shape_(shape) {}

  [[nodiscard]] std::size_t side(Dim dim) const { return (dim == Dim::column) != is_transposed_ ? 1 : 0; }

  Tensor tensor_;
  std::array<Value, 2> origin_;
  TileShape shape_;
  bool is_transposed_ = false;
};

inline TensorTile Tensor::tile(const Origin& origin, TileShape shape) const {
  const Location where = origin.row.where();
  if (fixed_.size() + 2 != sizes_.size())
    detail::refuse(where, {"a tile is cut from a matrix: fix this Tensor's other axes first, with []"});
  if (shape.rows < 1 || shape.columns < 1 || shape.rows > 4096 || shape.columns > 4096)
    detail::refuse(where, {"a tile's sides are from 1 to 4096, not ", shape.text()});
  TensorTile part(*this, {as(i32, origin.row), as(i32, origin.column)}, shape);
  const auto is_aligned = [&](const Value& count) {
    return count.known().value_or(0) * type().bytes() % alignment_ == 0;
  };
  if (!is_aligned(part.origin(part.contiguous())) || !is_aligned(part.stride(detail::tiles::other(part.contiguous()))))
    detail::refuse(where,
                   {"this origin or stride breaks the Tensor's alignment of ", std::to_string(alignment_), " bytes"});
  return part;
}

}  // namespace kgen
