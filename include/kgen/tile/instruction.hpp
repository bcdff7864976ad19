// One matrix instruction, as data.
#pragma once

#include <string>
#include <utility>

#include "kgen/tile/layout.hpp"

namespace kgen {

/// C += A B, where A is m x k and B is k x n. Operands narrower than 32 bits are packed into words, lowest bits first.
struct MmaInstruction {
  /// The layouts of A, B and C, as `TileLayout::parse` reads them, in the letters m, n and k.
  struct Layouts {
    std::string a;
    std::string b;
    std::string c;
  };

  MmaInstruction(std::string row_name, const Isa& set, Type operands, Type accumulator, const Layouts& layouts,
                 std::string spelling, bool asynchronous = false, Location where = Location::here())
      : name(std::move(row_name)),
        isa(set),
        operand_type(operands),
        accumulator_type(accumulator),
        a(TileLayout::parse(layouts.a, "mk", where)),
        b(TileLayout::parse(layouts.b, "kn", where)),
        c(TileLayout::parse(layouts.c, "mn", where)),
        text(std::move(spelling)),
        is_asynchronous(asynchronous) {
    const auto fills_words = [&](const TileLayout& of) { return of.register_count() * operands.bytes() % 4 == 0; };
    if (a.shape() != TileShape{m(), k()} || b.shape() != TileShape{k(), n()} || a.item_count() != items() ||
        b.item_count() != items() || !fills_words(a) || !fills_words(b)) {
      detail::refuse(where, {"the layouts of ", name, " do not form a product of whole words: A is ", a.text(),
                             ", B is ", b.text(), ", and C is ", c.text()});
    }
  }

  std::string name;
  Isa isa;
  Type operand_type;
  Type accumulator_type;
  TileLayout a;
  TileLayout b;
  TileLayout c;
  /// `$a`, `$b` and `$c` become lists of registers, and `$d` assigns the elements of a vector `d` to those of C.
  /// Empty for plain multiply-adds.
  std::string text;
  /// As `wgmma` is: it reads B, and A if asked, from local memory; one instruction covers all the columns of a tile;
  /// and it goes on running after it is issued.
  bool is_asynchronous;
  /// The instruction is given B as its A, and A as its B.
  bool is_swapped = false;
  /// Its operands are floats, of which it ignores the last 13 bits.
  bool is_tf32 = false;

  [[nodiscard]] int m() const { return c.shape().rows; }
  [[nodiscard]] int n() const { return c.shape().columns; }
  [[nodiscard]] int k() const { return a.shape().columns; }
  /// The work-items that run it together.
  [[nodiscard]] int items() const { return c.item_count(); }
  [[nodiscard]] bool is_plain() const { return text.empty(); }

  /// The same instruction computing the transposed product, which turns the layout of C.
  [[nodiscard]] MmaInstruction swapped(Location where = Location::here()) const {
    if (is_asynchronous) detail::refuse(where, {name, " cannot be swapped, since its B must be in local memory"});
    MmaInstruction row = *this;
    row.a = b.transposed();
    row.b = a.transposed();
    row.c = c.transposed();
    row.is_swapped = !is_swapped;
    return row;
  }

  /// A slow twin with the same layouts, which runs on any device.
  [[nodiscard]] MmaInstruction emulated() const {
    MmaInstruction row = *this;
    row.isa.is_emulated = true;
    return row;
  }
};

namespace detail::tiles {
inline Type widened(Type operands) { return operands.is_integer() ? i32 : operands.arithmetic(); }
}  // namespace detail::tiles

/// Plain multiply-adds on four columns and four values of k. Narrow operands are widened as they are loaded.
inline MmaInstruction multiply_add_instruction(Type operands) {
  const Type type = detail::tiles::widened(operands);
  return {"fma." + type.name(), {}, type, type, {"/ 4:k", "/ 4:n 4:k", "/ 4:n"}, ""};
}

}  // namespace kgen
