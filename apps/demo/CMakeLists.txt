chcore_program(demo SOURCES demo.c containment.c LIBRARIES http_load rogue_control)
target_compile_definitions(demo PRIVATE "LIBRARY_VERSIONS=\"${CHCORE_LIBRARY_VERSIONS}\"")
