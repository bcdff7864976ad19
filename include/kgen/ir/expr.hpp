// Expressions and the names that they use. An expression never changes once it is finished.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kgen/ir/builtins.hpp"
#include "kgen/ir/type.hpp"
#include "kgen/support/list.hpp"

namespace kgen {

enum class Space : std::uint8_t { private_, global, local, constant };

enum class Rounding : std::uint8_t { standard, nearest_even, toward_zero, up, down };

namespace detail {

struct Expr;
struct Function;
class Storage;

using Exprs = List<const Expr*>;

/// Anything that a Storage owns.
struct Owned {
  Owned() = default;
  Owned(const Owned&) = default;
  Owned& operator=(const Owned&) = default;
  virtual ~Owned() = default;

  Storage* owner = nullptr;
  std::uint64_t serial = 0;  // a later node of the same Storage has a greater one
  Owned* older = nullptr;
};

/// The memory that a pointer points to, or that a place lies in.
struct Memory {
  Space space = Space::private_;
  bool writable = true;
  bool is_volatile = false;
  bool roams = false;  // it may lie in another object than the one named, by a select or a pointer variable
};

/// Bounds on every lane of an integer. For a `ulong`, a `most` of INT64_MAX is no bound.
struct Range {
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;
};

enum class Role : std::uint8_t {
  constant,
  launch_size,
  argument,
  let,
  variable,
  counter,
  unrolled_counter,
  array,      // a local tile, a private array or a constant table
  registers,  // an array that is promoted to scalars
};

struct Symbol : Owned {
  std::string name;
  Role role = Role::let;
  Type type;  // of the elements, for a pointer or an array
  bool is_pointer = false;
  bool no_alias = false;
  bool has_address = false;  // a variable that pointers or raw text may change
  bool is_global = false;    // declared at file scope
  bool is_scalar = false;    // an array of one element, which prints as a plain variable
  bool read_late = false;    // an argument whose reads follow stores to others, which therefore must not overlap it
  Memory memory;
  std::vector<std::int64_t> shape;  // an array's extents, without the padding
  std::int64_t padding = 0;         // unused elements after each innermost row
  std::size_t alignment = 0;        // an array's, where it must exceed its type's
  const Expr* value = nullptr;      // what defines a constant or a let
  Range range;                      // of a counter, inside its loop
  Kind written = Kind::none;        // this and the next label the reads of a variable or a counter
  std::uint8_t sound_bits = 0;
  std::size_t id = 0;
  Location where;
};

enum class Opcode : std::uint8_t {
  literal,
  symbol,
  // Binary operators, in the order of the printer's table.
  multiply,
  divide,
  remainder,
  add,
  subtract,
  shift_left,
  shift_right,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  bit_and,
  bit_xor,
  bit_or,
  logical_and,
  logical_or,
  negate,
  bit_not,
  logical_not,
  min,
  max,
  ceil_divide,
  multiply_add,
  select,    // condition, then the two choices
  convert,   // `option` is a Rounding
  saturate,  // likewise
  bit_cast,  // if `option` is not 0, it is the Kind of a storage format, and one side is that format's bits
  broadcast,
  make_vector,
  swizzle,  // `option` holds four bits a lane
  make_complex,
  real_part,
  imag_part,
  conjugate,
  field,      // `option` is its position; an array field has an index too
  element,    // a pointer or an array, then its indices
  vector_at,  // consecutive elements behind a pointer that need not be aligned
  read,       // of `symbol`. Of a pointer, it is that pointer
  address,
  offset,
  pointer_cast,
  work_item,  // `option` is the dimension
  builtin,
  intrinsic,     // `text` is a function that kgen does not know
  pointer_bits,  // an address as a number
  atomic,        // the address, then the values
  sub_group,     // `option` is the lanes of a warp, once the target is known
  target_is,     // holds if the target's SubGroups has its bit in `option`. Only ever the condition of a branch
  print,         // `text` is the format
  call,
};

constexpr bool is_binary(Opcode op) { return op >= Opcode::multiply && op <= Opcode::logical_or; }
constexpr bool is_comparison(Opcode op) { return op >= Opcode::less && op <= Opcode::not_equal; }
constexpr bool is_division(Opcode op) {
  return op == Opcode::divide || op == Opcode::remainder || op == Opcode::ceil_divide;
}
constexpr bool is_shift(Opcode op) { return op == Opcode::shift_left || op == Opcode::shift_right; }
/// Whether a scalar first operand decides which of the others are evaluated.
constexpr bool short_circuits(Opcode op) {
  return op == Opcode::select || op == Opcode::logical_and || op == Opcode::logical_or;
}

inline const char* spelling(Opcode op) {
  static constexpr const char* spellings[] = {
      "*", "/", "%", "+", "-", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&", "^", "|", "&&", "||", "-", "~", "!"};
  return spellings[static_cast<int>(op) - static_cast<int>(Opcode::multiply)];
}

struct Expr : Owned {
  Opcode op = Opcode::literal;
  Query query = {};  // this and the next three say which function an operation of their kind calls
  Builtin builtin = {};
  AtomicOp atomic = {};
  SubGroupOp sub_group = {};
  bool is_pointer = false;
  bool is_place = false;      // it can be stored to, and its value needs an Opcode::read
  bool known = false;         // an integer or a truth value, held in `number`
  bool is_static = false;     // known once loops are unrolled
  bool may_trap = false;      // unsafe to evaluate where the author did not ask for it
  bool is_size = false;       // not negative, if no argument or variable is
  bool in_hex = false;        // a literal that prints in hexadecimal
  bool is_lane = false;       // a scalar place, named as its own lane 0
  Kind written = Kind::none;  // these two are explained in dsl/promotion.hpp
  std::uint8_t sound_bits = 0;
  Memory memory;
  Type type;  // of what it points to, for a pointer
  Exprs operands;
  std::int64_t number = 0;  // a ulong keeps its bit pattern
  double real = 0;          // a floating literal
  Range range;
  std::uint64_t option = 0;
  const char* text = "";
  Symbol* symbol = nullptr;
  Symbol* object = nullptr;  // what a pointer points into, or a place lies in
  const Function* callee = nullptr;
  std::uint32_t size = 1;  // nodes when printed as a tree; saturates
  std::uint32_t depth = 1;
  Location where;
};

inline int swizzled_lane(const Expr& swizzle, int position) {
  return static_cast<int>((swizzle.option >> (4 * position)) & 15U);
}

inline bool is_array(const Expr& expr) { return expr.op == Opcode::symbol && !expr.symbol->shape.empty(); }

inline bool is_literal(const Expr& expr, std::int64_t number) {
  return expr.op == Opcode::literal && expr.known && expr.number == number;
}

inline bool is_call_of(const Expr& expr, Builtin builtin) {
  return expr.op == Opcode::builtin && expr.builtin == builtin;
}
inline bool asks(const Expr& expr, Query query) { return expr.op == Opcode::work_item && expr.query == query; }

/// Three lanes take the room of four, but `vload3` and `vstore3` leave the fourth alone.
inline std::int64_t bytes_touched(const Expr& place) {
  return place.op == Opcode::vector_at ? bytes_of(place.type.element()) * place.type.lanes() : bytes_of(place.type);
}

/// The memory that a place lies in, or that an atomic changes.
inline const Memory& memory_of(const Expr& place) {
  return place.op == Opcode::atomic ? place.operands[0]->memory : place.memory;
}

/// The variable or array that a place lies in. Null if a pointer leads to it.
inline const Symbol* named_object(const Expr& place) {
  if (place.op == Opcode::symbol) return place.symbol;
  const Expr& whole = *place.operands[0];
  return whole.is_pointer && !is_array(whole) ? nullptr : named_object(whole);
}

inline const RecordField& field_picked(const Expr& field) {
  return data_of(field.operands[0]->type).record->fields[field.option];
}

/// Elements that an array takes, padding included; 1 for any other symbol.
inline std::int64_t stored_elements(const Symbol& array) {
  std::int64_t count = array.shape.empty() ? 1 : array.shape.back() + array.padding;
  for (std::size_t i = 0; i + 1 < array.shape.size(); i++) count *= array.shape[i];
  return count;
}
inline std::int64_t bytes_of(const Symbol& object) { return bytes_of(object.type) * stored_elements(object); }

inline bool is_tile(const Symbol& symbol) { return symbol.role == Role::array && symbol.memory.space == Space::local; }

/// Elements from one index to the next in this dimension.
inline std::int64_t stride_of(const Symbol& array, std::size_t dimension) {
  std::int64_t stride = dimension + 1 < array.shape.size() ? array.shape.back() + array.padding : 1;
  for (std::size_t i = dimension + 1; i + 1 < array.shape.size(); i++) stride *= array.shape[i];
  return stride;
}

}  // namespace detail
}  // namespace kgen
