chcore_host_test(unit_buddy SOURCES buddy_test.c ${CMAKE_SOURCE_DIR}/kernel/mm/buddy.c)
