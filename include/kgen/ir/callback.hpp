// A borrowed lambda or function. It keeps the builder free of templates, which keeps users' compile times short.
#pragma once

#include <type_traits>

namespace kgen::detail {

template <class Signature>
class Callback;

template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  template <class Lambda, class = decltype(std::declval<Lambda&>()(std::declval<Arguments>()...))>
  Callback(Lambda&& lambda)  // NOLINT(bugprone-forwarding-reference-overload): wrapping a Callback is harmless
      : lambda_(reinterpret_cast<const void*>(&lambda)),
        call_([](const void* callee, Arguments... arguments) -> Result {
          using Callee = std::remove_reference_t<Lambda>;
          return static_cast<Result>((*reinterpret_cast<Callee*>(const_cast<void*>(callee)))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(lambda_, arguments...); }

 private:
  const void* lambda_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace kgen::detail
