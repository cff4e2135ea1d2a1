# One library a folder. Each links only what it may include, so an include that points the wrong way fails to link.
function(blitray_sources folder result)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp)
    set(${result} ${found} PARENT_SCOPE)
endfunction()

blitray_sources(scene sources)
add_library(blitray_scene STATIC ${sources})
target_include_directories(blitray_scene PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(blitray_scene PUBLIC blitray_kernels fmt::fmt)

blitray_sources(formats sources)
add_library(blitray_formats STATIC ${sources})
target_link_libraries(blitray_formats
    PUBLIC blitray_scene
    PRIVATE FastFloat::fast_float meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::openexr
            draco_decoder PkgConfig::stb PkgConfig::webp pugixml::pugixml TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB)

# Readers give an item's name and leave the rest of it at its defaults.
target_compile_options(blitray_formats PRIVATE -Wno-missing-field-initializers)

add_executable(generate_tables pack/tables/generate_tables.cpp scene/spectrum.cpp)
target_include_directories(generate_tables PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
if(BLITRAY_SANITIZE)
    target_compile_options(generate_tables PRIVATE -fno-sanitize=all -O2)  # or it runs for minutes
endif()
target_link_libraries(generate_tables PRIVATE blitray_kernels TBB::tbb)
add_custom_command(OUTPUT shading_tables.cpp COMMAND generate_tables shading_tables.cpp DEPENDS generate_tables
                   COMMENT "Integrating the shading tables")

blitray_sources(pack sources)
list(FILTER sources EXCLUDE REGEX "/generate_tables.cpp$")
add_library(blitray_pack STATIC ${sources} shading_tables.cpp)
target_link_libraries(blitray_pack PUBLIC blitray_scene PRIVATE TBB::tbb)

blitray_sources(render sources)
if(BLITRAY_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "/no_cuda.cpp$")
else()
    list(FILTER sources EXCLUDE REGEX "/cuda_device.cpp$")
endif()
add_library(blitray_render STATIC ${sources})
target_link_libraries(blitray_render PUBLIC blitray_pack PRIVATE TBB::tbb)
if(BLITRAY_HAS_CUDA)
    list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
    target_compile_definitions(blitray_render PRIVATE BLITRAY_CUDA_ARCHITECTURES="${architectures}")
    target_link_libraries(blitray_render PRIVATE blitray_cuda)
endif()

# What the two programs share.
blitray_sources(console sources)
add_library(blitray_console STATIC ${sources})
target_link_libraries(blitray_console PUBLIC blitray_formats blitray_render CLI11::CLI11 TBB::tbb Threads::Threads)

if(BLITRAY_HAS_VIEWER)
    add_subdirectory(viewer)
endif()

blitray_sources(cli sources)
add_executable(blitray ${sources})
target_compile_definitions(blitray PRIVATE BLITRAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(blitray PRIVATE blitray_console nlohmann_json::nlohmann_json)
