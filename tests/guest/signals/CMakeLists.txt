chcore_program(signals TEST SOURCES main.c children.c faults.c interrupting.c masks.c races.c servers.c)
target_compile_definitions(signals PRIVATE _GNU_SOURCE)
