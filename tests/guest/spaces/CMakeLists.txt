chcore_program(spaces TEST SOURCES main.c)
