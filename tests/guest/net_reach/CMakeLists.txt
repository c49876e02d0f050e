chcore_program(net_reach TEST SOURCES main.c)
