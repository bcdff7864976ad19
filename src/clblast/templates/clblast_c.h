/* CLBlast's C interface, for the libclblast that is built from kgen. clblast.h describes the arguments. */
#ifndef CLBLAST_CLBLAST_C_H_
#define CLBLAST_CLBLAST_C_H_

@preamble@
#ifdef __cplusplus
extern "C" {
#endif

@c_header@
CLBlastStatusCode CLBlastClearCache(void);
CLBlastStatusCode CLBlastFillCache(cl_device_id device);
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char* kernel_name, CLBlastPrecision precision,
                                            size_t num_parameters, const char** parameters_names,
                                            const size_t* parameters_values);

#ifdef __cplusplus
}
#endif

#endif
