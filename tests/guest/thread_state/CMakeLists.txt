chcore_program(thread_state TEST SOURCES avx.c main.c variables.c)
target_compile_options(thread_state PRIVATE -fstack-protector-strong)
# A library's code asks for its variables in another way, which the linker has to simplify.
set_source_files_properties(variables.c PROPERTIES COMPILE_OPTIONS -fPIC)
