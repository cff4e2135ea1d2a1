# Libraries from the distribution. ./run knows their Debian and Ubuntu packages.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(JPEG REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(TIFF REQUIRED)
find_library(tiff_streams tiffxx REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR>=3)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp)

if(BLITRAY_MPI STREQUAL "AUTO")
    find_package(MPI QUIET COMPONENTS C)
elseif(BLITRAY_MPI)
    find_package(MPI REQUIRED COMPONENTS C)
endif()

# Without it, smooth subdivision is an error that says so. Its own CMake files need those of its GPU library.
find_path(OPENSUBDIV_INCLUDE_DIR opensubdiv/bfr/surface.h)
find_library(OPENSUBDIV_LIBRARY osdCPU)

# Without these, blitray-vdb is not built, and opening such a file is an error that says so.
find_path(NANOVDB_INCLUDE_DIR nanovdb/util/IO.h)
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h)
find_path(OPENVDB_BOOST_DIR boost/numeric/conversion/conversion_traits.hpp)
find_library(OPENVDB_LIBRARY openvdb)
find_library(BLOSC_LIBRARY blosc)

# Debian 13's draco.pc names a folder that is not there.
find_path(DRACO_INCLUDE_DIR draco/compression/decode.h REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
add_library(draco_decoder INTERFACE)
target_include_directories(draco_decoder SYSTEM INTERFACE ${DRACO_INCLUDE_DIR})
target_link_libraries(draco_decoder INTERFACE ${DRACO_LIBRARY})
