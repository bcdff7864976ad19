kgen_add_tool(kgen-compare main.cpp)
target_link_libraries(kgen-compare PRIVATE kgen::opencl)
