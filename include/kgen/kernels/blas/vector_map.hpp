// The routines that work element by element, on vectors of any length and increments. Each work-group takes TILE
// elements: as vectors if it has that many and they have no gaps, or else one at a time.
#pragma once

#include <string>
#include <vector>

#include "kgen/blocks/tile_walk.hpp"
#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

struct VectorMapParameters {
  KGEN_PARAMETERS((int, tile, "TILE", 2048, tuned(256, 512, 1024, 2048, 4096, 8192), "Elements for each work-group"),
                  (int, wgs, "WGS", 256, tuned(32, 64, 128, 256, 512), "Work-items in a group"),
                  (int, vw, "VW", 4, tuned(1, 2, 4, 8, 16).only(), "Vector width"),
                  (bool, aligned, "ALIGNED", false, problem(), "The offsets are multiples of VW"))

  static void constrain(const Terms& p, Rules& rules) { constrain_walk(p, p.tile, p.tile, rules); }
};

/// A kernel whose first argument is n, and whose last are vectors of that length.
class VectorMap {
 public:
  using Values = std::vector<Value>;

  VectorMap(Program& program, const char* name, const char* summary, const VectorMapParameters& parameters)
      : VectorMap(program, name, parameters, parameters.define(program)) {
    k.describe(std::string(summary) + " Element i of x is at x_offset + i * x_inc.");
    k.global_size({ceil_div(n_, c_.tile) * c_.wgs});
  }

  void input(const char* name, Type type) { vectors_.emplace_back(k, name, type, Access::read_only); }
  void output(const char* name, Type type) {
    outputs_.push_back(vectors_.emplace_back(k, name, type, Access::read_write));
  }

  /// `results(elements)` takes an element of each vector, and gives one for each output. They may have several lanes.
  template <class Results>
  void apply(const Results& results) const {
    const auto results_at = [&](const Value& i, int lanes) {
      Values elements;
      for (const VectorArgument& vector : vectors_) elements.emplace_back(vector.run(i, lanes, p_.aligned));
      return results(elements);
    };
    const Value first = k.let("first", k.group_id(0, i64) * c_.tile);
    const Value item = k.let("item", k.local_id(0, i64));
    const auto gapless = [&](const Value& so_far, int v) { return so_far && (c_.vw == 1 || vectors_[v].inc == 1); };
    const int outputs = static_cast<int>(outputs_.size());
    k.if_(fold(static_cast<int>(vectors_.size()), first + c_.tile <= n_, gapless), [&] {
       const Value steps = c_.tile / (c_.wgs * c_.vw);
       const auto start = [&](const Value& step) { return first + (step * c_.wgs + item) * c_.vw; };
       k.comment("All loads come before the first store, so that they are in flight together");
       const Pointer held = k.registers("held", outputs_[0].first.type().arithmetic().vector(p_.vw), {outputs, steps});
       k.unroll("_w", steps, [&](Value w) {
         const Values made = results_at(start(w), p_.vw);
         for (int v = 0; v < outputs; ++v) held(v, w) = made[v];
       });
       k.unroll("_w", steps, [&](Value w) {
         for (int v = 0; v < outputs; ++v) outputs_[v].run(start(w), p_.vw, p_.aligned) = held(v, w);
       });
     }).else_([&] {
      k.for_("i", first + item, min(n_, first + c_.tile), c_.wgs, [&](Value i) {
         Values made;
         for (const Value& result : results_at(i, 1)) made.push_back(k.let("result", result));
         for (int v = 0; v < outputs; ++v) outputs_[v][i] = made[v];
       }).assume_no_overflow();
    });
  }

  Builder& k;

 private:
  VectorMap(Program& program, const char* name, const VectorMapParameters& p, const VectorMapParameters::Constants& c)
      : k(program.kernel(name, WorkGroup{c.wgs})), p_(p), c_(c), n_(k.scalar("n", i64)) {}

  const VectorMapParameters& p_;
  VectorMapParameters::Constants c_;
  Value n_;
  std::vector<VectorArgument> vectors_;
  std::vector<VectorArgument> outputs_;
};

inline Program axpy(Type real, const VectorMapParameters& p) {
  Program program;
  VectorMap map(program, "Axpy", "y += alpha * x.", p);
  const Value alpha = map.k.scalar("alpha", real);
  map.input("x", real);
  map.output("y", real);
  map.apply([&](const auto& v) { return std::vector{add_scaled(alpha, v[0], v[1])}; });
  return program;
}

inline Program scal(Type real, const VectorMapParameters& p) {
  Program program;
  VectorMap map(program, "Scal", "x *= alpha.", p);
  const Value alpha = map.k.scalar("alpha", real);
  map.output("x", real);
  map.apply([&](const auto& v) { return std::vector{scaled_by(alpha, v[0])}; });
  return program;
}

/// y holds `result`, which is computed in the same type as `real`.
inline Program copy_to(Type real, const VectorMapParameters& p, Type result) {
  Program program;
  VectorMap map(program, "Copy", "y = x.", p);
  map.input("x", real);
  map.output("y", result);
  map.apply([](const auto& v) { return std::vector{v[0]}; });
  return program;
}

inline Program copy(Type real, const VectorMapParameters& p) { return copy_to(real, p, real); }

inline Program swap(Type real, const VectorMapParameters& p) {
  Program program;
  VectorMap map(program, "Swap", "Exchanges x and y.", p);
  map.output("x", real);
  map.output("y", real);
  map.apply([](const auto& v) { return std::vector{v[1], v[0]}; });
  return program;
}

inline Program had(Type real, const VectorMapParameters& p) {
  Program program;
  VectorMap map(program, "Had", "z = alpha * x * y + beta * z, without a term whose factor is 0.", p);
  const Value alpha = map.k.scalar("alpha", real);
  const Value beta = map.k.scalar("beta", real);
  map.input("x", real);
  map.input("y", real);
  map.output("z", real);
  map.apply([&](const auto& v) {
    const Value product = map.k.let("product", select(alpha != 0, scaled_by(alpha, v[0] * v[1]), 0));
    return std::vector{select(beta != 0, add_scaled(beta, v[2], product), product)};
  });
  return program;
}

inline Program rot(Type real, const VectorMapParameters& p) {
  Program program;
  VectorMap map(program, "Rot", "(x, y) = (c * x + s * y, c * y - s * x).", p);
  const Value c = map.k.scalar("c", real.real());
  const Value s = map.k.scalar("s", real.real());
  map.output("x", real);
  map.output("y", real);
  map.apply([&](const auto& v) { return std::vector{v[0] * c + v[1] * s, v[1] * c - v[0] * s}; });
  return program;
}

inline Program rotm(Type real, const VectorMapParameters& p) {
  Program program;
  VectorMap map(program, "Rotm", "(x, y) = H * (x, y), where param holds a flag and the columns of H.", p);
  Builder& k = map.k;
  const Pointer param = array_argument(k, "param", real, Access::read_only);
  map.output("x", real);
  map.output("y", real);
  const Value flag = k.let("flag", param[0]);
  k.if_(flag == -2, [&] { k.return_(); });
  const Value h11 = k.let("h11", select(flag == 0, 1, param[1]));
  const Value h21 = k.let("h21", select(flag > 0, -1, param[2]));
  const Value h12 = k.let("h12", select(flag > 0, 1, param[3]));
  const Value h22 = k.let("h22", select(flag == 0, 1, param[4]));
  map.apply([&](const auto& v) { return std::vector{v[0] * h11 + v[1] * h12, v[0] * h21 + v[1] * h22}; });
  return program;
}

}  // namespace kgen::blas_kernels
