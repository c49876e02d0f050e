chcore_host_test(unit_json SOURCES json_test.c ${CMAKE_SOURCE_DIR}/libc/process/json.c)
# After the host's own folders, whose <pthread.h> and the like must not be replaced by ChCore's.
target_compile_options(unit_json PRIVATE -idirafter${CMAKE_SOURCE_DIR}/libc/include)
