// One call of a routine: from CLBlast's queue to a Blas, and from its event or exception to a status code.
#pragma once

#include "kgen/support/callback.hpp"
#include "src/clblast/blas.hpp"

namespace kgen::drop_in {

StatusCode run(cl_command_queue* queue, cl_event* event, Type type, detail::Callback<cl::Event(const Routines&)> call);

}  // namespace kgen::drop_in
