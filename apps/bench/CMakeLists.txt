# bench and its helpers use no more of the CPU's state than the stock servers do, so that they get
# the same gates. A case that needs more runs in a program of its own: see delegate.h.
chcore_library(measuring SOURCES arrangement.c bridge_calls.c command_line.c delegate.c helper.c helper_main.c
    kv_servers.c machine.c report.c sampler.c)
chcore_program(bench
    SOURCES main.c requests.c ipc.c chain.c migrate.c http.c kv.c throughput.c command.c sqlite.c
        start.c domains.c apps.c app_cases.c cache_client.c echo.c
    LIBRARIES measuring http_load)
chcore_program(bench-sqlite DEST /lib SOURCES sqlite_main.c sqlite_case.c sqlite_workload.c
    LIBRARIES measuring sqlite)
chcore_program(bench-everything DEST /lib SOURCES everything_main.c LIBRARIES measuring)
chcore_program(bench-domains DEST /lib SOURCES domains_main.c rekey.c btree.c hash.c
    LIBRARIES measuring)
