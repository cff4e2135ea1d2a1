# Programs that make files of the repository.
foreach(tool make_assets scene_keys scene_schema)
    add_executable(${tool} ${tool}.cpp)
    target_link_libraries(${tool} PRIVATE blitray_formats)
endforeach()
