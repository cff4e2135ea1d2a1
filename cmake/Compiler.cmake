# Language level, warnings and sanitizers.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # for libblitray
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(host_flags -Wall -Wextra -Wshadow
    # The watertight triangle test needs a shared corner to round the same way wherever the test is inlined.
    -ffp-contract=off
    -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 reports overlaps and overruns inside std::string that are not there, and cannot see that a traversal's
    # state is set before it is read.
    list(APPEND host_flags -Wno-restrict -Wno-stringop-overread -Wno-maybe-uninitialized)
endif()
if(BLITRAY_WERROR)
    list(APPEND host_flags -Werror)
endif()
# The preset takes Clang, whose sanitized kernels run four times as fast as GCC's.
if(BLITRAY_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    list(APPEND host_flags ${sanitizers} -O2 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -DBLITRAY_SANITIZE)
    add_link_options(${sanitizers} $<$<LINK_LANG_AND_ID:C,Clang>:--driver-mode=g++>)  # for the C++ runtime
endif()
if(BLITRAY_FUZZ)
    list(APPEND host_flags -fsanitize=fuzzer-no-link)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>")

# For targets without a hot loop, which then compile in half the time.
function(blitray_optimise_lightly)
    foreach(target IN LISTS ARGN)
        target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
    endforeach()
endfunction()
