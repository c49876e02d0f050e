set(libc ${CMAKE_SOURCE_DIR}/libc)
chcore_host_test(libc_units SOURCES main.c getopt.c heap.c path.c tree.c ${libc}/text/getopt.c
    ${libc}/memory/heap.c ${libc}/files/cpio.c ${libc}/files/path.c ${libc}/files/tree.c)

# Ours is compared with the host's, so it needs names of its own.
set(renamed getopt getopt_long getopt_long_only optarg opterr optind optopt)
list(TRANSFORM renamed REPLACE ".+" "\\0=our_\\0")
set_source_files_properties(${libc}/text/getopt.c PROPERTIES COMPILE_DEFINITIONS "${renamed}")
