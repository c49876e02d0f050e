chcore_program(bench
    SOURCES main.c sampler.c report.c helper.c helper_main.c ipc.c chain.c migrate.c http.c
    LIBRARIES http_load)
