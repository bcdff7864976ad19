// Seeded random data, and comparison within a tolerance, in every precision. It needs no device.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "kgen/ir/type_of.hpp"

namespace kgen::test {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

/// What a host reference computes in: double, or its complex.
template <class T>
using Wide = std::conditional_t<type_of<T>().is_complex(), ComplexDouble, double>;

template <class T>
Wide<T> widen(const T& value) {
  return static_cast<Wide<T>>(value);
}

/// `real + imaginary * i`, rounded to T. A real type drops the imaginary part.
template <class T>
T number(double real, [[maybe_unused]] double imaginary = 0) {
  if constexpr (type_of<T>().is_complex()) {
    return static_cast<T>(ComplexDouble(real, imaginary));
  } else {
    return static_cast<T>(real);
  }
}

/// Uniform between `low` and `high`, and the same with every standard library.
template <class T>
std::vector<T> random_vector(std::size_t count, std::uint32_t seed, double low = -2, double high = 2) {
  std::mt19937_64 engine(seed);
  const auto next = [&] { return low + (high - low) * static_cast<double>(engine() >> 11U) * 0x1p-53; };
  std::vector<T> values(count);
  for (T& value : values) {
    const double real = next();
    value = number<T>(real, type_of<T>().is_complex() ? next() : 0);
  }
  return values;
}

/// The gap between 1 and the next value; 0 for an integer.
template <class T>
constexpr double epsilon() {
  if (type_of<T>().is_integer()) return 0;
  return 2.0 / static_cast<double>(1ULL << detail::facts_of(detail::kind_of(type_of<T>())).exact_bits);
}

/// What a sum of that many products of `random_vector` values may be off by. The storage formats sum in float.
template <class T>
double tolerance(std::size_t terms = 1) {
  const double summing = type_of<T>().is_storage_only() ? epsilon<float>() : epsilon<T>();
  return 2 * epsilon<T>() + 16 * summing * static_cast<double>(terms);
}

/// True if all was close. CHECK prints its text otherwise.
struct Comparison {
  std::string failure;

  explicit operator bool() const { return failure.empty(); }
  bool operator!() const { return !failure.empty(); }
  friend std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
    return out << (comparison ? "close" : comparison.failure);
  }
};

/// Whether |actual - expected| <= limit * max(1, |expected|) everywhere. NaN and infinity match only themselves.
template <class T, class Expected>
Comparison all_close(const std::vector<T>& actual, const std::vector<Expected>& expected,
                     double limit = tolerance<T>()) {
  if (actual.size() != expected.size()) {
    return {std::to_string(actual.size()) + " values, not " + std::to_string(expected.size())};
  }
  std::ostringstream first;
  first.precision(std::numeric_limits<double>::max_digits10);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto got = widen(actual[i]);
    const auto wanted = widen(expected[i]);
    if (got == wanted || (std::isnan(std::abs(got)) && std::isnan(std::abs(wanted)))) continue;
    if (std::abs(got - wanted) / std::max(1.0, std::abs(wanted)) <= limit) continue;
    if (wrong++ == 0) first << "[" << i << "] is " << got << ", not " << wanted;
  }
  if (wrong == 0) return {};
  return {std::to_string(wrong) + " of " + std::to_string(actual.size()) + " values differ; " + first.str()};
}

}  // namespace kgen::test

/// For TEST_CASE_TEMPLATE("...", T, KGEN_PRECISIONS).
#define KGEN_PRECISIONS float, double, kgen::Half, std::complex<float>, std::complex<double>

TYPE_TO_STRING(kgen::Half);
TYPE_TO_STRING(kgen::BFloat16);
TYPE_TO_STRING(std::complex<float>);
TYPE_TO_STRING(std::complex<double>);
