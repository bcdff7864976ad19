# The Python package. pip and scripts/test-python turn it on, and install the component `python`.
option(KGEN_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
if(NOT KGEN_BUILD_PYTHON)
  return()
endif()
if(NOT TARGET kgen-tune)
  message(FATAL_ERROR "The Python package holds kgen-tune, so it needs KGEN_BUILD_TOOLS")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(kgen_python NOMINSIZE NB_SUPPRESS_WARNINGS src/module.cpp)
set_target_properties(kgen_python PROPERTIES OUTPUT_NAME _core EXCLUDE_FROM_ALL ON)
target_link_libraries(kgen_python PRIVATE kgen_unsanitized kgen::compiled kgen::opencl nlohmann_json::nlohmann_json)
add_dependencies(kgen_python kgen-tune)
if(SKBUILD AND NOT CMAKE_BUILD_TYPE)
  target_compile_options(kgen_python PRIVATE -O2)
  target_compile_options(nanobind-static PRIVATE -O2)
endif()

install(TARGETS kgen_python kgen-tune DESTINATION kgen COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY kgen DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
