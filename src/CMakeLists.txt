# One library a folder. tools/check_includes.py says which may include which.
function(blitray_sources folder result)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp)
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# Not compiled in a batch: one is generated, two take common words as names, and in two the inlining matters.
set_source_files_properties(shading_tables.cpp scene/field_table.cpp scene/node_table.cpp device/cpu/cpu_paths.cpp
                            device/cpu/cpu_photons.cpp device/cpu/cpu_tracer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Lets the compiler work out both sides of a choice, without which the loops of columns.h are not vectorised.
set_source_files_properties(device/cpu/cpu_paths.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

blitray_sources(scene sources)
add_library(blitray_scene STATIC ${sources})
target_include_directories(blitray_scene PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(blitray_scene PUBLIC blitray_kernels fmt::fmt PRIVATE TBB::tbb)
target_compile_definitions(blitray_scene PRIVATE BLITRAY_PACKAGE="${BLITRAY_PACKAGE}")

blitray_sources(edit sources)
add_library(blitray_edit STATIC ${sources})
target_link_libraries(blitray_edit PUBLIC blitray_scene)

# The add-on's exporter, as strings.
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/integrations/blender/blitray_engine/export/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
set(exporter "")
foreach(script ${scripts})
    cmake_path(GET script FILENAME name)
    file(READ ${script} text)
    string(APPEND exporter "{\"${name}\", R\"text(${text})text\"},\n")
endforeach()
file(CONFIGURE OUTPUT exporter_files.cpp @ONLY CONTENT [[
// Written by CMake.
#include "formats/blender/exporter.h"
std::span<const blitray::ExporterFile> blitray::exporter_files() {
    static constexpr ExporterFile kFiles[] = {@exporter@};
    return kFiles;
}
]])
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/exporter_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

blitray_sources(formats sources)
add_library(blitray_formats STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/exporter_files.cpp)
target_link_libraries(blitray_formats
    PUBLIC blitray_edit
    PRIVATE FastFloat::fast_float meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::openexr
            draco_decoder JPEG::JPEG PNG::PNG PkgConfig::stb PkgConfig::webp pugixml::pugixml TBB::tbb
            TIFF::TIFF ${tiff_streams} tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Readers give an item's name and leave the rest of it at its defaults.
target_compile_options(blitray_formats PRIVATE -Wno-missing-field-initializers)
target_compile_definitions(blitray_formats PRIVATE ZLIB_CONST)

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
list(FILTER sources EXCLUDE REGEX "limit_surface.cpp$")
add_library(blitray_pack STATIC ${sources} shading_tables.cpp)
target_link_libraries(blitray_pack PUBLIC blitray_scene PRIVATE TBB::tbb)
if(OPENSUBDIV_INCLUDE_DIR AND OPENSUBDIV_LIBRARY)
    target_sources(blitray_pack PRIVATE pack/dicing/limit_surface.cpp)
    target_include_directories(blitray_pack SYSTEM PRIVATE ${OPENSUBDIV_INCLUDE_DIR})
    target_link_libraries(blitray_pack PRIVATE ${OPENSUBDIV_LIBRARY})
else()
    target_sources(blitray_pack PRIVATE pack/dicing/no_limit_surface.cpp)
endif()

blitray_sources(accel sources)
add_library(blitray_accel STATIC ${sources})
target_link_libraries(blitray_accel PUBLIC blitray_pack PRIVATE TBB::tbb)

blitray_sources(device sources)
if(BLITRAY_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "/no_cuda.cpp$")
else()
    list(FILTER sources EXCLUDE REGEX "/cuda_(batch_pool|batches|device|pool|queue|status|trees|walks).cpp$")
endif()
list(FILTER sources EXCLUDE REGEX "/device/cpu/lanes/[^/]*$")
add_library(blitray_device STATIC ${sources})
target_link_libraries(blitray_device PUBLIC blitray_accel PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
if(BLITRAY_HAS_CUDA)
    list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
    target_compile_definitions(blitray_device PRIVATE BLITRAY_CUDA_ARCHITECTURES="${architectures}")
    target_link_libraries(blitray_device PRIVATE blitray_cuda)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    blitray_sources(device/cpu/lanes sources)
    # Without this GCC copies structs in small pieces, which stall the loads of whole vectors that follow.
    include(CheckCXXCompilerFlag)
    check_cxx_compiler_flag("-mmove-max=512 -mstore-max=512" BLITRAY_HAS_WIDE_MOVES)
    if(BLITRAY_HAS_WIDE_MOVES)
        set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-mmove-max=512;-mstore-max=512")
    endif()
    foreach(lanes 8 16)
        add_library(blitray_lanes${lanes} OBJECT ${sources})
        set_target_properties(blitray_lanes${lanes} PROPERTIES UNITY_BUILD OFF)
        target_compile_definitions(blitray_lanes${lanes} PRIVATE BLITRAY_LANES=${lanes})
        target_link_libraries(blitray_lanes${lanes} PRIVATE blitray_scene)
        target_sources(blitray_device PRIVATE $<TARGET_OBJECTS:blitray_lanes${lanes}>)
    endforeach()
    # GCC 12 reports its own AVX-512 intrinsics.
    target_compile_options(blitray_lanes16 PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized>)
endif()

blitray_sources(film sources)
add_library(blitray_film STATIC ${sources})
target_link_libraries(blitray_film PUBLIC blitray_device PRIVATE TBB::tbb ${CMAKE_DL_LIBS})

blitray_sources(batch sources)
add_library(blitray_batch STATIC ${sources})
target_link_libraries(blitray_batch PUBLIC blitray_film)
blitray_optimise_lightly(blitray_batch)

blitray_sources(session sources)
list(FILTER sources EXCLUDE REGEX "/mpi_team.cpp$")
add_library(blitray_session STATIC ${sources})
target_compile_definitions(blitray_session PUBLIC BLITRAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(blitray_session PUBLIC blitray_formats blitray_film
                      PRIVATE nlohmann_json::nlohmann_json TBB::tbb ZLIB::ZLIB)

# The structs of the C header, and how they map to a scene.
blitray_sources(abi sources)
add_library(blitray_abi STATIC ${sources})
target_include_directories(blitray_abi PUBLIC ${PROJECT_SOURCE_DIR}/include ${BLITRAY_GENERATED_DIR})
target_link_libraries(blitray_abi PUBLIC blitray_pack)

blitray_sources(api sources)
add_library(libblitray SHARED ${sources})
add_library(blitray::blitray ALIAS libblitray)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(libblitray PROPERTIES OUTPUT_NAME blitray EXPORT_NAME blitray LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT SKBUILD)  # a wheel cannot hold links
    set_target_properties(libblitray PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
target_include_directories(libblitray INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(libblitray PRIVATE blitray_abi blitray_batch blitray_session TBB::tbb)
# Never unloaded, since TBB's threads may still be running its code.
target_link_options(libblitray PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

if(MPI_C_FOUND)
    add_library(blitray-mpi MODULE session/mpi/mpi_team.cpp)
    set_target_properties(blitray-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_include_directories(blitray-mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(blitray-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_link_libraries(blitray-mpi PRIVATE MPI::MPI_C)
endif()

# What the two programs share.
blitray_sources(console sources)
add_library(blitray_console STATIC ${sources})
target_link_libraries(blitray_console PUBLIC blitray_session CLI11::CLI11 TBB::tbb Threads::Threads)

if(BLITRAY_HAS_VIEWER)
    add_subdirectory(viewer)
endif()

blitray_sources(cli sources)
add_executable(blitray ${sources})
target_link_libraries(blitray PRIVATE blitray_abi blitray_console nlohmann_json::nlohmann_json)
blitray_optimise_lightly(blitray blitray_abi blitray_console)

if(OPENVDB_INCLUDE_DIR AND OPENVDB_BOOST_DIR AND NANOVDB_INCLUDE_DIR AND OPENVDB_LIBRARY AND BLOSC_LIBRARY
   AND NOT SKBUILD)
    add_executable(blitray-vdb vdb/main.cpp)
    target_include_directories(blitray-vdb PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_include_directories(blitray-vdb SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR} ${NANOVDB_INCLUDE_DIR})
    target_link_libraries(blitray-vdb PRIVATE ${OPENVDB_LIBRARY} ${BLOSC_LIBRARY} PkgConfig::openexr TBB::tbb ZLIB::ZLIB)
    # OpenVDB's templates have static members, which its library and this program have to share.
    set_target_properties(blitray-vdb PROPERTIES CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
    blitray_optimise_lightly(blitray-vdb)
    add_dependencies(blitray blitray-vdb)
endif()
