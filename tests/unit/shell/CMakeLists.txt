set(shell ${CMAKE_SOURCE_DIR}/apps/shell)
chcore_host_test(unit_shell SOURCES parse_test.c ${shell}/expand.c ${shell}/memory.c ${shell}/parse.c)
