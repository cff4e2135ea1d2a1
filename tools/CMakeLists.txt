# Programs that make files of the repository.
foreach(tool make_assets python_structs scene_keys scene_schema)
    add_executable(${tool} ${tool}.cpp)
    target_link_libraries(${tool} PRIVATE blitray_abi blitray_formats)
    blitray_optimise_lightly(${tool})
endforeach()
