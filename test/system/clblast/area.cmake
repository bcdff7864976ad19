target_link_libraries(${target} PRIVATE kgen-clblast)
# Ours must come before any other libclblast, in LD_LIBRARY_PATH too.
set_target_properties(${target} PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:kgen-clblast>)
target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)

foreach(check interface packages pygpu)
  add_test(NAME clblast.${check} COMMAND "${CMAKE_CURRENT_LIST_DIR}/${check}" $<TARGET_FILE_DIR:kgen-clblast>)
  # These programs have no sanitizer runtime.
  set_tests_properties(clblast.${check} PROPERTIES LABELS package SKIP_RETURN_CODE 77 DISABLED ${KGEN_SANITIZE}
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};KGEN_CACHE=off;CLBLAST_LIBRARY=${KGEN_CLBLAST_LIBRARY}")
endforeach()

# scripts/test-clblast preloads this.
add_library(kgen-clblast-half MODULE EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/half/supported.cpp)
