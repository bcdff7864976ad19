# Each folder, here or in system/, is an area. Its .cpp files make one unity build, bin/test-AREA. Its area.cmake, if it
# has one, may add to ${target}, or define targets and tests of its own.
option(KGEN_TEST_CUDA "Run the device tests through NVRTC as well" OFF)
option(KGEN_TEST_EACH_CASE "Make each doctest case a test of its own, for machines with many cores" OFF)
option(KGEN_TEST_JOINED "Build most areas as one program, bin/test-joined, for machines with few cores" OFF)

# Never joined: these wait for other programs to be built, or replace a function of the whole program.
set(areas_apart bench clblast growth netlib tools upstream)

# These reach the device through OpenCL alone, so a run through NVRTC would only repeat them.
set(areas_without_cuda bench clblast compare hip mutants netlib platforms tools tune upstream)

kgen_require_header(doctest::doctest KGEN_DOCTEST_INCLUDE_DIR doctest/doctest.h doctest-dev)

add_library(kgen_test_main OBJECT support/main.cpp)
target_link_libraries(kgen_test_main PUBLIC kgen_settings kgen::compiled kgen::opencl kgen::cuda doctest::doctest
                                            CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(kgen_test_main PUBLIC . system)
target_compile_definitions(kgen_test_main PUBLIC KGEN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 KGEN_BINARY_DIR="${PROJECT_BINARY_DIR}")

set(areas_built "")
set(programs_of_areas "")
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" * system/*)
list(REMOVE_ITEM folders support system CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME area)
  set(target test-${area})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    if(KGEN_TEST_JOINED AND NOT area IN_LIST areas_apart)
      set(target test-joined)
      add_custom_target(test-${area} DEPENDS test-joined)
    endif()
    if(NOT TARGET ${target})
      kgen_add_program(${target} UNOPTIMISED)
      target_link_libraries(${target} PRIVATE kgen_test_main)
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endif()
    target_sources(${target} PRIVATE ${sources})
    list(APPEND areas_built ${folder})
    list(APPEND programs_of_areas ${target})
  endif()
  file(GLOB extras CONFIGURE_DEPENDS ${folder}/area.cmake)
  if(extras)
    include("${extras}")
  endif()
endforeach()

configure_file(support/discover.cmake.in discover.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/discover.cmake")
