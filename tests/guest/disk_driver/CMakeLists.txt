chcore_program(disk_driver TEST SOURCES main.c)
