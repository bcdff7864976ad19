// From PTX to machine code, with the assembler that comes with NVIDIA's driver. Its OpenCL hands out only PTX, which it
// must assemble whenever its own cache lacks it. It loads machine code too, and that takes no time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>

#include "kgen/support/error.hpp"
#include "kgen/support/text.hpp"

// Elsewhere a program would have to link a further library to load one.
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
#define KGEN_DETAIL_LOADS_ASSEMBLER true
#include "kgen/runtime/shared_library.hpp"
#else
#define KGEN_DETAIL_LOADS_ASSEMBLER false
#endif

namespace kgen::detail {

inline bool is_machine_code(const std::string& binary) { return starts_with(binary, "\177ELF"); }

/// Throws if there is no assembler, or it refuses.
inline std::string assembled_for_hopper([[maybe_unused]] const std::string& ptx) {
#if KGEN_DETAIL_LOADS_ASSEMBLER
  static const SharedLibrary library({"libnvidia-ptxjitcompiler.so.1"}, "it comes with NVIDIA's driver");
  const auto check = [](int status) {
    if (status != 0) throw BuildError("NVIDIA's assembler failed with error " + std::to_string(status));
  };
  const auto destroy = library.function<void**>("nvPTXCompilerDestroy");
  void* compiler = nullptr;
  check(library.call("nvPTXCompilerCreate", &compiler, std::min(ptx.size(), ptx.find('\0')), ptx.c_str()));
  const std::unique_ptr<void*, int (*)(void**)> owner(&compiler, destroy);
  const char* const option = "--gpu-name=sm_90a";
  check(library.call("nvPTXCompilerCompile", compiler, 1, &option));
  std::size_t size = 0;
  check(library.call("nvPTXCompilerGetCompiledProgramSize", compiler, &size));
  std::string code(size, '\0');
  check(library.call("nvPTXCompilerGetCompiledProgram", compiler, static_cast<void*>(code.data())));
  return code;
#else
  throw DeviceError("NVIDIA's assembler cannot be loaded on this system");
#endif
}

}  // namespace kgen::detail
