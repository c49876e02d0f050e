chcore_program(cpus TEST SOURCES main.c)
