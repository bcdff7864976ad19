// Which work-item holds which element of a tile, and in which of its registers.
#pragma once

#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "kgen/kgen.hpp"
#include "kgen/tile/isa.hpp"

namespace kgen {

/// The index of a tile that a digit moves along. With `none`, all of its values hold the same elements.
enum class Dim { row, column, none };

/// One digit of a work-item's or a register's number: `size` values that lie `step` apart along `dim`.
struct Digit {
  int size = 1;
  Dim dim = Dim::none;
  int step = 0;

  friend bool operator==(const Digit& a, const Digit& b) {
    return a.size == b.size && a.dim == b.dim && a.step == b.step;
  }
};

/// The lowest comes first.
using Digits = std::vector<Digit>;

struct TileShape {
  int rows = 1;
  int columns = 1;

  [[nodiscard]] int along(Dim dim) const { return dim == Dim::row ? rows : columns; }
  [[nodiscard]] std::string text() const { return std::to_string(rows) + " x " + std::to_string(columns); }
  friend bool operator==(const TileShape& a, const TileShape& b) { return a.rows == b.rows && a.columns == b.columns; }
  friend bool operator!=(const TileShape& a, const TileShape& b) { return !(a == b); }
};

namespace detail::tiles {

constexpr Dim other(Dim dim) { return dim == Dim::row ? Dim::column : dim == Dim::column ? Dim::row : Dim::none; }
constexpr bool is_power_of_two(int number) { return number > 0 && (number & (number - 1)) == 0; }

inline int count_of(const Digits& digits) {
  int count = 1;
  for (const Digit& digit : digits) count *= digit.size;
  return count;
}

/// Without digits of size 1, and with neighbours joined where one continues the other.
inline Digits joined_up(const Digits& digits) {
  Digits result;
  for (const Digit& digit : digits) {
    if (digit.size == 1) continue;
    if (!result.empty() && result.back().dim == digit.dim && result.back().size * result.back().step == digit.step) {
      result.back().size *= digit.size;
    } else {
      result.push_back(digit);
    }
  }
  return result;
}

/// How far the digits of `number` move along `dim`.
inline int offset_of(const Digits& digits, Dim dim, int number) {
  int offset = 0;
  for (const Digit& digit : digits) {
    if (digit.dim == dim) offset += number % digit.size * digit.step;
    number /= digit.size;
  }
  return offset;
}

/// The same on the device. `number` is below `bound`.
inline Value offset_of(const Builder& k, const Digits& digits, Dim dim, const Value& number, int bound) {
  // C's division must allow for a negative id, which costs instructions. A counter is folded, and reads better so.
  const bool is_counter = data_of(Operand(number)).expr->is_static;
  std::optional<Value> sum;
  int below = 1;
  for (const Digit& digit : digits) {
    if (digit.dim == dim && digit.step != 0) {
      const bool by_bits = !is_counter && is_power_of_two(below) && is_power_of_two(digit.size);
      const Value upper = by_bits ? number >> __builtin_ctz(below) : number / below;
      const Value own = below * digit.size >= bound ? upper : by_bits ? upper & (digit.size - 1) : upper % digit.size;
      sum.emplace(sum ? *sum + own * digit.step : own * digit.step);
    }
    below *= digit.size;
  }
  return sum.value_or(k.literal(i32, 0));
}

/// The digits, all along rows, whose offset is `table(i)` for each i below `count`. Nothing if there are none.
inline std::optional<Digits> fitted(int count, Callback<int(int)> table) {
  Digits digits;
  for (int below = 1; below < count; below *= digits.back().size) {
    int size = 2;
    while (below * size < count && table(below * size) == size * table(below)) ++size;
    if (count / below % size != 0) return std::nullopt;
    digits.push_back({size, Dim::row, table(below)});
  }
  for (int i = 0; i < count; ++i) {
    if (offset_of(digits, Dim::row, i) != table(i)) return std::nullopt;
  }
  return digits;
}

/// `table(number)` as arithmetic on the device, if it is a sum of digits.
inline std::optional<Value> tabulated(const Builder& k, const Value& number, int count, Callback<int(int)> table) {
  const int first = table(0);
  const std::optional<Digits> digits = fitted(count, [&](int i) { return table(i) - first; });
  if (!digits) return std::nullopt;
  return offset_of(k, *digits, Dim::row, number, count) + first;
}

/// Digits that give the lowest number whose offset along `dim` is theirs.
inline Digits inverse(const Digits& digits, const Digits& others, Dim dim) {
  Digits result;
  for (bool found = true; found;) {
    found = false;
    for (const Digits* list : {&digits, &others}) {
      int below = 1;
      for (const Digit& digit : *list) {
        if (digit.size > 1 && digit.dim == dim && digit.step == count_of(result)) {
          result.push_back({digit.size, dim, list == &digits ? below : 0});
          found = true;
        }
        below *= digit.size;
      }
    }
  }
  return joined_up(result);
}

}  // namespace detail::tiles

/// Maps a work-item and one of its registers to a row and a column.
struct TileLayout {
  Digits items;
  Digits registers;
  /// The instructions with which these work-items can move data.
  Isa isa = {};

  /// From text such as "4:2n 8:m / 2:n 2:8m": the digits of the work-item, and then of the register. "4:2n" is 4 values
  /// that lie 2 apart along n, and "2:0" is two replicas. `letters` names the row's index and then the column's.
  static TileLayout parse(const std::string& text, const char* letters = "rc", Location where = Location::here()) {
    TileLayout layout;
    Digits* digits = &layout.items;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
      if (word == "/" && digits == &layout.items) {
        digits = &layout.registers;
      } else {
        digits->push_back(parse_digit(word, letters, where));
      }
    }
    layout.check(where);
    return layout;
  }

  [[nodiscard]] int item_count() const { return detail::tiles::count_of(items); }
  [[nodiscard]] int register_count() const { return detail::tiles::count_of(registers); }
  [[nodiscard]] int index(Dim dim, int item, int number) const {
    return detail::tiles::offset_of(items, dim, item) + detail::tiles::offset_of(registers, dim, number);
  }
  [[nodiscard]] TileShape shape() const {
    const auto extent = [&](Dim dim) { return index(dim, item_count() - 1, register_count() - 1) + 1; };
    return {extent(Dim::row), extent(Dim::column)};
  }

  [[nodiscard]] TileLayout transposed() const {
    TileLayout result = *this;
    for (Digits* digits : {&result.items, &result.registers}) {
      for (Digit& digit : *digits) digit.dim = detail::tiles::other(digit.dim);
    }
    return result;
  }

  /// Of a tile whose extent along `dim` is 1. Each work-item holds what it shares a row, or a column, with.
  [[nodiscard]] TileLayout without(Dim dim) const {
    TileLayout result{{}, {}, isa};
    for (const Digit& digit : items) result.items.push_back(digit.dim == dim ? Digit{digit.size} : digit);
    for (const Digit& digit : registers) {
      if (digit.dim != dim) result.registers.push_back(digit);
    }
    return result;
  }

  /// Of a tile with one element along `dim` for each work-item that holds a different part of it.
  [[nodiscard]] TileLayout one_each(Dim dim) const {
    TileLayout result = without(dim);
    int step = 1;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items[i].dim == dim) result.items[i] = {items[i].size, dim, std::exchange(step, step * items[i].size)};
    }
    return result;
  }

  /// As `parse` reads it, with r for rows and c for columns.
  [[nodiscard]] std::string text() const {
    std::string result;
    for (const Digits* digits : {&items, &registers}) {
      if (digits == &registers) result += " /";
      for (const Digit& digit : detail::tiles::joined_up(*digits)) {
        const char* letter = digit.dim == Dim::none ? "" : digit.dim == Dim::row ? "r" : "c";
        result += " " + std::to_string(digit.size) + ":" + (digit.step == 1 ? "" : std::to_string(digit.step)) + letter;
      }
    }
    return result.substr(1);
  }

  /// Throws DslError unless the digits cover a rectangle, with each element in one register of each replica.
  void check(Location where = Location::here()) const {
    constexpr std::int64_t most_cells = 1 << 22;
    std::int64_t cells = 1;
    std::int64_t distinct = 1;
    for (const Digits* digits : {&items, &registers}) {
      for (const Digit& digit : *digits) {
        if (digit.size < 1 || (cells *= digit.size) > most_cells)
          detail::refuse(where, {"a layout's digits have sizes from 1 up, whose product is at most 4194304"});
        if (digit.dim != Dim::none || digits == &registers) distinct *= digit.size;
      }
    }
    const auto covered = [&](Dim dim) {
      return detail::tiles::count_of(detail::tiles::inverse(items, registers, dim));
    };
    if (std::int64_t{covered(Dim::row)} * covered(Dim::column) != distinct)
      detail::refuse(where, {"the layout ", text(), " leaves a gap, or holds an element twice"});
  }

  friend bool operator==(const TileLayout& a, const TileLayout& b) {
    using detail::tiles::joined_up;
    return joined_up(a.items) == joined_up(b.items) && joined_up(a.registers) == joined_up(b.registers);
  }
  friend bool operator!=(const TileLayout& a, const TileLayout& b) { return !(a == b); }

 private:
  static Digit parse_digit(const std::string& word, const char* letters, Location where) {
    std::istringstream parts(word);
    Digit digit{0, Dim::none, 1};
    std::string letter;
    const bool has_size = parts >> digit.size && parts.get() == ':';
    if (std::isdigit(parts.peek()) != 0) parts >> digit.step;
    parts >> letter;
    if (letter.size() == 1 && (letter[0] == letters[0] || letter[0] == letters[1]))
      digit.dim = letter[0] == letters[0] ? Dim::row : Dim::column;
    if (!has_size || (digit.dim == Dim::none ? !letter.empty() || digit.step != 0 : digit.step == 0)) {
      detail::refuse(where, {"'", word, "' is no digit of a layout: write SIZE:STEP and then one of the letters ",
                             letters, ", or SIZE:0 for replicas"});
    }
    return digit;
  }
};

namespace detail::tiles {

inline void require_items(const Builder& k, int items, const Isa& isa, Location where) {
  const std::vector<Value> group = k.work_group();
  if (!group.empty() && group[0].known() == items && (group[1] * group[2]).known() == 1) return;
  refuse(where, {"this tile needs a kernel whose WorkGroup is one row of ", std::to_string(items), " work-items",
                 isa.producer_items(items) > 0 ? ", or else it belongs inside a pipeline's run()" : ""});
}

/// What this work-item's number adds to an index.
inline Value own_offset(const Builder& k, const Digits& items, Dim dim) {
  return offset_of(k, joined_up(items), dim, k.local_id(0), count_of(items));
}

}  // namespace detail::tiles
}  // namespace kgen
