# Defines the target `clblast`, for the library in this folder.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
if(NOT TARGET clblast)
  add_library(clblast SHARED IMPORTED)
  set_target_properties(clblast PROPERTIES
    IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/@CMAKE_SHARED_LIBRARY_PREFIX@clblast@CMAKE_SHARED_LIBRARY_SUFFIX@"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include"
    INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
endif()
