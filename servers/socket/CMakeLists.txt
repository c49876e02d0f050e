chcore_program(socket SOURCES main.c option.c setup.c stack.c table.c transfer.c wait.c)

# A call passes through many small functions in many files.
target_compile_options(socket PRIVATE -flto -finline-limit=1000)
target_link_options(socket PRIVATE ${CHCORE_ABI_FLAGS} -O2 -flto -flto-partition=one)
