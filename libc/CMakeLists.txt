# Each folder is one layer of the library; docs/libc.md has their order. Where a name is also
# newlib's, ours replaces it.
file(GLOB sources CONFIGURE_DEPENDS */*.c */*.S)
chcore_library(chcore_libc SOURCES ${sources})
target_include_directories(chcore_libc PRIVATE .)
target_compile_definitions(chcore_libc PRIVATE _GNU_SOURCE)

# Or gcc would turn calloc's malloc and memset into a call of calloc, and a loop into memcpy.
file(GLOB primitives CONFIGURE_DEPENDS memory/*.c string/*.c)
set_source_files_properties(${primitives} PROPERTIES COMPILE_OPTIONS -fno-builtin)

include(musl/sources.cmake)

# newlib has these, but builds them only for systems that it knows.
set(borrowed posix/regcomp posix/regerror posix/regexec posix/regfree
    unix/basename unix/dirname)
list(TRANSFORM borrowed REPLACE ".+" ${CHCORE_NEWLIB_SOURCE}/newlib/libc/\\0.c)
target_sources(chcore_libc PRIVATE ${borrowed})
set_source_files_properties(${borrowed} PROPERTIES COMPILE_OPTIONS -w)
