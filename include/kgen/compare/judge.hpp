// Decides whether one buffer's contents agree, given all that the original has been seen to leave in it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "kgen/compare/plan.hpp"
#include "kgen/compare/result.hpp"

namespace kgen::detail::comparing {

/// How many steps apart two numbers are. All NaNs are equal, and the two zeros are neighbours.
inline std::uint64_t distance(const Field& field, const unsigned char* a, const unsigned char* b) {
  std::uint64_t x = field.bits(a);
  std::uint64_t y = field.bits(b);
  if (x == y) return 0;
  const std::uint64_t sign = field.sign_bit();
  if (field.is_floating) {
    const int nans = int{std::isnan(field.read(a))} + int{std::isnan(field.read(b))};
    if (nans > 0) return nans == 2 ? 0 : UINT64_MAX;
  }
  for (std::uint64_t* bits : {&x, &y}) {
    if (field.is_floating && (*bits & sign) != 0) {
      *bits = sign - 1 - (*bits ^ sign);
    } else if (!field.type.is_unsigned()) {
      *bits ^= sign;
    }
  }
  return std::max(x, y) - std::min(x, y);
}

class Judge {
 public:
  Judge(Element element, const Bytes& input, Bytes original) : element_(std::move(element)), old_(std::move(original)) {
    for_differences(input, [&](std::size_t i) {
      ++written_;
      if (std::any_of(element_.fields.begin(), element_.fields.end(),
                      [&](const Field& field) { return std::isnan(field.read(at(old_, i))); }))
        ++nans_;
    });
  }

  [[nodiscard]] std::size_t written() const { return written_; }
  [[nodiscard]] std::size_t nans() const { return nans_; }

  /// Takes another of the original's results.
  void witness(const Bytes& again) {
    bool differs = false;
    for_differences(again, [&](std::size_t i) {
      differs = true;
      varied_.resize(count());
      varied_[i] = true;
      for (const Field& field : element_.fields) {
        const long double apart = gap(field, again, i);
        if (std::isfinite(apart)) spread_ = std::max(spread_, apart);
      }
    });
    if (differs && keeps_elements_) keeps_elements_ = sorted(again) == sorted(old_);
  }

  /// Fills in all but the name and the type.
  [[nodiscard]] ComparedBuffer operator()(const Bytes& result, const ComparePlan& plan) const {
    using Verdict = ComparedBuffer::Verdict;
    ComparedBuffer found;
    found.written = written_;
    const bool rounds = varies_by_rounding();
    std::string first;
    std::string worst;
    for_differences(result, [&](std::size_t i) {
      if (found.differing++ == 0) found.first = i;
      for (const Field& field : element_.fields) {
        const std::uint64_t steps = distance(field, at(old_, i), at(result, i));
        if (steps == 0) continue;
        const long double apart = gap(field, result, i);
        const bool is_close =
            field.is_floating && (steps <= plan.ulps || (plan.absolute > 0 && apart <= plan.absolute));
        const bool is_noise =
            !varied_.empty() && (varied_[i] || (rounds && field.is_floating)) && apart <= noise_margin * spread_;
        found.verdict = std::max(found.verdict, is_close   ? Verdict::close
                                                : is_noise ? Verdict::varies
                                                           : Verdict::different);
        if (first.empty()) first = place(field, result, i);
        if (steps <= found.ulps) continue;
        found.ulps = steps;
        worst = (steps == UINT64_MAX && field.is_floating ? "a NaN"
                 : field.is_floating                      ? std::to_string(steps) + (steps == 1 ? " ULP" : " ULPs")
                                                          : "off by " + number_text(apart)) +
                " at " + place(field, result, i);
      }
    });
    if (found.verdict > Verdict::close && !varied_.empty() && keeps_elements_)
      found.verdict = sorted(result) == sorted(old_) ? Verdict::reordered : Verdict::different;
    found.summary = summary(found, first, worst);
    return found;
  }

 private:
  /// A few runs show less than the whole of the original's spread.
  static constexpr int noise_margin = 4;

  [[nodiscard]] std::size_t count() const { return old_.size() / element_.bytes; }
  [[nodiscard]] const unsigned char* at(const Bytes& bytes, std::size_t i) const {
    return bytes.data() + i * element_.bytes;
  }
  [[nodiscard]] long double gap(const Field& field, const Bytes& other, std::size_t i) const {
    return std::abs(field.read(at(old_, i)) - field.read(at(other, i)));
  }

  template <class Visit>
  void for_differences(const Bytes& other, const Visit& visit) const {
    if (other == old_) return;
    for (std::size_t i = 0, end = count(); i < end; ++i) {
      for (const Field& field : element_.fields) {
        if (distance(field, at(old_, i), at(other, i)) == 0) continue;
        visit(i);
        break;
      }
    }
  }

  /// Sums that atomics add in any order. Then an element that has always come out the same did so by chance.
  [[nodiscard]] bool varies_by_rounding() const {
    for (std::size_t i = 0; i < varied_.size(); ++i) {
      for (const Field& field : element_.fields) {
        if (varied_[i] && std::abs(field.read(at(old_, i))) > 1000 * spread_) return true;
      }
    }
    return false;
  }

  /// The elements, without their padding.
  [[nodiscard]] std::vector<std::string> sorted(const Bytes& bytes) const {
    std::vector<std::string> elements(count());
    for (std::size_t i = 0; i < elements.size(); ++i) {
      for (const Field& field : element_.fields)
        elements[i].append(reinterpret_cast<const char*>(at(bytes, i) + field.offset), field.bytes);
    }
    std::sort(elements.begin(), elements.end());
    return elements;
  }

  [[nodiscard]] std::string place(const Field& field, const Bytes& result, std::size_t i) const {
    const std::string part = element_.fields.size() > 1 ? "." + std::to_string(&field - element_.fields.data()) : "";
    return "[" + std::to_string(i) + "]" + part + " (old " + field.text(at(old_, i)) + ", new " +
           field.text(at(result, i)) + ")";
  }

  [[nodiscard]] std::string summary(const ComparedBuffer& found, const std::string& first,
                                    const std::string& worst) const {
    using Verdict = ComparedBuffer::Verdict;
    const std::string nans = nans_ > 0 ? ", " + std::to_string(nans_) + " of them NaN" : "";
    const std::string written = written_ == 0 ? "not written" : std::to_string(written_) + " written" + nans;
    const std::string errors =
        std::to_string(found.differing) + " differ; the first is " + first + "; the worst is " + worst;
    const std::string unsteady = varied_.empty()
                                     ? ""
                                     : "; the original differs from itself in " +
                                           std::to_string(std::count(varied_.begin(), varied_.end(), true)) +
                                           ", by up to " + number_text(spread_, 3);
    switch (found.verdict) {
      case Verdict::identical: return "identical (" + written + ")" + unsteady;
      case Verdict::close: return "close (" + written + "): " + errors + unsteady;
      case Verdict::reordered: return "the same elements in another order, as in each run of the original";
      case Verdict::varies: return "varies (" + written + "): " + errors + unsteady;
      default: return "DIFFERENT (" + written + "): " + errors + unsteady;
    }
  }

  Element element_;
  Bytes old_;
  std::size_t written_ = 0;
  std::size_t nans_ = 0;
  /// Empty while the original has always given the same.
  std::vector<bool> varied_;
  long double spread_ = 0;
  bool keeps_elements_ = true;
};

}  // namespace kgen::detail::comparing
