# Programs that make files of the repository.
foreach(tool make_assets)
    add_executable(${tool} ${tool}.cpp)
    target_link_libraries(${tool} PRIVATE blitray_formats blitray_render)
endforeach()
