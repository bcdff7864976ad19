// Quantised weights as they lie in a file: rows of blocks, each of which packs some weights with their scales.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "kgen/tile.hpp"

namespace kgen {

/// A number in `count` bits of a block's byte, from bit `first` up, minus `less`.
struct BitField {
  Operand byte;
  Operand first = 0;
  int count = 8;
  int less = 0;
  /// It is in two's complement.
  bool is_signed = false;
};

/// One weight: any float, or what `PackedBlock::scaled` gives.
struct Weight {
  Weight(const Value& number) : value(number) {}

  Value value;
  std::optional<ScaledBits> parts;
};

/// The bytes of one block, in a tile of `uchar` or `ushort`.
class PackedBlock {
 public:
  /// `zero` is a 0 that no compiler can see. Constants that are added to it stay in registers, and NVIDIA's GPUs then
  /// cut out a field with one instruction instead of two.
  PackedBlock(const Builder& k, const LocalTile& tile, const Value& row, const Value& first_byte, const Value& zero)
      : k_(k), tile_(tile), row_(row), first_(first_byte), zero_(zero) {}

  /// From 0 to 255.
  [[nodiscard]] Value byte(const Operand& offset) const { return unit_of(offset) >> byte_in_unit(offset) * 8 & 255; }
  /// A little-endian half, as a float.
  [[nodiscard]] Value half(const Operand& offset) const { return from_bits(two_bytes(offset), f16); }

  /// As a float. The bits stay where they are and become its fraction, which is faster than a shift and a conversion.
  [[nodiscard]] Value number(const BitField& field) const {
    const std::int64_t first = field.first.known().value_or(0);
    if (field.count < 1 || first < 0 || first + field.count > 8)
      throw DslError(field.byte.where(), "a BitField lies inside one byte");
    const Value place = byte_in_unit(field.byte) * 8 + field.first;
    const Value base = (150 - place) << 23;  // the float in whose fraction that bit counts 1
    const Value bits = (unit_of(field.byte) & mask_of(field) << place) ^ (zero_ + (base | sign_of(field) << place));
    return bit_cast(bits, f32) - (bit_cast(base, f32) + static_cast<float>(field.less + sign_of(field)));
  }

  /// `half(scale) * number(field)`, in a form that some GPUs work out two at a time.
  [[nodiscard]] Weight scaled(const Operand& scale, const BitField& field) const {
    Weight weight = half(scale) * number(field);
    const int less = field.less + sign_of(field);
    if (less >= 0 && less <= mask_of(field)) {
      weight.parts.emplace(ScaledBits{two_bytes(scale), unit_of(field.byte), byte_in_unit(field.byte),
                                      k_.literal(i32, field.first), mask_of(field), sign_of(field), less});
    }
    return weight;
  }

 private:
  static int mask_of(const BitField& field) { return (1 << field.count) - 1; }
  static int sign_of(const BitField& field) { return field.is_signed ? 1 << (field.count - 1) : 0; }

  [[nodiscard]] int odd_bytes() const { return tile_.type() == u8 ? 0 : 1; }
  [[nodiscard]] Value unit_of(const Operand& offset) const {
    return convert(tile_(row_, (first_ + offset) >> odd_bytes()), i32);
  }
  [[nodiscard]] Value byte_in_unit(const Operand& offset) const { return (first_ + offset) & odd_bytes(); }
  [[nodiscard]] Value two_bytes(const Operand& offset) const {
    return convert(byte(offset) | byte(k_.literal(i32, offset) + 1) << 8, u16);
  }

  const Builder& k_;
  const LocalTile& tile_;
  Value row_;
  Value first_;
  Value zero_;
};

/// Make one once, and keep it: its kernels are cached under its identity, which its copies share.
class WeightFormat {
 public:
  /// Weight `i` of a block. It runs whenever a kernel is described, and must say the same each time.
  using Unpack = std::function<Weight(const PackedBlock& block, Value i)>;

  WeightFormat(int block_weights, int block_bytes, Unpack unpack)
      : weights(block_weights), bytes(block_bytes), weight(std::move(unpack)) {
    if (weights < 1 || weights > 256 || bytes < 1 || bytes > 512 || !weight)
      throw ParameterError("a block has 1 to 256 weights in 1 to 512 bytes, and a function that unpacks them");
  }

  /// The element type of a kernel's pointer to the blocks.
  [[nodiscard]] Type unit() const { return bytes % 2 == 0 ? u16 : u8; }

  /// In one block.
  const int weights;
  const int bytes;
  const Unpack weight;
  const std::uint64_t identity = next_identity();

 private:
  static std::uint64_t next_identity() {
    static std::atomic<std::uint64_t> made = 0;
    return ++made;
  }
};

/// GGUF's Q4_0: a scale, then 16 bytes that hold weights 0 to 15 in their low halves and the rest in their high halves.
inline const WeightFormat& q4_0() {
  static const auto& format = *new WeightFormat{32, 18, [](const PackedBlock& block, Value i) {
                                                  return block.scaled(0, {2 + (i & 15), (i >> 4) * 4, 4, 8});
                                                }};
  return format;
}

/// GGUF's Q8_0: a scale, then 32 signed bytes.
inline const WeightFormat& q8_0() {
  static const auto& format = *new WeightFormat{32, 34, [](const PackedBlock& block, Value i) {
                                                  return block.scaled(0, {2 + i, 0, 8, 0, true});
                                                }};
  return format;
}

/// GGUF's Q4_K: eight runs of 32 weights. Each run has a 6-bit scale and a 6-bit minimum, which two halves scale in
/// turn.
inline const WeightFormat& q4_k() {
  static const auto& format = *new WeightFormat{
      256, 144, [](const PackedBlock& block, Value i) {
        const Value run = i >> 5;
        // The last four runs have their low four bits in the last four bytes, and their top two in the first eight.
        const auto six_bits = [&](int which) {
          const Value early = 4 + 4 * which + (run & 3);
          return select(run < 4, block.number({early, 0, 6}),
                        block.number({12 + (run & 3), 4 * which, 4}) + 16 * block.number({early, 6, 2}));
        };
        const Value q = block.number({16 + (run >> 1) * 32 + (i & 31), (run & 1) * 4, 4});
        return block.half(0) * six_bits(0) * q - block.half(2) * six_bits(1);
      }};
  return format;
}

}  // namespace kgen
