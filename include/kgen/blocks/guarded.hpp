// A matrix that knows its edges, for kernels whose groups overhang them.
//
//   const auto src = kgen::GuardedMatrix::input(k, "src", real);
//   const auto dest = kgen::GuardedMatrix::output(k, "dest", real);
//   dest.store(k, i, j, src.load(j, i));  // a transpose that pads with zero
#pragma once

#include <string>

#include "kgen/blocks/vectors.hpp"
#include "kgen/kgen.hpp"

namespace kgen {

/// Element (i, j) is `data[offset + j * ld + i]`, for i below `one` and j below `two`. Indices are never negative.
struct GuardedMatrix {
  Value one;
  Value two;
  Value ld;
  Value offset;
  Pointer data;

  /// Declares the arguments NAME_one, NAME_two, NAME_ld, NAME_offset and NAME. All but the last are `int`.
  static GuardedMatrix input(Builder& k, Name name, Type type, Aliasing aliasing = Aliasing::possible) {
    return declared(k, name, type, Access::read_only, aliasing);
  }
  static GuardedMatrix output(Builder& k, Name name, Type type, Aliasing aliasing = Aliasing::possible) {
    return declared(k, name, type, Access::read_write, aliasing);
  }

  [[nodiscard]] Value holds(const Operand& i, const Operand& j) const { return i < one && j < two; }
  /// The element, with no guard.
  Ref operator()(const Operand& i, const Operand& j) const { return data[{offset + j * ld + i, i.where()}]; }
  /// The element, or `outside` if there is none.
  [[nodiscard]] Value load(const Operand& i, const Operand& j, const Operand& outside = 0) const {
    return select(holds(i, j), Value((*this)(i, j), i.where()), outside);
  }
  /// Does nothing if there is no such element. A vector goes to the scalars from `i` on, whose address must suit it.
  void store(Builder& k, const Operand& i, const Operand& j, const Operand& value) const {
    if (value.type().lanes() > data.type().lanes()) {
      k.if_(j < two, [&] { guarded_store(k, (*this)(0, j).address(), one, i, value); });
    } else {
      k.if_(holds(i, j), [&] { (*this)(i, j) = value; });
    }
  }

 private:
  static GuardedMatrix declared(Builder& k, const Name& name, Type type, Access access, Aliasing aliasing) {
    const auto size = [&](const char* suffix) {
      return k.scalar({std::string(name.text()) + suffix, name.where()}, i32);
    };
    return {size("_one"), size("_two"), size("_ld"), size("_offset"),
            k.pointer(name, type, Space::global, access, aliasing)};
  }
};

}  // namespace kgen
