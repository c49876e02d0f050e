chcore_host_test(unit_affinity SOURCES affinity_test.c ${CMAKE_SOURCE_DIR}/servers/procmgr/affinity.c)
