chcore_host_test(unit_serial SOURCES serial_test.c
    ../../../kernel/arch/log.c ../../../kernel/arch/serial.c ../../../kernel/lib/format.c
    ../../../kernel/lib/options.c)
target_include_directories(unit_serial PRIVATE ${CMAKE_SOURCE_DIR}/kernel)
