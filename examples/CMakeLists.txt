# Each file is a program, bin/example-NAME, which checks its own result and is run as a test.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name "${source}" NAME_WE)
  kgen_add_program(example-${name} UNOPTIMISED "${source}")
  target_link_libraries(example-${name} PRIVATE kgen::opencl)
  add_test(NAME example.${name} COMMAND example-${name})
  set_tests_properties(example.${name} PROPERTIES LABELS example ENVIRONMENT KGEN_CACHE=off)
endforeach()

add_subdirectory(own_family)
add_subdirectory(gallery)
