// Which work-item touched which bytes of local memory since the last barrier.
#pragma once

#include <cstdint>
#include <string>

#include "kgen/passes/trace/items.hpp"

namespace kgen::detail::trace {

class Races {
 public:
  void forget() { epoch_++; }

  /// Code under an unknown condition is a region. Two regions side by side may never run together, so their accesses
  /// are not compared. But guards of the problem's edge all hold away from it, so those are `inland`, and count as one.
  void enter_region(bool inland) {
    clock_++;
    regions_.push_back({inland ? regions_.back().id + (std::int64_t{1} << 40) : clock_, clock_});
  }
  void leave_region() { regions_.pop_back(); }

  /// Throws DslError if this access races with an earlier one.
  void touch(const Items& items, std::size_t item, const Symbol& tile, std::int64_t offset, bool writes,
             const Expr& place) {
    Cell& cell = cell_at(tile, offset);
    Touch now{&place, item, regions_.back().id, clock_, false};
    const Touch& other = writes ? cell.read : cell.write;
    // Where several wrote one value, as a flag, the reader may be one of them.
    const bool excused = other.place == nullptr || cell.write.several || (other.item == item && !other.several);
    if (!excused && may_precede(other)) {
      throw DslError(place.where,
                     cat({items.name(item), writes ? " overwrites" : " reads", " an element of '", tile.name, "' that ",
                          other.item == item ? "another" : items.name(other.item), writes ? " read" : " wrote",
                          " at line ", std::to_string(other.place->where.line),
                          ", with no barrier between: add one, or use unchecked(Check::race, ...)"}));
    }
    Touch& last = writes ? cell.write : cell.read;
    now.several = last.place != nullptr && (last.several || last.item != item) && (writes || last.region == now.region);
    last = now;
  }

 private:
  struct Region {
    std::int64_t id = 0;
    std::int64_t opened_at = 0;
  };
  struct Touch {
    const Expr* place = nullptr;
    std::size_t item = 0;
    std::int64_t region = 0;
    std::int64_t time = 0;
    bool several = false;
  };
  struct Cell {
    const Symbol* tile = nullptr;
    std::int64_t offset = 0;
    std::uint64_t epoch = 0;
    Touch write = {};
    Touch read = {};
  };

  /// A collision drops the older cell, which can hide a race but not invent one.
  Cell& cell_at(const Symbol& tile, std::int64_t offset) {
    constexpr unsigned bits = 11;
    if (cells_.empty()) cells_.resize(std::size_t{1} << bits);
    Cell& cell =
        cells_[(static_cast<std::uint64_t>(offset) + 1'000'003 * tile.id) * 0x9e3779b97f4a7c15U >> (64 - bits)];
    if (cell.epoch != epoch_ || cell.tile != &tile || cell.offset != offset) cell = {&tile, offset, epoch_};
    return cell;
  }

  /// Whether its region lies within the present one, or around it.
  [[nodiscard]] bool may_precede(const Touch& earlier) const {
    for (const Region& open : regions_) {
      if (open.id == earlier.region) return true;
    }
    return earlier.time >= regions_.back().opened_at;
  }

  List<Cell> cells_;
  std::uint64_t epoch_ = 1;
  List<Region> regions_ = {Region()};
  std::int64_t clock_ = 0;
};

}  // namespace kgen::detail::trace
