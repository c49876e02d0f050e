chcore_program(net_wire TEST SOURCES main.c frames.c)
chcore_program(net_wire_device TEST SOURCES device.c)
