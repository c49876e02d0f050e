chcore_program(demo SOURCES demo.c containment.c LIBRARIES http_load rogue_control)
