# How kgen's own tools, tests and examples are built. None of this reaches a project that uses kgen.

option(KGEN_WERROR "Treat warnings as errors" OFF)
option(KGEN_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(KGEN_QUICK_BUILD "Compile the library as one unit and optimise little: for tests, not for timing" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

function(kgen_require_header target variable header package)
  _kgen_find_header(${target} ${variable} ${header})
  if(NOT TARGET ${target})
    message(FATAL_ERROR "${header} was not found (on Debian and Ubuntu: apt install ${package}). ${kgen_headers_only}")
  endif()
endfunction()

set(kgen_headers_only "To install the library alone, configure with -DKGEN_BUILD_TOOLS=OFF -DKGEN_BUILD_TESTS=OFF.")
if(NOT TARGET kgen::opencl)
  message(FATAL_ERROR "The tools and tests cannot be built: ${_kgen_no_opencl}. ${kgen_headers_only}")
endif()
kgen_require_header(CLI11::CLI11 KGEN_CLI11_INCLUDE_DIR CLI/CLI.hpp libcli11-dev)
kgen_require_header(nlohmann_json::nlohmann_json KGEN_JSON_INCLUDE_DIR nlohmann/json.hpp nlohmann-json3-dev)

# An optional peer of the tests and the benchmarks. It is found by its files, since a copied one has no CMake package.
find_library(KGEN_CLBLAST_LIBRARY clblast)
find_path(KGEN_CLBLAST_INCLUDE_DIR clblast.h)
add_library(kgen_clblast INTERFACE)
if(KGEN_CLBLAST_LIBRARY AND KGEN_CLBLAST_INCLUDE_DIR)
  target_compile_definitions(kgen_clblast INTERFACE KGEN_HAVE_CLBLAST)
  target_include_directories(kgen_clblast SYSTEM INTERFACE ${KGEN_CLBLAST_INCLUDE_DIR})
  target_link_libraries(kgen_clblast INTERFACE ${KGEN_CLBLAST_LIBRARY} ${CMAKE_DL_LIBS})
endif()

# Warnings, include roots and OpenCL settings.
add_library(kgen_unsanitized INTERFACE)
target_link_libraries(kgen_unsanitized INTERFACE kgen::kgen)
target_include_directories(kgen_unsanitized INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(kgen_unsanitized INTERFACE CL_HPP_TARGET_OPENCL_VERSION=120
                                                      CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_compile_options(kgen_unsanitized INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                                                  $<$<BOOL:${KGEN_WERROR}>:-Werror>)

# The same, and the sanitizers if they are on.
add_library(kgen_settings INTERFACE)
target_link_libraries(kgen_settings INTERFACE kgen_unsanitized)
if(KGEN_SANITIZE)
  target_compile_options(kgen_settings INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  target_link_options(kgen_settings INTERFACE -fsanitize=address,undefined)
endif()

target_link_libraries(kgen_compiled PRIVATE kgen_settings)
set_target_properties(kgen_compiled PROPERTIES UNITY_BUILD ${KGEN_QUICK_BUILD})
# With no build type the library is optimised, since kgen-bench times it. The catalogue only describes kernels.
if(NOT CMAKE_BUILD_TYPE)
  target_compile_options(kgen_compiled PRIVATE $<IF:$<BOOL:${KGEN_QUICK_BUILD}>,-O1,-O2>)
  set_source_files_properties(src/catalogue.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

# kgen_add_program(NAME [UNOPTIMISED] sources...)
# With no build type, tools get -O2, and tests and examples, whose cost is their compile time, get none.
function(kgen_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg UNOPTIMISED "" "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE kgen_settings kgen::compiled)
  if(NOT CMAKE_BUILD_TYPE AND NOT arg_UNOPTIMISED AND NOT KGEN_QUICK_BUILD)
    target_compile_options(${name} PRIVATE -O2)
  endif()
endfunction()
