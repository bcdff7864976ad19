// The routines as Python calls them. kgen/_routines.py gives them their defaults and their documentation.
#pragma once

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>

#include <optional>
#include <string>
#include <utility>

#include "python/src/arrays.hpp"
#include "python/src/attention.hpp"
#include "python/src/matrices.hpp"
#include "python/src/vectors.hpp"

namespace kgen::python::bound {

using nb::handle;

inline nb::object matmul(handle a, handle b, nb::object out, handle given_alpha, handle given_beta, handle queue) {
  ArrayCall call("matmul", queue, {a, b, out});
  const auto alpha = call.number<Scalar>("alpha", given_alpha);
  const auto beta = call.number<Scalar>("beta", given_beta);
  View left = call.view("a", a, Use::read);
  View right = call.view("b", b, Use::read);
  if (beta != 0.0 && out.is_none()) call.job.refuse("beta multiplies out, which is not given");
  View c = call.result(out, product_shape(call.job, left, right), left.type, beta == 0.0 ? Use::written : Use::both);
  call.run([&] { python::matmul(call.job, alpha, std::move(left), std::move(right), beta, std::move(c)); });
  return out;
}

inline nb::object solve_triangular(handle a, handle b, nb::object out, int op, bool lower, bool unit, handle queue) {
  ArrayCall call("solve_triangular", queue, {a, b, out});
  const View matrix = call.view("a", a, Use::read);
  const View sides = call.view("b", b, Use::read);
  const View x = call.result(out, solution_shape(call.job, matrix, sides), matrix.type, Use::both);
  call.run([&] {
    python::solve_triangular(call.job, matrix, sides, x, lower ? Triangle::lower : Triangle::upper, static_cast<Op>(op),
                             unit ? Diagonal::unit : Diagonal::non_unit);
  });
  return out;
}

inline nb::object attention(handle q, handle k, handle v, nb::object out, bool causal, handle before, handle after,
                            handle given_scale, handle queue) {
  ArrayCall call("attention", queue, {q, k, v, out});
  const auto keys_before = call.number<std::optional<Index>>("keys_before", before, "an integer");
  const auto keys_after = call.number<std::optional<Index>>("keys_after", after, "an integer");
  const auto scale = call.number<std::optional<float>>("scale", given_scale, "a real number");
  const View queries = call.view("q", q, Use::read);
  if (!queries.type.is_storage_only())
    call.refuse_type(detail::cat({"q is ", numpy_name(queries.type), ", but must be float16 or bfloat16"}));
  const View keys = call.view("k", k, Use::read);
  const View values = call.view("v", v, Use::read);
  require_heads_match(call.job, queries, keys, values);
  const View o = call.result(out, queries.shape, queries.type);
  call.run([&] { python::attention(call.job, queries, keys, values, o, {causal, keys_before, keys_after, scale}); });
  return out;
}

inline void axpy(handle given_alpha, handle x, handle y, handle queue) {
  ArrayCall call("axpy", queue, {x, y});
  const auto alpha = call.number<Scalar>("alpha", given_alpha);
  View from = call.view("x", x, Use::read);
  View to = call.view("y", y, Use::both);
  call.run([&] { python::axpy(call.job, alpha, std::move(from), std::move(to)); });
}

inline void scal(handle given_alpha, handle x, handle queue) {
  ArrayCall call("scal", queue, {x});
  const auto alpha = call.number<Scalar>("alpha", given_alpha);
  View vector = call.view("x", x, Use::both);
  call.run([&] { python::scal(call.job, alpha, std::move(vector)); });
}

inline nb::object copy(handle x, nb::object y, handle queue) {
  ArrayCall call("copy", queue, {x, y});
  const View from = call.view("x", x, Use::read);
  const View to = call.result(y, from.shape, from.type, Use::written, "y");
  call.run([&] { python::copy(call.job, from, to); });
  return y;
}

inline void swap(handle x, handle y, handle queue) {
  ArrayCall call("swap", queue, {x, y});
  const View first = call.view("x", x, Use::both);
  const View second = call.view("y", y, Use::both);
  call.run([&] { exchange(call.job, first, second, [](const Call& on, auto... given) { return on.swap(given...); }); });
}

inline void rot(handle x, handle y, handle cosine, handle sine, handle queue) {
  ArrayCall call("rot", queue, {x, y});
  const auto c = call.number<double>("c", cosine, "a real number");
  const auto s = call.number<double>("s", sine, "a real number");
  const View first = call.view("x", x, Use::both);
  const View second = call.view("y", y, Use::both);
  call.run([&] {
    exchange(call.job, first, second, [&](const Call& on, auto... given) { return on.rot(given..., c, s); });
  });
}

inline View real_view(ArrayCall& call, const char* name, handle array) {
  View view = call.view(name, array, Use::both);
  if (view.type.is_complex())
    call.refuse_type(detail::cat({name, " is ", numpy_name(view.type), ", but must be real"}));
  return view;
}

inline void rotm(handle x, handle y, handle param, handle queue) {
  ArrayCall call("rotm", queue, {x, y, param});
  const View first = real_view(call, "x", x);
  const View second = call.view("y", y, Use::both);
  View numbers = call.view("param", param, Use::read);
  call.run([&] {
    const RawOperand h = make_numbers(call.job, numbers, Use::read, 5);
    exchange(call.job, first, second, [&](const Call& on, auto... given) { return on.rotm(given..., h); });
  });
}

inline void rotg(handle a, handle b, handle c, handle s, handle queue) {
  ArrayCall call("rotg", queue, {a, b, c, s});
  View first = call.view("a", a, Use::both);
  std::array others{call.view("b", b, Use::both), call.view("c", c, Use::written, first.type.real()),
                    call.view("s", s, Use::written)};
  call.run([&] {
    const auto one = [&](View& view, Use use) { return make_numbers(call.job, view, use, 1); };
    const std::array at{one(first, Use::both), one(others[0], Use::both), one(others[1], Use::written),
                        one(others[2], Use::written)};
    call.job.run(first.type, [&](const Call& on) { return on.rotg(at[0], at[1], at[2], at[3]); });
  });
}

inline void rotmg(handle d1, handle d2, handle x1, handle y1, handle param, handle queue) {
  ArrayCall call("rotmg", queue, {d1, d2, x1, y1, param});
  std::array views{real_view(call, "d1", d1), call.view("d2", d2, Use::both), call.view("x1", x1, Use::both),
                   call.view("y1", y1, Use::read), call.view("param", param, Use::both)};
  call.run([&] {
    std::array<RawOperand, 5> at;
    for (std::size_t i = 0; i < at.size(); ++i)
      at[i] = make_numbers(call.job, views[i], i == 3 ? Use::read : Use::both, i == 4 ? 5 : 1);
    call.job.run(views[0].type, [&](const Call& on) { return on.rotmg(at[0], at[1], at[2], at[3], at[4]); });
  });
}

/// `routine` is one of the names below. Only the dot products have a `y`.
inline nb::object reduce(const char* routine, handle x, handle y, nb::object out, handle queue) {
  constexpr std::array<std::string_view, 9> names = {"dot",   "dotc",  "nrm2", "asum", "sum",
                                                     "iamax", "iamin", "imax", "imin"};  // as Reduction has them
  const auto index = static_cast<std::size_t>(std::find(names.begin(), names.end(), routine) - names.begin());
  if (index == names.size()) throw ArgumentError(detail::cat({routine, " is no reduction"}));
  auto what = static_cast<Reduction>(index);
  ArrayCall call(routine, queue, {x, y, out});
  View first = call.view("x", x, Use::read);
  std::optional<View> second;
  if (what <= Reduction::dotc) second = call.view("y", y, Use::read);
  if (what == Reduction::dotc && !first.type.is_complex()) what = Reduction::dotu;
  View result = call.result(out, {}, result_type(what, first.type));
  call.run([&] { python::reduce(call.job, what, std::move(first), std::move(second), std::move(result)); });
  return out;
}

}  // namespace kgen::python::bound
