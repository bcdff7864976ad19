// The C++ that an import comes to, as a tree. It is both written out (writer.hpp) and run on the spot (rehearsal.hpp).
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kgen/emit/code.hpp"

namespace kgen::tools::importer {

struct Term;
using TermPtr = std::shared_ptr<Term>;
using Terms = std::vector<TermPtr>;

enum class Cpp : std::uint8_t {
  name,
  number,
  text,
  infix,
  prefix,
  store,   // `=`; or with an `op`, `+=` and its kin
  call,    // of the function `text`
  braces,  // a list, or an object of the type `text`
  method,  // of the first part. With no `text` it is `operator()`
  member,
  index,
  lambda,  // its parts are the names of its parameters, whose type is `text`
  choice,  // the first part, unless the DSL has refused that; then the second, which spells out its type
  // Only as statements.
  declaration,
  comment,
  blank,
  block,
  result,
};

/// Pointers that may be made from one another. C can cast `const` away, and the DSL cannot, so they are all writable
/// if any has to be.
class Reach {
 public:
  Reach& root() { return joined_ ? joined_->root() : *this; }

  static void join(const std::shared_ptr<Reach>& a, const std::shared_ptr<Reach>& b) {
    Reach& first = a->root();
    Reach& second = b->root();
    if (&first == &second) return;
    first.writable = first.writable || second.writable;
    first.written = first.written || second.written;
    second.joined_ = a;
  }

  bool writable = false;
  bool written = false;

 private:
  std::shared_ptr<Reach> joined_;
};

struct Term {
  [[nodiscard]] bool is(Cpp wanted) const { return form == wanted; }
  [[nodiscard]] bool is(Cpp wanted, std::string_view spelt) const { return form == wanted && text == spelt; }
  [[nodiscard]] const TermPtr& chosen() const { return parts[is_refused ? 1 : 0]; }

  Cpp form = Cpp::name;
  std::string text;
  Terms parts;
  Terms body;  // of a lambda or a block
  detail::Opcode op = detail::Opcode::literal;
  Location where;  // in the OpenCL C
  Type type;       // of a number or a condition, as C has it
  std::string remark;

  // Of a C++ number.
  std::int64_t integer = 0;
  double real = 0;
  bool in_hex = false;
  detail::Binding binding = detail::Binding::postfix;

  bool is_refused = false;  // of a choice
  bool is_stable = false;   // no statement can change its value
  TermPtr shorter;          // what the DSL converts to this by itself, beside a value of this type
  TermPtr mask;             // the condition that this is the number of
  std::shared_ptr<Reach> reach;
};

inline const TermPtr& shortest(const TermPtr& term) { return term->shorter ? shortest(term->shorter) : term; }

/// A parameter of the generated function.
struct ScriptParameter {
  std::string name;
  std::string field;
  int value = 0;
  std::vector<int> candidates;  // none if it is not worth tuning
};

/// The function that describes the program.
struct Script {
  std::string file;
  std::string argument;   // the name of the struct of parameters
  std::string constants;  // the name of what `define` returns
  std::string program;
  std::string heading;  // the author's first comment
  std::vector<std::string> notes;
  std::vector<std::string> warnings;  // the notes that a host program must heed
  std::vector<ScriptParameter> parameters;
  Terms body;  // each kernel is a block, whose text is its name
};

/// The file's name without its ending, as one word of a command line.
inline std::string family_name(const Script& script) {
  std::string name = script.file.substr(0, script.file.rfind('.'));
  for (char& letter : name) letter = detail::is_word_letter(letter) ? letter : '_';
  return name.empty() ? "imported" : name;
}

}  // namespace kgen::tools::importer
