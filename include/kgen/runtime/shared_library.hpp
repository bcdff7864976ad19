// One of NVIDIA's libraries, loaded at run time.
#pragma once

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <initializer_list>
#include <string>

#include "kgen/support/error.hpp"

namespace kgen::detail {

class SharedLibrary {
 public:
  /// Opens the first name that it can, for the life of the process.
  SharedLibrary(std::initializer_list<const char*> names, const char* advice) {
    for (const char* name : names) {
      handle_ = open(name);
      if (handle_ != nullptr) return;
    }
    throw DeviceError(std::string(*names.begin()) + " was not found: " + advice);
  }

  /// Calls a function that returns a status. The arguments must have exactly its parameters' types.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    return function<Arguments...>(name)(arguments...);
  }

  template <class... Arguments>
  auto function(const char* name) const {
    return reinterpret_cast<int (*)(Arguments...)>(address(name));
  }

  void* address(const char* name) const {
    void* found = find(name);
    if (found == nullptr) throw DeviceError(std::string("this CUDA installation is too old: it lacks ") + name);
    return found;
  }

 private:
#ifdef _WIN32
  static void* open(const char* name) { return LoadLibraryA(name); }
  void* find(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
  }
#else
  static void* open(const char* name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
  void* find(const char* name) const { return dlsym(handle_, name); }
#endif

  void* handle_ = nullptr;
};

}  // namespace kgen::detail
