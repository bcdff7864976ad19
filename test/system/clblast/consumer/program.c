/* Both C and C++. It needs no device: the library answers that there is no queue. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <clblast_half.h>
#ifdef __cplusplus
#include <clblast.h>
#endif

int main(void) {
#ifdef __cplusplus
  if (clblast::Scal(1, 2.0, nullptr, 0, 1, nullptr) != clblast::StatusCode::kInvalidCommandQueue) return 1;
#endif
  return CLBlastHscal(1, FloatToHalf(2), NULL, 0, 1, NULL, NULL) != CLBlastInvalidCommandQueue;
}
