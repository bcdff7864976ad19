// What the routines that turn vectors into one number share.
//
// Each work-group reduces a slice. If there are several, a second kernel of one group combines what they left in
// `parts`. The order of the operations is fixed, so every run gives the same bits.
#pragma once

#include <vector>

#include "kgen/blocks/reduce.hpp"
#include "kgen/blocks/scaling.hpp"
#include "kgen/kernels/blas/vector_argument.hpp"

namespace kgen::blas_kernels {

struct VectorReduceParameters {
  KGEN_PARAMETERS((int, wgs, "WGS", 256, tuned(1, 64, 128, 256, 512), "Work-items in a group"),
                  (int, vw, "VW", 4, tuned(1, 2, 4, 8, 16).only(), "Vector width"),
                  (int, loads, "LOADS", 4, tuned(1, 2, 4, 8).only(),
                   "Loads of a work-item that are in flight together"),
                  (bool, aligned, "ALIGNED", false, problem(), "The offsets are multiples of VW"))

  /// The elements that a group takes at each step. A slice is a multiple of this, and less than 2^30.
  [[nodiscard]] int tile() const { return wgs * vw * loads; }
};

using Values = std::vector<Value>;

/// A kernel's first arguments, which name its vectors, and its group's slice of them.
class SliceWalk {
 public:
  SliceWalk(Builder& k, const VectorReduceParameters& p, Type real, const std::vector<const char*>& names)
      : k_(k), p_(p), n_(k.scalar("n", i64)), slice_(k.scalar("slice", i64)) {
    for (const char* name : names) vectors_.emplace_back(k, name, real, Access::read_only);
    k.global_size({max(1, ceil_div(n_, slice_)) * p.wgs});
  }

  /// Where an element lies in the slice, and its value in each vector.
  struct Run {
    Value place;
    Values elements;
  };

  [[nodiscard]] Value begin() const { return k_.group_id(0, i64) * slice_; }
  [[nodiscard]] Value is_empty() const { return n_ == 0; }
  [[nodiscard]] Value first_element() const { return vectors_[0].first[0]; }

  /// A lone work-item's loads lie far apart, since a CPU fetches ahead faster in several streams than in one.
  [[nodiscard]] bool goes_in_order() const { return p_.wgs > 1; }

  /// Calls `visit(runs)` on this work-item's elements: on LOADS runs of VW, and at last on single elements.
  template <class Visit>
  void each(const Visit& visit) const {
    const Value first = k_.let("first", begin());
    const Value length = k_.let("length", convert(min(n_ - first, slice_), i32));
    const auto gapless = [&](const Value& so_far, int v) { return so_far && (p_.vw == 1 || vectors_[v].inc == 1); };
    const Value in_tiles = fold(static_cast<int>(vectors_.size()), length > 0, gapless);
    const Value whole = k_.let("whole", select(in_tiles, length - length % p_.tile(), 0));
    const auto load = [&](const Value& place, int lanes) {
      Run run{place, {}};
      for (const VectorArgument& vector : vectors_)
        run.elements.push_back(k_.let("element", vector.run(first + place, lanes, p_.aligned)));
      return run;
    };
    const Value end = goes_in_order() ? whole : k_.let("stream", whole / p_.loads);
    const Value apart = goes_in_order() ? k_.literal(i32, p_.wgs * p_.vw) : end;
    k_.for_("i", k_.local_id(0) * p_.vw, end, goes_in_order() ? p_.tile() : p_.vw, [&](Value i) {
        std::vector<Run> runs;
        for (int step = 0; step < p_.loads; ++step) runs.push_back(load(i + step * apart, p_.vw));
        visit(runs);
      }).assume_no_overflow();
    k_.for_("i", whole + k_.local_id(0), length, p_.wgs, [&](Value i) {
        visit(std::vector{load(i, 1)});
      }).assume_no_overflow();
  }

 private:
  Builder& k_;
  const VectorReduceParameters& p_;
  Value n_;
  Value slice_;
  std::vector<VectorArgument> vectors_;
};

/// What BLAS takes for the size of a complex number.
inline Value abs1(const Value& x) { return x.type().is_complex() ? fabs(real_part(x)) + fabs(imag_part(x)) : fabs(x); }

}  // namespace kgen::blas_kernels
