# Other people's programs, compiled as they are.

# chcore_upstream(NAME SOURCES file... [FLAGS flag...])
#
# A library for chcore_program's LIBRARIES, which may hold main(). Checkouts that share
# CHCORE_DEPS compile it once. A function that libc does not declare is an error.
function(chcore_upstream name)
    cmake_parse_arguments(arg "" "" "SOURCES;FLAGS" ${ARGN})
    _chcore_check_arguments("chcore_upstream(${name})")
    list(TRANSFORM CHCORE_OWN_HEADERS PREPEND -I OUTPUT_VARIABLE own)
    list(TRANSFORM CHCORE_SYSTEM_HEADERS PREPEND -isystem OUTPUT_VARIABLE system)
    set(flags ${CHCORE_ABI_FLAGS} -O2 -Werror=implicit-function-declaration ${arg_FLAGS}
        ${own} ${system})
    list(TRANSFORM flags PREPEND --flag=)
    file(GLOB headers ${CMAKE_SOURCE_DIR}/libc/include/*.h ${CMAKE_SOURCE_DIR}/libc/include/sys/*.h)

    set(archive ${CMAKE_CURRENT_BINARY_DIR}/lib${name}.a)
    add_custom_command(OUTPUT ${archive} VERBATIM COMMENT "Compiling ${name}"
        COMMAND ${CHCORE_TOOL} build-upstream ${flags} ${archive} ${arg_SOURCES}
        DEPENDS ${arg_SOURCES} ${headers} ${CHCORE_STEPS}/build_upstream.py)
    add_custom_target(${name}_archive DEPENDS ${archive})
    add_library(${name} STATIC IMPORTED GLOBAL)
    set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${archive})
    target_link_libraries(${name} INTERFACE ${CHCORE_LIBC})
    add_dependencies(${name} ${name}_archive)
endfunction()

# chcore_upstream_program(NAME SOURCES file... [FLAGS flag...] [LIBRARIES target...])
function(chcore_upstream_program name)
    cmake_parse_arguments(arg "" "" "SOURCES;FLAGS;LIBRARIES" ${ARGN})
    chcore_upstream(${name}_main SOURCES ${arg_SOURCES} FLAGS ${arg_FLAGS})
    target_link_libraries(${name}_main INTERFACE ${arg_LIBRARIES} ${CHCORE_LIBC})
    # CMake wants every program to have a source of its own.
    set(empty ${CMAKE_CURRENT_BINARY_DIR}/${name}_empty.c)
    file(CONFIGURE OUTPUT ${empty} CONTENT "\n")
    chcore_program(${name} SOURCES ${empty} LIBRARIES ${name}_main)
    target_link_options(${name} PRIVATE -Wl,--require-defined=main)
endfunction()
