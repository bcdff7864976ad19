// From OpenCL C's tree to that of the C++ which describes it.
//
// A value's term has exactly the type that C gives it. Where the DSL would make a conversion by itself the term is
// shortened, and the rehearsal puts the conversion back if the DSL refuses. Effects become statements of their own.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/import/names.hpp"
#include "tools/import/survey.hpp"
#include "tools/import/syntax.hpp"
#include "tools/import/term.hpp"

namespace kgen::tools::importer {

using detail::Opcode;

/// Throws DslError, with the file and line, at what the DSL cannot express. It may fix some of the unit's parameters.
Script translate(Unit& unit);

class Translator {
 public:
  explicit Translator(Unit& unit) : unit_(unit) {}

  Script run();

 private:
  using Nodes = std::vector<const Node*>;
  using Action = std::function<void()>;

  struct Place {
    TermPtr term;
    CType type;
    std::vector<int> lanes = {};  // of a swizzle with several
    Type held_as = {};            // a truth is a byte in memory, and a union is one of its members
    std::shared_ptr<Reach> reach = {};
  };

  struct Callee {
    std::string name;
    bool has_effects = false;
    bool reaches_outside = false;  // it has effects beyond what its arguments point to
    std::vector<bool> writes;      // for each argument, whether it must be writable
  };

  /// The header of a loop whose one variable only the header changes.
  struct Counted {
    const Declaration* counter = nullptr;
    const Node* first = nullptr;
  };

  /// What is known while one function is translated.
  struct Frame {
    const Declaration* function = nullptr;
    std::string builder = "k";
    Survey survey;
    std::map<const Declaration*, TermPtr> handles;
    std::vector<const Declaration*> declared;  // those that have handles, in order
    std::set<const Declaration*> unrolled;     // counters, and the lets that are made from them and from constants
    std::set<const Node*> deferred;            // each `i++` that follows the statement that it is in
    std::vector<Action> before_continue;       // for each loop around this
    Terms* out = nullptr;
    TermPtr temporary;  // the declaration of the latest
    unsigned commented_to = 0;
    int last_line = 0;
    bool has_effects = false;
  };

  // terms.cpp: small pieces of C++.
  [[nodiscard]] TermPtr make(Cpp form, std::string text, Terms parts = {}, Type type = {}) const;
  [[nodiscard]] TermPtr name(const std::string& text, Type type = {}) const;
  [[nodiscard]] TermPtr text(const std::string& value) const;
  [[nodiscard]] TermPtr list(Terms parts) const;
  [[nodiscard]] TermPtr method(const TermPtr& object, std::string member, Terms arguments, Type type = {}) const;
  [[nodiscard]] TermPtr on_builder(std::string member, Terms arguments, Type type = {}) const;
  [[nodiscard]] TermPtr integer(std::int64_t value, Type type = i32, const std::string& hex_digits = "") const;
  [[nodiscard]] TermPtr real(double value, Type type) const;
  TermPtr literal(const Node& node);
  TermPtr number(const Node& node);
  TermPtr typed(const TermPtr& host, Type type);
  TermPtr on_device(const TermPtr& value);
  TermPtr exact(const TermPtr& value);
  TermPtr loose(const TermPtr& value);
  TermPtr wrapped(const TermPtr& value);
  Terms side_by_side(const Terms& values);
  TermPtr converted(const TermPtr& value, Type type, bool is_implicit = true, bool is_constant = false);
  TermPtr truth(const TermPtr& value, Opcode test = Opcode::not_equal);
  TermPtr opposite(const TermPtr& mask);
  TermPtr counted(const TermPtr& mask, Type type);
  TermPtr operation(Opcode op, const TermPtr& a, const TermPtr& b);
  TermPtr type_term(Type number);
  TermPtr type_term(const CType& type, bool in_memory);

  // expressions.cpp
  TermPtr value(const Node& node);
  TermPtr condition(const Node& node);
  Terms values(const Nodes& nodes);
  TermPtr cast(const Node& node);
  TermPtr reinterpreted(const TermPtr& value, const CType& type);
  TermPtr prefix(const Node& node);
  TermPtr binary(const Node& node);
  TermPtr on_pointers(const Node& node, Opcode op);
  TermPtr logic(const Node& node, Opcode op);
  TermPtr ternary(const Node& node);
  TermPtr choose(const TermPtr& mask, const TermPtr& a, const TermPtr& b, Type type);
  TermPtr vector_of(const Terms& parts, Type type);
  TermPtr assignment(const Node& node, bool wants_value);
  TermPtr stepped(const Node& node, const TermPtr& before, const TermPtr& operand);
  TermPtr step_operand(const Node& node);
  void effect(const Node& node);
  bool has_effects(const Node& node);
  TermPtr kept(const TermPtr& value, const std::string& stem = "earlier");
  TermPtr temporary(const std::string& stem, const std::string& member, Terms arguments, Type type);
  std::int64_t constant(const Node& node, const std::string& what);

  // places.cpp
  Place place(const Node& node, bool is_accessed = true);
  Place element(const Node& node, bool is_accessed);
  Place field(const Node& node, bool is_accessed, const TermPtr& index = nullptr);
  Place lanes(Place whole, const std::vector<int>& picked, const CType& type);
  Place accessed(Place place);
  TermPtr load(const Place& place);
  void store(const Place& place, const TermPtr& value);
  TermPtr address(const Place& place);
  TermPtr at(const TermPtr& pointer, const TermPtr& index);
  TermPtr moved(const TermPtr& pointer, Opcode op, const TermPtr& count, const CType& pointee);
  TermPtr first_element(const Node& array, bool by_rows);
  TermPtr scaled(const TermPtr& count, const CType& element);
  TermPtr as(const TermPtr& pointer, const TermPtr& type);
  const Declaration& carrier_of(const Declaration& union_);
  void mark_written(const std::shared_ptr<Reach>& reach);

  // calls.cpp
  TermPtr call(const Node& node, bool wants_value);
  TermPtr helper_call(const Node& node, bool wants_value);
  TermPtr work_item(const Node& node, Type type);
  TermPtr conversion(const Node& node);
  TermPtr transfer(const Node& node);
  TermPtr atomic(const Node& node, bool wants_value);
  TermPtr synchronisation(const Node& node);
  TermPtr image_call(const Node& node);
  TermPtr relational(const Node& node);
  TermPtr two_results(const Node& node);
  TermPtr function_call(const std::string& function, Terms arguments, Type type);
  TermPtr foreign_call(const Node& node);
  TermPtr sampler(const Node& node);
  TermPtr sampler_constant(const std::string& wanted, const Node& flags);
  Type channel_of(const Declaration& function, const Declaration* image);
  static bool builtin_has_effects(const Node& call);

  // statements.cpp
  void emit(const TermPtr& statement);
  Terms nested(const Action& describe);
  TermPtr lambda(const Action& describe);
  void comments_until(unsigned offset);
  void statement(const Node& node);
  void plain_statement(const Node& node);
  void inside(const Node& body);
  void with_steps_after(const Node& expression, const Action& describe);
  TermPtr enclosed(const Node& node);
  void branch(const Node& node);
  void cases(const Node& node);
  void until_break(Nodes pending);

  // loops.cpp
  void loop(const Node& node, const Node* hint);
  Counted counted_header(const Node& loop);
  Counted counted_form(const Node& loop);
  bool only_counts(const Declaration* variable);
  bool is_invariant(const Node& bound, const Node& loop);
  bool is_static(const Node& node);
  TermPtr for_loop(const Node& node, const Counted& header, bool unrolls);
  Terms range_of(const Node& node, const Counted& header, bool& is_constant);
  TermPtr clause(const Declaration* counter, const std::function<TermPtr()>& result);
  TermPtr while_loop(const Node& test, const Node& body, const Action& after);

  // variables.cpp
  TermPtr bind(const Declaration& variable, const std::string& member, Terms arguments, bool is_stable);
  void declare_variable(const Declaration& variable, const Node& initial);
  void declare_pointer(const Declaration& variable, const Node& initial);
  void declare_pointers(const Declaration& array);
  TermPtr origin_of(const Node& source, int depth);
  TermPtr shape_of(const Declaration& array);
  void declare_array(const Declaration& array);
  void list_leaves(const CType& type, const Node& list, std::size_t& next, Terms& leaves);
  void list_members(const CType& type, const Node& list, std::size_t& next, Terms& leaves, bool has_braces);
  void list_fields(const TermPtr& whole, const CType& type, Terms& leaves);
  Terms leaves_of(const CType& type, const Node& initial);
  void initialise(const TermPtr& place, const CType& type, const Terms& leaves, std::size_t& next);
  TermPtr record_value(const Node& list);

  // file_scope.cpp
  TermPtr handle(const Declaration& declared);
  TermPtr add_global(const Declaration* declared, const std::string& wanted, const TermPtr& definition);
  void declare_global(const Declaration& declared);
  void declare_table(const Declaration& table);
  void declare_record(const Declaration& record);
  void file_comments(unsigned from, const Declaration* next, bool is_reached);
  void read_heading(const std::vector<const Declaration*>& in_order);
  void declare_parameters(const std::set<const Declaration*>& reached);
  void read_pragmas();
  std::string lasting_name(const Declaration& field);
  std::string free_name(std::initializer_list<const char*> candidates, const Declaration* function);

  // functions.cpp
  const Callee& callee(const Declaration& function);
  void declare_function(const Declaration& function, bool as_kernel);
  TermPtr inlined(const Declaration& function, const Terms& arguments);
  Terms declare_arguments(const Declaration& function);
  bool complete_pointer(Term& call, const Declaration& argument);

  Unit& unit_;
  Script script_;
  CppNames names_;
  Frame frame_;
  Location where_;
  std::map<const Declaration*, TermPtr> globals_;
  std::map<const Declaration*, Callee> callees_;
  std::map<std::string, TermPtr> aliases_;  // of types, by the author's name and the type's own
  std::map<std::int64_t, TermPtr> samplers_;
  std::set<const Comment*> used_comments_;
  std::size_t next_alias_ = 0;  // the place in the script's body for the next
  std::size_t statements_ = 0;
};

}  // namespace kgen::tools::importer
