chcore_program(loopback SOURCES main.c)
chcore_optimize_whole(loopback)
