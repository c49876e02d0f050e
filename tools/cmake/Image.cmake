# The boot image, build/chcore.iso.

# chcore_file(SOURCE GUESTPATH) ships a file in the image.
function(chcore_file source guest_path)
    if(NOT guest_path MATCHES "^/.*[^/]$")
        message(FATAL_ERROR "chcore_file: '${guest_path}' is not the absolute path of a file")
    endif()
    get_filename_component(source ${source} ABSOLUTE)
    set_property(GLOBAL APPEND PROPERTY CHCORE_IMAGE_SOURCES ${source})
    set_property(GLOBAL APPEND_STRING PROPERTY CHCORE_IMAGE_MANIFEST "${guest_path}\t${source}\n")
endfunction()

function(chcore_add_image)
    set(iso ${CMAKE_BINARY_DIR}/chcore.iso)
    set(manifest ${CMAKE_BINARY_DIR}/image-files.txt)
    get_property(sources GLOBAL PROPERTY CHCORE_IMAGE_SOURCES)
    get_property(lines GLOBAL PROPERTY CHCORE_IMAGE_MANIFEST)
    file(GENERATE OUTPUT ${manifest} CONTENT "${lines}")
    # No image is made of a kernel that holds a forbidden instruction at an unlisted site.
    add_custom_command(OUTPUT ${iso} VERBATIM COMMENT "Making chcore.iso"
        COMMAND ${CHCORE_TOOL} check-kernel --scanner $<TARGET_FILE:scan-bytes>
            ${CMAKE_BINARY_DIR}/kernel/kernel.elf
        COMMAND ${CHCORE_TOOL} make-image --kernel ${CMAKE_BINARY_DIR}/kernel/kernel.elf
            --procmgr $<TARGET_FILE:procmgr> --manifest ${manifest} -o ${iso}
        DEPENDS kernel kernel-direct ${CMAKE_BINARY_DIR}/kernel/kernel.elf procmgr ${sources} ${manifest}
            ${CMAKE_SOURCE_DIR}/boot/grub.cfg ${CHCORE_STEPS}/make_image.py
            ${CHCORE_STEPS}/../binaries/flat.py
            scan-bytes rewrite-elf ${CHCORE_STEPS}/check_kernel.py)
    add_custom_target(image ALL DEPENDS ${iso})
endfunction()
