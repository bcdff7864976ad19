// Runs a program in both styles, and has NVRTC compile it where it does not run it.
#pragma once

#include <doctest/doctest.h>

#include <functional>

#include "kgen/kgen.hpp"
#include "support/compilers.hpp"
#include "support/data.hpp"
#include "support/runner.hpp"

namespace kgen::test {

/// A build takes a second or so, so styles that give the same text run once.
inline void in_both_styles(const Program& program, const std::function<void(const Runner&)>& check) {
  const bool differ = to_opencl(program, Style::readable) != to_opencl(program, Style::expanded);
  for (const Style style : styles) {
    if (style == Style::expanded && !differ) continue;
    INFO("expanded: ", style == Style::expanded);
    check(Runner(program, style));
    if (!on_cuda() && !on_oclgrind() && have_nvrtc()) CHECK(nvrtc_complaints(to_cuda(program, style)) == "");
  }
}

/// The widths that a run can afford: these, or all of them on a GPU and in a sweep.
inline std::vector<int> widths(const std::vector<int>& few) {
  return wide_grid() ? std::vector<int>{1, 2, 3, 4, 8, 16} : few;
}

}  // namespace kgen::test
