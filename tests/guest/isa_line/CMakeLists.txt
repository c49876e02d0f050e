chcore_program(isa_line TEST SOURCES main.c)
