include(core/sources.cmake)
chcore_program(fs SOURCES
    by_handle.c by_name.c disk.c handle.c locking.c main.c mount.c ranges.c seed.c
    ${FS_CORE_SOURCES})

# A call passes through many small functions in many files.
target_compile_options(fs PRIVATE -flto -finline-limit=300)
target_link_options(fs PRIVATE ${CHCORE_ABI_FLAGS} -O2 -flto -flto-partition=one)
