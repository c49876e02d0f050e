# The headers in host/ stand before the kernel's own. Of the boot check, only one part is linked.
set(kernel ${CMAKE_SOURCE_DIR}/kernel)
chcore_host_test(unit_tlb SOURCES tlb_test.c boot_check_test.c lock_test.c
    ${kernel}/arch/lock.c ${kernel}/mm/page_table.c ${kernel}/mm/space.c ${kernel}/place/boot_check.c)
target_include_directories(unit_tlb BEFORE PRIVATE host ${kernel} ${CMAKE_SOURCE_DIR}/monitor)
target_compile_options(unit_tlb PRIVATE -fno-strict-aliasing -ffunction-sections)
target_link_options(unit_tlb PRIVATE -pthread -Wl,--gc-sections)
