chcore_program(bench
    SOURCES main.c command_line.c machine.c arrangement.c sampler.c report.c helper.c helper_main.c
        requests.c ipc.c chain.c migrate.c http.c kv.c kv_servers.c throughput.c command.c
        sqlite.c sqlite_case.c sqlite_workload.c
    LIBRARIES http_load sqlite)
