chcore_program(libc_cases TEST OUTPUT libc
    SOURCES main.c behind_macros.c conversions.c descriptors.c files.c handlers.c lock.c memory.c
        poll.c regex.c strings.c sync.c system.c threads.c)
# The library's functions are under test, not what gcc knows about them.
target_compile_options(libc_cases PRIVATE -fno-builtin)
target_compile_definitions(libc_cases PRIVATE _GNU_SOURCE)
