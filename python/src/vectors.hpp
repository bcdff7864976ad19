// Level 1. A view of any shape is the vector of its elements.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "python/src/job.hpp"

namespace kgen::python {

using detail::blas::Reduction;

/// Two views of one shape as BLAS's vectors, if they are such. The first runs forwards.
inline std::optional<std::array<RawOperand, 2>> as_vectors(const View& first, const View& second, Order order) {
  if (first.is_empty()) return {{{{nullptr, 0, 1}, {nullptr, 0, 1}}}};
  Walk both = walk(first, second, order);
  const std::vector<Axis> axes = merged(std::move(both.axes));
  const Index item = first.item();
  const Axis axis = axes.empty() ? Axis{1, {item, item, 0}} : axes[0];
  if (axes.size() > 1 || axis.strides[0] <= 0 || !first.is_aligned() || !second.is_aligned()) return std::nullopt;
  const Index lowest = both.offsets[1] + std::min<Index>(0, (axis.size - 1) * axis.strides[1]);
  return {{{{first.buffer, both.offsets[0] / item, axis.strides[0] / item},
            {second.buffer, lowest / item, axis.strides[1] / item}}}};
}

/// Stages what it must of two views, until they are vectors.
inline std::array<RawOperand, 2> make_vectors(Job& job, View& first, Use first_use, View& second, Use second_use) {
  if (const auto found = as_vectors(first, second, Order::of_memory)) return *found;
  if (!as_vectors(second, second, Order::row_major)) job.stage(second, second_use);
  if (!as_vectors(first, second, Order::of_memory)) job.stage(first, first_use);
  return as_vectors(first, second, Order::of_memory).value();  // NOLINT(bugprone-unchecked-optional-access)
}

inline RawOperand make_vector(Job& job, View& view, Use use, Order order) {
  if (const auto found = as_vectors(view, view, order)) return (*found)[0];
  job.stage(view, use);
  return {view.buffer, 0, 1};
}

/// A few numbers side by side, which are an argument or a result.
inline RawOperand make_numbers(Job& job, View& view, Use use, Index count) {
  if (view.size() != count) job.refuse(view.text() + ", but must have a size of " + std::to_string(count));
  const auto found = as_vectors(view, view, Order::row_major);
  if (!found || (*found)[0].step != 1) job.stage(view, use);
  return {view.buffer, view.offset / view.item()};
}

inline void require_one_shape(const Job& job, const View& x, const View& y) {
  if (x.shape != y.shape) job.refuse(x.text() + ", but " + y.text());
}

inline void axpy(Job& job, Scalar alpha, View x, View y) {
  require_one_shape(job, x, y);
  job.require_suits("alpha", alpha, y.type);
  if (!is_same(x, y) && may_overlap(x, y)) job.stage(x, Use::read);
  const auto vectors = make_vectors(job, y, Use::both, x, Use::read);
  job.run(y.type, [&](const Call& call) { return call.axpy({y.size(), alpha, vectors[1], vectors[0]}); });
}

inline void scal(Job& job, Scalar alpha, View x) {
  job.require_suits("alpha", alpha, x.type);
  const RawOperand vector = make_vector(job, x, Use::both, Order::of_memory);
  job.run(x.type, [&](const Call& call) { return call.scal(x.size(), alpha, vector); });
}

inline void copy(Job& job, View x, const View& y) {
  if (may_overlap(x, y)) job.stage(x, Use::read);
  const auto vectors = as_vectors(y, x, Order::of_memory);
  if (!vectors) return job.copy(x, y);
  job.run(y.type, [&](const Call& call) { return call.copy(y.size(), (*vectors)[1], (*vectors)[0]); });
}

/// For swap and the rotations, which write both. `step` takes the call, the length and the two vectors.
template <class Step>
void exchange(Job& job, View x, View y, const Step& step) {
  require_one_shape(job, x, y);
  const auto vectors = make_vectors(job, x, Use::both, y, Use::both);
  job.run(x.type, [&](const Call& call) { return step(call, x.size(), vectors[0], vectors[1]); });
}

inline bool finds_index(Reduction what) { return what >= Reduction::amax; }

inline Type result_type(Reduction what, Type type) {
  return finds_index(what) ? u32 : what == Reduction::nrm2 || what == Reduction::asum ? type.real() : type;
}

inline void reduce(Job& job, Reduction what, View x, std::optional<View> y, View result) {
  if (finds_index(what) && x.is_empty()) job.refuse(x.text() + ", so there is no element to find");
  if (y) require_one_shape(job, x, *y);
  const RawOperand place = make_numbers(job, result, Use::written, 1);
  if (y) {
    const auto vectors = make_vectors(job, x, Use::read, *y, Use::read);
    job.run(x.type, [&](const Call& call) { return call.reduce(what, x.size(), vectors[0], vectors[1], place); });
  } else {
    const RawOperand vector = make_vector(job, x, Use::read, finds_index(what) ? Order::row_major : Order::of_memory);
    job.run(x.type, [&](const Call& call) { return call.reduce(what, x.size(), vector, std::nullopt, place); });
  }
}

}  // namespace kgen::python
