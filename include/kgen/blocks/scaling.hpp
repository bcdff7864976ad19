// The last step of a BLAS kernel: C = alpha * sum + beta * C, where C is not read if beta is zero.
//
//   kgen::with_scaling(k, alpha, beta, [&](const kgen::Scaling& scaling) {
//     k.unroll("_w", wpt, [&](Value w) { scaling.store(c[first + w], sums[w]); });
//   });
#pragma once

#include <optional>
#include <utility>

#include "kgen/kgen.hpp"

namespace kgen {

struct Scaling {
  Value alpha;
  /// Absent where it is known to be zero.
  std::optional<Value> beta;

  /// `place` may be an element, a vector or a lane.
  void store(Ref&& place, const Operand& sum) const {
    // NOLINTNEXTLINE(bugprone-use-after-move): a Ref is used as an rvalue, and nothing moves out of it
    std::move(place) = Operand(beta ? sum * alpha + std::move(place) * *beta : sum * alpha, sum.where());
  }
};

/// Tests beta once, and runs `stores(scaling)` for each side of that branch. So NaN in C cannot survive a beta of zero.
template <class Stores>
void with_scaling(Builder& k, const Value& alpha, const Value& beta, const Stores& stores) {
  k.if_(beta == 0, [&] { stores(Scaling{alpha, std::nullopt}); }).else_([&] { stores(Scaling{alpha, beta}); });
}

}  // namespace kgen
