// The handles of things that can be stored to: Ref, Var and Pointer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kgen/dsl/places.hpp"

// Assignment emits a store and gives no result, so the usual rules for `operator=` do not apply.
// NOLINTBEGIN(misc-unconventional-assign-operator, performance-noexcept-move-constructor, bugprone-macro-parentheses)
#define KGEN_UPDATE(token, op, qualifier)                                \
  void operator token(const Operand& value) qualifier {                  \
    detail::update(place_.at(value.where()), detail::Opcode::op, value); \
  }
#define KGEN_STORES(qualifier)                                                                       \
  void operator=(const Operand& value) qualifier { detail::store(place_.at(value.where()), value); } \
  KGEN_UPDATE(+=, add, qualifier)                                                                    \
  KGEN_UPDATE(-=, subtract, qualifier)                                                               \
  KGEN_UPDATE(*=, multiply, qualifier)                                                               \
  KGEN_UPDATE(/=, divide, qualifier)                                                                 \
  KGEN_UPDATE(%=, remainder, qualifier)                                                              \
  KGEN_UPDATE(&=, bit_and, qualifier)                                                                \
  KGEN_UPDATE(|=, bit_or, qualifier)                                                                 \
  KGEN_UPDATE(^=, bit_xor, qualifier)                                                                \
  KGEN_UPDATE(<<=, shift_left, qualifier)                                                            \
  KGEN_UPDATE(>>=, shift_right, qualifier)

namespace kgen {
namespace detail {

const Expr* place_of(const Ref& ref);
const Expr* place_of(const Var& variable);

}  // namespace detail

/// An element, a lane or a field, as in `buffer[i]`. It is usable only as a temporary: `auto x = buffer[i]` would
/// look like a copy of the element and be none, so write `k.let("x", buffer[i])`.
class Ref {
 public:
  Ref(const detail::Expr* place, Location where) : place_(detail::handle_of(place)), where_(where) {}
  Ref(const Ref&) = delete;
  ~Ref() = default;

  void operator=(const Ref&) && = delete;  // `auto x = p[i]` is no copy: keep the element with k.let
  void operator=(Ref&& source) && { detail::store(place_, {static_cast<Ref&&>(source), where_}); }
  KGEN_STORES(&&)

  /// As stored: half, where the value is a float.
  [[nodiscard]] Type type() const { return place_->type; }
  Ref lane(int index, Location where = Location::here()) && { return {detail::lane_of(place_, index, where), where}; }
  /// A swizzle, which is read and not stored to.
  Value lanes(std::initializer_list<int> indices, Location where = Location::here()) && {
    return Value(static_cast<Ref&&>(*this), where).lanes(indices, where);
  }
  Ref field(Name name) && { return {detail::field_of(place_, name, nullptr), name.where()}; }
  Ref field(Name name, const Operand& index) && { return {detail::field_of(place_, name, &index), name.where()}; }
  Pointer address() &&;

  /// This scalar and those after it as one vector, at any address: `vload` and `vstore`.
  Ref vector(int lanes) && {
    if (lanes == 1 && type().lanes() == 1) return {place_, where_};
    const detail::Expr* first = detail::address_of(place_, where_);
    return {place_->owner->finish(detail::within_memory(detail::Opcode::vector_at, widened(lanes), first, where_)),
            where_};
  }
  /// Likewise, where the author knows that the address is a multiple of the vector's size. This is the faster.
  Ref aligned_vector(int lanes) && {
    if (lanes == 1 && type().lanes() == 1) return {place_, where_};
    const detail::Expr* first = detail::cast_pointer(detail::address_of(place_, where_), widened(lanes), where_);
    return {detail::element_of(first, {{0, where_}}), where_};
  }

 private:
  friend const detail::Expr* detail::place_of(const Ref& ref);

  [[nodiscard]] Type widened(int lanes) const {
    if (type().lanes() > 1)
      detail::refuse(where_, {"this is a ", type().name(), " already: only scalars form vectors"});
    return type().vector(lanes, where_);
  }

  detail::ExprHandle place_;
  Location where_;
};

/// A variable on the device. Assigning to it emits a store, so it can be neither copied nor moved.
class Var {
 public:
  explicit Var(const detail::Expr* place) : place_(detail::handle_of(place)) {}
  explicit Var(std::nullptr_t) = delete;  // `Var sum(0)` declares nothing: write `k.var("sum", 0)`
  Var(const Var&) = delete;               // capture it with [&], pass it as const Var&, or copy its value with k.let
  ~Var() = default;

  /// Stands in for the copy assignment that C++ would declare, so that `a = b` is a store like any other.
  void operator=(const Var&) && = delete;
  KGEN_STORES(const&)

  [[nodiscard]] Type type() const { return place_->type; }
  [[nodiscard]] Ref lane(int index, Location where = Location::here()) const {
    return Ref(place_, where).lane(index, where);
  }
  /// A swizzle, which is read and not stored to.
  [[nodiscard]] Value lanes(std::initializer_list<int> indices, Location where = Location::here()) const {
    return Value(*this, where).lanes(indices, where);
  }
  [[nodiscard]] Ref field(Name name) const { return Ref(place_, name.where()).field(name); }
  [[nodiscard]] Ref field(Name name, const Operand& index) const {
    return Ref(place_, name.where()).field(name, index);
  }
  /// For a helper's out-parameter.
  [[nodiscard]] Pointer address(Location where = Location::here()) const;

 private:
  friend const detail::Expr* detail::place_of(const Var& variable);

  detail::ExprHandle place_;
};

/// An argument, a tile, a register array, or a view of one. Copies and views share its memory.
class Pointer {
 public:
  explicit Pointer(const detail::Expr* expr) : expr_(detail::handle_of(expr)) {}
  explicit Pointer(std::nullptr_t) = delete;
  Pointer(const Pointer& other) : Pointer(other.now(other.expr_->where), other.strides_) {}
  Pointer& operator=(const Pointer&) = delete;
  ~Pointer() = default;

  /// Of the elements.
  [[nodiscard]] Type type() const { return expr_->type; }
  [[nodiscard]] Space space() const { return expr_->memory.space; }
  [[nodiscard]] bool writable() const { return expr_->memory.writable; }
  /// An array's extents, without its padding. Empty for any other pointer.
  [[nodiscard]] std::vector<std::int64_t> shape() const {
    return detail::is_array(*expr_) ? expr_->symbol->shape : std::vector<std::int64_t>();
  }

  Ref operator[](const Operand& i) const { return at({i}); }
  Ref operator()(const Operand& i) const { return at({i}); }
  Ref operator()(const Operand& i, const Operand& j) const { return at({i, j}); }
  Ref operator()(const Operand& i, const Operand& j, const Operand& k) const { return at({i, j, k}); }
  Ref operator()(const Operand& i, const Operand& j, const Operand& k, const Operand& l) const {
    return at({i, j, k, l});
  }

  /// Moves by whole elements. A view keeps its strides.
  Pointer operator+(const Operand& count) const {
    return {detail::offset_pointer(now(count.where()), count), strides_};
  }
  Pointer operator-(const Operand& count) const {
    const Location where = count.where();
    const Value steps(detail::integer_of(*expr_.at(where)->owner, count, "an offset"));
    if (const auto number = steps.known(); number && *number != INT64_MIN) return *this + Operand(-*number, where);
    return *this + Operand(-Operand(convert(steps, steps.type().is_unsigned() ? i64 : steps.type()), where), where);
  }

  /// A view in which `(i, j)` is element `i * strides[0] + j * strides[1]`. It has up to four dimensions.
  [[nodiscard]] Pointer view(std::initializer_list<Operand> strides, Location where = Location::here()) const {
    if (strides.size() == 0 || strides.size() > max_rank) detail::refuse(where, {"a view has one to four strides"});
    Strides kept;
    for (const Operand& stride : strides)
      kept.of[kept.rank++] = detail::wide_integer_of(*expr_->owner, stride, "a stride");
    return {detail::is_array(*expr_) && expr_->symbol->shape.size() > 1 ? detail::decayed(expr_, where) : now(where),
            kept};
  }
  /// All the elements under one index, an array's padding included.
  [[nodiscard]] Pointer flat(Location where = Location::here()) const { return as(type(), where); }
  /// The same memory as another type: `as(u8)` counts bytes. An array is aligned to suit; for any other pointer,
  /// the author vouches for the alignment.
  [[nodiscard]] Pointer as(Type type, Location where = Location::here()) const {
    return Pointer(detail::cast_pointer(now(where), type, where));
  }
  [[nodiscard]] Pointer as_volatile(Location where = Location::here()) const {
    detail::require_address(*expr_, where);
    detail::Expr& cast = detail::within_memory(detail::Opcode::pointer_cast, type(), now(where), where);
    cast.memory.is_volatile = true;
    return {expr_->owner->finish(cast), strides_};
  }

 private:
  friend class Builder;
  friend class Operand;
  friend class PointerVar;

  static constexpr std::size_t max_rank = 4;
  struct Strides {
    const detail::Expr* of[max_rank] = {};
    std::size_t rank = 0;
  };

  Pointer(const detail::Expr* expr, const Strides& strides) : expr_(detail::handle_of(expr)), strides_(strides) {}

  /// A PointerVar is read anew at each use.
  [[nodiscard]] const detail::Expr* now(Location where) const {
    const detail::Expr* expr = expr_.at(where);
    return expr->is_place ? detail::read_of(expr, expr->symbol, where) : expr;
  }

  [[nodiscard]] Ref at(detail::Operands indices) const {
    const Location where = indices[0].where();
    if (strides_.rank == 0) return {detail::element_of(now(where), indices), where};
    if (indices.size() != strides_.rank) {
      detail::refuse(
          where, {"this view takes ", std::to_string(strides_.rank), " indices, not ", std::to_string(indices.size())});
    }
    const detail::Expr* sum = nullptr;
    for (std::size_t i = 0; i < indices.size(); i++) {
      const Value index(detail::wide_integer_of(*expr_.at(where)->owner, indices[i], "an index"));
      const detail::Expr* term =
          detail::binary(detail::Opcode::multiply, {index, where}, {Value(strides_.of[i]), where});
      sum = i == 0 ? term : detail::binary(detail::Opcode::add, {Value(sum), where}, {Value(term), where});
    }
    return {detail::element_of(now(where), {{Value(sum), where}}), where};
  }

  detail::ExprHandle expr_;
  Strides strides_;
};

/// A pointer that is a variable on the device, such as a cursor that a loop advances.
class PointerVar : public Pointer {
 public:
  PointerVar(const PointerVar&) = delete;
  ~PointerVar() = default;

  void operator=(const PointerVar&) && = delete;
  void operator=(const Operand& pointer) const& {
    const Location where = pointer.where();
    const detail::Expr* value = detail::matching_pointer(*expr_->owner, pointer, type(), expr_->memory);
    const detail::Recorder recorder(*detail::state_of(*expr_->symbol).scope->function);
    detail::Stmt& store = expr_->owner->statement(detail::Action::assign, where,
                                                  {recorder.admit(expr_, where), recorder.admit(value, where)});
    store.compound = value->op == detail::Opcode::offset && value->operands[0]->symbol == expr_->symbol &&
                     store.operands[1] == value;
    detail::share_memory(expr_->object, value->object);
    detail::join_choices(*expr_->object, *value->object);
    detail::state_of(*expr_->symbol).written_at = recorder.storage().tick();
    recorder.append(store);
  }
  void operator+=(const Operand& count) const { *this = Operand(*this + count, count.where()); }
  void operator-=(const Operand& count) const { *this = Operand(*this - count, count.where()); }

 private:
  friend class Builder;

  PointerVar(const detail::Expr* variable, const Strides& strides) : Pointer(variable, strides) {}
};
// NOLINTEND(misc-unconventional-assign-operator, performance-noexcept-move-constructor, bugprone-macro-parentheses)
#undef KGEN_STORES
#undef KGEN_UPDATE

inline const detail::Expr* detail::place_of(const Ref& ref) { return ref.place_; }
inline const detail::Expr* detail::place_of(const Var& variable) { return variable.place_; }

inline Pointer Ref::address() && { return Pointer(detail::address_of(place_, where_)); }
inline Pointer Var::address(Location where) const { return Ref(place_, where).address(); }

inline Value::Value(const Var& variable, Location where)
    : Value(detail::read_of(detail::place_of(variable), detail::place_of(variable)->object, where)) {}
inline Value::Value(Ref&& place, Location where)
    : Value(detail::read_of(detail::place_of(place), detail::place_of(place)->object, where)) {}
inline Value Value::field(Name name) const { return detail::field_value(expr_, name, nullptr); }
inline Value Value::field(Name name, const Operand& index) const { return detail::field_value(expr_, name, &index); }
inline Operand::Operand(const Pointer& pointer, Location where) : Operand(pointer.now(where), where, 0) {}

/// Where a pointer points, as a `ulong` that counts bytes: to compare two pointers, or to test one for null or
/// alignment.
inline Value address_bits(const Pointer& pointer, Location where = Location::here()) {
  const detail::Expr* address = detail::decayed(detail::data_of(Operand(pointer, where)).expr, where);
  return Value(address->owner->node(detail::Opcode::pointer_bits, u64, where, {address}));
}

/// One of two pointers to the same type in the same address space.
inline Pointer select(const Operand& condition, const Pointer& a, const Pointer& b) {
  using namespace detail;
  const Location where = condition.where();
  const Expr* first = decayed(data_of(Operand(a, where)).expr, where);
  Storage& storage = *first->owner;
  const Memory memory{a.space(), a.writable() && b.writable(), first->memory.is_volatile};
  const Expr* second = matching_pointer(storage, {b, where}, a.type(), memory);
  if (memory.writable) share_memory(first->object, second->object);
  Expr& choice = storage.start(Opcode::select, a.type(), where, {condition_of(storage, condition), first, second});
  choice.is_pointer = true;
  choice.memory = memory;
  choice.memory.roams = first->memory.roams || second->memory.roams || first->object != second->object;
  join_choices(*first->object, *second->object);
  choice.object = a.writable() ? first->object : second->object;
  return Pointer(simplified(storage, storage.finish(choice)));
}

}  // namespace kgen
