chcore_program(loopback SOURCES main.c)
