# The headers in host/ stand before the kernel's own.
set(kernel ${CMAKE_SOURCE_DIR}/kernel)
chcore_host_test(unit_apic SOURCES apic_test.c
    ${kernel}/arch/acpi.c ${kernel}/arch/apic.c ${kernel}/lib/options.c)
target_include_directories(unit_apic BEFORE PRIVATE host ${kernel})
