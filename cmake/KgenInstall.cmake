include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory "${CMAKE_INSTALL_DATADIR}/cmake/kgen")
set(source_directory "${CMAKE_INSTALL_DATADIR}/kgen/src")
configure_package_config_file(cmake/kgenConfig.cmake.in kgenConfig.cmake
  INSTALL_DESTINATION "${package_directory}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR source_directory)
write_basic_package_version_file(kgenConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/kgen TYPE INCLUDE)
install(DIRECTORY src/ DESTINATION "${source_directory}" PATTERN clblast EXCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/kgenConfig.cmake" "${PROJECT_BINARY_DIR}/kgenConfigVersion.cmake"
              cmake/KgenLibraries.cmake cmake/KgenGenerate.cmake cmake/generator_main.cpp.in
        DESTINATION "${package_directory}")
install(FILES LICENSE TYPE DOC)
# OPTIONAL, so that the headers install without anything being built.
foreach(tool kgen-dump kgen-check kgen-bench kgen-tune kgen-compare kgen-import)
  if(TARGET ${tool})
    install(TARGETS ${tool} OPTIONAL)
  endif()
endforeach()
