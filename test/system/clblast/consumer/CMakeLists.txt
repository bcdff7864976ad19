cmake_minimum_required(VERSION 3.21)
project(consumer CXX)
set(CMAKE_CXX_STANDARD 11)

find_package(CLBlast 1.5 REQUIRED)
add_executable(program program.c)
set_source_files_properties(program.c PROPERTIES LANGUAGE CXX)
target_link_libraries(program PRIVATE clblast)
