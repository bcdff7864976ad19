# libclblast.so.1, built from kgen. It lies in the build's clblast/ folder with its headers and packages, and that folder
# can be moved. See docs/clblast.md.
option(KGEN_BUILD_CLBLAST "Build a libclblast from kgen, in the folder clblast/" ${KGEN_BUILD_TOOLS})
if(NOT (KGEN_BUILD_CLBLAST OR KGEN_BUILD_TOOLS OR KGEN_BUILD_TESTS))
  return()
elseif(NOT TARGET kgen::opencl)
  message(FATAL_ERROR "libclblast cannot be built: ${_kgen_no_opencl}")
endif()

set(version 1.5.3)
set(folder "${PROJECT_BINARY_DIR}/clblast")

include(describe.cmake)
include(interface.cmake)
foreach(section c_header cpp_header declarations bodies exports)
  get_property(${section} GLOBAL PROPERTY kgen_clblast_${section})
endforeach()
string(REGEX REPLACE "(.+)\\.(.+)\\.(.+)" [[
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif

#define CLBLAST_VERSION_MAJOR \1
#define CLBLAST_VERSION_MINOR \2
#define CLBLAST_VERSION_PATCH \3
]] preamble ${version})
foreach(header clblast.h clblast_c.h clblast_half.h)
  configure_file(templates/${header} "${folder}/include/${header}" @ONLY)
endforeach()
foreach(source routines.hpp routines.cpp exports.cpp)
  configure_file(templates/${source}.in drop_in/${source} @ONLY)
endforeach()

# The routines in namespace kgen::drop_in, which kgen-bench times beside CLBlast's.
add_library(kgen_drop_in STATIC EXCLUDE_FROM_ALL run.cpp status.cpp parameters.cpp drop_in/routines.cpp)
target_include_directories(kgen_drop_in PUBLIC "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}" "${folder}/include")
target_compile_definitions(kgen_drop_in PUBLIC CL_TARGET_OPENCL_VERSION=120
                                        PRIVATE CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(kgen_drop_in PUBLIC kgen::opencl kgen::compiled $<TARGET_NAME_IF_EXISTS:kgen_settings>)
set_target_properties(kgen_drop_in PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON)
if(NOT (KGEN_BUILD_CLBLAST OR KGEN_BUILD_TESTS))
  return()
endif()

add_library(kgen-clblast SHARED drop_in/exports.cpp)
target_link_libraries(kgen-clblast PRIVATE kgen_drop_in)
target_include_directories(kgen-clblast INTERFACE "${folder}/include")
set_target_properties(kgen-clblast PROPERTIES OUTPUT_NAME clblast SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                              LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(NOT APPLE)
  # nodelete: a driver may still hold one of its callbacks when a program closes it.
  target_link_options(kgen-clblast PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                           LINKER:-z,nodelete LINKER:--gc-sections)
endif()

include(CMakePackageConfigHelpers)
configure_file(templates/clblast.pc "${folder}/clblast.pc" @ONLY)
configure_file(templates/CLBlastConfig.cmake "${folder}/CLBlastConfig.cmake" @ONLY)
write_basic_package_version_file("${folder}/CLBlastConfigVersion.cmake" VERSION ${version}
                                 COMPATIBILITY SameMajorVersion)
