// Translates what stands at file scope, in the author's order. What is needed earlier is declared when it is needed.
#include <algorithm>
#include <filesystem>

#include "tools/import/translator.hpp"

namespace kgen::tools::importer {
namespace {

bool is_function(const Declaration& declared) {
  return declared.role == Role::function || declared.role == Role::kernel;
}

/// Adds all that a declaration refers to, and itself.
void reach(const Declaration& declared, std::set<const Declaration*>& reached) {
  if (!reached.insert(&declared).second) return;
  const auto follow = [&](const Node& node) {
    if (node.declaration != nullptr) reach(*node.declaration, reached);
  };
  for_each_node(declared.value, follow);
  for (const Node& extent : declared.extents) for_each_node(extent, follow);
  for (const Declaration* member : declared.members) reach(*member, reached);
  const CType* type = &declared.type;
  while (type->inner) type = type->inner.get();
  if (type->record != nullptr) reach(*type->record, reached);
}

std::vector<int> candidates_around(int value) {
  constexpr int largest = 32768;
  if (value < 0 || value > largest) return {};
  if (value <= 1) return value == 0 ? std::vector{0, 1} : std::vector{1, 2, 4};
  std::vector<int> candidates;
  for (const int quarters : {1, 2, 4, 8, 16}) {
    if (value * quarters % 4 == 0 && value * quarters / 4 <= largest) candidates.push_back(value * quarters / 4);
  }
  return candidates;
}

}  // namespace

Script translate(Unit& unit) {
  // Translating may fix a parameter that has been declared already.
  const auto count_fixed = [&] {
    return std::count_if(unit.defines.begin(), unit.defines.end(),
                         [](const Define& define) { return !define.fixed_because.empty(); });
  };
  while (true) {
    const auto before = std::pair(count_fixed(), unit.computes_in_half);
    Script script = Translator(unit).run();
    if (before == std::pair(count_fixed(), unit.computes_in_half)) return script;
  }
}

Script Translator::run() {
  std::set<const Declaration*> reached;
  std::vector<const Declaration*> in_order;
  for (const Declaration& each : unit_.declarations) {
    if (each.role == Role::kernel && !each.value.is(Form::absent)) reach(each, reached);
  }
  if (reached.empty())
    throw FileError(cat({unit_.file, ": it has no kernel. If #if hides one, give the -D options that show it"}));
  for (const Declaration& each : unit_.declarations) {
    const bool is_own = each.span.where.file == unit_.file;
    if (each.at_file_scope && (reached.count(&each) > 0 || (is_own && is_function(each)))) in_order.push_back(&each);
  }
  std::stable_sort(in_order.begin(), in_order.end(), [&](const Declaration* a, const Declaration* b) {
    const auto rank = [&](const Declaration* each) {
      return each->span.where.file == unit_.file ? each->span.begin + 1 : 0;
    };
    return rank(a) < rank(b);
  });

  script_.file = std::filesystem::path(unit_.file).filename().string();
  script_.program = names_.declare(free_name({"program", "whole_program"}, nullptr), true);
  declare_parameters(reached);
  if (!unit_.assumed.empty()) {
    script_.warnings.push_back(
        cat({"#if asks about the device. Here ", detail::joined(unit_.assumed), "; -D and -U change that."}));
    script_.notes.push_back(script_.warnings.back());
  }
  read_pragmas();
  read_heading(in_order);
  unsigned commented_to = 0;
  for (const Declaration* each : in_order) {
    const bool is_own = each->span.where.file == unit_.file;
    if (is_own) file_comments(commented_to, each, reached.count(each) > 0);
    if (is_own) commented_to = std::max(commented_to, each->span.end);
    if (reached.count(each) == 0) {
      script_.body.push_back(make(Cpp::comment, cat({"'", each->name, "' is left out, since no kernel calls it."})));
    } else if (each->role == Role::kernel) {
      declare_function(*each, true);
    } else if (each->role == Role::function) {
      callee(*each);
    } else if (each->role != Role::union_) {
      handle(*each);
    }
  }
  file_comments(commented_to, nullptr, false);
  return script_;
}

void Translator::declare_parameters(const std::set<const Declaration*>& reached) {
  for (Define& define : unit_.defines) {
    const auto is_its = [&](const auto& each) {
      return &unit_.defines[each.second] == &define && reached.count(each.first) > 0;
    };
    const auto constant = std::find_if(unit_.marked.begin(), unit_.marked.end(), is_its);
    if (define.fixed_because.empty() && constant == unit_.marked.end())
      define.fixed_because = "no kernel uses its value";
    if (!define.fixed_because.empty()) {
      script_.notes.push_back(cat({"-D ", define.typed, " stays fixed: ", define.fixed_because, "."}));
      continue;
    }
    if (script_.constants.empty()) script_.constants = names_.declare(free_name({"c", "constants"}, nullptr), true);
    const std::string field =
        CppNames().declare(detail::lists(" define validate constrain ", define.name) ? define.name + "_" : define.name);
    script_.parameters.push_back({define.name, field, define.number, candidates_around(define.number)});
    add_global(constant->first, define.name, name(cat({script_.constants, ".", field})));
  }
  next_alias_ = script_.body.size();
  if (!script_.constants.empty()) script_.argument = names_.declare(free_name({"p", "parameters"}, nullptr), true);
}

/// The comments that open the file, unless they belong to its first declaration.
void Translator::read_heading(const std::vector<const Declaration*>& in_order) {
  const auto first = std::find_if(in_order.begin(), in_order.end(),
                                  [&](const Declaration* each) { return each->span.where.file == unit_.file; });
  const int end = first != in_order.end() ? (*first)->span.where.line : INT32_MAX;
  std::string paragraph;
  std::vector<const Comment*> in_paragraph;
  const auto close = [&] {
    script_.heading += cat({script_.heading.empty() || paragraph.empty() ? "" : "\n", paragraph});
    used_comments_.insert(in_paragraph.begin(), in_paragraph.end());
    paragraph.clear();
  };
  int line = 0;
  for (const Comment& comment : unit_.comments[unit_.file]) {
    if (comment.span.where.line > line + 2 || comment.span.where.line >= end) break;
    if (comment.span.where.line > line + 1) close();
    paragraph += comment.text + "\n";
    in_paragraph.push_back(&comment);
    line = comment.span.last_line;
  }
  if (line + 1 < end) close();
}

/// The first that the author has not taken: in this function, or anywhere if it is null.
std::string Translator::free_name(std::initializer_list<const char*> candidates, const Declaration* function) {
  for (const char* candidate : candidates) {
    const auto has_it = [&](const Declaration& each) {
      const bool is_inside =
          function == nullptr || (each.span.where.file == function->span.where.file &&
                                  each.span.begin >= function->span.begin && each.span.begin <= function->span.end);
      return each.name == candidate && each.role != Role::field && (is_inside || each.at_file_scope);
    };
    if (std::none_of(unit_.declarations.begin(), unit_.declarations.end(), has_it)) return candidate;
  }
  return *(candidates.end() - 1);
}

void Translator::read_pragmas() {
  for (const Comment& pragma : unit_.pragmas) {
    const std::vector<std::string> words = detail::words_of(pragma.text);
    if (words.empty() || detail::lists(" unroll nounroll once ", words[0])) continue;
    where_ = pragma.span.where;
    if (words.size() > 3 && words[1] == "EXTENSION") continue;  // the DSL enables those that the code needs
    if (words.size() == 3 && words[1] == "FP_CONTRACT") {
      const auto turns_it_off = [](const Comment& each) { return detail::ends_with(each.text, "FP_CONTRACT OFF"); };
      if (std::none_of(unit_.pragmas.begin(), unit_.pragmas.end(), turns_it_off)) continue;  // it is on by default
      const auto is_earlier = [&](const Declaration& each) {
        return is_function(each) && each.span.where.file == where_.file && each.span.begin < pragma.span.begin;
      };
      if (std::any_of(unit_.declarations.begin(), unit_.declarations.end(), is_earlier))
        refuse(pragma.span, {"FP_CONTRACT can be imported only if it stands before every function"});
      script_.body.push_back(method(name(script_.program), "raw", {text("#pragma " + pragma.text)}));
    } else {
      detail::add_once(script_.notes, cat({"#pragma ", pragma.text, " is left out."}));
    }
  }
}

/// Those from a byte up to the `next` declaration become C++ comments. A function takes its own, and those of the
/// preprocessor's directives go with them.
void Translator::file_comments(unsigned from, const Declaration* next, bool is_reached) {
  const unsigned to = next == nullptr ? UINT32_MAX : is_function(*next) ? next->span.begin : next->span.end;
  std::vector<const Comment*> found;
  const std::vector<Comment>& all = unit_.comments[unit_.file];
  auto each =
      std::partition_point(all.begin(), all.end(), [&](const Comment& comment) { return comment.span.begin < from; });
  for (; each != all.end() && each->span.begin < to; ++each) {
    if (used_comments_.count(&*each) == 0) found.push_back(&*each);
  }
  // An `#ifndef` may stand between a constant and its comment.
  int line = next == nullptr ? INT32_MAX : next->span.where.line - (next->role == Role::constant ? 1 : 0);
  std::size_t first_own = found.size();
  for (; first_own > 0 && found[first_own - 1]->span.last_line + 1 >= line; first_own--)
    line = found[first_own - 1]->span.where.line;
  if (next != nullptr && is_function(*next) && is_reached) found.resize(first_own);
  int last_line = 0;
  for (const Comment*& comment : found) {
    const bool is_own = &comment >= found.data() + first_own;
    const bool is_ruler = std::none_of(comment->text.begin(), comment->text.end(),
                                       [](char letter) { return letter < 0 || detail::is_word_letter(letter); });
    if (!is_own && (comment->is_of_directive || is_ruler)) continue;
    if (comment->span.where.line > last_line + 1) script_.body.push_back(make(Cpp::blank, ""));
    script_.body.push_back(make(Cpp::comment, comment->text));
    used_comments_.insert(comment);
    last_line = comment->span.last_line;
  }
  if (last_line > 0 && last_line + 1 < line) script_.body.push_back(make(Cpp::blank, ""));
}

/// The C++ name of a variable, a constant or a struct.
TermPtr Translator::handle(const Declaration& declared) {
  const bool is_global =
      declared.at_file_scope ||
      (declared.role == Role::variable && (declared.type.space == Space::constant || declared.type.is(Kind::sampler)));
  if (is_global && globals_.count(&declared) == 0) {
    Frame outer = std::exchange(frame_, Frame());
    const Location where = std::exchange(where_, declared.span.where);
    declare_global(declared);
    frame_ = std::move(outer);
    where_ = where;
  }
  const auto& known = is_global ? globals_ : frame_.handles;
  const auto found = known.find(&declared);
  if (found == known.end() || !found->second)
    throw DslError(where_, cat({"'", declared.name,
                                "' cannot be imported, since it is used where its declaration does not lead"}));
  TermPtr made = std::make_shared<Term>(*found->second);
  made->where = where_;
  return made;
}

TermPtr Translator::add_global(const Declaration* declared, const std::string& wanted, const TermPtr& definition) {
  TermPtr made = name(names_.declare(wanted, true));
  made->is_stable = true;
  script_.body.push_back(make(Cpp::declaration, made->text, {definition}));
  if (declared == nullptr) return made;
  for (const Comment& comment : unit_.comments[declared->span.where.file]) {
    const bool trails = comment.span.where.line == declared->span.last_line &&
                        comment.span.begin >= declared->span.end && comment.text.find('\n') == std::string::npos;
    if (trails && declared->at_file_scope && used_comments_.insert(&comment).second)
      script_.body.back()->remark += comment.text;
  }
  made->type = declared->type.number;
  return globals_[declared] = made;
}

void Translator::declare_global(const Declaration& declared) {
  globals_[&declared] = nullptr;  // until it is complete
  const Node& given = declared.value;
  if (declared.role == Role::structure) return declare_record(declared);
  if (given.is(Form::absent) || is_function(declared))
    refuse(declared.span, {"'", declared.name, "' has no value here, so it cannot be imported"});
  const auto takes_address = [&](const Declaration& function) {
    return is_function(function) && Survey(function.value)[&declared].has_address;
  };
  const bool is_number =
      declared.role == Role::constant ||
      (given.is_constant && count_of(given, [](const Node& node) { return node.type.number.bytes() < 4; }) == 0 &&
       std::none_of(unit_.declarations.begin(), unit_.declarations.end(), takes_address));
  if (declared.type.is(Kind::sampler)) {
    add_global(&declared, declared.name, sampler_constant(declared.name, given));
  } else if (is_number) {
    add_global(&declared, declared.name,
               method(name(script_.program), "constant", {text(declared.name), exact(value(given))}));
  } else {
    declare_table(declared);
  }
}

void Translator::declare_table(const Declaration& table) {
  Terms scalars;
  const Terms leaves = leaves_of(table.type, table.value);
  std::size_t next = 0;
  const std::function<void(const TermPtr&, int)> add = [&](const TermPtr& given, int lanes) {
    const TermPtr leaf = given && given->is(Cpp::choice) ? given->parts[0] : given;
    if (leaf && leaf->is(Cpp::call, "make_vector")) {
      for (const TermPtr& part : leaf->parts[0]->parts) add(part, part->type.lanes());
      return;
    }
    for (int i = 0; i < lanes; i++) scalars.push_back(leaf ? shortest(leaf) : integer(0));
  };
  const std::function<void(const CType&)> walk = [&](const CType& type) {
    const CType& element = type.innermost();
    for (std::int64_t i = 0; i < type.elements(); i++) {
      if (!element.is(Kind::record) || element.record->role == Role::union_) {
        add(leaves[next++], (element.is(Kind::record) ? carrier_of(*element.record).type : element).number.lanes());
        continue;
      }
      for (const Declaration* member : element.record->members) walk(member->type);
    }
  };
  walk(table.type);
  const Terms arguments{text(table.name), type_term(table.type, true), shape_of(table), list(scalars)};
  add_global(&table, table.name, method(name(script_.program), "table", arguments))->reach = std::make_shared<Reach>();
}

/// The DSL never renames a field, a struct or a kernel, so one whose name another language needs is renamed here.
std::string Translator::lasting_name(const Declaration& field) {
  if (field.name.empty()) refuse(field.span, {"a field without a name cannot be imported"});
  const bool is_taken =
      detail::is_reserved(field.name) || (field.role != Role::field && detail::is_library_function(field.name));
  if (!is_taken) return field.name;
  return detail::is_reserved(field.name + "_") ? "own_" + field.name : field.name + "_";
}

void Translator::declare_record(const Declaration& record) {
  Terms fields;
  std::int64_t offset = 0;
  std::int64_t largest = 1;
  bool is_plain = true;
  for (const Declaration* field : record.members) {
    where_ = field->span.where;
    fields.push_back(list({text(lasting_name(*field)), type_term(field->type, true)}));
    if (field->type.is(Kind::array)) fields.back()->parts.push_back(integer(field->type.elements()));
    const CType& element = field->type.innermost();
    const std::int64_t bytes = element.is(Kind::record) ? element.record->offset : detail::bytes_of(element.number);
    const std::int64_t alignment = element.is(Kind::record) ? element.record->alignment : bytes;
    offset = (offset + alignment - 1) / alignment * alignment;
    largest = std::max(largest, alignment);
    is_plain = is_plain && offset == field->offset;
    offset += bytes * field->type.elements();
  }
  if (!is_plain || (offset + largest - 1) / largest * largest != record.offset)
    refuse(record.span, {"a struct that an attribute packs or aligns cannot be imported"});
  const std::string own =
      names_.is_visible(lasting_name(record)) ? names_.declare(lasting_name(record), true) : lasting_name(record);
  add_global(&record, record.name, method(name(script_.program), "structure", {text(own), list(fields)}));
}

}  // namespace kgen::tools::importer
