chcore_program(posix_cases TEST OUTPUT posix SOURCES main.c pipes.c server.c signals.c spawn.c)
target_compile_definitions(posix_cases PRIVATE _GNU_SOURCE)
