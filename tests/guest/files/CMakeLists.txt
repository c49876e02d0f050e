chcore_program(files TEST SOURCES basics.c locks.c main.c requests.c restart.c)
