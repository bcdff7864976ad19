// Checks a routine's arguments, and turns them into column-major operands.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "kgen/blas/footprint.hpp"
#include "kgen/blas/operand.hpp"
#include "kgen/runtime/device.hpp"

namespace kgen::detail::blas {

using Cause = ArgumentCause;

enum class Use { read, written };
/// Whether an output may be the very same elements as another operand.
enum class InPlace { never, exactly };

/// An operand that has been checked. Its rows and columns are the caller's, in either layout.
struct Touched {
  const char* name = "";
  Use use = Use::read;
  Footprint footprint;
};

/// Every message is "ROUTINE: ARGUMENT ...", with CBLAS's name for the argument.
class ArgumentChecks {
 public:
  /// A call that is only rehearsed may leave its buffers null.
  ArgumentChecks(const char* routine, const Device& device, std::size_t element_bytes, bool rehearsed)
      : routine_(routine), device_(device), element_bytes_(static_cast<Index>(element_bytes)), rehearsed_(rehearsed) {}

  [[noreturn]] void refuse(const std::string& argument, Cause cause, const std::string& fault) const {
    throw ArgumentError(routine_, argument, cause, item_ ? fault + " (item " + std::to_string(*item_) + ")" : fault);
  }

  /// Starts afresh, on one item of a list.
  void begin_item(std::size_t item) {
    item_ = item;
    count_ = 0;
  }

  /// The operands that follow have elements of this size.
  void elements_of(std::size_t bytes) { element_bytes_ = static_cast<Index>(bytes); }

  /// `last` is the type's last enumerator.
  template <class Enum>
  void enumerator(const char* name, Enum value, Enum last) const {
    if (value < Enum{} || value > last) {
      refuse(name, Cause::enumerator,
             "is " + std::to_string(static_cast<int>(value)) + ", which is none of its type's enumerators");
    }
  }

  void layout(Layout value) {
    enumerator("layout", value, Layout::row_major);
    row_major_ = value == Layout::row_major;
  }

  void size(const char* name, Index value) const {
    if (value < 0) refuse(name, Cause::size, negative(value));
  }

  void sizes(Index m, Index n) const {
    size("m", m);
    size("n", n);
  }

  void general(Layout order, Op op, Index m, Index n) {
    layout(order);
    enumerator("op", op, Op::conjugate_transpose);
    sizes(m, n);
  }

  void sided(Layout order, Side side, Triangle part) {
    layout(order);
    enumerator("side", side, Side::right);
    enumerator("triangle", part, Triangle::lower);
  }

  /// A square of which one triangle counts.
  [[nodiscard]] MatrixOperand triangle(const char* name, const RawOperand& given, Index order, Use use, Triangle part,
                                       Diagonal diagonal = Diagonal::non_unit) {
    const MatrixOperand square = matrix(name, given, order, order, use);
    const Index skipped = flag(diagonal == Diagonal::unit && order > 0);
    Footprint& footprint = touched_[count_ - 1].footprint;
    footprint = part == Triangle::lower ? footprint.corner(part, skipped, 0, order - skipped)
                                        : footprint.corner(part, 0, skipped, order - skipped);
    return square;
  }

  /// A batch of `count`. `rows` and `columns` are those of a matrix as the caller stores it.
  [[nodiscard]] MatrixOperand matrix(const char* name, const RawOperand& given, Index rows, Index columns, Use use,
                                     Index count = 1) {
    const auto [length, lines] = row_major_ ? std::pair(columns, rows) : std::pair(rows, columns);
    const Index stride = count > 1 ? given.stride : 0;
    if (given.step < std::max<Index>(1, length)) {
      refuse(std::string("ld") + name, Cause::leading_dimension,
             "is " + std::to_string(given.step) + ", but must be at least " +
                 std::to_string(std::max<Index>(1, length)) + " for a " + (row_major_ ? "row" : "column") +
                 "-major matrix of " + std::to_string(rows) + " x " + std::to_string(columns));
    }
    if (stride < 0) refuse(std::string(name) + "_stride", Cause::stride, negative(stride));
    const bool empty = length == 0 || lines == 0 || count == 0;
    const Index one = empty ? 0 : reach(lines, given.step, length);
    const Memory where = memory(name, given.buffer, given.offset, empty ? 0 : reach(count, stride, one), use);
    if (empty) return {where, 0, 1, 0};

    const Index ld = lines > 1 ? given.step : std::min<Index>(given.step, round_up(length, widest_vector));
    Footprint& footprint = touched_[count_ - 1].footprint;
    footprint.rows = {rows, (row_major_ ? ld : 1) * element_bytes_};
    footprint.columns = {columns, (row_major_ ? 1 : ld) * element_bytes_};
    footprint.items = {count, stride * element_bytes_};
    if (use == Use::written && overlaps_itself(footprint)) {
      refuse(std::string(name) + "_stride", Cause::stride,
             "is " + std::to_string(stride) + ", so the matrices of the batch, of " + std::to_string(one) +
                 " elements each, overlap");
    }
    return {where, given.offset, ld, stride};
  }

  /// Rows of `length` elements, along three axes whose steps count elements.
  [[nodiscard]] Memory rows(const char* name, RawHandle given, Index offset, Index length, std::array<Repeat, 3> axes,
                            Use use) {
    std::sort(axes.begin(), axes.end(), [](const Repeat& a, const Repeat& b) { return a.step < b.step; });
    if (axes[0].step < 0) refuse(name, Cause::stride, "has a stride that " + negative(axes[0].step));
    const auto has_none = [](const Repeat& axis) { return axis.count == 0; };
    Index extent = std::any_of(axes.begin(), axes.end(), has_none) ? 0 : length;
    for (Repeat& axis : axes) {
      if (use == Use::written && axis.count > 1 && axis.step < extent)
        refuse(name, Cause::stride, "has a stride of " + std::to_string(axis.step) + ", so its rows overlap");
      extent = extent == 0 ? 0 : reach(axis.count, axis.step, extent);
    }
    const Memory where = memory(name, given, offset, extent, use);
    if (extent == 0) return where;
    for (Repeat& axis : axes) axis.step = axis.count > 1 ? axis.step * element_bytes_ : 0;
    Footprint& footprint = touched_[count_ - 1].footprint;
    footprint = {footprint.root, footprint.start, length * element_bytes_, axes[0], axes[1], axes[2]};
    return where;
  }

  /// Only level 1 may have an increment of 0.
  [[nodiscard]] VectorOperand vector(const char* name, const RawOperand& given, Index length, Use use,
                                     bool may_repeat = false) {
    const Index inc = given.step;
    if (inc == 0 && !may_repeat) refuse(std::string("inc") + name, Cause::increment, "is 0");
    const Index step = inc >= 0 ? inc : inc < -too_many ? too_many : -inc;
    const Index extent = length == 0 ? 0 : reach(length, step, 1);
    const Memory where = memory(name, given.buffer, given.offset, extent, use);
    if (length <= 1) return {where, given.offset, 1};
    const Index first = inc < 0 ? extent - 1 : 0;
    Footprint& footprint = touched_[count_ - 1].footprint;
    footprint.start += first * element_bytes_;
    footprint.rows = {length, inc * element_bytes_};
    return {where, given.offset + first, inc};
  }

  /// Elements without gaps, as many as the product of `extents`.
  [[nodiscard]] VectorOperand array(const char* name, const RawOperand& given, std::initializer_list<Index> extents,
                                    Use use) {
    Index length = 1;
    for (const Index extent : extents) length = extent == 0 || length == 0 ? 0 : reach(extent, length, length);
    return vector(name, {given.buffer, given.offset, 1}, length, use);
  }

  [[nodiscard]] MatrixOperand packed(const char* name, const RawOperand& given, Index n, Use use) {
    const Index extent = n < std::numeric_limits<std::int32_t>::max() ? n * (n + 1) / 2 : too_many;
    return {array(name, given, {extent}, use).memory, given.offset, 0, 0};
  }

  /// Throws unless it is a buffer that this queue can use.
  [[nodiscard]] BufferFacts buffer(const char* name, RawHandle handle) const {
    const BufferFacts facts = device_.inspect(handle);
    if (facts.fault != nullptr) refuse(name, Cause::buffer, facts.fault);
    return facts;
  }

  void access(const char* name, const BufferFacts& facts, Use use) const {
    if (use == Use::written && !facts.writable) refuse(name, Cause::access, "is written, but is read-only");
    if (use == Use::read && !facts.readable) refuse(name, Cause::access, "is read, but is write-only");
  }

  /// The operands so far. A routine checks its outputs last.
  [[nodiscard]] const Touched* begin() const { return touched_.data(); }
  [[nodiscard]] const Touched* end() const { return touched_.data() + count_; }
  [[nodiscard]] const Touched& output() const { return touched_[count_ - 1]; }

  /// Work-items run in no order, so an operand that an output overlaps might be read before it is written, or after.
  void apart(const char* rule, InPlace in_place = InPlace::never) const {
    for (const Touched* written = begin(); written != end(); ++written) {
      if (written->use != Use::written) continue;
      for (const Touched* other = begin(); other != written; ++other) {
        if (in_place == InPlace::exactly && other->footprint == written->footprint) continue;
        if (!overlap(other->footprint, written->footprint)) continue;
        const bool same_start = other->footprint.start == written->footprint.start;
        refuse(
            written->name, Cause::overlap,
            (same_start ? cat({"starts where ", other->name, " does"}) : cat({"shares elements with ", other->name})) +
                ", but " + rule);
      }
    }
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

  /// Also notes the operand, with its first element as its footprint so far.
  [[nodiscard]] Memory memory(const char* name, RawHandle given, Index offset, Index extent, Use use) {
    if (offset < 0) refuse(std::string(name) + "_offset", Cause::offset, negative(offset));
    Touched& touched = touched_.at(count_++);
    touched = {name, use, {}};
    // No buffer holds more, and sums of such indices do not overflow.
    constexpr Index most = Index{1} << 48;
    if (extent == 0 || (rehearsed_ && given == nullptr && extent < most && offset < most)) return {given};
    const BufferFacts facts = buffer(name, given);
    access(name, facts, use);
    const MemorySpan& span = facts.span;
    const Index held = span.bytes / element_bytes_;
    if (extent > held - offset) {
      refuse(name, Cause::too_small,
             "is too small: it holds " + std::to_string(held) + " elements of " + std::to_string(element_bytes_) +
                 " bytes, and the call needs " + (extent < too_many ? std::to_string(extent) : "over 2^61") +
                 " from offset " + std::to_string(offset));
    }
    touched.footprint = {span.root, span.start + offset * element_bytes_, element_bytes_};
    if (span.root != nullptr) return {given};
    if (span.start % element_bytes_ != 0) refuse(name, Cause::alignment, misalignment_text(span.start, element_bytes_));
    const Index starts = span.start / element_bytes_ | Memory{}.alignment;
    return {given, starts & -starts};
  }

  const char* routine_;
  const Device& device_;
  Index element_bytes_;
  bool rehearsed_;
  bool row_major_ = false;
  std::optional<std::size_t> item_;
  std::array<Touched, 5> touched_;
  std::size_t count_ = 0;
};

}  // namespace kgen::detail::blas
