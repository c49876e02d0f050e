chcore_program(sweep TEST SOURCES main.c troupe.c bytes.c tokens.c races.c shared.c bridges.c
    LIBRARIES rogue_control)
