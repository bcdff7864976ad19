// What the routines of a Blas stand on.
#pragma once

#include <complex>
#include <memory>
#include <type_traits>
#include <utility>

#include "kgen/blas/call.hpp"

namespace kgen::detail::blas {

template <class T>
struct Precision {
  static_assert(sizeof(T) > 1 && (type_of<T>().is_floating() || type_of<T>().is_complex()),
                "the precisions are float, double, their std::complex, kgen::Half and kgen::BFloat16 (OpenCL's half is "
                "an integer)");
  using Scalar = std::conditional_t<type_of<T>().is_storage_only(), float, T>;
  using Real = decltype(std::real(Scalar{}));
};

/// The types of alpha and beta.
template <class T>
using ScalarOf = typename Precision<T>::Scalar;
template <class T>
using RealOf = typename Precision<T>::Real;

/// `Api` names a back end's host types, and converts them to handles.
template <class Api>
class Front {
 public:
  explicit Front(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}
  // With no move of its own, one that is moved from still works.
  Front(const Front&) = default;
  Front& operator=(const Front&) = default;
  ~Front() = default;

  /// The family and parameters of the main kernel of the latest call that launched one; empty before that.
  [[nodiscard]] Choice last_choice() const { return blas::last_choice(*engine_); }

  friend Engine& engine_of(const Front& owner) { return *owner.engine_; }

 protected:
  [[nodiscard]] const std::shared_ptr<Engine>& engine() const { return engine_; }

 private:
  std::shared_ptr<Engine> engine_;
};

template <class T, class Api>
Call call_on(const Front<Api>& owner, const char* routine, const typename Api::Events& wait_for) {
  return {engine_of(owner), routine, type_of<T>(), Api::handles(wait_for)};
}

}  // namespace kgen::detail::blas
