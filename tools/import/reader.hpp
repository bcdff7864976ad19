// Turns libclang's cursors into a Unit.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/import/preprocessed.hpp"
#include "tools/import/printed.hpp"
#include "tools/import/syntax.hpp"

namespace kgen::tools::importer {

/// Define number i is given to clang as `(0*(first_mark + i)+VALUE)`, which survives every expansion.
inline constexpr std::int64_t first_mark = 70'010'001;
inline constexpr std::string_view hidden_prefix = "kgen_hidden_";

class Reader {
 public:
  Reader(const Parse& parse, Unit& unit);

  /// Lists of expressions that libclang does not show, such as a work-group's size. They are found if the file that is
  /// parsed ends with an array for each, named by `hidden_prefix` and its position.
  [[nodiscard]] const std::vector<std::string>& hidden() const { return hidden_; }

 private:
  struct SameCursor {
    std::size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
    bool operator()(CXCursor a, CXCursor b) const { return clang_equalCursors(a, b) != 0; }
  };

  // reader_declarations.cpp
  Span span_of(CXCursor cursor);
  Span span_of(const FilePlace& begin, const FilePlace& end);
  CType type_of(CXType written);
  const Declaration* declared(CXCursor cursor);
  void read_record(CXCursor cursor, Declaration& record);
  void read_variable(CXCursor cursor, Declaration& variable);
  void read_function(CXCursor cursor, Declaration& function);
  void read_work_group(const std::string& written, const std::string& evaluated, Declaration& kernel);
  void fix_all_in(CXCursor cursor, const std::string& because);
  std::vector<Node> revealed(const std::string& expressions);

  // reader_nodes.cpp
  Node node(CXCursor cursor);
  Node plain_node(CXCursor cursor);
  void read_unexposed(CXCursor cursor, Node& made);
  void read_loop(CXCursor cursor, Node& made);
  void read_parts(CXCursor cursor, Node& made);
  void name_lanes(Declaration& function);
  Node named(Node value, const FilePlace& start);
  [[nodiscard]] std::string literal_at(CXCursor cursor) const;

  const Parse& parse_;
  Unit& unit_;
  Preprocessed preprocessed_;
  Printed printed_;  // the function that is being read
  std::unordered_map<CXCursor, Declaration*, SameCursor, SameCursor> declared_;
  std::map<const void*, const Declaration*> constants_;  // by their Macro or Define
  std::map<std::string, CXCursor> hidden_arrays_;
  std::vector<std::string> hidden_;
  std::map<CXFile, const char*> names_;
  int depth_ = 0;
};

inline CType as_pointer(const CType& array) {
  CType pointer;
  pointer.kind = Kind::pointer;
  pointer.inner = array.inner;
  return pointer;
}

Node integer_node(std::int64_t value, const Span& span);

}  // namespace kgen::tools::importer
