chcore_host_test(unit_scan SOURCES scan_test.c ${CMAKE_SOURCE_DIR}/rewriter/scan.c)
