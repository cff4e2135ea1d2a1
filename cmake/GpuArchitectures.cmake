# Sets `result` to those of `wanted` that the kernels compile for, and says which it leaves out. With none left, it is
# native code for Hopper and PTX for Turing and later.
function(blitray_usable_architectures result wanted)
    set(usable "")
    foreach(architecture IN LISTS wanted)
        string(REGEX MATCH "^[0-9]+" capability ${architecture})
        if(capability AND capability LESS 70)  # __grid_constant__ needs Volta
            message(NOTICE "blitray: GPUs of compute capability ${capability} are left out, since the kernels need 70 "
                           "or more. With only such a card, blitray renders on the CPU.")
        else()
            list(APPEND usable ${architecture})
        endif()
    endforeach()
    list(REMOVE_DUPLICATES usable)
    if(NOT usable)
        set(usable 75-virtual 90-real)
    endif()
    set(${result} "${usable}" PARENT_SCOPE)
endfunction()
