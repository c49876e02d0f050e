chcore_program(net_failure TEST SOURCES main.c ../net/helpers.c)
