// A kernel with a few things declared, for tests that need no device.
#pragma once

#include "support/refusals.hpp"

namespace kgen::test {

struct Draft {
  [[nodiscard]] std::string text(Style style = Style::readable) const { return to_opencl(program, style); }
  [[nodiscard]] bool prints(const std::string& part, Style style = Style::readable) const {
    return text(style).find(part) != std::string::npos;
  }
  /// The source of an expression.
  std::string spelt(const Operand& value, Style style = Style::readable) {
    k.var("spelt" + std::to_string(spellings++), value);
    const std::string whole = text(style);
    const std::size_t start = whole.find(" = ", whole.rfind(" spelt")) + 3;
    return whole.substr(start, whole.find(";\n", start) - start);
  }

  Program program;
  Builder& k = program.kernel("draft");
  const Value n = k.scalar("n", i32);
  const Value u = k.scalar("u", u32);
  const Value x = k.scalar("x", f32);
  const Value v = k.scalar("v", f32.vector(4));
  const Pointer in = k.input("in", i32);
  const Pointer out = k.output("out", i32);
  int spellings = 0;
};

}  // namespace kgen::test
