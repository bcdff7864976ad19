add_dependencies(${target} kgen-dump kgen-check kgen-tune example-own-dump example-own-tune)
target_compile_definitions(${target} PRIVATE KGEN_PACKAGE_VERSION="${PROJECT_VERSION}")
add_dependencies(${target} kgen-compare)

# What kgen-import writes is built as a user would build it, but with the project's warnings.
if(TARGET kgen-import)
  set(awkward "${CMAKE_CURRENT_LIST_DIR}/files/awkward.cl")
  add_custom_command(OUTPUT awkward.cpp COMMAND kgen-import "${awkward}" -D WIDTH=4 --output awkward.cpp
                     DEPENDS kgen-import "${awkward}")
  kgen_add_tool(imported-awkward awkward.cpp)
  add_dependencies(${target} imported-awkward)
  target_compile_definitions(${target} PRIVATE KGEN_HAVE_IMPORT)
endif()
