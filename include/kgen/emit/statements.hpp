// Prints statements.
#pragma once

#include <string>

#include "kgen/emit/cases.hpp"
#include "kgen/emit/expressions.hpp"
#include "kgen/emit/initialisers.hpp"
#include "kgen/emit/wrapping.hpp"
#include "kgen/support/text.hpp"

namespace kgen::detail {

class StatementPrinter {
 public:
  StatementPrinter(Dialect& dialect, Names& names, std::string& out)
      : dialect_(dialect), names_(names), expressions_(dialect, names), out_(out) {}

  /// Prints the statements one level further in. The caller opens and closes their scope.
  void indented(const Block& block) {
    indent_ += "  ";
    for (const Stmt* stmt : block) {
      const bool follows_code = !ends_with(out_, "{\n") && stmt != block.front() && previous_ != Action::comment;
      if (stmt->action == Action::comment && follows_code) out_ += "\n";
      if (stmt->action != Action::comment) locate(stmt->where);
      statement(*stmt);
      previous_ = stmt->action;
    }
    indent_.resize(indent_.size() - 2);
  }

  /// What follows comes from this line of the author's.
  void locate(Location where) {
    dialect_.move_to(where);
    if (dialect_.target().line_directives && where.line > 0)
      out_ += cat({"#line ", std::to_string(where.line), " ", string_literal(where.file), "\n"});
  }

  /// A named declaration, without its initial value.
  std::string declarator(const Symbol& symbol) {
    const std::string& name = names_.name(symbol.id);
    const std::string aligned = symbol.alignment > 0 ? " " + dialect_.aligned(symbol.alignment) : "";
    if (symbol.is_pointer && symbol.shape.empty()) {
      return cat({dialect_.pointer_name(symbol.type, symbol.memory), " ",
                  symbol.no_alias ? dialect_.syntax().restrict_keyword : "", symbol.no_alias ? " " : "", name});
    }
    const bool constant = symbol.role == Role::let || symbol.role == Role::argument;
    return cat({constant ? "const " : dialect_.syntax().array_spaces[static_cast<int>(symbol.memory.space)],
                dialect_.type_name(symbol.type), symbol.role == Role::argument ? "" : aligned, " ", name});
  }

  /// The symbol must have its name already.
  void declaration(const Stmt& stmt) {
    const Symbol& symbol = *stmt.symbol;
    const Codes operands = expressions_.print_all(stmt.operands);
    if (symbol.role == Role::constant)
      return unbroken_line({"#define ", names_.name(symbol.id), " ", operands[0].within(Binding::postfix)});
    const char* hint = dialect_.syntax().registers_hint;
    if (symbol.role == Role::registers && hint != nullptr) line({hint});
    std::string text = declarator(symbol);
    const std::size_t rank = symbol.shape.size();
    for (std::size_t i = 0; i < rank && !symbol.is_scalar; i++) text += cat({"[", operands[i].text, "]"});
    if (operands.size() > rank)
      text += " = " + (rank == 0 ? operands[0].text : initialiser(dialect_, symbol, operands, indent_));
    if (rank > 0) return unbroken_line({text, ";"});
    line({text, ";"});
  }

 private:
  void line(std::initializer_list<std::string_view> parts) { append_wrapped(out_, indent_, cat(parts)); }

  /// For directives and the author's own text, in which a line's end has a meaning.
  void unbroken_line(std::initializer_list<std::string_view> parts) { out_ += cat({indent_, cat(parts), "\n"}); }

  std::string text_of(const Expr* expr) { return expressions_.print(*expr).text; }

  void scoped(const Block& block) {
    const std::size_t scope = names_.open_scope();
    indented(block);
    names_.close_scope(scope);
  }

  void statement(const Stmt& stmt) {
    switch (stmt.action) {
      case Action::comment: out_ += comment_lines(stmt.text, indent_); return;
      case Action::declare: names_.declare(*stmt.symbol); return declaration(stmt);
      case Action::assign: return line({expressions_.store(*stmt.operands[0], *stmt.operands[1], stmt.compound), ";"});
      case Action::evaluate: return line({text_of(stmt.operands[0]), ";"});
      case Action::branch: return is_switch(stmt) ? cases(stmt) : branch(stmt);
      case Action::for_loop:
      case Action::while_loop:
      case Action::do_loop: return loop(stmt);
      case Action::block:
        line({"{"});
        scoped(stmt.body);
        return line({"}"});
      case Action::break_loop: return line({"break;"});
      case Action::continue_loop: return line({"continue;"});
      case Action::return_value:
        return line({"return", stmt.operands.empty() ? "" : " " + text_of(stmt.operands[0]), ";"});
      case Action::barrier: return line({dialect_.syntax().barriers[static_cast<int>(stmt.fence)], ";"});
      case Action::fence: return line({dialect_.syntax().fences[static_cast<int>(stmt.fence)], ";"});
      case Action::raw: return raw(stmt);
      case Action::assembly: return line({dialect_.assembly(stmt, expressions_.print_all(stmt.operands))});
    }
  }

  void branch(const Stmt& first) {
    const Stmt* arm = &first;
    while (true) {
      if (arm != &first) locate(arm->where);
      line({arm == &first ? "" : "} else ", "if (", text_of(arm->operands[0]), ") {"});
      scoped(arm->body);
      if (arm->otherwise.size() != 1 || arm->otherwise[0]->action != Action::branch) break;
      arm = arm->otherwise[0];
    }
    if (!arm->otherwise.empty()) {
      line({"} else {"});
      scoped(arm->otherwise);
    }
    line({"}"});
  }

  void cases(const Stmt& first) {
    line({"switch (", text_of(selector_of(first)), ") {"});
    indent_ += "  ";
    const auto arm = [&](const std::string& labels, const Block& body) {
      line({labels, "{"});
      scoped(body);
      if (body.empty() || !is_jump(body.back()->action)) line({"  break;"});
      line({"}"});
    };
    for (const Stmt* branch = &first; branch != nullptr; branch = next_case(*branch)) {
      std::string labels;
      for (const Expr* label : labels_of(*branch)) labels += cat({"case ", text_of(label), ": "});
      arm(labels, branch->body);
      if (next_case(*branch) == nullptr && !branch->otherwise.empty()) arm("default: ", branch->otherwise);
    }
    indent_.resize(indent_.size() - 2);
    line({"}"});
  }

  void loop(const Stmt& stmt) {
    if (stmt.trips > 0 || stmt.unroll_by == unroll_fully) {
      line({"#pragma unroll"});
    } else if (stmt.unroll_by > 0) {
      line({"#pragma unroll ", std::to_string(stmt.unroll_by)});
    }
    if (stmt.trips > 0 || stmt.unroll_by > 0) locate(stmt.where);
    const std::size_t scope = names_.open_scope();
    if (stmt.action == Action::for_loop && stmt.operands.size() > 4) {
      const Symbol& turn = *stmt.operands[3]->symbol;
      names_.declare(*stmt.symbol);
      names_.declare(turn);
      line({"for (", declarator(turn), " = 0; ", text_of(stmt.operands[4]), "; ", names_.name(turn.id), "++) {"});
      append_wrapped(out_, indent_ + "  ",
                     cat({"const ", declarator(*stmt.symbol), " = ", text_of(stmt.operands[5]), ";"}));
    } else if (stmt.action == Action::for_loop) {
      names_.declare(*stmt.symbol);
      line({"for (", declarator(*stmt.symbol), " = ", text_of(stmt.operands[0]), "; ", text_of(stmt.operands[1]), "; ",
            step(*stmt.symbol, *stmt.operands.back()), ") {"});
    } else {
      line({stmt.action == Action::do_loop ? "do {" : cat({"while (", text_of(stmt.operands[0]), ") {"})});
    }
    indented(stmt.body);
    names_.close_scope(scope);
    line({stmt.action == Action::do_loop ? cat({"} while (", text_of(stmt.operands[0]), ");"}) : "}"});
  }

  std::string step(const Symbol& counter, const Expr& next) {
    const std::string name = names_.name(counter.id);
    if (!is_binary(next.op) || next.operands[0]->op != Opcode::symbol || next.operands[0]->symbol != &counter) {
      return cat({name, " = ", text_of(&next)});
    }
    const bool by_one = (next.op == Opcode::add || next.op == Opcode::subtract) && is_literal(*next.operands[1], 1) &&
                        next.type.lanes() == 1;
    return by_one ? name + (next.op == Opcode::add ? "++" : "--") : expressions_.store(*next.operands[0], next, true);
  }

  void raw(const Stmt& stmt) {
    const Codes operands = expressions_.print_all(stmt.operands);
    const std::string text =
        with_placeholders(stmt.text, [&](std::size_t i) { return operands[i].within(Binding::postfix); });
    unbroken_line({replaced(text, "\n", "\n" + indent_)});
  }

  Dialect& dialect_;
  Names& names_;
  ExpressionPrinter expressions_;
  std::string& out_;
  std::string indent_;
  Action previous_ = Action::block;
};

}  // namespace kgen::detail
