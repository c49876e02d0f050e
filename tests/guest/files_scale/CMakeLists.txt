chcore_program(files_scale TEST SOURCES main.c)
