chcore_program(net_slow TEST SOURCES httpd.c streams.c ../net/helpers.c)
