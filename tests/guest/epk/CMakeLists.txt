chcore_program(epk TEST SOURCES handler.c main.c)
