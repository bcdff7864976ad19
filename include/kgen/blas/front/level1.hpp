// The routines on vectors.
#pragma once

#include "kgen/blas/front/base.hpp"

namespace kgen::detail::blas {

template <class Api>
class Level1 : public Front<Api> {
  using Size = AnyInteger;
  using Vector = blas::Vector<typename Api::Buffer>;
  using Array = blas::Array<typename Api::Buffer>;
  using Event = typename Api::Event;
  using Events = typename Api::Events;

 public:
  using Front<Api>::Front;

  /// y += alpha * x.
  template <class T>
  Event axpy(Size n, ScalarOf<T> alpha, const Vector& x, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "axpy", wait_for).axpy({n, alpha, x, y}));
  }

  /// x *= alpha.
  template <class T>
  Event scal(Size n, ScalarOf<T> alpha, const Vector& x, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "scal", wait_for).scal(n, alpha, x));
  }

  /// y = x.
  template <class T>
  Event copy(Size n, const Vector& x, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "copy", wait_for).copy(n, x, y));
  }

  /// Exchanges x and y.
  template <class T>
  Event swap(Size n, const Vector& x, const Vector& y, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "swap", wait_for).swap(n, x, y));
  }

  /// result = x^T * y.
  template <class T>
  Event dot(Size n, const Vector& x, const Vector& y, const Array& result, const Events& wait_for = {}) const {
    static_assert(!type_of<T>().is_complex(), "for complex types, call dotu or dotc");
    return Api::event(call_on<T>(*this, "dot", wait_for).reduce(Reduction::dotu, n, x, y, result));
  }

  /// `dot` for complex types.
  template <class T>
  Event dotu(Size n, const Vector& x, const Vector& y, const Array& result, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "dotu is for complex types");
    return Api::event(call_on<T>(*this, "dotu", wait_for).reduce(Reduction::dotu, n, x, y, result));
  }

  /// result = x^H * y.
  template <class T>
  Event dotc(Size n, const Vector& x, const Vector& y, const Array& result, const Events& wait_for = {}) const {
    static_assert(type_of<T>().is_complex(), "dotc is for complex types");
    return Api::event(call_on<T>(*this, "dotc", wait_for).reduce(Reduction::dotc, n, x, y, result));
  }

  /// The Euclidean norm, which is real. No square overflows or underflows on the way.
  template <class T>
  Event nrm2(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "nrm2", wait_for).reduce(Reduction::nrm2, n, x, {}, result));
  }

  /// The sum of |real part| + |imaginary part|, which is real.
  template <class T>
  Event asum(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "asum", wait_for).reduce(Reduction::asum, n, x, {}, result));
  }

  /// The sum of the elements.
  template <class T>
  Event sum(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "sum", wait_for).reduce(Reduction::sum, n, x, {}, result));
  }

  /// The index of the first element with the greatest |real part| + |imaginary part|: a uint32_t, from 0.
  template <class T>
  Event amax(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "amax", wait_for).reduce(Reduction::amax, n, x, {}, result));
  }

  /// `amax` for the least.
  template <class T>
  Event amin(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "amin", wait_for).reduce(Reduction::amin, n, x, {}, result));
  }

  /// The index of the first element with the greatest real part.
  template <class T>
  Event max(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "max", wait_for).reduce(Reduction::max, n, x, {}, result));
  }

  /// `max` for the least.
  template <class T>
  Event min(Size n, const Vector& x, const Array& result, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "min", wait_for).reduce(Reduction::min, n, x, {}, result));
  }

  /// (x, y) = (c * x + s * y, c * y - s * x).
  template <class T>
  Event rot(Size n, const Vector& x, const Vector& y, RealOf<T> c, RealOf<T> s, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "rot", wait_for).rot(n, x, y, c, s));
  }

  /// Finds the rotation that turns (a, b) into (r, 0), and replaces a by r. Each is one element, and c is real.
  template <class T>
  Event rotg(const Array& a, const Array& b, const Array& c, const Array& s, const Events& wait_for = {}) const {
    return Api::event(call_on<T>(*this, "rotg", wait_for).rotg(a, b, c, s));
  }

  /// Applies the modified rotation that the five elements of `param` describe.
  template <class T>
  Event rotm(Size n, const Vector& x, const Vector& y, const Array& param, const Events& wait_for = {}) const {
    static_assert(!type_of<T>().is_complex(), "rotm is for real types");
    return Api::event(call_on<T>(*this, "rotm", wait_for).rotm(n, x, y, param));
  }

  /// Finds the modified rotation that clears y1, and updates d1, d2 and x1.
  template <class T>
  Event rotmg(const Array& d1, const Array& d2, const Array& x1, const Array& y1, const Array& param,
              const Events& wait_for = {}) const {
    static_assert(!type_of<T>().is_complex(), "rotmg is for real types");
    return Api::event(call_on<T>(*this, "rotmg", wait_for).rotmg(d1, d2, x1, y1, param));
  }
};

}  // namespace kgen::detail::blas
