chcore_program(files TEST SOURCES
    basics.c directories.c locks.c main.c programs.c requests.c sharing.c restart.c)
