// What the preprocessor leaves no trace of in the tree: comments, pragmas, macros, and what `#if` has tested.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/import/clang.hpp"
#include "tools/import/syntax.hpp"

namespace kgen::tools::importer {

class Preprocessed {
 public:
  /// A macro whose body is one literal, or is in parentheses, so that it can only be a whole expression.
  struct Macro {
    std::string name;
    CXCursor cursor;
    bool is_system;
  };
  struct Remark {
    FilePlace begin;
    FilePlace end;
    std::string text;
    bool is_of_directive = false;
  };

  explicit Preprocessed(const Parse& parse) : parse_(parse) {
    for (const CXCursor& cursor : parse.top_level()) {
      if (cursor.kind == CXCursor_MacroDefinition) define(cursor);
    }
    std::vector<CXFile> files;
    clang_getInclusions(
        parse.unit(),
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData data) {
          auto& list = *static_cast<std::vector<CXFile>*>(data);
          if (std::find(list.begin(), list.end(), file) == list.end()) list.push_back(file);
        },
        &files);
    for (CXFile file : files) {
      if (clang_Location_isInSystemHeader(clang_getLocationForOffset(parse.unit(), file, 0)) == 0) scan(file);
    }
  }

  /// The macro whose body starts with this token, or null.
  [[nodiscard]] const Macro* macro_at(const FilePlace& place) const {
    const auto found = macros_.find(place);
    return found != macros_.end() ? &found->second : nullptr;
  }

  std::vector<Remark> comments;
  std::vector<Remark> pragmas;
  /// The macros whose values shape the program in ways that the tree does not show, each with how.
  std::map<std::string, std::string> tested;
  /// The macros that differ among devices and that `#if` asks about, each with whether clang defines it.
  std::map<std::string, bool> of_the_device;

 private:
  void define(CXCursor cursor) {
    const std::string name = spelling_of(cursor);
    defined_.insert(name);
    // C++ has these with the same values.
    const bool is_standard = detail::lists(
        " FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON INT_MAX INT_MIN UINT_MAX SHRT_MAX SHRT_MIN USHRT_MAX"
        " UCHAR_MAX SCHAR_MAX SCHAR_MIN M_PI M_PI_2 M_PI_4 M_E M_LN2 M_LN10 M_SQRT2 M_SQRT1_2 ",
        name);
    if (is_system(cursor) && !is_standard) return;
    std::vector<Token> body = parse_.tokens(clang_getCursorExtent(cursor));
    body.erase(
        std::remove_if(body.begin(), body.end(), [](const Token& token) { return token.kind == CXToken_Comment; }),
        body.end());
    if (body.size() < 2) return;
    body.erase(body.begin());
    for (const Token& token : body) {
      if (token.kind == CXToken_Identifier) mentions_[name].push_back(token.text);
    }
    const bool is_number = body.back().kind == CXToken_Literal && body.size() == (body[0].text == "-" ? 2 : 1);
    const bool is_enclosed = body[0].text == "(" && closing(body, 0) + 1 == body.size();
    if (clang_Cursor_isMacroFunctionLike(cursor) == 0 && body[0].begin.file != nullptr && (is_number || is_enclosed))
      macros_.emplace(body[0].begin, Macro{name, cursor, is_system(cursor)});
  }

  static std::size_t closing(const std::vector<Token>& tokens, std::size_t at) {
    for (int depth = 0; at < tokens.size(); at++) {
      depth += tokens[at].text == "(" ? 1 : tokens[at].text == ")" ? -1 : 0;
      if (depth <= 0) break;
    }
    return at;
  }

  void test(const std::string& name, const std::string& how) {
    if (!tested.emplace(name, how).second) return;
    for (const std::string& inner : mentions_[name]) test(inner, how);
  }

  /// The first token past the directive that starts at `at`.
  static std::size_t end_of_directive(const std::vector<Token>& tokens, std::size_t at, std::string_view text) {
    for (at++; at < tokens.size(); at++) {
      const std::string_view gap =
          text.substr(tokens[at - 1].end.offset, tokens[at].begin.offset - tokens[at - 1].end.offset);
      if (std::count(gap.begin(), gap.end(), '\n') > std::count(gap.begin(), gap.end(), '\\')) break;
    }
    return at;
  }

  void scan(CXFile file) {
    std::map<unsigned, unsigned> skipped;
    CXSourceRangeList* ranges = clang_getSkippedRanges(parse_.unit(), file);
    for (unsigned i = 0; i < ranges->count; i++)
      skipped[spelt_at(clang_getRangeStart(ranges->ranges[i])).offset] =
          spelt_at(clang_getRangeEnd(ranges->ranges[i])).offset;
    clang_disposeSourceRangeList(ranges);

    const std::vector<Token> tokens = parse_.tokens(file);
    const auto test_names = [&](std::size_t first, std::size_t end, const std::string& what) {
      const std::string how = cat({what, " at line ", std::to_string(tokens[first - 1].begin.line)});
      for (std::size_t i = first; i < end && i < tokens.size(); i++) {
        const bool only_defined =
            tokens[i - 1].text == "defined" || (tokens[i - 1].text == "(" && tokens[i - 2].text == "defined");
        if (tokens[i].kind == CXToken_Identifier && !only_defined) test(tokens[i].text, how);
      }
    };
    std::size_t directive_end = 0;
    for (std::size_t at = 0; at < tokens.size(); at++) {
      const Token& token = tokens[at];
      const auto after = skipped.lower_bound(token.begin.offset);
      const bool is_live = after == skipped.begin() || std::prev(after)->second <= token.begin.offset;
      if (token.kind == CXToken_Comment && is_live)
        comments.push_back({token.begin, token.end, token.text, at < directive_end});
      if (is_live && detail::lists(" ext_vector_type vector_size aligned intel_reqd_sub_group_size ", token.text) &&
          at + 1 < tokens.size() && tokens[at + 1].text == "(")
        test_names(at + 2, closing(tokens, at + 1), "an attribute takes it");
      if (token.text != "#" || at + 1 == tokens.size()) continue;
      const std::string& directive = tokens[at + 1].text;
      const std::size_t end = end_of_directive(tokens, at, parse_.contents(file));
      directive_end = end;
      unsigned line = token.begin.line;
      for (auto above = comments.rbegin();
           above != comments.rend() && above->begin.file == file && above->end.line + 1 == line; ++above) {
        above->is_of_directive = true;
        line = above->begin.line;
      }
      // A false `#elif` lies inside the text that is skipped.
      if (directive == "elif" || (directive == "if" && is_live)) test_names(at + 2, end, "#if tests it");
      const bool asks = directive == "elif" || (detail::starts_with(directive, "if") && is_live);
      for (std::size_t i = at + 2; asks && i < end; i++) {
        if (detail::starts_with_any(tokens[i].text, {"cl_", "FP_FAST_FMA", "__IMAGE_SUPPORT__"}))
          of_the_device[tokens[i].text] = defined_.count(tokens[i].text) > 0;
      }
      if (directive != "pragma" || !is_live) continue;
      std::vector<std::string> words;
      for (std::size_t i = at + 2; i < end; i++) {
        if (tokens[i].kind != CXToken_Comment) words.push_back(tokens[i].text);
      }
      pragmas.push_back({token.begin, tokens[end - 1].end, detail::joined(words, " ")});
    }
  }

  const Parse& parse_;
  std::set<std::string> defined_;
  std::map<FilePlace, Macro> macros_;
  std::map<std::string, std::vector<std::string>> mentions_;
};

}  // namespace kgen::tools::importer
