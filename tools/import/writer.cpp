#include "tools/import/writer.hpp"

#include <algorithm>
#include <set>

#include "kgen/emit/literals.hpp"
#include "kgen/emit/wrapping.hpp"

namespace kgen::tools::importer {
namespace {

using detail::Binding;
using detail::cat;
using detail::Code;

std::vector<std::string> lines_of(const std::string& text, char ending = '\n') {
  std::vector<std::string> lines;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(ending, start), text.size());
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return lines;
}

/// Letters beyond ASCII stay as they are, so that a comment can still be read.
std::string quoted_text(const std::string& text) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size();) {
    const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 128; };
    const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
    const bool plain = is_ascii(*start);
    const std::string run(
        start, plain ? std::find_if_not(start, text.end(), is_ascii) : std::find_if(start, text.end(), is_ascii));
    // One such byte alone is no UTF-8, which compilers warn of.
    const bool escapes = plain || run.size() == 1;
    const std::string literal = escapes ? detail::string_literal(run) : "";
    result += escapes ? literal.substr(1, literal.size() - 2) : run;
    at += run.size();
  }
  return result + "\"";
}

class CppWriter {
 public:
  explicit CppWriter(const Script& script) : script_(script) {
    std::set<std::string> used;
    note_uses(script.body, used);
  }

  std::string program() {
    Terms body = script_.body;
    const auto is_kernel = [](const TermPtr& each) { return each->is(Cpp::block); };
    if (std::count_if(body.begin(), body.end(), is_kernel) == 1) {  // it needs no scope of its own
      const auto at = std::find_if(body.begin(), body.end(), is_kernel);
      Terms inner = (*at)->body;
      inner.insert(inner.begin(), blank());
      body.insert(body.erase(at), inner.begin(), inner.end());
    }
    const std::string statements = block(body, "  ", true);
    const bool has_parameters = !script_.parameters.empty();
    const std::string& program = script_.program;
    return cat({heading(), includes(), "\nusing namespace kgen;\n\n", parameters(), "Program describe(",
                has_parameters ? cat({"Type /*precision*/, const Parameters& ", script_.argument}) : "",
                ") {\n  Program ", program, ";\n",
                has_parameters
                    ? cat({"  const auto ", script_.constants, " = ", script_.argument, ".define(", program, ");\n"})
                    : "",
                statements.rfind('\n', 0) == 0 ? "" : "\n", statements, "\n  return ", program, ";\n}\n\n",
                main_function()});
  }

 private:
  static TermPtr blank() {
    auto made = std::make_shared<Term>();
    made->form = Cpp::blank;
    return made;
  }

  /// From the end backwards, finds the declarations and parameters that nothing uses.
  void note_uses(const Terms& terms, std::set<std::string>& used) {
    for (auto each = terms.rbegin(); each != terms.rend(); ++each) {
      const Term& term = **each;
      if (term.is(Cpp::name)) used.insert(term.text);
      if (term.is(Cpp::declaration) && used.erase(term.text) == 0) unused_.insert(&term);
      note_uses(term.body, used);
      if (!term.is(Cpp::lambda)) {
        note_uses(term.is(Cpp::choice) ? Terms{term.chosen()} : term.parts, used);
      } else if (!term.parts.empty() && used.erase(term.parts[0]->text) == 0) {
        unused_.insert(&term);
      }
    }
  }

  [[nodiscard]] std::string heading() const {
    std::string text = script_.heading.empty() ? "" : script_.heading + "\n";
    text += cat(
        {"Imported from ", script_.file, " by kgen-import. Run with no arguments, this program prints OpenCL C.\n",
         "Macros other than numbers are expanded. Their comments, and the code that #if leaves out, are not here.\n"});
    for (const std::string& note : script_.notes) text += note + "\n";
    return detail::comment_lines(text, "");
  }

  [[nodiscard]] std::string includes() const {
    std::set<std::string> headers = headers_;
    headers.insert(script_.parameters.empty() ? "iostream" : "kgen/dump.hpp");
    if (headers.count("kgen/blocks.hpp") == 0) headers.insert("kgen/kgen.hpp");
    std::string text;
    for (const std::string& header : headers) text += cat({"#include <", header, ">\n"});
    return text;
  }

  [[nodiscard]] std::string parameters() const {
    if (script_.parameters.empty()) return "";
    std::vector<std::string> rows;
    for (const ScriptParameter& each : script_.parameters) {
      const std::string value = std::to_string(each.value);
      const std::string candidates =
          detail::joined(detail::texts_of(each.candidates, [](int number) { return std::to_string(number); }));
      rows.push_back(
          cat({"(int, ", each.field, ", \"", each.name, "\", ", value, ", ",
               each.candidates.empty() ? "problem(" + value : "tuned(" + candidates, "), \"-D ", each.name, "\")"}));
    }
    return cat({"struct Parameters {\n  KGEN_PARAMETERS(", detail::joined(rows, ",\n                  "), ")\n};\n\n"});
  }

  [[nodiscard]] std::string main_function() const {
    if (script_.parameters.empty()) {
      return "int main() try {\n  std::cout << to_opencl(describe());\n} catch (const Error& error) {\n"
             "  std::cerr << error.what() << \"\\n\";\n  return 1;\n}\n";
    }
    return cat({"// It has kgen-dump's command line: try --help.\nint main(int argc, char** argv) {\n  return dump({{",
                quoted_text(family_name(script_)), ", ", quoted_text("Imported from " + script_.file),
                ", {f32}, describe}}, argc, argv);\n}\n"});
  }

  std::string block(const Terms& statements, const std::string& indent, bool at_file_scope = false) {
    std::string text;
    bool wants_gap = false;
    bool follows_comment = false;
    for (const TermPtr& each : statements) {
      const bool is_function =
          at_file_scope &&
          (each->is(Cpp::block) || (each->is(Cpp::declaration) && each->parts[0]->is(Cpp::method, "function")));
      const bool is_idle_alias = each->is(Cpp::declaration) && each->type != Type() && unused_.count(each.get()) > 0;
      wants_gap = wants_gap || each->is(Cpp::blank) || (is_function && !follows_comment);
      if (each->is(Cpp::blank) || is_idle_alias) continue;
      text += cat({wants_gap && !text.empty() ? "\n" : "", statement(*each, indent)});
      wants_gap = is_function;
      follows_comment = each->is(Cpp::comment);
    }
    return text;
  }

  /// With no `indent` it is on one line, or is marked by a newline if it cannot be.
  std::string bare_statement(const Term& term, const std::string* indent) {
    if (term.is(Cpp::result)) return cat({"return ", code(*term.parts[0], indent).text, ";"});
    if (!term.is(Cpp::declaration)) return code(term, indent).text + ";";
    const Term& value = *term.parts[0];
    const char* type = term.type != Type() ? "const Type " : value.is(Cpp::method, "kernel") ? "auto& " : "const auto ";
    return cat({unused_.count(&term) > 0 ? "" : cat({type, term.text, " = "}), code(value, indent).text, ";"});
  }

  std::string statement(const Term& term, const std::string& indent) {
    if (term.is(Cpp::comment)) return detail::comment_lines(term.text, indent);
    const std::string remark = term.remark.empty() ? "" : detail::comment_lines(term.remark, "  ");
    std::string text = term.is(Cpp::block) ? "\n" : bare_statement(term, nullptr);
    if (term.is(Cpp::block)) {
      text = cat({indent, "{\n", block(term.body, indent + "  "), indent, "}\n"});
    } else if (text.find('\n') == std::string::npos && indent.size() + text.size() <= detail::source_width) {
      text = cat({indent, text, "\n"});
    } else {
      text = wrapped(indent + bare_statement(term, &indent));
    }
    if (remark.empty()) return text;
    if (text.size() - (text.rfind('\n', text.size() - 2) + 1) + remark.size() > detail::source_width + 2)
      return detail::comment_lines(term.remark, indent) + text;
    text.pop_back();
    return text + remark;
  }

  /// The lines of the bodies inside it are wrapped already, and are marked off by form feeds.
  static std::string wrapped(const std::string& text) {
    std::string result;
    bool is_body = false;
    for (const std::string& piece : lines_of(text, '\f')) {
      for (const std::string& line : is_body ? std::vector<std::string>() : lines_of(piece)) {
        const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
        detail::append_wrapped(result, line.substr(0, start), line.substr(start));
      }
      if (is_body) result += piece.substr(1);
      is_body = !is_body;
    }
    return result;
  }

  Code lambda(const Term& term, const std::string* indent) {
    const std::string parameter =
        term.parts.empty() ? "" : cat({"(", term.text, unused_.count(&term) > 0 ? "" : " " + term.parts[0]->text, ")"});
    const std::string head = cat({"[&]", parameter, " {"});
    if (term.body.empty()) return {head + "}", {}};
    const Term& only = *term.body[0];
    const auto has_body = [](const TermPtr& part) { return part->is(Cpp::lambda); };
    const bool is_short = term.body.size() == 1 && only.remark.empty() && only.form != Cpp::block &&
                          only.form != Cpp::comment && !only.is(Cpp::method, "assume_no_overflow") &&
                          !detail::starts_with(only.text, "unroll_") &&
                          std::none_of(only.parts.begin(), only.parts.end(), has_body);
    if (is_short && (indent == nullptr || only.is(Cpp::result)))
      return {cat({head, " ", bare_statement(only, indent), " }"}), {}};
    if (indent == nullptr) return {"\n", {}};
    return {cat({head, "\f ", block(term.body, *indent + "  "), "\f", *indent, "}"}), {}};
  }

  std::string listed(const Terms& parts, std::size_t first, const std::string* indent) {
    std::string text;
    for (std::size_t i = first; i < parts.size(); i++)
      text += cat({i > first ? ", " : "", code(*parts[i], indent).text});
    return text;
  }

  /// A line of C++ for each line of the text.
  static Code text_literal(const Term& term, const std::string* indent) {
    const std::size_t end = term.text.find('\n');
    if (end == std::string::npos || end + 1 == term.text.size()) return {quoted_text(term.text), {}};
    if (indent == nullptr) return {"\n", {}};
    const std::vector<std::string> lines = lines_of(term.text);
    std::string text;
    for (std::size_t i = 0; i < lines.size(); i++)
      text += cat({"\n", *indent, "    ", quoted_text(lines[i] + (i + 1 < lines.size() ? "\n" : ""))});
    return {text, {}};
  }

  Code number(const Term& term) {
    for (const std::string& word : detail::words_of(term.text, " (){}+-*/")) {
      if (word[0] < 'A' || word[0] > 'Z') continue;
      headers_.insert(detail::starts_with_any(word, {"FLT_", "DBL_"}) ? "cfloat"
                      : word.find("_M") != std::string::npos          ? "climits"
                                                                      : "cmath");
    }
    return term.in_hex ? Code{cat({"in_hex(", term.text, ")"}), {}} : Code{term.text, {}, term.binding};
  }

  Code code(const Term& term, const std::string* indent) {
    const auto part = [&](std::size_t index) { return code(*term.parts[index], indent); };
    const auto object = [&] { return part(0).within(Binding::postfix); };
    switch (term.form) {
      case Cpp::number: return number(term);
      case Cpp::text: return text_literal(term, indent);
      case Cpp::choice: return code(*term.chosen(), indent);
      case Cpp::infix: {
        Code sides[] = {part(0), part(1)};
        for (Code& side : sides) {  // clang warns of an overloaded shift that is compared without parentheses
          if (detail::is_comparison(term.op) && side.binding == Binding::shift) side = {side.within(Binding::sum), {}};
        }
        return detail::infix(term.op, term.type, sides[0], sides[1]);
      }
      case Cpp::prefix: return detail::prefixed(detail::spelling(term.op), term.type, part(0));
      case Cpp::store:
        return {cat({part(0).text, " ", term.op == detail::Opcode::literal ? "" : detail::spelling(term.op), "= ",
                     part(1).text}),
                {}};
      case Cpp::call:
        if (detail::starts_with_any(term.text, {"Image::", "Sampler::"})) headers_.insert("kgen/blocks.hpp");
        return {cat({term.text, "(", listed(term.parts, 0, indent), ")"}), {}};
      case Cpp::braces: return {cat({term.text, "{", listed(term.parts, 0, indent), "}"}), {}};
      case Cpp::method:
        return {cat({object(), term.text.empty() ? "" : ".", term.text, "(", listed(term.parts, 1, indent), ")"}), {}};
      case Cpp::member: return {cat({object(), ".", term.text}), {}};
      case Cpp::index: return {cat({object(), "[", part(1).text, "]"}), {}};
      case Cpp::lambda: return lambda(term, indent);
      default: return {term.text, {}};
    }
  }

  const Script& script_;
  std::set<const Term*> unused_;
  std::set<std::string> headers_;
};

}  // namespace

std::string cpp_text(const Script& script) { return CppWriter(script).program(); }

}  // namespace kgen::tools::importer
