chcore_program(epk TEST SOURCES main.c)
