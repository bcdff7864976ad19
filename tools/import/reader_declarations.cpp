// Reads types and declarations.
#include <algorithm>
#include <utility>

#include "tools/import/reader.hpp"

namespace kgen::tools::importer {
namespace {

std::string without_marks(std::string text) {
  text = detail::replaced(detail::replaced(text, "\r\n", "\n"), "\r", "\n");
  const bool is_block = detail::starts_with(text, "/*");
  text = text.substr(2, text.size() - (is_block ? 4 : 2));
  std::vector<std::string> lines;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string line = detail::replaced(text.substr(start, end - start), "\t", "  ");
    line.erase(0, is_block ? line.find_first_not_of(" */") : line.find_first_not_of('/'));
    if (detail::starts_with(line, " ")) line.erase(0, 1);
    line.erase(line.find_last_not_of(is_block ? " *" : " ") + 1);
    if (!line.empty() || !lines.empty()) lines.push_back(line);
    start = end + 1;
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return detail::joined(lines, "\n");
}

Type number_of(CXTypeKind kind) {
  static const std::map<CXTypeKind, Type> numbers{
      {CXType_Char_S, i8},  {CXType_SChar, i8},     {CXType_Char_U, u8},       {CXType_UChar, u8},
      {CXType_Short, i16},  {CXType_UShort, u16},   {CXType_Int, i32},         {CXType_UInt, u32},
      {CXType_Long, i64},   {CXType_ULong, u64},    {CXType_Half, f16_native}, {CXType_Float, f32},
      {CXType_Double, f64}, {CXType_LongLong, i64}, {CXType_ULongLong, u64}};
  const auto found = numbers.find(kind);
  return found != numbers.end() ? found->second : Type();
}

/// An array's qualifiers are those of its elements.
CType qualified_as(CType element, const CType& array) {
  element.space = array.space;
  element.is_const = element.is_const || array.is_const;
  element.is_volatile = element.is_volatile || array.is_volatile;
  if (element.is(Kind::array)) element.inner = std::make_shared<CType>(qualified_as(*element.inner, element));
  return element;
}

}  // namespace

Node integer_node(std::int64_t value, const Span& span) {
  Node node;
  node.form = Form::literal;
  node.type.kind = Kind::number;
  node.type.number = i32;
  node.span = span;
  node.is_constant = node.is_literal = true;
  node.integer = value;
  return node;
}

Reader::Reader(const Parse& parse, Unit& unit) : parse_(parse), unit_(unit), preprocessed_(parse) {
  for (const Preprocessed::Remark& comment : preprocessed_.comments) {
    const Span span = span_of(comment.begin, comment.end);
    unit.comments[span.where.file].push_back({span, without_marks(comment.text), comment.is_of_directive});
  }
  for (const Preprocessed::Remark& pragma : preprocessed_.pragmas)
    unit.pragmas.push_back({span_of(pragma.begin, pragma.end), pragma.text});
  std::vector<CXCursor> own;
  for (const CXCursor& cursor : parse.top_level()) {
    if (clang_isDeclaration(cursor.kind) == 0 || is_system(cursor)) continue;
    if (detail::starts_with(spelling_of(cursor), hidden_prefix)) {
      hidden_arrays_[spelling_of(cursor)] = cursor;
    } else {
      own.push_back(cursor);
    }
  }
  for (const CXCursor& cursor : own) {
    const bool is_function = cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) != 0;
    if (is_function || cursor.kind == CXCursor_VarDecl) declared(cursor);
    if (cursor.kind == CXCursor_TypedefDecl) fix_all_in(cursor, "it shapes a type");
    if (cursor.kind == CXCursor_UnexposedDecl && clang_getCursorType(cursor).kind == CXType_Invalid &&
        !children_of(cursor).empty())
      refuse(span_of(cursor), {"assembly cannot be imported"});
  }
}

Span Reader::span_of(CXCursor cursor) {
  return span_of(used_at(start_of(cursor)), used_at(clang_getRangeEnd(clang_getCursorExtent(cursor))));
}

Span Reader::span_of(const FilePlace& begin, const FilePlace& end) {
  const char*& name = names_[begin.file];
  if (name == nullptr) name = unit_.file_names.insert(taken(clang_getFileName(begin.file))).first->c_str();
  return {{name, static_cast<int>(begin.line)}, static_cast<int>(end.line), begin.offset, end.offset};
}

CType Reader::type_of(CXType written) {
  const CXType type = clang_getCanonicalType(written);
  CType made;
  if (type.kind == CXType_Invalid) return made;
  constexpr Space spaces[] = {Space::private_, Space::global, Space::local, Space::constant, Space::private_};
  made.space = spaces[std::min(clang_getAddressSpace(type), 4U)];
  made.is_const = clang_isConstQualifiedType(type) != 0;
  made.is_volatile = clang_isVolatileQualifiedType(type) != 0;
  made.is_restrict = clang_isRestrictQualifiedType(type) != 0;
  // The inner types come from the type as written where they can, since only that knows its typedefs.
  const CXType shown = written.kind == type.kind ? written : type;
  switch (type.kind) {
    case CXType_Void: return made;
    case CXType_Bool:
      made.kind = Kind::truth;
      made.number = boolean;
      return made;
    case CXType_Enum: made.number = type_of(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type))).number; break;
    case CXType_ExtVector:
      made.number = number_of(clang_getElementType(type).kind);
      if (made.number != Type()) made.number = made.number.vector(static_cast<int>(clang_getNumElements(type)));
      break;
    case CXType_Pointer:
      made.kind = Kind::pointer;
      made.inner = std::make_shared<CType>(type_of(clang_getPointeeType(shown)));
      return made;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
      made.kind = Kind::array;
      made.count = clang_getArraySize(type);
      made.inner = std::make_shared<CType>(qualified_as(type_of(clang_getArrayElementType(shown)), made));
      return made;
    case CXType_Record:
      made.kind = Kind::record;
      made.record = declared(clang_getTypeDeclaration(type));
      return made;
    case CXType_OCLImage2dRO:
    case CXType_OCLImage3dRO:
    case CXType_OCLImage2dWO:
    case CXType_OCLImage3dWO:
      made.kind = Kind::image;
      made.is_const = type.kind == CXType_OCLImage2dRO || type.kind == CXType_OCLImage3dRO;
      made.count = type.kind == CXType_OCLImage2dRO || type.kind == CXType_OCLImage2dWO ? 2 : 3;
      return made;
    case CXType_OCLSampler: made.kind = Kind::sampler; return made;
    case CXType_OCLEvent: made.kind = Kind::event; return made;
    default: made.number = number_of(type.kind);
  }
  made.kind = made.number != Type() ? Kind::number : Kind::other;
  const CXCursor alias = clang_getTypeDeclaration(written);
  if (alias.kind == CXCursor_TypedefDecl && !is_system(alias)) made.name = spelling_of(alias);
  if (made.is(Kind::other)) made.name = taken(clang_getTypeSpelling(clang_getUnqualifiedType(written)));
  return made;
}

const Declaration* Reader::declared(CXCursor cursor) {
  const CXCursor definition = clang_getCursorDefinition(cursor);
  if (clang_Cursor_isNull(definition) == 0) cursor = definition;
  Declaration*& known = declared_[clang_getCanonicalCursor(cursor)];
  if (known != nullptr) return known;
  Declaration& made = *(known = &unit_.declarations.emplace_back());
  made.name = spelling_of(cursor);
  made.span = span_of(cursor);
  made.at_file_scope =
      cursor.kind != CXCursor_ParmDecl && cursor.kind != CXCursor_FieldDecl &&
      (cursor.kind != CXCursor_VarDecl || clang_getCursorSemanticParent(cursor).kind == CXCursor_TranslationUnit);
  if (cursor.kind == CXCursor_FunctionDecl) {
    read_function(cursor, made);
  } else if (cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl) {
    read_record(cursor, made);
  } else if (cursor.kind == CXCursor_EnumConstantDecl) {
    fix_all_in(clang_getCursorSemanticParent(cursor), "an enum is made from it");
    made.role = Role::constant;
    made.type = type_of(clang_getCursorType(cursor));
    made.value = integer_node(made.type.number.is_unsigned()
                                  ? static_cast<std::int64_t>(clang_getEnumConstantDeclUnsignedValue(cursor))
                                  : clang_getEnumConstantDeclValue(cursor),
                              made.span);
    made.value.type = made.type;
  } else {
    read_variable(cursor, made);
  }
  return &made;
}

void Reader::fix_all_in(CXCursor cursor, const std::string& because) {
  for (const CXCursor& child : children_of(cursor)) {
    if (clang_isExpression(child.kind) != 0) unit_.fix(node(child), because);
    if (clang_isDeclaration(child.kind) != 0) fix_all_in(child, because);
  }
}

void Reader::read_record(CXCursor cursor, Declaration& record) {
  record.role = cursor.kind == CXCursor_UnionDecl ? Role::union_ : Role::structure;
  if (!std::all_of(record.name.begin(), record.name.end(), detail::is_word_letter)) record.name = "Unnamed";
  const CXType type = clang_getCursorType(cursor);
  record.offset = clang_Type_getSizeOf(type);
  record.alignment = clang_Type_getAlignOf(type);
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      type,
      [](CXCursor field, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  for (const CXCursor& field : fields) record.members.push_back(declared(field));
}

void Reader::read_variable(CXCursor cursor, Declaration& variable) {
  variable.type = type_of(clang_getCursorType(cursor));
  if (variable.type.innermost().number.element() == f16_native && cursor.kind != CXCursor_ParmDecl)
    unit_.computes_in_half = true;
  if (cursor.kind != CXCursor_VarDecl) {
    variable.role = cursor.kind == CXCursor_FieldDecl ? Role::field : Role::argument;
    if (variable.role == Role::field) variable.offset = clang_Cursor_getOffsetOfField(cursor) / 8;
    if (variable.role == Role::argument && variable.type.is(Kind::array)) {
      variable.type = as_pointer(variable.type);
      if (!variable.type.inner->is(Kind::array)) return;  // its extent means nothing
    }
    return fix_all_in(cursor, "it shapes a type");
  }
  const CXCursor initialiser = clang_Cursor_getVarDeclInitializer(cursor);
  for (const CXCursor& child : children_of(cursor)) {
    const bool is_initialiser =
        clang_Cursor_isNull(initialiser) == 0 &&
        clang_equalRanges(clang_getCursorExtent(child), clang_getCursorExtent(initialiser)) != 0;
    if (clang_isExpression(child.kind) != 0 && !is_initialiser)
      variable.extents.insert(variable.extents.begin(), node(child));
    if (child.kind != CXCursor_AlignedAttr) continue;
    for (const std::string& attribute : Printed(cursor).attributes) {
      if (detail::starts_with(attribute, "aligned(")) variable.alignment = std::atoll(attribute.c_str() + 8);
    }
  }
  if (clang_Cursor_isNull(initialiser) == 0) variable.value = node(initialiser);
  // A typedef or an initialiser may give some of the extents.
  std::vector<Node> numbers;
  for (const CType* type = &variable.type; type->is(Kind::array); type = type->inner.get())
    numbers.push_back(integer_node(type->count, variable.span));
  const auto agrees = [](const Node& a, const Node& b) { return a.is_constant && a.integer == b.integer; };
  if (variable.value.is(Form::absent) &&
      std::equal(variable.extents.begin(), variable.extents.end(), numbers.begin(), numbers.end(), agrees))
    return;
  for (const Node& extent : variable.extents) unit_.fix(extent, cat({"it shapes '", variable.name, "'"}));
  if (!std::equal(variable.extents.begin(), variable.extents.end(), numbers.begin(), numbers.end(), agrees))
    variable.extents = numbers;
}

void Reader::read_function(CXCursor cursor, Declaration& function) {
  Printed outer = std::exchange(printed_, Printed(cursor));
  function.role = printed_.is_kernel ? Role::kernel : Role::function;
  function.type = type_of(clang_getCursorResultType(cursor));
  std::string work_group;
  for (const CXCursor& child : children_of(cursor)) {
    if (child.kind == CXCursor_ParmDecl) function.members.push_back(declared(child));
    if (child.kind == CXCursor_AnnotateAttr) work_group = spelling_of(child);
    if (child.kind == CXCursor_CompoundStmt) function.value = node(child);
  }
  name_lanes(function);
  for (const std::string& attribute : printed_.attributes) {
    const std::size_t open = attribute.find('(');
    const std::string name = attribute.substr(0, open);
    if (name == "reqd_work_group_size") read_work_group(work_group, attribute.substr(open + 1), function);
    if (detail::lists(" vec_type_hint work_group_size_hint intel_reqd_sub_group_size noinline always_inline ", name))
      function.attributes.push_back(attribute);
  }
  printed_ = std::move(outer);
}

void Reader::read_work_group(const std::string& written, const std::string& evaluated, Declaration& kernel) {
  std::vector<Node> numbers;
  for (const std::string& word : detail::words_of(evaluated, ", )"))
    numbers.push_back(integer_node(std::stoll(word), kernel.span));
  kernel.extents = revealed(written);
  const auto agrees = [](const Node& a, const Node& b) { return a.integer == b.integer; };
  if (std::equal(numbers.begin(), numbers.end(), kernel.extents.begin(), kernel.extents.end(), agrees)) return;
  kernel.extents = numbers;
  for (Define& define : unit_.defines) {
    if (define.fixed_because.empty())
      define.fixed_because = cat({"the work-group of '", kernel.name, "' may follow it"});
  }
}

/// Empty unless all of them are constants.
std::vector<Node> Reader::revealed(const std::string& expressions) {
  const auto array = hidden_arrays_.find(cat({hidden_prefix, std::to_string(hidden_.size())}));
  hidden_.push_back(expressions);
  if (array == hidden_arrays_.end()) return {};
  const CXCursor list = clang_Cursor_getVarDeclInitializer(array->second);
  std::vector<Node> values = clang_Cursor_isNull(list) == 0 ? node(list).parts : std::vector<Node>();
  return std::all_of(values.begin(), values.end(), [](const Node& value) { return value.is_constant; })
             ? values
             : std::vector<Node>();
}

}  // namespace kgen::tools::importer
