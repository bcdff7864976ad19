// What libclblast does besides its routines. Nothing here throws.
#pragma once

#include <clblast.h>

#include <complex>
#include <initializer_list>
#include <string>
#include <unordered_map>

namespace kgen {
struct BlasOptions;
}

namespace kgen::drop_in {

using clblast::Diagonal;
using clblast::KernelMode;
using clblast::Layout;
using clblast::Precision;
using clblast::Side;
using clblast::StatusCode;
using clblast::Transpose;
using clblast::Triangle;

using Parameters = std::unordered_map<std::string, size_t>;

/// Lets go of every context, with its kernels and scratch memory. Calls under way keep theirs until they return.
StatusCode clear_cache();
/// The same, and later calls run with these options.
StatusCode set_options(const BlasOptions& options);

StatusCode check_device(cl_device_id device);
StatusCode temp_buffer_size(cl_command_queue* queue, size_t* bytes);

StatusCode retrieve_parameters(cl_device_id device, const std::string& kernel, Precision precision,
                               Parameters& parameters);
StatusCode override_parameters(cl_device_id device, const std::string& kernel, Precision precision,
                               const Parameters& parameters);
StatusCode override_parameters(cl_device_id device, const char* kernel, Precision precision, size_t count,
                               const char** names, const size_t* values);
/// Retrieves the parameters of these kernels. No search could change the speed.
StatusCode tune(cl_command_queue* queue, std::initializer_list<const char*> kernels, Precision precision,
                Parameters& parameters);

}  // namespace kgen::drop_in
