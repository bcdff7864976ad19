// One side's program, and the layout of the types that its arguments name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "kgen/backends/opencl/rig.hpp"
#include "kgen/compare/elements.hpp"
#include "kgen/compare/plan.hpp"
#include "kgen/support/spelling.hpp"

namespace kgen::detail::comparing {

/// Puts `subject` before the message of an ArgumentError or a BuildError.
template <class Action>
auto about(const std::string& subject, const Action& action) {
  try {
    return action();
  } catch (const ArgumentError& error) {
    throw ArgumentError(subject + ": " + error.what());
  } catch (const BuildError& error) {
    throw BuildError(subject + ": " + error.what());
  }
}

/// Rewrites each `<kernel>:LINE` of a log that lies past the lines that were put before the file.
inline std::string with_own_lines(std::string log, const std::string& file, long added_lines) {
  constexpr std::string_view mark = "<kernel>:";
  for (std::size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at)) {
    char* end = nullptr;
    const long line = std::strtol(&log[at + mark.size()], &end, 10) - added_lines;
    const std::string place = line > 0 ? file + ":" + std::to_string(line) : std::string(&log[at], end);
    log.replace(at, static_cast<std::size_t>(end - &log[at]), place);
    at += place.size();
  }
  return log;
}

class Side {
 public:
  Side(const Rig& rig, const KernelText& source, const std::string& role, const ComparePlan& plan)
      : name(source.name.empty() ? role : source.name),
        rig_(rig),
        text_(with_defines(source.text, plan)),
        options_(source.options),
        program_(about(name, [&] { return build(plan); })) {}

  const std::string name;
  std::vector<Rig::Launch> launches;

  [[nodiscard]] std::size_t kernel_count() const { return program_.kernel_names().size(); }

  /// With no name, the only one.
  [[nodiscard]] ForeignKernel kernel(const std::string& wanted) const {
    return about(name, [&] {
      const std::vector<std::string> names = program_.kernel_names();
      if (names.empty()) throw ArgumentError("it has no kernel");
      if (wanted.empty() && names.size() > 1) throw ArgumentError("name one of its kernels: " + joined(names));
      return program_.kernel(names[wanted.empty() ? 0 : find_name<ArgumentError>("kernel", wanted, names)]);
    });
  }

  /// Whether its compiler warned that the source gives this macro another value.
  [[nodiscard]] bool redefines(const std::string& macro) const {
    return program_.log().find("'" + macro + "' macro redefined") != std::string::npos;
  }

  const Element& element(const std::string& type) {
    if (elements_.count(type) == 0) {
      const std::optional<Type> builtin = type == "void" ? u8 : builtin_type(type);
      elements_[type] = builtin ? element_of(*builtin) : probe(type);
    }
    return elements_[type];
  }

 private:
  /// NVIDIA's compiler ignores `#line`, so its messages are given the file's own name and lines here.
  [[nodiscard]] ForeignProgram build(const ComparePlan& plan) const {
    try {
      return rig_.build(text_, options_);
    } catch (const BuildError& error) {
      throw BuildError(with_own_lines(error.what(), name, static_cast<long>(plan.defines.size()) + 1));
    }
  }

  /// As lines, since drivers split their options at spaces in different ways.
  [[nodiscard]] std::string with_defines(const std::string& source, const ComparePlan& plan) const {
    if (source.find('\0') != std::string::npos) throw ArgumentError(name + ": it is not text in UTF-8");
    std::string text;
    for (const auto& [macro, value] : plan.defines) {
      if (macro.empty() || is_digit(macro[0]) || !is_word_letter(macro[0]) ||
          (macro + value).find_first_of("\r\n") != std::string::npos || ends_with(value, "\\"))
        throw ArgumentError("'" + macro + "=" + value + "' does not define a macro");
      text += "#define " + macro + " " + value + "\n";
    }
    std::string file = name;
    std::replace_if(
        file.begin(), file.end(), [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '\r'; }, '_');
    return text + "#line 1 \"" + file + "\"\n" + source.substr(starts_with(source, "\xEF\xBB\xBF") ? 3 : 0);
  }

  /// A driver names a typedef or a struct and says no more, so a kernel is added that shows two values of it. An
  /// initialiser without inner braces reaches every field in turn. Constants are best, since their padding is zero.
  /// But NVIDIA's compiler misplaces what follows a float3 in one, and its elements then differ. There a variable
  /// serves, after so many zeros that the compiler clears all of it first.
  [[nodiscard]] Element probe(const std::string& type) const {
    constexpr std::size_t most_fields = 1024;
    constexpr std::size_t room = 8 * most_fields;
    const std::string kernel = replaced(R"(
__constant $T kgen_ones[] = {$ONES};
__constant $T kgen_minus_ones[] = {$MINUS_ONES};
__kernel void kgen_probe(__global uchar* kgen_out) {
  const int kgen_side = get_global_id(0);
  if (kgen_side == 0) *(__global ulong*)kgen_out = sizeof($T);
  if (sizeof(kgen_ones) > sizeof($T) && sizeof($T) <= $ROOM) {
    if (kgen_side == 0) kgen_out[8] = 1;
    __constant uchar* kgen_from = kgen_side == 0 ? (__constant uchar*)kgen_ones : (__constant uchar*)kgen_minus_ones;
    __global uchar* kgen_to = kgen_out + $ROOM * (1 + kgen_side);
    bool kgen_repeats = true;
    for (uint kgen_i = 0; kgen_i < sizeof($T); kgen_i++) {
      kgen_to[kgen_i] = kgen_from[kgen_i];
      if (sizeof(kgen_ones) > 2 * sizeof($T)) kgen_repeats &= kgen_from[kgen_i] == kgen_from[sizeof($T) + kgen_i];
    }
    if (kgen_repeats) return;
    const int kgen_v = 1 - 2 * kgen_side;
    struct { uchar kgen_zeros[4 * sizeof($T) + 32]; $T kgen_value; } kgen_sample = {{0}, $VALUES};
    for (uint kgen_i = 0; kgen_i < sizeof($T); kgen_i++) kgen_to[kgen_i] = ((uchar*)&kgen_sample.kgen_value)[kgen_i];
  }
})",
                                        "$ROOM", std::to_string(room));
    const auto repeated = [&](const char* value) { return joined(std::vector<std::string>(most_fields, value), ","); };
    const auto run = [&](const std::string& added, std::size_t items) {
      const ForeignKernel built =
          rig_.build(text_ + "\n\n" + replaced(added, "$T", type), options_ + " -w").kernel("kgen_probe");
      const Rig::Memory out = rig_.buffer(3 * room, 0);
      rig_.write(out, Bytes(out.bytes));
      Rig::set(built, 0, out);
      rig_.run({{built, {items}, {1}}});
      return rig_.read(out);
    };
    Bytes answer;
    try {
      const std::string constants = replaced(replaced(kernel, "$ONES", repeated("1")), "$MINUS_ONES", repeated("-1"));
      answer = run(replaced(constants, "$VALUES", repeated("kgen_v")), 2);
    } catch (const BuildError&) {  // it holds a pointer, or a half on a device that only stores them
      answer = run("__kernel void kgen_probe(__global ulong* kgen_out) { *kgen_out = sizeof($T); }", 1);
    }
    const auto bytes = static_cast<std::size_t>(load<std::uint64_t>(answer.data()));
    if (bytes == 0 || bytes > (1U << 24U)) throw ArgumentError(type + " must take from 1 byte to 16 MiB");
    if (answer[8] == 0) return element_from_samples(type, Bytes(bytes), Bytes(bytes), true);
    const unsigned char* const ones = answer.data() + room;
    const bool may_have_unions = text_.find("union") != std::string::npos || text_.find("include") != std::string::npos;
    return element_from_samples(type, {ones, ones + bytes}, {ones + room, ones + room + bytes}, may_have_unions);
  }

  const Rig& rig_;
  std::string text_;
  std::string options_;
  ForeignProgram program_;
  std::map<std::string, Element> elements_;
};

}  // namespace kgen::detail::comparing
