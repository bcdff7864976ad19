# kgen-dump, kgen-check and kgen-tune.
function(kgen_add_tool name)
  kgen_add_program(${name} UNOPTIMISED ${ARGN})
  target_link_libraries(${name} PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
endfunction()

kgen_add_tool(kgen-dump dump/main.cpp)
kgen_add_tool(kgen-check check/main.cpp)
target_link_libraries(kgen-check PRIVATE kgen::opencl)
# Generating takes milliseconds even unoptimised, but a fit, or a host result at the size being tuned, does not.
kgen_add_tool(kgen-tune tune/fit/rates.cpp tune/problems.cpp tune/main.cpp)
set_source_files_properties(tune/fit/rates.cpp tune/problems.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(kgen-tune PRIVATE kgen::opencl)

# Only scripts/check-vendors builds this.
kgen_add_program(kgen-vendor-sources UNOPTIMISED vendors/main.cpp)
set_target_properties(kgen-vendor-sources PROPERTIES EXCLUDE_FROM_ALL ON)
