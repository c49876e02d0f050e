chcore_program(chaos TEST SOURCES database.c ledger.c main.c web.c LIBRARIES sqlite)
chcore_program(famine TEST SOURCES famine.c)
