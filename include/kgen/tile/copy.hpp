// The one operation that moves a tile among global memory, local memory and registers.
#pragma once

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "kgen/tile/exchange.hpp"
#include "kgen/tile/instructions/ldmatrix.hpp"
#include "kgen/tile/instructions/wgmma.hpp"
#include "kgen/tile/runs.hpp"
#include "kgen/tile/statements.hpp"
#include "kgen/tile/widen.hpp"

namespace kgen {

/// A source for `copy` whose elements are worked out, as those of packed blocks, triangles and gathers are.
struct Computed {
  TileShape shape;
  std::function<Value(At)> element;
  /// May give two 16-bit elements at once, as the bits of a `uint`. It then fills a Tile of those, if there is no map.
  std::function<Value(At low, At high)> pair = {};
};

/// Changes each element on its way. It also gets those that lie past a tensor's edge, and each replica.
using ElementMap = std::function<Value(Value element, At at)>;

namespace detail::tiles {

/// One end of a copy, which it borrows.
struct CopyEnd {
  CopyEnd(const Tile& tile) : shape(tile.shape()), type(tile.type()), registers(&tile) {}
  CopyEnd(const LocalTile& tile) : shape(tile.shape()), type(tile.type()), local(&tile) {}
  CopyEnd(const TensorTile& tile) : shape(tile.shape()), type(tile.type()), global(&tile) {}
  CopyEnd(const Computed& source) : shape(source.shape), computed(&source) {}

  [[nodiscard]] std::optional<Runs> runs(Builder& k, Type as) const {
    if (local != nullptr) return Runs(k, *local, as);
    if (global != nullptr) return Runs(k, *global, as);
    return std::nullopt;
  }

  TileShape shape;
  Type type;
  const Tile* registers = nullptr;
  const LocalTile* local = nullptr;
  const TensorTile* global = nullptr;
  const Computed* computed = nullptr;
};

/// Whether each work-item holds in `from` all that it needs for `to`, in an order that one loop over words can follow.
inline bool is_renaming(const Builder& k, const TileLayout& to, Type type, const TileLayout& from) {
  const int each = packing(type);
  for (int i = 0; i < each; ++i) {
    if (!register_for(k, from, {&to, k.literal(i32, 0), to.register_count() / each, each, i})) return false;
  }
  return true;
}

class Copy {
 public:
  Copy(Builder& k, const CopyEnd& to, const CopyEnd& from, const ElementMap& map, Location where)
      : k_(k),
        to_(to),
        from_(from),
        map_(map),
        where_(where),
        as_bytes_(!map && to.type == from.type && to.type.bytes() == 1),
        target_(to.runs(k, carrier(to))),
        source_(from.runs(k, carrier(from))),
        moves_bits_(!map && to.type == from.type && packing(to.type) > 1 && (source_ || target_)) {}

  /// In the order of a tile's registers, in units of whole words and whole runs.
  void along_registers(const TileLayout& layout) const {
    const std::optional<Runs>& memory = source_ ? source_ : target_;
    const int length = memory ? run_dividing(run_in_registers(layout, memory->contiguous), memory->longest) : 1;
    const int unit = std::max(length, to_.registers != nullptr ? packing(to_.type) : 1);
    const int count = layout.register_count() / unit;
    const At own = first_element(k_, layout);
    const auto named = [&](const char* name, const Value& index) {
      return memory && !index.known() ? k_.let(name, index) : index;
    };
    const At first{named("own_row", own.row), named("own_column", own.column)};
    k_.if_(to_.registers != nullptr || is_first_replica(layout), [&] {
      inside_or_not([&](const Copy& part, bool) {
        k_.unroll("_r", count, [&](Value r) {
          const auto at = [&](int i) { return element_at(k_, first, {&layout, r, count, unit, i}, where_); };
          if (from_.computed != nullptr && from_.computed->pair && !map_ && packing(to_.type) == 2) {
            const Value word = from_.computed->pair(at(0), at(1));
            return to_.registers->registers()[r] = Operand(word, where_);
          }
          const Values values = moves_bits_ && !source_ ? bits_in_registers(r, unit) : part.read(unit, length, at);
          if (to_.registers == nullptr) return part.write(values, unit, at);
          const Values words =
              moves_bits_ ? joined_bits(values, 4) : packed(k_, layout.isa, values, carrier(to_), where_);
          const int size = static_cast<int>(words.size());
          for (int i = 0; i < size; ++i) to_.registers->registers()[r * size + i] = Operand(words[i], where_);
        });
      });
    });
  }

  /// With no registers at either end, in the order of the source's memory if it is global, or else of the target's.
  void along_memory(int items) const {
    const Runs& leader = from_.global != nullptr ? source_.value() : target_.value();
    const auto longest = [&](const std::optional<Runs>& end) {
      return !end ? leader.longest : end->contiguous == leader.contiguous ? end->longest : 1;
    };
    const int length = run_dividing(to_.shape.along(leader.contiguous), std::min(longest(source_), longest(target_)));
    const auto move = [&](const Copy& part, const At& first, const Operand& skipped, int count) {
      const auto at = [&](int i) {
        const Value along = k_.literal(i32, skipped) + i;
        return leader.contiguous == Dim::column ? At{first.row, first.column + along}
                                                : At{first.row + along, first.column};
      };
      part.write(part.read(count, count, at), count, at);
    };
    inside_or_not([&](const Copy& part, bool has_guards) {
      if (!has_guards)
        return share_runs(k_, to_.shape, leader.contiguous, length, items, 4,
                          [&](At first) { move(part, first, 0, length); });
      // Edges are rare, so their loops stay rolled. Unrolled, their guards would hold registers throughout a kernel.
      share_runs(k_, to_.shape, leader.contiguous, length, items, 1, [&](At first) {
        if (length == 1) return move(part, first, 0, 1);
        k_.if_(tensor()->is_whole(first, length), [&] { move(unguarded(), first, 0, length); }).else_([&] {
          k_.for_("e", 0, length, [&](Value e) { move(part, first, e, 1); }).unroll_by(1);
        });
      });
    });
  }

 private:
  using Places = Callback<At(int)>;

  /// A store would saturate an 8-bit float's infinity, so one that is only moved goes as a byte.
  [[nodiscard]] Type carrier(const CopyEnd& end) const { return as_bytes_ ? u8 : end.type; }

  /// The end that has edges, or null.
  [[nodiscard]] const Runs* tensor() const {
    return from_.global != nullptr ? &source_.value() : to_.global != nullptr ? &target_.value() : nullptr;
  }

  [[nodiscard]] Copy unguarded() const {
    Copy part = *this;
    (from_.global != nullptr ? part.source_ : part.target_).emplace(tensor()->unguarded());
    return part;
  }

  /// Records `body` twice if one end is a tensor's tile: once for a tile that needs no guards.
  void inside_or_not(Callback<void(const Copy&, bool has_guards)> body) const {
    if (tensor() == nullptr) return body(*this, false);
    // Between registers and whole runs, a guard is only a predicate.
    const bool has_registers = from_.registers != nullptr || to_.registers != nullptr;
    if (has_registers && (to_.global != nullptr ? to_.global : from_.global)->tensor().has_whole_runs())
      return body(*this, true);
    k_.if_(tensor()->is_inside(), [&] { body(unguarded(), false); }).else_([&] { body(*this, true); });
  }

  [[nodiscard]] Value is_first_replica(const TileLayout& layout) const {
    Digits replicas;
    for (const Digit& digit : layout.items) replicas.push_back({digit.size, Dim::row, digit.dim == Dim::none ? 1 : 0});
    return own_offset(k_, replicas, Dim::row) == 0;
  }

  /// The bits of the source's run number `r`.
  [[nodiscard]] Values bits_in_registers(const Value& r, int length) const {
    const int words = length / packing(from_.type);
    Values pieces;
    for (int i = 0; i < words; ++i) pieces.emplace_back(from_.registers->registers()[r * words + i]);
    if (words > 0) return pieces;
    for (int i = 0; i < length; ++i)
      pieces.push_back(element_of(*from_.registers, r * length + i, unsigned_twin(from_.type)));
    return joined_bits(pieces, length * static_cast<int>(from_.type.bytes()));
  }

  /// The mapped elements or, if bits are moved, the pieces that hold them.
  [[nodiscard]] Values read(int count, int length, Places at) const {
    Values values;
    for (int i = 0; i < count; i += source_ ? length : 1) {
      if (source_) {
        append_lanes(values, source_->load(source_->at(at(i), length), moves_bits_));
      } else if (from_.computed != nullptr) {
        values.push_back(k_.let("element", from_.computed->element(at(i))));
      } else {
        const Tile& tile = *from_.registers;
        values.push_back(
            element_of(tile, register_for(k_, tile.layout(), at(i).kgen_slot.value()).value(), carrier(from_)));
      }
    }
    if (!map_) return values;
    Values mapped;
    for (int i = 0; i < count; ++i) mapped.push_back(k_.let("element", map_(values[i], at(i))));
    return mapped;
  }

  void write(const Values& values, int length, Places at) const {
    target_.value().store(target_->at(at(0), length), {vector_of(values), where_}, moves_bits_);
  }

  Builder& k_;
  const CopyEnd& to_;
  const CopyEnd& from_;
  const ElementMap& map_;
  Location where_;
  bool as_bytes_;
  std::optional<Runs> target_;
  std::optional<Runs> source_;
  bool moves_bits_;
};

inline void copy_through_local_memory(Builder& k, const Tile& to, const Tile& from, const ElementMap& map,
                                      Location where) {
  const TileShape shape = to.shape();
  const Type type = map ? from.type() : to.type();
  const Isa& isa = to.layout().isa;
  const Arrangement arrangement(type, shape, Dim::column, isa);
  const Pointer room = exchange_buffer(k, type, arrangement.elements);
  const LocalTile between({room, k.literal(i32, 0), arrangement, isa, to.layout().item_count()}, Dim::column, shape);
  k.comment("Through local memory, since the layouts differ");
  Copy(k, between, from, {}, where).along_registers(from.layout());
  k.barrier(Fence::local, where);
  Copy(k, to, between, map, where).along_registers(to.layout());
  k.barrier(Fence::local, where);
}

/// Every result is worked out before the first is stored, so no guard comes between the map's loads.
inline void store_results(Builder& k, const TensorTile& to, const Tile& from, const ElementMap& map, Location where) {
  const int longest = to.tensor().alignment() / static_cast<int>(to.type().bytes());
  const Tile results(k, {"results", where}, to.type(), from.layout());
  Copy(k, results, from, map, where).along_registers(from.layout());
  const Tile runs = arranged_for_stores(k, results, to.contiguous(), longest, where);
  // The lanes now store one another's elements. Each may have read its own, as in C = A B + C, or may read them next.
  const auto meet = [&] {
    if (runs.layout() == results.layout()) return;
    runs.layout().isa.is_emulated ? k.barrier(Fence::global, where) : ptx::sync_warp(k);
  };
  meet();
  Copy(k, to, runs, {}, where).along_registers(runs.layout());
  meet();
}

}  // namespace detail::tiles

/// `to` is a Tile, a LocalTile or a tensor's tile, and `from` is one of those or a Computed.
/// A copy to or from a LocalTile has no barrier of its own.
inline void copy(Builder& k, const detail::tiles::CopyEnd& to, const detail::tiles::CopyEnd& from,
                 const ElementMap& map = {}, Location where = Location::here()) {
  using namespace detail::tiles;
  require_whole_group(k, where);
  if (to.computed != nullptr) detail::refuse(where, {"a Computed tile cannot be copied to"});
  if (to.shape != from.shape)
    detail::refuse(where, {"a tile of ", from.shape.text(), " cannot be copied to one of ", to.shape.text()});
  if (to.local != nullptr && from.local != nullptr &&
      symbol_of(to.local->kgen_store().memory) == symbol_of(from.local->kgen_store().memory))
    detail::refuse(where, {"a LocalTile cannot be copied to itself: go through a Tile, with a barrier between"});
  if (to.registers != nullptr && from.registers != nullptr) {
    const bool turns_in_place = to.registers->kgen_symbol() == from.registers->kgen_symbol() &&
                                to.registers->layout() != from.registers->layout();
    if (turns_in_place || !is_renaming(k, to.registers->layout(), to.type, from.registers->layout()))
      return copy_through_local_memory(k, *to.registers, *from.registers, map, where);
  }
  if (to.registers != nullptr && from.local != nullptr && !map && copy_by_ldmatrix(k, *to.registers, *from.local))
    return;
  if (to.global != nullptr && from.registers != nullptr &&
      run_in_registers(from.registers->layout(), to.global->contiguous()) % packing(to.type) == 0)
    return store_results(k, *to.global, *from.registers, map, where);
  const Copy copying(k, to, from, map, where);
  const LocalTile* local = to.local != nullptr ? to.local : from.local;
  if (const Tile* tile = to.registers != nullptr ? to.registers : from.registers) {
    copying.along_registers(tile->layout());
  } else if (local != nullptr) {
    copying.along_memory(local->kgen_store().items);
  } else {
    detail::refuse(where, {"one end of a copy is a Tile or a LocalTile"});
  }
  if (to.local != nullptr && local->kgen_store().isa.has_tma && !local->kgen_store().isa.is_emulated)
    detail::ptx::fence_async_proxy(k);  // wgmma may read it next
}

/// The work-items share out a LocalTile in runs of up to 16 bytes. `body` gets the first element's place, and the run
/// as a vector.
inline void for_each_run(Builder& k, const LocalTile& tile, detail::Callback<void(At first, Value run)> body) {
  using namespace detail::tiles;
  const Runs runs(k, tile, tile.type());
  const int length = run_dividing(tile.shape().along(tile.contiguous()), runs.longest);
  share_runs(k, tile.shape(), tile.contiguous(), length, tile.kgen_store().items, 4,
             [&](At first) { body(first, runs.load(runs.at(first, length), false)); });
}

}  // namespace kgen
