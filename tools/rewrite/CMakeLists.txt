chcore_host_tool(rewrite-elf SOURCES main.c LIBRARIES rewriter)
