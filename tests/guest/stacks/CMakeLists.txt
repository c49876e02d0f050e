chcore_program(stacks TEST SOURCES main.c)
target_compile_definitions(stacks PRIVATE _GNU_SOURCE)
