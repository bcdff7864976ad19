// Plans lists of axpys and of products. Large items run one by one, and evenly spaced products as a strided batch. The
// rest are sorted by size, and each class takes a few launches, however many items it has.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <vector>

#include "kgen/blas/routines/add.hpp"
#include "kgen/blas/routines/gemm.hpp"
#include "kgen/blas/routines/vector_map.hpp"

namespace kgen::detail::blas {

/// Items that have the same buffers, and sizes that differ by less than a factor of two, in the order of their first.
template <class Item>
class Classes {
 public:
  void add(const Item& item, std::array<RawHandle, 3> buffers, std::array<Index, 3> sizes) {
    for (Index& size : sizes) size = power_of_two_covering(size, 8, 1 << 30);
    const auto [place, is_new] = numbers_.try_emplace({buffers, sizes}, members_.size());
    if (is_new) members_.emplace_back();
    members_[place->second].push_back(item);
  }

  [[nodiscard]] const std::vector<std::vector<Item>>& all() const { return members_; }

 private:
  std::map<std::pair<std::array<RawHandle, 3>, std::array<Index, 3>>, std::size_t> numbers_;
  std::vector<std::vector<Item>> members_;
};

inline void plan_axpy_list(Plan& plan, Type type, const std::vector<AxpyProblem>& items) {
  Classes<AxpyProblem> classes;
  for (const AxpyProblem& item : items) {
    if (item.n > 0 && item.alpha != 0.0) classes.add(item, {item.x.memory.handle, item.y.memory.handle}, {item.n});
  }
  constexpr Index worth_a_launch = 1 << 21;
  for (const std::vector<AxpyProblem>& members : classes.all()) {
    if (members.size() <= 2 || members[0].n >= worth_a_launch) {
      for (const AxpyProblem& item : members) plan_axpy(plan, type, item);
      continue;
    }
    std::vector<AddItem> listed;
    for (const AxpyProblem& item : members)
      listed.push_back({item.alpha, Placed::of(item.x, item.n), 1, Placed::of(item.y, item.n)});
    plan_listed_add(plan, {{type, members[0].x.memory}, {type, members[0].y.memory}}, listed);
  }
}

/// Makes `item` the next of a strided batch, if it can be that.
inline bool extend_batch(GemmProblem& batch, const GemmProblem& item) {
  if (std::tie(batch.m, batch.n, batch.k, batch.alpha, batch.beta) !=
      std::tie(item.m, item.n, item.k, item.alpha, item.beta))
    return false;
  GemmProblem longer = batch;
  for (MatrixOperand GemmProblem::*which : {&GemmProblem::a, &GemmProblem::b, &GemmProblem::c}) {
    MatrixOperand& all = longer.*which;
    const MatrixOperand& one = item.*which;
    if (batch.batch == 1) all.stride = one.offset - all.offset;
    if (one.memory.handle != all.memory.handle || one.ld != all.ld || all.stride < 0 ||
        one.offset != all.offset + batch.batch * all.stride)
      return false;
  }
  ++longer.batch;
  batch = longer;
  return true;
}

/// Copies the factors to a strided batch in scratch memory, padded with zeros to the size of `padded`, multiplies them
/// there, and adds each product to its C.
inline void plan_gathered_gemm(Plan& plan, GemmProblem padded, const GemmProblem* items, Index count) {
  const Type type = padded.type;
  const auto gather = [&](MatrixOperand GemmProblem::*which, Op op, Index GemmProblem::*rows,
                          Index GemmProblem::*columns) {
    if (op != Op::none) std::swap(rows, columns);
    MatrixOperand room = plan.scratch(type, padded.*rows, padded.*columns * count);
    room.stride = padded.*rows * padded.*columns;
    std::vector<AddItem> listed;
    for (Index i = 0; i < count; ++i) {
      const GemmProblem& item = items[i];
      listed.push_back({item.alpha == 0.0 ? 0 : 1, Placed::of(item.*which, item.*rows, item.*columns), 0,
                        Placed::of(room.item(i), padded.*rows, padded.*columns)});
    }
    plan_listed_add(plan, {{type, (items[0].*which).memory}, {type, room.memory}}, listed);
    padded.*which = room;
  };
  gather(&GemmProblem::a, padded.op_a, &GemmProblem::m, &GemmProblem::k);
  gather(&GemmProblem::b, padded.op_b, &GemmProblem::k, &GemmProblem::n);
  padded.batch = count;
  padded = into_partials(plan, padded, 1);
  plan_gemm(plan, padded);
  std::vector<AddItem> listed;
  for (Index i = 0; i < count; ++i) {
    const GemmProblem& item = items[i];
    listed.push_back(
        {item.alpha, Placed::of(padded.c.item(i), item.m, item.n), item.beta, Placed::of(item.c, item.m, item.n)});
  }
  plan_listed_add(plan, {{type.arithmetic(), padded.c.memory}, {type, items[0].c.memory}}, listed);
}

/// The products of one class.
inline void plan_like_gemms(Plan& plan, const std::vector<GemmProblem>& items) {
  std::vector<GemmProblem> batches;
  GemmProblem padded = items[0];
  for (const GemmProblem& item : items) {
    if (batches.empty() || !extend_batch(batches.back(), item)) batches.push_back(item);
    for (Index GemmProblem::*size : {&GemmProblem::m, &GemmProblem::n, &GemmProblem::k})
      padded.*size = round_up(std::max({padded.*size, item.*size, Index{1}}), 8);
  }
  const auto count = static_cast<Index>(items.size());
  const double elements = static_cast<double>(padded.m + padded.n) * static_cast<double>(padded.k) +
                          static_cast<double>(padded.m) * static_cast<double>(padded.n);
  // GEMM and the tables keep half of the scratch memory.
  const auto most = static_cast<Index>(static_cast<double>(plan.scratch_left(padded.type.arithmetic())) / 2 / elements);
  // Gathering takes about seven launches, and copying so many elements as long as one more.
  const double elements_for_a_launch = plan.on_cpu() ? 1 << 14 : 1 << 19;
  const double gathering = 7 * std::ceil(static_cast<double>(count) / static_cast<double>(std::max<Index>(1, most))) +
                           static_cast<double>(count) * elements / elements_for_a_launch;
  if (static_cast<double>(batches.size()) <= gathering) {
    for (const GemmProblem& batch : batches) plan_gemm(plan, batch);
    return;
  }
  for (Index first = 0; first < count; first += most)
    plan.fitted([&] { plan_gathered_gemm(plan, padded, &items[first], std::min(most, count - first)); });
}

inline void plan_gemm_list(Plan& plan, const std::vector<GemmProblem>& items) {
  Classes<GemmProblem> classes;
  for (GemmProblem item : items) {
    if (item.k == 0) item.alpha = 0;
    if (item.m == 0 || item.n == 0 || (item.alpha == 0.0 && item.beta == 1.0)) continue;
    classes.add(item, {item.a.memory.handle, item.b.memory.handle, item.c.memory.handle}, {item.m, item.n, item.k});
  }
  for (const std::vector<GemmProblem>& members : classes.all()) plan_like_gemms(plan, members);
}

}  // namespace kgen::detail::blas
