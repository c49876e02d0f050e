# The peer's programs, from the sources that ChCore runs. Only `tools/chcore eval` builds them.
function(linux_program name)
    chcore_host_tool(${name} SOURCES ${ARGN})
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    # No hardening that ChCore's copy lacks. libc's headers come last, and so hide none of glibc's.
    target_compile_options(${name} PRIVATE -fno-stack-protector -fcf-protection=none
        -U_FORTIFY_SOURCE "SHELL:-idirafter \"${CMAKE_SOURCE_DIR}/libc/include\"")
    target_link_options(${name} PRIVATE -static)
endfunction()

# A program's sources, less those that are for ChCore alone.
function(portable_sources variable target)
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources EXCLUDE REGEX "_chcore\\.c$|^placements\\.c$")
    list(TRANSFORM sources PREPEND ${folder}/)
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

portable_sources(httpd httpd)
portable_sources(http_path http_path)
portable_sources(http_load http_load)
linux_program(linux-httpd ${httpd} ${http_path} httpd_platform.c)
linux_program(linux-bench main.c machine.c ../command_line.c ../sampler.c ../report.c
    ../requests.c ${http_load} ${http_path} ${CMAKE_SOURCE_DIR}/libc/process/json.c)
