chcore_program(libc_probe TEST SOURCES main.c)
