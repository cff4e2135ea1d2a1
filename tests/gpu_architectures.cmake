# Which GPUs a build is for, on machines with cards that are too old.
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/GpuArchitectures.cmake)

function(expect wanted expected)
    blitray_usable_architectures(usable "${wanted}")
    if(NOT usable STREQUAL expected)
        message(FATAL_ERROR "for '${wanted}' the build is for '${usable}', not '${expected}'")
    endif()
endfunction()

expect("61" "75-virtual;90-real")
expect("61;86;86" "86")
expect("52-real;70-real;120" "70-real;120")
expect("all-major" "all-major")
