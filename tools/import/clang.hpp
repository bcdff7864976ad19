// libclang's C API, with C++'s strings and lifetimes.
#pragma once

#include <clang-c/Index.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kgen/support/error.hpp"

namespace kgen::tools::importer {

inline std::string taken(CXString text) {
  const char* letters = clang_getCString(text);
  std::string copy = letters != nullptr ? letters : "";
  clang_disposeString(text);
  return copy;
}

inline std::string spelling_of(CXCursor cursor) { return taken(clang_getCursorSpelling(cursor)); }

inline std::vector<CXCursor> children_of(CXCursor parent) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      parent,
      [](CXCursor child, CXCursor, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

struct FilePlace {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;

  friend bool operator<(const FilePlace& a, const FilePlace& b) {
    return std::pair(a.file, a.offset) < std::pair(b.file, b.offset);
  }
};

/// Where the outermost macro was used, for what a macro made.
inline FilePlace used_at(CXSourceLocation location) {
  FilePlace place;
  clang_getExpansionLocation(location, &place.file, &place.line, nullptr, &place.offset);
  return place;
}

inline FilePlace spelt_at(CXSourceLocation location) {
  FilePlace place;
  clang_getSpellingLocation(location, &place.file, &place.line, nullptr, &place.offset);
  return place;
}

inline CXSourceLocation start_of(CXCursor cursor) { return clang_getRangeStart(clang_getCursorExtent(cursor)); }
inline bool is_system(CXCursor cursor) { return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0; }

struct Token {
  CXTokenKind kind;
  std::string text;
  FilePlace begin;
  FilePlace end;
};

struct TextFile {
  std::string name;
  std::string text;
};

class Parse {
 public:
  /// The first of `files` is the one to parse. None of them need be on disk.
  Parse(const std::vector<TextFile>& files, const std::vector<std::string>& options) {
    std::vector<CXUnsavedFile> unsaved;
    for (const TextFile& file : files) unsaved.push_back({file.name.c_str(), file.text.data(), file.text.size()});
    std::vector<const char*> words;
    for (const std::string& option : options) words.push_back(option.c_str());
    unit_.reset(clang_parseTranslationUnit(
        index_.get(), files[0].name.c_str(), words.data(), static_cast<int>(words.size()), unsaved.data(),
        static_cast<unsigned>(unsaved.size()), CXTranslationUnit_DetailedPreprocessingRecord));
    if (!unit_) throw FileError(files[0].name + ": clang cannot read it");
  }

  [[nodiscard]] CXTranslationUnit unit() const { return unit_.get(); }
  [[nodiscard]] std::vector<CXCursor> top_level() const { return children_of(clang_getTranslationUnitCursor(unit())); }

  /// A line for each.
  [[nodiscard]] std::string errors() const {
    std::string lines;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit()); i++) {
      CXDiagnostic diagnostic = clang_getDiagnostic(unit(), i);
      if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
        lines += lines.empty() ? "" : "\n";
        lines += taken(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation));
      }
      clang_disposeDiagnostic(diagnostic);
    }
    return lines;
  }

  [[nodiscard]] std::string_view contents(CXFile file) const {
    std::size_t size = 0;
    const char* text = file != nullptr ? clang_getFileContents(unit(), file, &size) : nullptr;
    return {text != nullptr ? text : "", size};
  }

  [[nodiscard]] std::vector<Token> tokens(CXSourceRange range) const {
    CXToken* raw = nullptr;
    unsigned count = 0;
    clang_tokenize(unit(), range, &raw, &count);
    std::vector<Token> list;
    for (unsigned i = 0; i < count; i++) {
      const CXSourceRange extent = clang_getTokenExtent(unit(), raw[i]);
      list.push_back({clang_getTokenKind(raw[i]), taken(clang_getTokenSpelling(unit(), raw[i])),
                      spelt_at(clang_getRangeStart(extent)), spelt_at(clang_getRangeEnd(extent))});
    }
    clang_disposeTokens(unit(), raw, count);
    return list;
  }

  [[nodiscard]] std::vector<Token> tokens(CXFile file) const {
    const auto size = static_cast<unsigned>(contents(file).size());
    return tokens(
        clang_getRange(clang_getLocationForOffset(unit(), file, 0), clang_getLocationForOffset(unit(), file, size)));
  }

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_{clang_createIndex(0, 0), clang_disposeIndex};
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_{nullptr,
                                                                                        clang_disposeTranslationUnit};
};

}  // namespace kgen::tools::importer
