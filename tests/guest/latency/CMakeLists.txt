chcore_program(latency TEST SOURCES main.c)
