// The loads and stores of a sample run, and the state that its expressions and statements share.
#pragma once

#include <cstdint>

#include "kgen/passes/doubts.hpp"
#include "kgen/passes/races/arithmetic.hpp"
#include "kgen/passes/races/ledger.hpp"

namespace kgen::detail::races {

/// What is the same in every run of a kernel.
struct Subject {
  const Module& module;
  const Function& kernel;
  Outline& outline;
  std::size_t symbols;
  Doubts doubts;
  bool checks_global;
  /// The kernel is large, so the runs leave out its arithmetic on arrays of floats.
  bool frugal;
};

/// Why a sample is not a launch that the author can have meant.
struct Misfit {
  Step* step = nullptr;  // null if it may be one
  Sources blamed = 0;    // the guesses that are probably too large
  std::int64_t by = 2;
};

class Machine {
 public:
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const Misfit& misfit() const { return misfit_; }
  [[nodiscard]] std::size_t cost() const { return cost_; }
  /// The guesses that made a loop with a barrier too long to finish, if accesses after it went unchecked for that.
  [[nodiscard]] Sources too_long() const { return too_long_; }

  /// The guesses that sent a load to local memory that nothing had written.
  [[nodiscard]] Sources astray() const { return astray_; }

 protected:
  Machine(const Subject& subject, const Sample& sample)
      : subject_(subject),
        sample_(sample),
        items_(static_cast<std::size_t>(sample.items())),
        objects_(subject.symbols) {}

  struct Held {
    Lane lane = {0};
    std::int64_t stored_at = 0;
  };

  struct Object {
    List<Held> lanes;  // of a private one
    std::int64_t blurred_at = 0;
    int guess = 0;                // of a buffer
    const Stmt* table = nullptr;  // its declaration
  };

  /// Reads a variable, a let or an argument.
  Lane held(const Symbol& symbol, std::size_t position) {
    const Object& object = objects_[symbol.id];
    if (position >= object.lanes.size()) return {};
    Lane lane = object.lanes[position].lane;
    const Type type = symbol.is_pointer && symbol.shape.empty() ? i64 : symbol.type;
    lane.sources = freshened(lane.sources, object.lanes[position].stored_at, symbol, type);
    return lane;
  }

  /// Declares one, or a private array.
  void declare(const Symbol& symbol) {
    constexpr std::int64_t most_lanes = 4096;
    const std::int64_t lanes = stored_elements(symbol) * room_of(symbol.type);
    const bool kept = symbol.shape.empty() || (lanes <= most_lanes && (!subject_.frugal || Outline::may_steer(symbol)));
    Object& object = objects_[symbol.id];
    object.lanes.resize(kept ? static_cast<std::size_t>(lanes) : 0);
    object.blurred_at = 0;
    for (Held& lane : object.lanes) lane = {{0}, clock_};
    cost_ += object.lanes.size();
  }

  [[nodiscard]] bool keeps(const Symbol& object) const { return !objects_[object.id].lanes.empty(); }

  /// Sets it for every work-item.
  void hold(const Symbol& symbol, std::size_t position, Lane lane) {
    objects_[symbol.id].lanes[position] = {static_cast<Lane&&>(lane), clock_};
  }

  /// Stores went by unseen: to this object or, if it is null, to any in `space` that a pointer can reach.
  void blur(const Symbol* object, Space space) {
    (object != nullptr ? objects_[object->id].blurred_at : blurred_at_[static_cast<int>(space)]) = ++clock_;
  }

  /// `place` is at `address`, and gives the type.
  Lane load(const Expr& place, const Lane& address, int lane) {
    const Space space = memory_of(place).space;
    const Type type = place.type.element();
    if (!reaches(place, address)) return {};
    const std::int64_t shift = lane * bytes_of(type);
    if (space == Space::private_) return load_private(*address.object, type, address, shift);
    if (const Stmt* table = objects_[address.object->id].table) return look_up(*table, type, address, shift);
    const bool tracked = is_tracked(place, *address.object);
    const bool checked = tracked && begin(place, address, Touch::read);
    const Each offsets(address.numbers), active(active_);
    Lane result{0, Numbers(tracked ? items_ : address.numbers.size())};
    std::int64_t* out = result.numbers.begin();
    const Kind kind = kind_of(type);
    const std::int64_t blurred_at = last_blurred(*address.object);
    const int guess = objects_[address.object->id].guess;
    for (std::size_t i = 0, n = result.numbers.size(); i < n; i++) {
      if (tracked && active[i] == 0) continue;
      const std::int64_t offset = offsets[i] + shift;
      const Ledger::Cell* cell = checked   ? &ledger_.touch(offset, i)
                                 : tracked ? &ledger_.cell_at(address.object, offset)
                                           : nullptr;
      if (cell != nullptr && cell->kind == kind && kind != Kind::record) {
        out[i] = cell->number;
        result.sources |= cell->stored_at < blurred_at ? when_stale(cell->sources, type) : cell->sources;
      } else {
        out[i] = datum(type, guess, offset);
        if (space == Space::local && cell->kind == Kind::none && blurred_at == 0 && (address.sources & from_data) == 0)
          astray_ |= address.sources & from_arguments;
        const bool from_host = guess != 0 && (cell == nullptr || cell->kind == Kind::none);
        result.sources |= from_host                                 ? from_data | from_guess(guess)
                          : type.is_floating() || type.is_complex() ? from_data
                                                                    : opaque;
      }
    }
    if (space == Space::local) result.sources |= address.sources;
    result.sources &= ~(growing | from_group);
    cost_ += 4 * result.numbers.size();
    return result;
  }

  void store(const Expr& place, const Lane& address, int lane, const Lane& value) {
    const Space space = memory_of(place).space;
    const Type type = place.type.element();
    if (!reaches(place, address)) return blur(address.object, space);
    const std::int64_t shift = lane * bytes_of(type);
    if (space == Space::private_) return store_private(*address.object, type, address, shift, value);
    if (!is_tracked(place, *address.object)) return;
    if (kind_of(type) == Kind::record) blur(address.object, space);
    const bool checked = begin(place, address, Touch::write);
    const Each offsets(address.numbers), numbers(value.numbers), active(active_);
    const Kind kind = kind_of(type);
    const Sources sources = value.sources | (guards_sources_ & (opaque | from_data));
    for (std::size_t i = 0; i < items_; i++) {
      if (active[i] == 0) continue;
      const std::int64_t offset = offsets[i] + shift;
      Ledger::Cell& cell =
          checked ? ledger_.touch(offset, i, numbers[i], sources) : ledger_.cell_at(address.object, offset);
      cell.kind = kind;
      cell.number = numbers[i];
      cell.sources = sources;
      cell.stored_at = clock_;
    }
    cost_ += 4 * items_;
  }

  /// An atomic, in the order of the work-items. Only sums are worked out, since they hand out places to store to.
  Lane update(const Expr& atomic, const Lane& address, const Lane& operand) {
    if (!reaches(atomic, address) || !is_tracked(atomic, *address.object)) return {};
    const bool checked = begin(atomic, address, Touch::update);
    const Each offsets(address.numbers), numbers(operand.numbers), active(active_);
    const bool adds = atomic.atomic == AtomicOp::add && atomic.type.is_integer();
    Lane before{from_data, Numbers(items_)};
    for (std::size_t i = 0; i < items_; i++) {
      if (active[i] == 0) continue;
      Ledger::Cell& cell = checked ? ledger_.touch(offsets[i], i) : ledger_.cell_at(address.object, offsets[i]);
      const bool known = adds && cell.kind == kind_of(atomic.type);
      before.sources |= cell.sources = known ? cell.sources | operand.sources | from_data : opaque;
      before.numbers[i] = cell.number;
      cell.kind = kind_of(atomic.type);
      cell.number = wrapped(static_cast<std::uint64_t>(cell.number) + static_cast<std::uint64_t>(numbers[i]), i32);
    }
    cost_ += 4 * items_;
    return before;
  }

  /// Ends the run, since the author cannot have meant this sample.
  void give_up(Sources blamed, std::int64_t by) {
    if (misfit_.step == nullptr) misfit_ = {step_, blamed, by};
  }

  struct Guards {
    std::size_t count;
    Sources sources;
  };
  [[nodiscard]] Guards guards() const { return {guards_.size(), guards_sources_}; }
  void restore(const Guards& earlier) {
    guards_.resize(earlier.count);
    guards_sources_ = earlier.sources;
  }

  /// Notes a condition on the way to what follows, until earlier guards are restored.
  void guard(const Lane& test) {
    guards_sources_ |= test.sources & ~growing;
    for (const Sources known : guards_) {
      if (known == test.limits) return;
    }
    guards_.push_back(test.limits);
  }

  static std::int64_t room_of(Type type) { return type.lanes() == 3 ? 4 : type.lanes(); }

  const Subject& subject_;
  const Sample sample_;
  const std::size_t items_;
  List<Object> objects_;  // by id
  Ledger ledger_;
  Mask active_ = {1};
  List<Sources> guards_;
  Sources guards_sources_ = 0;
  Step* step_ = nullptr;
  unsigned unchecked_ = 0;
  Misfit misfit_;
  Sources cut_by_ = 0;  // the guesses behind a loop that was cut short since the last barrier
  std::size_t cost_ = 0;

 private:
  [[nodiscard]] std::int64_t last_blurred(const Symbol& object) const {
    const std::int64_t own = objects_[object.id].blurred_at;
    const bool reachable =
        object.has_address || object.role == Role::array || (object.role == Role::argument && !keeps(object));
    const std::int64_t any = reachable ? blurred_at_[static_cast<int>(object.memory.space)] : 0;
    return own > any ? own : any;
  }

  /// An old float or datum is as good a guess as any. An old index is not.
  static Sources when_stale(Sources sources, Type type) {
    return sources | (is_exact(type) && (sources & from_data) == 0 ? opaque : from_data);
  }

  [[nodiscard]] Sources freshened(Sources sources, std::int64_t stored_at, const Symbol& object, Type type) const {
    if (stored_at >= last_blurred(object)) return sources;
    return is_exact(type) ? sources | opaque : when_stale(sources, type);
  }

  /// What a buffer holds. Its first integers rise, as the bounds of a first row do.
  [[nodiscard]] std::int64_t datum(Type type, int guess, std::int64_t offset) const {
    const auto bits = static_cast<std::uint64_t>(scrambled(offset, guess)) >> 20U;
    if (!type.is_integer() && kind_of(type) != Kind::record)
      return static_cast<std::int64_t>(bits % 1'000'000) + sample_.least_float;
    const std::int64_t widest = type.bytes() == 1 ? 128 : INT16_MAX;
    const std::int64_t bound = sample_.of[guess] < 1 ? 1 : sample_.of[guess] < widest ? sample_.of[guess] : widest;
    if (offset == 0) return bound / 2;
    return offset == bytes_of(type) ? bound - 1 : static_cast<std::int64_t>(bits) % bound;
  }

  [[nodiscard]] bool is_tracked(const Expr& place, const Symbol& object) const {
    return memory_of(place).space == Space::local || (subject_.checks_global && object.memory.writable);
  }

  [[nodiscard]] Sources confining(Sources address) const {
    // Even a guard of the problem's edge confines an index that grows from group to group.
    Sources found = (address & from_group) != 0 ? guards_sources_ & from_arguments : 0;
    for (const Sources limits : guards_) {
      if ((limits & address & growing) != 0) found |= limits & (from_any_guess | from_data);
    }
    return found;
  }

  /// Whether the address is known, and inside its array.
  bool reaches(const Expr& place, const Lane& address) {
    const bool is_local = memory_of(place).space == Space::local;
    if (address.is_opaque() || address.object == nullptr || step_->strays) {
      if (is_local)
        subject_.doubts.note(Check::race, place.where, {"the index of this access could not be worked out"});
      return false;
    }
    const Symbol& object = *address.object;
    if (object.shape.empty() && !is_local) return true;
    constexpr std::int64_t unbounded = std::int64_t{1} << 60;
    const std::int64_t size = object.shape.empty() ? unbounded : bytes_of(object);
    const std::int64_t last = size - bytes_touched(place);
    const Each offsets(address.numbers), active(active_);
    for (std::size_t i = 0, n = longer(address.numbers, active_); i < n; i++) {
      if (active[i] == 0 || (offsets[i] >= 0 && offsets[i] <= last)) continue;
      if ((guards_sources_ & opaque) != 0) return false;
      Sources blamed = address.sources & from_arguments;
      if (blamed == 0) blamed = confining(address.sources) & from_arguments;
      give_up(blamed | (address.sources & from_sides), 2);
      return false;
    }
    return true;
  }

  /// Whether the ledger is to check this access, which then begins.
  bool begin(const Expr& place, const Lane& address, Touch touch) {
    const bool is_local = memory_of(place).space == Space::local;
    const char* excuse = memory_of(place).is_volatile              ? "' is volatile here"
                         : (unchecked_ & bit_of(Check::race)) != 0 ? "' is unchecked here"
                         : (guards_sources_ & opaque) != 0 ? "' is used under a condition that could not be worked out"
                                                           : nullptr;
    const Doubts& doubts = subject_.doubts;
    if (is_local && excuse != nullptr) doubts.note(Check::race, place.where, {"'", address.object->name, excuse});
    if (excuse != nullptr || (!is_local && (address.sources & from_data) != 0)) return false;
    const Sources limits = confining(address.sources);
    if (is_local && ((address.sources | guards_sources_) & (from_any_guess | from_data)) != 0) {
      doubts.note(Check::race, place.where,
                  {"this use of '", address.object->name,
                   "' depends on the launch or on data, of which only samples were tried"});
    }
    if (is_local) too_long_ |= cut_by_;
    ledger_.begin({&place, step_, address.object, touch, address.sources, limits, guards_sources_, active_});
    return true;
  }

  [[nodiscard]] Lane look_up(const Stmt& table, Type type, const Lane& address, std::int64_t shift) const {
    if (type != table.symbol->type || kind_of(type) == Kind::record) return {};
    Lane result{address.sources & ~growing, Numbers(longer(address.numbers, active_))};
    for (std::size_t i = 0; i < result.numbers.size(); i++) {
      if (Each(active_)[i] == 0) continue;
      const auto position = static_cast<std::size_t>(Each(address.numbers)[i] + shift) / type.bytes();
      const Expr& entry = *table.operands[table.symbol->shape.size() + position];
      result.numbers[i] = entry.known ? entry.number : fingerprint(entry.real);
    }
    return result;
  }

  /// The position of a lane in a private object, or its count of lanes if there is no such lane.
  [[nodiscard]] std::size_t position_in(const Symbol& object, Type type, std::int64_t offset) const {
    const std::size_t count = objects_[object.id].lanes.size();
    const auto position = static_cast<std::size_t>(offset) / type.bytes();
    return type == object.type.element() && kind_of(type) != Kind::record && position < count ? position : count;
  }

  Lane load_private(const Symbol& object, Type type, const Lane& address, std::int64_t shift) {
    const List<Held>& lanes = objects_[object.id].lanes;
    if (address.numbers.size() == 1) return held(object, position_in(object, type, address.numbers[0] + shift));
    Lane result{address.sources & ~growing, Numbers(items_)};
    for (std::size_t i = 0; i < items_; i++) {
      if (Each(active_)[i] == 0) continue;
      const std::size_t position = position_in(object, type, address.numbers[i] + shift);
      if (position == lanes.size()) return {};
      result.sources |= freshened(lanes[position].lane.sources, lanes[position].stored_at, object, type);
      result.numbers[i] = Each(lanes[position].lane.numbers)[i];
    }
    return result;
  }

  void store_private(const Symbol& object, Type type, const Lane& address, std::int64_t shift, const Lane& value) {
    List<Held>& lanes = objects_[object.id].lanes;
    const Sources control = (guards_sources_ | address.sources) & (opaque | from_data);
    for (std::size_t i = 0; i < address.numbers.size(); i++) {
      if (address.numbers.size() > 1 && Each(active_)[i] == 0) continue;
      const std::size_t position = position_in(object, type, address.numbers[i] + shift);
      if (position == lanes.size()) {
        for (Held& lane : lanes) lane.lane.sources |= opaque;
        return;
      }
      Lane& lane = lanes[position].lane;
      if (address.numbers.size() == 1) {
        hold(object, position, picked(active_, value, held(object, position)));
      } else {
        const std::int64_t common = lane.numbers[0];
        while (lane.numbers.size() < items_) lane.numbers.push_back(common);
        lane.numbers[i] = Each(value.numbers)[i];
        lane.sources |= value.sources;
      }
      lane.sources |= control;
    }
  }

  std::int64_t clock_ = 1;
  std::int64_t blurred_at_[4] = {};  // by Space
  Sources too_long_ = 0;
  Sources astray_ = 0;
};

}  // namespace kgen::detail::races
