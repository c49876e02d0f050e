chcore_host_test(unit_json SOURCES json_test.c ${CMAKE_SOURCE_DIR}/libc/text/json.c)
# Only <chcore/...>: the rest of libc's headers would replace the host's own.
file(CREATE_LINK ${CMAKE_SOURCE_DIR}/libc/include/chcore ${CMAKE_CURRENT_BINARY_DIR}/chcore SYMBOLIC)
target_include_directories(unit_json PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
