# Code that runs in ChCore's processes. The flags come from tools/chcore_tools/base/target.py.

set(CHCORE_SYSROOT ${CMAKE_BINARY_DIR}/sysroot)
set(CHCORE_LIBC ${CHCORE_SYSROOT}/lib/libc.a)
set(CHCORE_FIND_USES ${CMAKE_BINARY_DIR}/host/find-uses) # see <chcore/uses.h>

# <uapi/x.h> is all that a program sees of the kernel's tree.
file(MAKE_DIRECTORY ${CHCORE_SYSROOT}/include)
file(CREATE_LINK ${CMAKE_SOURCE_DIR}/kernel/uapi ${CHCORE_SYSROOT}/include/uapi SYMBOLIC)

function(_chcore_user_code target)
    target_compile_options(${target} PRIVATE
        ${CHCORE_ABI_FLAGS} -O2 -g ${CHCORE_WARNINGS} $<$<COMPILE_LANGUAGE:C>:-std=gnu11>)
    target_include_directories(${target} PRIVATE ${CHCORE_OWN_HEADERS})
    # As options, because CMake drops gcc's own folder from a list of include directories.
    foreach(folder IN LISTS CHCORE_SYSTEM_HEADERS)
        target_compile_options(${target} PRIVATE -isystem${folder})
    endforeach()
endfunction()

# Keeps gcc to the two vector registers that a stock server's gates wipe. Every library and every
# program of the image has this already. The link needs the flags too, if it optimizes.
function(chcore_two_xmm target)
    target_compile_options(${target} PRIVATE ${CHCORE_TWO_XMM_FLAGS})
    target_link_options(${target} PRIVATE ${CHCORE_TWO_XMM_FLAGS})
endfunction()

function(_chcore_check_arguments what)
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
        message(FATAL_ERROR "${what}: expected SOURCES and files, got '${arg_UNPARSED_ARGUMENTS}'")
    endif()
endfunction()

# chcore_library(NAME SOURCES file... [LIBRARIES target...])
function(chcore_library name)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    _chcore_check_arguments("chcore_library(${name})")
    add_library(${name} STATIC ${arg_SOURCES})
    _chcore_user_code(${name})
    chcore_two_xmm(${name})
    target_link_libraries(${name} PUBLIC ${arg_LIBRARIES})
    # This puts the C library after every library that calls it, on any link line.
    target_link_libraries(${name} INTERFACE ${CHCORE_LIBC})
endfunction()

# chcore_program(NAME SOURCES file... [LIBRARIES target...] [DEST /bin] [OUTPUT file-name] [TEST])
#
# A static PIE, installed in the image as DEST/OUTPUT. OUTPUT defaults to NAME; it is for names
# that CMake reserves, such as `help`. A TEST program goes to build/tests/guest instead of the
# image. Either copy lacks debugging information; the one in build/programs has it.
function(chcore_program name)
    cmake_parse_arguments(arg "TEST" "DEST;OUTPUT" "SOURCES;LIBRARIES" ${ARGN})
    _chcore_check_arguments("chcore_program(${name})")
    if(NOT arg_DEST)
        set(arg_DEST /bin)
    endif()
    if(NOT DEFINED arg_OUTPUT) # `false` is a name too
        set(arg_OUTPUT ${name})
    endif()

    add_executable(${name} ${arg_SOURCES})
    _chcore_user_code(${name})
    target_link_options(${name} PRIVATE ${CHCORE_LINK_FLAGS})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} ${CHCORE_LIBC})
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/programs
        LINK_DEPENDS "${CHCORE_LIBC};${CHCORE_FIND_USES}")
    add_dependencies(${name} sysroot)

    if(arg_TEST)
        target_include_directories(${name} PRIVATE ${CMAKE_SOURCE_DIR}/tests/guest)
        set(stripped ${CMAKE_BINARY_DIR}/tests/guest/${arg_OUTPUT})
    else()
        chcore_two_xmm(${name})
        set(stripped ${CMAKE_BINARY_DIR}/root${arg_DEST}/${arg_OUTPUT})
    endif()
    # For gdb, which knows a process by the name of its file.
    file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/symbols)
    file(CREATE_LINK ../programs/${name} ${CMAKE_BINARY_DIR}/symbols/${arg_OUTPUT} SYMBOLIC)
    get_filename_component(folder ${stripped} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(TARGET ${name} POST_BUILD BYPRODUCTS ${stripped} VERBATIM
        COMMAND ${CHCORE_FIND_USES} write $<TARGET_FILE:${name}>
        COMMAND ${CMAKE_STRIP} --strip-debug -o ${stripped} $<TARGET_FILE:${name}>)
    # procmgr is a boot module, not a file.
    if(NOT arg_TEST AND NOT name STREQUAL "procmgr")
        chcore_file(${stripped} ${arg_DEST}/${arg_OUTPUT})
    endif()
endfunction()

# chcore_optimize_whole(PROGRAM)
#
# Inlines across the program's files, for one whose requests pass through many small functions.
function(chcore_optimize_whole name)
    set(flags -flto -finline-limit=600 --param=inline-unit-growth=300
        --param=large-function-growth=1000 --param=large-function-insns=20000
        --param=max-inline-functions-called-once-insns=20000 --param=large-stack-frame-growth=10000
        -falign-loops=1 -fno-tree-slp-vectorize)
    target_compile_options(${name} PRIVATE ${flags})
    target_link_options(${name} PRIVATE ${CHCORE_ABI_FLAGS} -O2 ${flags} -flto-partition=one)
endfunction()

# Joins the target chcore_libc and newlib into the one C library that programs and `chcore cc` link.
function(chcore_add_sysroot)
    add_custom_command(OUTPUT ${CHCORE_LIBC} VERBATIM COMMENT "Joining libc and newlib"
        COMMAND ${CHCORE_TOOL} make-sysroot
            $<TARGET_FILE:chcore_libc> ${CHCORE_NEWLIB_PREFIX} ${CHCORE_SYSROOT}/lib
        DEPENDS chcore_libc ${CHCORE_STEPS}/make_sysroot.py)
    add_custom_target(sysroot ALL DEPENDS ${CHCORE_LIBC})
    add_dependencies(sysroot find-uses)
endfunction()
