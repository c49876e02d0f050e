chcore_host_tool(scan-bytes SOURCES main.c ${CMAKE_SOURCE_DIR}/rewriter/scan.c)
