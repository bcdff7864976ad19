// Arithmetic on the two halves in a word at once, which unpacks quantised weights in half the instructions.
#pragma once

#include <vector>

#include "kgen/tile/instructions/ptx.hpp"
#include "kgen/tile/isa.hpp"

namespace kgen {

/// The half whose bits are `scale`, times a number less `less`. The number is the bits `mask` of one `byte` of `word`,
/// after those of `flipped` are inverted, and the lowest of them is bit `first`. `less` fits those bits too.
struct ScaledBits {
  Value scale;
  Value word;
  Value byte;
  Value first;
  int mask;
  int flipped;
  int less;
};

inline bool has_half_pairs(const Isa& isa) { return isa.is_ptx && isa.has_ldmatrix && !isa.is_emulated; }

/// Both, each rounded once, as the halves of a `uint`. The bits stay where they are, and become a half's fraction.
inline Value half_pair(Builder& k, const ScaledBits& low, const ScaledBits& high) {
  const auto both = [&](const auto& of) { return Bind::in(k.literal(i32, of(low) | of(high) << 16)); };
  const auto with_exponent = [&](int ScaledBits::*number) {
    return both([&](const ScaledBits& of) { return (25 - of.first) << 10 | of.*number << of.first; });
  };
  // Each result has a register of its own, or ptxas serialises a wgmma that reads the last.
  const auto step = [&](const char* name, const char* instruction, const std::vector<Bind>& operands) {
    const Var result = k.var(name, u32);
    std::vector<Bind> all{Bind::out(result)};
    for (const Bind& operand : operands) all.push_back(operand);
    k.assembly(instruction, all);
    return Value(result);
  };
  const Value bytes = step("bytes", "prmt.b32 $0, $1, $2, $3;",
                           {Bind::in(low.word), Bind::in(high.word), Bind::in(low.byte | (4 + high.byte) << 8)});
  const Value biased = step("biased", "lop3.b32 $0, $1, $2, $3, 0x6a;",  // (a & b) ^ c
                            {Bind::in(bytes), both([](const ScaledBits& of) { return of.mask << of.first; }),
                             with_exponent(&ScaledBits::flipped)});
  const Value numbers =
      step("numbers", "sub.rn.f16x2 $0, $1, $2;", {Bind::in(biased), with_exponent(&ScaledBits::less)});
  return step("pair", "mul.rn.f16x2 $0, $1, $2;",
              {Bind::in(numbers), Bind::in(convert(low.scale, u32) | convert(high.scale, u32) << 16)});
}

}  // namespace kgen
