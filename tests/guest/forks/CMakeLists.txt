chcore_program(forks TEST SOURCES main.c children.c clocks.c exec.c file_ends.c files.c
    fork.c groups.c protect.c)
target_compile_definitions(forks PRIVATE _GNU_SOURCE)
