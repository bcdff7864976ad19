target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/bench/measure.cpp
                                 ${PROJECT_SOURCE_DIR}/tools/bench/gemm_shapes.cpp
                                 ${PROJECT_SOURCE_DIR}/tools/bench/coprocess.cpp)
target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(${target} kgen-bench)
