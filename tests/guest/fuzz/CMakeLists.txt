chcore_program(fuzz TEST SOURCES main.c values.c kernel.c server.c)
