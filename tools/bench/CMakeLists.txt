# kgen-bench. Each file in suites/ adds routines; each peer is used if it is installed.
file(GLOB harness CONFIGURE_DEPENDS *.cpp blas/*.cpp peers/*.cpp)
file(GLOB suites CONFIGURE_DEPENDS suites/*.cpp)
kgen_add_program(kgen-bench ${harness} ${suites})
# The suites are one unit, so that the kernels are compiled once. Give each its own namespace.
set_target_properties(kgen-bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${harness} PROPERTIES UNITY_GROUP harness)
set_source_files_properties(${suites} PROPERTIES UNITY_GROUP suites)
# Hundreds of small templates that only pass arguments on.
set_source_files_properties(blas/routines.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(kgen-bench PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
find_package(Threads REQUIRED)
target_link_libraries(kgen-bench PRIVATE kgen::opencl CLI11::CLI11 nlohmann_json::nlohmann_json
                                         kgen_drop_in kgen_clblast Threads::Threads)

# The program holds its Python peer as text, so that it can be copied to another machine alone.
file(READ peers/cudnn.py script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS peers/cudnn.py)
file(CONFIGURE OUTPUT cudnn_script.hpp @ONLY CONTENT [[
#pragma once
namespace bench {
inline constexpr const char* cudnn_script = R"python(@script@)python";
}
]])

find_package(CUDAToolkit 12 QUIET)
if(TARGET CUDA::cublas)
  target_link_libraries(kgen-bench PRIVATE CUDA::cublas CUDA::cublasLt CUDA::cudart)
  target_compile_definitions(kgen-bench PRIVATE KGEN_BENCH_CUBLAS)
endif()

find_package(OpenBLAS QUIET CONFIG)
if(OpenBLAS_FOUND)
  target_include_directories(kgen-bench SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(kgen-bench PRIVATE ${OpenBLAS_LIBRARIES})
  target_compile_definitions(kgen-bench PRIVATE KGEN_BENCH_OPENBLAS)
endif()
