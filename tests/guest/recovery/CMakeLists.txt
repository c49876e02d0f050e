chcore_program(recovery TEST SOURCES fragile.c leaks.c main.c restarts.c spinning.c)
