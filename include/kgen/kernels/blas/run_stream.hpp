// A block of vectors that a loop loads into registers at each step, either when it needs them or a step before.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "kgen/blocks/vectors.hpp"

namespace kgen::blas_kernels {

class RunStream {
 public:
  struct Runs {
    Value rows;
    Value columns;
    int lanes;
    /// From one lane to the next in memory.
    Value inc;
    bool aligned;
    /// A load of a vector may start anywhere, so it is worth asking at run time whether `inc` is 1.
    bool loads_anywhere;
    /// Where a run starts, `distance` past the loop's present place.
    std::function<Pointer(const Value& row, const Value& column, const Value& distance)> start;
  };

  RunStream(Builder& k, std::string name, Type real, Runs runs, bool ahead)
      : k_(k),
        name_(std::move(name)),
        real_(real),
        runs_(std::move(runs)),
        packed_(ahead && real.is_storage_only() && runs_.aligned && runs_.lanes > 1) {
    const Type waiting = packed_ ? u32.vector(runs_.lanes / 2) : real.arithmetic().vector(runs_.lanes);
    if (ahead) next_.emplace(k.registers("next_" + name_, waiting, {runs_.rows, runs_.columns}, 0));
  }

  /// Loads what the next `take` gives, if this stream runs ahead.
  void prefetch(const Value& distance) const {
    if (next_) each_run([&](Value i, Value j) { (*next_)(i, j) = loaded(runs_.start(i, j, distance)); });
  }

  /// The runs at the loop's present place.
  [[nodiscard]] Pointer take() const {
    const Pointer held = k_.registers(name_, real_.arithmetic().vector(runs_.lanes), {runs_.rows, runs_.columns});
    each_run([&](Value i, Value j) {
      held(i, j) = next_ ? widened((*next_)(i, j)) : loaded(runs_.start(i, j, k_.literal(i32, 0)));
    });
    return held;
  }

 private:
  template <class Visit>
  void each_run(const Visit& visit) const {
    k_.unroll({"_i", runs_.rows}, {"_j", runs_.columns}, visit);
  }

  [[nodiscard]] Value loaded(const Pointer& run) const {
    if (packed_) return run.as(u32)[0].aligned_vector(runs_.lanes / 2);
    if (runs_.inc.known() == 1) return vector_in(run[0], runs_.lanes, runs_.aligned);
    const Value gathered = make_vector(runs_.lanes, [&](int lane) { return run[lane * runs_.inc]; });
    if (!runs_.loads_anywhere || runs_.lanes == 1) return gathered;
    return select(runs_.inc == 1, run[0].vector(runs_.lanes), gathered);
  }

  [[nodiscard]] Value widened(const Value& run) const {
    if (!packed_) return run;
    return make_vector(runs_.lanes, [&](int lane) {
      const Value pair = run.lane(lane / 2);
      return from_bits(convert(lane % 2 == 0 ? pair : pair >> 16, u16), real_);
    });
  }

  Builder& k_;
  std::string name_;
  Type real_;
  Runs runs_;
  /// Halves wait as pairs of bits, since widening them would wait for their load.
  bool packed_;
  std::optional<Pointer> next_;
};

}  // namespace kgen::blas_kernels
