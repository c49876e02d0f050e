chcore_program(demo SOURCES demo.c LIBRARIES http_load)
