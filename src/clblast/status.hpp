// Where exceptions end, and become CLBlast's status codes.
#pragma once

#include "src/clblast/library.hpp"

namespace kgen::drop_in {

/// Thrown for a fault that only CLBlast's interface has.
struct Refusal {
  StatusCode status;
};

/// For the exception being handled. Where the code alone would not tell the cause, its message goes to standard error.
StatusCode current_status() noexcept;

template <class Work>
StatusCode status_of(const Work& work) noexcept {
  try {
    work();
    return StatusCode::kSuccess;
  } catch (...) {
    return current_status();
  }
}

inline void require(bool holds, StatusCode otherwise) {
  if (!holds) throw Refusal{otherwise};
}

/// Throws the driver's own code.
inline void require_success(cl_int status) { require(status == CL_SUCCESS, static_cast<StatusCode>(status)); }

inline cl_device_id device_of(const cl_command_queue* queue) {
  require(queue != nullptr && *queue != nullptr, StatusCode::kInvalidCommandQueue);
  cl_device_id device = nullptr;
  require_success(clGetCommandQueueInfo(*queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr));
  return device;
}

}  // namespace kgen::drop_in
