add_executable(bench_traversal bench/traversal.cpp)
target_link_libraries(bench_traversal PRIVATE blitray_formats blitray_render CLI11::CLI11)
