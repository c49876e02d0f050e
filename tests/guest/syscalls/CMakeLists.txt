chcore_program(syscalls TEST SOURCES main.c arguments.c memory.c threads.c)
