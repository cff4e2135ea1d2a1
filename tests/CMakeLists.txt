find_package(GTest REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/chi_square.cpp support/random_edits.cpp support/support.cpp)
target_link_libraries(test_support PUBLIC blitray_session GTest::gtest_main TBB::tbb)

# Open Image Denoise has TBB load a plug-in in a way that AddressSanitizer refuses.
if(BLITRAY_SANITIZE)
    set(properties ENVIRONMENT BLITRAY_OIDN=none TIMEOUT 7200)
else()
    set(properties TIMEOUT 900)
endif()

function(blitray_test name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_support)
    gtest_discover_tests(${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES ${properties})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
blitray_test(blitray_tests ${sources} kernels/layout_as_c.c)
set_target_properties(blitray_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(blitray_tests PRIVATE blitray_abi libblitray nlohmann_json::nlohmann_json PkgConfig::stb PkgConfig::webp
                      PkgConfig::openexr TIFF::TIFF ZLIB::ZLIB)
add_dependencies(blitray_tests blitray)
blitray_optimise_lightly(blitray_tests)
if(BLITRAY_HAS_CUDA)
    target_sources(blitray_tests PRIVATE kernels/probes.cu)
    target_compile_definitions(blitray_tests PRIVATE BLITRAY_HAS_CUDA)
endif()

find_library(BLITRAY_EMBREE NAMES embree4 embree3)
if(BLITRAY_EMBREE)
    get_filename_component(embree_folder ${BLITRAY_EMBREE} DIRECTORY)
    add_library(embree_peer INTERFACE)
    target_include_directories(embree_peer SYSTEM INTERFACE ${embree_folder}/../include)
    target_link_libraries(embree_peer INTERFACE ${BLITRAY_EMBREE})
    blitray_test(embree_tests embree_test.cpp)
    target_link_libraries(embree_tests PRIVATE embree_peer)
else()
    add_test(NAME Embree.IsNotInstalled COMMAND sh -c "exit 77")
    set_tests_properties(Embree.IsNotInstalled PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(BLITRAY_HAS_VIEWER)
    find_package(X11 REQUIRED)
    blitray_test(window_tests viewer/desktop.cpp viewer/studio_tests.cpp viewer/window_tests.cpp)
    target_link_libraries(window_tests PRIVATE nlohmann_json::nlohmann_json X11::X11)
    set_target_properties(window_tests PROPERTIES UNITY_BUILD OFF)  # Xlib's macros take common names
    add_dependencies(window_tests blitray blitray-view)
    # What Mesa's driver holds would look leaked once it is unloaded.
    set(mesa /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/dri/swrast_dri.so)
    target_compile_definitions(window_tests PRIVATE BLITRAY_VIEWER_VARIABLES="$<$<BOOL:${BLITRAY_SANITIZE}>:LD_PRELOAD=${mesa}>")
    add_executable(bench_viewer bench/viewer.cpp)
    target_link_libraries(bench_viewer PRIVATE blitray_viewer)
    blitray_optimise_lightly(bench_viewer window_tests)
else()
    add_test(NAME Window.TheViewerIsNotBuilt COMMAND sh -c "exit 77")
    set_tests_properties(Window.TheViewerIsNotBuilt PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_executable(bench bench/clean.cpp bench/main.cpp bench/many_lights.cpp bench/traversal.cpp bench/trees.cpp)
target_link_libraries(bench PRIVATE blitray_console libblitray nlohmann_json::nlohmann_json)
blitray_optimise_lightly(bench)
if(BLITRAY_EMBREE)
    target_compile_definitions(bench PRIVATE BLITRAY_HAS_EMBREE)
    target_link_libraries(bench PRIVATE embree_peer)
endif()

find_program(BLITRAY_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin REQUIRED)
add_test(NAME Build.IncludesPointOneWay COMMAND ${BLITRAY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/include_check_test.py)
add_test(NAME Formats.MitsubaScenesMatchMitsubasOwnMeans WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND ${BLITRAY_PYTHON} -m conformance --program $<TARGET_FILE:blitray>)
add_test(NAME Build.OldGpusAreLeftOut COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_architectures.cmake)
add_test(NAME Docs.SceneKeysAreCurrent COMMAND sh -c "'$<TARGET_FILE:scene_keys>' | diff docs/scene-keys.md -"
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME Docs.NodesAreCurrent COMMAND sh -c "'$<TARGET_FILE:scene_keys>' nodes | diff docs/nodes.md -"
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME Docs.SceneSchemaIsCurrent COMMAND sh -c "'$<TARGET_FILE:scene_schema>' | diff docs/scene.schema.json -"
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME Docs.PythonStructsAreCurrent WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND sh -c "'$<TARGET_FILE:python_structs>' | diff bindings/python/blitray/structs.py -")

# Other runtimes cannot load a library that needs AddressSanitizer's.
if(NOT BLITRAY_SANITIZE)
    foreach(suite batch datasets effects installed labels live python)
        add_test(NAME Library.${suite} COMMAND ${BLITRAY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/library/${suite}_test.py -v)
        set_tests_properties(Library.${suite} PROPERTIES COST 100 ENVIRONMENT
            "BLITRAY_BUILD=${PROJECT_BINARY_DIR};BLITRAY_LIBRARY=$<TARGET_FILE:libblitray>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings/python")
    endforeach()
    add_test(NAME Blender.AddOnAndFiles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/blender/run.sh blender_test.py -v)
    set_tests_properties(Blender.AddOnAndFiles PROPERTIES COST 200 SKIP_RETURN_CODE 77 ENVIRONMENT "BLITRAY_BUILD=${PROJECT_BINARY_DIR}")
endif()
