// Statements, functions, and the module that holds them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kgen/ir/expr.hpp"

namespace kgen {

/// The memory that a barrier or a fence orders.
enum class Fence : std::uint8_t { local, global, both };

/// What `Builder::unchecked` turns off.
enum class Check : std::uint8_t { bounds, barrier, race, uninitialised };

/// A mistake that one of those checks has found.
class CheckError : public DslError {
 public:
  CheckError(Check check, Location where, const std::string& cause) : DslError(where, cause), check_(check) {}

  [[nodiscard]] Check check() const { return check_; }

 private:
  Check check_;
};

namespace detail {

constexpr unsigned bit_of(Check check) { return 1U << static_cast<unsigned>(check); }

struct Stmt;
using Block = List<Stmt*>;

enum class Action : std::uint8_t {
  comment,
  declare,   // `symbol`. Operands: an array's extents and then its values, or one optional initial value
  assign,    // place, value
  evaluate,  // an expression, for its effect
  branch,    // condition
  // `symbol` counts. Operands: its first value, the condition, its next value. If the last step could overflow, the
  // source uses what follows them: a safe next value; or a counter of turns, its condition, and the value at a turn.
  for_loop,
  while_loop,
  do_loop,
  block,
  break_loop,
  continue_loop,
  return_value,
  barrier,
  fence,
  raw,  // `text`, with $N for operand N
  assembly,
};

/// What raw text does with an operand. Of a pointer, this describes the memory behind it.
enum class Use : std::uint8_t { in, out, in_out, immediate };

constexpr bool writes(Use use) { return use == Use::out || use == Use::in_out; }

inline constexpr std::int64_t unroll_fully = INT64_MAX;

struct Stmt : Owned {
  Action action = Action::comment;
  Exprs operands;
  Symbol* symbol = nullptr;
  Block body;
  Block otherwise;
  std::string text;
  List<Use> uses;
  bool clobbers_memory = false;
  bool compound = false;   // written as `place op= operand`
  unsigned unchecked = 0;  // a bit for each Check
  Fence fence = Fence::local;
  std::uint64_t switch_id = 0;  // shared by the branches that are the cases of one switch
  std::int64_t trips = 0;       // the most that an unrolled loop takes
  std::int64_t unroll_by = 0;   // a hint on any other loop: a factor, or `unroll_fully`
  Location where;
};

struct Function : Owned {
  std::string name;
  std::string comment;
  std::size_t id = 0;  // among the symbols
  bool is_kernel = false;
  Type result;
  List<Symbol*> arguments;
  Block tiles;  // declared in inner scopes, and moved here since OpenCL wants them in the outermost
  Block body;
  Exprs work_group;
  Exprs global_size;
  Exprs requirements;  // conditions on a launch
  std::vector<std::string> attributes;
  int groups_per_unit = 0;  // the least that should fit on one compute unit; 0 if not stated
  bool has_effects = false;
  bool has_outside_effects = false;  // beyond what its arguments point to
  bool returns_early = false;
  std::uint64_t operations = 0;  // once loops are unrolled
  Location where;
};

struct Module {
  std::string comment;
  std::string preamble;
  List<const Record*> records;
  Block globals;              // constants and tables
  List<Function*> functions;  // a helper precedes the helpers that call it
  std::vector<std::string> extensions;
  std::vector<std::string> build_options;
  std::vector<std::string> called_names;  // built-ins and intrinsics in use, which no variable may hide
  bool depends_on_target = false;         // it has sub-groups, or branches on them
};

/// Visits each statement, and then those inside it.
template <class Visit>
void for_each_statement(const Block& block, const Visit& visit) {
  for (const Stmt* stmt : block) {
    visit(*stmt);
    for_each_statement(stmt->body, visit);
    for_each_statement(stmt->otherwise, visit);
  }
}

/// Visits each expression, and then its operands.
template <class Visit>
void for_each_expression(const Exprs& exprs, const Visit& visit) {
  for (const Expr* expr : exprs) {
    visit(*expr);
    for_each_expression(expr->operands, visit);
  }
}

/// Whether these statements may leave the loop that they are in.
inline bool breaks_out(const Block& body) {
  for (const Stmt* stmt : body) {
    if (stmt->action == Action::break_loop) return true;
    const bool nests = stmt->action == Action::branch || stmt->action == Action::block;
    if (nests && (breaks_out(stmt->body) || breaks_out(stmt->otherwise))) return true;
  }
  return false;
}

inline List<const Symbol*> tiles_of(const Function& kernel) {
  List<const Symbol*> tiles;
  for (const Block* block : {&kernel.tiles, &kernel.body}) {
    for (const Stmt* stmt : *block) {
      if (stmt->action == Action::declare && is_tile(*stmt->symbol)) tiles.push_back(stmt->symbol);
    }
  }
  return tiles;
}

/// Whether raw text or assembly may hold a barrier, or touch shared memory, out of kgen's sight.
inline bool may_synchronise(const Stmt& stmt) {
  if (stmt.action != Action::assembly) return stmt.action == Action::raw;
  for (const Expr* operand : stmt.operands) {
    if (operand->is_pointer && operand->memory.space == Space::local) return true;
  }
  return stmt.clobbers_memory || stmt.text.find("bar") != std::string::npos;
}

}  // namespace detail
}  // namespace kgen
