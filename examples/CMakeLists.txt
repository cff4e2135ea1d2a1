# The C and OpenCL examples, against an installed blitray or as part of its own build.
cmake_minimum_required(VERSION 3.22)
project(blitray_examples LANGUAGES C)
set(CMAKE_C_STANDARD 99)
if(NOT TARGET blitray::blitray)
    find_package(blitray REQUIRED)
endif()

add_library(example_scene STATIC c/scene.c)
target_link_libraries(example_scene PUBLIC blitray::blitray)

add_executable(spheres c/spheres.c)
target_link_libraries(spheres PRIVATE example_scene)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    add_executable(follow opencl/follow.c)
    target_link_libraries(follow PRIVATE example_scene OpenCL::OpenCL)
endif()
