set(procmgr ${CMAKE_SOURCE_DIR}/servers/procmgr)
chcore_host_test(unit_elf SOURCES elf_test.c ${procmgr}/elf_check.c ${procmgr}/elf_symbols.c
    ${CMAKE_SOURCE_DIR}/elf/binary.c)
chcore_host_test(unit_system_conf SOURCES config_test.c ${procmgr}/config.c)
