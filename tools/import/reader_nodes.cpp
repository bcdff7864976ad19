// Reads expressions and statements.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/import/reader.hpp"

namespace kgen::tools::importer {
namespace {

/// Marks a node that is a swizzle of all lanes or an implicit cast. Only the count of swizzles tells which.
constexpr std::string_view perhaps = "?";

bool evaluate(CXCursor cursor, Node& node) {
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (result == nullptr) return false;
  const CXEvalResultKind kind = clang_EvalResult_getKind(result);
  if (kind == CXEval_Float) node.real = clang_EvalResult_getAsDouble(result);
  if (kind == CXEval_Int) {
    node.integer = clang_EvalResult_isUnsignedInt(result) != 0
                       ? static_cast<std::int64_t>(clang_EvalResult_getAsUnsigned(result))
                       : clang_EvalResult_getAsLongLong(result);
  }
  if (kind == CXEval_StrLiteral) node.text = clang_EvalResult_getAsStr(result);
  clang_EvalResult_dispose(result);
  return kind == CXEval_Float || kind == CXEval_Int || kind == CXEval_StrLiteral;
}

void make_literal(Node& node) {
  node.form = Form::literal;
  node.text.clear();
  node.parts.clear();
  node.is_constant = node.is_literal = true;
}

bool is_same_tree(const Node& a, const Node& b) {
  return a.form == b.form && a.text == b.text && a.declaration == b.declaration && a.integer == b.integer &&
         a.type.number == b.type.number && (a.real == b.real || std::isnan(a.real)) &&
         std::equal(a.parts.begin(), a.parts.end(), b.parts.begin(), b.parts.end(), is_same_tree);
}

/// libclang shows an argument that is written as an array, and all that has its type, as an array. They are pointers.
bool can_be_array(const Node& node) {
  if (node.is(Form::reference)) return node.declaration->role != Role::argument;
  return node.is(Form::subscript) || node.is(Form::prefix, "*") || node.is(Form::member) || node.is(Form::string) ||
         node.is(Form::list);
}

bool is_constant(const Declaration& named) {
  const CType& type = named.type;
  return named.role == Role::constant ||
         ((type.is_const || type.space == Space::constant) && !type.is_volatile && named.value.is_constant &&
          type.number.is_integer() && type.number.bytes() >= 4);
}

/// Whether the DSL can define a constant so: C++ has no literals of the narrow types.
bool suits_a_constant(const Node& node) {
  if (node.is(Form::reference)) return node.declaration->role == Role::constant;
  return node.is_constant && node.type.number.bytes() >= 4 &&
         std::all_of(node.parts.begin(), node.parts.end(), suits_a_constant);
}

bool has_address_space(CXCursor cursor) {
  return clang_getAddressSpace(clang_getCanonicalType(clang_getCursorType(cursor))) != 0;
}

void list_accessed(Node& node, std::vector<Node*>& accessed) {
  // The reader owns the declarations until it has finished.
  if (node.is(Form::declaration)) list_accessed(const_cast<Node&>(node.declaration->value), accessed);
  if (node.is(Form::designated) && node.declaration != nullptr) accessed.push_back(&node);
  for (Node& part : node.parts) list_accessed(part, accessed);
  if (node.is(Form::member) || node.is(Form::swizzle)) accessed.push_back(&node);
}

}  // namespace

Node Reader::node(CXCursor cursor) {
  constexpr int deepest = 1000;
  if (++depth_ > deepest) refuse(span_of(cursor), {"this is nested past the limit of 1000 levels"});
  Node made = plain_node(cursor);
  depth_--;
  if (made.type.is(Kind::array) && !can_be_array(made)) made.type = as_pointer(made.type);
  const bool is_operation =
      made.is(Form::cast) || made.is(Form::binary) || made.is(Form::ternary) || made.is(Form::prefix);
  const auto all = [&](bool Node::*flag) {
    return std::all_of(made.parts.begin(), made.parts.end(), [&](const Node& part) { return part.*flag; });
  };
  if (is_operation && !made.is_constant && made.type.number.lanes() == 1 && made.type.number != Type() &&
      all(&Node::is_constant) && evaluate(cursor, made)) {
    made.is_constant = true;
    made.is_literal = all(&Node::is_literal);
  }
  // The first token of these is their own.
  const bool may_be_macro = cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnaryOperator ||
                            (made.is(Form::literal) && cursor.kind != CXCursor_UnexposedExpr);
  if (may_be_macro && suits_a_constant(made)) return named(std::move(made), spelt_at(start_of(cursor)));
  return made;
}

/// A reference to the define or the macro that `value` is the whole of; otherwise `value`.
Node Reader::named(Node value, const FilePlace& start) {
  const Preprocessed::Macro* macro = preprocessed_.macro_at(start);
  const bool has_mark = value.is(Form::binary, "+") && value[0].is(Form::binary, "*") && value[0][0].integer == 0;
  const auto mark = has_mark ? static_cast<std::size_t>(value[0][1].integer) - first_mark : SIZE_MAX;
  const Define* define = mark < unit_.defines.size() ? &unit_.defines[mark] : nullptr;
  if (macro == nullptr && define == nullptr) return value;
  if (define != nullptr || macro->is_system) make_literal(value);
  if (define == nullptr && macro->is_system) {
    value.text = macro->name;
    return value;
  }
  const Declaration*& constant = constants_[define != nullptr ? static_cast<const void*>(define) : macro];
  if (constant == nullptr) {
    Declaration& made = unit_.declarations.emplace_back();
    made.role = Role::constant;
    made.name = define != nullptr ? define->name : macro->name;
    made.type = value.type;
    if (define == nullptr) made.span = span_of(macro->cursor);
    made.at_file_scope = true;
    made.value = value;
    constant = &made;
    if (define != nullptr) unit_.marked[constant] = mark;
  }
  if (!is_same_tree(constant->value, value)) return value;  // a macro inside it has changed since
  value.form = Form::reference;
  value.declaration = constant;
  value.text.clear();
  value.parts.clear();
  value.is_literal = false;
  return value;
}

/// Empty for one that `##` has made.
std::string Reader::literal_at(CXCursor cursor) const {
  const FilePlace place = spelt_at(start_of(cursor));
  const std::string_view text = parse_.contents(place.file);
  std::size_t end = place.offset;
  const auto is_exponent_sign = [&] {
    return (text[end] == '-' || text[end] == '+') && end > place.offset &&
           std::string_view(cursor.kind == CXCursor_FloatingLiteral ? "eEpP" : "").find(text[end - 1]) !=
               std::string_view::npos;
  };
  while (end < text.size() && (detail::is_word_letter(text[end]) || text[end] == '.' || is_exponent_sign())) end++;
  return end > place.offset && text.substr(end, 1) != "\\" ? std::string(text.substr(place.offset, end - place.offset))
                                                           : "";
}

void Reader::read_parts(CXCursor cursor, Node& made) {
  for (const CXCursor& child : children_of(cursor)) {
    if (clang_isExpression(child.kind) != 0 || clang_isStatement(child.kind) != 0) made.parts.push_back(node(child));
  }
}

Node Reader::plain_node(CXCursor cursor) {
  static const std::map<CXCursorKind, Form> forms{
      {CXCursor_CStyleCastExpr, Form::cast},
      {CXCursor_ParenExpr, Form::cast},
      {CXCursor_CompoundLiteralExpr, Form::cast},
      {CXCursor_UnaryOperator, Form::prefix},
      {CXCursor_BinaryOperator, Form::binary},
      {CXCursor_CompoundAssignOperator, Form::assignment},
      {CXCursor_ConditionalOperator, Form::ternary},
      {CXCursor_ArraySubscriptExpr, Form::subscript},
      {CXCursor_MemberRefExpr, Form::member},
      {CXCursor_InitListExpr, Form::list},
      {CXCursor_UnaryExpr, Form::size_of},
      {CXCursor_StmtExpr, Form::enclosed},
      {CXCursor_CompoundStmt, Form::block},
      {CXCursor_NullStmt, Form::block},
      {CXCursor_IfStmt, Form::if_},
      {CXCursor_WhileStmt, Form::while_},
      {CXCursor_DoStmt, Form::do_},
      {CXCursor_SwitchStmt, Form::switch_},
      {CXCursor_CaseStmt, Form::case_},
      {CXCursor_DefaultStmt, Form::case_},
      {CXCursor_BreakStmt, Form::break_},
      {CXCursor_ContinueStmt, Form::continue_},
      {CXCursor_ReturnStmt, Form::return_},
  };
  Node made;
  made.span = span_of(cursor);
  const bool is_callee = clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_FunctionProto;
  if (clang_isExpression(cursor.kind) != 0 && !is_callee) made.type = type_of(clang_getCursorType(cursor));
  const auto form = forms.find(cursor.kind);
  made.form = form != forms.end() ? form->second : Form::unsupported;
  if (form != forms.end()) read_parts(cursor, made);
  switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
      evaluate(cursor, made);
      make_literal(made);
      made.text = literal_at(cursor);
      break;
    case CXCursor_StringLiteral: made.form = Form::string; break;
    case CXCursor_DeclRefExpr:
      made.form = Form::reference;
      made.declaration = declared(clang_getCursorReferenced(cursor));
      made.is_constant = is_constant(*made.declaration) && evaluate(cursor, made);
      break;
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_ParenExpr:
      for (; made.parts.size() > 1; made.parts.erase(made.parts.begin())) unit_.fix(made[0], "it shapes a type");
      if (cursor.kind != CXCursor_CStyleCastExpr) return std::move(made.parts[0]);
      made.text = "()";
      break;
    case CXCursor_UnaryOperator: {
      const CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
      made.text = taken(clang_getUnaryOperatorKindSpelling(kind));
      if (kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec) made.form = Form::postfix;
      break;
    }
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
      made.text = taken(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
      if (made.text == "=") made.form = Form::assignment;
      break;
    case CXCursor_MemberRefExpr: made.declaration = declared(clang_getCursorReferenced(cursor)); break;
    case CXCursor_UnaryExpr:
      made.is_constant = made.is_literal = evaluate(cursor, made);
      for (const Node& operand : made.parts) {
        if (operand.is_constant) unit_.fix(operand, "sizeof takes it");
        for_each_node(operand, [&](const Node& inner) {
          if (!inner.is(Form::reference) || !operand.type.is(Kind::array)) return;
          for (const Node& extent : inner.declaration->extents)
            unit_.fix(extent, "sizeof measures the array that it shapes");
        });
      }
      break;
    case CXCursor_CallExpr: {
      made.form = Form::call;
      made.text = spelling_of(cursor);
      const CXCursor callee = clang_getCursorReferenced(cursor);
      // The built-ins are declared as they are met, and with no text.
      if (clang_Cursor_isNull(clang_getCursorDefinition(callee)) == 0) made.declaration = declared(callee);
      for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++)
        made.parts.push_back(node(clang_Cursor_getArgument(cursor, static_cast<unsigned>(i))));
      if (detail::starts_with(made.text, "__builtin_") && made.parts.empty() && evaluate(cursor, made))
        make_literal(made);
      break;
    }
    case CXCursor_DeclStmt:
      made.form = Form::block;
      made.text = ",";
      for (const CXCursor& child : children_of(cursor)) {
        if (child.kind == CXCursor_TypedefDecl) fix_all_in(child, "it shapes a type");
        if (child.kind != CXCursor_VarDecl) continue;
        Node& each = made.parts.emplace_back();
        each.form = Form::declaration;
        each.declaration = declared(child);
        each.span = made.span;
      }
      break;
    case CXCursor_DefaultStmt: made.parts.insert(made.parts.begin(), Node()); break;
    case CXCursor_ForStmt:
    case CXCursor_UnexposedStmt: read_loop(cursor, made); break;
    case CXCursor_UnexposedExpr: read_unexposed(cursor, made); break;
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
    case CXCursor_LabelStmt: made.text = "goto"; break;
    case CXCursor_AsmStmt: made.text = "assembly"; break;
    default:
      if (form == forms.end()) made.text = cat({"clang's ", taken(clang_getCursorKindSpelling(cursor.kind))});
  }
  if (made.is(Form::cast) && made.type.number.element() == f16_native) unit_.computes_in_half = true;
  if (made.is(Form::unsupported) && made.parts.empty()) read_parts(cursor, made);
  return made;
}

void Reader::read_loop(CXCursor cursor, Node& made) {
  if (cursor.kind == CXCursor_ForStmt) {
    made.text = "this loop";
    if (printed_.loops.empty()) return;
    const Printed::Clauses clauses = printed_.loops.front();
    printed_.loops.pop_front();
    made.form = Form::for_;
    read_parts(cursor, made);
    if (!clauses.has_first) made.parts.insert(made.parts.begin(), Node());
    if (!clauses.has_step) made.parts.insert(made.parts.end() - 1, Node());
    if (made.parts.size() == 3) made.parts.insert(made.parts.begin() + 1, Node());
    return;
  }
  // A statement with attributes. Those of anything but a loop, such as `fallthrough`, change nothing.
  const std::vector<CXCursor> children = children_of(cursor);
  const CXCursorKind inner = children.empty() ? CXCursor_NullStmt : children.back().kind;
  const bool is_loop = inner == CXCursor_ForStmt || inner == CXCursor_WhileStmt || inner == CXCursor_DoStmt;
  std::string hint = "?";
  if (is_loop && !printed_.hints.empty()) {
    hint = printed_.hints.front();
    printed_.hints.pop_front();
  }
  made.form = hint == "?" ? Form::block : Form::hint;
  read_parts(cursor, made);
  if (hint.empty() || hint == "?") return;
  for (Node& count : revealed(hint)) made.parts.push_back(std::move(count));
}

void Reader::read_unexposed(CXCursor cursor, Node& made) {
  const std::vector<CXCursor> children = children_of(cursor);
  made.text = made.type.is(Kind::none) ? "a nested designator" : "this expression";
  if (children.size() == 2 && made.type.is(Kind::none)) {
    made.form = Form::designated;
    if (children[0].kind == CXCursor_MemberRef) {
      made.declaration = declared(clang_getCursorReferenced(children[0]));
      made.text = made.declaration->name;
    } else {
      const Node index = node(children[0]);
      unit_.fix(index, "it places a first value");
      made.integer = index.integer;
    }
    return made.parts.push_back(node(children[1]));
  }
  if (children.size() != 1) return;
  const CXCursor child = children[0];
  made.parts.push_back(node(child));
  const CType& from = made[0].type;
  made.text.clear();
  if (clang_equalLocations(start_of(cursor), start_of(child)) == 0) {
    made.form = Form::bit_cast;
    if (literal_at(cursor) != "__builtin_astype") {
      made.form = Form::unsupported;
      made.text = "this expression";
    }
    if (made.type.number != f32 || !made[0].is_literal || made[0].integer != INT32_MAX) return;
    make_literal(made);  // clang's NAN
    made.real = std::numeric_limits<double>::quiet_NaN();
    return;
  }
  made.form = Form::cast;
  if (made[0].is(Form::string) && made[0].text.empty()) evaluate(cursor, made.parts[0]);
  const Type vector = (from.is(Kind::pointer) ? *from.inner : from).number;
  if (vector.lanes() == 1 || vector.element() != made.type.number.element()) return;
  // Reading a vector drops its address space, and a swizzle keeps it.
  if (from.is(Kind::pointer) || vector != made.type.number || (has_address_space(child) && has_address_space(cursor)) ||
      clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(child)) == 0) {
    made.form = Form::swizzle;
  } else if (!has_address_space(child) && !made[0].is(Form::list)) {
    made.form = Form::swizzle;
    made.text = perhaps;
  }
}

void Reader::name_lanes(Declaration& function) {
  std::vector<Node*> accessed;
  list_accessed(function.value, accessed);
  if (accessed.size() != printed_.accessors.size()) {
    for (Node* node : accessed) {
      if (node->text != perhaps) continue;
      node->form = Form::cast;
      node->text.clear();
    }
    accessed.clear();
    list_accessed(function.value, accessed);
  }
  bool agrees = accessed.size() == printed_.accessors.size();
  for (std::size_t i = 0; agrees && i < accessed.size(); i++) {
    accessed[i]->text = printed_.accessors[i];
    agrees = accessed[i]->is(Form::swizzle) || accessed[i]->declaration->name == accessed[i]->text;
  }
  if (agrees) return;
  Node unknown;
  unknown.form = Form::unsupported;
  unknown.span = function.span;
  unknown.text = cat({"'", function.name, "', whose lanes and fields libclang does not show,"});
  function.value.parts.push_back(unknown);
}

}  // namespace kgen::tools::importer
