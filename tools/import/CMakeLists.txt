# kgen-import, if libclang 19 or later is here. Older ones cannot tell which macro a token comes from.
file(GLOB llvm_folders /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
find_library(KGEN_LIBCLANG_LIBRARY clang HINTS ${llvm_folders} PATH_SUFFIXES lib)
find_path(KGEN_LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
if(KGEN_LIBCLANG_LIBRARY AND KGEN_LIBCLANG_INCLUDE_DIR)
  cmake_path(GET KGEN_LIBCLANG_LIBRARY PARENT_PATH clang_folder)
  file(GLOB clang_headers "${clang_folder}/clang/19/include" "${clang_folder}/clang/[2-9][0-9]/include")
  find_path(KGEN_CLANG_HEADERS opencl-c-base.h PATHS ${clang_headers} NO_DEFAULT_PATH)
endif()
if(NOT KGEN_CLANG_HEADERS)
  message(STATUS "kgen: there is no kgen-import, since libclang 19 was not found \
(on Debian and Ubuntu: apt install libclang-19-dev)")
  return()
endif()

# An imported program's names must avoid the macros of the headers that it includes, so the compiler lists them.
set(macros_file "${CMAKE_CURRENT_BINARY_DIR}/cpp_macros.inc")
if(NOT EXISTS "${macros_file}")
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -std=gnu++17 -E -dM -x c++ -include cfloat -include climits -include cmath
            "-I${PROJECT_SOURCE_DIR}/include" "-I${KGEN_BOOST_INCLUDE_DIR}" "-idirafter${KGEN_CLI11_INCLUDE_DIR}"
            "-idirafter${KGEN_JSON_INCLUDE_DIR}" "${PROJECT_SOURCE_DIR}/include/kgen/dump.hpp"
    OUTPUT_VARIABLE macros ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define [A-Za-z][A-Za-z0-9_]*" macros "${macros}")
  list(FILTER macros EXCLUDE REGEX " (BOOST|JSON|NLOHMANN|CLI11)_")
  list(TRANSFORM macros REPLACE "#define (.*)" "\"\\1\",\n")
  file(WRITE "${macros_file}" ${macros})
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kgen_add_tool(kgen-import ${sources})
target_link_libraries(kgen-import PRIVATE kgen::opencl "${KGEN_LIBCLANG_LIBRARY}")
target_include_directories(kgen-import PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(kgen-import SYSTEM PRIVATE "${KGEN_LIBCLANG_INCLUDE_DIR}")
target_compile_definitions(kgen-import PRIVATE KGEN_CLANG_HEADERS="${KGEN_CLANG_HEADERS}")
set_target_properties(kgen-import PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
