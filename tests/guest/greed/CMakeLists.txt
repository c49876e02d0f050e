chcore_program(greed TEST SOURCES appetites.c main.c)
