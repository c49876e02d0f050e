chcore_program(hot_servers TEST SOURCES main.c)
