add_dependencies(${target} kgen-dump kgen-check kgen-tune example-own-dump example-own-tune)
target_compile_definitions(${target} PRIVATE KGEN_PACKAGE_VERSION="${PROJECT_VERSION}")
add_dependencies(${target} kgen-compare)
