chcore_program(device_calls TEST SOURCES main.c)
