// The small argument types of Program and Builder.
#pragma once

#include <cstddef>
#include <vector>

#include "kgen/dsl/memory.hpp"

namespace kgen {

enum class Access { read_only, write_only, read_write };

/// `none` prints `restrict`: the author promises that no other argument reaches the same memory.
enum class Aliasing { possible, none };

enum class Atomic { add, subtract, exchange, min, max, bit_and, bit_or, bit_xor };

/// `memory` says that raw text may read or write any local or global memory, as a barrier does.
enum class Clobber { nothing, memory };

/// The size that a kernel must be launched with.
struct WorkGroup {
  Operand x;
  Operand y = 1;
  Operand z = 1;
};

/// Unused elements after each innermost row of a tile, against bank conflicts.
struct Pad {
  Operand elements = 0;
};

/// The least alignment of a tile, in bytes.
struct Align {
  std::size_t bytes = 0;
};

/// One loop of a nest of unrolled loops.
struct Axis {
  Name name;
  Operand count;
};

class Shape;

namespace detail {
inline const std::vector<Operand>& extents_of(const Shape& shape);
}  // namespace detail

/// An array's extents: one constant, or a braced list of up to four.
class Shape {
 public:
  Shape(std::initializer_list<Operand> extents) : extents_(extents) {}
  Shape(const Operand& extent) : extents_{extent} {}
  Shape(const Value& extent, Location where = Location::here()) : extents_{{extent, where}} {}
  Shape(std::int64_t extent, Location where = Location::here()) : extents_{{extent, where}} {}

 private:
  friend const std::vector<Operand>& detail::extents_of(const Shape& shape);

  std::vector<Operand> extents_;
};

inline const std::vector<Operand>& detail::extents_of(const Shape& shape) { return shape.extents_; }

/// An operand of raw text or assembly, and what the text does with it.
class Bind {
 public:
  /// A value; or a pointer, whose memory is only read.
  static Bind in(const Operand& value) { return {detail::Use::in, value}; }
  /// A constant that goes into the instruction itself.
  static Bind immediate(const Operand& constant) { return {detail::Use::immediate, constant}; }
  static Bind out(const Var& variable, Location where = Location::here()) {
    return {detail::Use::out, {Value(detail::place_of(variable)), where}};
  }
  static Bind out(Ref&& place, Location where = Location::here()) {
    return {detail::Use::out, {Value(detail::place_of(place)), where}};
  }
  /// A pointer whose memory is written.
  static Bind out(const Pointer& memory, Location where = Location::here()) {
    return {detail::Use::out, {memory, where}};
  }
  static Bind in_out(const Var& variable, Location where = Location::here()) {
    return {detail::Use::in_out, {Value(detail::place_of(variable)), where}};
  }
  static Bind in_out(Ref&& place, Location where = Location::here()) {
    return {detail::Use::in_out, {Value(detail::place_of(place)), where}};
  }

 private:
  friend class Builder;

  Bind(detail::Use use, const Operand& operand) : use_(use), operand_(operand) {}

  detail::Use use_;
  Operand operand_;
};

}  // namespace kgen
