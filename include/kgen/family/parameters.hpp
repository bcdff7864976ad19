// KGEN_PARAMETERS declares a family's parameters once. The struct's fields, the named constants in the source, the
// command line, the tuner's space and the JSON all come from that declaration.
//
//   struct TileParameters {
//     KGEN_PARAMETERS(
//         (int, tile, "TILE", 32, tuned(16, 32, 64), "Elements along a tile's side"),
//         (int, width, "WIDTH", 1, tuned(1, 2, 4, 8, 16).only(), "Vector width"),
//         (bool, conjugate, "CONJUGATE", false, problem(), "Conjugate the input"))
//
//     static void constrain(const Terms& p, kgen::Rules& rules) { rules.multiple_of(p.tile, 4 * p.width); }
//   };
//
// A row is (type, field, printed name, default, role, meaning). The type is int, bool or an enum. The role is `tuned`
// or `problem`, with the candidates: an enum lists its enumerators, and a bool needs none. An int accepts other values
// too, from 1 (or its lowest candidate) up, unless the role ends in `.only()`. `constrain` is optional.
#pragma once

#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "kgen/family/parameter.hpp"
#include "kgen/family/rules.hpp"
#include "kgen/support/error.hpp"

namespace kgen {
class Value;
}  // namespace kgen

namespace kgen::detail {

template <class Parameters, class = void>
inline constexpr bool has_rules = false;
template <class Parameters>
inline constexpr bool has_rules<Parameters, std::void_t<decltype(&Parameters::constrain)>> = true;

/// The first thing wrong with these values, or nothing. Unless `explain` is set the rules run on bare numbers, which
/// is fast enough to sift a tuner's space.
template <class Parameters>
std::string fault_in(const std::vector<int>& values, bool explain) {
  const std::vector<Parameter>& declared = Parameters::kgen_declared();
  if (std::string fault = range_fault(declared, values); !fault.empty()) return fault;
  Rules rules;
  if constexpr (has_rules<Parameters>) {
    const auto term = [&](std::size_t i) { return explain ? Term(declared[i].name, values[i]) : Term(values[i]); };
    Parameters::constrain(Parameters::kgen_fields(term), rules);
  }
  return first_broken(rules);
}

template <class Parameters>
void validate(const Parameters& parameters) {
  const std::string fault = fault_in<Parameters>(parameters.kgen_values(), true);
  if (!fault.empty()) throw ParameterError(fault);
}

inline std::string parameters_comment(const std::vector<Parameter>& declared, const std::vector<int>& values) {
  constexpr std::size_t line_width = 100;
  std::string text = "Parameters: " + settings_text(declared, values);
  for (std::size_t start = 0; text.size() - start > line_width;) {
    const std::size_t space = text.rfind(' ', start + line_width);
    if (space == std::string::npos || space <= start + 2) break;
    text.replace(space, 1, "\n  ");
    start = space + 1;
  }
  return text;
}

template <class Parameters, class Program>
auto define(const Parameters& parameters, Program& program) {
  validate(parameters);
  const std::vector<Parameter>& declared = Parameters::kgen_declared();
  const std::vector<int> values = parameters.kgen_values();
  program.comment(parameters_comment(declared, values));
  return Parameters::kgen_fields([&](std::size_t i) { return program.constant(declared[i].name, values[i]); });
}

}  // namespace kgen::detail

#define KGEN_DETAIL_FIELD(type, field, name, initial, role, meaning) type field = initial;
#define KGEN_DETAIL_MIRROR(type, field, name, initial, role, meaning) KgenField field;
#define KGEN_DETAIL_READ(type, field, name, initial, role, meaning) static_cast<int>(field),
#define KGEN_DETAIL_WRITE(type, field, name, initial, role, meaning) field = static_cast<type>(*kgen_next++);
#define KGEN_DETAIL_MAKE(type, field, name, initial, role, meaning) kgen_make(kgen_next++),
#define KGEN_DETAIL_DESCRIBE(type, field, name, initial, role, meaning) \
  ::kgen::detail::describe<type>(name, initial, ::kgen::detail::role, #role, meaning),
#define KGEN_DETAIL_ROW(r, macro, i, row) macro row
#define KGEN_DETAIL_EACH(macro, rows) BOOST_PP_SEQ_FOR_EACH_I(KGEN_DETAIL_ROW, macro, rows)

#define KGEN_DETAIL_PARAMETERS(rows)                                                                                 \
  KGEN_DETAIL_EACH(KGEN_DETAIL_FIELD, rows)                                                                          \
  template <class KgenField>                                                                                         \
  struct KgenFields {                                                                                                \
    KGEN_DETAIL_EACH(KGEN_DETAIL_MIRROR, rows)                                                                       \
  };                                                                                                                 \
  template <class KgenMake>                                                                                          \
  static auto kgen_fields(const KgenMake& kgen_make) {                                                               \
    std::size_t kgen_next = 0;                                                                                       \
    return KgenFields<decltype(kgen_make(0))>{KGEN_DETAIL_EACH(KGEN_DETAIL_MAKE, rows)};                             \
  }                                                                                                                  \
  static const std::vector<::kgen::Parameter>& kgen_declared() {                                                     \
    static const auto& kgen_all = *new std::vector<::kgen::Parameter>{KGEN_DETAIL_EACH(KGEN_DETAIL_DESCRIBE, rows)}; \
    return kgen_all;                                                                                                 \
  }                                                                                                                  \
  [[nodiscard]] std::vector<int> kgen_values() const { return {KGEN_DETAIL_EACH(KGEN_DETAIL_READ, rows)}; }          \
  void kgen_assign(const int* kgen_next) { KGEN_DETAIL_EACH(KGEN_DETAIL_WRITE, rows) }                               \
  /* The same fields as integers that know their names, for `constrain`. */                                          \
  using Terms = KgenFields<::kgen::detail::Term>;                                                                    \
  /* The same fields as named constants of a program: what `define` returns. */                                      \
  using Constants = KgenFields<::kgen::Value>;                                                                       \
  /* Throws ParameterError, with the rule and the numbers. */                                                        \
  void validate() const { ::kgen::detail::validate(*this); }                                                         \
  /* Validates, lists the values in the program's header, and returns the Constants. */                              \
  template <class KgenProgram>                                                                                       \
  auto define(KgenProgram& kgen_program) const {                                                                     \
    return ::kgen::detail::define(*this, kgen_program);                                                              \
  }

#define KGEN_PARAMETERS(...) KGEN_DETAIL_PARAMETERS(BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
