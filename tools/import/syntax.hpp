// An OpenCL C file as clang understood it, with every implicit conversion in place.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kgen/ir/expr.hpp"
#include "kgen/support/text.hpp"

namespace kgen::tools::importer {

using detail::cat;

struct Declaration;

struct CType {
  enum class Kind : std::uint8_t { none, truth, number, pointer, array, record, image, sampler, event, other };

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is_vector() const { return number.lanes() > 1; }
  /// What is left of an array without its extents.
  [[nodiscard]] const CType& innermost() const { return is(Kind::array) ? inner->innermost() : *this; }
  [[nodiscard]] std::int64_t elements() const { return is(Kind::array) ? count * inner->elements() : 1; }

  Kind kind = Kind::none;
  Type number;  // `boolean` for a truth, and `f16_native` for any half
  Space space = Space::private_;
  bool is_const = false;  // of an image: it is read
  bool is_volatile = false;
  bool is_restrict = false;
  std::shared_ptr<const CType> inner;  // of a pointer or an array
  std::int64_t count = 0;              // an array's extent, or an image's dimensions
  const Declaration* record = nullptr;
  std::string name;  // the author's typedef of a number; or for Kind::other, how clang spells it
};
using Kind = CType::Kind;

/// Bytes and lines of a file. For what a macro made, those of the macro's use.
struct Span {
  Location where;  // the file's name is one pointer for each file
  int last_line = 0;
  unsigned begin = 0;
  unsigned end = 0;
};

enum class Form : std::uint8_t {
  absent,
  literal,    // `text` is its spelling, if it has one
  string,     // `text` is its value
  reference,  // to `declaration`
  cast,       // `text` is empty if it is implicit
  bit_cast,
  prefix,  // this and the next three have their operator in `text`
  postfix,
  binary,
  assignment,
  ternary,
  subscript,
  member,      // `declaration` is the field. The operand may be a pointer
  swizzle,     // likewise, with the lanes in `text`
  call,        // `text` is the function. A built-in has no `declaration`
  list,        // in braces
  designated,  // a value in such a list, for the field `declaration` or at the index `integer`
  size_of,
  enclosed,  // GNU's `({ ... })`, whose part is a block
  // Statements.
  block,  // `text` is a comma for several declarations, which open no scope
  declaration,
  if_,
  for_,  // first statement, condition, step, body
  while_,
  do_,
  hint,  // a loop, and how often to unroll it if that is said
  switch_,
  case_,  // its label, which is absent for `default`, and its statement
  break_,
  continue_,
  return_,
  unsupported,  // `text` says what it is
};

struct Node {
  [[nodiscard]] bool is(Form wanted) const { return form == wanted; }
  [[nodiscard]] bool is(Form wanted, std::string_view spelt) const { return form == wanted && text == spelt; }
  const Node& operator[](std::size_t index) const { return parts[index]; }

  Form form = Form::absent;
  CType type;
  std::string text;
  std::vector<Node> parts;
  const Declaration* declaration = nullptr;
  Span span;
  bool is_constant = false;  // a scalar of literals, constants and `const` variables, whose value is below
  bool is_literal = false;   // and of literals alone
  std::int64_t integer = 0;
  double real = 0;
};

enum class Role : std::uint8_t { constant, variable, argument, field, function, kernel, structure, union_ };

/// An enumerator, a `-D` option and a macro that is a number are all constants.
struct Declaration {
  Role role = Role::variable;
  std::string name;
  CType type;  // of its result, for a function
  Span span;
  bool at_file_scope = false;
  Node value;                               // an initialiser or a body
  std::vector<Node> extents;                // of an array, outermost first; or a kernel's work-group
  std::vector<const Declaration*> members;  // arguments or fields
  std::vector<std::string> attributes;      // of a function, to pass on
  std::int64_t offset = 0;                  // of a field; or the size of a struct
  std::int64_t alignment = 0;               // that an attribute asks for
};

struct Comment {
  Span span;
  std::string text;
  bool is_of_directive = false;  // it stands on one, or just above it
};

/// One `-D` option.
struct Define {
  std::string typed;
  std::string name;
  std::string value;
  int number = 0;
  std::string fixed_because;  // empty for a parameter
};

struct Unit {
  Unit() = default;
  Unit(const Unit&) = delete;  // its parts point to one another
  Unit& operator=(const Unit&) = delete;
  ~Unit() = default;

  /// Keeps the parameters that `node` is made from at their values.
  void fix(const Node& node, const std::string& because) {
    for (const Node& part : node.parts) fix(part, because);
    if (!node.is(Form::reference) || !node.is_constant) return;
    if (Define* define = parameter(*node.declaration))
      define->fixed_because = cat({because, " at line ", std::to_string(node.span.where.line)});
    fix(node.declaration->value, because);
  }

  Define* parameter(const Declaration& constant) {
    const auto found = marked.find(&constant);
    return found != marked.end() && defines[found->second].fixed_because.empty() ? &defines[found->second] : nullptr;
  }

  const char* file = "";
  std::vector<Define> defines;
  std::map<const Declaration*, std::size_t> marked;  // the constants that stand for defines
  std::deque<Declaration> declarations;              // in the order in which they were met
  std::map<const char*, std::vector<Comment>> comments;
  std::vector<Comment> pragmas;      // the words after `#pragma`
  std::vector<std::string> assumed;  // the macros of a device that `#if` asks about, each with the answer
  bool computes_in_half = false;
  std::set<std::string> file_names;
};

inline void for_each_node(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  if (node.is(Form::declaration)) for_each_node(node.declaration->value, visit);
  for (const Node& part : node.parts) for_each_node(part, visit);
}

[[noreturn]] inline void refuse(const Span& span, std::initializer_list<std::string_view> cause) {
  throw DslError(span.where, cat(cause));
}

struct ReadRequest {
  std::string file;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::string> undefined;
  std::vector<std::string> folders;
};

/// Throws FileError with clang's errors.
std::unique_ptr<Unit> read_unit(const ReadRequest& request);

}  // namespace kgen::tools::importer
