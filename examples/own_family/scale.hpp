// A family of one's own: x *= alpha, with two parameters to tune.
#pragma once

#include <kgen/kernels/family.hpp>

struct ScaleParameters {
  KGEN_PARAMETERS((int, group, "GROUP", 64, tuned(32, 64, 128, 256), "Work-items in a group"),
                  (int, each, "EACH", 2, tuned(1, 2, 4, 8), "Elements for each work-item"))

  static void constrain(const Terms& p, kgen::Rules& rules) { rules.require(p.group * p.each <= 1024); }
};

inline kgen::Program scale(kgen::Type real, const ScaleParameters& p) {
  kgen::Program program;
  const auto c = p.define(program);
  auto& k = program.kernel("scale", kgen::WorkGroup{c.group});
  const auto n = k.scalar("n", kgen::i32);
  const auto alpha = k.scalar("alpha", real);
  const auto x = k.output("x", real);
  const auto tile = c.group * c.each;
  k.global_size({(n + tile - 1) / tile * c.group});
  k.unroll("_w", c.each, [&](kgen::Value w) {
    const auto i = k.let("i", k.group_id(0) * tile + w * c.group + k.local_id(0));
    k.if_(i < n, [&] { x[i] = alpha * x[i]; });
  });
  return program;
}

inline kgen::Family scale_family() {
  return {"scale", "Multiplies a vector by a number", {kgen::f32, kgen::f64}, scale};
}
