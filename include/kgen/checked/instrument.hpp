// Puts a bounds check before each access. Beside every pointer travels its extent, a vector of longs: the bytes from
// the start of its object, that object's size, and its number.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kgen/dsl/builtins.hpp"
#include "kgen/dsl/program.hpp"
#include "kgen/passes/rewriter.hpp"

namespace kgen::detail {

/// The first bad access, as the device leaves it.
struct BadAccess {
  std::int64_t happened = 0;
  std::int64_t site = 0;
  std::int64_t offset = 0;
  std::int64_t size = 0;
  std::int64_t object = 0;
  std::int64_t item[3] = {};
};

/// What turns a BadAccess into words.
struct AccessSites {
  struct Site {
    Location where;
    const char* verb;
    std::int64_t unit;  // the size of an element, in the terms of the offset
    std::int64_t elements;
  };

  std::vector<Site> sites;
  std::vector<std::string> objects;

  [[nodiscard]] DslError error(const BadAccess& bad) const {
    const Site& site = sites.at(static_cast<std::size_t>(bad.site));
    const std::int64_t first = (bad.offset - (bad.offset < 0 ? site.unit - 1 : 0)) / site.unit;
    const std::string indices =
        site.elements == 1
            ? "index " + std::to_string(first)
            : cat({"indices ", std::to_string(first), " to ", std::to_string(first + site.elements - 1)});
    return {site.where,
            cat({"work-item (", std::to_string(bad.item[0]), ", ", std::to_string(bad.item[1]), ", ",
                 std::to_string(bad.item[2]), ") ", site.verb, " '", objects.at(static_cast<std::size_t>(bad.object)),
                 "' at ", indices, ", but its extent is ", std::to_string(bad.size / site.unit)})};
  }
};

/// Each kernel gets further arguments: the size in bytes behind each of its pointers, then a buffer for a BadAccess.
class Instrument : public Rewriter {
 public:
  Instrument(Storage& scratch, AccessSites& sites) : Rewriter(scratch), sites_(sites) {}

  Module with_checks(const Module& module) {
    Function& check = define_check();
    report_ = check.arguments[0];
    check_ = &check;
    for (const Function* original : module.functions) {
      for (const Symbol* argument : original->arguments) {
        if (argument->is_pointer) add_extent_argument(*original, *argument);
      }
    }
    Module result = run(module);
    Module checked = result;
    checked.functions = {&check};
    for (Function* rewritten : result.functions) {
      for (Symbol* argument : added_[rewritten->id]) rewritten->arguments.push_back(argument);
      rewritten->arguments.push_back(report_);
      checked.functions.push_back(rewritten);
    }
    return checked;
  }

 private:
  static Type extent_type() { return i64.vector(4); }

  /// Whether `width` bytes at this extent lie inside. The first work-item for which they do not fills the report.
  Function& define_check() {
    Function& check = open_function(scratch(), "is_inside", boolean);
    Builder f(scratch(), check);
    const Pointer report = f.output("report", i64);
    const Value extent = f.scalar("extent", extent_type());
    const Value width = f.scalar("width", i64);
    const Value site = f.scalar("site", i64);
    f.if_(extent.lane(0) >= 0 && extent.lane(0) <= extent.lane(1) - width, [&] { f.return_(true); });
    f.if_(f.compare_exchange("taken", report.as(i32)[0], 0, 1) == 0, [&] {
      report[1].vector(4) = make_vector({site, extent.lanes({0, 1, 2})});
      for (int d = 0; d < 3; d++) report[5 + d] = f.global_id(d, i64);
    });
    f.return_(false);
    return check;
  }

  void add_extent_argument(const Function& owner, const Symbol& pointer) {
    Symbol& added = scratch().symbol(pointer.name + (owner.is_kernel ? "_bytes" : "_extent"), Role::argument,
                                     owner.is_kernel ? i64 : extent_type(), pointer.where);
    added_[owner.id].push_back(&added);
    const Expr* given = scratch().refer_to(added);
    binding(pointer) = owner.is_kernel ? extent(number(0), given, pointer.name) : given;
  }

  const Expr* node(Opcode op, Type type, std::initializer_list<const Expr*> operands) {
    return scratch().node(op, type, {}, operands);
  }
  const Expr* number(std::int64_t value) { return scratch().literal(i64, value, {}); }
  const Expr* as_long(const Expr* index) { return converted(scratch(), index, i64, {}); }
  const Expr* both(const Expr* a, const Expr* b) {
    return a == nullptr ? b : b == nullptr ? a : node(Opcode::logical_and, boolean, {a, b});
  }
  static std::int64_t bytes_of(Type type) { return static_cast<std::int64_t>(type.bytes()); }

  const Expr* extent(const Expr* offset, const Expr* size, const std::string& object) {
    sites_.objects.push_back(object);
    return node(Opcode::make_vector, extent_type(),
                {offset, size, number(static_cast<std::int64_t>(sites_.objects.size()) - 1), number(0)});
  }

  const Expr* moved(const Expr* from, const Expr* index, std::int64_t stride) {
    const Expr* bytes = node(Opcode::multiply, i64, {as_long(index), number(stride)});
    return node(Opcode::add, extent_type(),
                {from, node(Opcode::make_vector, extent_type(), {bytes, number(0), number(0), number(0)})});
  }

  /// Of a pointer or a place, whose operands have their own checks already.
  const Expr* extent_of(const Expr& expr) {
    const Exprs& operands = expr.operands;
    switch (expr.op) {
      case Opcode::symbol: {
        const Symbol& symbol = *expr.symbol;
        if (symbol.is_pointer && symbol.shape.empty()) return binding(symbol);
        return extent(number(0), number(bytes_of(symbol.type) * (symbol.shape.empty() ? 1 : stored_elements(symbol))),
                      symbol.name);
      }
      case Opcode::select:
        return node(Opcode::select, extent_type(), {operands[0], extent_of(*operands[1]), extent_of(*operands[2])});
      case Opcode::field: {
        const auto offset = static_cast<std::int64_t>(field_picked(expr).offset);
        const Expr* start = moved(extent_of(*operands[0]), number(offset), 1);
        return operands.size() == 1 ? start : moved(start, operands[1], bytes_of(expr.type));
      }
      case Opcode::offset:
      case Opcode::element: {
        const Expr* result = extent_of(*operands[0]);
        for (std::size_t i = 1; i < operands.size(); i++)
          result = moved(result, operands[i],
                         bytes_of(expr.type) * (operands.size() == 2 ? 1 : stride_of(*operands[0]->symbol, i - 1)));
        return result;
      }
      default: return extent_of(*operands[0]);
    }
  }

  const Expr* inside(const Expr* extent, std::int64_t width, const AccessSites::Site& site) {
    Expr& call = scratch().start(
        Opcode::call, boolean, site.where,
        {scratch().refer_to(*report_), extent, number(width), number(static_cast<std::int64_t>(sites_.sites.size()))});
    call.callee = check_;
    sites_.sites.push_back(site);
    return scratch().finish(call);
  }

  const Expr* index_inside(const Expr* index, std::int64_t count, const std::string& name, const char* verb,
                           Location where) {
    if (index->known && index->number >= 0 && index->number < count) return nullptr;
    return inside(extent(as_long(index), number(count), name), 1, {where, verb, 1, 1});
  }

  /// The condition under which a place may be touched; null if it always may.
  const Expr* allowed(const Expr& place, const char* verb) {
    if (place.op == Opcode::symbol) return nullptr;
    const Expr& base = *place.operands[0];
    const Expr* condition = nullptr;
    if (place.op == Opcode::field || place.op == Opcode::swizzle) {
      if (base.is_place) condition = allowed(base, verb);
      if (place.operands.size() == 1) return condition;
      const RecordField& field = field_picked(place);
      return both(condition, index_inside(place.operands[1], field.count, field.name, verb, place.where));
    }
    if (place.op == Opcode::element && is_array(base)) {
      const Symbol& array = *base.symbol;
      for (std::size_t d = 0; d < array.shape.size() && array.role != Role::registers; d++)
        condition = both(condition, index_inside(place.operands[d + 1], array.shape[d], array.name, verb, place.where));
      return condition;
    }
    const std::int64_t width = bytes_touched(place);
    const std::int64_t unit = place.op == Opcode::vector_at ? bytes_of(place.type.element()) : width;
    return inside(extent_of(place), width, {place.where, verb, unit, width / unit});
  }

  /// What a refused read gives.
  const Expr* substitute(Type type) {
    if (type.is_number() || type.is_mask())
      return coerce(scratch(), type.is_mask() ? Operand(false) : Operand(0), type);
    return scratch().refer_to(*declare(Role::variable, "unread", type, nullptr, function().tiles).symbol);
  }

  Stmt& declare(Role role, const std::string& name, Type type, const Expr* value, Block& out) {
    Stmt& declaration = scratch().statement(Action::declare, {});
    declaration.symbol = &scratch().symbol(name, role, type, {});
    if (value != nullptr) declaration.operands.push_back(value);
    out.push_back(&declaration);
    return declaration;
  }

  const Expr* with_extents(const Expr& original) {
    Expr& call = scratch().copy(original);
    for (const Expr* operand : original.operands) {
      if (operand->is_pointer) call.operands.push_back(extent_of(*operand));
    }
    call.operands.push_back(scratch().refer_to(*report_));
    return scratch().finish(call);
  }

  const Expr* expression(const Expr* original) override {
    const Expr* expr = with_new_operands(original);
    if (expr->op == Opcode::call) return with_extents(*expr);
    const Expr* condition = nullptr;
    if (expr->op == Opcode::read && !expr->is_pointer) condition = allowed(*expr->operands[0], "reads");
    if (expr->op == Opcode::atomic) condition = allowed(*expr, "updates");
    // A field of a value is no place. One that holds halves must keep its address.
    if (expr->op == Opcode::field && !expr->is_place && expr->type == expr->type.arithmetic() && expr->type.is_number())
      condition = allowed(*expr, "reads");
    if (condition == nullptr) return expr;
    const Expr* guarded = node(Opcode::select, expr->type, {condition, expr, substitute(expr->type)});
    constexpr std::uint32_t max_size = 1'000'000;  // each index is evaluated twice, so nested ones multiply
    if (guarded->size > max_size)
      refuse(expr->where, {"these indices are nested too deeply to check: name some with let()"});
    return guarded;
  }

  void statement(const Stmt& original, Block& out) override {
    Stmt& stmt = with_new_parts(original);
    if (stmt.action == Action::declare && stmt.symbol->is_pointer && stmt.symbol->shape.empty()) {
      const Expr* first = extent_of(*stmt.operands[0]);
      binding(*stmt.symbol) =
          scratch().refer_to(*declare(Role::variable, stmt.symbol->name + "_extent", extent_type(), first, out).symbol);
    }
    if (stmt.action != Action::assign) return out.push_back(&stmt);
    const Expr& place = *stmt.operands[0];
    if (place.is_pointer) {
      // The new pointer and its extent may both be read through the old ones.
      const Stmt& next = declare(Role::let, "next_extent", extent_type(), extent_of(*stmt.operands[1]), out);
      out.push_back(&stmt);
      return out.push_back(
          &scratch().statement(Action::assign, stmt.where, {binding(*place.symbol), scratch().refer_to(*next.symbol)}));
    }
    const Expr* condition = allowed(place, "writes");
    if (condition == nullptr) return out.push_back(&stmt);
    out.push_back(&scratch().statement(Action::branch, stmt.where, {condition}));
    out.back()->body = {&stmt};
  }

  AccessSites& sites_;
  const Function* check_ = nullptr;
  Symbol* report_ = nullptr;
  std::map<std::size_t, List<Symbol*>> added_;  // arguments, by their function's id
};

}  // namespace kgen::detail
