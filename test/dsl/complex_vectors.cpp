// Complex vectors give std::complex's values, whether they are held as structs or as reals.
#include <doctest/doctest.h>

#include <complex>
#include <string>
#include <utility>
#include <vector>

#include "kgen/kgen.hpp"
#include "support/runner.hpp"

namespace kgen::test::complex_vectors {

constexpr int results = 12;

/// The same formulas serve the DSL's vectors and the host's numbers. `s` is a complex scalar, and `r` a real one.
template <class Number, class Real>
std::vector<Number> formulas(const Number& a, const Number& b, const Number& s, const Real& r) {
  return {a + b, s - a, -a, conj(a) * b, s * a, a * s, r * a - b * r, a / r};
}

void add_kernel(Program& program, Type vector) {
  const int lanes = vector.lanes();
  Builder& k = program.kernel("on_" + vector.name());
  const Pointer in = k.input("in", vector.element());
  const Pointer out = k.output("out", vector.element());
  const Value a = k.let("a", in[1].vector(lanes));
  const Value b = k.let("b", in[2].vector(lanes));
  const Value s = k.let("s", in[0]);
  std::vector<Value> values = formulas(a, b, s, k.let("r", real_part(s)));
  values.push_back(multiply_add(a, b, a));
  values.push_back(multiply_add(s, a, b));
  values.push_back(select(real_part(a) > 0, make_complex(imag_part(a), real_part(b)), b));
  const Var changed = k.var("changed", a);
  changed.lane(lanes - 1) = b.lane(0);
  values.push_back(changed);
  for (int i = 0; i < results; ++i) out[i * lanes].vector(lanes) = values[i];
}

TEST_CASE("a CPU's complex vectors are vectors of reals, where OpenCL has one of that width") {
  Program program;
  for (const int lanes : {3, 4}) add_kernel(program, complex_f32.vector(lanes));
  const std::string text = generate(program, Target::for_vendor("", false)).text;
  CHECK(text.find("typedef float8 cfloat4;") != std::string::npos);
  CHECK(text.find("} cfloat3;") != std::string::npos);
  CHECK(generate(program, Target::for_vendor("")).text.find("} cfloat4;") != std::string::npos);
}

TEST_SUITE("device") {
  TEST_CASE_TEMPLATE("complex vectors compute as std::complex does", Real, float, double) {
    using Number = std::complex<Real>;
    const std::vector<int> widths = sizeof(Real) == 4 ? std::vector{2, 8} : std::vector{4};
    Program program;
    for (const int lanes : widths) add_kernel(program, type_of<Number>().vector(lanes));
    // Small whole numbers, so that no sum is rounded.
    std::vector<Number> in{{2, -3}};
    for (int i = 0; i < 9; ++i) in.emplace_back(Real(i * 5 % 7 - 3), Real(i * i % 11 - 4));

    for (const bool as_reals : {false, true}) {
      Target chosen = target();
      chosen.complex_as_reals = as_reals;
      const Runner runner(generate(program, chosen));
      for (const int lanes : widths) {
        std::vector<Number> out(results * lanes);
        runner.run("on_" + type_of<Number>().vector(lanes).name(), {std::as_const(in), out}, Grid(1));
        for (int lane = 0; lane < lanes; ++lane) {
          const Number a = in[1 + lane];
          const Number b = in[2 + lane];
          std::vector<Number> right = formulas(a, b, in[0], in[0].real());
          right.insert(right.end(), {a * b + a, in[0] * a + b, a.real() > 0 ? Number(a.imag(), b.real()) : b,
                                     lane == lanes - 1 ? in[2] : a});
          for (int i = 0; i < results; ++i) CHECK_MESSAGE(out[i * lanes + lane] == right[i], "result ", i);
        }
      }
    }
  }
}

}  // namespace kgen::test::complex_vectors
