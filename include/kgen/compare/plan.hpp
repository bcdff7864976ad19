// What to run on both sides of a comparison, and on which inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kgen/ir/source.hpp"
#include "kgen/ir/type.hpp"

namespace kgen {

/// One side of a comparison: any OpenCL C.
struct KernelText {
  KernelText(std::string source, std::string build_options = "", std::string title = "")
      : text(std::move(source)), options(std::move(build_options)), name(std::move(title)) {}
  KernelText(const char* source) : KernelText(std::string(source)) {}
  KernelText(const Source& source) : KernelText(source.text, source.build_options) {
    detail::require_language(source, Language::opencl);
  }

  std::string text;
  std::string options;
  /// For messages, such as its file's.
  std::string name;
};

/// What an argument holds. Whatever is left out has a default: see docs/compare.md.
struct TestInput {
  enum class Fill { usual, values, random, ascending, bytes };

  TestInput() = default;
  /// A scalar's value, or that of every element.
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  TestInput(Number value) : fill(Fill::values), numbers{static_cast<long double>(value)} {}

  /// A vector's lanes or a struct's fields. In a buffer they are repeated to its end.
  static TestInput values(std::vector<long double> numbers) { return of(Fill::values, std::move(numbers)); }
  /// Both ends are included.
  static TestInput random(long double lowest, long double highest) { return of(Fill::random, {lowest, highest}); }
  /// 0, 1, 2 and so on.
  static TestInput ascending() { return of(Fill::ascending, {}); }
  template <class Element>
  static TestInput data(const std::vector<Element>& elements) {
    static_assert(std::is_trivially_copyable_v<Element>);
    TestInput input = of(Fill::bytes, {});
    input.bytes.resize(elements.size() * sizeof(Element));
    if (!elements.empty()) std::memcpy(input.bytes.data(), elements.data(), input.bytes.size());
    return input;
  }
  /// In one launch, the buffer or image of another name.
  static TestInput buffer(std::string name) {
    TestInput input;
    input.buffer_name = std::move(name);
    return input;
  }

  /// A number of elements, or an image's sides.
  [[nodiscard]] TestInput sized(std::vector<std::size_t> sides) const {
    TestInput input = *this;
    input.size = std::move(sides);
    return input;
  }
  /// Fills and reads the memory as this type, whatever the kernel declares.
  [[nodiscard]] TestInput as(Type element) const {
    TestInput input = *this;
    input.type = element;
    return input;
  }

  Fill fill = Fill::usual;
  std::vector<long double> numbers;
  std::vector<unsigned char> bytes;
  std::vector<std::size_t> size;
  std::optional<Type> type;
  std::string buffer_name;

 private:
  static TestInput of(Fill fill, std::vector<long double> numbers) {
    TestInput input;
    input.fill = fill;
    input.numbers = std::move(numbers);
    return input;
  }
};

/// By the names that the original gives its arguments.
using TestInputs = std::map<std::string, TestInput>;

struct TestLaunch {
  /// May be empty if there is only one.
  std::string kernel;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local = {};
  /// For this launch alone.
  TestInputs arguments = {};
  /// Where the new side's differ.
  std::string new_kernel = {};
  std::vector<std::size_t> new_global = {};
  std::vector<std::size_t> new_local = {};
};

struct ComparePlan {
  /// They run in this order, and share the buffers of one name.
  std::vector<TestLaunch> launches;
  TestInputs arguments = {};
  /// Macros for both sides.
  std::map<std::string, std::string> defines = {};
  /// Two floating-point numbers agree if they are within either of these.
  std::uint64_t ulps = 0;
  double absolute = 0;
  std::uint64_t seed = 1;
  /// About how long to spend on timing. With 0 nothing is timed.
  double seconds = 0.5;
};

}  // namespace kgen
