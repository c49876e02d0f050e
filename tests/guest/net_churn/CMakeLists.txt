chcore_program(net_churn TEST SOURCES main.c ../net/helpers.c)
