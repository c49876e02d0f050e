chcore_program(ramdisk SOURCES main.c)
