chcore_program(net_faulty_device TEST SOURCES main.c)
