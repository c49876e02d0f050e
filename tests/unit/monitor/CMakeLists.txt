chcore_host_test(unit_monitor SOURCES policy_test.c tables_test.c
    ${CMAKE_SOURCE_DIR}/monitor/policy.c ${CMAKE_SOURCE_DIR}/monitor/tables.c)
