# The peer's programs, from the sources that ChCore runs. Only `tools/chcore eval` builds them.
# No hardening that ChCore's copies lack.
set(unhardened -fno-stack-protector -fcf-protection=none -U_FORTIFY_SOURCE)

function(linux_program name)
    chcore_host_tool(${name} SOURCES ${ARGN})
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    # libc's headers come last, and so hide none of glibc's.
    target_compile_options(${name} PRIVATE ${unhardened}
        "SHELL:-idirafter \"${CMAKE_SOURCE_DIR}/libc/include\"")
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
linux_program(linux-once once.c) # for the linters: `chcore compare` compiles its own
linux_program(linux-bench main.c machine.c ../command_line.c ../sampler.c ../report.c
    ../requests.c ../app_cases.c ../cache_client.c ../sqlite_case.c ../sqlite_workload.c
    ${http_load} ${http_path} ${CMAKE_SOURCE_DIR}/libc/text/json.c)

set(flags -O2 ${unhardened} ${CHCORE_SQLITE_OPTIONS})
list(TRANSFORM flags PREPEND --flag=)
set(sqlite ${CMAKE_CURRENT_BINARY_DIR}/liblinux_sqlite.a)
add_custom_command(OUTPUT ${sqlite} VERBATIM COMMENT "Compiling SQLite for Linux"
    COMMAND ${CHCORE_TOOL} build-upstream ${flags} ${sqlite} ${CHCORE_SQLITE_PREFIX}/sqlite3.c
    DEPENDS ${CHCORE_SQLITE_PREFIX}/sqlite3.c)
add_custom_target(linux_sqlite DEPENDS ${sqlite})
add_dependencies(linux-bench linux_sqlite)
target_include_directories(linux-bench SYSTEM PRIVATE ${CHCORE_SQLITE_PREFIX})
target_link_libraries(linux-bench PRIVATE ${sqlite} m)
