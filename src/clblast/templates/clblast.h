// CLBlast's C++ interface, for the libclblast that is built from kgen. docs/clblast.md in kgen says where they differ.
//
// T is float, double, their std::complex, or cl_half. R is the real part of a complex T. Offsets, increments and leading
// dimensions count elements. A routine enqueues its work on *queue and returns. If `event` is not null, a call that
// succeeds stores an event there, which completes with all of that work, and which the caller releases.
#ifndef CLBLAST_CLBLAST_H_
#define CLBLAST_CLBLAST_H_

#include <cstdlib>
#include <string>
#include <unordered_map>

@preamble@
namespace clblast {

@cpp_header@/// Releases every kernel, all scratch memory, and the library's hold on every context.
StatusCode ClearCache();
/// Builds nothing: a kernel is made for the shape of its call.
StatusCode FillCache(cl_device_id device);

/// The parameters of CLBlast's kernels are checked and kept, but kgen chooses its own.
StatusCode RetrieveParameters(cl_device_id device, const std::string& kernel_name, Precision precision,
                              std::unordered_map<std::string, size_t>& parameters);
StatusCode OverrideParameters(cl_device_id device, const std::string& kernel_name, Precision precision,
                              const std::unordered_map<std::string, size_t>& parameters);

}  // namespace clblast

#endif
