// Arithmetic on a complex vector that is held as one vector of reals, with the parts in turn: Target::complex_as_reals.
// A CPU's compiler does not find these instructions in the same sums written lane by lane.
#pragma once

#include <algorithm>
#include <string>

#include "kgen/emit/dialect.hpp"

namespace kgen::detail {

class ComplexAsReals {
 public:
  /// `vector` is the complex vector that is an operand or the result.
  ComplexAsReals(Dialect& dialect, Type vector) : dialect_(dialect), vector_(vector), reals_(as_reals(vector)) {}

  /// Nothing, for an operation that is left to go lane by lane.
  Code apply(Opcode op, Type result, const Codes& operands) {
    const Code& a = operands[0];
    if (op == Opcode::real_part || op == Opcode::imag_part)
      return member(a, op == Opcode::real_part ? "even" : "odd", result);
    if (op == Opcode::negate) return prefixed("-", result, a);
    if (op == Opcode::conjugate) return conjugate(a);
    if (op == Opcode::broadcast) return a.type.is_complex() ? spread(a) : Code{};
    const bool all_complex =
        std::all_of(operands.begin(), operands.end(), [](const Code& each) { return each.type.is_complex(); });
    if ((op == Opcode::add || op == Opcode::subtract) && all_complex)
      return infix(op, result, spread(a), spread(operands[1]));
    if (op == Opcode::multiply && (a.type == reals_.element() || operands[1].type == reals_.element()))
      return infix(op, result, a, operands[1]);
    if ((op != Opcode::multiply && op != Opcode::multiply_add) || !all_complex) return {};
    const char* stem = op == Opcode::multiply ? "multiply" : "multiply_add";
    return dialect_.support_call(stem, Layer::lanewise_function, result, operands, [&](const Codes& parameters) {
      const Code b = spread(parameters[1]);
      return cat({"return ", op == Opcode::multiply ? "" : spread(parameters[2]).text + " + ", part(parameters[0], 0),
                  " * ", b.text, " +\n    ", part(parameters[0], 1), " * ", conjugate(b).text, swizzle(1, 0), ";"});
    });
  }

 private:
  /// Takes these two parts of each lane.
  [[nodiscard]] std::string swizzle(int first, int second) const {
    std::string text = ".s";
    for (int i = 0; i < reals_.lanes(); i += 2) text += lane_names(16, {i + first, i + second}).substr(1);
    return text;
  }

  /// The real or the imaginary part, as a factor of both parts of each lane.
  [[nodiscard]] std::string part(const Code& value, int which) const {
    return value.text + (value.type.lanes() > 1 ? swizzle(which, which) : which == 0 ? ".x" : ".y");
  }

  /// A scalar stands for every lane.
  Code spread(const Code& value) {
    if (value.type.lanes() > 1) return value;
    return dialect_.support_call("to_" + vector_.name() + "_from", Layer::function, vector_, {value},
                                 [&](const Codes& parameters) {
                                   Codes lanes;
                                   for (int i = 0; i < vector_.lanes(); i++) lanes.push_back(parameters[0]);
                                   return cat({"return ", dialect_.construct(vector_, lanes).text, ";"});
                                 });
  }

  Code conjugate(const Code& value) {
    return dialect_.support_call("conj", Layer::function, vector_, {value}, [&](const Codes&) {
      const Type mask = integer_type(lane_bytes(reals_), false, reals_.lanes());
      Codes imaginary;
      for (int i = 0; i < mask.lanes(); i++) imaginary.push_back({i % 2 == 0 ? "0" : "-1", mask.element()});
      return cat({"return select(a, -a, ", dialect_.construct(mask, imaginary).text, ");"});
    });
  }

  Dialect& dialect_;
  Type vector_;
  Type reals_;
};

}  // namespace kgen::detail
