chcore_program(bystander TEST SOURCES main.c LIBRARIES rogue_control)
