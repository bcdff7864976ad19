// Compiles CUDA text for the host, with each `asm` statement as a call of the model, and launches it.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "hopper_model.hpp"
#include "support/runner.hpp"

namespace tile_test {

inline constexpr const char* model_prelude = R"(#include <math.h>
#define __global__
#define __device__
#define __shared__ static __attribute__((section("shared")))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __syncthreads() ptx("bar.sync 0;")
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a < b ? b : a; }

template <class To, class From> To same_bits(From x) { To y; __builtin_memcpy(&y, &x, sizeof y); return y; }
#define __float_as_uint same_bits<unsigned>
#define __uint_as_float same_bits<float>

struct Argument { void* place; unsigned long bytes; unsigned long long bits; };
extern char __start_shared[], __stop_shared[];
struct Index { unsigned x, y, z; } threadIdx, blockIdx, gridDim;
void (*execute)(const char*, Argument*);
char* shared_memory[] = {__start_shared, __stop_shared};
static long __cvta_generic_to_shared(const void* p) { return (const char*)p - __start_shared; }
template <class T> Argument input(T x) { Argument a{0, sizeof x}; __builtin_memcpy(&a.bits, &x, sizeof x); return a; }
template <class T> Argument output(T& x) { return {&x, sizeof x, input(x).bits}; }
#define ptx(text, ...) ({ Argument arguments[] = {__VA_ARGS__}; execute(text, arguments); })
template <class T> T __shfl_down_sync(unsigned, T x, unsigned by) {
  ptx("shfl.sync.down.b32 %0, %1, %2;", output(x), input(x), input(by));
  return x;
}

template <class... A> void call(void (*kernel)(A...), const void* const* values) {
  struct Call { Call(void (*kernel)(A...), A... a) { kernel(a...); } } in_order{kernel, *(A*)*values++...};
}
)";

/// `asm("text" : "=r"(a) : "r"(b) : "memory");` becomes `ptx("text", output(a), input(b));`.
inline std::string with_calls_for_asm(const std::string& source) {
  std::string text = kgen::detail::replaced(source, "asm volatile(", "asm(");
  for (std::size_t at = 0; (at = text.find("asm(", at)) != std::string::npos;) {
    std::size_t end = text.find('"', at + 5) + 1;
    std::string call = "ptx(" + text.substr(at + 4, end - at - 4);
    for (int depth = 0; depth > 0 || text[end] != ')'; ++end) {
      if (depth == 0 && text[end] == '"') {
        const std::size_t close = text.find('"', end + 1);
        if (text[close + 1] == '(') call += close - end == 3 ? ", output" : ", input";
        end = close;
        continue;
      }
      depth += text[end] == '(' ? 1 : 0;
      if (depth > 0) call += text[end];
      depth -= text[end] == ')' ? 1 : 0;
    }
    text.replace(at, end - at, call);
  }
  return text;
}

/// Guard each use with `have_program("c++")`.
class OnHopperModel {
 public:
  explicit OnHopperModel(const kgen::Source& source) : signature_(source.entries.at(0)) {
    using namespace kgen::test;
    write_file(folder_ / "kernel.cpp",
               model_prelude + with_calls_for_asm(source.text) +
                   "extern \"C\" void launch(const void* const* values) { call(kgen_generated::" +
                   source.entries[0].name + ", values); }\n");
    const CommandResult build =
        run_command("cd " + shell_word(folder_.path()) + " && c++ -w -shared -fPIC kernel.cpp -o kernel.so");
    library_ = dlopen((folder_ / "kernel.so").c_str(), RTLD_NOW);
    if (library_ == nullptr) throw std::runtime_error("the source does not build for the host:\n" + build.err);
  }
  OnHopperModel(const OnHopperModel&) = delete;
  OnHopperModel& operator=(const OnHopperModel&) = delete;
  ~OnHopperModel() { dlclose(library_); }

  void run(const std::vector<kgen::test::RunArgument>& arguments, const kgen::Grid& grid) const {
    const unsigned groups = groups_of(arguments, grid);
    std::vector<std::int64_t> rooms(arguments.size());
    std::vector<const void*> values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const kgen::test::RunArgument& given = arguments[i];
      values.push_back(given.value ? signature_.bytes_of(i, *given.value, rooms[i]).first : &given.input);
    }
    variable<decltype(&HopperModel::execute)>("execute") = HopperModel::execute;
    variable<unsigned>("gridDim") = groups;
    const auto shared = variable<std::array<char*, 2>>("shared_memory");
    const auto launch = reinterpret_cast<void (*)(const void* const*)>(dlsym(library_, "launch"));
    for (unsigned group = 0; group < groups; ++group) {
      variable<unsigned>("blockIdx") = group;
      HopperModel(shared[0], shared[1] - shared[0], variable<unsigned>("threadIdx"))
          .run_group(static_cast<unsigned>(signature_.entry().work_group.value()[0]), [&] { launch(values.data()); });
    }
  }

 private:
  [[nodiscard]] unsigned groups_of(const std::vector<kgen::test::RunArgument>& arguments,
                                   const kgen::Grid& grid) const {
    using kgen::detail::HostArgument;
    kgen::detail::HostArguments given;
    for (const kgen::test::RunArgument& each : arguments)
      given.push_back(each.value ? HostArgument(*each.value) : HostArgument::scratch());
    kgen::DeviceInfo roomy;
    roomy.max_work_group_size = 1024;
    roomy.max_work_item_sizes = {1024, 1024, 1024};
    roomy.local_bytes = 1 << 18;
    const auto geometry = signature_.checked(given, grid, roomy, 1024);
    return static_cast<unsigned>(geometry.global[0] / geometry.group[0]);
  }

  template <class T>
  T& variable(const char* name) const {
    return *static_cast<T*>(dlsym(library_, name));
  }

  kgen::detail::Signature signature_;
  kgen::test::TemporaryFolder folder_;
  void* library_ = nullptr;
};

}  // namespace tile_test
