// Carries one Fortran BLAS call to the device and back.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kgen/blas.hpp"
#include "support/device.hpp"

/// The tester's own, which records the routine and the position of the argument that it blames.
extern "C" void xerbla_(const char* routine, const int* position, std::size_t routine_length);

namespace kgen::shim {

/// A symbol that the shim lacks would go to the system's BLAS unnoticed, so the test reads these counts.
class CallCounts {
 public:
  CallCounts() = default;
  CallCounts(const CallCounts&) = delete;
  CallCounts& operator=(const CallCounts&) = delete;
  ~CallCounts() {
    for (const auto& [routine, count] : counts_) std::fprintf(stderr, "kgen served %s %d\n", routine.c_str(), count);
  }

  void add(const std::string& routine) { ++counts_[routine]; }

 private:
  std::map<std::string, int> counts_;
};

class Staging {
 public:
  /// Fortran passes each argument by its address.
  Staging(const char* routine, void* first) : routine_(routine), first_(first) {
    static CallCounts counts;
    counts.add(routine_);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { va_end(rest); }

  /// Takes the arguments, under the names that Blas gives them.
  void takes(std::string_view names) {
    for (std::size_t at = 0; at < names.size();) {
      const std::size_t end = std::min(names.find(' ', at), names.size());
      arguments_.emplace_back(names.substr(at, end - at), arguments_.empty() ? first_ : va_arg(rest, void*));
      at = end + 1;
    }
  }

  template <class T>
  [[nodiscard]] T* address(const std::string& name) const {
    return static_cast<T*>(arguments_.at(position(name)).second);
  }
  template <class T = int>
  [[nodiscard]] T number(const std::string& name) const {
    return *address<T>(name);
  }

  [[nodiscard]] Op op(const char* name = "op") const { return from_letter<Op>(name, "NTC"); }
  [[nodiscard]] Side side() const { return from_letter<Side>("side", "LR"); }
  [[nodiscard]] Triangle triangle() const { return from_letter<Triangle>("triangle", "UL"); }
  [[nodiscard]] Diagonal diagonal() const { return from_letter<Diagonal>("diagonal", "NU"); }

  // Each buffer is exactly as long as the arguments need. It is copied back unless `T` is const.

  template <class T>
  BlasMatrix matrix(const std::string& name, int rows, int columns, Op op = Op::none) {
    if (op != Op::none) std::swap(rows, columns);
    const int ld = number("ld" + name);
    sound_ &= rows >= 0 && columns >= 0 && ld >= std::max(1, rows);
    return {array(address<T>(name), rows > 0 && columns > 0 ? (columns - 1) * ld + rows : 0).buffer, 0, ld};
  }

  template <class T>
  BlasVector vector(const std::string& name, int length) {
    const int inc = number("inc" + name);
    sound_ &= length >= 0;
    return {array(address<T>(name), length > 0 ? (length - 1) * std::abs(inc) + 1 : 0).buffer, 0, inc};
  }

  template <class T>
  BlasArray array(T* host, int count = 1) {
    if (count <= 0) return {cl_mem{}, 0};
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    Array& added = arrays_.emplace_back(Array{{test::context(), CL_MEM_READ_WRITE, bytes}, bytes, host, nullptr});
    if constexpr (!std::is_const_v<T>) added.output = host;
    return {added.buffer, 0};
  }

  template <class Routine>
  void run(const Routine& routine) {
    static const auto* const blas = new Blas(test::queue());
    // In the tests of error exits the arrays are dummies, shorter than the arguments say.
    if (sound_) {
      for (const Array& each : arrays_)
        detail::check_status(test::queue().enqueueWriteBuffer(each.buffer, CL_FALSE, 0, each.bytes, each.host),
                             "a write");
    }
    try {
      routine(*blas);
    } catch (const ArgumentError& error) {
      blame(error.argument());
      sound_ = false;
    }
    for (const Array& each : arrays_) {
      if (sound_ && each.output != nullptr) test::download_bytes(each.buffer, each.output, each.bytes);
    }
    test::queue().finish();
  }

  /// The caller starts it.
  std::va_list rest;

 private:
  struct Array {
    cl::Buffer buffer;
    std::size_t bytes;
    const void* host;
    void* output;
  };

  [[nodiscard]] std::size_t position(const std::string& name) const {
    const auto is_it = [&](const auto& argument) { return argument.first == name; };
    return std::find_if(arguments_.begin(), arguments_.end(), is_it) - arguments_.begin();
  }

  /// The enumerator at the letter's place in `letters`. Any other letter gives a value that Blas must refuse.
  template <class Enum>
  Enum from_letter(const char* name, std::string_view letters) const {
    return static_cast<Enum>(
        std::min(letters.find(static_cast<char>(std::toupper(number<char>(name)))), letters.size()));
  }

  void blame(const std::string& name) const {
    const int place = static_cast<int>(position(name)) + 1;
    std::string padded = routine_;
    padded.resize(6, ' ');
    for (char& letter : padded) letter = static_cast<char>(std::toupper(letter));
    xerbla_(padded.c_str(), &place, padded.size());
  }

  std::string routine_;
  void* first_;
  std::vector<std::pair<std::string, void*>> arguments_;
  std::vector<Array> arrays_;
  bool sound_ = true;
};

}  // namespace kgen::shim
