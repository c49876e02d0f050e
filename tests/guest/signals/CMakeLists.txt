chcore_program(signals TEST SOURCES main.c children.c faults.c interrupting.c masks.c servers.c)
target_compile_definitions(signals PRIVATE _GNU_SOURCE)
