chcore_program(monitor_probe TEST SOURCES main.c)
