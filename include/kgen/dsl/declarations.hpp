// The Builder's arguments, launch geometry, variables and arrays.
#pragma once

#include <string>
#include <vector>

#include "kgen/dsl/builder.hpp"

namespace kgen {
namespace detail {

inline void require_storable(Type type, Location where) {
  if (type.bytes() == 0 || type.is_mask()) refuse(where, {"memory cannot hold ", type.name()});
}

/// Gives `array` its shape, and returns the statement that declares it.
inline Stmt& array_declaration(Storage& storage, Symbol& array, const Shape& shape, const Operand& padding) {
  constexpr std::int64_t max_elements = std::int64_t{1} << 28;
  const Location where = array.where;
  if (extents_of(shape).empty() || extents_of(shape).size() > 4) refuse(where, {"an array has one to four extents"});
  array.is_pointer = true;
  Stmt& declaration = storage.declaration(array);
  const Expr* pad = constant_of(storage, padding, "padding", 0);
  array.padding = pad->number;
  std::int64_t elements = 1;
  for (const Operand& extent : extents_of(shape)) {
    const Expr* size = printable(constant_of(storage, extent, "an extent", 1), where);
    if (size->number > max_elements / elements || pad->number > max_elements) {
      throw ParameterError(cat({"'", array.name, "' passes the limit of ", std::to_string(max_elements), " elements"}));
    }
    elements *= size->number;
    array.shape.push_back(size->number);
    declaration.operands.push_back(size);
  }
  declaration.operands.back() = binary(Opcode::add, {Value(declaration.operands.back()), where}, {Value(pad), where});
  return declaration;
}

/// A constant expression with each let replaced by its value, for use outside the let's scope.
inline const Expr* without_lets(Storage& storage, const Expr* expr) {
  if (expr->op == Opcode::symbol && expr->symbol->role == Role::let) {
    if (!expr->known) return without_lets(storage, expr->symbol->value);
    return labelled_as(storage.literal(expr->type, expr->number, expr->where), *expr);
  }
  if (expr->operands.empty()) return expr;
  Expr& copy = copy_of(*expr);
  for (const Expr*& operand : copy.operands) operand = without_lets(storage, operand);
  return storage.finish(copy);
}

}  // namespace detail

inline void Builder::require_kernel(std::string_view what, Location where) const {
  if (!function().is_kernel)
    detail::refuse(where, {what, " belongs in a kernel, and '", function().name, "' is a helper"});
}

inline detail::Symbol& Builder::argument(const Name& name, Type type) {
  if (recorder_.scope(name.where()).depth > 0) {
    detail::refuse(name.where(), {"declare the argument '", name.text(), "' outside loops and branches"});
  }
  for (const detail::Symbol* earlier : function().arguments) {
    if (earlier->name == name.text())
      detail::refuse(name.where(), {"there is an argument '", name.text(), "' already"});
  }
  detail::Symbol& symbol = recorder_.symbol(detail::Role::argument, name.text(), type, name.where());
  function().arguments.push_back(&symbol);
  return symbol;
}

inline Value Builder::scalar(Name name, Type type) {
  if (type == Type() || (type.is_mask() && function().is_kernel)) {
    detail::refuse(name.where(), {"'", name.text(), "' cannot be passed as ", type.name(), ": use i32 for a flag"});
  }
  return Value(storage().refer_to(argument(name, type.arithmetic())));
}

inline Pointer Builder::input(Name name, Type type, Aliasing aliasing) {
  return pointer(name, type, Space::global, Access::read_only, aliasing);
}

inline Pointer Builder::output(Name name, Type type, Aliasing aliasing) {
  return pointer(name, type, Space::global, Access::read_write, aliasing);
}

inline Pointer Builder::pointer(Name name, Type type, Space space, Access access, Aliasing aliasing) {
  detail::require_storable(type, name.where());
  if (space == Space::private_ && function().is_kernel)
    detail::refuse(name.where(), {"a kernel takes no private pointer"});
  if (space == Space::constant && access != Access::read_only)
    detail::refuse(name.where(), {"constant memory is read-only"});
  detail::Symbol& symbol = argument(name, space == Space::private_ ? type.arithmetic() : type);
  symbol.is_pointer = true;
  symbol.no_alias = aliasing == Aliasing::none;
  symbol.memory = {space, access != Access::read_only, false};
  return Pointer(storage().refer_to(symbol));
}

inline const detail::Expr* Builder::launch_formula(const detail::Expr* formula, Location where) const {
  for (const detail::Expr* node : detail::operands_first(detail::printable(formula, where))) {
    if (node->op == detail::Opcode::symbol) recorder_.check_function(*node->symbol, where);
  }
  return formula;
}

inline void Builder::global_size(const std::vector<Operand>& sizes, Location where) {
  require_kernel("global_size()", where);
  if (sizes.empty() || sizes.size() > 3) detail::refuse(where, {"a launch has one to three dimensions"});
  function().global_size.clear();
  for (const Operand& size : sizes)
    function().global_size.push_back(launch_formula(detail::integer_of(storage(), size, "a global size"), where));
}

inline void Builder::require(const Operand& condition) {
  const Location where = condition.where();
  require_kernel("require()", where);
  const detail::Expr* formula = launch_formula(detail::condition_of(storage(), condition), where);
  if (formula->known && formula->number == 0) detail::refuse(where, {"no launch can meet this requirement"});
  if (!formula->known) function().requirements.push_back(formula);
}

inline Value Builder::launch_size(Name name) {
  return Value(storage().refer_to(recorder_.symbol(detail::Role::launch_size, name.text(), i32, name.where())));
}

inline void Builder::groups_per_unit(const Operand& count) {
  require_kernel("groups_per_unit()", count.where());
  function().groups_per_unit = static_cast<int>(detail::constant_of(storage(), count, "groups_per_unit()", 1)->number);
}

inline void Builder::attribute(detail::Text text, Location where) {
  static_cast<void>(recorder_.scope(where));
  function().attributes.emplace_back(text);
}

inline Value Builder::work_item(detail::Query query, int dimension, Type type, Location where) const {
  if (dimension < 0 || dimension > 2)
    detail::refuse(where, {"the dimension is 0, 1 or 2, not ", std::to_string(dimension)});
  if (!type.is_integer() || type.lanes() > 1 || detail::is_narrow(type))
    detail::refuse(where, {"work-item numbers are integers of 32 or 64 bits, not ", type.name()});
  detail::Expr& expr = storage().start(detail::Opcode::work_item, type, where);
  expr.query = query;
  expr.option = static_cast<std::uint64_t>(dimension);
  const Value number(storage().finish(expr));
  const int team = detail::state_of(function()).team_items;
  return team > 0 && query == detail::Query::local_id && dimension == 0 ? number & (team - 1) : number;
}

#define KGEN_WORK_ITEM(member, query)                                            \
  inline Value Builder::member(int dimension, Type type, Location where) const { \
    return work_item(detail::Query::query, dimension, type, where);              \
  }
KGEN_WORK_ITEM(global_id, global_id)
KGEN_WORK_ITEM(local_id, local_id)
KGEN_WORK_ITEM(group_id, group_id)
KGEN_WORK_ITEM(global_count, global_size)
KGEN_WORK_ITEM(local_count, local_size)
KGEN_WORK_ITEM(group_count, group_count)
#undef KGEN_WORK_ITEM

inline std::vector<Value> Builder::work_group() const {
  std::vector<Value> sizes;
  for (const detail::Expr* size : function().work_group) sizes.push_back(convert(Value(size), i32));
  return sizes;
}

inline Value Builder::literal(Type type, const Operand& number) const {
  return Value(detail::coerce(storage(), detail::rounded_for(type, number), type.arithmetic()));
}

inline Value Builder::let(Name name, const Operand& value) {
  const detail::Expr* admitted = recorder_.admit(detail::value_of(storage(), value), name.where());
  return Value(recorder_.define(detail::Role::let, name.text(), admitted, name.where()));
}

inline Pointer Builder::let(Name name, const Pointer& pointer) {
  const detail::Expr* admitted =
      recorder_.admit(detail::decayed(pointer.now(name.where()), name.where()), name.where());
  return {recorder_.define(detail::Role::let, name.text(), admitted, name.where()), pointer.strides_};
}

inline Var Builder::var(Name name, const Operand& initial) {
  using namespace detail;
  const Expr* value = value_of(storage(), initial);
  const Expr* variable =
      recorder_.define(Role::variable, name.text(), recorder_.admit(value, name.where()), name.where());
  // As a scalar it would be an int, in which later sums would not wrap either.
  const bool may_wrap = value->written != Kind::none && is_narrow(value->type);
  Symbol& symbol = *variable->symbol;
  symbol.sound_bits = fewer_bits(value->sound_bits, may_wrap ? lane_bits(value->type) : 0);
  if (symbol.sound_bits != 0 || written_type(*value) != value->type.element())
    symbol.written = kind_of(written_type(*value));
  return Var(variable);
}

inline Var Builder::var(Name name, Type type, const Operand& initial) {
  const detail::Expr* admitted = recorder_.admit(detail::coerce(storage(), initial, type.arithmetic()), name.where());
  return Var(recorder_.define(detail::Role::variable, name.text(), admitted, name.where()));
}

inline Var Builder::var(Name name, Type type) {
  if (type.bytes() == 0) detail::refuse(name.where(), {"a variable cannot hold ", type.name()});
  detail::Symbol& variable = recorder_.symbol(detail::Role::variable, name.text(), type.arithmetic(), name.where());
  recorder_.append(storage().declaration(variable));
  return Var(storage().refer_to(variable));
}

inline PointerVar Builder::var(Name name, const Pointer& initial) {
  const detail::Expr* admitted =
      recorder_.admit(detail::decayed(initial.now(name.where()), name.where()), name.where());
  detail::Expr& variable =
      detail::copy_of(*recorder_.define(detail::Role::variable, name.text(), admitted, name.where()));
  variable.object = admitted->object;
  return {storage().finish(variable), initial.strides_};
}

inline Pointer Builder::local_tile(Name name, Type type, const Shape& shape, const Pad& pad, Align align) {
  require_kernel("a local tile", name.where());
  detail::require_storable(type, name.where());
  if ((align.bytes & (align.bytes - 1)) != 0) detail::refuse(name.where(), {"an alignment is a power of two"});
  detail::Symbol& tile = recorder_.symbol(detail::Role::array, name.text(), type, name.where());
  tile.memory.space = Space::local;
  if (align.bytes > type.alignment()) tile.alignment = align.bytes;
  detail::Stmt& declaration = detail::array_declaration(storage(), tile, shape, pad.elements);
  for (const detail::Expr*& extent : declaration.operands) extent = detail::without_lets(storage(), extent);
  // In the outermost scope, a tile stays where the author put it.
  if (recorder_.scope(name.where()).depth == 0) {
    recorder_.append(declaration);
  } else {
    function().tiles.push_back(&declaration);
  }
  return Pointer(storage().refer_to(tile));
}

inline Var Builder::local_var(Name name, Type type) {
  const Pointer tile = local_tile(name, type, Operand(1, name.where()));
  tile.expr_->symbol->is_scalar = !type.is_storage_only();
  return Var(detail::element_of(tile.expr_, {{0, name.where()}}));
}

inline Pointer Builder::private_array(detail::Role role, const Name& name, Type type, const Shape& shape) {
  if (type.bytes() == 0) detail::refuse(name.where(), {"an array cannot hold ", type.name()});
  detail::Symbol& array = recorder_.symbol(role, name.text(), type.arithmetic(), name.where());
  detail::Stmt& declaration = detail::array_declaration(storage(), array, shape, 0);
  for (const detail::Expr*& extent : declaration.operands) extent = detail::without_lets(storage(), extent);
  if (role == detail::Role::registers)
    recorder_.spend(static_cast<std::uint64_t>(detail::stored_elements(array)), name.where());
  recorder_.append(declaration);
  return Pointer(storage().refer_to(array));
}

inline Pointer Builder::array(Name name, Type type, const Shape& shape) {
  return private_array(detail::Role::array, name, type, shape);
}

inline Pointer Builder::array(Name name, Type type, const Shape& shape, const std::vector<Operand>& values) {
  using namespace detail;
  const Location where = name.where();
  if (!type.is_number()) refuse(where, {"only an array of numbers takes first values, not one of ", type.name()});
  Exprs given;
  for (const Operand& value : values)
    given.push_back(recorder_.admit(coerce(storage(), rounded_for(type, value), type.arithmetic()), where));
  if (given.empty()) given.push_back(coerce(storage(), {0, where}, type.arithmetic()));
  Pointer made = array(name, type, shape);
  const Symbol& symbol = *made.expr_->symbol;
  if (static_cast<std::int64_t>(given.size()) > stored_elements(symbol)) {
    refuse(where, {"'", symbol.name, "' has ", std::to_string(stored_elements(symbol)), " elements, but ",
                   std::to_string(given.size()), " values are given"});
  }
  Stmt& declaration = *recorder_.scope(where).block->back();
  for (const Expr* value : given) {
    recorder_.spend(value->size, where);
    declaration.operands.push_back(value);
  }
  return made;
}

inline Pointer Builder::registers(Name name, Type type, const Shape& shape) {
  return private_array(detail::Role::registers, name, type, shape);
}

namespace detail {

inline void fill(Builder& k, const Expr* array, const Shape& shape, const Operand& value,
                 std::vector<Operand>& indices) {
  static constexpr const char* counters[] = {"_i", "_j", "_k", "_l"};
  const std::size_t level = indices.size();
  if (level == extents_of(shape).size()) return store(element_of(array, indices), value);
  k.unroll({counters[level], value.where()}, extents_of(shape)[level], [&](Value index) {
    indices.emplace_back(index, value.where());
    fill(k, array, shape, value, indices);
  });
}

}  // namespace detail

inline Pointer Builder::registers(Name name, Type type, const Shape& shape, const Operand& initial) {
  Pointer array = registers(name, type, shape);
  std::vector<Operand> indices;
  detail::fill(*this, array.expr_, shape, initial, indices);
  return array;
}

inline Pointer Builder::transpose_lanes(Name name, const Pointer& rows) {
  const Location where = name.where();
  if (rows.shape().size() != 1 || rows.shape()[0] > 16)
    detail::refuse(where, {"transpose_lanes() takes an array of up to 16 vectors"});
  const int count = static_cast<int>(rows.shape()[0]);
  const int lanes = rows.type().lanes();
  Pointer columns = registers(name, rows.type().vector(count, where), {Operand(lanes, where)});
  for (int j = 0; j < lanes; j++) {
    for (int i = 0; i < count; i++) columns[{j, where}].lane(i, where) = rows[{i, where}].lane(j, where);
  }
  return columns;
}

}  // namespace kgen
