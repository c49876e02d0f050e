chcore_program(authority TEST SOURCES main.c)
