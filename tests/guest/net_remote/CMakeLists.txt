chcore_program(net_remote TEST SOURCES main.c ../net/helpers.c)
