// A complex vector times a complex scalar in OpenCL C, as arithmetic on one vector of reals.
// Lane by lane, the sums are the same, but PoCL takes up to 1.5 times as long to transpose a matrix with them.
#pragma once

#include <string>
#include <vector>

#include "kgen/emit/dialect.hpp"

namespace kgen::detail {

/// Three lanes are left out, since no vector has six reals.
inline bool scales_as_reals(Type vector, Type factor) {
  return vector.is_complex() && vector.lanes() > 1 && vector.lanes() != 3 && factor == vector.element();
}

/// The lines of a function that returns `a * b`.
inline std::string complex_scaling(Dialect& dialect, Type vector) {
  const int lanes = vector.lanes();
  const int at_once = lanes < 8 ? lanes : 8;  // the widest vector has 16 reals
  const std::string reals = dialect.type_name(vector.real().element().vector(2 * at_once));
  const auto each = [&](Callback<std::string(int)> part) {
    std::vector<std::string> parts;
    for (int i = 0; i < at_once; i++) parts.push_back(part(i));
    return parts;
  };
  const auto packed = [&](Callback<std::string(int)> pair) { return cat({"(", reals, ")(", joined(each(pair)), ")"}); };
  const auto pair_of_v = [](int first, int second) { return lane_names(16, {first, second}).substr(1); };
  const auto doubled = [&](int part) {
    return "v.s" + joined(each([&](int i) { return pair_of_v(2 * i + part, 2 * i + part); }), "");
  };

  const std::string pair = dialect.type_name(vector.element());
  std::string lines =
      cat({"const ", pair, " ib = (", pair, ")(-b.y, b.x);\n", dialect.type_name(vector), " r;\n", reals, " v;\n"});
  for (int first = 0; first < lanes; first += at_once) {
    const auto lane = [&](int i) { return lane_names(lanes, {first + i}); };
    lines += cat({"v = ", packed([&](int i) { return "a." + lane(i); }), ";\n"});
    lines += cat({"v = ", doubled(0), " * ", packed([](int) { return std::string("b"); }), " +\n    ", doubled(1),
                  " * ", packed([](int) { return std::string("ib"); }), ";\n"});
    for (int i = 0; i < at_once; i++) lines += cat({"r.", lane(i), " = v.s", pair_of_v(2 * i, 2 * i + 1), ";\n"});
  }
  return lines + "return r;";
}

}  // namespace kgen::detail
