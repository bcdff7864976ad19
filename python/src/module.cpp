// kgen._core. Its types are in kgen/_core.pyi.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <exception>
#include <string>
#include <utility>

#include "kgen/tune/file.hpp"
#include "kgen/version.hpp"
#include "python/src/families.hpp"
#include "python/src/routines.hpp"

namespace kgen::python {
namespace {

/// Raises the class of the same name in kgen._errors.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const Error& error) {
    PyErr_SetString(nb::module_::import_("kgen._errors").attr(name).ptr(), error.what());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const ArgumentError& error) {
    raise("ArgumentError", error);
  } catch (const ParameterError& error) {
    raise("ParameterError", error);
  } catch (const BuildError& error) {
    raise("BuildError", error);
  } catch (const DeviceError& error) {
    raise("DeviceError", error);
  } catch (const FileError& error) {
    raise("FileError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

template <class Function, std::size_t... Positions>
void define(nb::module_& module, const char* name, Function function, std::index_sequence<Positions...> /*all*/) {
  module.def(name, function, ((void)Positions, nb::arg().none())...);
}

/// Any argument may be None, so that a wrong one gets a message of ours.
template <class Result, class... Arguments>
void define(nb::module_& module, const char* name, Result (*function)(Arguments...)) {
  define(module, name, function, std::index_sequence_for<Arguments...>());
}

}  // namespace
}  // namespace kgen::python

NB_MODULE(_core, module) {
  using namespace kgen::python;
  Globals::instance = new Globals;
  nb::register_exception_translator(translate);
  module.attr("version") = KGEN_VERSION;

  define(module, "matmul", bound::matmul);
  define(module, "solve_triangular", bound::solve_triangular);
  define(module, "attention", bound::attention);
  define(module, "axpy", bound::axpy);
  define(module, "scal", bound::scal);
  define(module, "copy", bound::copy);
  define(module, "swap", bound::swap);
  define(module, "rot", bound::rot);
  define(module, "rotm", bound::rotm);
  define(module, "rotg", bound::rotg);
  define(module, "rotmg", bound::rotmg);
  define(module, "reduce", bound::reduce);

  module.def("release", [] { Globals::instance->queues.release(); });
  nb::module_::import_("atexit").attr("register")(module.attr("release"));
  module.def("use_tuning", [](const std::string& path, bool winners) {
    Globals::instance->queues.use(kgen::read_tuning(path), winners);
  });
  module.def("last_choice", [](nb::handle queue) {
    const kgen::Choice choice = Globals::instance->queues.find(queue)->blas.last_choice();
    return std::pair(choice.family, std::map<std::string, int>(choice.settings.begin(), choice.settings.end()));
  });
  module.def("families_json", families_json);
  nb::class_<Generated>(module, "Generated")
      .def(nb::init<std::string, std::vector<std::string>, std::map<std::string, std::string>, std::intptr_t,
                    std::string>())
      .def_ro("json", &Generated::json)
      .def("global_size", &Generated::global_size);
}
