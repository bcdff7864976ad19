#include "tools/import/findings.hpp"

#include <algorithm>

#include "kgen/generate.hpp"

namespace kgen::tools::importer {
namespace {

using detail::cat;

const char* check_name(Check check) {
  constexpr const char* names[] = {"bounds", "barrier", "race", "uninitialised"};
  return names[static_cast<int>(check)];
}

Undecided finding_of(const CheckError& error) {
  std::string reason = error.what();
  reason = reason.substr(cat({error.where().file, ":", std::to_string(error.where().line), ": "}).size());
  reason = reason.substr(0, reason.find(", or use unchecked("));
  return {error.check(), error.where(), detail::replaced(reason, "Fence::global", "CLK_GLOBAL_MEM_FENCE")};
}

/// Turns a check off for the statements at the line of its finding.
class Excuse {
 public:
  explicit Excuse(const Undecided& finding) : finding_(finding), check_(cat({"Check::", check_name(finding.check)})) {}

  /// False if there are none that are still checked.
  bool in(Terms& statements, const std::string& builder) const {
    bool found = false;
    for (std::size_t i = 0; i < statements.size(); i++) {
      Term& statement = *statements[i];
      if (statement.is(Cpp::method, "unchecked") && statement.parts[1]->text == check_) continue;
      const bool is_inside = inside(statement, builder);
      found = found || is_inside;
      if (is_inside || builder.empty() || !is_at_the_line(statement)) continue;
      // What a declaration names must stay in scope.
      wrap(statements, i, statement.is(Cpp::declaration) ? statements.size() : i + 1, builder);
      found = true;
      i++;
    }
    return found;
  }

  void wrap(Terms& statements, std::size_t first, std::size_t end, const std::string& builder) const {
    const auto make = [](Cpp form, const std::string& text, const Terms& parts) {
      auto made = std::make_shared<Term>();
      made->form = form;
      made->text = text;
      made->parts = parts;
      return made;
    };
    const auto from = statements.begin() + static_cast<std::ptrdiff_t>(first);
    const auto to = statements.begin() + static_cast<std::ptrdiff_t>(end);
    const TermPtr body = make(Cpp::lambda, "", {});
    body->body.assign(from, to);
    const std::string note =
        cat({"At line ", std::to_string(finding_.where.line), " of the original, ", finding_.reason, "."});
    statements.insert(
        statements.erase(from, to),
        {make(Cpp::comment, detail::replaced(note, ": ", ":\n"), {}),
         make(Cpp::method, "unchecked", {make(Cpp::name, builder, {}), make(Cpp::name, check_, {}), body})});
  }

 private:
  static bool is_clause(const Term& lambda) { return !lambda.body.empty() && lambda.body.back()->is(Cpp::result); }

  bool inside(Term& term, const std::string& builder) const {
    if (term.is(Cpp::block)) return in(term.body, term.text.empty() ? builder : term.body[0]->text);
    if (term.is(Cpp::lambda)) return !is_clause(term) && in(term.body, builder.empty() ? term.parts[0]->text : builder);
    bool found = false;
    for (const TermPtr& part : term.is(Cpp::method) || term.is(Cpp::declaration) ? term.parts : Terms())
      found = inside(*part, builder) || found;
    return found;
  }

  [[nodiscard]] bool is_at_the_line(const Term& term) const {
    if (term.is(Cpp::block) || term.is(Cpp::blank) || term.is(Cpp::comment) || term.is(Cpp::method, "comment") ||
        (term.is(Cpp::lambda) && !is_clause(term)))
      return false;
    if (term.is(Cpp::choice)) return is_at_the_line(*term.chosen());
    const auto is_there = [&](const TermPtr& part) { return is_at_the_line(*part); };
    return (term.where.line == finding_.where.line && term.where.file == finding_.where.file) ||
           std::any_of(term.parts.begin(), term.parts.end(), is_there) ||
           std::any_of(term.body.begin(), term.body.end(), is_there);
  }

  const Undecided& finding_;
  std::string check_;
};

void check_kernel(Script& script, Term& kernel, Scene scene, Findings& findings) {
  constexpr int most_of_a_kind = 12;
  scene.kernel = kernel.text;
  int counts[4] = {};
  while (true) {
    try {
      for (const Undecided& doubt : undecided(rehearsed(script, scene))) findings.doubts.push_back(doubt);
      return;
    } catch (const CheckError& error) {
      const Undecided finding = finding_of(error);
      int& count = counts[static_cast<int>(finding.check)];
      if (count++ > most_of_a_kind) throw;
      const auto is_same = [&](const Undecided& other) { return finding_text(other) == finding_text(finding); };
      if (std::none_of(findings.mistakes.begin(), findings.mistakes.end(), is_same))
        findings.mistakes.push_back(finding);
      Terms reached;
      std::copy_if(script.body.begin(), script.body.end(), std::back_inserter(reached),
                   [&](const TermPtr& each) { return !each->is(Cpp::block) || each.get() == &kernel; });
      if (count <= most_of_a_kind && Excuse(finding).in(reached, "")) continue;
      count = most_of_a_kind + 1;
      Excuse(finding).wrap(kernel.body, 1, kernel.body.size(), kernel.body[0]->text);
    }
  }
}

}  // namespace

Findings check(Script& script, const Scene& scene) {
  Findings findings;
  for (const TermPtr& each : script.body) {
    if (!each->is(Cpp::block)) continue;
    check_kernel(script, *each, scene, findings);
    findings.kernels++;
  }
  return findings;
}

std::string finding_text(const Undecided& finding) {
  return cat({finding.where.file, ":", std::to_string(finding.where.line), ": ", check_name(finding.check), ": ",
              finding.reason});
}

}  // namespace kgen::tools::importer
