// The construction of Givens rotations, plain and modified. Each is the work of one work-item.
#pragma once

#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

struct GivensParameters {
  KGEN_PARAMETERS((int, wgs, "WGS", 1, problem(1).only(), "Work-items in a group"))
};

inline Program rotg(Type real, const GivensParameters& p) {
  Program program;
  Builder& k = program.kernel("Rotg", WorkGroup{p.define(program).wgs});
  k.describe("Finds the rotation that turns (a, b) into (r, 0). a becomes r, and a real b the code of c and s.");
  const Pointer a_place = array_argument(k, "a", real, Access::read_write);
  const Pointer b_place = array_argument(k, "b", real, Access::read_write);
  const Pointer c_place = array_argument(k, "c", real.real(), Access::read_write);
  const Pointer s_place = array_argument(k, "s", real, Access::read_write);
  k.global_size({1});
  const Value a = k.let("a_value", a_place[0]);
  const Value b = k.let("b_value", b_place[0]);
  const auto largest_part = [](const Value& x) { return fmax(fabs(real_part(x)), fabs(imag_part(x))); };
  const auto modulus = [](const Value& x) { return hypot(real_part(x), imag_part(x)); };

  k.comment("Dividing by the largest part keeps c and s right where r overflows or is subnormal");
  const Value scale = k.let("scale", fmax(largest_part(a), largest_part(b)));
  const Value size_a = k.let("size_a", modulus(a / scale));
  const Value size_b = k.let("size_b", modulus(b / scale));
  const Value norm = k.let("norm", hypot(size_a, size_b));
  // r has the direction of a, except that a real b gives its sign if it is at least as large.
  const Value leader = k.let("leader", real.is_complex() ? select(a == 0, 1, a) : select(size_a > size_b, a, b));
  const Value scaled = k.let("scaled", leader / largest_part(leader));
  const Value phase = k.let("phase", scaled / modulus(scaled));
  const Value c = k.let("c_value", select(b == 0, 1, (real.is_complex() ? size_a : a / scale * phase) / norm));
  const Value s = k.let("s_value", select(b == 0, 0, phase * conj(b / scale) / norm));
  a_place[0] = select(b == 0, a, phase * norm * scale);
  if (!real.is_complex()) b_place[0] = select(b == 0, 0, select(size_a > size_b, s, select(c != 0, 1 / c, 1)));
  c_place[0] = c;
  s_place[0] = s;
  return program;
}

inline Program rotmg(Type real, const GivensParameters& p) {
  Program program;
  Builder& k = program.kernel("Rotmg", WorkGroup{p.define(program).wgs});
  k.describe("Finds the H that clears the second element of (sqrt(d1) * x1, sqrt(d2) * y1), as rotm takes it.");
  const Value y1 = array_argument(k, "y1", real, Access::read_only)[0];
  const Pointer d1_place = array_argument(k, "d1", real, Access::read_write);
  const Pointer d2_place = array_argument(k, "d2", real, Access::read_write);
  const Pointer x1_place = array_argument(k, "x1", real, Access::read_write);
  const Pointer param = array_argument(k, "param", real, Access::read_write);
  k.global_size({1});
  const Value y = k.let("y", y1);
  const Var d1 = k.var("weight_1", d1_place[0]);
  const Var d2 = k.var("weight_2", d2_place[0]);
  const Var x = k.var("x", x1_place[0]);
  const Value p1 = k.let("p1", d1 * x);
  const Value p2 = k.let("p2", d2 * y);
  k.if_(!(d1 < 0) && p2 == 0, [&] {
    param[0] = -2;
    k.return_();
  });

  const Var flag = k.var("flag", real, -1);
  const Pointer h = k.registers("h", real.arithmetic(), {2, 2}, 0);
  const auto set_h = [&](int form, const Operand& h11, const Operand& h12, const Operand& h21, const Operand& h22) {
    flag = form;
    h(0, 0) = h11;
    h(0, 1) = h12;
    h(1, 0) = h21;
    h(1, 1) = h22;
  };
  const Value first_leads = k.let("first_leads", fabs(p1 * x) > fabs(p2 * y));
  const Value u = k.let("u", 1 + select(first_leads, p2 / p1 * (y / x), p1 / p2 * (x / y)));
  k.if_(d1 < 0 || select(first_leads, u, p2 * y) < 0 || u == 0,
        [&] {
          k.comment("There is no such H");
          d1 = 0;
          d2 = 0;
          x = 0;
        })
      .else_if(first_leads,
               [&] {
                 set_h(0, 1, p2 / p1, -y / x, 1);
                 d1 /= u;
                 d2 /= u;
                 x *= u;
               })
      .else_([&] {
        set_h(1, p1 / p2, 1, -1, x / y);
        const Value second = k.let("second", d2 / u);
        d2 = d1 / u;
        d1 = second;
        x = y * u;
      });

  k.comment("Powers of two move from the weights to the rows of H, until the weights are near 1");
  for (int row = 0; row < 2; ++row) {
    const Var& weight = row == 0 ? d1 : d2;
    constexpr double gamma = 4096;
    const auto is_small = [&] { return fabs(weight) <= 1 / (gamma * gamma); };
    const auto rescale = [&] {
      const Value factor = k.let("factor", select(is_small(), 1 / gamma, k.literal(real.arithmetic(), gamma)));
      flag = -1;
      weight /= factor * factor;
      for (int column = 0; column < 2; ++column) h(row, column) *= factor;
      if (row == 0) x *= factor;
    };
    k.while_([&] { return weight != 0 && isfinite(weight) && (is_small() || fabs(weight) >= gamma * gamma); }, rescale);
  }

  param[0] = flag;
  for (int e = 0; e < 4; ++e) {
    const bool on_diagonal = e % 3 == 0;
    k.if_(flag != (on_diagonal ? 0 : 1), [&] { param[1 + e] = h(e % 2, e / 2); });
  }
  d1_place[0] = d1;
  d2_place[0] = d2;
  x1_place[0] = x;
  return program;
}

}  // namespace kgen::blas_kernels
