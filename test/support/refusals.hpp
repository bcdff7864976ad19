// Checks of a refusal's message, and of the author's line that it names.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>

#include "kgen/kgen.hpp"

namespace kgen::test {

/// What `action` throws as a `Failure`.
template <class Failure = DslError>
std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "nothing was refused";
}

/// `action` must be refused with these words, and at that line of the caller's file.
inline void check_refused(int line, const std::string& words, const std::function<void()>& action,
                          Location caller = Location::here()) {
  const std::string message = refusal_of(action);
  const std::string place = std::string(caller.file) + ":" + std::to_string(line) + ": ";
  CHECK_MESSAGE((message.rfind(place, 0) == 0 && message.find(words) != std::string::npos), "expected ", place, words,
                "\n     got ", message);
}

}  // namespace kgen::test

/// Keep each use on one line: that is the line which the message must name.
#define KGEN_REFUSES(words, ...) kgen::test::check_refused(__LINE__, words, [&] { static_cast<void>(__VA_ARGS__); })
