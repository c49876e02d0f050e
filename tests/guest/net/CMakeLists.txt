chcore_program(net TEST SOURCES
    clients.c connection.c datagram.c helpers.c limits.c main.c migration.c names.c options.c
    readiness.c requests.c stream.c)
