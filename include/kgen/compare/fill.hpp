// Seeded contents for arguments. They depend on the seed and the argument's name alone, on every machine.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include "kgen/compare/elements.hpp"
#include "kgen/compare/plan.hpp"

namespace kgen::detail::comparing {

class Filler {
 public:
  /// The usual integers are below `indices`, since they often index another buffer.
  Filler(std::uint64_t seed, const std::string& name, std::size_t indices) : state_(seed), indices_(indices) {
    for (const char letter : name) state_ = next() + static_cast<unsigned char>(letter);
  }

  Bytes operator()(const TestInput& input, const Element& element, std::size_t count) {
    check(input, element, count);
    if (input.fill == Fill::bytes) return input.bytes;
    Bytes bytes(count * element.bytes);
    std::size_t position = 0;
    for (std::size_t i = 0; i < count; ++i) {
      unsigned char* const at = bytes.data() + i * element.bytes;
      for (const Field& field : element.fields) field.write(at, number(input, field, position++));
    }
    return bytes;
  }

 private:
  using Fill = TestInput::Fill;

  static void check(const TestInput& input, const Element& element, std::size_t count) {
    const std::size_t room = count * element.fields.size();
    const std::vector<long double>& numbers = input.numbers;
    if (input.fill == Fill::bytes && input.bytes.size() != count * element.bytes) {
      throw ArgumentError("its data has " + std::to_string(input.bytes.size()) + " bytes, but " +
                          std::to_string(count) + " of " + element.name + " take " +
                          std::to_string(count * element.bytes));
    }
    if (input.fill == Fill::random) {
      if (numbers.size() != 2 || !(numbers[0] <= numbers[1]) || !std::isfinite(numbers[1] - numbers[0]))
        throw ArgumentError("a random range needs two finite ends, the lower one first");
      for (const Field& field : element.fields) {
        for (const long double end : numbers) require_holds(field, end, element);
      }
    }
    if (input.fill != Fill::values) return;
    if (numbers.empty() || numbers.size() > room || (count == 1 && room % numbers.size() != 0)) {
      throw ArgumentError("it holds " + std::to_string(room) + " numbers, but " + std::to_string(numbers.size()) +
                          " are given");
    }
    for (std::size_t i = 0; i < std::min(room, numbers.size() * element.fields.size()); ++i)
      require_holds(element.fields[i % element.fields.size()], numbers[i % numbers.size()], element);
  }

  static void require_holds(const Field& field, long double value, const Element& element) {
    if (!field.holds(value)) throw ArgumentError(number_text(value, 12) + " does not fit in " + element.name);
  }

  long double number(const TestInput& input, const Field& field, std::size_t position) {
    switch (input.fill) {
      case Fill::values: return input.numbers[position % input.numbers.size()];
      case Fill::ascending: return static_cast<long double>(position);
      case Fill::random: return between(input.numbers[0], input.numbers[1], field);
      default: break;
    }
    if (field.is_floating) return between(-1, 1, field);
    const std::uint64_t end = field.kind == Kind::mask ? 2
                              : field.bytes == 1       ? 256
                                                       : std::min<std::uint64_t>(indices_, field.sign_bit());
    return static_cast<long double>(next() % end);
  }

  long double between(long double lowest, long double highest, const Field& field) {
    if (field.is_floating) return lowest + (highest - lowest) * (static_cast<long double>(next() >> 11U) * 0x1p-53L);
    const long double span = highest - lowest + 1;
    return lowest + static_cast<long double>(span >= 0x1p64L ? next() : next() % static_cast<std::uint64_t>(span));
  }

  /// SplitMix64.
  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30U) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27U) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31U;
  }

  std::uint64_t state_;
  std::size_t indices_;
};

}  // namespace kgen::detail::comparing
