set(libc ${CMAKE_SOURCE_DIR}/libc)
chcore_host_test(libc_units SOURCES main.c heap.c path.c tree.c
    ${libc}/memory/heap.c ${libc}/files/cpio.c ${libc}/files/path.c ${libc}/files/tree.c)
